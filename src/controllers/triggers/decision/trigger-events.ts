import { statusSubresource, subresourceBody, writtenSubresource } from '../../../engine/plan/stored-subresource.js';
import type { Moment } from '../../../engine/policy/authorship.js';
import { isLaterVersion, resourceVersionOf } from '../../../kube/object.js';
import type { JsonRecord } from '../../../runtime/json.js';
import { differs, objectOf, type Snapshot, snapshotOf } from '../../object-cache/object-cache.js';
import type { ListedEvent, ObjectEvent, WatchedEvent } from '../task.js';
import type { DecisionInput, TriggerEvent } from './decision-input.js';

interface Write {
  readonly operation: 'CREATE' | 'UPDATE';
  /** When it was made, at the latest. */
  readonly time: number;
  readonly subresource?: string;
  readonly oldObject?: JsonRecord | undefined;
  /** It may have been kygraph's own. */
  readonly isDoubtful?: boolean;
}

/** An object's times have whole seconds. */
const SECOND_MS = 999;

const isAfter = (time: number, version: string, moment: Moment): boolean =>
  time > moment.time || (time === moment.time && isLaterVersion(version, moment.version));

/** Whether an object that a rule has no record of may have been written since a moment. */
export function isWrittenSince(object: Snapshot, moment: Moment, byStatus = false): boolean {
  const { changedAt, processedAt, statusChangedAt, version } = object;
  return isAfter(Math.max(changedAt, processedAt, byStatus ? statusChangedAt : 0), version, moment);
}

/** What has happened to an object itself while nobody was watching, most likely first. */
async function unseenWrites(input: DecisionInput, { type, object, since }: ListedEvent): Promise<Write[]> {
  const { backgroundRule, entry } = input;
  const { createdAt, changedAt, processedAt, version } = object;
  const writtenAt = backgroundRule.skipsOwnWrites ? changedAt : Math.max(changedAt, processedAt);
  const updated = { operation: 'UPDATE', time: writtenAt + SECOND_MS } as const;
  if (entry) {
    if (!differs(entry, object) || writtenAt === 0) return [];
    const oldObject = backgroundRule.reads.oldObject ? await input.asOf(type, object, entry.version) : undefined;
    return [{ ...updated, oldObject: oldObject ?? undefined, isDoubtful: processedAt >= changedAt }];
  }
  if (!isAfter(writtenAt, version, since)) return [];
  // With no earlier version to compare, a rule about what an update changed would be run on a guess.
  const update: Write[] = backgroundRule.reads.oldObject ? [] : [updated];
  const creation: Write[] = [
    { operation: 'CREATE', time: createdAt + SECOND_MS },
    ...(writtenAt > createdAt ? update : []),
  ];
  if (createdAt > since.time) return creation;
  const before = await input.asOf(type, object, since.version);
  if (before === undefined) return createdAt === since.time ? creation : update;
  if (before === null) return creation;
  if (differs(snapshotOf(type, before, 'whole'), object)) return [{ ...updated, oldObject: before }];
  // The version can be later than the time, and then it already has the write.
  return writtenAt > since.time ? update : [];
}

/** The same for its status. */
async function unseenStatusWrites(input: DecisionInput, { type, object, since }: ListedEvent): Promise<Write[]> {
  const { backgroundRule, entry, watched } = input;
  const { statusChangedAt, changedAt, processedAt, version } = object;
  if (!watched.countsStatus(type) || statusChangedAt === 0) return [];
  if (entry ? entry.version === version : !isAfter(statusChangedAt, version, since)) return [];
  const oldObject = backgroundRule.reads.oldObject
    ? await input.asOf(type, object, entry?.version ?? since.version)
    : undefined;
  if (backgroundRule.reads.oldObject && !oldObject) return [];
  const isDoubtful = entry !== undefined && statusChangedAt < Math.max(changedAt, processedAt);
  const time = statusChangedAt + SECOND_MS;
  return [{ operation: 'UPDATE', subresource: 'status', time, oldObject: oldObject ?? undefined, isDoubtful }];
}

function seenWrites({ entry }: DecisionInput, event: WatchedEvent, object: JsonRecord): Write[] {
  const { operation, type, object: snapshot, old, time } = event;
  const isNews = !entry || (entry.version !== snapshot.version && !isLaterVersion(entry.version, snapshot.version));
  if (operation === 'DELETE' || !isNews) return [];
  const oldObject = old && objectOf(old);
  if (!old || !oldObject) return [{ operation, time }];
  const subresource = differs(old, snapshot)
    ? writtenSubresource(type, oldObject, objectOf(snapshot) ?? object, snapshot.isScaled)
    : statusSubresource(type, oldObject, object);
  return [{ operation, time, subresource, oldObject }];
}

/** Whether the object is to be run for as one that exists and, if so, whether the rule has been run for it before. */
function standingOf(
  { backgroundRule, entry, revision }: DecisionInput,
  event: ObjectEvent,
): 'new' | 'known' | undefined {
  const { object, operation } = event;
  if (entry?.failed) return 'new';
  if (!backgroundRule.coversExisting || (operation !== 'FOUND' && backgroundRule.followsEvents)) return undefined;
  if (entry && entry.generation !== revision.generation) return 'new';
  // What it reads may have changed since.
  if (entry) return operation === 'FOUND' ? 'known' : undefined;
  // What this very rule generates must not count as having been there.
  return object.changedAt > 0 || object.createdAt < revision.edited.time ? 'new' : undefined;
}

/** The ways in which an event could set the rule off. The first that the rule applies to is the one that does. */
export async function triggerEventsOf(
  input: DecisionInput,
  event: ObjectEvent,
  object: JsonRecord,
): Promise<TriggerEvent[]> {
  const { backgroundRule, entry, revision, kyvernoUntil } = input;
  const { type, object: snapshot } = event;
  const isFound = event.operation === 'FOUND';
  const rerun = isFound ? event.rerun : undefined;
  let writes: Write[] = [];
  if (backgroundRule.followsEvents && !isFound) writes = seenWrites(input, event, object);
  else if (backgroundRule.followsEvents && isFound && !rerun)
    writes = [...(await unseenWrites(input, event)), ...(await unseenStatusWrites(input, event))];
  const wasKyvernos = isFound && !rerun && kyvernoUntil >= Math.max(snapshot.changedAt, snapshot.processedAt);
  const triggerEvents = writes.map(
    ({ operation, time, subresource = '', oldObject, isDoubtful = false }): TriggerEvent => {
      const bodies = {
        object: subresourceBody(subresource, object),
        oldObject: oldObject && subresourceBody(subresource, oldObject),
      };
      // Nothing tells which of the webhook's requests was for an update that nobody watched.
      const isUnmatched = isFound && operation === 'UPDATE' && input.hadWebhook(time);
      return {
        // An empty admission request keeps a creation from also standing for an update.
        trigger: { type, subresource, operation, ...bodies, admissionRequest: {} },
        write: { operation, object: snapshot, oldVersion: resourceVersionOf(oldObject) ?? entry?.version, time },
        isLive: !isFound || event.isLive,
        mayBeRepeat: isDoubtful || wasKyvernos || isUnmatched,
      };
    },
  );
  const standing = standingOf(input, event);
  if (!standing) return triggerEvents;
  const isRerun = standing === 'known';
  const mayBeRepeat = isRerun || Boolean(entry?.failed) || (wasKyvernos && kyvernoUntil >= revision.edited.time);
  const trigger = { type, subresource: '', object, operation: backgroundRule.restingOperation };
  return [...triggerEvents, { trigger, isLive: false, mayBeRepeat, rerun: isRerun ? (rerun ?? 'inputs') : undefined }];
}
