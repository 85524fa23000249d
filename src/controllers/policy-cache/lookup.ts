import { enforcesIn, type NamespaceFacts } from '../../engine/policy/failure-action.js';
import { POLICY_TYPES, type PolicyType } from '../../engine/policy/policy.js';
import type { Change } from '../../kube/cache/store.js';
import type { GroupResource } from '../../kube/resource-type.js';
import { type CachedPolicy, indexKey } from './cached-policy.js';

/** The question that Kyverno's admission webhook asks its cache. */
export interface PolicyLookup {
  readonly resource: GroupResource;
  /** Any version when undefined, and likewise any type. */
  readonly version: string | undefined;
  readonly policyType: PolicyType | undefined;
  readonly subresource: string;
  readonly namespace: NamespaceFacts | undefined;
}

export function isCandidate({ definition, reach }: CachedPolicy, lookup: PolicyLookup): boolean {
  if (definition.exclusion || (definition.namespace && definition.namespace !== lookup.namespace?.name)) return false;
  const versions = [...(reach.get(indexKey(lookup.resource, lookup.subresource)) ?? [])];
  const filedAs = (type: PolicyType): boolean =>
    versions.some(([version, types]) => (lookup.version ?? version) === version && types.has(type));
  // As in Kyverno, any validate rule of the policy counts here, not only those about the resource looked up.
  const hasRuleThat = (enforces: boolean): boolean =>
    definition.failureActions.some((action) => enforcesIn(action, lookup.namespace) === enforces);

  const answers = (type: PolicyType): boolean => {
    if (definition.policyKind.family !== 'classic') return filedAs(type);
    switch (type) {
      case 'VALIDATE_ENFORCE':
        return filedAs(type) && hasRuleThat(true);
      case 'VALIDATE_AUDIT':
        return (filedAs(type) || filedAs('VALIDATE_ENFORCE')) && hasRuleThat(false);
      case 'VALIDATE_AUDIT_WARN':
        return filedAs(type) || (filedAs('VALIDATE_ENFORCE') && definition.emitsWarnings && hasRuleThat(false));
      default:
        return filedAs(type);
    }
  };
  return lookup.policyType ? answers(lookup.policyType) : POLICY_TYPES.some(answers);
}

/** Policies by the resources that they reach. */
export class PolicyIndex {
  readonly #policies = new Map<string, Set<CachedPolicy>>();

  apply(change: Change<CachedPolicy>): void {
    if (change.type !== 'ADDED') this.#remove(change.type === 'MODIFIED' ? change.previous : change.value);
    if (change.type !== 'ADDED' && change.type !== 'MODIFIED') return;
    for (const key of change.value.reach.keys()) {
      this.#policies.set(key, (this.#policies.get(key) ?? new Set()).add(change.value));
    }
  }

  find(lookup: PolicyLookup): CachedPolicy[] {
    const filed = this.#policies.get(indexKey(lookup.resource, lookup.subresource)) ?? [];
    return [...filed].filter((policy) => isCandidate(policy, lookup));
  }

  #remove(policy: CachedPolicy): void {
    for (const key of policy.reach.keys()) {
      const filed = this.#policies.get(key);
      filed?.delete(policy);
      if (filed?.size === 0) this.#policies.delete(key);
    }
  }
}
