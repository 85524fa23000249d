import { LRUCache } from 'lru-cache';
import pMap from 'p-map';
import { UnsupportedError } from '../../engine/plan/plan.js';
import { NO_REQUEST_ANNOTATIONS } from '../../engine/plan/request-annotations.js';
import type { KubeWriter } from '../../kube/client/client.js';
import { objectAsOf } from '../../kube/client/history.js';
import { findLive } from '../../kube/client/list.js';
import { hasStatus } from '../../kube/errors.js';
import { identityOf, qualifiedName } from '../../kube/object.js';
import { attemptOn, type Problem } from '../../kube/problem.js';
import { at } from '../../runtime/json.js';
import { backoffMs } from '../../runtime/retry.js';
import { TimeSlice } from '../../runtime/time-slice.js';
import { describeFailure, isTransient, trying } from '../update-request/failure.js';
import { BatchReader } from './decision/batch-reader.js';
import { decide } from './decision/decide.js';
import type { Decision, DecisionInput } from './decision/decision-input.js';
import { intoBatches, type Work } from './filing/request.js';
import { CHAIN_TOO_LONG, type DriftBackoff, LONGEST_CHAIN, WRITES_REVERTED } from './loop-protection.js';
import type { RuleRevision, TermParts } from './parts.js';
import type { Progress } from './progress/progress.js';
import { REVIEW, type Task, type TaskQueue } from './task.js';
import { cannotRun, type TriggerProblems } from './trigger-problems.js';
import type { RuleInputs } from './watching/rule-inputs.js';
import type { RuleWatches } from './watching/rule-watches.js';
import type { WebhookCoverage } from './watching/webhook-coverage.js';

export interface BatchParts extends TermParts {
  readonly progress: Progress;
  readonly queue: TaskQueue;
  readonly watched: RuleWatches;
  readonly triggerProblems: TriggerProblems;
  readonly driftBackoff: DriftBackoff;
  readonly inputs: RuleInputs;
  readonly coverage: WebhookCoverage;
}

interface Decided extends Decision {
  readonly uid: string;
  readonly task: Task;
}

/** Their evaluations travel together. The pool bounds their reads. */
const DECISIONS_AT_ONCE = 64;
const BACKOFF = { firstMs: 1000, longestMs: 25_000 };
/** For a fault that is not the cluster's. The first few may be a race with something that the policy reads. */
const MAX_FAILURES = 4;
/** Output that is on its way when its trigger goes shows in the watch well within this time. */
const OUTPUT_REMOVAL_MS = 5000;
/** How soon to look again at an event that Kyverno's webhook may yet file a request for. */
const POSTPONED_MS = 500;

/** Takes a rule's tasks through deciding and filing to its progress. */
export class BatchProcessor {
  /** When each trigger's output was first found to be due to go. */
  readonly #outputRemoval = new Map<string, number>();
  /** What has been asked to be deleted. The processor can have a reason to refuse, and is not asked again. */
  readonly #asked = new LRUCache<string, true>({ maxSize: 50_000, sizeCalculation: () => 1 });
  /** The server has forgotten this version, so there is no use in asking about it again. */
  #forgotten: string | undefined;
  readonly #startedAt: number;

  constructor(
    private readonly parts: BatchParts,
    private readonly signal: AbortSignal,
  ) {
    this.#startedAt = parts.cluster.clock.now();
  }

  startAfresh(): void {
    this.#asked.clear();
  }

  /** A task that is not filed goes back in the queue. The requests are left held. */
  async run(writer: KubeWriter, ruleRevision: RuleRevision, tasks: readonly [string, Task][]): Promise<void> {
    const { filedRequests, queue } = this.parts;
    const { backgroundRule } = ruleRevision;
    const decided = await this.#decideAll(ruleRevision, tasks);
    const unfiled = new Set(decided.flatMap(({ works }) => works));
    const refused = new Map<Work, Problem>();
    try {
      for (const batch of intoBatches(backgroundRule, [...unfiled])) {
        if (filedRequests.isBacklogged(backgroundRule)) break;
        try {
          await filedRequests.file(writer, backgroundRule, batch);
        } catch (error) {
          // Anything else would be met by every request, and holds the rule up until it passes.
          if (!hasStatus(error, 400, 413, 422)) throw error;
          for (const work of batch) refused.set(work, describeFailure(error));
        }
        for (const work of batch) unfiled.delete(work);
      }
    } finally {
      for (const decision of decided) {
        const { uid, task, entry, works } = decision;
        const [problem] = works.flatMap((work) => refused.get(work) ?? []);
        if (decision.isPostponed) queue.putBack(uid, task, POSTPONED_MS);
        else if (works.some((work) => unfiled.has(work))) queue.putBack(uid, task);
        else this.#record(problem ? { ...decision, entry: entry && { ...entry, failed: true }, problem } : decision);
      }
    }
  }

  async reader({ backgroundRule }: RuleRevision, isSweep = false): Promise<BatchReader> {
    const { planner, account, watches, watched, inputs } = this.parts;
    const live = await planner.readerFor({ reader: account.reader, mayCallServices: false, signal: this.signal });
    const followed = backgroundRule.coversExisting || (backgroundRule.listsTargets && isSweep) ? inputs : undefined;
    return new BatchReader(live, watches, watched.dependencies, watched.isOutputType, followed);
  }

  async #decideAll(ruleRevision: RuleRevision, tasks: readonly [string, Task][]): Promise<Decided[]> {
    const decided: Decided[] = [];
    const slice = new TimeSlice();
    let reader: Promise<BatchReader> | undefined;
    const decideOne = async ([uid, task]: [string, Task]): Promise<void> => {
      if (slice.isOver) await slice.next();
      try {
        const input = this.#inputOf(ruleRevision, uid, task, await (reader ??= this.reader(ruleRevision)));
        decided.push({ uid, task, ...this.#limitLoops(input, await decide(input)) });
      } catch (error) {
        this.#fail(uid, task, error);
      }
    };
    await pMap(tasks, decideOne, { concurrency: DECISIONS_AT_ONCE });
    return decided;
  }

  #inputOf(ruleRevision: RuleRevision, uid: string, task: Task, reader: BatchReader): DecisionInput {
    const { progress, watched, cluster, writeGate, inputs, webhook, coverage, evaluator } = this.parts;
    const { backgroundRule, policy, revision, isReady } = ruleRevision;
    const { signal } = this;
    watched.dependencies.forget(uid);
    // Any other task looks at less than a run for an existing object does.
    if (task.events[0]?.operation === 'DELETE' || task.events[0]?.operation === 'FOUND') inputs.forget(uid);
    return {
      backgroundRule,
      policy,
      revision,
      isReady,
      evaluator,
      uid,
      task,
      watched,
      entry: progress.get(uid),
      reader: reader.for(uid),
      requestAnnotations: { ...NO_REQUEST_ANNOTATIONS, depth: task.depth },
      kyvernoUntil: writeGate.options.kyverno.lastActive('TRIGGER'),
      startedAt: this.#startedAt,
      hadWebhook: (time) => webhook.wasRunningSince(time),
      handlingOf: (write) => coverage.handlingOf(write),
      asOf: async (type, object, version) => {
        if (version === this.#forgotten) return undefined;
        const before = await objectAsOf(cluster.reader, type, object, version, signal);
        if (before === undefined) this.#forgotten = version;
        return before;
      },
      exists: async (type, entry) => {
        const finding = findLive(cluster.reader, { type, metadataOnly: true }, entry, signal);
        const live = await trying(attemptOn('list', type, entry.namespace), finding);
        return live !== undefined && identityOf(live).uid === uid && !at(live, 'metadata', 'deletionTimestamp');
      },
    };
  }

  #limitLoops({ uid, task, entry, watched }: DecisionInput, decision: Decision): Decision {
    if (task.depth > LONGEST_CHAIN && decision.works.length > 0 && !decision.outputRemoval) {
      const seen = decision.entry && { ...decision.entry, outputs: entry?.outputs, stands: entry?.stands };
      return { entry: seen, works: [], problem: CHAIN_TOO_LONG };
    }
    const isNews = ({ deletes }: Work): boolean => !deletes || !this.#asked.has(removalKey(uid, deletes, watched));
    return { ...decision, works: decision.works.filter(isNews) };
  }

  #record({ uid, task, entry, works, problem, outputRemoval }: Decided): void {
    const { progress, queue, triggerProblems, driftBackoff, watched, cluster } = this.parts;
    const now = cluster.clock.monotonic();
    const since = this.#outputRemoval.get(uid) ?? now;
    const isRemoved = outputRemoval && works.length === 0 && now - since >= OUTPUT_REMOVAL_MS;
    const kept = isRemoved ? outputRemoval.entry : entry;
    progress.set(uid, kept);
    if (outputRemoval && !isRemoved) {
      this.#outputRemoval.set(uid, since);
      queue.addAfter(uid, REVIEW, OUTPUT_REMOVAL_MS + 50);
    } else this.#outputRemoval.delete(uid);
    if (!kept) watched.dependencies.forget(uid);
    for (const { deletes } of works) if (deletes) this.#asked.set(removalKey(uid, deletes, watched), true);

    if (task.drifted && works.length > 0) driftBackoff.count(uid);
    const isBackingOff = kept !== undefined && driftBackoff.delayMs(uid) > 0;
    if (isBackingOff) queue.addAfter(uid, REVIEW, driftBackoff.resetInMs(uid));
    const earlier = triggerProblems.get(uid);
    // A failure stands until the trigger is tried again, and an ended chain until something else sets it off.
    const stands = kept?.failed ?? (earlier === CHAIN_TOO_LONG && task.depth > 0);
    triggerProblems.set(
      uid,
      problem ?? (isBackingOff ? WRITES_REVERTED : stands ? earlier : undefined),
      kept && qualifiedName(kept),
    );
    this.#moveOn(uid, task);
  }

  #moveOn(uid: string, task: Task): void {
    if (task.events.length > 1) this.parts.queue.putBack(uid, { ...task, events: task.events.slice(1), failures: 0 });
  }

  #fail(uid: string, task: Task, error: unknown): void {
    const { queue, triggerProblems } = this.parts;
    const failures = task.failures + 1;
    const isUnsupported = error instanceof UnsupportedError;
    const problem = isUnsupported ? cannotRun(error) : describeFailure(error);
    const [event] = task.events;
    if (!this.signal.aborted) triggerProblems.set(uid, problem, event && qualifiedName(event.object));
    if (isTransient(error) || (!isUnsupported && failures < MAX_FAILURES))
      queue.putBack(uid, { ...task, failures }, backoffMs(BACKOFF, failures));
    else this.#moveOn(uid, task);
  }
}

/** The same names at other versions are another matter. */
function removalKey(uid: string, deletes: NonNullable<Work['deletes']>, watched: RuleWatches): string {
  return JSON.stringify([uid, deletes.length, watched.outputsOf(uid).map(({ object }) => object.version)]);
}
