import { identityOf, labelsOf } from '../../kube/object.js';
import { resourceName, type ResourceType, supports } from '../../kube/resource-type.js';
import { at, type JsonRecord } from '../../runtime/json.js';
import { describeObject, findType } from '../lookup.js';
import { admittedObject, isAbout, type Reference } from '../trigger.js';
import { textAt, without, withValueAt } from '../values/record.js';
import { type GeneratedBy, generateLabel, isMadeFor, madeForSelector, RULE_LABELS } from './ownership.js';
import type { PlanBuilder } from './plan-builder.js';
import { confirmDeletion, readReferenced } from './request-trigger.js';
import type { RequestDetails } from './request.js';

interface Found {
  readonly type: ResourceType;
  readonly object: JsonRecord;
}

/** The objects in a request's `status.generatedResources`, less those of its other triggers. */
export type Recorded = (triggerUid: string) => Promise<readonly Found[]>;

export interface Sweep {
  readonly generatedBy: GeneratedBy;
  readonly triggerUid: string;
  /** The types to search by label. */
  readonly types: readonly ResourceType[];
  readonly recorded: Recorded;
  /** A reason to keep an object even though its labels fit. */
  readonly spare?: (object: JsonRecord) => Promise<string | undefined> | string | undefined;
}

/** Plans the deletion of what one rule made for one trigger, except what this plan still asks for. */
export async function sweepDownstream(
  builder: PlanBuilder,
  { generatedBy, triggerUid, types, recorded, spare }: Sweep,
): Promise<void> {
  const { reader, policyNamespace } = builder;
  if (!triggerUid) return void builder.note("Nothing is deleted, as the trigger's uid is not known.");
  const consider = async (type: ResourceType, object: JsonRecord): Promise<void> => {
    if (builder.isOutput(type, object) || at(object, 'metadata', 'deletionTimestamp')) return;
    const reason = isMadeFor(object, generatedBy, triggerUid)
      ? await spare?.(object)
      : 'its labels do not show that this policy, rule and trigger made it';
    if (reason) builder.note(`${describeObject(type, object)} is not deleted: ${reason}.`);
    else builder.write({ action: 'delete', type, before: object });
  };
  for (const { type, object } of await recorded(triggerUid)) await consider(type, object);
  for (const type of new Map(types.map((type) => [resourceName(type), type])).values()) {
    if ((policyNamespace && !type.namespaced) || !supports(type, 'list', 'delete')) continue;
    for (const object of await reader.list(type, { labelSelector: madeForSelector(generatedBy, triggerUid) })) {
      await consider(type, object);
    }
  }
}

/**
 * Plans to take the rule's name off what it made for one trigger and this plan no longer asks for. As in Kyverno, the
 * former output of a rule that now names another object stays, and goes with neither the rule nor the trigger.
 */
export async function releaseDownstream(
  builder: PlanBuilder,
  generatedBy: GeneratedBy,
  triggerUid: string,
): Promise<void> {
  const { reader, policyNamespace, requestAnnotations } = builder;
  for (const written of requestAnnotations?.releases ? requestAnnotations.releases.split(',') : []) {
    const slash = written.lastIndexOf('/');
    const type = findType(reader.catalog, written.slice(0, slash), written.slice(slash + 1));
    if (!type || (policyNamespace && !type.namespaced)) continue;
    for (const before of await reader.list(type, { labelSelector: madeForSelector(generatedBy, triggerUid) })) {
      if (builder.isOutput(type, before) || !isMadeFor(before, generatedBy, triggerUid)) continue;
      const object = withValueAt(before, ['metadata', 'labels'], without(labelsOf(before), ...RULE_LABELS));
      builder.write({ action: 'update', type, before, object });
    }
  }
}

async function readNamed(builder: PlanBuilder, references: readonly Reference[]): Promise<Found[]> {
  const { reader, policyNamespace } = builder;
  const found: Found[] = [];
  for (const { apiVersion, kind, namespace, name } of references) {
    const type = findType(reader.catalog, apiVersion, kind);
    if (!type || !name || (type.namespaced && !namespace)) continue;
    if (policyNamespace && !(type.namespaced && namespace === policyNamespace)) {
      builder.note(`${type.kind} ${name} is not deleted: it is outside the policy's namespace.`);
      continue;
    }
    const object = await reader.get(type, namespace, name);
    if (object) found.push({ type, object });
  }
  return found;
}

/** Each object is read once, however many triggers the request has. */
export function readRecorded(builder: PlanBuilder, request: RequestDetails): Recorded {
  const triggers = new Set(request.ruleContext.flatMap(({ trigger }) => trigger.uid || []));
  let reading: Promise<Found[]> | undefined;
  return async (triggerUid) =>
    (await (reading ??= readNamed(builder, request.generatedResources))).filter(({ object }) => {
      const madeFor = generateLabel(object, 'trigger-uid');
      return madeFor === triggerUid || !triggers.has(madeFor);
    });
}

/** The uid of a trigger whose output is to go. The trigger itself is usually gone, so it is read only if need be. */
export async function deletedTriggerUid(
  builder: PlanBuilder,
  { admission }: RequestDetails,
  reference: Reference,
): Promise<string> {
  const admitted = isAbout(admission, reference) ? admittedObject(admission) : undefined;
  if (admitted && admission.operation === 'DELETE') await confirmDeletion(builder.reader, admitted);
  const uid = reference.uid || textAt(admitted, 'metadata', 'uid');
  if (uid || !reference.kind) return uid;
  const live = await readReferenced(builder.reader, reference);
  return live ? identityOf(live).uid : '';
}
