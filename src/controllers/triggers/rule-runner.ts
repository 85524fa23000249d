import { UnsupportedError } from '../../engine/plan/plan.js';
import { NO_REQUEST_ANNOTATIONS } from '../../engine/plan/request-annotations.js';
import type { Moment } from '../../engine/policy/authorship.js';
import { ruleKey } from '../../engine/policy/background-rule.js';
import { specDigestOf } from '../../engine/policy/policy.js';
import { shareOfPolicy } from '../../engine/policy/share.js';
import type { Health } from '../../kube/cache/cache-status.js';
import type { KubeWriter } from '../../kube/client/client.js';
import type { Catalog } from '../../kube/discovery/catalog.js';
import type { Problem } from '../../kube/problem.js';
import { onAbort } from '../../runtime/abort.js';
import { asRecord } from '../../runtime/json.js';
import { KeyedQueue } from '../../runtime/queues/keyed-queue.js';
import { describeFailure } from '../update-request/failure.js';
import { gated } from '../writing/gated-writer.js';
import { WriteLoop } from '../writing/write-loop.js';
import { BatchProcessor } from './batch-processor.js';
import { wouldMutate } from './decision/decide.js';
import { BACKLOG_LIMIT, type Ending } from './filing/filed-requests.js';
import { DriftBackoff } from './loop-protection.js';
import { loopNameOf } from './loop.js';
import type { RuleRevision, TermParts } from './parts.js';
import type { Progress } from './progress/progress.js';
import { mergeTasks, type Rerun, shareOfTask, type Task, taskOf, type TaskQueue } from './task.js';
import { cannotRun, TriggerProblems } from './trigger-problems.js';
import { type RuleStart, TriggerEventHandler } from './watching/event-handler.js';
import { RuleInputs } from './watching/rule-inputs.js';
import { WebhookCoverage } from './watching/webhook-coverage.js';

const MAX_TASKS = 500;
/** The uid under which a request with no trigger is tracked. */
const NO_TRIGGER = '';

const BACKLOGGED: Problem = {
  code: 'TOO_LARGE',
  message: `Filing waits for update requests to end: the backlog may have ${BACKLOG_LIMIT}, and this policy's share of it is used up.`,
};

/** Runs one background rule for as long as this replica is the writer. */
export class RuleRunner {
  readonly #key: string;
  readonly #queue: TaskQueue;
  readonly #eventHandler: TriggerEventHandler;
  readonly #batches: BatchProcessor;
  readonly #triggerProblems: TriggerProblems;
  readonly #inputs: RuleInputs;
  readonly #coverage: WebhookCoverage;
  readonly #writeLoop: WriteLoop;
  #taken = 0;
  /** Where `since` moves to, once everything before it has been dealt with. */
  #nextSince: Moment | undefined;
  /** Set when all targets are to be gone through again, though the policy has not changed. */
  #repeat: string | undefined;
  /** What a pass over all targets reads has been noted. */
  #hasSwept = false;

  constructor(
    private readonly parts: TermParts,
    readonly progress: Progress,
    private ruleRevision: RuleRevision,
    start: RuleStart,
    changed: () => void,
    private readonly signal: AbortSignal,
  ) {
    const { cluster, watches, filedRequests, writeGate } = parts;
    const { backgroundRule } = ruleRevision;
    const { wake } = (this.#writeLoop = new WriteLoop({
      clock: cluster.clock,
      writeGate,
      loop: loopNameOf(backgroundRule),
      hasWork: () => this.#hasWork(),
      work: (writer) => this.#work(gated(writer, parts.writes, shareOfPolicy(backgroundRule.policyKey))),
      changed,
    }));
    const queue = (this.#queue = new KeyedQueue(cluster.clock, mergeTasks, wake, shareOfTask));
    const driftBackoff = new DriftBackoff(cluster.clock);
    const triggerProblems = (this.#triggerProblems = new TriggerProblems(cluster.log, {
      policy: backgroundRule.policyKey,
      rule: backgroundRule.rule,
    }));
    const shared = { progress, queue, driftBackoff };
    const sources = {
      reader: cluster.reader,
      watches,
      ruleRevision: () => this.ruleRevision,
      statusChanged: wake,
      clock: cluster.clock,
    };
    this.#key = ruleKey(backgroundRule);
    this.#recordHeld();
    this.#eventHandler = new TriggerEventHandler({ ...shared, ...sources }, start, signal);
    const listener = {
      changedFor: (uid: string, depth: number) =>
        uid === NO_TRIGGER ? this.#sweepAgain() : this.#eventHandler.rerun(uid, 'inputs', depth),
      changedForAll: () => this.#rerunAll('inputs'),
    };
    const inputs = (this.#inputs = new RuleInputs(parts, sources.ruleRevision, listener, signal));
    const coverage = (this.#coverage = new WebhookCoverage(parts, sources.ruleRevision, start.isLive, signal));
    this.#batches = new BatchProcessor(
      { ...parts, ...shared, triggerProblems, inputs, coverage, watched: this.#eventHandler.watched },
      signal,
    );
    filedRequests.ended.on(this.#key, this.#onEnding, signal);
    filedRequests.changed.on(this.#key, wake, signal);
    onAbort(signal, () => queue.close());
  }

  get health(): Health {
    const { state, problem } = this.#eventHandler.watched.health;
    const { failure } = this.#writeLoop;
    const fault = failure ? describeFailure(failure) : undefined;
    const isHeldUp = this.#queue.size > 0 && this.parts.filedRequests.isBacklogged(this.progress.header);
    return {
      state,
      problem: problem ?? fault ?? (isHeldUp ? BACKLOGGED : this.#triggerProblems.summary) ?? this.#inputs.problem,
    };
  }

  /** What is the policy's own doing. */
  get policyProblem(): Problem | undefined {
    return this.#triggerProblems.policyProblem;
  }

  /** Triggers that wait to be looked at. */
  get depth(): number {
    return this.#queue.size + this.#taken;
  }

  /** Follows the policy and the catalog. */
  assign(ruleRevision: RuleRevision, catalog: Catalog): void {
    const { revision, backgroundRule } = ruleRevision;
    const { progress } = this;
    const isEdit = revision.generation !== this.ruleRevision.revision.generation;
    this.ruleRevision = ruleRevision;
    if (progress.header.generation !== revision.generation) {
      this.#nextSince = revision.edited;
      progress.amend({ generation: revision.generation, policyVersion: revision.edited.version });
    }
    progress.amend({ removal: backgroundRule.removal, spec: specDigestOf(asRecord(ruleRevision.policy.spec)) });
    this.#coverage.assess();
    this.#eventHandler.watched.follow(ruleRevision, catalog, isEdit ? revision.edited : undefined);
    if (isEdit) {
      this.#retryFailed();
      this.#eventHandler.rescan(revision.edited, true);
    }
    this.#writeLoop.wake();
  }

  requeue(): void {
    this.#eventHandler.watched.relist();
    this.#retryFailed();
    this.#eventHandler.rescan(this.progress.header.since, false);
    this.#sweepAgain();
  }

  /** Kyverno's periodic pass: existing objects, synchronised output, and here also what was given up on. */
  scan(): void {
    this.#retryFailed();
    this.#rerunAll('scan');
  }

  /** What it has yet to look at. Call once it has stopped running. */
  handOver(): [string, Task][] {
    return this.#queue.drain();
  }

  takeOver(tasks: readonly (readonly [string, Task])[]): void {
    for (const [uid, task] of tasks) this.#queue.putBack(uid, task);
  }

  #rerunAll(rerun: Rerun): void {
    this.#eventHandler.rerunAll(rerun);
    this.#sweepAgain();
  }

  #sweepAgain(): void {
    this.#repeat = String(this.parts.cluster.clock.now());
    this.#writeLoop.wake();
  }

  run(): Promise<void> {
    return this.#writeLoop.run(this.signal);
  }

  /** How many tasks may be taken now. */
  #room(): number {
    const { backgroundRule } = this.ruleRevision;
    const { requests, triggers } = this.parts.filedRequests.room(backgroundRule);
    if (requests <= 0 || !this.#eventHandler.watched.isSettled) return 0;
    const shares = backgroundRule.generates && !backgroundRule.reads.oldObject && !backgroundRule.actsOnDelete;
    return Math.min(MAX_TASKS, shares ? triggers : requests);
  }

  #isSweepDue(): boolean {
    const { backgroundRule, revision } = this.ruleRevision;
    const { filedRequests } = this.parts;
    return (
      backgroundRule.listsTargets &&
      !backgroundRule.needsRequester &&
      (this.progress.header.swept !== revision.generation || this.#repeat !== undefined || !this.#hasSwept) &&
      !filedRequests.isBacklogged(backgroundRule) &&
      !filedRequests.isBusy(this.#key, NO_TRIGGER)
    );
  }

  #hasWork(): boolean {
    if (
      this.#nextSince &&
      this.#queue.size === 0 &&
      this.#eventHandler.isComplete &&
      this.#triggerProblems.uids.length === 0
    ) {
      this.progress.amend({ since: this.#nextSince });
      this.#nextSince = undefined;
    }
    return (
      (this.#queue.hasReady && this.#room() > 0) ||
      this.#isSweepDue() ||
      !this.progress.isSaved ||
      this.parts.filedRequests.hasHeld(this.#key)
    );
  }

  async #work(writer: KubeWriter): Promise<void> {
    const { filedRequests } = this.parts;
    // What an earlier step left half done comes first, in case the rest fails again. So does a new rule's progress: after
    // a crash, nothing would release the held request of a rule that is gone and left none.
    if (filedRequests.hasHeld(this.#key) || !this.progress.isStored) await this.#commit(writer);
    if (this.#isSweepDue()) await this.#sweep(writer);
    const tasks = this.#queue.take(this.#room(), (uid) => filedRequests.isBusy(this.#key, uid));
    this.#taken = tasks.length;
    try {
      await this.#batches.run(writer, this.ruleRevision, tasks);
      await this.#commit(writer);
    } finally {
      this.#taken = 0;
    }
  }

  /** Otherwise the event of a request that was filed just before a crash would be found again, and filed again. */
  #recordHeld(): void {
    for (const [uid, entry] of this.parts.filedRequests.unrecorded(this.#key)) this.progress.set(uid, entry);
  }

  async #commit(writer: KubeWriter): Promise<void> {
    this.#recordHeld();
    await this.progress.save(writer);
    await this.parts.filedRequests.release(writer, this.progress);
  }

  async #sweep(writer: KubeWriter): Promise<void> {
    const { backgroundRule, revision } = this.ruleRevision;
    const { progress, parts } = this;
    const isRepeat = progress.header.swept === revision.generation;
    const mayBeRepeat = isRepeat || parts.writeGate.options.kyverno.lastActive('TRIGGER') >= revision.edited.time;
    const repeat = this.#repeat;
    const dedupeKey = `${progress.header.policyUid} ${revision.generation} ${repeat ?? (isRepeat ? parts.cluster.clock.now() : '')}`;
    const work = { trigger: undefined, requestAnnotations: { ...NO_REQUEST_ANNOTATIONS, mayBeRepeat }, dedupeKey };
    this.#inputs.forget(NO_TRIGGER);
    const reader = (await this.#batches.reader(this.ruleRevision, true)).for(NO_TRIGGER);
    const isDue = await wouldMutate({ ...this.ruleRevision, evaluator: parts.evaluator, reader }, work).then(
      (changes) => changes || !isRepeat,
      (error: unknown) => {
        if (!(error instanceof UnsupportedError)) throw error;
        this.#triggerProblems.set(NO_TRIGGER, cannotRun(error));
      },
    );
    if (isDue) await parts.filedRequests.file(writer, backgroundRule, [work]);
    progress.amend({ swept: revision.generation });
    this.#hasSwept = true;
    if (this.#repeat === repeat) this.#repeat = undefined;
  }

  readonly #onEnding = ({ triggers, failure }: Ending): void => {
    const message = `A request was given up on: ${failure ?? ''}`;
    for (const uid of triggers) {
      const entry = this.progress.get(uid);
      if (failure !== undefined) this.#triggerProblems.set(uid, { code: 'UNKNOWN', message });
      else if (uid === NO_TRIGGER) this.#triggerProblems.set(uid, undefined);
      if (failure !== undefined && entry) this.progress.set(uid, { ...entry, failed: true });
      this.#queue.unblock(uid);
    }
    this.#writeLoop.wake();
  };

  #retryFailed(): void {
    const { since } = this.progress.header;
    this.#batches.startAfresh();
    for (const uid of this.#triggerProblems.uids) {
      const found = this.#eventHandler.watched.trigger(uid);
      this.#triggerProblems.set(uid, undefined);
      this.#queue.add(uid, taskOf({ events: found ? [{ ...found, operation: 'FOUND', since, isLive: false }] : [] }));
    }
  }
}
