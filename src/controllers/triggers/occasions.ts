import type { Moment } from '../../engine/authorship.js';
import type { JsonRecord } from '../../kube/json.js';
import { isLaterVersion } from '../../kube/object.js';
import { differs, objectOf, type Snapshot, snapshotOf } from '../mirror.js';
import type { FoundEvent, TriggerEvent } from './agenda.js';
import type { Occasion, Scene } from './scene.js';

interface Write {
  readonly operation: 'CREATE' | 'UPDATE';
  readonly oldObject?: JsonRecord | undefined;
  /** It may have been kygraph's own. */
  readonly isDoubtful?: boolean;
}

const isAfter = (time: number, version: string, moment: Moment): boolean =>
  time > moment.time || (time === moment.time && isLaterVersion(version, moment.version));

/** Whether an object that a rule has no record of may have been written since a moment. */
export function isWrittenSince({ changedAt, processedAt, version }: Snapshot, moment: Moment): boolean {
  return isAfter(Math.max(changedAt, processedAt), version, moment);
}

/** What has happened to an object while nobody was watching, most likely first. */
async function unseenWrites(scene: Scene, { type, object, since }: FoundEvent): Promise<Write[]> {
  const { duty, entry } = scene;
  const { createdAt, changedAt, processedAt, version } = object;
  const writtenAt = duty.skipsOwnWrites ? changedAt : Math.max(changedAt, processedAt);
  if (entry) {
    if (!differs(entry, object) || writtenAt === 0) return [];
    const oldObject = duty.reads.oldObject ? await scene.asOf(type, object, entry.version) : undefined;
    return [{ operation: 'UPDATE', oldObject: oldObject ?? undefined, isDoubtful: processedAt >= changedAt }];
  }
  if (!isAfter(writtenAt, version, since)) return [];
  // With no earlier version to compare, a rule about what an update changed would be run on a guess.
  const update: Write[] = duty.reads.oldObject ? [] : [{ operation: 'UPDATE' }];
  const creation: Write[] = [{ operation: 'CREATE' }, ...(writtenAt > createdAt ? update : [])];
  if (createdAt > since.time) return creation;
  const before = await scene.asOf(type, object, since.version);
  if (before === undefined) return createdAt === since.time ? creation : update;
  if (before === null) return creation;
  if (differs(snapshotOf(before, 'whole'), object)) return [{ operation: 'UPDATE', oldObject: before }];
  // The version can be later than the time, and then it already has the write.
  return writtenAt > since.time ? update : [];
}

function countsAsExisting({ duty, entry, revision }: Scene, { object, operation }: TriggerEvent): boolean {
  if (entry?.failed) return true;
  if (!duty.coversExisting || (operation !== 'FOUND' && duty.followsEvents)) return false;
  if (entry) return entry.generation !== revision.generation;
  // What this very rule generates must not count as having been there.
  return object.changedAt > 0 || object.createdAt < revision.edited.time;
}

/** The ways in which an event could set the rule off. The first that the rule applies to is the one that does. */
export async function occasionsOf(scene: Scene, event: TriggerEvent, object: JsonRecord): Promise<Occasion[]> {
  const { duty, entry, revision, kyvernoUntil } = scene;
  const { type, object: snapshot } = event;
  const common = { type, subresource: '', object };
  let writes: Write[] = [];
  if (duty.followsEvents && event.operation === 'FOUND') writes = await unseenWrites(scene, event);
  else if (duty.followsEvents && (event.operation === 'CREATE' || event.operation === 'UPDATE')) {
    const isNews = !entry || (entry.version !== snapshot.version && !isLaterVersion(entry.version, snapshot.version));
    if (isNews) writes = [{ operation: event.operation, oldObject: event.old && objectOf(event.old) }];
  }
  const isFound = event.operation === 'FOUND';
  const wasKyvernos = isFound && kyvernoUntil >= Math.max(snapshot.changedAt, snapshot.processedAt);
  const occasions = writes.map(({ operation, oldObject, isDoubtful = false }) => ({
    // An empty admission request keeps a creation from also standing for an update.
    trigger: { ...common, operation, oldObject, admissionRequest: {} },
    isExisting: false,
    isLive: !isFound || event.isLive,
    mayBeRepeat: isDoubtful || wasKyvernos,
  }));
  if (!countsAsExisting(scene, event)) return occasions;
  const mayBeRepeat = Boolean(entry?.failed) || (wasKyvernos && kyvernoUntil >= revision.edited.time);
  const existing = { trigger: { ...common, operation: duty.restingOperation }, isExisting: true, isLive: false };
  return [...occasions, { ...existing, mayBeRepeat }];
}
