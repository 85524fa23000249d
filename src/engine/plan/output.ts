import { identityOf, labelsOf, SERVER_METADATA } from '../../kube/object.js';
import { apiVersionOf, type ResourceType } from '../../kube/resource-type.js';
import { asRecord, at, type JsonRecord, jsonSize } from '../../runtime/json.js';
import { checkScope, isPathSegment } from '../confined-reader.js';
import { asStored, convergeOutput } from '../convergence/convergence.js';
import { checkLength, checkSize, LimitError, LIMITS } from '../limits.js';
import { describeObject } from '../lookup.js';
import type { Trigger } from '../trigger.js';
import { textAt, without, withValueAt } from '../values/record.js';
import {
  CLONE_SOURCE,
  type GeneratedBy,
  generateLabel,
  isMadeByPolicy,
  isMadeFor,
  isOriginLabel,
  outputLabels,
  sourceLabels,
} from './ownership.js';
import type { PlanBuilder } from './plan-builder.js';
import { PolicyError } from './plan.js';

/** An object that a policy asks for, before it is labelled. */
export interface Output {
  readonly type: ResourceType;
  readonly object: JsonRecord;
  /** The object that it is a clone of. */
  readonly source?: JsonRecord | undefined;
  /** The rule gives it no content, so it is made if it is missing and never updated. */
  readonly isBare?: boolean;
}

/** The outputs of one trigger, bounded in number and size. */
export class Outputs {
  readonly all: Output[] = [];
  #size = 0;

  /** Makes `content` fit to be created under this name. */
  add(
    type: ResourceType,
    place: { namespace: string; name: string },
    content: JsonRecord,
    traits: Pick<Output, 'source' | 'isBare'>,
  ): void {
    if (this.all.length >= LIMITS.outputs) throw new LimitError(`a trigger has more than ${LIMITS.outputs} outputs`);
    checkLength((this.#size += jsonSize(checkSize(content), LIMITS.objectSize)), LIMITS.valueSize);
    const { name } = place;
    const namespace = type.namespaced ? place.namespace : '';
    if (!name) throw new PolicyError(`the ${type.kind} to generate has no name`);
    if (type.namespaced && !namespace) throw new PolicyError(`the ${type.kind} to generate has no namespace`);
    // An owner in another namespace does not count, and the garbage collector would delete the copy.
    const origin = identityOf(content).namespace;
    const dropped = origin && origin !== namespace ? ['ownerReferences'] : [];
    const metadata = {
      ...without(asRecord(content.metadata), ...SERVER_METADATA, ...dropped, 'namespace'),
      name,
      ...(namespace ? { namespace } : {}),
    };
    const object = {
      apiVersion: apiVersionOf(type),
      kind: type.kind,
      ...without(content, 'status', 'apiVersion', 'kind'),
      metadata,
    };
    this.all.push({ type, object, ...traits });
  }
}

export interface Staging {
  readonly generatedBy: GeneratedBy;
  readonly trigger: Trigger;
  /** Whether an object that exists is brought in line. */
  readonly updates: boolean;
  readonly serverSideApply: boolean;
  /** Only find out what exists. */
  readonly readOnly: boolean;
}

/** The object as it is written, with the labels that say what made it. */
export function labelled(
  { type, object, source }: Output,
  { generatedBy, trigger }: Pick<Staging, 'generatedBy' | 'trigger'>,
): JsonRecord {
  // A clone of generated output must not inherit its source's owner.
  const inherited = Object.entries(labelsOf(object)).filter(([key]) => !isOriginLabel(key));
  // A variable keeps its type, and the API server refuses a label that is not text.
  const asLabel = (value: unknown): unknown =>
    ['number', 'bigint', 'boolean'].includes(typeof value) ? String(value) : value;
  return withValueAt(object, ['metadata', 'labels'], {
    ...Object.fromEntries(inherited.map(([key, value]) => [key, asLabel(value)])),
    ...outputLabels(generatedBy, trigger.type, trigger.object),
    ...(source ? sourceLabels(generatedBy, type, source) : {}),
  });
}

/** Kyverno watches only the sources that carry this label. */
function markSource(builder: PlanBuilder, type: ResourceType, source: JsonRecord): void {
  if (at(labelsOf(source), CLONE_SOURCE) !== undefined || builder.pending(type, source)) return;
  const object = withValueAt(source, ['metadata', 'labels', CLONE_SOURCE], '');
  builder.write({ action: 'update', type, before: source, object });
}

async function stage(builder: PlanBuilder, output: Output, staging: Staging): Promise<void> {
  const { type, source } = output;
  const { generatedBy, trigger, readOnly } = staging;
  const apply = staging.serverSideApply ? { serverSideApply: true } : {};
  const updates = staging.updates && !output.isBare;
  // An apply of `stringData` would not own the keys that it stores, and so could never remove one.
  const object = staging.serverSideApply ? asStored(type, labelled(output, staging)) : labelled(output, staging);
  const { namespace, name } = identityOf(object);
  // Only a plain create fails on an object that exists. An apply would write over it.
  const isPresumedNew =
    builder.reader.presumesOutputIsNew &&
    !readOnly &&
    !staging.serverSideApply &&
    [name, namespace || name].every(isPathSegment);
  const before = isPresumedNew ? undefined : await builder.reader.get(type, namespace, name);
  const leave = (why: string): void => builder.note(`${describeObject(type, object)} ${why}, and is left alone.`);
  if (source && generatedBy.rule !== undefined && !readOnly) markSource(builder, type, source);

  if (!before) {
    if (readOnly) return;
    if (updates || !builder.pending(type, object)) builder.write({ action: 'create', type, object, ...apply });
    return void builder.recordOutput(type, object);
  }
  const isOwn = isMadeFor(before, generatedBy, textAt(trigger.object, 'metadata', 'uid'));
  // Like Kyverno, a synchronised classic rule takes over an object that no other policy has made.
  const isUnlabelled = generateLabel(before, 'policy-name') === '';
  const isFree = isUnlabelled ? (builder.requestAnnotations?.takesOver ?? true) : isMadeByPolicy(before, generatedBy);
  const adopts = generatedBy.rule !== undefined && updates && !readOnly && isFree;
  if (!isOwn && !adopts) {
    // All that bare output asks is that the object exists.
    if (!isMadeByPolicy(before, generatedBy) && !output.isBare) builder.recordObstacle(before);
    return void leave('was not made by this policy for this trigger');
  }
  builder.recordOutput(type, object);
  if (readOnly) return;
  if (builder.pending(type, object)?.action === 'delete') builder.withdraw(type, object);
  if (!updates) return;
  if (at(before, 'metadata', 'deletionTimestamp')) return void leave('is being deleted');
  const converged = await convergeOutput(builder.reader, type, object, before, staging.serverSideApply);
  if (!converged) return void builder.withdraw(type, object);
  builder.write({ action: 'update', type, before, object: staging.serverSideApply ? object : converged, ...apply });
}

/** Plans the writes that make the outputs exist. If one is out of the policy's reach, none is planned. */
export async function stageOutputs(builder: PlanBuilder, outputs: readonly Output[], staging: Staging): Promise<void> {
  for (const { type, object } of outputs) checkScope(builder.policyNamespace, type, identityOf(object).namespace);
  for (const output of outputs) await stage(builder, output, staging);
}
