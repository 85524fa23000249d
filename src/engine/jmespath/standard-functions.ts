import { isDeepStrictEqual } from 'node:util';
import { compareText } from '../../formats/canonical-json.js';
import { isNumeric, isRecord } from '../../runtime/json.js';
import { checkLength, checkSize, LIMITS, spend } from '../limits.js';
import { parseNumber } from '../values/number.js';
import { compare } from '../values/quantity.js';
import { textOf } from '../values/text.js';
import { type JmesPathFunction, refuse, typed } from './signature.js';

/** A stable sort by keys that are all numbers or all strings. Strings go by their bytes, in no locale. */
function sorted(items: readonly unknown[], keys = items, direction = 1): unknown[] {
  if (!keys.every(isNumeric) && !keys.every((key) => typeof key === 'string'))
    refuse('the values are neither all numbers nor all strings');
  spend(items.length);
  const order = (a: unknown, b: unknown): number =>
    isNumeric(a) && isNumeric(b) ? compare(a, b) : compareText(String(a), String(b));
  return [...items.keys()].sort((a, b) => direction * order(keys[a], keys[b])).map((index) => items[index]);
}

/** Kyverno looks at no key of a list that has only one item. */
function sortedBy(items: readonly unknown[], keyOf: (item: unknown) => unknown, direction = 1): readonly unknown[] {
  return items.length < 2 ? items : sorted(items, items.map(keyOf), direction);
}

function typeOf(value: unknown): string {
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'array';
  return isNumeric(value) ? 'number' : typeof value;
}

const rounding = (round: (value: number) => number): JmesPathFunction =>
  typed(['number'], (value) => (typeof value === 'bigint' ? value : round(value)));

/** JMESPath's own functions, as Kyverno's Go library has them. `sum` is among Kyverno's. */
export const STANDARD_FUNCTIONS: Readonly<Record<string, JmesPathFunction>> = {
  abs: typed(['number'], (value) => (value < 0 ? -value : value)),
  avg: typed(['array'], (items) => {
    if (!items.every(isNumeric)) refuse('the values are not all numbers');
    return items.length === 0 ? null : items.reduce((sum: number, item) => sum + Number(item), 0) / items.length;
  }),
  ceil: rounding(Math.ceil),
  floor: rounding(Math.floor),
  contains: typed(['sequence', 'any'], (sequence, wanted) => {
    if (typeof sequence === 'string') return typeof wanted === 'string' && sequence.includes(wanted);
    // Values that share their parts can be small in memory and endless to compare.
    if (typeof wanted !== 'object') return sequence.includes(wanted);
    return checkSize(sequence, LIMITS.valueSize).some((item) => isDeepStrictEqual(item, wanted));
  }),
  starts_with: typed(['string', 'string'], (text, prefix) => text.startsWith(prefix)),
  ends_with: typed(['string', 'string'], (text, suffix) => text.endsWith(suffix)),
  join: typed(['string', 'array'], (separator, items) => {
    if (!items.every((item) => typeof item === 'string')) refuse('the values are not all strings');
    checkLength(items.reduce((length, item) => length + item.length + separator.length, -separator.length));
    return items.join(separator);
  }),
  keys: typed(['object'], (object) => Object.keys(object)),
  values: typed(['object'], (object) => Object.values(object)),
  length: typed(['any'], (value) => {
    if (typeof value === 'string') return Array.from(value).length;
    if (Array.isArray(value)) return value.length;
    return isRecord(value) ? Object.keys(value).length : refuse('argument 1 is not a string, an array or an object');
  }),
  map: typed(['expression', 'array'], (apply, items) => items.map(apply)),
  max: typed(['array'], (items) => sorted(items, items, -1)[0]),
  min: typed(['array'], (items) => sorted(items)[0]),
  max_by: typed(['array', 'expression'], (items, keyOf) => sortedBy(items, keyOf, -1)[0]),
  min_by: typed(['array', 'expression'], (items, keyOf) => sortedBy(items, keyOf)[0]),
  sort: typed(['array'], (items) => sorted(items)),
  sort_by: typed(['array', 'expression'], (items, keyOf) => sortedBy(items, keyOf)),
  merge: (objects) =>
    objects.length > 0 && objects.every(isRecord)
      ? Object.fromEntries(objects.flatMap((object) => Object.entries(object)))
      : refuse('it takes one or more objects'),
  not_null: (values) =>
    values.length > 0 ? values.find((value) => value !== null) : refuse('it takes one or more arguments'),
  reverse: typed(['sequence'], (sequence) =>
    typeof sequence === 'string' ? Array.from(sequence).reverse().join('') : sequence.toReversed(),
  ),
  to_array: typed(['any'], (value): unknown => (Array.isArray(value) ? value : [value])),
  to_number: typed(['any'], (value) =>
    typeof value === 'string' ? parseNumber(value) : isNumeric(value) ? value : null,
  ),
  to_string: typed(['any'], textOf),
  type: typed(['any'], typeOf),
};
