import { isDeepStrictEqual } from 'node:util';
import { readJson } from '../../formats/json-text.js';
import { isNumeric } from '../../runtime/json.js';
import { matchesWildcard } from '../limits.js';
import { PolicyError } from '../plan/plan.js';
import { type Numeric, parseNumber } from '../values/number.js';
import { compare, compareQuantities, ONE, parseQuantity } from '../values/quantity.js';
import { parseVersion, satisfiesSign } from '../values/semver.js';
import { textOf } from '../values/text.js';
import { compileScalar, durationOf, parseRange } from './scalar-pattern.js';

type Operator = (key: unknown, value: unknown) => boolean;

function numberOf(value: unknown): Numeric | undefined {
  return isNumeric(value) ? value : typeof value === 'string' ? parseNumber(value) : undefined;
}

const nanosOf = (value: unknown): Numeric | undefined => {
  if (isNumeric(value)) return typeof value === 'bigint' ? value * ONE : value * 1e9;
  const nanos = value === '0' ? undefined : durationOf(value);
  return nanos === undefined ? undefined : Number(nanos);
};

function compareBy(read: (value: unknown) => Numeric | undefined, key: unknown, value: unknown): number | undefined {
  const [a, b] = [read(key), read(value)];
  return a === undefined || b === undefined ? undefined : compare(a, b);
}

/** Beside a duration, a number counts seconds. */
const compareDurations = (key: unknown, value: unknown): number | undefined => compareBy(nanosOf, key, value);

/** Undefined where Kyverno finds the two neither equal nor unequal. */
function equals(key: unknown, value: unknown): boolean | undefined {
  if (key === null) return undefined;
  if (isNumeric(key)) return numberOf(value) === key;
  if (typeof key !== 'string') return isDeepStrictEqual(key, value);
  const order = compareDurations(key, value) ?? compareQuantities(key, value);
  if (order !== undefined) return order === 0;
  if (typeof value !== 'string') return false;
  return parseQuantity(key) && value !== '' ? undefined : matchesWildcard(value, key);
}

function orderOf(key: unknown, value: unknown): number | undefined {
  const [a, b] = [parseVersion(key), parseVersion(value)];
  return (
    compareDurations(key, value) ??
    compareQuantities(key, value) ??
    compareBy(numberOf, key, value) ??
    (a && b && a.compare(b))
  );
}

function ordered(sign: string, order = orderOf): Operator {
  return (key, value) => {
    const result = order(key, value);
    return result !== undefined && satisfiesSign(sign, result);
  };
}

/** A set is a list, a JSON list in a string, a range, or one string. */
function membership(value: unknown): ((key: string) => boolean) | undefined {
  let members = value;
  if (typeof value === 'string') {
    if (parseRange(value)) return compileScalar(value);
    try {
      members = value.trimStart().startsWith('[') ? readJson(value) : [value];
    } catch {
      members = [value];
    }
  }
  if (!Array.isArray(members)) return undefined;
  const texts = members.map(textOf);
  return (key) => texts.some((member) => matchesWildcard(member, key) || matchesWildcard(key, member));
}

function inSet(quantifier: 'some' | 'every', wanted: boolean): Operator {
  return (key, value) => {
    const has = membership(value);
    if (!has || (typeof key === 'object' && !Array.isArray(key))) return false;
    return (Array.isArray(key) ? key : [key])[quantifier]((item) => has(textOf(item)) === wanted);
  };
}

const COMPARISONS = { greaterthan: '>', greaterthanorequals: '>=', lessthan: '<', lessthanorequals: '<=' };

const OPERATORS = new Map<string, Operator>([
  ...['equal', 'equals'].flatMap((name): [string, Operator][] => [
    [name, (key, value) => equals(key, value) === true],
    [`not${name}`, (key, value) => equals(key, value) === false],
  ]),
  ...Object.entries(COMPARISONS).flatMap(([name, sign]): [string, Operator][] => [
    [name, ordered(sign)],
    [`duration${name}`, ordered(sign, compareDurations)],
  ]),
  ['in', inSet('every', true)],
  ['allin', inSet('every', true)],
  ['anyin', inSet('some', true)],
  ['notin', inSet('some', false)],
  ['anynotin', inSet('some', false)],
  ['allnotin', inSet('every', false)],
]);

export function applyOperator(name: string, key: unknown, value: unknown): boolean {
  const operator = OPERATORS.get(name.toLowerCase());
  if (!operator) throw new PolicyError(`"${name}" is not an operator`);
  return operator(key ?? null, value ?? null);
}
