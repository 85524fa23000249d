import { asRecord, asRecords, at, type JsonRecord } from '../kube/json.js';
import { identityOf } from '../kube/object.js';
import { applyExceptions, conditionsFail, evaluatorFor, matchConstraints } from './cel/match.js';
import { generates } from './classic-rule.js';
import { enterRule } from './classic/applicability.js';
import { confine } from './confined-reader.js';
import { Draft } from './draft.js';
import type { Duty } from './duty.js';
import { Budget } from './limits.js';
import { checkRole } from './policy-role.js';
import type { EngineReader } from './reader.js';
import type { Trigger } from './trigger.js';
import { judgeWebhook } from './webhook-selection.js';

async function ruleApplies(draft: Draft, policy: JsonRecord, duty: Duty, trigger: Trigger): Promise<boolean> {
  const firstOnly = at(policy, 'spec', 'applyRules') === 'One';
  for (const rule of asRecords(at(policy, 'spec', 'rules'))) {
    if (rule.name === duty.rule) return (await enterRule(draft, policy, rule, trigger)) !== undefined;
    const isRival = duty.generates ? generates(rule) : at(rule, 'mutate', 'targets') !== undefined;
    if (firstOnly && isRival && (await enterRule(draft, policy, rule, trigger))) return false;
  }
  return false;
}

async function celPolicyApplies(draft: Draft, policy: JsonRecord, duty: Duty, trigger: Trigger): Promise<boolean> {
  const { reader, home } = draft;
  const spec = asRecord(policy.spec);
  const { namespace, name } = identityOf(trigger.object);
  if (reader.config().isFiltered(trigger.type, namespace, name, trigger.subresource)) return false;
  const budget = draft.budget();
  const { evaluator, namespace: holder } = await evaluatorFor({ reader, home, budget }, policy, trigger);
  if (budget.run(() => matchConstraints(asRecord(spec.matchConstraints), trigger, holder)).result !== 'matched')
    return false;
  // A mutation's exceptions are about its targets.
  if (!duty.generates) evaluator.declare(spec.variables);
  else if (await applyExceptions(evaluator, policy)) return false;
  return (await conditionsFail(evaluator, spec.matchConditions)) === undefined;
}

/** Whether an event sets a duty off. It throws as planning does. */
export async function dutyApplies(
  reader: EngineReader,
  policy: JsonRecord,
  duty: Duty,
  trigger: Trigger,
): Promise<boolean> {
  const { namespace: home } = identityOf(policy);
  const { namespace, name } = identityOf(trigger.object);
  if (home && namespace !== home) return false;
  const role = home ? await reader.policyRole?.() : undefined;
  checkRole(role, { ...trigger.type, verb: 'get', name });
  const draft = new Draft(confine(reader, home, role), home);
  return (duty.requestType.startsWith('cel-') ? celPolicyApplies : ruleApplies)(draft, policy, duty, trigger);
}

/** Whether Kyverno's webhook would be told of the event. A condition that needs the requester is taken to hold. */
export async function isAdmitted(reader: EngineReader, policy: JsonRecord, event: Trigger): Promise<boolean> {
  const unknowns = ['username', 'groups', 'details'] as const;
  const verdict = await judgeWebhook({ reader, home: '', budget: new Budget() }, policy, { ...event, unknowns });
  return verdict.result !== 'unmatched';
}
