import { LRUCache } from 'lru-cache';
import { readRequest, type RequestDetails } from '../../engine/plan/request.js';
import { authorshipOf } from '../../engine/policy/authorship.js';
import type { EngineReader } from '../../engine/reader.js';
import { objectAsOf, replay } from '../../kube/client/history.js';
import type { Cluster } from '../../kube/cluster.js';
import { identityOf, isLaterVersion, resourceVersionOf } from '../../kube/object.js';
import { type ResourceType, versionedName } from '../../kube/resource-type.js';
import { asRecords, at, type JsonRecord } from '../../runtime/json.js';
import type { KyvernoPresence } from '../installation/presence.js';
import type { UpdateRequestController } from './controller.js';
import { readUpdateRequest, UPDATE_REQUESTS, type UpdateRequest } from './update-request.js';

type WasApplied = NonNullable<EngineReader['wasApplied']>;
type IsResult = Parameters<WasApplied>[1];

/** One change to an object by a background controller. */
interface PastWrite {
  readonly version: string;
  readonly after: JsonRecord;
  readonly before: () => Promise<JsonRecord | null | undefined>;
  /** The uid of the request that it is put down to. */
  request?: string;
}

/** What happened to one type's objects, and to the requests, from one version on. */
interface History {
  /** By the object's uid, oldest first. */
  readonly writes: ReadonlyMap<string, readonly PastWrite[]>;
  /** Mutation requests as they were when they completed, oldest first. */
  readonly completed: readonly RequestDetails[];
  /** By the object's uid: the completed requests have taken their writes. */
  readonly settled: Map<string, Promise<void>>;
}

/** Kyverno works on for a moment after the last renewal of its Lease. */
const LAST_WORK_MS = 15_000;
const REPLAY_SECONDS = 2;
const KEPT_MS = 120_000;

const versionOf = ({ details }: UpdateRequest): string => details?.version ?? '';

const isBackgroundWork = (object: JsonRecord): boolean =>
  asRecords(at(object, 'metadata', 'managedFields')).some(
    // Here a write through a subresource counts too.
    (entry) => authorshipOf({ metadata: { managedFields: [{ ...entry, subresource: '' }] } }).processedAt > 0,
  );

/**
 * A controller that is stopped between writing a target and completing the request leaves that request pending.
 * Kyverno keeps no record on the target, and a subresource cannot keep kygraph's. So the API server's recent history is
 * searched for a write that is this mutation, and that no completed request accounts for.
 */
export class InterruptedWrites {
  readonly #histories = new LRUCache<string, Promise<History | undefined>>({
    max: 50,
    ttl: KEPT_MS,
    ttlAutopurge: true,
  });

  constructor(
    private readonly cluster: Cluster,
    private readonly requests: UpdateRequestController,
    private readonly kyverno: KyvernoPresence,
    /** Plans a request, for nothing but the questions that it puts to `wasApplied`. */
    private readonly rehearse: (request: RequestDetails, wasApplied: WasApplied) => Promise<unknown>,
    private readonly signal: AbortSignal,
  ) {}

  /** `isInherited` if another process of kygraph's had claimed the request. */
  checkFor(request: UpdateRequest, isInherited: boolean): WasApplied | undefined {
    const wasKyvernos = this.#wasKyvernos(request);
    if (!wasKyvernos && !isInherited) return undefined;
    const since = versionOf(request);
    return async ({ type, subresource, object }, isResult) => {
      if (!wasKyvernos && !subresource) return false;
      const { uid } = identityOf(object);
      const history = await this.#historyOf(type, since);
      const writes = history?.writes.get(uid)?.filter(({ version }) => isLaterVersion(version, since)) ?? [];
      if (writes.some((write) => write.request === request.uid)) return true;
      const fitting = await this.#fitting(writes, isResult);
      if (!history || fitting.length === 0) return false;
      if (!history.settled.has(uid)) history.settled.set(uid, this.#settle(history, uid));
      await history.settled.get(uid);
      const own = fitting.find((write) => !write.request);
      if (own) own.request = request.uid;
      return own !== undefined;
    };
  }

  #wasKyvernos({ createdAt, details }: UpdateRequest): boolean {
    const lastActive = this.kyverno.lastActive('UPDATE_REQUEST');
    return details !== undefined && lastActive > 0 && createdAt <= lastActive + LAST_WORK_MS;
  }

  async #fitting(writes: readonly PastWrite[], isResult: IsResult): Promise<PastWrite[]> {
    const fitting: PastWrite[] = [];
    for (const write of writes) {
      const before = write.request ? undefined : await write.before();
      if (before && (await isResult(before, write.after))) fitting.push(write);
    }
    return fitting;
  }

  /** Requests that make the same change cannot be told apart, so each completed one takes the last such write before it. */
  async #settle({ writes, completed }: History, uid: string): Promise<void> {
    for (const request of completed) {
      await this.rehearse(request, async ({ object }, isResult) => {
        const earlier = (writes.get(uid) ?? []).filter(({ version }) => isLaterVersion(request.version, version));
        // A plan that is started again asks again.
        const isDue = identityOf(object).uid === uid && !earlier.some((write) => write.request === request.uid);
        const own = isDue ? (await this.#fitting(earlier, isResult)).at(-1) : undefined;
        if (own) own.request = request.uid;
        return true;
      }).catch(() => undefined);
    }
  }

  /** From the oldest request that is in doubt or, if the server has forgotten that, from Kyverno's last renewal. */
  #historyOf(type: ResourceType, since: string): Promise<History | undefined> {
    const lease = this.kyverno.lastVersion('UPDATE_REQUEST');
    const key = `${versionedName(type)} ${lease ?? ''}`;
    const read = async (): Promise<History | undefined> => {
      let oldest = since;
      for (const request of this.requests.ordered.after()) {
        const isInDoubt = request.state === 'PENDING' && (request.isClaimed || this.#wasKyvernos(request));
        if (isInDoubt && isLaterVersion(oldest, versionOf(request))) oldest = versionOf(request);
      }
      return (
        (await this.#read(type, oldest)) ??
        (lease && isLaterVersion(lease, oldest) ? this.#read(type, lease) : undefined)
      );
    };
    const history = this.#histories.get(key) ?? read();
    if (!this.#histories.has(key)) this.#histories.set(key, history);
    return history;
  }

  async #read(type: ResourceType, from: string): Promise<History | undefined> {
    const { reader, discovery } = this.cluster;
    const { signal } = this;
    const writes = new Map<string, PastWrite[]>();
    const completed = new Map<string, RequestDetails>();
    const latest = new Map<string, JsonRecord>();
    const seeObject = (after: JsonRecord): void => {
      if (!isBackgroundWork(after)) return void latest.delete(identityOf(after).uid);
      const identity = identityOf(after);
      const version = resourceVersionOf(after) ?? '';
      let previous = latest.has(identity.uid)
        ? Promise.resolve<JsonRecord | null | undefined>(latest.get(identity.uid))
        : undefined;
      const before: PastWrite['before'] = () =>
        (previous ??= objectAsOf(reader, type, identity, String(BigInt(version) - 1n), signal).catch(() => undefined));
      latest.set(identity.uid, after);
      writes.set(identity.uid, [...(writes.get(identity.uid) ?? []), { version, after, before }]);
    };
    const seeRequest = (object: JsonRecord): void => {
      const { uid, type: requestType, state } = readUpdateRequest(object);
      if (requestType.endsWith('MUTATE') && state === 'COMPLETED' && !completed.has(uid))
        completed.set(uid, readRequest(object));
    };
    const requestType = discovery.catalog?.find(UPDATE_REQUESTS);
    const known = await Promise.all([
      replay(reader, { type }, from, seeObject, signal, REPLAY_SECONDS),
      requestType ? replay(reader, { type: requestType }, from, seeRequest, signal, REPLAY_SECONDS) : false,
    ]);
    return known.includes(false) ? undefined : { writes, completed: [...completed.values()], settled: new Map() };
  }
}
