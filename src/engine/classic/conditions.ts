import { asRecords, asText, at, type JsonRecord } from '../../runtime/json.js';
import { textAt } from '../values/record.js';
import { applyOperator } from './operators.js';
import type { Scope } from './scope.js';
import { hasVariables, substitute } from './variables.js';

async function holds(scope: Scope, condition: JsonRecord): Promise<boolean> {
  const key = hasVariables(condition.key) ? await substitute(scope, condition.key) : condition.key;
  const value = hasVariables(condition.value) ? await substitute(scope, condition.value) : condition.value;
  return scope.environment.budget.run(() => applyOperator(textAt(condition, 'operator'), key, value));
}

export interface ConditionsOutcome {
  readonly holds: boolean;
  /** The `message`s of the conditions that decided. */
  readonly message: string;
}

/** `any` and `all`, or a bare list that must all hold. It stops early, so one condition can guard the next. */
export async function evaluateConditions(scope: Scope, conditions: unknown): Promise<ConditionsOutcome> {
  const [held, failed]: [string[], string[]] = [[], []];
  const tried = async (condition: JsonRecord): Promise<boolean> => {
    const result = await holds(scope, condition);
    if (asText(condition.message)) (result ? held : failed).push(textAt(condition, 'message'));
    return result;
  };
  const any = at(conditions, 'any');
  let found = !Array.isArray(any);
  for (const condition of asRecords(any)) found ||= await tried(condition);
  for (const condition of asRecords(at(conditions, 'all') ?? conditions)) found &&= await tried(condition);
  return { holds: found, message: (found ? held : failed).join(Array.isArray(conditions) ? ';' : '; ') };
}

export const conditionsHold = async (scope: Scope, conditions: unknown): Promise<boolean> =>
  (await evaluateConditions(scope, conditions)).holds;
