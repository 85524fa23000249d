import { labelsOf } from '../../kube/object.js';
import { asRecord, asRecords, asStrings, at, isRecord, type JsonRecord } from '../../runtime/json.js';
import { memoized } from '../../runtime/memoized.js';
import { selects } from '../classic/match.js';
import type { Environment } from '../environment.js';
import { dependsOn, lacks } from '../match/match-request.js';
import { UnsupportedError } from '../plan/plan.js';
import { validates } from '../policy/classic-rule.js';
import {
  dependsOnLabels,
  enforcesIn,
  mentionsEnforce,
  type NamespaceFacts,
  readFailureAction,
} from '../policy/failure-action.js';
import { settingsOf } from '../policy/settings.js';
import { matchesGlob } from '../values/glob.js';
import type { Candidate } from './candidate.js';

const isEnforce = (action: unknown): boolean => action === 'Enforce' || action === 'enforce';

/** Unlike the policy cache, the webhook wants both the names and the selector of an override to fit. */
function overriddenAction(overrides: unknown, { name, labels }: NamespaceFacts): unknown {
  return asRecords(overrides).find(
    ({ namespaces, namespaceSelector }) =>
      (!Array.isArray(namespaces) || asStrings(namespaces).some((pattern) => matchesGlob(pattern, name))) &&
      (!isRecord(namespaceSelector) || selects(namespaceSelector, labels)),
  )?.action;
}

const actionsOf = memoized((spec: JsonRecord) => {
  const actions = settingsOf(spec)
    .rules.filter(validates)
    .map((rule) => readFailureAction(spec, rule, () => undefined));
  const verifies = settingsOf(spec).rules.flatMap((rule) => asRecords(rule.verifyImages));
  const mayEnforce =
    settingsOf(spec).admission && (mentionsEnforce(spec) || verifies.some((entry) => isEnforce(entry.failureAction)));
  return { actions, mayEnforce, needsLabels: actions.some(dependsOnLabels) };
});

/** Whether a failure of a classic rule is denied. The policy cache must hand the policy to the webhook, and the rule must enforce. */
export async function ruleEnforces(
  environment: Environment,
  spec: JsonRecord,
  rule: JsonRecord,
  candidate: Candidate,
): Promise<boolean> {
  const { actions, mayEnforce, needsLabels } = actionsOf(spec);
  if (!mayEnforce || !(await candidate.isHeard(environment))) return false;
  const { matchRequest, namespace } = await candidate.placed(needsLabels);
  if (lacks(matchRequest, 'namespace')) throw new UnsupportedError(`its failure action ${dependsOn('namespace')}`);
  const facts = { name: candidate.namespace, labels: labelsOf(namespace ?? {}) };
  const validate = asRecord(rule.validate);
  const ofImages = asRecords(rule.verifyImages).flatMap(({ failureAction }) => failureAction ?? []);
  const action =
    overriddenAction(validate.failureActionOverrides, facts) ??
    validate.failureAction ??
    ofImages.find(isEnforce) ??
    ofImages[0] ??
    overriddenAction(spec.validationFailureActionOverrides, facts) ??
    spec.validationFailureAction;
  return (
    isEnforce(action) && (!validates(rule) || actions.some((each) => enforcesIn(each, facts.name ? facts : undefined)))
  );
}

export const ignoresErrors = (spec: JsonRecord): boolean =>
  (at(spec, 'webhookConfiguration', 'failurePolicy') ?? spec.failurePolicy) === 'Ignore';
