import { asRecord, asRecords, at, type JsonRecord } from '../../../runtime/json.js';
import { textAt } from '../../values/record.js';
import { and, not, or } from '../cel/logic.js';
import { type Cel, FALSE, TRUE } from '../cel/node.js';
import { cannot, requireOnly } from '../refusal.js';
import type { Names } from './names.js';
import { conditionCel } from './operators.js';
import { substituted } from './variables.js';

export interface Condition {
  /** It means nothing where `error` holds. */
  readonly holds: Cel;
  readonly error: Cel;
}

export function oneCondition(names: Names, condition: JsonRecord): Condition {
  requireOnly(condition, ['key', 'operator', 'value', 'message'], 'a condition: ');
  const [key, value] = [substituted(names, condition.key), substituted(names, condition.value)];
  return { holds: conditionCel(textAt(condition, 'operator'), key, value), error: or(key.error, value.error) };
}

/** They are tried in turn, so an error counts only if nothing before it has decided. */
export const allConditions = (conditions: readonly Condition[]): Condition =>
  conditions.reduceRight(
    (rest, { holds, error }) => ({ holds: and(holds, rest.holds), error: or(error, and(holds, rest.error)) }),
    { holds: TRUE, error: FALSE },
  );

const negated = ({ holds, error }: Condition): Condition => ({ holds: not(holds), error });

export const anyCondition = (conditions: readonly Condition[]): Condition =>
  negated(allConditions(conditions.map(negated)));

/** `any` and `all`, or a bare list that must all hold. */
export function conditionsOf(names: Names, conditions: unknown): Condition {
  if (typeof conditions === 'string')
    cannot('conditions that are a variable', 'They are not known until the rule runs.');
  requireOnly(asRecord(conditions), ['any', 'all'], 'conditions.');
  const each = (list: unknown): Condition[] => asRecords(list).map((condition) => oneCondition(names, condition));
  const any = at(conditions, 'any');
  return allConditions([
    ...(Array.isArray(any) ? [anyCondition(each(any))] : []),
    ...each(at(conditions, 'all') ?? conditions),
  ]);
}

/** They hold, and evaluating them does not fail. */
export const surelyHolds = ({ holds, error }: Condition): Cel => and(not(error), holds);
