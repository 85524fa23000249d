import { asArray, type JsonRecord } from '../../runtime/json.js';
import { LimitError, LIMITS } from '../limits.js';
import { textAt } from '../values/record.js';
import { conditionsHold } from './conditions.js';
import { withContext } from './context.js';
import type { Scope } from './scope.js';

/** A scope for each element of a `foreach` entry's list that passes its preconditions. */
export async function* elementScopes(
  scope: Scope,
  entry: JsonRecord,
  depth = 0,
  descending = false,
): AsyncIterable<Scope> {
  if (depth >= LIMITS.foreachDepth) throw new LimitError(`foreach is nested more than ${LIMITS.foreachDepth} deep`);
  const list = await scope.query(textAt(entry, 'list'));
  const elements = [...(Array.isArray(list) ? asArray(list) : [list]).entries()];
  for (const [elementIndex, element] of descending ? elements.reverse() : elements) {
    if (element === null) continue;
    const inner = scope.environment.budget.run(() => {
      scope.environment.budget.spend(50);
      const values = { element, elementIndex, [`element${depth}`]: element, [`elementIndex${depth}`]: elementIndex };
      return withContext(scope.with(values), entry.context);
    });
    if (await conditionsHold(inner, entry.preconditions)) yield inner;
  }
}
