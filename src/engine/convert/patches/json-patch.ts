import { asRecords, isRecord, type JsonRecord } from '../../../runtime/json.js';
import { parseYaml, textOf } from '../../values/text.js';
import { not, or } from '../cel/logic.js';
import { type Cel, EMPTY_LIST, includesNode, isTrue, literal } from '../cel/node.js';
import { concatLists, concatText, listOf, mapOf } from '../cel/terms.js';
import { filled, HOLE } from '../expressions/jmespath.js';
import type { Names } from '../expressions/names.js';
import { Holes } from '../expressions/variables.js';
import { cannot } from '../refusal.js';
import { UNKNOWN_TYPE } from '../values/field-type.js';
import { isNumber } from '../values/measures.js';
import { constant, constantOf, isConstant, type Value, valueOr } from '../values/value.js';
import { ensured, patchOperation, type PatchPlace, placeWithin, removal } from './place.js';

/* `patchesJson6902`. A classic rule creates missing parents, skips a missing `remove` and fails a missing `replace`. A CEL policy does none of these. */

/** A `foreach` that the patch is inside. */
export interface OpenLoop {
  readonly list: Value;
  readonly element: Value;
  readonly index: Value;
  readonly isDescending: boolean;
}

const isIndexStep = (step: Value): boolean => isNumber(step) || (isConstant(step) && constantOf(step) === '-');

function stepsOf(pointer: unknown, holes: Holes): Value[] {
  if (typeof pointer !== 'string' || !pointer.startsWith('/'))
    return cannot(`the path ${textOf(pointer)}`, 'It is no JSON pointer to a field.');
  return pointer
    .split('/')
    .slice(1)
    .map((step) => {
      if (/^-?\d+$/.test(step)) return constant(Number(step));
      const value = holes.valueOf(step.replaceAll('~1', '/').replaceAll('~0', '~'));
      return isConstant(value) || isNumber(value)
        ? value
        : cannot(`a variable in the path ${pointer.replace(HOLE, '…')}`, 'Only an index is converted there.');
    });
}

/** The variables of a patch are filled in before it is read as YAML, where a bare text can turn into anything. */
function parsed(text: string, holes: Holes): JsonRecord[] {
  const punched = holes.punch(text);
  for (const [, number] of punched.matchAll(/(?:^|[:-]\s+)__hole(\d+)__\s*$/gm)) {
    const { kind, isName } = holes.holes[Number(number)]?.type ?? UNKNOWN_TYPE;
    if (kind === 'string' && !isName)
      cannot(
        'a variable without quotes in a JSON patch',
        'What YAML reads it as depends on its text. Put it in quotes.',
      );
    holes.whole.add(Number(number));
  }
  const [operations] = parseYaml(punched);
  return Array.isArray(operations) ? asRecords(operations) : cannot('patchesJson6902', 'It is no list of operations.');
}

function documentCel(document: unknown, holes: Holes): Cel {
  if (Array.isArray(document)) return listOf(document.map((item) => documentCel(item, holes)));
  if (isRecord(document))
    return mapOf(Object.entries(document).map(([key, value]) => [filled(key, holes).cel, documentCel(value, holes)]));
  return typeof document === 'string' ? valueOr(filled(document, holes), null) : literal(document ?? null);
}

export function jsonPatches(
  names: Names,
  text: string,
  root: PatchPlace,
  loops: readonly OpenLoop[],
): { patches: Cel; error: Cel } {
  const holes = new Holes(names);
  const [created, changed] = [new Set<string>(), new Set<string>()];
  const unreplaced: Cel[] = [];
  const within = (place: PatchPlace, step: Value): PatchPlace => {
    const open = loops.find(({ index }) => index.cel.key === step.cel.key);
    const inner = placeWithin(place, step);
    if (!open) return inner;
    const isItsList = [place.value.cel, valueOr(place.value, [])].some(({ key }) =>
      includesNode(open.list.cel, (part) => part.key === key),
    );
    return isItsList
      ? { ...inner, value: open.element }
      : cannot('elementIndex in the path of another list', 'It is not converted.');
  };
  const patches = parsed(text, holes).map(({ op, path, value }) => {
    const steps = stepsOf(path, holes);
    const lastLoop = steps.findLastIndex((step) => loops.some(({ index }) => index.cel.key === step.cel.key));
    const places = steps.reduce((all, step) => [...all, within(all.at(-1) ?? root, step)], [root]).slice(1);
    const [last = root, lastStep = constant('')] = [places.at(-1), steps.at(-1)];
    const isAppended = op === 'add' && ['-', -1].includes(constantOf(lastStep) as string);
    if (places.some((place) => changed.has(place.path.key)) || (op !== 'add' && created.has(last.path.key)))
      cannot(`the path ${textOf(path)}`, 'An earlier operation of the patch changes it. Give each a rule of its own.');
    if (!isAppended) changed.add((isIndexStep(lastStep) ? (places.at(-2) ?? root) : last).path.key);
    if (op === 'replace') {
      if (!isIndexStep(lastStep)) unreplaced.push(not(last.value.present));
      return patchOperation(op, last.path, documentCel(value, holes));
    }
    if (op === 'remove') {
      if (loops.length > 0 && isIndexStep(lastStep) && !loops.at(-1)?.isDescending)
        cannot('remove in a foreach', 'The later items move up meanwhile. Set order: Descending.');
      return removal(last);
    }
    if (op !== 'add') return cannot(`op: ${textOf(op)}`, 'Only add, replace and remove are converted.');
    const parents = places.slice(0, -1).map((place, depth) => {
      if (depth <= lastLoop || created.has(place.path.key) || isTrue(place.value.present)) return EMPTY_LIST;
      if (loops.length > 0 && lastLoop === -1)
        cannot(`the path ${textOf(path)}`, 'Each element would create its parents anew.');
      created.add(place.path.key);
      const [step = lastStep, next = lastStep] = steps.slice(depth);
      const target =
        constantOf(step) === -1 ? { ...place, path: concatText((places[depth - 1] ?? root).path, '/-') } : place;
      return ensured(target, isIndexStep(next) ? [] : {});
    });
    if (isIndexStep(lastStep))
      names.origin.notes.add('It adds an item to a list, so while both policies are there, both add one.');
    const target = isAppended ? concatText((places.at(-2) ?? root).path, '/-') : last.path;
    return concatLists(...parents, patchOperation(op, target, documentCel(value, holes)));
  });
  return { patches: concatLists(...patches), error: or(holes.error, ...unreplaced) };
}
