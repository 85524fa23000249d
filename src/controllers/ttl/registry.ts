import { type SortedReader, SortedSet } from '../../kube/cache/sorted-set.js';
import { type Change, Store } from '../../kube/cache/store.js';
import type { Cluster } from '../../kube/cluster.js';
import { type GroupResource, resourceName } from '../../kube/resource-type.js';
import { onAbort } from '../../runtime/abort.js';
import type { Cancel } from '../../runtime/clock.js';
import { coalesce, type Listenable } from '../../runtime/emitter.js';
import { type Expiry, type ExpiryOrder, soonestFirst } from './expiry.js';
import { RemovalClassifier } from '../object-cache/removal-classifier.js';

/** A timer does not count time spent asleep or a clock being set, so the schedule looks again this often. */
const LONGEST_NAP_MS = 60_000;

/** The labelled objects of every type, on one schedule that turns them from SCHEDULED to OVERDUE. */
export class ExpiryRegistry {
  readonly #store: Store<Expiry>;
  readonly #ordered = new SortedSet<Expiry, ExpiryOrder>(soonestFirst);
  /** By resource name. */
  readonly #orderedByType = new Map<string, SortedSet<Expiry, ExpiryOrder>>();
  readonly #scheduled = new SortedSet<Expiry, ExpiryOrder>(soonestFirst);
  readonly #removals: RemovalClassifier<Expiry>;
  #cancelTimer: Cancel | undefined;

  constructor(
    private readonly cluster: Cluster,
    private readonly lifetime: AbortSignal,
  ) {
    this.#store = new Store(cluster.clock);
    this.#removals = new RemovalClassifier(cluster, ({ key }, verdict) => {
      this.#store.remove(key, verdict);
    });
    const advance = coalesce(this.#advance);
    this.#store.changes.on((change) => {
      this.#ordered.apply(change);
      const resource = resourceName(change.value.type);
      const ofType = this.#orderedByType.get(resource) ?? new SortedSet<Expiry, ExpiryOrder>(soonestFirst);
      ofType.apply(change);
      if (ofType.size > 0) this.#orderedByType.set(resource, ofType);
      else this.#orderedByType.delete(resource);
      this.#scheduled.delete(change.type === 'MODIFIED' ? change.previous : change.value);
      if (!this.#store.get(change.value.key)) this.#removals.forget(change.value.key);
      if (this.#store.get(change.value.key)?.state === 'SCHEDULED') this.#scheduled.add(change.value);
      advance();
    }, lifetime);
    onAbort(lifetime, () => this.#cancelTimer?.());
    void this.#removals.run(lifetime);
  }

  get changes(): Listenable<Change<Expiry>> {
    return this.#store.changes;
  }

  get ordered(): SortedReader<Expiry, ExpiryOrder> {
    return this.#ordered;
  }

  orderedOf(resource: GroupResource): SortedReader<Expiry, ExpiryOrder> | undefined {
    return this.#orderedByType.get(resourceName(resource));
  }

  get departuresQueued(): number {
    return this.#removals.depth;
  }

  get(key: string): Expiry | undefined {
    return this.#store.get(key);
  }

  /** Soonest first. */
  overdue(): Expiry[] {
    return [...this.#ordered.after()].filter(({ state }) => state === 'OVERDUE');
  }

  /** Announces an object again, because the reason why it is still there may have changed. */
  touch(key: string): void {
    const expiry = this.#store.get(key);
    if (expiry) this.#store.put(key, { ...expiry, edition: expiry.edition + 1 });
  }

  /** Saves looking up whether an object that kygraph is deleting has gone or has only lost its label. */
  expectDeletion(key: string, succeeded: Promise<boolean>): void {
    this.#removals.expect(key, succeeded);
  }

  /** Takes in one change from a type's watch. */
  readonly apply = ({ type, value }: Change<Expiry>): void => {
    if (type === 'ADDED' || type === 'MODIFIED') {
      this.#removals.cancel(value);
      this.#store.put(value.key, { ...value, edition: this.get(value.key)?.edition ?? 0 });
    } else if (type === 'DELETED' && this.get(value.key)?.state === 'TERMINATING') {
      this.#store.remove(value.key, type);
    } else if (type === 'DELETED') this.#removals.add(value);
    else this.#store.remove(value.key, type);
  };

  readonly #advance = (): void => {
    const { clock } = this.cluster;
    this.#cancelTimer?.();
    while (!this.lifetime.aborted) {
      const [next] = this.#scheduled.after();
      if (!next) return;
      if (next.dueAt > clock.now()) {
        this.#cancelTimer = clock.after(Math.min(LONGEST_NAP_MS, next.dueAt - clock.now()), this.#advance);
        return;
      }
      this.#store.put(next.key, { ...next, state: 'OVERDUE' });
    }
  };
}
