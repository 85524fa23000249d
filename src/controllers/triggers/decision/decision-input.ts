import type { RequestAnnotations } from '../../../engine/plan/request-annotations.js';
import type { EngineReader } from '../../../engine/reader.js';
import type { Trigger } from '../../../engine/trigger.js';
import type { Problem } from '../../../kube/problem.js';
import type { ResourceType } from '../../../kube/resource-type.js';
import type { JsonRecord } from '../../../runtime/json.js';
import type { EvaluationPool } from '../../evaluation/pool.js';
import type { Snapshot } from '../../object-cache/object-cache.js';
import type { Work } from '../filing/request.js';
import type { RuleRevision } from '../parts.js';
import type { Entry } from '../progress/format.js';
import type { Rerun, Task } from '../task.js';
import type { RuleWatches } from '../watching/rule-watches.js';
import type { Handling, TimedWrite } from '../watching/webhook-coverage.js';

/** All that a decision about one trigger rests on. */
export interface DecisionInput extends RuleRevision {
  readonly uid: string;
  readonly task: Task;
  readonly entry: Entry | undefined;
  readonly reader: EngineReader;
  readonly evaluator: EvaluationPool;
  readonly watched: RuleWatches;
  /** Depth only: the rest is for the decision to fill in. */
  readonly requestAnnotations: RequestAnnotations;
  /** When Kyverno last did this job, or 0. */
  readonly kyvernoUntil: number;
  /** When this process began to run the rule. A deletion that it did not see was before then. */
  readonly startedAt: number;
  /** Whether Kyverno's webhook may have been running at that time. */
  hadWebhook(time: number): boolean;
  handlingOf(write: TimedWrite): Handling;
  /** See `objectAsOf`. */
  asOf(type: ResourceType, object: Snapshot, version: string): Promise<JsonRecord | null | undefined>;
  /** By a live read. */
  exists(type: ResourceType, entry: Entry): Promise<boolean>;
}

/** Something that may have happened to a trigger. */
export interface TriggerEvent {
  readonly trigger: Trigger;
  /** Undefined when the rule is run for an object that already exists. */
  readonly write?: TimedWrite;
  /** Set if the rule has been run for that object before, as the policy is now. */
  readonly rerun?: Rerun | undefined;
  /** It has only just happened. */
  readonly isLive: boolean;
  /** See `RequestAnnotations`. */
  readonly mayBeRepeat: boolean;
}

export interface Decision {
  /** What to remember of the trigger once its work is filed. */
  readonly entry: Entry | undefined;
  readonly works: readonly Work[];
  readonly problem?: Problem | undefined;
  /** It cannot be decided until more is known of Kyverno's webhook. */
  readonly isPostponed?: true;
  /** Its output is to go. Once a while has passed with none left, `entry` becomes this. */
  readonly outputRemoval?: { readonly entry: Entry | undefined };
}
