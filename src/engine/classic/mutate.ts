import type { ResourceType } from '../../kube/resource-type.js';
import { asRecord, asRecords, isRecord, type JsonRecord } from '../../runtime/json.js';
import { containsList, Schema, schemaOf } from '../convergence/open-api.js';
import { checkSize } from '../limits.js';
import { PolicyError } from '../plan/plan.js';
import { applyJsonPatch } from '../values/json-patch.js';
import { withValueAt } from '../values/record.js';
import { parseYaml } from '../values/text.js';
import { resolveAnchors } from './anchors.js';
import { elementScopes } from './foreach.js';
import type { Scope } from './scope.js';
import { strategicMerge } from './strategic-merge.js';
import { substitute } from './variables.js';

async function applyPatch(scope: Scope, step: JsonRecord, type: ResourceType, object: JsonRecord): Promise<JsonRecord> {
  const { budget, reader } = scope.environment;
  if (step.patchStrategicMerge) {
    const pattern = await substitute(scope, step.patchStrategicMerge);
    if (!isRecord(pattern)) throw new PolicyError('patchStrategicMerge is not an object');
    const patch = budget.run(() => resolveAnchors(checkSize(pattern), object));
    const schema = containsList(patch) ? await schemaOf(reader, type) : Schema.UNKNOWN;
    return budget.run(() => checkSize(asRecord(strategicMerge(object, patch, schema))));
  }
  if (!step.patchesJson6902) return object;
  // Variables are filled into the text, so that one may stand for a number or a whole object.
  const text = await substitute(scope, step.patchesJson6902);
  return budget.run(() =>
    applyJsonPatch(object, typeof text === 'string' ? parseYaml(text)[0] : text, { lenient: true }),
  );
}

/** Applies a rule's `mutate` block, or one entry of a `foreach`, to an object. */
export async function mutateObject(
  outer: Scope,
  step: JsonRecord,
  type: ResourceType,
  object: JsonRecord,
  depth = 0,
): Promise<JsonRecord> {
  const entries = asRecords(step.foreach);
  if (entries.length === 0) return applyPatch(outer, step, type, object);
  let scope = outer;
  let result = object;
  for (const entry of entries) {
    // A merged item moves to the front of its list, so going backwards keeps the order.
    const descending = entry.order ? entry.order === 'Descending' : Boolean(entry.patchStrategicMerge);
    for await (const inner of elementScopes(scope, entry, depth, descending)) {
      result = await mutateObject(inner, entry, type, result, depth + 1);
    }
    if (!Object.hasOwn(scope.data, 'target'))
      scope = scope.with({ request: withValueAt(scope.data.request, ['object'], result) });
  }
  return result;
}
