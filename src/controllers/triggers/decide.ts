import { eventId } from '../../engine/admission-event.js';
import { dutyApplies, isAdmitted } from '../../engine/duty-match.js';
import { planRequest } from '../../engine/plan-request.js';
import { UnsupportedError } from '../../engine/plan.js';
import { referenceTo, type Trigger } from '../../engine/trigger.js';
import { without } from '../../engine/values/record.js';
import { asRecord, type JsonRecord, jsonSize } from '../../kube/json.js';
import { annotationsOf, identityOf, labelsOf } from '../../kube/object.js';
import type { ResourceType } from '../../kube/resource-type.js';
import { objectOf, type Snapshot } from '../mirror.js';
import type { SeenEvent, TriggerEvent } from './agenda.js';
import { decideOutput, referenceOf, removalOf } from './decide-output.js';
import { requestFor, type Work } from './filing.js';
import { occasionsOf } from './occasions.js';
import type { Entry } from './progress-format.js';
import type { Decision, Occasion, Scene } from './scene.js';
import { splitTypeName, typeName, typeNamed } from './type-name.js';
import type { Handling } from './webhook-coverage.js';

const LARGEST_METADATA = 2500;
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** Annotations can repeat an object's content, so a Secret's are never stored. */
function metadataOf(type: ResourceType, object: JsonRecord): JsonRecord | undefined {
  const annotations = type.kind === 'Secret' ? {} : without(annotationsOf(object), LAST_APPLIED);
  const metadata = { labels: labelsOf(object), annotations };
  return jsonSize(metadata, LARGEST_METADATA) > LARGEST_METADATA ? undefined : metadata;
}

function entryFor({ entry, revision }: Scene, type: ResourceType, object: Snapshot): Entry {
  const { namespace, name, version, digest } = object;
  return { ...entry, type: typeName(type), namespace, name, version, digest, generation: revision.generation };
}

function applies({ reader, policy, duty }: Scene, trigger: Trigger): Promise<boolean> {
  return dutyApplies(reader, policy, duty, trigger);
}

function deletionOf(type: ResourceType, object: JsonRecord): Trigger {
  return { type, subresource: '', operation: 'DELETE', object, oldObject: object, admissionRequest: {} };
}

function mutationFor(
  { duty, hints, policy, revision, uid }: Scene,
  { trigger, write, mayBeRepeat, rerun }: Occasion,
  entry: Entry,
): Work {
  // A creation that is found after a restart may be at a later version than when it was first seen.
  const version = trigger.operation === 'CREATE' ? 'CREATE' : String(asRecord(trigger.object.metadata).resourceVersion);
  return {
    trigger: referenceOf(referenceTo(trigger.object)),
    hints: { ...hints, mayBeRepeat, event: write && !duty.isShareable ? eventId(duty, write) : '' },
    operation: trigger.operation,
    event: !write && duty.requestType === 'mutate' ? undefined : trigger,
    occasion: rerun ? undefined : `${uid} ${write ? version : `${identityOf(policy).uid} ${revision.generation}`}`,
    entry,
    isImpersonal: duty.isShareable,
  };
}

/** Planning also notes what the mutation reads. It is true if that cannot be told. */
export async function wouldMutate(
  { duty, policy, reader }: Pick<Scene, 'duty' | 'policy' | 'reader'>,
  work: Work,
): Promise<boolean> {
  try {
    const { writes, failures } = await planRequest(requestFor(duty, [work]), policy, reader);
    return writes.length + failures.length > 0;
  } catch (error) {
    if (error instanceof UnsupportedError) return true;
    throw error;
  }
}

interface Choice {
  /** What sets the rule off, if anything does. */
  readonly occasion?: Occasion | undefined;
  /** What Kyverno's webhook made of the write that the rule applies to, if there is one. */
  readonly handling?: Handling | undefined;
}

/** A write that the webhook has dealt with sets nothing off here, though the object may still count as an existing one. */
async function choose(scene: Scene, occasions: readonly Occasion[], isSkipped: boolean): Promise<Choice> {
  let handling: Handling | undefined;
  for (const occasion of occasions) {
    const { trigger, write } = occasion;
    if ((write && handling) || !(await applies(scene, trigger))) continue;
    if (!write)
      return { handling, occasion: { ...occasion, mayBeRepeat: occasion.mayBeRepeat || handling !== undefined } };
    if (!(await isAdmitted(scene.reader, scene.policy, trigger))) continue;
    handling = isSkipped ? 'covered' : scene.handlingOf(write);
    if (handling !== 'covered') return { handling, occasion };
  }
  return { handling };
}

async function decideWrite(scene: Scene, event: TriggerEvent, current: Snapshot): Promise<Decision> {
  const { duty, entry, task } = scene;
  const { type } = event;
  // Output is made from the trigger as it is now, and a mutation from the trigger as it was at the event.
  const object = objectOf(duty.generates ? current : event.object);
  if (!object) return { entry, works: [] };
  const occasions = await occasionsOf(scene, event, object);
  const isSkipped = event.operation !== 'FOUND' && event.isOwn && duty.skipsOwnWrites;
  const choice = await choose(scene, occasions, isSkipped);
  if (choice.handling === 'pending') return { entry, works: [], isPostponed: true };
  const occasion = isSkipped ? undefined : choice.occasion;
  const isFiled = choice.handling === 'filed';
  // A write that is passed over is recorded all the same, so that it is not taken for news after a restart.
  const isRecorded = entry !== undefined || choice.occasion !== undefined || choice.handling !== undefined;

  const isStale = event.operation !== 'FOUND' && occasions.length === 0 && duty.followsEvents;
  let next = isStale && entry ? entry : entryFor(scene, type, event.object);
  // An event that comes to nothing must not use up the pass over existing triggers that waits behind it.
  if (!occasion && event.operation !== 'FOUND' && (entry || task.events.some(({ operation }) => operation === 'FOUND')))
    next = { ...next, generation: entry?.generation ?? 0 };
  // Without a record, a deletion during an outage could not be noticed.
  const awaitsDeletion = duty.actsOnDelete && (await applies(scene, deletionOf(type, object)).catch(() => true));
  if (duty.actsOnDelete) next = { ...next, metadata: awaitsDeletion ? metadataOf(type, object) : undefined };
  const kept = isRecorded || awaitsDeletion ? next : undefined;

  if (duty.generates) {
    const isLast = task.events.length === 1;
    const standing = { type, current, object, occasion, next, kept, eventVersion: event.object, isLast };
    const decision = await decideOutput(scene, standing);
    // The plan was made so that the output is on record, and is followed from here on.
    return isFiled ? { entry: decision.entry && { ...decision.entry, spares: undefined }, works: [] } : decision;
  }
  if (!occasion) return { entry: kept, works: [] };
  next = { ...next, failed: undefined };
  const work = mutationFor(scene, occasion, next);
  const changes = !duty.coversExisting || (await wouldMutate(scene, work));
  return { entry: next, works: isFiled || (occasion.rerun && !changes) ? [] : [work] };
}

/** `last` is the trigger as it was when it went, if that was seen. */
async function decideDeparture(
  scene: Scene,
  type: ResourceType,
  last: Snapshot | undefined,
  { isOwn, time }: Pick<SeenEvent, 'isOwn' | 'time'> = { isOwn: false, time: scene.startedAt },
): Promise<Decision> {
  const { duty, entry, uid, hints, reader, policy } = scene;
  let object = last && objectOf(last);
  const forgotten = { entry: undefined, works: [] };
  if (!duty.actsOnDelete) {
    if (!duty.synchronizes || !entry || !(entry.stands ?? entry.outputs)) return forgotten;
    if (reader.config().isFiltered(type, entry.namespace, entry.name)) return forgotten;
    if (object && !(await isAdmitted(reader, policy, deletionOf(type, object)))) return forgotten;
    return { entry, works: removalOf(scene, entry, scene.watched.outputsOf(uid)), parting: { entry: undefined } };
  }
  if (!duty.followsEvents || (isOwn && duty.skipsOwnWrites)) return forgotten;
  if (!object && entry?.metadata && !duty.reads.body) {
    const { name, namespace, metadata } = entry;
    object = { ...splitTypeName(entry.type), metadata: { ...metadata, name, uid, ...(namespace && { namespace }) } };
  }
  const write = { operation: 'DELETE', object: { namespace: '', name: '', uid }, time };
  const handling = scene.handlingOf(write);
  if (handling === 'pending') return { entry, works: [], isPostponed: true };
  if (handling !== 'missed') return forgotten;
  if (!object) {
    const message = `A ${type.kind} was deleted while kygraph was away, and too little is known of it to run the rule.`;
    return { ...forgotten, problem: entry?.metadata && { code: 'UNSUPPORTED', message } };
  }
  const event = deletionOf(type, object);
  if (!(await applies(scene, event)) || !(await isAdmitted(reader, policy, event))) return forgotten;
  const trigger = referenceOf(referenceTo(object));
  return {
    entry: undefined,
    works: [
      {
        trigger,
        hints: { ...hints, event: eventId(duty, write) },
        operation: 'DELETE',
        event,
        occasion: `${uid} DELETE`,
        entry: null,
      },
    ],
  };
}

/** Decides on the first of a task's events or, if it has none, on how the trigger stands. */
export async function decide(scene: Scene): Promise<Decision> {
  const { duty, entry, task, uid, watched, reader } = scene;
  const [event] = task.events;
  const unchanged = { entry, works: [] };
  if (event?.operation === 'DELETE') return decideDeparture(scene, event.type, event.object, event);

  const found = watched.trigger(uid);
  const current = found?.object.isTerminating ? undefined : found?.object;
  if (event && !event.object.isTerminating && (current || !duty.generates))
    return decideWrite(scene, event, current ?? event.object);
  // Its deletion is further down the line.
  if (task.events.some(({ operation }) => operation === 'DELETE')) return unchanged;
  if (found && current) {
    const object = objectOf(current);
    if (!object || !duty.synchronizes) return unchanged;
    const { type } = found;
    const next = entry ?? entryFor(scene, type, current);
    return decideOutput(scene, { type, current, object, next, kept: entry, eventVersion: current, isLast: true });
  }

  const type = entry && typeNamed(reader.catalog, entry.type);
  if (!entry || !type) return unchanged;
  if (found || !(await scene.exists(type, entry))) return decideDeparture(scene, type, found?.object);
  // It is there, so either the watch is behind or the policy no longer names its type.
  if (watched.isTriggerType(type)) return unchanged;
  return duty.requestType === 'cel-generate' && duty.synchronizes
    ? { entry, works: removalOf(scene, entry, watched.outputsOf(uid)), parting: { entry: undefined } }
    : { entry: undefined, works: [] };
}
