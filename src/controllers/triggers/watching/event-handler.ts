import type { Moment } from '../../../engine/policy/authorship.js';
import { ruleKey } from '../../../engine/policy/background-rule.js';
import type { KubeReader } from '../../../kube/client/client.js';
import { replay } from '../../../kube/client/history.js';
import { isLaterVersion } from '../../../kube/object.js';
import type { Clock } from '../../../runtime/clock.js';
import type { JsonRecord } from '../../../runtime/json.js';
import { differs, type Snapshot, snapshotOf, triggerUidOf } from '../../object-cache/object-cache.js';
import type { Observation, SharedCaches, Watched } from '../../object-cache/shared-caches.js';
import { isWrittenSince } from '../decision/trigger-events.js';
import { chainDelayMs, type DriftBackoff } from '../loop-protection.js';
import type { RuleRevision } from '../parts.js';
import type { Progress } from '../progress/progress.js';
import { type Rerun, REVIEW, taskOf, type TaskQueue, type WatchedEvent } from '../task.js';
import { type Role, RuleWatches, type WatchListener } from './rule-watches.js';

export interface EventHandlerParts {
  readonly reader: KubeReader;
  readonly watches: SharedCaches;
  readonly progress: Progress;
  readonly queue: TaskQueue;
  readonly driftBackoff: DriftBackoff;
  readonly ruleRevision: () => RuleRevision;
  readonly statusChanged: () => void;
  readonly clock: Clock;
}

/** How a rule came to be run. */
export interface RuleStart {
  /** It has no stored progress, and Kyverno has not had it either. */
  readonly isNew: boolean;
  /** It came while this process was leading. */
  readonly isLive: boolean;
}

/** Turns what a rule's watches list and report into tasks. */
export class TriggerEventHandler implements WatchListener {
  readonly watched: RuleWatches;
  /** Types whose recent history is being read. */
  #replays = 0;
  /** Deletions that the watch and a replay might both report. */
  readonly #deleted = new Set<string>();

  constructor(
    private readonly parts: EventHandlerParts,
    private readonly start: RuleStart,
    private readonly signal: AbortSignal,
  ) {
    this.watched = new RuleWatches(parts.watches, parts.progress, this, signal);
  }

  /** Every type has been gone through. */
  get isComplete(): boolean {
    return this.watched.isComplete && this.#replays === 0;
  }

  statusChanged(): void {
    this.parts.statusChanged();
  }

  review(uid: string): void {
    this.parts.queue.add(uid, REVIEW);
  }

  loaded(role: Role, watched: Watched, since: Moment): void {
    if (role === 'output') return this.#reviewOutputs(watched);
    this.#scan(watched, since, this.start.isLive);
    this.#replays++;
    void this.#replay(watched, since).then(() => {
      if (--this.#replays === 0) {
        this.#deleted.clear();
        this.#reviewMissing();
      }
      this.statusChanged();
    });
  }

  /** Goes through everything again. An object that is not on record counts only if it was written after `since`. */
  rescan(since: Moment, isLive: boolean): void {
    for (const watched of this.watched.loaded('trigger')) this.#scan(watched, since, isLive);
    for (const watched of this.watched.loaded('output')) this.#reviewOutputs(watched);
    if (this.#replays === 0) this.#reviewMissing();
  }

  /** Runs the rule again for one existing trigger. */
  rerun(uid: string, rerun: Rerun, depth = 0): void {
    const { queue, progress, driftBackoff } = this.parts;
    const found = this.watched.trigger(uid);
    if (!found) return;
    const event = {
      operation: 'FOUND',
      type: found.type,
      object: found.object,
      since: progress.header.since,
      isLive: false,
      rerun,
    } as const;
    queue.add(uid, taskOf({ events: [event], depth }), Math.max(chainDelayMs(depth), driftBackoff.delayMs(uid)));
  }

  /** The same for every trigger, if the rule covers existing objects. Otherwise synchronised output is compared again. */
  rerunAll(rerun: Rerun): void {
    const { watches, ruleRevision } = this.parts;
    if (!ruleRevision().backgroundRule.coversExisting) {
      if (rerun === 'scan') for (const watched of this.watched.loaded('output')) this.#reviewOutputs(watched);
      return;
    }
    for (const watched of this.watched.loaded('trigger'))
      for (const object of watches.objectsOf(watched, this.watched.namespace)) this.rerun(object.uid, rerun);
  }

  observed(role: Role, watched: Watched, observation: Observation): void {
    const { queue, driftBackoff, progress, ruleRevision } = this.parts;
    const { operation, object, old, origin } = observation;
    const { backgroundRule } = ruleRevision();
    const { type } = watched;
    const depth = origin ? origin.depth + 1 : 0;
    const isByThisRule = origin?.backgroundRules.includes(ruleKey(backgroundRule)) ?? false;
    const isStatusOnly = old !== undefined && !differs(old, object);
    if (isStatusOnly && (role === 'output' || !this.watched.countsStatus(type))) return;
    if (role === 'output') {
      if (!isByThisRule) this.#followUp(watched, observation, depth);
      return;
    }
    if (operation === 'FINALISE' || (operation === 'DELETE' && !this.#isFirstDeletion(object))) return;
    if (isByThisRule && operation === 'UPDATE' && !backgroundRule.generates) driftBackoff.count(object.uid);
    const { since } = progress.header;
    // The watches of a policy and of its triggers do not keep step.
    const isEarlier =
      operation !== 'DELETE' &&
      isLaterVersion(since.version, object.version) &&
      !isWrittenSince(object, since, isStatusOnly);
    const event = isEarlier
      ? ({ operation: 'FOUND', type, object, since, isLive: true } as const)
      : { operation, type, object, old, isOwn: origin !== undefined, time: this.parts.clock.now() };
    const delayMs = Math.max(chainDelayMs(depth), backgroundRule.generates ? 0 : driftBackoff.delayMs(object.uid));
    queue.add(object.uid, taskOf({ events: [event], depth }), delayMs);
  }

  #isFirstDeletion({ uid }: Snapshot): boolean {
    if (this.#deleted.has(uid)) return false;
    if (this.#replays > 0) this.#deleted.add(uid);
    return true;
  }

  /** An object of the output's type has changed: it may be output, a clone's source, or in the way. */
  #followUp({ type }: Watched, { object, old }: Observation, depth: number): void {
    const { queue, driftBackoff } = this.parts;
    const versions = old ? [old, object] : [object];
    const owners = versions.flatMap((version) => {
      const uid = triggerUidOf(version);
      return this.watched.isMadeFor(version, uid) ? [uid] : [];
    });
    const readers = versions.flatMap((version) => [...this.watched.dependencies.readersOf(type, version)]);
    for (const uid of new Set([...owners, ...readers])) {
      const drifted = owners.includes(uid);
      queue.add(
        uid,
        taskOf({ depth, drifted }),
        Math.max(chainDelayMs(depth), drifted ? driftBackoff.delayMs(uid) : 0),
      );
    }
  }

  #scan(watched: Watched, since: Moment, isLive: boolean): void {
    const { watches, progress, queue, ruleRevision } = this.parts;
    const { backgroundRule } = ruleRevision();
    for (const object of watches.objectsOf(watched, this.watched.namespace)) {
      const matters =
        backgroundRule.coversExisting ||
        backgroundRule.actsOnDelete ||
        isWrittenSince(object, since, this.watched.countsStatus(watched.type)) ||
        progress.get(object.uid) !== undefined ||
        this.watched.outputsOf(object.uid).length > 0;
      if (matters)
        queue.add(object.uid, taskOf({ events: [{ operation: 'FOUND', type: watched.type, object, since, isLive }] }));
    }
  }

  #reviewOutputs({ cache }: Watched): void {
    for (const [uid] of this.parts.progress.entries()) if (this.watched.trigger(uid)) this.review(uid);
    // Output with no record is Kyverno's, and is taken on.
    for (const object of cache.values(this.watched.namespace)) {
      const uid = triggerUidOf(object);
      if (this.watched.isMadeFor(object, uid)) this.review(uid);
    }
  }

  #reviewMissing(): void {
    for (const [uid] of this.parts.progress.entries()) if (!this.watched.trigger(uid)) this.review(uid);
  }

  /** A list does not show a deletion, nor that an object was updated within a second of being made. */
  async #replay({ type }: Watched, since: Moment): Promise<void> {
    const { reader, progress, queue, ruleRevision } = this.parts;
    const { backgroundRule } = ruleRevision();
    const { isNew } = this.start;
    const minds =
      backgroundRule.actsOnDelete ||
      (isNew &&
        (backgroundRule.reads.operation ||
          backgroundRule.reads.oldObject ||
          backgroundRule.restingOperation === 'UPDATE'));
    if (!minds) return;
    let from = since.version;
    if (!isNew) for (const [, { version }] of progress.entries()) if (isLaterVersion(version, from)) from = version;
    const earlier = new Map<string, Snapshot>();
    const time = this.parts.clock.now();
    const visit = (raw: JsonRecord, isDeleted: boolean): void => {
      const object = snapshotOf(type, raw, 'whole');
      const old = earlier.get(object.uid);
      let event: WatchedEvent | undefined;
      if (isDeleted || object.isTerminating) {
        const isAwaited = isNew || progress.get(object.uid) !== undefined;
        if (isAwaited && this.#isFirstDeletion(object))
          event = { operation: 'DELETE', type, object, isOwn: false, time };
      } else if (isNew) {
        earlier.set(object.uid, object);
        const isOwn = object.processedAt >= object.changedAt;
        if (old && differs(old, object)) event = { operation: 'UPDATE', type, object, old, isOwn, time };
      }
      if (event) queue.add(object.uid, taskOf({ events: [event] }));
    };
    await replay(reader, { type, namespace: this.watched.namespace }, from, visit, this.signal);
  }
}
