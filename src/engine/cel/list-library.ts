import {
  celEnv,
  type CelFunc,
  celFunc,
  type CelList,
  CelScalar,
  type CelValue,
  isCelList,
  parse,
  plan,
} from '@bufbuild/cel';
import { spend } from '../limits.js';
import { PolicyError } from '../plan.js';
import { compare } from '../values/quantity.js';
import { LIST } from './core-library.js';
import { method } from './method.js';
import { mismatch, optionalOf, weightOf } from './values.js';

const { BOOL, DOUBLE, DYN, INT } = CelScalar;
const equality = plan(celEnv(), parse('a == b'));

function equal(a: CelValue, b: CelValue): boolean {
  spend(1 + Math.min(weightOf(a), weightOf(b)) / 100);
  return typeof a === 'string' ? a === b : equality({ a, b }) === true;
}

function numeric(value: CelValue): bigint | number {
  if (typeof value === 'bigint' || typeof value === 'number') return value;
  throw mismatch('a number');
}

function order(a: CelValue, b: CelValue): number {
  spend(0.1);
  return typeof a === 'string' && typeof b === 'string' ? compare(a, b) : compare(numeric(a), numeric(b));
}

function extreme(values: Iterable<CelValue>, index: 0 | -1): CelValue {
  const found = [...values].sort(order).at(index);
  if (found === undefined) throw new PolicyError('an empty list has no least or greatest item');
  return found;
}

function flatten(list: CelList, depth: bigint): CelValue[] {
  spend(list.size / 10);
  return [...list].flatMap((item) => (isCelList(item) && depth > 0n ? flatten(item, depth - 1n) : [item]));
}

const has = (list: CelList, wanted: CelValue): boolean => [...list].some((item) => equal(item, wanted));
const includes = (list: CelList, others: CelList): boolean => [...others].every((item) => has(list, item));

/** Kubernetes' list library, and cel-go's for lists, sets and mathematics. */
export const LIST_LIBRARY: CelFunc[] = [
  method('indexOf', LIST, [DYN], (list, wanted) => BigInt([...list].findIndex((item) => equal(item, wanted)))),
  method('lastIndexOf', LIST, [DYN], (list, wanted) => BigInt([...list].findLastIndex((item) => equal(item, wanted)))),
  method('min', LIST, [], (list) => extreme(list, 0)),
  method('max', LIST, [], (list) => extreme(list, -1)),
  method('sum', LIST, [], (list) =>
    Array.from(list, numeric).reduce(
      (a, b) => (typeof a === 'bigint' && typeof b === 'bigint' ? a + b : Number(a) + Number(b)),
      0n,
    ),
  ),
  method('isSorted', LIST, [], (list) => [...list].every((item, i) => order(list.get(i - 1) ?? item, item) <= 0)),
  method('sort', LIST, [], (list) => [...list].sort(order)),
  method('reverse', LIST, [], (list) => [...list].reverse()),
  method('distinct', LIST, [], (list) =>
    [...list].filter((item, i, all) => all.findIndex((other) => equal(item, other)) === i),
  ),
  method('flatten', LIST, [], (list) => flatten(list, 1n)),
  method('flatten', LIST, [INT], flatten),
  method('first', LIST, [], (list) => optionalOf(list.get(0))),
  method('last', LIST, [], (list) => optionalOf(list.get(list.size - 1))),
  method('slice', LIST, [INT, INT], (list, start, end) => {
    if (start < 0n || start > end || end > list.size) throw new PolicyError('a slice is out of range');
    return [...list].slice(Number(start), Number(end));
  }),
  celFunc('@sortBy', [LIST, LIST], LIST, (list, keys) =>
    Array.from(list, (item, index) => ({ item, key: keys.get(index) ?? null }))
      .sort((a, b) => order(a.key, b.key))
      .map(({ item }) => item),
  ),
  celFunc('lists.range', [INT], LIST, (count) => {
    spend(Math.max(Number(count), 0) * 5);
    return Array.from({ length: Number(count) }, (_, index) => BigInt(index));
  }),
  celFunc('sets.contains', [LIST, LIST], BOOL, includes),
  celFunc('sets.equivalent', [LIST, LIST], BOOL, (a, b) => includes(a, b) && includes(b, a)),
  celFunc('sets.intersects', [LIST, LIST], BOOL, (a, b) => [...a].some((item) => has(b, item))),
  ...(
    [
      ['least', 0],
      ['greatest', -1],
    ] as const
  ).flatMap(([name, index]) => [
    celFunc(`math.${name}`, [LIST], DYN, (list) => extreme(list, index)),
    ...[2, 3, 4].map((count) =>
      celFunc(`math.${name}`, Array<typeof DYN>(count).fill(DYN), DYN, (...values) => extreme(values, index)),
    ),
  ]),
  ...(['ceil', 'floor', 'trunc', 'abs'] as const).map((name) =>
    celFunc(`math.${name}`, [DOUBLE], DOUBLE, (value) => Math[name](value)),
  ),
  celFunc('math.round', [DOUBLE], DOUBLE, (value) => Math.sign(value) * Math.round(Math.abs(value))),
  celFunc('math.abs', [INT], INT, (value) => (value < 0n ? -value : value)),
];
