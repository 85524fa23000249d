import { follow, type FollowOptions } from '../../kube/cache/follow.js';
import { Store, type StoreReader } from '../../kube/cache/store.js';
import type { Cluster } from '../../kube/cluster.js';
import { childController } from '../../runtime/abort.js';
import { Emitter } from '../../runtime/emitter.js';

export type Selection<T> = Omit<FollowOptions<T>, 'writer' | 'whenMissing'>;

interface Running {
  readonly store: Store<unknown>;
  readonly lifetime: AbortController;
  isWanted: boolean;
}

/** Watches that start when a check first asks for them, and end when none does any more. */
export class OnDemandWatches {
  readonly changed = new Emitter();
  readonly #running = new Map<string, Running>();

  constructor(
    private readonly cluster: Cluster,
    private readonly lifetime: AbortSignal,
  ) {}

  /** Calls with the same `purpose` must decode alike. */
  get<T>(purpose: string, selection: Selection<T>): StoreReader<T> {
    const { resource, namespace, labelSelector, fieldSelector } = selection;
    const key = JSON.stringify([purpose, resource.group, resource.resource, namespace, labelSelector, fieldSelector]);
    const running = this.#running.get(key) ?? this.#start(selection);
    running.isWanted = true;
    this.#running.set(key, running);
    return running.store as StoreReader<T>;
  }

  /** Ends those that nobody has asked for since the last call. */
  prune(): void {
    for (const [key, running] of this.#running) {
      if (!running.isWanted) {
        running.lifetime.abort();
        this.#running.delete(key);
      }
      running.isWanted = false;
    }
  }

  #start(selection: Selection<unknown>): Running {
    const lifetime = childController(this.lifetime);
    const store = new Store<unknown>(this.cluster.clock);
    for (const source of [store.changes, store.status.changed]) source.on(() => this.changed.emit(), lifetime.signal);
    void follow(this.cluster, { ...selection, writer: store, whenMissing: 'empty' }, lifetime.signal);
    return { store, lifetime, isWanted: true };
  }
}
