import { compareText } from '../../formats/canonical-json.js';
import { identityOf, qualifiedName } from '../../kube/object.js';
import { groupBy } from '../../runtime/group-by.js';
import { asRecord, asRecords, at, type JsonRecord } from '../../runtime/json.js';
import { memoized } from '../../runtime/memoized.js';
import { refersTo } from '../cel/match.js';
import { type PolicyKind, policyKindNamed, type Selector } from '../policy/policy.js';
import { readPolicy } from '../policy/read-policy.js';
import { resourceRulesOf, resourceSelectorsOf } from '../policy/resource-rule.js';
import { textAt, without } from '../values/record.js';

/** A policy with the other objects that bear on what it decides. */
export interface PolicyBundle {
  readonly policy: JsonRecord;
  /** Those that name it and are heeded. */
  readonly exceptions: readonly JsonRecord[];
  /** Of a ValidatingAdmissionPolicy. */
  readonly bindings: readonly JsonRecord[];
}

export const ADMISSION_POLICY = 'ValidatingAdmissionPolicy';
export const ADMISSION_BINDING = 'ValidatingAdmissionPolicyBinding';

export interface PolicyName {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  /** The three together, by which policies are sorted. */
  readonly key: string;
}

export const policyNameOf = memoized((policy: JsonRecord): PolicyName => {
  const { namespace, name } = identityOf(policy);
  const kind = textAt(policy, 'kind');
  return { kind, namespace, name, key: `${namespace} ${name} ${kind}` };
});

export const familyOf = (policy: JsonRecord): PolicyKind['family'] | 'admission' | undefined =>
  policy.kind === ADMISSION_POLICY ? 'admission' : policyKindNamed(textAt(policy, 'kind'))?.family;

/** What the policy's validating rules name, autogen's included. None, if it validates nothing. */
export const validatedSelectors = memoized((policy: JsonRecord): Selector[] => {
  const kind = policyKindNamed(textAt(policy, 'kind'));
  if (policy.kind === ADMISSION_POLICY) return resourceRulesOf(asRecord(policy.spec)).flatMap(resourceSelectorsOf);
  if (!kind || !['classic', 'Validating', 'ImageValidating'].includes(kind.family)) return [];
  const { rules } = readPolicy(kind, { ...policy, metadata: without(asRecord(policy.metadata), 'labels') });
  return rules.flatMap(({ reported, selectors }) => (reported ? selectors : []));
});

/** The names of the policies that an exception or a binding is for, each as in `policiesNaming`. */
function targetsOf(object: JsonRecord): string[] {
  const spec = asRecord(object.spec);
  if (object.kind === ADMISSION_BINDING) return [`${ADMISSION_POLICY} ${textAt(spec, 'policyName')}`];
  return textAt(object, 'apiVersion').startsWith('kyverno.io/')
    ? asRecords(spec.exceptions).map((entry) => `classic ${textAt(entry, 'policyName')}`)
    : asRecords(spec.policyRefs).map((entry) => `${textAt(entry, 'kind')} ${textAt(entry, 'name')}`);
}

/** `attached` are exceptions and bindings, for these policies or any others. */
export function bundle(policies: readonly JsonRecord[], attached: readonly JsonRecord[]): PolicyBundle[] {
  const pairs = attached.flatMap((object) => [...new Set(targetsOf(object))].map((target) => ({ target, object })));
  const byTarget = groupBy(pairs, ({ target }) => target);
  return policies.map((policy) => {
    const named = policyNameOf(policy);
    const isClassic = familyOf(policy) === 'classic';
    const found = byTarget.get(isClassic ? `classic ${qualifiedName(named)}` : `${named.kind} ${named.name}`) ?? [];
    const objects = found
      .map(({ object }) => object)
      .sort((a, b) => compareText(policyNameOf(a).key, policyNameOf(b).key));
    return {
      policy,
      exceptions: objects.filter(
        (object) => object.kind !== ADMISSION_BINDING && (isClassic || refersTo(object, policy)),
      ),
      bindings: objects.filter(({ kind }) => kind === ADMISSION_BINDING),
    };
  });
}

/** A classic exception can be for admission alone. */
export const isScanned = (attached: JsonRecord): boolean => at(attached, 'spec', 'background') !== false;
