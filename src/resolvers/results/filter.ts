import type { PolicyResult, Result } from '../../controllers/results/result-store.js';
import type { PolicyName } from '../../engine/validate/bundle.js';
import type { Outcome } from '../../engine/validate/outcome.js';
import { qualifiedName } from '../../kube/object.js';
import { versionedName } from '../../kube/resource-type.js';
import { type Maybe, oneOf, type ResourceFilter } from '../common/filter.js';

export interface ResultFilter extends Omit<ResourceFilter, 'types'> {
  readonly outcomes?: Maybe<readonly Outcome[]>;
  readonly policyNames?: Maybe<readonly string[]>;
  readonly policyKinds?: Maybe<readonly string[]>;
}

/** A namespaced policy goes by `name` and by `namespace/name`. */
export function policyMatcher(filter: Maybe<ResultFilter>): (policy: PolicyName) => boolean {
  const [isNamed, isOfKind] = [oneOf(filter?.policyNames), oneOf(filter?.policyKinds)];
  return (policy) => isOfKind(policy.kind) && (isNamed(policy.name) || isNamed(qualifiedName(policy)));
}

export function decisionMatcher(filter: Maybe<ResultFilter>): (result: PolicyResult) => boolean {
  const [isPolicy, isOutcome] = [policyMatcher(filter), oneOf(filter?.outcomes)];
  return ({ policy, outcome }) => isOutcome(outcome) && isPolicy(policy);
}

/** The order of every list of results. */
export const RESULT_FORMAT = {
  list: 'results',
  shape: { type: '', namespace: '', name: '', uid: '', policy: '', rule: '' },
};

export type ResultPosition = typeof RESULT_FORMAT.shape;

export const positionOfResult = ({ resource: { type, namespace, name, uid }, decided }: Result): ResultPosition => ({
  type: versionedName(type),
  namespace,
  name,
  uid,
  policy: decided.policy.key,
  rule: decided.rule,
});
