import { sortedKeys } from '../../formats/canonical-json.js';
import { asRecord, at, isRecord, type JsonRecord } from '../../runtime/json.js';
import { memoized } from '../../runtime/memoized.js';
import { matchesWildcard, spend } from '../limits.js';
import { isGlob } from '../values/glob.js';
import { goText, goTypeOf } from '../values/go-format.js';
import { withValueAt } from '../values/record.js';
import { compileScalar } from './scalar-pattern.js';

export interface Anchor {
  /** Empty for a condition, `<` global, `+` add if absent, `=` if present, `X` absent, `^` in some item. */
  readonly sign: string;
  readonly key: string;
}

export function parseAnchor(text: string): Anchor | undefined {
  const [, sign = '', key] = /^([+<=X^]?)\((.+)\)$/.exec(text.trim()) ?? [];
  return key === undefined ? undefined : { sign, key };
}

export function hasAnchor(pattern: unknown, signs: readonly string[]): boolean {
  spend();
  if (Array.isArray(pattern)) return pattern.some((item) => hasAnchor(item, signs));
  return Object.entries(asRecord(pattern)).some(
    ([key, value]) => signs.includes(parseAnchor(key)?.sign ?? 'none') || hasAnchor(value, signs),
  );
}

/** Only the keys of labels and annotations may have wildcards. Kyverno tests one of the keys that fit, at random, so this takes one that fails if it can. */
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
      const fitting = isGlob(key) ? sortedKeys(actual).filter((name) => matchesWildcard(key, name)) : [];
      const found = fitting.find((name) => !compileScalar(wanted[written])(actual[name])) ?? fitting[0];
      return [found === undefined ? written : anchor ? `${anchor.sign}(${found})` : found, wanted[written]] as const;
    });
    if (entries.some(([key]) => !Object.hasOwn(wanted, key)))
      result = withValueAt(result, path, Object.fromEntries(entries));
  }
  return result;
}

function hasWildKeys(pattern: JsonRecord): boolean {
  const under = (holder: unknown, names: readonly string[]): unknown[] =>
    Object.entries(asRecord(holder)).flatMap(([key, value]) =>
      names.includes(parseAnchor(key)?.key ?? key) ? [value] : [],
    );
  return under(pattern, ['metadata'])
    .flatMap((metadata) => under(metadata, ['labels', 'annotations']))
    .some((map) => Object.keys(asRecord(map)).some(isGlob));
}

/**
 * Why a value does not pass. Kyverno tells two skips apart. `unmet` comes straight from a condition, and skips the map
 * that holds it whatever its other anchors say. `skip` sums up a nested map or list, and gives way to a sibling anchor
 * that applies.
 */
interface Miss {
  readonly kind: 'fail' | 'negated' | 'unmet' | 'skip';
  readonly path: string;
  /** As Kyverno words it. Most misses never need it. */
  readonly why: () => string;
}

/** For each condition and existence anchor that was reached, whether any map had its key. */
type AnchorKeys = Map<string, boolean>;

type Matcher = (value: unknown, path: string, anchorKeys: AnchorKeys) => Miss | undefined;
type FieldMatcher = (object: JsonRecord, path: string, anchorKeys: AnchorKeys) => Miss | undefined;

/** The anchors that are judged before a map's other keys. A global one goes with those. */
const LEADING_SIGNS = ['', '=', 'X', '^'];

const fail = (path: string, why: () => string): Miss => ({ kind: 'fail', path, why });
const isSkip = ({ kind }: Miss): boolean => kind === 'skip' || kind === 'unmet';
const skipped = (path: string, misses: readonly Miss[]): Miss => ({
  kind: 'skip',
  path,
  why: () => misses.map(({ why }) => why()).join('; '),
});
const own = (object: JsonRecord, key: string): unknown => (Object.hasOwn(object, key) ? object[key] : undefined);

function compileExistence(key: string, pattern: unknown): FieldMatcher {
  const wanted = Array.isArray(pattern) && pattern.every(isRecord) ? pattern.map(compile) : undefined;
  return (object, outer, anchorKeys) => {
    const [value, path] = [own(object, key), `${outer}${key}/`];
    const isFound =
      value === undefined ||
      (Array.isArray(value) && wanted?.every((matcher) => value.some((item) => !matcher(item, path, anchorKeys))));
    return isFound ? undefined : fail(path, () => `existence anchor validation failed at path ${path}`);
  };
}

function compileField(written: string, pattern: unknown): FieldMatcher {
  const anchor = parseAnchor(written);
  const { sign, key } = anchor && anchor.sign !== '+' ? anchor : { sign: 'none', key: written };
  const step = `${key}/`;
  if (sign === '^') return compileExistence(key, pattern);
  if (sign === 'X') {
    return (object, path) =>
      Object.hasOwn(object, key)
        ? {
            kind: 'negated',
            path: path + step,
            why: () => `negation anchor matched in resource: ${path}${step} is not allowed`,
          }
        : undefined;
  }
  if (sign === 'none' && pattern === '*')
    return (object, path) =>
      (own(object, key) ?? null) === null ? fail(path, () => `${path}/${key} not found`) : undefined;
  const matcher = compile(pattern);
  if (sign === 'none') return (object, path, anchorKeys) => matcher(own(object, key) ?? null, path + step, anchorKeys);
  const unmet = (path: string, why: () => string): Miss => ({
    kind: 'unmet',
    path,
    why: () => `${sign === '<' ? 'global' : 'conditional'} anchor mismatch: ${why()}`,
  });
  return (object, path, anchorKeys) => {
    const value = own(object, key);
    if (value === undefined)
      return sign === '' ? unmet(path + step, () => "conditional anchor key doesn't exist in the resource") : undefined;
    const miss = matcher(value, path + step, anchorKeys);
    return miss && sign !== '=' ? unmet(miss.path, miss.why) : miss;
  };
}

/** The first key that does not pass decides, so the keys are taken in Kyverno's order and never as they are written. */
function compileFields(pattern: JsonRecord): FieldMatcher {
  const keys = sortedKeys(pattern);
  const signOf = (key: string): string => parseAnchor(key)?.sign ?? 'none';
  const fieldOf = (key: string): FieldMatcher => compileField(key, pattern[key]);
  const leading = keys.filter((key) => LEADING_SIGNS.includes(signOf(key))).map(fieldOf);
  const [early, late]: [string[], string[]] = [[], []];
  for (const key of keys.filter((name) => !LEADING_SIGNS.includes(signOf(name))))
    (signOf(key) === '<' || hasAnchor(pattern[key], [...LEADING_SIGNS, '<']) ? early : late).push(key);
  const others = [...early.reverse(), ...late].map(fieldOf);
  const tracked = keys
    .filter((key) => ['', '^'].includes(signOf(key)))
    .map((key) => [key, parseAnchor(key)?.key ?? ''] as const);
  return (object, path, anchorKeys) => {
    for (const [written, key] of tracked)
      anchorKeys.set(written, anchorKeys.get(written) === true || Object.hasOwn(object, key));
    let skips: Miss[] | undefined;
    let [applies, isUnmet] = [false, false];
    for (const field of leading) {
      const miss = field(object, path, anchorKeys);
      if (!miss) applies = true;
      else if (isSkip(miss)) (skips ??= []).push(miss);
      else if (!isUnmet) return miss;
      isUnmet ||= miss?.kind === 'unmet';
    }
    if (skips && (isUnmet || !applies)) return skipped(path, skips);
    for (const field of others) {
      const miss = field(object, path, anchorKeys);
      if (miss) return miss;
    }
    return undefined;
  };
}

function compileRecord(pattern: JsonRecord): Matcher {
  const [asWritten, isWild] = [compileFields(pattern), hasWildKeys(pattern)];
  return (value, path, anchorKeys) => {
    spend();
    if (isRecord(value)) {
      const actual = isWild ? withActualKeys(value, pattern) : pattern;
      return (actual === pattern ? asWritten : compileFields(actual))(value, path, anchorKeys);
    }
    return fail(
      path,
      () =>
        `pattern and resource have different structures. Path: ${path}. Expected ${goTypeOf(pattern)}, found ${goTypeOf(value)}`,
    );
  };
}

function compileList(pattern: readonly unknown[]): Matcher {
  const [first] = pattern;
  const matchers = (Array.isArray(first) ? pattern : pattern.slice(0, 1)).map(compile);
  return (value, path, anchorKeys) => {
    if (!Array.isArray(value))
      return fail(
        path,
        () => `validation rule failed at path ${path}, resource does not satisfy the expected overlay pattern`,
      );
    if (pattern.length === 0) return fail(path, () => 'pattern Array empty');
    if (typeof first !== 'object' || first === null) return matchers[0]?.(value, path, anchorKeys);
    const isByPosition = Array.isArray(first);
    if (isByPosition && value.length < pattern.length) {
      const lengths = `resource Array len is ${value.length} and pattern Array len is ${pattern.length}`;
      return fail('', () => `validate Array failed, array length mismatch, ${lengths}`);
    }
    const count = isByPosition ? pattern.length : value.length;
    const skips: Miss[] = [];
    for (let index = 0; index < count; index++) {
      const miss = matchers[isByPosition ? index : 0]?.(value[index], `${path}${index}/`, anchorKeys);
      if (miss && !isSkip(miss)) return miss;
      if (miss) skips.push(miss);
    }
    return count > 0 && skips.length === count ? skipped(path, skips) : undefined;
  };
}

function compile(pattern: unknown): Matcher {
  spend();
  if (isRecord(pattern)) return compileRecord(pattern);
  if (Array.isArray(pattern)) return compileList(pattern);
  const test = compileScalar(pattern);
  return (value, path) => {
    spend();
    if (Array.isArray(value) ? value.every(test) : test(value)) return undefined;
    return fail(path, () => `resource value '${goText(value)}' does not match '${goText(pattern)}' at path ${path}`);
  };
}

const compiled = memoized<object, Matcher>(compile);

/** `skip` means that a condition in the pattern does not hold, so the pattern does not apply. */
export interface PatternMiss {
  readonly result: 'fail' | 'skip';
  /** Empty for a skip, and for a failure beside an anchor whose key is nowhere, which Kyverno cannot place. */
  readonly path: string;
  readonly why: () => string;
}

/** Compares a value with one of Kyverno's patterns. Undefined if it passes. */
export function matchPattern(value: unknown, pattern: unknown): PatternMiss | undefined {
  const anchorKeys: AnchorKeys = new Map();
  const miss = (typeof pattern === 'object' && pattern !== null ? compiled : compile)(pattern as object)(
    value,
    '/',
    anchorKeys,
  );
  if (!miss) return undefined;
  const isPlaced = miss.kind === 'negated' || (miss.kind === 'fail' && ![...anchorKeys.values()].includes(false));
  return { result: isSkip(miss) ? 'skip' : 'fail', path: isPlaced ? miss.path : '', why: miss.why };
}

export const judge = (value: unknown, pattern: unknown): 'pass' | 'fail' | 'skip' =>
  matchPattern(value, pattern)?.result ?? 'pass';
