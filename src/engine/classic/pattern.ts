import { at, isRecord, type JsonRecord } from '../../kube/json.js';
import { parseGoDuration } from '../duration.js';
import { isGlob } from '../glob.js';
import { matchesWildcard, spend } from '../limits.js';
import { compare, compareQuantities } from '../values/quantity.js';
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
  if (typeof pattern === 'number') return typeof value === 'string' && value !== '' && Number(value) === pattern;
  if (typeof pattern !== 'string') return false;
  return pattern.split('|').some((terms) => terms.split('&').every((term) => satisfiesTerm(value, term.trim())));
}

/** `skip` means that a condition in the pattern does not hold, so the pattern does not apply. */
export type Verdict = 'pass' | 'fail' | 'skip';

function judgeAnchor(object: JsonRecord, { sign, key }: Anchor, pattern: unknown): Verdict {
  const value = at(object, key);
  if (value === undefined) return sign === '' ? 'skip' : 'pass';
  if (sign === 'X') return 'fail';
  if (sign === '^') {
    const found =
      Array.isArray(value) &&
      Array.isArray(pattern) &&
      pattern.every((wanted) => value.some((item) => judge(item, wanted) === 'pass'));
    return found ? 'pass' : 'fail';
  }
  const verdict = judge(value, pattern);
  return sign === '=' || verdict === 'pass' ? verdict : 'skip';
}

function judgeRecord(object: JsonRecord, pattern: JsonRecord): Verdict {
  const actualKey = (key: string): string =>
    (isGlob(key) ? Object.keys(object).find((name) => matchesWildcard(key, name)) : undefined) ?? key;
  const anchored: Verdict[] = [];
  const plain: Verdict[] = [];
  for (const [written, wanted] of Object.entries(pattern)) {
    const anchor = parseAnchor(written);
    if (anchor) anchored.push(judgeAnchor(object, { ...anchor, key: actualKey(anchor.key) }, wanted));
    else {
      const value = at(object, actualKey(written)) ?? null;
      plain.push(wanted === '*' ? (value === null ? 'fail' : 'pass') : judge(value, wanted));
    }
  }
  if (anchored.includes('skip')) return 'skip';
  return [...anchored, ...plain].find((verdict) => verdict !== 'pass') ?? 'pass';
}

/** Compares a value with one of Kyverno's patterns. */
export function judge(value: unknown, pattern: unknown): Verdict {
  spend();
  if (isRecord(pattern)) return isRecord(value) ? judgeRecord(value, pattern) : 'fail';
  if (!Array.isArray(pattern)) {
    return (Array.isArray(value) ? value : [value]).every((item) => satisfiesScalar(item, pattern)) ? 'pass' : 'fail';
  }
  if (!Array.isArray(value) || pattern.length === 0) return 'fail';
  const verdicts = Array.isArray(pattern[0])
    ? pattern.map((wanted, index) => judge(value[index], wanted))
    : value.map((item) => judge(item, pattern[0]));
  if (verdicts.includes('fail')) return 'fail';
  return verdicts.length > 0 && !verdicts.includes('pass') ? 'skip' : 'pass';
}
