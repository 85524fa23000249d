import { shareOfPolicy } from '../../engine/policy/share.js';
import type { StatusReader } from '../../kube/cache/cache-status.js';
import { follow } from '../../kube/cache/follow.js';
import { type SortedReader, SortedSet } from '../../kube/cache/sorted-set.js';
import { type Change, Store, type StoreReader } from '../../kube/cache/store.js';
import { qualifiedName } from '../../kube/object.js';
import { notServed } from '../../kube/problem.js';
import { resourceName, type ResourceType } from '../../kube/resource-type.js';
import { coalesce, Emitter } from '../../runtime/emitter.js';
import type { JsonRecord } from '../../runtime/json.js';
import { Tally } from '../../runtime/tally.js';
import type { ControllerContext } from '../manager/context.js';
import { Controller } from '../manager/loop.js';
import { NotCurrentError } from '../manager/not-current.js';
import type { CachedPolicy } from '../policy-cache/cached-policy.js';
import type { PolicyCacheController } from '../policy-cache/controller.js';
import { BacklogHistory } from './backlog-history.js';
import { ALL_TIME, Backlog, requestsIn } from './backlog.js';
import { type Cause, FINISHED, HELD, MISSING_POLICY, WAITING } from './cause.js';
import { Duplicates } from './duplicates.js';
import { LoopDetector } from './loop-detector.js';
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
const FAVOURED_VERSION = 'v2';
/** The most of the backlog that the policies of one namespace may take up. */
export const NAMESPACE_SHARE = 100;

/** The update requests in Kyverno's namespace, and the latest of those that are gone. */
export class UpdateRequestController extends Controller {
  readonly backlog = new Backlog();
  /** The live requests, by the owner of their policy's share. */
  readonly liveByOwner = new Tally();
  readonly sizes: BacklogHistory;
  readonly loops: LoopDetector;
  readonly duplicates: Duplicates;
  /** `causeOf` may have a new answer for requests that have not themselves changed. */
  readonly causesChanged = new Emitter();
  readonly #live: Store<UpdateRequest>;
  readonly #requests: Store<UpdateRequest>;
  readonly #ordered = new SortedSet<UpdateRequest, RequestOrder>(oldestFirst);
  readonly #byName = new Map<string, UpdateRequest>();
  /** Uids, in order of deletion. */
  readonly #history = new Set<string>();

  constructor(
    private readonly context: ControllerContext,
    private readonly policyCache: PolicyCacheController,
    /** Only a replica that may have to process requests keeps them whole. */
    private readonly keepsDetails: boolean,
  ) {
    super('UPDATE_REQUEST');
    const { cluster, lifetime } = context;
    this.#live = new Store(cluster.clock);
    this.#requests = new Store<UpdateRequest>(cluster.clock, Object.is);
    this.sizes = new BacklogHistory(cluster.clock);
    this.loops = new LoopDetector(cluster.clock);
    this.duplicates = new Duplicates(cluster.clock);
    if (keepsDetails) this.#live.changes.on(this.duplicates.see, lifetime);
    this.#live.changes.on(this.#count, lifetime);
    this.#live.changes.on(this.#record, lifetime);
    this.#live.changes.on(this.#measure, lifetime);
    this.status.changed.on(this.#measure, lifetime);
    this.#requests.changes.on((change) => {
      const { type, value } = change;
      this.#ordered.apply(change);
      this.backlog.apply(change);
      const isLatest = !this.#byName.has(value.name) || this.#byName.get(value.name)?.uid === value.uid;
      if (type === 'ADDED' || (type === 'MODIFIED' && isLatest)) this.#byName.set(value.name, value);
      else if (isLatest) this.#byName.delete(value.name);
    }, lifetime);

    // A request shows its policy, and whether that is gone.
    const movedPolicies = new Set<string>();
    const announce = coalesce(() => {
      const groups = this.backlog.groups(({ policyKey }) => movedPolicies.has(policyKey));
      movedPolicies.clear();
      if (groups.length === 0) return;
      this.causesChanged.emit();
      for (const { uid } of [...requestsIn(groups, ALL_TIME)]) this.#requests.touch(uid);
    });
    policyCache.status.changed.on(() => this.causesChanged.emit(), lifetime);
    policyCache.policies.changes.on(({ type, value }) => {
      if (type === 'MODIFIED') return;
      movedPolicies.add(qualifiedName(value.definition));
      announce();
    }, lifetime);
  }

  get namespace(): string {
    return this.context.installation.namespace;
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

  /** The version to read and write them in. Undefined if the cluster serves none. */
  get type(): ResourceType | undefined {
    const { catalog } = this.context.cluster.discovery;
    return catalog?.find(UPDATE_REQUESTS, FAVOURED_VERSION) ?? catalog?.find(UPDATE_REQUESTS);
  }

  /** For a writer, which waits for them to be served. */
  requireType(): ResourceType {
    const { type } = this;
    if (!type) throw new NotCurrentError(notServed(resourceName(UPDATE_REQUESTS)));
    return type;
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

  /** A request to delete what a policy generated is expected to outlive that policy. */
  causeOf(request: UpdateRequest): Cause {
    const { ownCause, state, asksToDelete, deletedAt, heldBy } = request;
    if (heldBy.length > 0) return HELD;
    if ((state !== 'PENDING' && state !== 'FAILED') || asksToDelete || deletedAt !== undefined) return ownCause;
    const kind = policyNamedBy(request)?.kind;
    return kind && !this.policyOf(request) && this.policyCache.isSynced([kind]) ? MISSING_POLICY : ownCause;
  }

  /** Announces a request again, because its problem has changed. */
  touch(uid: string): void {
    this.#requests.touch(uid);
  }

  run(signal: AbortSignal): Promise<void> {
    const decode = (object: JsonRecord): UpdateRequest => readUpdateRequest(object, this.keepsDetails);
    const { cluster, installation } = this.context;
    const options = {
      resource: UPDATE_REQUESTS,
      favouredVersion: FAVOURED_VERSION,
      decode,
      writer: this.#live,
      whenMissing: 'empty',
    } as const;
    return installation.inNamespace(
      (namespace, staying) => follow(cluster, { ...options, namespace }, staying),
      signal,
    );
  }

  readonly #count = (change: Change<UpdateRequest>): void => {
    const add = ({ policyKey }: UpdateRequest, amount: number): void =>
      this.liveByOwner.add(shareOfPolicy(policyKey)[0], amount);
    if (change.type === 'MODIFIED') add(change.previous, -1);
    add(change.value, change.type === 'ADDED' || change.type === 'MODIFIED' ? 1 : -1);
  };

  readonly #measure = (): void => {
    const isSynced = this.status.current.state === 'SYNCED';
    if (isSynced) this.sizes.begin(this.#ordered.after());
    this.sizes.record(isSynced ? this.#live.size : undefined);
  };

  /** A request that has no trouble of its own is put down to the loop that it is part of. */
  #withLoop(change: Change<UpdateRequest>): UpdateRequest {
    const { value } = change;
    if (change.type === 'MODIFIED' && value.state === 'COMPLETED' && change.previous.state !== 'COMPLETED')
      this.loops.noteCompleted(value);
    const loop = (value.ownCause === WAITING || value.ownCause === FINISHED) && this.loops.causeOf(value);
    return loop ? { ...value, ownCause: loop } : value;
  }

  readonly #record = (change: Change<UpdateRequest>): void => {
    const { type } = change;
    const value = this.#withLoop(change);
    this.#history.delete(value.uid);
    if (type === 'ADDED' || type === 'MODIFIED') this.#requests.put(value.uid, value);
    else if (type !== 'DELETED') this.#requests.remove(value.uid, type);
    else {
      this.#requests.put(value.uid, {
        ...value,
        heldBy: [],
        details: undefined,
        deletedAt: this.context.cluster.clock.now(),
      });
      this.#history.add(value.uid);
      for (const uid of this.#history) {
        if (this.#history.size <= HISTORY_SIZE) break;
        this.#history.delete(uid);
        this.#requests.remove(uid, 'DELETED');
      }
    }
  };
}
