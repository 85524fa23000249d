import { identityOf } from '../../kube/object.js';
import { asRecord, asStrings, at, hasFields, type JsonRecord } from '../../runtime/json.js';
import { expressionsIn, isValidCel } from '../cel/syntax.js';
import { POLICY_KINDS, policyKindNamed } from '../policy/policy.js';
import { readPolicy } from '../policy/read-policy.js';
import { settingsOf } from '../policy/settings.js';
import { textAt, without } from '../values/record.js';
import { textOf } from '../values/text.js';
import { ADMISSION_BINDING, ADMISSION_POLICY, bundle, type PolicyBundle, policyNameOf } from './bundle.js';

const GROUPS: Readonly<Record<string, readonly string[]>> = {
  PolicyException: ['kyverno.io', 'policies.kyverno.io'],
  [ADMISSION_POLICY]: ['admissionregistration.k8s.io'],
  [ADMISSION_BINDING]: ['admissionregistration.k8s.io'],
  ...Object.fromEntries(POLICY_KINDS.map(({ kind, group }) => [kind, [group]])),
};

const groupOf = (object: JsonRecord): string => textAt(object, 'apiVersion').split('/')[0] ?? '';

/** Whether it is a policy, an exception or a binding. */
export const isPolicyObject = (object: JsonRecord): boolean =>
  asStrings(at(GROUPS, textAt(object, 'kind'))).includes(groupOf(object));

export const isAttachment = ({ kind }: JsonRecord): boolean => kind === 'PolicyException' || kind === ADMISSION_BINDING;

/** Two objects with the same one take each other's place. */
export const placeInCluster = (object: JsonRecord): string => `${groupOf(object)} ${policyNameOf(object).key}`;

/** A manifest of a policy, an exception or a binding, in its namespace if its kind has one. */
export function placedDraft(manifest: JsonRecord, defaultNamespace: string): JsonRecord {
  const metadata = without(asRecord(manifest.metadata), 'namespace');
  const isNamespaced = /^(Policy|CleanupPolicy|PolicyException|Namespaced\w+)$/.test(textAt(manifest, 'kind'));
  return {
    ...manifest,
    metadata: isNamespaced ? { ...metadata, namespace: identityOf(manifest).namespace || defaultNamespace } : metadata,
  };
}

/** Why the cluster would refuse it, as far as that shows without any object. */
export function draftFault(draft: JsonRecord): string | undefined {
  const kind = policyKindNamed(textAt(draft, 'kind'));
  if (!identityOf(draft).name) return 'It needs a metadata.name.';
  if (!hasFields(draft.spec)) return 'It needs a spec.';
  const [problem] = kind ? readPolicy(kind, draft).problems : [];
  if (problem) return problem.message;
  const spec = asRecord(draft.spec);
  const actions = [
    spec.validationFailureAction,
    ...settingsOf(spec).rules.map((rule) => at(rule, 'validate', 'failureAction')),
  ];
  const unknownAction =
    actions.find((action) => action !== undefined && !/^([Aa]udit|[Ee]nforce)$/.test(textOf(action))) ??
    [spec.validationActions ?? []].flat().find((action) => !/^(Deny|Audit|Warn)$/.test(textOf(action)));
  if (unknownAction !== undefined) return `${textOf(unknownAction).slice(0, 50)} is not a failure action of this kind.`;
  const celParts =
    kind?.family === 'classic'
      ? settingsOf(spec).rules.flatMap((rule) => [at(rule, 'validate', 'cel'), rule.celPreconditions])
      : spec;
  const invalid = expressionsIn(celParts).find((source) => source !== '' && !isValidCel(source));
  return invalid === undefined ? undefined : `This is not valid CEL: ${invalid.trim().slice(0, 200)}`;
}

/** Bundles policies that come mixed with exceptions and bindings. */
export const bundleAll = (objects: readonly JsonRecord[]): PolicyBundle[] =>
  bundle(
    objects.filter((object) => !isAttachment(object)),
    objects.filter(isAttachment),
  );
