import { writeJson } from '../../../formats/json-text.js';
import { asRecord, asRecords, at, isRecord, type JsonRecord } from '../../../runtime/json.js';
import { textAt } from '../../values/record.js';
import { textOf } from '../../values/text.js';
import { and, or } from '../cel/logic.js';
import { type Cel, EMPTY_LIST, FALSE, isOperator, node, UNWRITABLE } from '../cel/node.js';
import { type Condition, conditionsOf } from '../expressions/conditions.js';
import { elementNames } from '../expressions/context.js';
import type { Names } from '../expressions/names.js';
import { Holes, substituted } from '../expressions/variables.js';
import { cannot, requireOnly } from '../refusal.js';
import { itemsOf, someItem } from '../values/items.js';
import { computed, type Value, valueOr } from '../values/value.js';
import { jsonPatches, type OpenLoop } from './json-patch.js';
import { patchesForItems, patchesIf, type PatchPlace } from './place.js';
import { type ElementPatch, StrategicMerge } from './strategic-merge.js';

/* A rule's `mutate` block, as `classic/mutate.ts` applies it. */

export interface Mutation {
  /** A list of JSON patches. It means nothing where `error` holds. */
  readonly patches: Cel;
  readonly error: Cel;
}

/** `{{ @ }}` is what the object has at the same place. */
function withCurrentValues(pattern: unknown, path: string): unknown {
  if (typeof pattern === 'string') return pattern.replace(/\{\{\s*@\s*\}\}/g, () => `{{ ${path} }}`);
  if (Array.isArray(pattern)) return pattern.map((item, index) => withCurrentValues(item, `${path}[${index}]`));
  if (!isRecord(pattern)) return pattern;
  return Object.fromEntries(
    Object.entries(pattern).map(([key, value]) => [key, withCurrentValues(value, `${path}.${JSON.stringify(key)}`)]),
  );
}

function merged(names: Names, pattern: unknown, root: PatchPlace, element?: ElementPatch): Cel {
  if (!isRecord(pattern)) cannot('patchStrategicMerge', 'It is not an object.');
  const merge = new StrategicMerge(names, element);
  return patchesIf(merge.holds(pattern, root.value), merge.patches(pattern, root));
}

/** The one item in a patch that is named after the element, if all else in the patch only leads to it. */
function elementItemOf(pattern: unknown): JsonRecord | undefined {
  const [only, ...more] = Object.values(pattern ?? {}) as unknown[];
  if (typeof pattern !== 'object' || more.length > 0) return undefined;
  const isNamed =
    Array.isArray(pattern) && /^\{\{\s*element\.name\s*\}\}$/.test(textOf(at(only, 'name') ?? at(only, '(name)')));
  return isNamed ? asRecord(only) : elementItemOf(only);
}

function ofEntry(names: Names, entry: JsonRecord, root: PatchPlace, loops: readonly OpenLoop[]): Mutation {
  requireOnly(
    entry,
    ['list', 'order', 'context', 'preconditions', 'patchStrategicMerge', 'patchesJson6902', 'foreach'],
    'foreach.',
  );
  const found = new Holes(names).lookUp(textAt(entry, 'list'));
  const list = { ...found, error: FALSE, missing: FALSE };
  if (!['array', 'unknown'].includes(list.type.kind)) cannot('foreach.list', 'It does not give a list.');
  const isDescending = entry.order ? entry.order === 'Descending' : entry.patchStrategicMerge !== undefined;
  const enter = (element: Value, index?: Value): { names: Names; preconditions: Condition } => {
    const inner = elementNames(names, entry, loops.length, element, index);
    return { names: inner, preconditions: conditionsOf(inner, entry.preconditions) };
  };
  const errorOf = (ofBody: (inner: Names, element: Value, index: Value) => Cel): Cel => {
    const fails = (element: Value): Cel => {
      const index = computed(node('source', `elementIndex${loops.length}`, [], UNWRITABLE), { kind: 'integer' });
      const { names: inner, preconditions } = enter(element, index);
      return or(preconditions.error, and(preconditions.holds, ofBody(inner, element, index)));
    };
    return or(found.error, found.missing, someItem(itemsOf(list), fails));
  };

  if (entry.patchStrategicMerge) {
    const item = elementItemOf(entry.patchStrategicMerge);
    if (!item || !isDescending || loops.length > 0)
      return cannot(
        'patchStrategicMerge in a foreach',
        'It is converted where it patches the item that is named {{ element.name }}, in the usual order.',
      );
    const element: ElementPatch = {
      item,
      enter(target, one) {
        const items = itemsOf(list);
        const lists =
          items.kind === 'each' && !items.next ? (isOperator(items.over, '++') ? items.over.args : [items.over]) : [];
        // A Pod's containers of all sorts have different names, so an anchor finds only those of its own list.
        const isItsOwn =
          lists.some(({ key }) => key === valueOr(target, []).key) &&
          (lists.length === 1 || ('(name)' in item && /ontainers$/.test(target.name)));
        if (!isItsOwn)
          cannot('patchStrategicMerge in a foreach', 'It is converted where it patches the list that it goes through.');
        const { names: inner, preconditions } = enter(one);
        return { names: inner, applies: preconditions.holds };
      },
    };
    return {
      patches: merged(names, entry.patchStrategicMerge, root, element),
      error: errorOf((inner) => substituted(inner, entry.patchStrategicMerge).error),
    };
  }

  const body = (inner: Names, element: Value, index: Value): Mutation => {
    const parts = mutationsOf(inner, entry, root, [...loops, { list, element, index, isDescending }]);
    if (parts.length > 1)
      cannot('several lists in an inner foreach', 'Each would have to see what the one before has done.');
    return parts[0] ?? { patches: EMPTY_LIST, error: FALSE };
  };
  const items = itemsOf(list);
  if (writeJson(entry).includes('elementIndex') && (items.kind !== 'each' || items.next))
    cannot('elementIndex of a list that is filtered or projected', 'It is no index into the object.');
  const patches = patchesForItems(list, isDescending, (element, index) => {
    const { names: inner, preconditions } = enter(element, index);
    return patchesIf(preconditions.holds, body(inner, element, index).patches);
  });
  return { patches, error: errorOf((inner, element, index) => body(inner, element, index).error) };
}

/** One for each entry of a `foreach`, since each sees what the one before has done. */
export function mutationsOf(
  names: Names,
  step: JsonRecord,
  root: PatchPlace,
  loops: readonly OpenLoop[] = [],
): Mutation[] {
  const entries = asRecords(step.foreach);
  if (entries.length > 0) return entries.map((entry) => ofEntry(names, entry, root, loops));
  if (!step.patchStrategicMerge) return [jsonPatches(names, textAt(step, 'patchesJson6902'), root, loops)];
  const inner = names.with({ __current: root.value });
  const pattern = withCurrentValues(step.patchStrategicMerge, '__current');
  return [{ patches: merged(inner, pattern, root), error: substituted(inner, pattern).error }];
}
