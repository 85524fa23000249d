import { sortedKeys } from '../../formats/canonical-json.js';
import { asRecord, at, isNumeric, isRecord, type JsonRecord } from '../../runtime/json.js';
import { matchesWildcard, spend } from '../limits.js';
import { parseGoDuration } from '../values/duration.js';
import { isGlob } from '../values/glob.js';
import { parseNumber } from '../values/number.js';
import { compare, compareQuantities } from '../values/quantity.js';
import { withValueAt } from '../values/record.js';
import { satisfiesSign } from '../values/semver.js';
import { textOf } from '../values/text.js';

export interface Anchor {
  /** Empty for a condition, `<` global, `+` add if absent, `=` if present, `X` absent, `^` in some item. */
  readonly sign: string;
  readonly key: string;
}

export function parseAnchor(text: string): Anchor | undefined {
  const [, sign = '', key] = /^([+<=X^]?)\((.+)\)$/.exec(text.trim()) ?? [];
  return key === undefined ? undefined : { sign, key };
}

export function durationOf(value: unknown): bigint | undefined {
  return typeof value === 'string' && value.length < 100 ? parseGoDuration(value) : undefined;
}

/** `1-10`, `1Gi-2Gi`, or `1!-10` for everything outside. */
export function parseRange(text: string): { low: string; high: string; outside: boolean } | undefined {
  const [, low, not, high] =
    (text.length < 200 && /^([-+]?\d+(?:\.\d+)?[a-zA-Z]*)(!?)-([-+]?\d+(?:\.\d+)?[a-zA-Z]*)$/.exec(text)) || [];
  return low && high ? { low, high, outside: not === '!' } : undefined;
}

function satisfiesTerm(value: unknown, term: string): boolean {
  const range = parseRange(term);
  if (range?.outside) return satisfiesTerm(value, `<${range.low}`) || satisfiesTerm(value, `>${range.high}`);
  if (range) return satisfiesTerm(value, `>=${range.low}`) && satisfiesTerm(value, `<=${range.high}`);
  if (typeof value === 'object' && value !== null) return false;
  const sign = (term.length > 1 && /^(?:[<>]=?|!)/.exec(term)?.[0]) || '';
  const operand = term.slice(sign.length).trim();
  const text = textOf(value ?? 0);
  const [left, right] = [durationOf(text), durationOf(operand)];
  const order = left !== undefined && right !== undefined ? compare(left, right) : compareQuantities(text, operand);
  if (order !== undefined) return satisfiesSign(sign, order);
  return (value ?? null) !== null && (sign === '' || sign === '!') && matchesWildcard(operand, text) === (sign === '');
}

/** A string pattern has wildcards, comparisons and ranges, joined by `&` and `|`. */
export function satisfiesScalar(value: unknown, pattern: unknown): boolean {
  if (value === pattern) return true;
  if (pattern === null) return !value;
  if (isNumeric(pattern)) return typeof value === 'string' && parseNumber(value) === pattern;
  if (typeof pattern !== 'string') return false;
  return pattern.split('|').some((terms) => terms.split('&').every((term) => satisfiesTerm(value, term.trim())));
}

/** `skip` means that a condition in the pattern does not hold, so the pattern does not apply. */
export type PatternResult = 'pass' | 'fail' | 'skip';

/**
 * Kyverno tells two skips apart. `unmet` comes straight from a condition, and skips the map that holds it whatever its
 * other anchors say. `skip` sums up a nested map or list, and gives way to a sibling anchor that applies.
 */
type Outcome = PatternResult | 'unmet';

/** The anchors that are judged before a map's other keys. A global one goes with those. */
const LEADING_SIGNS = ['', '=', 'X', '^'];

export function hasAnchor(pattern: unknown, signs: readonly string[]): boolean {
  spend();
  if (Array.isArray(pattern)) return pattern.some((item) => hasAnchor(item, signs));
  return Object.entries(asRecord(pattern)).some(
    ([key, value]) => signs.includes(parseAnchor(key)?.sign ?? 'none') || hasAnchor(value, signs),
  );
}

/** Only the keys of labels and annotations may have wildcards. Each stands for the first key that fits it. */
function withActualKeys(object: JsonRecord, pattern: JsonRecord): JsonRecord {
  const writtenAs = (holder: unknown, name: string): string =>
    sortedKeys(asRecord(holder)).find((key) => (parseAnchor(key)?.key ?? key) === name) ?? name;
  if (!isRecord(object.metadata)) return pattern;
  const metadata = writtenAs(pattern, 'metadata');
  let result = pattern;
  for (const field of ['labels', 'annotations']) {
    const path = [metadata, writtenAs(at(pattern, metadata), field)];
    const [wanted, actual] = [at(pattern, ...path), object.metadata[field]];
    if (!isRecord(wanted) || !isRecord(actual)) continue;
    const entries = sortedKeys(wanted).map((written) => {
      const anchor = parseAnchor(written);
      const key = anchor?.key ?? written;
      const found = isGlob(key) ? sortedKeys(actual).find((name) => matchesWildcard(key, name)) : undefined;
      return [found === undefined ? written : anchor ? `${anchor.sign}(${found})` : found, wanted[written]] as const;
    });
    result = withValueAt(result, path, Object.fromEntries(entries));
  }
  return result;
}

function judgeField(object: JsonRecord, written: string, pattern: unknown): Outcome {
  const anchor = parseAnchor(written);
  if (!anchor || anchor.sign === '+') {
    const value = at(object, written) ?? null;
    return pattern === '*' ? (value === null ? 'fail' : 'pass') : judgeValue(value, pattern);
  }
  const { sign, key } = anchor;
  const value = at(object, key);
  if (value === undefined) return sign === '' ? 'unmet' : 'pass';
  if (sign === 'X') return 'fail';
  if (sign === '^') {
    const found =
      Array.isArray(value) &&
      Array.isArray(pattern) &&
      pattern.every((wanted) => isRecord(wanted) && value.some((item) => judgeValue(item, wanted) === 'pass'));
    return found ? 'pass' : 'fail';
  }
  const outcome = judgeValue(value, pattern);
  return sign === '=' || outcome === 'pass' ? outcome : 'unmet';
}

/** The first key that does not pass decides, so the keys are taken in Kyverno's order and never as they are written. */
function judgeRecord(object: JsonRecord, written: JsonRecord): Outcome {
  const pattern = withActualKeys(object, written);
  const keys = sortedKeys(pattern);
  const isLeading = (key: string): boolean => LEADING_SIGNS.includes(parseAnchor(key)?.sign ?? 'none');
  const anchored = new Set<Outcome>();
  for (const key of keys.filter(isLeading)) {
    const outcome = judgeField(object, key, pattern[key]);
    if (outcome === 'unmet') return 'skip';
    if (outcome === 'fail') return 'fail';
    anchored.add(outcome);
  }
  if (anchored.has('skip') && !anchored.has('pass')) return 'skip';
  const [early, late]: [string[], string[]] = [[], []];
  for (const key of keys.filter((name) => !isLeading(name)))
    (parseAnchor(key)?.sign === '<' || hasAnchor(pattern[key], [...LEADING_SIGNS, '<']) ? early : late).push(key);
  for (const key of [...early.reverse(), ...late]) {
    const outcome = judgeField(object, key, pattern[key]);
    if (outcome !== 'pass') return outcome;
  }
  return 'pass';
}

function judgeValue(value: unknown, pattern: unknown): Outcome {
  spend();
  if (isRecord(pattern)) return isRecord(value) ? judgeRecord(value, pattern) : 'fail';
  if (!Array.isArray(pattern)) {
    return (Array.isArray(value) ? value : [value]).every((item) => satisfiesScalar(item, pattern)) ? 'pass' : 'fail';
  }
  if (!Array.isArray(value) || pattern.length === 0) return 'fail';
  const first: unknown = pattern[0];
  if (typeof first !== 'object' || first === null) return judgeValue(value, first);
  if (Array.isArray(first) && value.length < pattern.length) return 'fail';
  const outcomes = Array.isArray(first)
    ? pattern.map((wanted, index) => judgeValue(value[index], wanted))
    : value.map((item) => judgeValue(item, first));
  if (outcomes.includes('fail')) return 'fail';
  return outcomes.length > 0 && !outcomes.includes('pass') ? 'skip' : 'pass';
}

/** Compares a value with one of Kyverno's patterns. */
export function judge(value: unknown, pattern: unknown): PatternResult {
  const outcome = judgeValue(value, pattern);
  return outcome === 'unmet' ? 'skip' : outcome;
}
