import { isNumeric } from '../../runtime/json.js';
import { matchesWildcard, spend } from '../limits.js';
import { parseGoDuration } from '../values/duration.js';
import { parseNumber } from '../values/number.js';
import { compare, ONE, parseQuantity } from '../values/quantity.js';
import { satisfiesSign } from '../values/semver.js';
import { textOf } from '../values/text.js';

export function durationOf(value: unknown): bigint | undefined {
  return typeof value === 'string' && value.length < 100 ? parseGoDuration(value) : undefined;
}

/** `1-10`, `1Gi-2Gi`, or `1!-10` for everything outside. */
export function parseRange(text: string): { low: string; high: string; outside: boolean } | undefined {
  const [, low, not, high] =
    (text.length < 200 && /^([-+]?\d+(?:\.\d+)?[a-zA-Z]*)(!?)-([-+]?\d+(?:\.\d+)?[a-zA-Z]*)$/.exec(text)) || [];
  return low && high ? { low, high, outside: not === '!' } : undefined;
}

type Test = (value: unknown) => boolean;

function compileTerm(term: string): Test {
  const range = parseRange(term);
  if (range) {
    const [low, high] = range.outside ? ['<', '>'] : ['>=', '<='];
    const [first, second] = [compileTerm(low + range.low), compileTerm(high + range.high)];
    return range.outside ? (value) => first(value) || second(value) : (value) => first(value) && second(value);
  }
  const sign = (term.length > 1 && /^(?:[<>]=?|!)/.exec(term)?.[0]) || '';
  const operand = term.slice(sign.length).trim();
  const [duration, quantity] = [durationOf(operand), parseQuantity(operand)];
  return (value) => {
    if (typeof value === 'object' && value !== null) return false;
    if (quantity && Number.isSafeInteger(value))
      return satisfiesSign(sign, compare(BigInt(value as number) * ONE, quantity.nanos));
    const text = textOf(value ?? 0);
    const asDuration = duration === undefined ? undefined : durationOf(text);
    if (asDuration !== undefined) return satisfiesSign(sign, compare(asDuration, duration ?? 0n));
    const asQuantity = quantity && parseQuantity(text);
    if (asQuantity) return satisfiesSign(sign, compare(asQuantity.nanos, quantity.nanos));
    return (
      (value ?? null) !== null && (sign === '' || sign === '!') && matchesWildcard(operand, text) === (sign === '')
    );
  };
}

/** A string pattern has wildcards, comparisons and ranges, joined by `&` and `|`. */
export function compileScalar(pattern: unknown): Test {
  if (pattern === null) return (value) => !value;
  if (isNumeric(pattern))
    return (value) => value === pattern || (typeof value === 'string' && parseNumber(value) === pattern);
  if (typeof pattern !== 'string') return (value) => value === pattern;
  spend(pattern.length / 10);
  const choices = pattern.split('|').map((terms) => terms.split('&').map((term) => compileTerm(term.trim())));
  return (value) => value === pattern || choices.some((tests) => tests.every((test) => test(value)));
}
