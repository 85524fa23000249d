import type { OwnPermissions } from '../../kube/access/permissions.js';
import type { StatusReader } from '../../kube/cache/cache-status.js';
import { follow } from '../../kube/cache/follow.js';
import { type Change, Store } from '../../kube/cache/store.js';
import type { Cluster } from '../../kube/cluster.js';
import { forbidden } from '../../kube/problem.js';
import { type GroupResource, resourceName, type ResourceType } from '../../kube/resource-type.js';
import { childController, untilAborted } from '../../runtime/abort.js';
import type { JsonRecord } from '../../runtime/json.js';
import type { Loop } from '../manager/loop.js';
import { type Expiry, readExpiry } from './expiry.js';
import { TTL_LABEL } from './label.js';

export function ttlLoopId(resource: GroupResource): string {
  return `ttl/${resourceName(resource)}`;
}

/** Two views of the same objects, so a stop on either holds for both. */
const EVENT_LOOPS = ['ttl/events', 'ttl/events.events.k8s.io'];

/** The loops of which none may be stopped if kygraph is to delete an object of this type. */
export function loopsGuarding(resource: GroupResource): readonly string[] {
  return EVENT_LOOPS.includes(ttlLoopId(resource)) ? EVENT_LOOPS : [ttlLoopId(resource)];
}

/** Watches the metadata of one resource's labelled objects, in whichever version the cluster prefers. */
export class TtlLoop implements Loop {
  readonly controller = 'TTL';
  readonly role = 'child';
  readonly id: string;
  readonly name: string;
  readonly #store: Store<Expiry>;

  constructor(
    private readonly cluster: Cluster,
    private readonly firstType: ResourceType,
    private readonly permissions: OwnPermissions,
    onChange: (change: Change<Expiry>) => void,
  ) {
    this.id = ttlLoopId(firstType);
    this.name = resourceName(firstType);
    this.#store = new Store(cluster.clock);
    this.#store.changes.on(onChange, new AbortController().signal);
  }

  get type(): ResourceType {
    return this.cluster.discovery.catalog?.find(this.firstType) ?? this.firstType;
  }

  get status(): StatusReader {
    return this.#store.status;
  }

  run(signal: AbortSignal): Promise<void> {
    const { cluster } = this;
    const decode = (object: JsonRecord, type: ResourceType): Expiry => readExpiry(object, type, cluster.clock.now());
    let following: AbortController | undefined;
    // A request that is known to be refused is not sent: with many types, that would fill the audit log.
    const converge = (): void => {
      if (this.permissions.allows('list', this.firstType) === false) {
        following?.abort();
        following = undefined;
        this.#store.interrupt(forbidden({ verb: 'list', target: this.name }));
      } else if (!following) {
        following = childController(signal);
        const selection = { resource: this.firstType, labelSelector: TTL_LABEL, metadataOnly: true };
        const options = { ...selection, decode, writer: this.#store, pollWhenForbidden: true };
        void follow(cluster, { ...options, whenMissing: 'failed' }, following.signal);
      }
    };
    this.permissions.changed.on(converge, signal);
    converge();
    return untilAborted(signal);
  }

  release(): void {
    this.#store.drop(this.cluster.discovery.catalog?.find(this.firstType) ? 'STOPPED' : 'DELETED');
  }
}
