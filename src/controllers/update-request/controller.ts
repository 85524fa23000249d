import type { StatusReader } from '../../kube/cache-status.js';
import { coalesce } from '../../kube/emitter.js';
import { follow } from '../../kube/follow.js';
import { asRecord, type JsonRecord } from '../../kube/json.js';
import { qualifiedName } from '../../kube/object.js';
import { type SortedReader, SortedSet } from '../../kube/sorted-set.js';
import { type Change, Store, type StoreReader } from '../../kube/store.js';
import type { ControllerContext } from '../context.js';
import { Controller } from '../loop.js';
import type { CachedPolicy } from '../policy-cache/cached-policy.js';
import type { PolicyCacheController } from '../policy-cache/controller.js';
import {
  oldestFirst,
  policyNamedBy,
  readUpdateRequest,
  type RequestOrder,
  UPDATE_REQUESTS,
  type UpdateRequest,
} from './update-request.js';

/** Kyverno deletes a request as soon as it completes or fails for good, so this many are remembered. */
export const HISTORY_SIZE = 1000;

/** The update requests in Kyverno's namespace, and the latest of those that are gone. */
export class UpdateRequestController extends Controller {
  readonly #live: Store<UpdateRequest>;
  readonly #requests: Store<UpdateRequest>;
  readonly #ordered = new SortedSet<UpdateRequest, RequestOrder>(oldestFirst);
  readonly #byName = new Map<string, UpdateRequest>();
  /** Uids, in order of deletion. */
  readonly #history = new Set<string>();

  constructor(
    private readonly context: ControllerContext,
    private readonly policyCache: PolicyCacheController,
    readonly namespace: string,
    /** Only a replica that may have to process requests keeps them whole. */
    private readonly keepsObjects: boolean,
  ) {
    super('UPDATE_REQUEST');
    const { cluster, lifetime } = context;
    this.#live = new Store(cluster.clock);
    this.#requests = new Store<UpdateRequest>(cluster.clock, Object.is);
    this.#live.changes.on(this.#record, lifetime);
    this.#requests.changes.on((change) => {
      const { type, value } = change;
      this.#ordered.apply(change);
      const isLatest = !this.#byName.has(value.name) || this.#byName.get(value.name)?.uid === value.uid;
      if (type === 'ADDED' || (type === 'MODIFIED' && isLatest)) this.#byName.set(value.name, value);
      else if (isLatest) this.#byName.delete(value.name);
    }, lifetime);

    // A request shows its policy, and whether that is gone.
    const movedPolicies = new Set<string>();
    const announce = coalesce(() => {
      for (const { uid, policyKey } of this.#requests.values())
        if (movedPolicies.has(policyKey)) this.#requests.touch(uid);
      movedPolicies.clear();
    });
    policyCache.policies.changes.on(({ type, value }) => {
      if (type === 'MODIFIED') return;
      movedPolicies.add(qualifiedName(value.definition));
      announce();
    }, lifetime);
  }

  get status(): StatusReader {
    return this.#live.status;
  }

  /** By uid, the history included. A deletion shows as a MODIFIED that sets `deletedAt`. */
  get requests(): Pick<StoreReader<UpdateRequest>, 'get' | 'changes'> {
    return this.#requests;
  }

  get ordered(): SortedReader<UpdateRequest, RequestOrder> {
    return this.#ordered;
  }

  get liveCount(): number {
    return this.#live.size;
  }

  /** The live request, or else the last one of that name. */
  named(name: string): UpdateRequest | undefined {
    return this.#byName.get(name);
  }

  policyOf(request: UpdateRequest): CachedPolicy | undefined {
    const named = policyNamedBy(request);
    return named && this.policyCache.named(named.kind, named.namespace, named.name);
  }

  /** Kyverno takes a generate request whose policy is gone as an order to delete what it generated. */
  deletesDownstream(request: UpdateRequest): boolean | undefined {
    if (request.asksToDelete) return true;
    if (request.type !== 'GENERATE') return false;
    const kind = policyNamedBy(request)?.kind ?? '';
    return this.policyCache.isSynced([kind]) ? this.policyOf(request) === undefined : undefined;
  }

  /** Announces a request again, because its problem has changed. */
  touch(uid: string): void {
    this.#requests.touch(uid);
  }

  run(signal: AbortSignal): Promise<void> {
    const decode = (object: JsonRecord): UpdateRequest => {
      const request = readUpdateRequest(object);
      if (!this.keepsObjects) return request;
      return {
        ...request,
        object: { ...object, metadata: { ...asRecord(object.metadata), managedFields: undefined } },
      };
    };
    const selection = { resource: UPDATE_REQUESTS, favouredVersion: 'v2', namespace: this.namespace };
    return follow(this.context.cluster, { ...selection, decode, writer: this.#live, whenMissing: 'empty' }, signal);
  }

  readonly #record = ({ type, value }: Change<UpdateRequest>): void => {
    this.#history.delete(value.uid);
    if (type === 'ADDED' || type === 'MODIFIED') this.#requests.put(value.uid, value);
    else if (type !== 'DELETED') this.#requests.remove(value.uid, type);
    else {
      this.#requests.put(value.uid, { ...value, object: undefined, deletedAt: this.context.cluster.clock.now() });
      this.#history.add(value.uid);
      for (const uid of this.#history) {
        if (this.#history.size <= HISTORY_SIZE) break;
        this.#history.delete(uid);
        this.#requests.remove(uid, 'DELETED');
      }
    }
  };
}
