import { textOf } from '../../values/text.js';
import { choose, overEntries } from '../cel/logic.js';
import { argOf, type Cel, EMPTY_LIST, isLiteral, literal } from '../cel/node.js';
import { concatText, invoke, invokeOn, listOf, mapOf } from '../cel/terms.js';
import { itemTypeOf } from '../values/field-type.js';
import { isNumber } from '../values/measures.js';
import { computed, fieldOf, singularOf, textCel, type Value, valueOr } from '../values/value.js';

/** A place in the object that is mutated. */
export interface PatchPlace {
  /** A JSON pointer. */
  readonly path: Cel;
  /** What is there before the mutation. */
  readonly value: Value;
}

export function placeWithin({ path, value }: PatchPlace, key: Value): PatchPlace {
  const text = textCel(key);
  const step = isLiteral(text)
    ? textOf(text.detail).replaceAll('~', '~0').replaceAll('/', '~1')
    : isNumber(key)
      ? text
      : invoke('jsonpatch.escapeKey', text);
  return { path: concatText(path, '/', step), value: fieldOf(value, key) };
}

/** A list of one operation. */
export function patchOperation(op: string, path: Cel, value?: Cel): Cel {
  const fields = Object.entries({ op: literal(op), path, ...(value ? { value } : {}) });
  return listOf([
    mapOf(
      fields.map(([key, cel]) => [literal(key), cel]),
      'JSONPatch',
    ),
  ]);
}

export const patchesIf = (condition: Cel, patches: Cel): Cel => choose(condition, patches, EMPTY_LIST);

/** A JSON patch cannot add to a map or a list that is not there. */
export const ensured = ({ path, value }: PatchPlace, empty: unknown): Cel =>
  choose(value.present, EMPTY_LIST, patchOperation('add', path, literal(empty)));

export const removal = ({ path, value }: PatchPlace): Cel => patchesIf(value.present, patchOperation('remove', path));

/** The patches for each item of a list, with its index. */
export function patchesForItems(list: Value, isDescending: boolean, write: (item: Value, index: Value) => Cel): Cel {
  const name = singularOf(list.name);
  const lists = overEntries(valueOr(list, []), 'transformList', ['index', name], (index, item) => [
    write(computed(item, itemTypeOf(list.type), name), computed(index, { kind: 'integer' }, 'index')),
  ]);
  if (isLiteral(lists) || argOf(lists, 1).key === EMPTY_LIST.key) return EMPTY_LIST;
  return invokeOn(isDescending ? invokeOn(lists, 'reverse') : lists, 'flatten');
}
