import { Emitter } from '../../runtime/emitter.js';
import type { JsonRecord } from '../../runtime/json.js';
import { follow } from '../cache/follow.js';
import { Store } from '../cache/store.js';
import type { Cluster } from '../cluster.js';
import { identityOf, resourceVersionOf } from '../object.js';

const RESOURCES = ['roles', 'rolebindings', 'clusterroles', 'clusterrolebindings'];
/** The API server's authoriser has its own watch, which may be this far behind ours. */
export const AUTHORISER_LAG_MS = 2000;
const MAX_NAMESPACES = 20_000;

interface Seen {
  readonly namespace: string;
  readonly version: string | undefined;
}

const shared = new WeakMap<Cluster, RbacChanges>();

/** When roles and bindings last changed, from a watch of their metadata. The right to watch them is optional. */
export class RbacChanges {
  readonly #stores: readonly Store<Seen>[];
  /** By namespace; the empty name is for changes that can reach every namespace. */
  readonly #changedAt = new Map<string, number>();

  /** Emits the namespace of each role or binding that is added, changed or removed after the first load. */
  readonly changed = new Emitter<string>();

  /** One for each cluster, however many use it. */
  static of(cluster: Cluster, lifetime: AbortSignal): RbacChanges {
    const changes = shared.get(cluster) ?? new RbacChanges(cluster, lifetime);
    shared.set(cluster, changes);
    return changes;
  }

  private constructor(cluster: Cluster, lifetime: AbortSignal) {
    this.#stores = RESOURCES.map((resource) => {
      const store = new Store<Seen>(cluster.clock);
      store.changes.on(({ type, value }) => {
        if (store.status.current.state !== 'LOADING') this.changed.emit(value.namespace);
        // Taking a role or a binding away grants nothing.
        if (type !== 'ADDED' && type !== 'MODIFIED') return;
        const overflowing = this.#changedAt.size >= MAX_NAMESPACES;
        if (overflowing) this.#changedAt.clear();
        this.#changedAt.set(overflowing ? '' : value.namespace, cluster.clock.now());
      }, lifetime);
      const decode = (object: JsonRecord): Seen => ({
        namespace: identityOf(object).namespace,
        version: resourceVersionOf(object),
      });
      const selection = { resource: { group: 'rbac.authorization.k8s.io', resource }, metadataOnly: true };
      void follow(cluster, { ...selection, decode, writer: store, whenMissing: 'failed' }, lifetime);
      return store;
    });
  }

  get isFollowing(): boolean {
    return this.#stores.every((store) => store.status.current.state === 'SYNCED');
  }

  /** The time after which a refusal in this namespace reflects every change seen so far. */
  settledAt(namespace: string): number {
    return Math.max(this.#changedAt.get(namespace) ?? 0, this.#changedAt.get('') ?? 0) + AUTHORISER_LAG_MS;
  }
}
