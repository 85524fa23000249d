import type { Cluster } from '../../kube/cluster.js';
import { follow } from '../../kube/follow.js';
import type { JsonRecord } from '../../kube/json.js';
import { identityOf, resourceVersionOf } from '../../kube/object.js';
import { Store } from '../../kube/store.js';

const RESOURCES = ['roles', 'rolebindings', 'clusterroles', 'clusterrolebindings'];
/** The API server's authoriser has its own watch, which may be this far behind ours. */
const AUTHORISER_LAG_MS = 2000;
const MOST_NAMESPACES = 20_000;

interface Seen {
  readonly namespace: string;
  readonly version: string | undefined;
}

/** When roles and bindings last changed, from a watch of their metadata. The right to watch them is optional. */
export class RbacChanges {
  readonly #stores: readonly Store<Seen>[];
  /** By namespace; the empty name is for changes that can reach every namespace. */
  readonly #changedAt = new Map<string, number>();

  constructor(cluster: Cluster, lifetime: AbortSignal) {
    this.#stores = RESOURCES.map((resource) => {
      const store = new Store<Seen>(cluster.clock);
      store.changes.on(({ type, value }) => {
        // Taking a role or a binding away grants nothing.
        if (type !== 'ADDED' && type !== 'MODIFIED') return;
        const overflowing = this.#changedAt.size >= MOST_NAMESPACES;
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
