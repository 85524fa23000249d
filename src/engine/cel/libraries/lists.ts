import {
  celEnv,
  type CelFunc,
  celFunc,
  type CelList,
  CelScalar,
  type CelValue,
  isCelError,
  isCelList,
  parse,
  plan,
} from '@bufbuild/cel';
import { compareText } from '../../../formats/canonical-json.js';
import { isNumeric } from '../../../runtime/json.js';
import { spend } from '../../limits.js';
import { PolicyError } from '../../plan/plan.js';
import { compare } from '../../values/quantity.js';
import { mismatch, optionalOf, weightOf } from '../values.js';
import { LIST } from './core.js';
import { method } from './method.js';

const { BOOL, DYN, INT } = CelScalar;
const equality = plan(celEnv(), parse('a == b'));
const less = plan(celEnv(), parse('a < b'));
const addition = plan(celEnv(), parse('a + b'));

function equal(a: CelValue, b: CelValue): boolean {
  spend(1 + Math.min(weightOf(a), weightOf(b)) / 100);
  return typeof a === 'string' ? a === b : equality({ a, b }) === true;
}

function order(a: CelValue, b: CelValue): number {
  spend(0.1);
  if (typeof a === 'string' && typeof b === 'string') return compareText(a, b);
  if (isNumeric(a) && isNumeric(b)) return compare(a, b);
  const isLess = less({ a, b });
  if (typeof isLess !== 'boolean') throw mismatch('one that has an order');
  return isLess ? -1 : less({ a: b, b: a }) === true ? 1 : 0;
}

function add(a: CelValue, b: CelValue): CelValue {
  spend(0.1);
  const sum = typeof a === 'string' || isCelList(a) ? undefined : addition({ a, b });
  if (sum === undefined || isCelError(sum)) throw mismatch('one that can be added to the sum');
  return sum;
}

function extreme(values: Iterable<CelValue>, index: 0 | -1): CelValue {
  const found = [...values].sort(order).at(index);
  if (found === undefined) throw new PolicyError('an empty list has no least or greatest item');
  return found;
}

function flatten(list: CelList, depth: bigint): CelValue[] {
  if (depth < 0n) throw new PolicyError('a depth is negative');
  spend(list.size / 10);
  return [...list].flatMap((item) => (isCelList(item) && depth > 0n ? flatten(item, depth - 1n) : [item]));
}

const has = (list: CelList, wanted: CelValue): boolean => [...list].some((item) => equal(item, wanted));
const includes = (list: CelList, others: CelList): boolean => [...others].every((item) => has(list, item));

/** Kubernetes' list library, and cel-go's for lists and sets. */
export const LIST_LIBRARY: CelFunc[] = [
  method('indexOf', LIST, [DYN], (list, wanted) => BigInt([...list].findIndex((item) => equal(item, wanted)))),
  method('lastIndexOf', LIST, [DYN], (list, wanted) => BigInt([...list].findLastIndex((item) => equal(item, wanted)))),
  method('min', LIST, [], (list) => extreme(list, 0)),
  method('max', LIST, [], (list) => extreme(list, -1)),
  method('sum', LIST, [], (list) => (list.size === 0 ? 0n : [...list].reduce(add))),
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
    if (count < 0n) throw new PolicyError('a range is negative');
    spend(Number(count) * 5);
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
  ).map(([name, index]) =>
    celFunc(`math.${name}`, [DYN], DYN, (given) => extreme(isCelList(given) ? given : [given], index)),
  ),
];
