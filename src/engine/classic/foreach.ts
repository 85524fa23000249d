import { asArray, type JsonRecord } from '../../runtime/json.js';
import { LimitError, LIMITS } from '../limits.js';
import { textAt } from '../values/record.js';
import { conditionsHold } from './conditions.js';
import { withContext } from './context.js';
import type { Scope } from './scope.js';

/** The scope of one element of a `foreach` entry's list. */
export function elementScope(
  scope: Scope,
  entry: JsonRecord,
  depth: number,
  element: unknown,
  elementIndex: number,
): Scope {
  return scope.environment.budget.run(() => {
    scope.environment.budget.spend(50);
    const values = { element, elementIndex, [`element${depth}`]: element, [`elementIndex${depth}`]: elementIndex };
    return withContext(scope.with(values), entry.context);
  });
}

export async function elementsOf(scope: Scope, entry: JsonRecord, depth: number): Promise<readonly unknown[]> {
  if (depth >= LIMITS.foreachDepth) throw new LimitError(`foreach is nested more than ${LIMITS.foreachDepth} deep`);
  const list = await scope.query(textAt(entry, 'list'));
  return Array.isArray(list) ? asArray(list) : [list];
}

/** A scope for each element of a `foreach` entry's list that passes its preconditions. */
export async function* elementScopes(
  scope: Scope,
  entry: JsonRecord,
  depth = 0,
  descending = false,
): AsyncIterable<Scope> {
  const elements = [...(await elementsOf(scope, entry, depth)).entries()];
  for (const [index, element] of descending ? elements.reverse() : elements) {
    if (element === null) continue;
    const inner = elementScope(scope, entry, depth, element, index);
    if (await conditionsHold(inner, entry.preconditions)) yield inner;
  }
}
