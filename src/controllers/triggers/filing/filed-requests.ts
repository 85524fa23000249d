import type { GeneratedReference } from '../../../engine/plan/plan.js';
import { OWN_REQUEST_PREFIX } from '../../../engine/plan/request-annotations.js';
import { ruleKey, type RuleRef } from '../../../engine/policy/background-rule.js';
import { isNamespaceOwner, shareOfPolicy } from '../../../engine/policy/share.js';
import { textAt } from '../../../engine/values/record.js';
import type { KubeWriter } from '../../../kube/client/client.js';
import type { Cluster } from '../../../kube/cluster.js';
import { hasStatus } from '../../../kube/errors.js';
import { identityOf } from '../../../kube/object.js';
import { attemptOn } from '../../../kube/problem.js';
import { apiVersionOf, pathOf } from '../../../kube/resource-type.js';
import { KeyedEmitter } from '../../../runtime/keyed-emitter.js';
import { Tally } from '../../../runtime/tally.js';
import type { JsonRecord } from '../../../runtime/json.js';
import { NAMESPACE_SHARE, type UpdateRequestController } from '../../update-request/controller.js';
import { trying } from '../../update-request/failure.js';
import { rulesNamedBy } from '../../update-request/own-writes.js';
import { type UpdateRequest } from '../../update-request/update-request.js';
import { decodeEntry, type Entry } from '../progress/format.js';
import type { Progress } from '../progress/progress.js';
import { type Batch, requestFor } from './request.js';

/** Kyverno discards new requests at this many. Here they wait. */
export const BACKLOG_LIMIT = 1000;
/** One rule's share, so that its sweep of a large cluster does not hold up the others for long. */
const MAX_REQUESTS = 100;
const MAX_TRIGGERS = 3000;
/** A request that the watch has not shown by then came and went while it was listing again. */
const UNSEEN_MS = 30_000;

interface Filed {
  readonly name: string;
  readonly backgroundRule: string;
  /** Uids. */
  readonly triggers: readonly string[];
  /** It has no status yet, so nothing processes it. */
  isHeld: boolean;
  /** What it is to delete: `unknown` if it was filed before a crash, and that was never written. */
  readonly deletes: readonly GeneratedReference[] | 'unknown' | undefined;
  /** An earlier leader filed it. */
  readonly isInherited?: boolean;
  /** For its first trigger, if an earlier leader filed it. */
  readonly entry?: Entry | null | undefined;
}

export interface Ending {
  readonly triggers: readonly string[];
  /** Why it was given up on, if it was. */
  readonly failure: string | undefined;
}

/**
 * The requests that were filed here and are not finished. Filing takes two steps, as it must, since a create drops the
 * status. Progress is saved between them, so no output ever exists that the stored progress does not know of.
 */
export class FiledRequests {
  /** Both by `ruleKey`. */
  readonly ended = new KeyedEmitter<Ending>();
  /** There may be room again, or a held request has turned up. */
  readonly changed = new KeyedEmitter();
  /** The rules that have been told that there is no room. */
  readonly #waiting = new Set<string>();
  /** By uid. */
  readonly #filed = new Map<string, Filed>();
  readonly #byRule = new Map<string, Map<string, Filed>>();
  readonly #busy = new Tally();
  readonly #unseen = new Map<string, () => void>();
  /** By owner: requests that are being created, or that the watch has yet to show. */
  readonly #onTheirWay = new Tally();

  constructor(
    private readonly cluster: Cluster,
    private readonly requests: UpdateRequestController,
    signal: AbortSignal,
  ) {
    for (const request of requests.ordered.after()) if (request.deletedAt === undefined) this.#see(request);
    requests.requests.changes.on(({ type, value }) => {
      if (value.deletedAt === undefined && (type === 'ADDED' || type === 'MODIFIED')) return this.#see(value);
      this.#end(value.uid, value.state === 'FAILED' ? (value.message ?? 'it failed') : undefined);
      this.#wakeWaiting();
    }, signal);
    signal.addEventListener('abort', () => {
      for (const uid of this.#unseen.keys()) this.#markSeen(uid);
    });
  }

  isBacklogged(backgroundRule: RuleRef): boolean {
    return this.#leftOfShare(backgroundRule) <= 0;
  }

  /** An owner leaves more room than it takes, so no few of them can fill the backlog. A rule that has none is woken later. */
  #leftOfShare(backgroundRule: RuleRef): number {
    const [owner] = shareOfPolicy(backgroundRule.policyKey);
    const free = BACKLOG_LIMIT - this.requests.liveCount - this.#onTheirWay.total;
    const taken = this.requests.liveByOwner.of(owner) + this.#onTheirWay.of(owner);
    const left = Math.ceil(isNamespaceOwner(owner) ? Math.min(NAMESPACE_SHARE, free / 4) : free) - taken;
    if (left <= 0) this.#waiting.add(ruleKey(backgroundRule));
    return left;
  }

  /** How many more requests, and how many more triggers, a background rule may have unfinished. */
  room(backgroundRule: RuleRef): { requests: number; triggers: number } {
    const filed = this.#of(ruleKey(backgroundRule));
    return {
      requests: Math.min(this.#leftOfShare(backgroundRule), MAX_REQUESTS - filed.length),
      triggers: filed.reduce((left, [, { triggers }]) => left - triggers.length, MAX_TRIGGERS),
    };
  }

  /** Work for one trigger is done in order, so the next waits for this to be false. */
  isBusy(backgroundRule: string, triggerUid: string): boolean {
    return this.#busy.of(`${triggerUid} ${backgroundRule}`) > 0;
  }

  isIdle(backgroundRule: string): boolean {
    return !this.#byRule.has(backgroundRule);
  }

  hasHeld(backgroundRule: string): boolean {
    return this.#of(backgroundRule).some(([, { isHeld }]) => isHeld);
  }

  /** What an earlier leader was about to record when it left requests held, by trigger. */
  *unrecorded(backgroundRule: string): Iterable<[string, Entry | undefined]> {
    for (const [
      ,
      {
        isHeld,
        entry,
        triggers: [uid],
      },
    ] of this.#of(backgroundRule))
      if (isHeld && uid && entry !== undefined) yield [uid, entry ?? undefined];
  }

  /** Creates a request, and holds it until `release`. */
  async file(writer: KubeWriter, backgroundRule: RuleRef, batch: Batch): Promise<void> {
    const { namespace } = this.requests;
    const type = this.requests.requireType();
    const request = { ...requestFor(backgroundRule, batch), apiVersion: apiVersionOf(type) };
    const [owner] = shareOfPolicy(backgroundRule.policyKey);
    this.#onTheirWay.add(owner, 1);
    let created: JsonRecord;
    try {
      const creating = writer.create(pathOf(type, { namespace }), request);
      created = await trying(attemptOn('create', type, namespace), creating);
    } catch (error) {
      // The same event was filed before, and the watch will show its request.
      if (hasStatus(error, 409)) return;
      throw error;
    } finally {
      this.#onTheirWay.add(owner, -1);
    }
    const { uid } = identityOf(created);
    this.#forget(uid);
    this.#track(uid, {
      name: textAt(request, 'metadata', 'name'),
      backgroundRule: ruleKey(backgroundRule),
      triggers: batch.map(({ trigger }) => trigger?.uid ?? ''),
      isHeld: true,
      deletes: batch[0].deletes && batch.flatMap(({ deletes = [] }) => deletes),
    });
    if (this.requests.requests.get(uid)) return;
    const cancel = this.cluster.clock.after(UNSEEN_MS, () => {
      this.#end(uid, undefined);
      this.#wakeWaiting();
    });
    this.#onTheirWay.add(owner, 1);
    this.#unseen.set(uid, () => {
      cancel();
      this.#onTheirWay.add(owner, -1);
    });
  }

  /**
   * Makes a rule's held requests Pending. One is withdrawn, and decided anew, if it does not know what to delete, or if
   * it would make output that has to go with the rule for a trigger that a crash kept off the record.
   */
  async release(writer: KubeWriter, progress: Progress): Promise<void> {
    const backgroundRule = ruleKey(progress.header);
    const isOffRecord = ({ isInherited, entry, triggers }: Filed): boolean =>
      isInherited === true &&
      entry === undefined &&
      progress.header.removal !== 'nothing' &&
      triggers.some((trigger) => !progress.get(trigger)?.outputs);
    const { namespace } = this.requests;
    for (const [uid, filed] of this.#of(backgroundRule)) {
      const { name, deletes, isHeld } = filed;
      if (!isHeld) continue;
      const type = this.requests.requireType();
      const sending =
        deletes === 'unknown' || isOffRecord(filed)
          ? trying(
              attemptOn('delete', type, namespace),
              writer.delete(pathOf(type, { namespace, name }), { preconditions: { uid } }),
            )
          : trying(
              attemptOn('patch', { ...type, resource: 'updaterequests/status' }, namespace),
              writer.patch(pathOf(type, { namespace, name, subresource: 'status' }), {
                status: { state: 'Pending', generatedResources: deletes },
              }),
            );
      await sending.catch((error: unknown) => {
        if (!hasStatus(error, 404, 409)) throw error;
        this.#end(uid, undefined);
      });
      filed.isHeld = false;
    }
  }

  #of(backgroundRule: string): [string, Filed][] {
    return [...(this.#byRule.get(backgroundRule) ?? [])];
  }

  #see(request: UpdateRequest): void {
    const { uid, name, state, asksToDelete } = request;
    const [backgroundRule] = name.startsWith(OWN_REQUEST_PREFIX) ? rulesNamedBy(request).map(ruleKey) : [];
    if (backgroundRule === undefined) return;
    this.#markSeen(uid);
    const known = this.#filed.get(uid);
    if (known) known.isHeld &&= state === 'UNSET';
    else {
      const triggers = request.triggers.map(({ resource }) => resource.uid ?? '');
      const deletes = asksToDelete ? 'unknown' : undefined;
      const entry = decodeEntry(request.details?.progressEntry);
      this.#track(uid, {
        name,
        backgroundRule,
        triggers,
        isHeld: state === 'UNSET',
        deletes,
        entry,
        isInherited: true,
      });
      this.changed.emit(backgroundRule);
    }
  }

  #markSeen(uid: string): void {
    this.#unseen.get(uid)?.();
    this.#unseen.delete(uid);
  }

  #wakeWaiting(): void {
    const waiting = [...this.#waiting];
    this.#waiting.clear();
    for (const key of waiting) this.changed.emit(key);
  }

  #track(uid: string, filed: Filed): void {
    this.#filed.set(uid, filed);
    this.#byRule.set(
      filed.backgroundRule,
      (this.#byRule.get(filed.backgroundRule) ?? new Map<string, Filed>()).set(uid, filed),
    );
    this.#count(filed, 1);
  }

  #forget(uid: string): Filed | undefined {
    const filed = this.#filed.get(uid);
    if (!filed) return undefined;
    this.#filed.delete(uid);
    this.#byRule.get(filed.backgroundRule)?.delete(uid);
    if (this.#byRule.get(filed.backgroundRule)?.size === 0) this.#byRule.delete(filed.backgroundRule);
    this.#markSeen(uid);
    this.#count(filed, -1);
    return filed;
  }

  #count({ backgroundRule, triggers }: Filed, change: number): void {
    for (const trigger of triggers) this.#busy.add(`${trigger} ${backgroundRule}`, change);
  }

  #end(uid: string, failure: string | undefined): void {
    const filed = this.#forget(uid);
    if (filed) this.ended.emit(filed.backgroundRule, { triggers: filed.triggers, failure });
  }
}
