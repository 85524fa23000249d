import { asRecords, at, type JsonRecord } from '../../runtime/json.js';
import { textAt } from '../values/record.js';
import { applyOperator } from './operators.js';
import type { Scope } from './scope.js';
import { substitute } from './variables.js';

async function holds(scope: Scope, condition: JsonRecord): Promise<boolean> {
  const key = await substitute(scope, condition.key);
  const value = await substitute(scope, condition.value);
  return scope.environment.budget.run(() => applyOperator(textAt(condition, 'operator'), key, value));
}

/** `any` and `all`, or a bare list that must all hold. It stops early, so one condition can guard the next. */
export async function conditionsHold(scope: Scope, conditions: unknown): Promise<boolean> {
  const any = at(conditions, 'any');
  let found = !Array.isArray(any);
  for (const condition of asRecords(any)) found ||= await holds(scope, condition);
  for (const condition of asRecords(at(conditions, 'all') ?? conditions)) found &&= await holds(scope, condition);
  return found;
}
