import {
  type CelFunc,
  celFunc,
  type CelList,
  celMap,
  celMethod,
  CelScalar,
  type CelValue,
  isCelList,
  isCelMap,
  isCelUint,
  listType,
  mapType,
} from '@bufbuild/cel';
import { checkLength, LIMITS, spend } from '../../limits.js';
import { PolicyError } from '../../plan/plan.js';
import { append, contentOf, listBuilder, mismatch, OPTIONAL, optionalOf, weightOf } from '../values.js';

const { BOOL, DYN } = CelScalar;
export const LIST = listType(DYN);
export const MAP = mapType(DYN, DYN);

function keyOf(value: CelValue | undefined): string | bigint | boolean {
  if (isCelUint(value)) return value.value;
  if (typeof value === 'number' && Number.isInteger(value)) return BigInt(value);
  if (typeof value === 'string' || typeof value === 'bigint' || typeof value === 'boolean') return value;
  throw mismatch('a key');
}

function select(operand: CelValue, key: CelValue, optional: boolean, quotable: boolean): CelValue {
  const holder = contentOf(operand);
  let found: CelValue | undefined;
  if (isCelMap(holder)) found = holder.get(keyOf(key));
  else if (isCelList(holder) && typeof key !== 'string') found = holder.get(Number(keyOf(key)));
  if (optional || OPTIONAL.is(operand)) return optionalOf(found);
  if (found === undefined)
    throw new PolicyError(quotable ? `no such key: ${String(keyOf(key))}` : 'no such key or index');
  return found;
}

function check(value: CelValue): CelValue {
  const weight = weightOf(value);
  checkLength(weight, isCelList(value) || isCelMap(value) ? LIMITS.valueSize : LIMITS.objectSize);
  spend(typeof value === 'string' ? 1 + weight / 1000 : 1);
  return value;
}

const isZero = (value: CelValue): boolean => (isCelList(value) || isCelMap(value) ? value.size === 0 : !value);

const unwrapAll = (list: CelList): CelValue[] => Array.from(list, contentOf).filter((item) => item !== undefined);

/** Optionals, and the helpers that `rewrite` calls. */
export const CORE_LIBRARY: CelFunc[] = [
  celFunc('@checked', [DYN], DYN, check),
  celFunc('@select', [DYN, DYN, BOOL, BOOL], DYN, select),
  celFunc('@orValue', [DYN, DYN], DYN, (optional, otherwise) => {
    const content = contentOf(optional);
    return content === undefined ? otherwise : content;
  }),
  celFunc('@builder', [], LIST, listBuilder),
  celFunc('@append', [LIST, DYN], LIST, append),
  celFunc('@pairs', [MAP], LIST, (map) => [...map]),
  celFunc('@pairs', [LIST], LIST, (list) => Array.from(list, (item, index) => [BigInt(index), item])),
  celFunc('@map', [LIST], MAP, (entries) => {
    const map = new Map<string | bigint | boolean, CelValue>();
    for (const entry of entries) {
      const [key, given = null, optional] = isCelList(entry) ? entry : [];
      const value = optional ? contentOf(given) : given;
      if (value !== undefined) map.set(keyOf(key), value);
    }
    return celMap(map);
  }),
  celFunc('@union', [LIST], MAP, (maps) => new Map([...maps].flatMap((map) => (isCelMap(map) ? [...map] : [])))),
  celFunc('_+_', [LIST, LIST], LIST, (a, b) => {
    spend((a.size + b.size) / 10);
    return [...a, ...b];
  }),
  // The library takes a key whose value is null for a missing one.
  celFunc('@in', [CelScalar.STRING, MAP], BOOL, (key, map) => map.get(key) !== undefined),
  celFunc('optional.of', [DYN], DYN, optionalOf),
  celFunc('optional.none', [], DYN, () => optionalOf(undefined)),
  celFunc('optional.ofNonZeroValue', [DYN], DYN, (value) => optionalOf(isZero(value) ? undefined : value)),
  celFunc('optional.unwrap', [LIST], LIST, unwrapAll),
  celMethod('unwrapOpt', LIST, [], LIST, function () {
    return unwrapAll(this);
  }),
  celMethod('hasValue', DYN, [], BOOL, function () {
    return contentOf(this) !== undefined;
  }),
  celMethod('value', DYN, [], DYN, function () {
    const content = contentOf(this);
    if (content === undefined) throw new PolicyError('an optional has no value');
    return content;
  }),
];
