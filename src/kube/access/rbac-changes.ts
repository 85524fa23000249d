import { Emitter } from '../../runtime/emitter.js';
import { asRecord, asRecords, asText, type JsonRecord } from '../../runtime/json.js';
import { follow } from '../cache/follow.js';
import { type Change, Store } from '../cache/store.js';
import type { Cluster } from '../cluster.js';
import { identityOf, resourceVersionOf } from '../object.js';
import { serviceAccount, type Subject } from './subject-review.js';

const RESOURCES = ['roles', 'rolebindings', 'clusterroles', 'clusterrolebindings'];
/** The API server's authoriser has its own watch, which may be this far behind ours. */
export const AUTHORISER_LAG_MS = 2000;
const MAX_NAMESPACES = 20_000;

interface Seen {
  readonly namespace: string;
  readonly name: string;
  readonly version: string | undefined;
  /** Only for a RoleBinding to a ClusterRole: that role, and whom it names, as `User name` or `Group name`. */
  readonly binds?: { readonly clusterRole: string; readonly subjects: readonly string[] } | undefined;
}

function readSeen(object: JsonRecord): Seen {
  const { namespace, name } = identityOf(object);
  const { kind, name: clusterRole } = asRecord(object.roleRef);
  const subjects = asRecords(object.subjects).map((subject) =>
    subject.kind === 'ServiceAccount'
      ? `User ${serviceAccount(asText(subject.namespace) ?? namespace, String(subject.name)).user}`
      : `${String(subject.kind)} ${String(subject.name)}`,
  );
  const binds = kind === 'ClusterRole' ? { clusterRole: String(clusterRole), subjects } : undefined;
  return { namespace, name, version: resourceVersionOf(object), binds };
}

const shared = new WeakMap<Cluster, RbacChanges>();

/** When roles and bindings last changed, from watches. The right to watch them is optional. */
export class RbacChanges {
  readonly #stores: readonly Store<Seen>[];
  /** By namespace, or by `/` and a ClusterRole's name. The empty key is for a change that may reach every namespace. */
  readonly #changedAt = new Map<string, number>();
  /** By namespace: its RoleBindings to ClusterRoles. */
  readonly #bindings = new Map<string, Set<Seen>>();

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
      store.changes.on((change) => {
        const { type, value } = change;
        this.#index(change);
        if (store.status.current.state !== 'LOADING') this.changed.emit(value.namespace);
        // Taking a role or a binding away grants nothing.
        if ((type !== 'ADDED' && type !== 'MODIFIED') || resource === 'clusterrolebindings') return;
        const overflowing = this.#changedAt.size >= MAX_NAMESPACES;
        if (overflowing) this.#changedAt.clear();
        this.#changedAt.set(overflowing ? '' : value.namespace || `/${value.name}`, cluster.clock.now());
      }, lifetime);
      const selection = {
        resource: { group: 'rbac.authorization.k8s.io', resource },
        metadataOnly: resource !== 'rolebindings',
      };
      void follow(cluster, { ...selection, decode: readSeen, writer: store, whenMissing: 'failed' }, lifetime);
      return store;
    });
  }

  get isFollowing(): boolean {
    return this.#stores.every((store) => store.status.current.state === 'SYNCED');
  }

  /**
   * The time after which a refusal in this namespace reflects every change seen so far. A ClusterRole bears on it only
   * through a RoleBinding there that names the subject: what a ClusterRoleBinding grants is found by asking cluster-wide.
   */
  settledAt(namespace: string, { user, groups }: Subject): number {
    const names = (subject: string): boolean =>
      subject === `User ${user}` || groups.some((group) => subject === `Group ${group}`);
    let latest = Math.max(this.#changedAt.get(namespace) ?? 0, this.#changedAt.get('') ?? 0);
    for (const { binds } of this.#bindings.get(namespace) ?? []) {
      const changedAt = this.#changedAt.get(`/${binds?.clusterRole ?? ''}`) ?? 0;
      if (changedAt > latest && binds?.subjects.some(names)) latest = changedAt;
    }
    return latest + AUTHORISER_LAG_MS;
  }

  #index(change: Change<Seen>): void {
    const { type, value } = change;
    const bindings = this.#bindings.get(value.namespace) ?? new Set();
    bindings.delete(change.type === 'MODIFIED' ? change.previous : value);
    if (value.binds && (type === 'ADDED' || type === 'MODIFIED')) bindings.add(value);
    if (bindings.size > 0) this.#bindings.set(value.namespace, bindings);
    else this.#bindings.delete(value.namespace);
  }
}
