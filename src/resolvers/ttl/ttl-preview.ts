import { type LabelPreview, previewLabel } from '../../controllers/ttl/label-preview.js';
import { TTL_LABEL } from '../../controllers/ttl/label.js';
import { deletesOnSchedule, POLICY_KINDS, type PolicyKind } from '../../engine/policy/policy.js';
import { type Identity, identityOf, labelsOf } from '../../kube/object.js';
import { resourceName, type ResourceType } from '../../kube/resource-type.js';
import { asTime, at } from '../../runtime/json.js';
import type { Context } from '../common/context.js';
import type { Maybe } from '../common/filter.js';
import {
  badInput,
  type ObjectInput,
  readAsCaller,
  readManifest,
  readObject,
  typeNamed,
} from '../common/object-input.js';
import { type DeletingPreview, previewDeletingPolicy } from './deleting-preview.js';

export interface PreviewInput {
  readonly value?: Maybe<string>;
  readonly object?: Maybe<ObjectInput>;
  readonly policy?: Maybe<ObjectInput>;
  readonly policyManifest?: unknown;
}

export interface ObjectLabelPreview extends LabelPreview {
  readonly resource: (Identity & { readonly type: ResourceType }) | undefined;
}

export interface TtlPreview {
  readonly label?: ObjectLabelPreview;
  readonly policy?: DeletingPreview;
}

function deletingKindOf(type: ResourceType): PolicyKind {
  const kind = POLICY_KINDS.find((known) => deletesOnSchedule(known) && resourceName(known) === resourceName(type));
  if (!kind) throw badInput(`A ${type.kind} is neither a deleting policy nor a cleanup policy.`);
  return kind;
}

async function previewValue(context: Context, input: PreviewInput): Promise<TtlPreview | null> {
  const now = context.service.controllers.cluster.clock.now();
  if (!input.object) return { label: { ...previewLabel(input.value ?? '', undefined, now), resource: undefined } };
  const found = await readObject(context, input.object);
  if (!found) return null;
  const { type, object } = found;
  const own = labelsOf(object)[TTL_LABEL];
  const value = input.value ?? (typeof own === 'string' ? own : undefined);
  const preview = previewLabel(value, asTime(at(object, 'metadata', 'creationTimestamp')), now);
  return { label: { ...preview, resource: { ...identityOf(object), type } } };
}

/** Null if the object or the policy is missing or hidden. */
export async function previewTtl(context: Context, input: PreviewInput): Promise<TtlPreview | null> {
  const [label, policy, manifest] = [input.value ?? input.object, input.policy, input.policyManifest].map(
    (given) => given !== null && given !== undefined,
  );
  if ([label, policy, manifest].filter(Boolean).length !== 1)
    throw badInput('Give `value`, `object` or both; or else `policy` or `policyManifest` alone.');
  if (label) return previewValue(context, input);
  if (!input.policy) {
    const { type, object } = readManifest(context, input.policyManifest);
    return { policy: await previewDeletingPolicy(context, deletingKindOf(type), object, { isStored: false }) };
  }
  const type = typeNamed(context, input.policy.type);
  const kind = deletingKindOf(type);
  const object = await readAsCaller(context, type, input.policy);
  return object ? { policy: await previewDeletingPolicy(context, kind, object, { isStored: true }) } : null;
}
