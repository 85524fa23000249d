import { KyvernoConfig } from '../../../engine/kyverno-config.js';
import { generateLabel, isReleasedFrom } from '../../../engine/plan/ownership.js';
import type { GeneratedReference, Plan, Write } from '../../../engine/plan/plan.js';
import type { RequestAnnotations } from '../../../engine/plan/request-annotations.js';
import { settingsOf } from '../../../engine/policy/settings.js';
import { referenceTo, type Trigger } from '../../../engine/trigger.js';
import { textAt } from '../../../engine/values/record.js';
import { hexDigest } from '../../../engine/values/text.js';
import { identityOf, isLaterVersion, resourceVersionOf } from '../../../kube/object.js';
import type { Problem } from '../../../kube/problem.js';
import { apiVersionOf, type ResourceType } from '../../../kube/resource-type.js';
import { asRecords, asTime, at, type JsonRecord } from '../../../runtime/json.js';
import { differs, labelled, type Snapshot } from '../../object-cache/object-cache.js';
import { describeFailure, isTransient } from '../../update-request/failure.js';
import { CallWithheldError } from '../../update-request/planner.js';
import { type Work } from '../filing/request.js';
import { loopProblem } from '../loop-protection.js';
import type { Entry } from '../progress/format.js';
import { splitTypeName, typeName } from '../progress/type-name.js';
import type { Located } from '../watching/rule-watches.js';
import type { Decision, DecisionInput, TriggerEvent } from './decision-input.js';
import { applies, isAdmitted, planOf, type RuleInput } from './evaluate.js';

/** A trigger that exists, and what has been found out about it so far. */
export interface Standing {
  readonly type: ResourceType;
  readonly current: Snapshot;
  readonly object: JsonRecord;
  /** What set the rule off, if anything did. */
  readonly triggerEvent?: TriggerEvent | undefined;
  /** The version that the event was about. */
  readonly eventVersion: Snapshot;
  /** No other event is waiting behind this one. */
  readonly isLast: boolean;
  /** The entry to build on, and the one to keep if the rule has nothing to do. */
  readonly next: Entry;
  readonly kept: Entry | undefined;
}

/** An object made this soon after its trigger would, under a webhook, have been an edit of the output. */
const RACE_MS = 2000;

const placeOf = ({ kind, namespace, name }: Omit<GeneratedReference, 'apiVersion'>): string =>
  `${kind}/${namespace}/${name}`;

/** The work of deleting some of a trigger's output, if there is any. */
export function removalOf(
  { uid, requestAnnotations }: Pick<DecisionInput, 'uid' | 'requestAnnotations'>,
  entry: Entry,
  outputs: readonly Located[],
): Work[] {
  if (outputs.length === 0) return [];
  const trigger = { ...splitTypeName(entry.type), namespace: entry.namespace, name: entry.name, uid };
  const deletes = outputs.map(({ type, object: { namespace, name } }) => {
    return { apiVersion: apiVersionOf(type), kind: type.kind, namespace, name };
  });
  return [{ trigger, requestAnnotations, deletes }];
}

/** The event that the object stands for, if the rule applies to it as it is. */
async function restingTrigger(input: RuleInput, { type, object }: Standing): Promise<Trigger | undefined> {
  for (const operation of ['CREATE', 'UPDATE']) {
    const trigger = { type, subresource: '', operation, object, admissionRequest: {} };
    if (await applies(input, trigger)) return trigger;
  }
  return undefined;
}

/** The rule applied to the trigger once, and no longer does. */
async function decideLapse(input: DecisionInput, standing: Standing, entry: Entry): Promise<Decision> {
  const { backgroundRule, reader, watched, uid } = input;
  const unexempted = { ...reader, exceptions: () => Promise.resolve([]), config: () => new KyvernoConfig() };
  const isExempt =
    reader.config().isFiltered(standing.type, entry.namespace, entry.name) ||
    !(await isAdmitted(input, {
      type: standing.type,
      subresource: '',
      operation: 'UPDATE',
      object: standing.object,
    })) ||
    (await restingTrigger({ ...input, reader: unexempted }, standing));
  if (isExempt) return { entry: standing.next, works: [] };
  const { version, digest } = standing.current;
  const released = { ...standing.next, version, digest, stands: undefined, outputs: undefined, failed: undefined };
  // A classic rule whose `match` was narrowed lets go of its output.
  if (backgroundRule.requestType === 'generate' && !differs(entry, standing.current))
    return { entry: released, works: [] };
  return { entry, works: removalOf(input, entry, watched.outputsOf(uid)), outputRemoval: { entry: released } };
}

async function planFor(input: RuleInput, work: Work, presumesOutputIsNew: boolean): Promise<Plan> {
  const plan = await planOf(input, work, presumesOutputIsNew);
  const transient = plan.failures.find(isTransient);
  if (transient instanceof Error) throw transient;
  return plan;
}

function namesOf({ generated, obstacles }: Plan): string | undefined {
  const blocked = obstacles.map((object) => referenceTo(object));
  const places = [...generated, ...blocked].map(placeOf).sort();
  return places.length === 0 ? undefined : hexDigest('sha256', places.join()).slice(0, 12);
}

/** Whether unlabelled objects in the output's place are this rule's to take: its own once, or made in a race with it. */
function mayTakeOver(
  { backgroundRule, entry, uid }: DecisionInput,
  { triggerEvent, eventVersion }: Standing,
  plan: Plan,
): boolean {
  if (backgroundRule.requestType !== 'generate' || !backgroundRule.synchronizes || entry?.spares) return false;
  if (entry?.outputs !== undefined && entry.outputs === namesOf(plan)) return true;
  if (plan.obstacles.length > 0 && plan.obstacles.every((object) => isReleasedFrom(object, uid))) return true;
  const isRace = (object: JsonRecord): boolean => {
    const delay = (asTime(at(object, 'metadata', 'creationTimestamp')) ?? 0) - eventVersion.changedAt;
    return delay >= 0 && delay <= RACE_MS && isLaterVersion(resourceVersionOf(object) ?? '', eventVersion.version);
  };
  return triggerEvent?.isLive === true && plan.obstacles.every(isRace);
}

function problemOf({ failures, obstacles: [obstacle] }: Plan): Problem | undefined {
  if (failures.length > 0) return describeFailure(failures[0]);
  if (!obstacle) return undefined;
  const holder = generateLabel(obstacle, 'policy-name');
  const kind = textAt(obstacle, 'kind');
  return holder
    ? loopProblem(`the policy ${holder} over a ${kind}, which that one made and so keeps`)
    : {
        code: 'INVALID_SPEC',
        message: `A ${kind} that it did not make stands in its output's place, and is left alone.`,
      };
}

/** The writes that are worth a request. */
function neededWrites({ backgroundRule, watched, uid }: DecisionInput, plan: Plan, isEvent: boolean): Write[] {
  const wanted = new Set(plan.generated.map(placeOf));
  return plan.writes.filter((write) => {
    const object = write.action === 'create' ? write.object : write.before;
    const { namespace, name } = identityOf(object);
    // After a hand-back, Kyverno keeps a clone in sync only if its source has been labelled.
    if (!wanted.has(placeOf({ kind: write.type.kind, namespace, name }))) return backgroundRule.synchronizes;
    if (write.action === 'create') return watched.admitsInto(uid, namespace, isEvent);
    // Of two triggers that ask for the same object, the later keeps it.
    const holder = generateLabel(object, 'trigger-uid');
    return isEvent || holder === uid || !watched.trigger(holder);
  });
}

/** Clones whose source has gone and, for a CEL policy, anything else that it no longer asks for. */
function staleOutputs({ backgroundRule, watched, uid }: DecisionInput, plan: Plan): Located[] {
  const wanted = new Set(plan.generated.map(placeOf));
  const prunes = backgroundRule.requestType === 'cel-generate' && plan.failures.length === 0;
  return watched.outputsOf(uid).filter(({ type, object, cache }) => {
    const source = generateLabel(labelled(object), 'source-uid');
    return !wanted.has(placeOf({ ...object, kind: type.kind })) && (prunes || (source !== '' && !cache.get(source)));
  });
}

/** The `releases` annotation: the types of what a classic rule asked for before it was edited, and no longer does. */
function releasedTypes(
  { backgroundRule, policy, entry, watched, uid }: DecisionInput,
  { next }: Standing,
  plan: Plan,
): string {
  if (backgroundRule.requestType !== 'generate' || entry?.generation === next.generation || plan.failures.length > 0)
    return '';
  // Kyverno keeps hold of the output of a `foreach`.
  const rule = settingsOf(policy.spec).rules.find(({ name }) => name === backgroundRule.rule);
  if (asRecords(at(rule, 'generate', 'foreach')).length > 0) return '';
  const wanted = new Set(plan.generated.map(placeOf));
  const former = watched
    .outputsOf(uid)
    .filter(({ type, object }) => !wanted.has(placeOf({ ...object, kind: type.kind })));
  return [...new Set(former.map(({ type }) => typeName(type)))].sort().join();
}

/** A request is filed only if its plan would change something, which is what lets an idle cluster stay idle. */
export async function decideOutput(input: DecisionInput, standing: Standing): Promise<Decision> {
  const { backgroundRule, entry, task, uid, watched } = input;
  const { kept, next, isLast } = standing;
  // Output that is followed is compared in any case, and a second run is no event that could take it from another trigger.
  const triggerEvent =
    standing.triggerEvent?.rerun && entry?.stands && backgroundRule.synchronizes ? undefined : standing.triggerEvent;
  const isFollowed = backgroundRule.synchronizes && isLast && (entry?.stands ?? watched.outputsOf(uid).length > 0);
  if (!triggerEvent && !isFollowed) return { entry: kept, works: [] };
  const isResting = triggerEvent?.trigger.operation === 'CREATE';
  const resting = isResting ? triggerEvent.trigger : await restingTrigger(input, standing);
  const trigger = triggerEvent?.trigger ?? resting;
  if (!trigger) return entry?.stands ? decideLapse(input, standing, entry) : { entry: kept, works: [] };

  const event = trigger.subresource || (backgroundRule.reads.oldObject && trigger.oldObject) ? trigger : undefined;
  const workWith = (requestAnnotations: Partial<RequestAnnotations>): Work => ({
    trigger: referenceTo(standing.object),
    requestAnnotations: { ...input.requestAnnotations, ...requestAnnotations },
    operation: trigger.operation,
    event,
  });
  const enrolled = { ...next, stands: resting ? true : undefined, failed: undefined } as const;
  const presumes = !backgroundRule.synchronizes && (!triggerEvent?.mayBeRepeat || triggerEvent.rerun === 'inputs');
  let plan: Plan;
  try {
    plan = await planFor(input, workWith({}), presumes);
  } catch (error) {
    if (!(error instanceof CallWithheldError)) throw error;
    // Only the processor may make the call, so there is no telling what it would write.
    const isDue = backgroundRule.synchronizes
      ? triggerEvent || task.drifted || entry?.generation !== next.generation
      : !entry?.outputs || triggerEvent?.rerun === 'scan';
    return { entry: { ...enrolled, outputs: next.outputs ?? 'unknown' }, works: isDue ? [workWith({})] : [] };
  }

  const hasFailed = plan.failures.length > 0;
  const outputs = hasFailed ? next.outputs : namesOf(plan);
  if (!backgroundRule.synchronizes) {
    // As in Kyverno, the periodic scan makes again what someone has deleted.
    const isMade = !hasFailed && !entry?.failed && entry?.outputs === outputs && triggerEvent?.rerun !== 'scan';
    const isDue = !isMade && (hasFailed || neededWrites(input, plan, true).length > 0);
    return { entry: { ...enrolled, outputs }, works: isDue ? [workWith({ outputIsNew: presumes && !hasFailed })] : [] };
  }

  const takesOver = mayTakeOver(input, standing, plan);
  if (takesOver && plan.obstacles.length > 0) plan = await planFor(input, workWith({ takesOver }), false);
  watched.learnOutputTypes(plan.generated);
  const spares = plan.obstacles.some((object) => generateLabel(object, 'policy-name') === '') ? true : undefined;
  const writes = neededWrites(input, plan, triggerEvent !== undefined);
  const outputIsNew = writes.length === plan.generated.length && writes.every(({ action }) => action === 'create');
  const releases = releasedTypes(input, standing, plan);
  // A failure is filed once, so that it shows among the requests. After that it waits for what it read to change.
  const isDue = writes.length > 0 || releases !== '' || (hasFailed && triggerEvent !== undefined && !entry?.failed);
  return {
    entry: { ...enrolled, outputs, spares: hasFailed ? next.spares : spares },
    works: [
      ...removalOf(input, next, staleOutputs(input, plan)),
      ...(isDue ? [workWith({ takesOver, releases, outputIsNew: outputIsNew && !hasFailed })] : []),
    ],
    problem: problemOf(plan),
  };
}
