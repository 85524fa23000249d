import { asArray } from '../../../runtime/json.js';
import { and, assuming, choose, loop, not, or } from '../cel/logic.js';
import { binding, type Cel, EMPTY_LIST, FALSE, isFalse, isTrue, literal, named, TRUE } from '../cel/node.js';
import { concatLists, invokeOn, listOf, select } from '../cel/terms.js';
import { eitherType, fieldTypeOf, itemTypeOf, listType, NAME } from './field-type.js';
import {
  certain,
  computed,
  constant,
  constantOf,
  isConstant,
  type Items,
  singularOf,
  type Value,
  valueOr,
} from './value.js';

export const oneItem = (value: Value, when: Cel = TRUE): Items => ({ kind: 'one', value, when });
export const joinedItems = (parts: readonly Items[]): Items => ({ kind: 'parts', parts });

/** The items of a list. Anything else has none. */
export function itemsOf(value: Value): Items {
  const { items, cases, type, name } = value;
  if (cases) return joinedItems([onlyIf(cases.when, itemsOf(cases.yes)), onlyIf(not(cases.when), itemsOf(cases.no))]);
  if (items) return items;
  if (isConstant(value)) return joinedItems(asArray(constantOf(value)).map((item) => oneItem(constant(item))));
  if (type.kind !== 'array' && type.kind !== 'unknown') return joinedItems([]);
  return { kind: 'each', over: valueOr(value, []), item: itemTypeOf(type), name: singularOf(name) };
}

/** The items of a list, or else the value itself unless it is null. */
export function itemsOrItself(value: Value): Items {
  const { cases, type, present, name } = value;
  if (cases)
    return joinedItems([
      onlyIf(cases.when, itemsOrItself(cases.yes)),
      onlyIf(not(cases.when), itemsOrItself(cases.no)),
    ]);
  if (type.kind === 'array') return itemsOf(value);
  if (type.kind !== 'unknown') return oneItem(certain(value), present);
  const over = invokeOn(listOf([valueOr(value, [])]), 'flatten');
  return { kind: 'each', over, item: { kind: 'scalar' }, name: /s$/.test(name) ? singularOf(name) : name };
}

export function onlyIf(condition: Cel, items: Items): Items {
  if (items.kind === 'one') return { ...items, when: and(condition, items.when) };
  if (items.kind === 'parts') return joinedItems(items.parts.map((part) => onlyIf(condition, part)));
  return { ...items, over: choose(condition, items.over, items.isMap ? literal({}) : EMPTY_LIST) };
}

export function flatMapItems(items: Items, map: (item: Value) => Items): Items {
  if (items.kind === 'one') return isFalse(items.when) ? joinedItems([]) : onlyIf(items.when, map(items.value));
  if (items.kind === 'parts') return joinedItems(items.parts.map((part) => flatMapItems(part, map)));
  const { next } = items;
  return { ...items, next: next ? (item) => flatMapItems(next(item), map) : map };
}

type Loop = Extract<Items, { kind: 'each' }>;

function inside<T>({ name, item, next = oneItem }: Loop, write: (inner: Items, variable: Cel) => T): T {
  return binding(name, (variable) => write(next(computed(variable, item, name)), variable));
}

export function someItem(items: Items, test: (item: Value) => Cel): Cel {
  if (items.kind === 'one') return isFalse(items.when) ? FALSE : and(items.when, test(items.value));
  if (items.kind === 'parts') return or(...items.parts.map((part) => someItem(part, test)));
  return inside(items, (inner, { name }) => loop('exists', [name], items.over, [someItem(inner, test)]));
}

export const everyItem = (items: Items, test: (item: Value) => Cel): Cel =>
  not(someItem(items, (item) => not(test(item))));

export function listCel(items: Items): Cel {
  if (items.kind === 'one') return choose(items.when, listOf([valueOr(items.value, null)]), EMPTY_LIST);
  if (items.kind === 'parts') return concatLists(...items.parts.map(listCel));
  return inside(items, (inner, variable) => {
    const over = (macro: string, list: Cel, body: Cel): Cel => loop(macro, [variable.name], list, [body]);
    if (inner.kind !== 'one') return invokeOn(over('map', items.over, listCel(inner)), 'flatten');
    const [kept, item] = [over('filter', items.over, inner.when), assuming(inner.when, valueOr(inner.value, null))];
    return item.key === variable.key && !(items.isMap && kept === items.over) ? kept : over('map', kept, item);
  });
}

/** One of the items, for its type and name. */
function samplesOf(items: Items): Value[] {
  if (items.kind === 'one') return [items.value];
  return items.kind === 'parts' ? items.parts.flatMap(samplesOf) : inside(items, samplesOf);
}

export function listValue(items: Items, present: Cel = TRUE, error: Cel = FALSE): Value {
  const samples = samplesOf(items);
  const item = samples.length > 0 ? eitherType(samples.map(({ type }) => type)) : { kind: 'null' as const };
  const name = `${samples[0]?.name ?? 'item'}s`.replace(/ss$/, 's');
  return { type: listType(item), name, cel: listCel(items), present, missing: FALSE, error, items, isPath: true };
}

/** Lists that follow one another become one loop. */
export function asOneLoop(items: Items): Items {
  const loops = items.kind === 'parts' ? items.parts.filter((part) => part.kind === 'each') : [];
  const [first] = loops;
  const isPlain =
    items.kind === 'parts' && loops.length === items.parts.length && !loops.some(({ next, isMap }) => next ?? isMap);
  if (!first || !isPlain) return items;
  const name = loops.every((each) => each.name === first.name) ? first.name : 'item';
  return {
    ...first,
    name,
    over: concatLists(...loops.map(({ over }) => over)),
    item: eitherType(loops.map(({ item }) => item)),
  };
}

export const keysOf = (map: Value): Items => ({
  kind: 'each',
  over: valueOr(map, {}),
  isMap: true,
  item: NAME,
  name: 'key',
});

export const valuesOf = (map: Value): Items =>
  flatMapItems(keysOf(map), (key) =>
    oneItem(computed(select(certain(map).cel, key.cel), fieldTypeOf(map.type, undefined).type)),
  );

/** Gives it a name among the policy's variables. */
export function namedValue(name: string, value: Value): Value {
  if (value.cases ?? value.fields) return value;
  const { type, present } = value;
  if (type.kind === 'array' && value.items) {
    const cel = named(name, value.cel);
    return {
      ...value,
      name,
      cel,
      items: { kind: 'each', over: cel, item: itemTypeOf(type), name: singularOf(value.name) },
    };
  }
  const cel = named(name, value.cel);
  return cel === value.cel ? value : { ...value, name, cel, isPath: isTrue(present) };
}
