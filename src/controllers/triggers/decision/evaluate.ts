import type { Plan } from '../../../engine/plan/plan.js';
import { readRequest } from '../../../engine/plan/request.js';
import type { Trigger } from '../../../engine/trigger.js';
import { requestFor, type Work } from '../filing/request.js';
import type { DecisionInput } from './decision-input.js';

/** What it takes to run a rule. */
export type RuleInput = Pick<DecisionInput, 'evaluator' | 'reader' | 'policy' | 'backgroundRule'>;

export function applies({ evaluator, reader, policy, backgroundRule }: RuleInput, trigger: Trigger): Promise<boolean> {
  return evaluator.run('applies', { policy, backgroundRule, trigger }, reader);
}

/** Whether Kyverno's webhook would be told of the event. */
export function isAdmitted(
  { evaluator, reader, policy, backgroundRule }: RuleInput,
  trigger: Trigger,
): Promise<boolean> {
  return evaluator.run('isAdmitted', { policy, backgroundRule, trigger }, reader);
}

export function planOf(
  { evaluator, reader, policy, backgroundRule }: RuleInput,
  work: Work,
  presumesOutputIsNew = false,
): Promise<Plan> {
  const request = readRequest(requestFor(backgroundRule, [work]));
  return evaluator.plan({ request, policy }, { presumesOutputIsNew, ...reader });
}
