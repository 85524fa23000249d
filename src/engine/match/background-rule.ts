import { identityOf } from '../../kube/object.js';
import { asRecord, at, type JsonRecord } from '../../runtime/json.js';
import { applyExceptions, conditionsFail, evaluatorFor, matchConstraints } from '../cel/match.js';
import { enterRule } from '../classic/applicability.js';
import { confine } from '../confined-reader.js';
import { Budget } from '../limits.js';
import { PlanBuilder } from '../plan/plan-builder.js';
import type { BackgroundRule } from '../policy/background-rule.js';
import { generates } from '../policy/classic-rule.js';
import { checkRole } from '../policy/policy-role.js';
import { settingsOf } from '../policy/settings.js';
import type { EngineReader } from '../reader.js';
import type { Trigger } from '../trigger.js';
import { judgeWebhook } from './webhook-selection.js';

async function ruleApplies(
  builder: PlanBuilder,
  policy: JsonRecord,
  backgroundRule: BackgroundRule,
  trigger: Trigger,
): Promise<boolean> {
  const firstOnly = settingsOf(policy.spec).stopsAtFirstRule;
  for (const rule of settingsOf(policy.spec).rules) {
    if (rule.name === backgroundRule.rule) return (await enterRule(builder, policy, rule, trigger)) !== undefined;
    const isRival = backgroundRule.generates ? generates(rule) : at(rule, 'mutate', 'targets') !== undefined;
    if (firstOnly && isRival && (await enterRule(builder, policy, rule, trigger))) return false;
  }
  return false;
}

async function celPolicyApplies(
  builder: PlanBuilder,
  policy: JsonRecord,
  backgroundRule: BackgroundRule,
  trigger: Trigger,
): Promise<boolean> {
  const { reader, policyNamespace } = builder;
  const spec = asRecord(policy.spec);
  const { namespace, name } = identityOf(trigger.object);
  if (reader.config().isFiltered(trigger.type, namespace, name, trigger.subresource)) return false;
  const budget = builder.budget();
  const { evaluator, namespace: holder } = await evaluatorFor({ reader, policyNamespace, budget }, policy, trigger);
  if (budget.run(() => matchConstraints(asRecord(spec.matchConstraints), trigger, holder)).result !== 'matched')
    return false;
  // A mutation's exceptions are about its targets.
  if (!backgroundRule.generates) evaluator.declare(spec.variables);
  else if (await applyExceptions(evaluator, policy)) return false;
  return (await conditionsFail(evaluator, spec.matchConditions)) === undefined;
}

/** Whether an event sets a background rule off. It throws as planning does. */
export async function backgroundRuleApplies(
  reader: EngineReader,
  policy: JsonRecord,
  backgroundRule: BackgroundRule,
  trigger: Trigger,
): Promise<boolean> {
  const { namespace: policyNamespace } = identityOf(policy);
  const { namespace, name } = identityOf(trigger.object);
  if (policyNamespace && namespace !== policyNamespace) return false;
  const role = policyNamespace ? await reader.policyRole?.() : undefined;
  checkRole(role, { verb: 'get', name, ...trigger.type });
  const builder = new PlanBuilder(confine(reader, policyNamespace, role), policyNamespace);
  return (backgroundRule.requestType.startsWith('cel-') ? celPolicyApplies : ruleApplies)(
    builder,
    policy,
    backgroundRule,
    trigger,
  );
}

/** Whether Kyverno's webhook would be told of the event. A condition that needs the requester is taken to hold. */
export async function isAdmitted(reader: EngineReader, policy: JsonRecord, event: Trigger): Promise<boolean> {
  const unknowns = ['username', 'groups', 'details'] as const;
  const verdict = await judgeWebhook({ reader, policyNamespace: '', budget: new Budget() }, policy, {
    ...event,
    unknowns,
  });
  return verdict.result !== 'unmatched';
}
