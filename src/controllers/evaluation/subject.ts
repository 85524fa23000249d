import type { JobInput, JobName } from '../../engine/evaluation/jobs.js';
import { specDigestOf } from '../../engine/policy/policy.js';
import { identityOf, qualifiedName } from '../../kube/object.js';
import { resourceName } from '../../kube/resource-type.js';
import { asRecord } from '../../runtime/json.js';
import type { Trigger } from '../../engine/trigger.js';

/** What an evaluation is of. */
export interface Subject {
  /** `name` or `namespace/name`. */
  readonly policyKey: string;
  readonly policyUid: string;
  /** Tells one edit of the policy from the next. */
  readonly specDigest: string;
  readonly rule: string;
  /** Of the objects that it is run on, if they share one. */
  readonly namespace: string;
}

/** A Namespace counts as being within itself. */
function homeOf({ type, object }: Trigger): string {
  const { namespace, name } = identityOf(object);
  return resourceName(type) === 'namespaces' ? name : namespace;
}

export function subjectOf(input: JobInput<JobName>): Subject {
  if ('expression' in input)
    return { policyKey: 'global context', policyUid: '', specDigest: input.expression, rule: '', namespace: '' };
  if ('isInAudit' in input)
    return { policyKey: 'a conversion', policyUid: '', specDigest: '', rule: '', namespace: '' };
  if ('bundles' in input) {
    const [first, ...others] = input.bundles;
    const policy = first?.policy ?? {};
    // No policy's name has a space.
    if (others.length > 0 || ('isHurried' in input && input.isHurried))
      return { policyKey: 'many policies', policyUid: '', specDigest: '', rule: '', namespace: '' };
    const identity = identityOf(policy);
    const namespace = 'namespace' in input ? (input.namespace ?? '') : '';
    return {
      policyKey: qualifiedName(identity),
      policyUid: identity.uid,
      specDigest: specDigestOf(asRecord(policy.spec)),
      rule: '',
      namespace,
    };
  }
  if ('definition' in input) {
    const { uid, spec } = input.definition;
    return {
      policyKey: qualifiedName(input.definition),
      policyUid: uid,
      specDigest: specDigestOf(spec),
      rule: '',
      namespace: homeOf(input.matchRequest),
    };
  }
  const policyUid = identityOf(input.policy ?? {}).uid;
  const specDigest = specDigestOf(asRecord(input.policy?.spec));
  if ('trigger' in input) {
    const { policyKey, rule } = input.backgroundRule;
    return { policyKey, policyUid, specDigest, rule, namespace: homeOf(input.trigger) };
  }
  const { policyKey, top, ruleContext } = input.request;
  const [{ rule, trigger } = top] = ruleContext;
  const isOneHome = ruleContext.every((other) => other.trigger.namespace === trigger.namespace);
  const namespace = trigger.kind === 'Namespace' && ruleContext.length <= 1 ? trigger.name : trigger.namespace;
  return { policyKey, policyUid, specDigest, rule, namespace: isOneHome ? namespace : '' };
}
