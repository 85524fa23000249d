import { eventId } from '../../../engine/match/admission-event.js';
import { referenceTo, type Trigger } from '../../../engine/trigger.js';
import { without } from '../../../engine/values/record.js';
import { annotationsOf, identityOf, labelsOf } from '../../../kube/object.js';
import type { ResourceType } from '../../../kube/resource-type.js';
import { asRecord, type JsonRecord, jsonSize } from '../../../runtime/json.js';
import { objectOf, type Snapshot } from '../../object-cache/object-cache.js';
import { CallWithheldError } from '../../update-request/planner.js';
import { type Work } from '../filing/request.js';
import type { Entry } from '../progress/format.js';
import { splitTypeName, typeName, typeNamed } from '../progress/type-name.js';
import type { ObjectEvent, WatchedEvent } from '../task.js';
import type { Handling } from '../watching/webhook-coverage.js';
import { decideOutput, removalOf } from './decide-output.js';
import type { Decision, DecisionInput, TriggerEvent } from './decision-input.js';
import { applies, isAdmitted, planOf, type RuleInput } from './evaluate.js';
import { triggerEventsOf } from './trigger-events.js';

const LARGEST_METADATA = 2500;
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** Annotations can repeat an object's content, so a Secret's are never stored. */
function metadataOf(type: ResourceType, object: JsonRecord): JsonRecord | undefined {
  const annotations = type.kind === 'Secret' ? {} : without(annotationsOf(object), LAST_APPLIED);
  const metadata = { labels: labelsOf(object), annotations };
  return jsonSize(metadata, LARGEST_METADATA) > LARGEST_METADATA ? undefined : metadata;
}

function entryFor({ entry, revision }: DecisionInput, type: ResourceType, object: Snapshot): Entry {
  const { namespace, name, version, digest } = object;
  return { ...entry, type: typeName(type), namespace, name, version, digest, generation: revision.generation };
}

function deletionOf(type: ResourceType, object: JsonRecord): Trigger {
  return { type, subresource: '', operation: 'DELETE', object, oldObject: object, admissionRequest: {} };
}

function mutationFor(
  { backgroundRule, requestAnnotations, policy, revision, uid }: DecisionInput,
  { trigger, write, mayBeRepeat, rerun }: TriggerEvent,
  entry: Entry,
): Work {
  // A creation that is found after a restart may be at a later version than when it was first seen.
  const version = trigger.operation === 'CREATE' ? 'CREATE' : String(asRecord(trigger.object.metadata).resourceVersion);
  return {
    trigger: referenceTo(trigger.object),
    requestAnnotations: {
      ...requestAnnotations,
      mayBeRepeat,
      event: write && !backgroundRule.isShareable ? eventId(backgroundRule, write) : '',
    },
    operation: trigger.operation,
    event: !write && backgroundRule.requestType === 'mutate' ? undefined : trigger,
    dedupeKey: rerun ? undefined : `${uid} ${write ? version : `${identityOf(policy).uid} ${revision.generation}`}`,
    entry,
    isImpersonal: backgroundRule.isShareable,
  };
}

/** Planning also notes what the mutation reads. It is true if only the processor can tell, and throws if the rule cannot run. */
export async function wouldMutate(input: RuleInput, work: Work): Promise<boolean> {
  try {
    const { writes, failures } = await planOf(input, work);
    return writes.length + failures.length > 0;
  } catch (error) {
    if (error instanceof CallWithheldError) return true;
    throw error;
  }
}

interface Choice {
  /** What sets the rule off, if anything does. */
  readonly triggerEvent?: TriggerEvent | undefined;
  /** What Kyverno's webhook made of the write that the rule applies to, if there is one. */
  readonly handling?: Handling | undefined;
}

/** A write that the webhook has dealt with sets nothing off here, though the object may still count as an existing one. */
async function choose(
  input: DecisionInput,
  triggerEvents: readonly TriggerEvent[],
  isSkipped: boolean,
): Promise<Choice> {
  let handling: Handling | undefined;
  for (const triggerEvent of triggerEvents) {
    const { trigger, write } = triggerEvent;
    if ((write && handling) || !(await applies(input, trigger))) continue;
    if (!write)
      return {
        handling,
        triggerEvent: { ...triggerEvent, mayBeRepeat: triggerEvent.mayBeRepeat || handling !== undefined },
      };
    if (!(await isAdmitted(input, trigger))) continue;
    handling = isSkipped ? 'covered' : input.handlingOf(write);
    if (handling !== 'covered') return { handling, triggerEvent };
  }
  return { handling };
}

async function decideWrite(input: DecisionInput, event: ObjectEvent, current: Snapshot): Promise<Decision> {
  const { backgroundRule, entry, task } = input;
  const { type } = event;
  // Output is made from the trigger as it is now, and a mutation from the trigger as it was at the event.
  const object = objectOf(backgroundRule.generates ? current : event.object);
  if (!object) return { entry, works: [] };
  const triggerEvents = await triggerEventsOf(input, event, object);
  const isSkipped = event.operation !== 'FOUND' && event.isOwn && backgroundRule.skipsOwnWrites;
  const choice = await choose(input, triggerEvents, isSkipped);
  if (choice.handling === 'pending') return { entry, works: [], isPostponed: true };
  const triggerEvent = isSkipped ? undefined : choice.triggerEvent;
  const isFiled = choice.handling === 'filed';
  // A write that is passed over is recorded all the same, so that it is not taken for news after a restart.
  const isRecorded = entry !== undefined || choice.triggerEvent !== undefined || choice.handling !== undefined;

  const isStale = event.operation !== 'FOUND' && triggerEvents.length === 0 && backgroundRule.followsEvents;
  let next = isStale && entry ? entry : entryFor(input, type, event.object);
  // An event that comes to nothing must not use up the pass over existing triggers that waits behind it.
  if (
    !triggerEvent &&
    event.operation !== 'FOUND' &&
    (entry || task.events.some(({ operation }) => operation === 'FOUND'))
  )
    next = { ...next, generation: entry?.generation ?? 0 };
  // Without a record, a deletion during an outage could not be noticed.
  const awaitsDeletion =
    backgroundRule.actsOnDelete && (await applies(input, deletionOf(type, object)).catch(() => true));
  if (backgroundRule.actsOnDelete) next = { ...next, metadata: awaitsDeletion ? metadataOf(type, object) : undefined };
  const kept = isRecorded || awaitsDeletion ? next : undefined;

  if (backgroundRule.generates) {
    const isLast = task.events.length === 1;
    const standing = { type, current, object, triggerEvent, next, kept, eventVersion: event.object, isLast };
    const decision = await decideOutput(input, standing);
    // The plan was made so that the output is on record, and is followed from here on.
    return isFiled ? { entry: decision.entry && { ...decision.entry, spares: undefined }, works: [] } : decision;
  }
  if (!triggerEvent) return { entry: kept, works: [] };
  next = { ...next, failed: undefined };
  const work = mutationFor(input, triggerEvent, next);
  // The plan also shows whether the rule can run at all. One that cannot files nothing.
  const changes = (!isFiled || backgroundRule.coversExisting) && (await wouldMutate(input, work));
  return { entry: next, works: isFiled || (triggerEvent.rerun && !changes) ? [] : [work] };
}

/** `last` is the trigger as it was when it went, if that was seen. */
async function decideDeletion(
  input: DecisionInput,
  type: ResourceType,
  last: Snapshot | undefined,
  { isOwn, time }: Pick<WatchedEvent, 'isOwn' | 'time'> = { isOwn: false, time: input.startedAt },
): Promise<Decision> {
  const { backgroundRule, entry, uid, requestAnnotations, reader } = input;
  let object = last && objectOf(last);
  const forgotten = { entry: undefined, works: [] };
  if (!backgroundRule.actsOnDelete) {
    if (!backgroundRule.synchronizes || !entry || !(entry.stands ?? entry.outputs)) return forgotten;
    if (reader.config().isFiltered(type, entry.namespace, entry.name)) return forgotten;
    if (object && !(await isAdmitted(input, deletionOf(type, object)))) return forgotten;
    return { entry, works: removalOf(input, entry, input.watched.outputsOf(uid)), outputRemoval: { entry: undefined } };
  }
  if (!backgroundRule.followsEvents || (isOwn && backgroundRule.skipsOwnWrites)) return forgotten;
  if (!object && entry?.metadata && !backgroundRule.reads.body) {
    const { name, namespace, metadata } = entry;
    object = { ...splitTypeName(entry.type), metadata: { ...metadata, name, uid, ...(namespace && { namespace }) } };
  }
  const write = { operation: 'DELETE', object: { namespace: '', name: '', uid }, time };
  const handling = input.handlingOf(write);
  if (handling === 'pending') return { entry, works: [], isPostponed: true };
  if (handling !== 'missed') return forgotten;
  if (!object) {
    const message = `A ${type.kind} was deleted while kygraph was away, and too little is known of it to run the rule.`;
    return { ...forgotten, problem: entry?.metadata && { code: 'UNSUPPORTED', message } };
  }
  const event = deletionOf(type, object);
  if (!(await applies(input, event)) || !(await isAdmitted(input, event))) return forgotten;
  const trigger = referenceTo(object);
  return {
    entry: undefined,
    works: [
      {
        trigger,
        requestAnnotations: { ...requestAnnotations, event: eventId(backgroundRule, write) },
        operation: 'DELETE',
        event,
        dedupeKey: `${uid} DELETE`,
        entry: null,
      },
    ],
  };
}

/** Decides on the first of a task's events or, if it has none, on how the trigger stands. */
export async function decide(input: DecisionInput): Promise<Decision> {
  const { backgroundRule, entry, task, uid, watched, reader } = input;
  const [event] = task.events;
  const unchanged = { entry, works: [] };
  if (event?.operation === 'DELETE') return decideDeletion(input, event.type, event.object, event);

  const found = watched.trigger(uid);
  const current = found?.object.isTerminating ? undefined : found?.object;
  if (event && !event.object.isTerminating && (current || !backgroundRule.generates))
    return decideWrite(input, event, current ?? event.object);
  // Its deletion is further down the line.
  if (task.events.some(({ operation }) => operation === 'DELETE')) return unchanged;
  if (found && current) {
    const object = objectOf(current);
    if (!object || !backgroundRule.synchronizes) return unchanged;
    const { type } = found;
    const next = entry ?? entryFor(input, type, current);
    return decideOutput(input, { type, current, object, next, kept: entry, eventVersion: current, isLast: true });
  }

  const type = entry && typeNamed(reader.catalog, entry.type);
  if (!entry || !type) return unchanged;
  if (found || !(await input.exists(type, entry))) return decideDeletion(input, type, found?.object);
  // It is there, so either the watch is behind or the policy no longer names its type.
  if (watched.isTriggerType(type)) return unchanged;
  return backgroundRule.requestType === 'cel-generate' && backgroundRule.synchronizes
    ? { entry, works: removalOf(input, entry, watched.outputsOf(uid)), outputRemoval: { entry: undefined } }
    : { entry: undefined, works: [] };
}
