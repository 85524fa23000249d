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

/** Undefined of a null key, which Kyverno finds neither equal nor unequal to anything. */
function equals(key: unknown, value: unknown): boolean | undefined {
  if (key === null) return undefined;
  if (isNumeric(key)) return numberOf(value) === key;
  if (typeof key !== 'string') return isDeepStrictEqual(key, value);
  const order = compareDurations(key, value) ?? compareQuantities(key, value);
  if (order !== undefined) return order === 0;
  if (typeof value !== 'string') return false;
  // No text that reads as a quantity equals one that does not, though it may fit it as a pattern.
  return !parseQuantity(key) && matchesWildcard(value, key);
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

/** The set that a text stands for: a JSON list of texts, or else itself. Other JSON, such as `5`, is no set. */
export function membersOfText(text: string, needsJson: boolean): string[] | undefined {
  let members: unknown;
  try {
    members = readJson(text) ?? [];
  } catch {
    return needsJson ? undefined : [text];
  }
  return Array.isArray(members) && members.every((each) => typeof each === 'string') ? members : undefined;
}

/** `In` and `NotIn`, which are older, take no plain text for a set. */
export const needsJsonSet = (name: string): boolean => /^(not)?in$/i.test(name);

/** Beside a list, `AnyIn` and `AnyNotIn` take a number or a boolean for a set of one. */
export const takesScalarSet = (name: string): boolean => /^any/i.test(name);

function inSet(name: string, quantifier: 'some' | 'every', wanted: boolean): [string, Operator] {
  const operator: Operator = (key, value) => {
    const isList = Array.isArray(key);
    if (typeof key === 'object' && !isList) return false;
    const keys = (isList ? key : [key]).map(textOf);
    const among = (has: (key: string) => boolean): boolean => keys[quantifier]((each) => has(each) === wanted);
    let members: unknown = isList && typeof value !== 'object' && takesScalarSet(name) ? [value] : value;
    if (typeof value === 'string') {
      if (parseRange(value)) return among(compileScalar(value));
      const [first = ''] = keys;
      if (isList ? keys.length === 1 && first === value : matchesWildcard(value, first)) return wanted;
      const texts = (members = membersOfText(value, needsJsonSet(name)));
      if (texts && !isList) return texts.includes(first) === wanted;
    }
    if (!Array.isArray(members)) return false;
    const texts = members.map(textOf);
    return among((each) => texts.some((member) => matchesWildcard(member, each) || matchesWildcard(each, member)));
  };
  return [name, operator];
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
  inSet('in', 'every', true),
  inSet('allin', 'every', true),
  inSet('anyin', 'some', true),
  inSet('notin', 'some', false),
  inSet('anynotin', 'some', false),
  inSet('allnotin', 'every', false),
]);

export function applyOperator(name: string, key: unknown, value: unknown): boolean {
  const operator = OPERATORS.get(name.toLowerCase());
  if (!operator) throw new PolicyError(`"${name}" is not an operator`);
  return operator(key ?? null, value ?? null);
}
