import { asRecord, asRecords, at, type JsonRecord } from '../kube/json.js';
import { identityOf, labelsOf } from '../kube/object.js';
import { resourceName, type ResourceType, supports } from '../kube/resource-type.js';
import type { Draft } from './draft.js';
import { describeObject, findType } from './lookup.js';
import { generateLabel, isMadeFor, madeForSelector, type Maker, MAKER_LABELS } from './ownership.js';
import { admissionRequestOf, admittedObject, confirmDeletion, isAbout, readReferenced } from './trigger.js';
import { textAt, without, withValueAt } from './values/record.js';

interface Found {
  readonly type: ResourceType;
  readonly object: JsonRecord;
}

/** The objects in a request's `status.generatedResources`, less those of its other triggers. */
export type Recorded = (triggerUid: string) => Promise<readonly Found[]>;

export interface Sweep {
  readonly maker: Maker;
  readonly triggerUid: string;
  /** The types to search by label. */
  readonly types: readonly ResourceType[];
  readonly recorded: Recorded;
  /** A reason to keep an object even though its labels fit. */
  readonly spare?: (object: JsonRecord) => Promise<string | undefined> | string | undefined;
}

/** Plans the deletion of what one rule made for one trigger, except what this plan still asks for. */
export async function sweepDownstream(
  draft: Draft,
  { maker, triggerUid, types, recorded, spare }: Sweep,
): Promise<void> {
  const { reader, home } = draft;
  if (!triggerUid) return void draft.note("Nothing is deleted, as the trigger's uid is not known.");
  const consider = async (type: ResourceType, object: JsonRecord): Promise<void> => {
    if (draft.isOutput(type, object) || at(object, 'metadata', 'deletionTimestamp')) return;
    const reason = isMadeFor(object, maker, triggerUid)
      ? await spare?.(object)
      : 'its labels do not show that this policy, rule and trigger made it';
    if (reason) draft.note(`${describeObject(type, object)} is not deleted: ${reason}.`);
    else draft.write({ action: 'delete', type, before: object });
  };
  for (const { type, object } of await recorded(triggerUid)) await consider(type, object);
  for (const type of new Map(types.map((type) => [resourceName(type), type])).values()) {
    if ((home && !type.namespaced) || !supports(type, 'list', 'delete')) continue;
    for (const object of await reader.list(type, { labelSelector: madeForSelector(maker, triggerUid) })) {
      await consider(type, object);
    }
  }
}

/**
 * Plans to take the rule's name off what it made for one trigger and this plan no longer asks for. As in Kyverno, the
 * former output of a rule that now names another object stays, and goes with neither the rule nor the trigger.
 */
export async function releaseDownstream(draft: Draft, maker: Maker, triggerUid: string): Promise<void> {
  const { reader, home, hints } = draft;
  for (const written of hints?.releases ? hints.releases.split(',') : []) {
    const slash = written.lastIndexOf('/');
    const type = findType(reader.catalog, written.slice(0, slash), written.slice(slash + 1));
    if (!type || (home && !type.namespaced)) continue;
    for (const before of await reader.list(type, { labelSelector: madeForSelector(maker, triggerUid) })) {
      if (draft.isOutput(type, before) || !isMadeFor(before, maker, triggerUid)) continue;
      const object = withValueAt(before, ['metadata', 'labels'], without(labelsOf(before), ...MAKER_LABELS));
      draft.write({ action: 'update', type, before, object });
    }
  }
}

export function recordedOutputs(request: JsonRecord): JsonRecord[] {
  return asRecords(at(request, 'status', 'generatedResources'));
}

async function readNamed(draft: Draft, references: readonly JsonRecord[]): Promise<Found[]> {
  const { reader, home } = draft;
  const found: Found[] = [];
  for (const reference of references) {
    const type = findType(reader.catalog, textAt(reference, 'apiVersion'), textAt(reference, 'kind'));
    const [namespace, name] = [textAt(reference, 'namespace'), textAt(reference, 'name')];
    if (!type || !name || (type.namespaced && !namespace)) continue;
    if (home && !(type.namespaced && namespace === home)) {
      draft.note(`${type.kind} ${name} is not deleted: it is outside the policy's namespace.`);
      continue;
    }
    const object = await reader.get(type, namespace, name);
    if (object) found.push({ type, object });
  }
  return found;
}

/** Each object is read once, however many triggers the request has. */
export function readRecorded(draft: Draft, request: JsonRecord): Recorded {
  const triggers = new Set(asRecords(at(request, 'spec', 'ruleContext')).map((entry) => at(entry, 'trigger', 'uid')));
  let reading: Promise<Found[]> | undefined;
  return async (triggerUid) =>
    (await (reading ??= readNamed(draft, recordedOutputs(request)))).filter(({ object }) => {
      const madeFor = generateLabel(object, 'trigger-uid');
      return madeFor === triggerUid || !triggers.has(madeFor);
    });
}

/** The uid of a trigger whose output is to go. The trigger itself is usually gone, so it is read only if need be. */
export async function departedTriggerUid(draft: Draft, spec: JsonRecord, entry: JsonRecord): Promise<string> {
  const reference = asRecord(entry.trigger);
  const admission = admissionRequestOf(spec);
  const admitted = isAbout(admission, reference) ? admittedObject(admission) : undefined;
  if (admitted && admission.operation === 'DELETE') await confirmDeletion(draft.reader, admitted);
  const uid = textAt(reference, 'uid') || textAt(admitted, 'metadata', 'uid');
  if (uid || !reference.kind) return uid;
  const live = await readReferenced(draft.reader, reference);
  return live ? identityOf(live).uid : '';
}
