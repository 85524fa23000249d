import { sortedKeys } from '../../../formats/canonical-json.js';
import { asArray, isRecord, type JsonRecord } from '../../../runtime/json.js';
import { hasAnchor, parseAnchor } from '../../classic/pattern.js';
import { compileScalar } from '../../classic/scalar-pattern.js';
import { hasVariables } from '../../classic/variables.js';
import { isGlob } from '../../values/glob.js';
import { fitsGlob } from '../cel/glob.js';
import { and, choose, not, or } from '../cel/logic.js';
import { type Cel, FALSE, isFalse, literal, TRUE } from '../cel/node.js';
import { equal, isFilled, select } from '../cel/terms.js';
import { cannot } from '../refusal.js';
import { TEXT } from '../values/field-type.js';
import { everyItem, flatMapItems, itemsOf, itemsOrItself, keysOf, oneItem, someItem } from '../values/items.js';
import {
  computed,
  constant,
  constantOf,
  fieldOf,
  isConstant,
  testOf,
  textCel,
  type Value,
  valueOr,
} from '../values/value.js';
import { filled } from './jmespath.js';
import type { Names } from './names.js';
import { fitsScalar } from './scalar-pattern.js';
import { Holes, substituted } from './variables.js';

/* A pattern and its anchors, as `classic/pattern.ts` judges them. */

/** `fails` and `skips` exclude each other. `isUnmet` is a skip that comes straight from a condition. */
export interface PatternOutcome {
  readonly fails: Cel;
  readonly skips: Cel;
  readonly isUnmet: Cel;
}

const LEADING_SIGNS = ['', '=', 'X', '^'];

const failing = (fails: Cel): PatternOutcome => ({ fails, skips: FALSE, isUnmet: FALSE });
export const passesPattern = ({ fails, skips }: PatternOutcome): Cel => and(not(fails), not(skips));

const chosen = (when: Cel, yes: PatternOutcome, no: PatternOutcome): PatternOutcome => ({
  fails: choose(when, yes.fails, no.fails),
  skips: choose(when, yes.skips, no.skips),
  isUnmet: choose(when, yes.isUnmet, no.isUnmet),
});

/** A pattern that is filled in could have operators and wildcards, unless its variables are names. */
function fitsVariables(names: Names, value: Value, written: string): Cel {
  const holes = new Holes(names);
  const pattern = holes.punch(written);
  if (holes.holes.every(isConstant)) return fitsScalar(value, constantOf(holes.valueOf(pattern)));
  if (holes.holes.some(({ type }) => !type.isName && type.kind !== 'integer') || /^[<>]|[|&]/.test(pattern))
    cannot(`the pattern ${written}`, 'Its operators and wildcards depend on the value of a variable.');
  const wanted = filled(pattern.replace(/^!/, '').trim(), holes);
  const fits = wanted.type.isName ? equal(textCel(value), wanted.cel) : fitsGlob(textCel(value), wanted.cel);
  return pattern.startsWith('!') ? not(fits) : fits;
}

function leafFails(names: Names, value: Value, pattern: unknown): Cel {
  const isFilledIn = typeof pattern === 'string' && hasVariables(pattern);
  const fits = (one: Value): Cel => (isFilledIn ? fitsVariables(names, one, pattern) : fitsScalar(one, pattern));
  const firstChoice =
    typeof pattern === 'string' && !isFilledIn && value.type.kind === 'string' ? [pattern.split('|')[0]?.trim()] : [];
  const fitsNull = !isFilledIn && compileScalar(pattern)(null);
  const isMany = value.type.kind === 'array' || value.type.kind === 'unknown';
  return not(testOf(value, (one) => (isMany ? everyItem(itemsOrItself(one), fits) : fits(one)), fitsNull, firstChoice));
}

function ofList(names: Names, value: Value, pattern: readonly unknown[]): PatternOutcome {
  const [first] = pattern;
  if (Array.isArray(first)) return cannot('a list of lists in a pattern', 'It is not converted.');
  if (pattern.length === 0 || !['array', 'unknown'].includes(value.type.kind)) return failing(TRUE);
  const items = itemsOf(value);
  const each = (item: Value): PatternOutcome =>
    ofPattern(
      names,
      isRecord(first) || item.type.kind !== 'unknown' ? item : { ...item, type: { kind: 'scalar' } },
      first,
    );
  const fails = or(
    not(value.present),
    someItem(items, (item) => each(item).fails),
  );
  const skips = and(
    isFilled(valueOr(value, [])),
    everyItem(items, (item) => each(item).skips),
  );
  const maySkip = !isFalse(someItem(items, (item) => each(item).skips));
  return { fails, skips: maySkip ? skips : FALSE, isUnmet: FALSE };
}

/** `isThere` and `passes` are of the keys that fit the anchor's. */
function anchored(sign: string, isThere: Cel, inner: () => PatternOutcome): PatternOutcome {
  if (sign === 'X') return failing(isThere);
  if (sign === 'none') return inner();
  if (sign === '=') return chosen(isThere, inner(), failing(FALSE));
  const isUnmet = choose(isThere, not(passesPattern(inner())), literal(sign === ''));
  return { fails: FALSE, skips: isUnmet, isUnmet };
}

/** Kyverno tests one of the keys that fit, at random. So an object passes for certain only if all of them do. */
function ofWildKey(names: Names, map: Value, sign: string, glob: string, pattern: unknown): PatternOutcome {
  const keys = flatMapItems(keysOf(map), (key) => oneItem(key, fitsGlob(key.cel, glob)));
  const isThere = someItem(keys, () => TRUE);
  const fails = someItem(keys, ({ cel }) => leafFails(names, computed(select(map.cel, cel), TEXT), pattern));
  if (sign === '=') return failing(fails);
  return anchored(sign, isThere, () =>
    failing(or(and(not(isThere), pattern === '*' ? TRUE : leafFails(names, constant(null), pattern)), fails)),
  );
}

function ofField(names: Names, holder: Value, written: string, pattern: unknown): PatternOutcome {
  const anchor = parseAnchor(written);
  const { sign, key } = anchor && anchor.sign !== '+' ? anchor : { sign: 'none', key: written };
  if (/^(labels|annotations)$/.test(holder.name) && isGlob(key) && !hasVariables(key))
    return ofWildKey(names, holder, sign, key, pattern);
  const value = fieldOf({ ...holder, missing: not(holder.present) }, substituted(names, key));
  const isThere = not(value.missing);
  if (sign === 'none' && pattern === '*') return failing(not(value.present));
  if (sign === '^') {
    const wanted = asArray(pattern).map((one) =>
      someItem(itemsOf(value), (item) => passesPattern(ofPattern(names, item, one))),
    );
    return failing(and(isThere, not(Array.isArray(pattern) && pattern.every(isRecord) ? and(...wanted) : FALSE)));
  }
  const isLeaf = typeof pattern !== 'object' || pattern === null;
  if (sign === '=' && isLeaf && isThere.key === value.present.key) {
    const defaults = typeof pattern === 'string' && value.type.kind === 'string' ? [pattern.split('|')[0]?.trim()] : [];
    return failing(testOf(value, (one) => leafFails(names, one, pattern), false, defaults));
  }
  return anchored(sign, isThere, () => ofPattern(names, value, pattern));
}

function ofRecord(names: Names, value: Value, pattern: JsonRecord): PatternOutcome {
  if (!['object', 'unknown'].includes(value.type.kind)) return failing(TRUE);
  const signOf = (key: string): string => parseAnchor(key)?.sign ?? 'none';
  const outcomeOf = (key: string): PatternOutcome => ofField(names, value, key, pattern[key]);
  const keys = sortedKeys(pattern);
  const leading = keys.filter((key) => LEADING_SIGNS.includes(signOf(key))).map(outcomeOf);
  const plain = keys.filter((key) => !LEADING_SIGNS.includes(signOf(key)));
  const isEarly = (key: string): boolean => signOf(key) === '<' || hasAnchor(pattern[key], [...LEADING_SIGNS, '<']);
  // Among the other keys the first that does not pass decides.
  const others = [...plain.filter(isEarly).reverse(), ...plain.filter((key) => !isEarly(key))]
    .map(outcomeOf)
    .reduceRight(
      (rest, { fails, skips, isUnmet }) => ({
        fails: or(fails, and(not(skips), rest.fails)),
        skips: or(skips, and(not(fails), rest.skips)),
        isUnmet: or(isUnmet, and(not(fails), not(skips), rest.isUnmet)),
      }),
      failing(FALSE),
    );
  const leadFails = leading.reduceRight((rest, { fails, isUnmet }) => or(fails, and(not(isUnmet), rest)), FALSE);
  const noneApplies = leading.length > 0 ? and(...leading.map(({ skips }) => skips)) : FALSE;
  const leadSkips = or(...leading.map(({ isUnmet }) => isUnmet), noneApplies);
  const inner = {
    fails: or(leadFails, and(not(leadSkips), others.fails)),
    skips: and(or(leadSkips, others.skips), not(leadFails)),
    isUnmet: and(others.isUnmet, not(leadFails), not(leadSkips)),
  };
  return chosen(value.present, inner, failing(TRUE));
}

export function ofPattern(names: Names, value: Value, pattern: unknown): PatternOutcome {
  if (isRecord(pattern)) return ofRecord(names, value, pattern);
  return Array.isArray(pattern) ? ofList(names, value, pattern) : failing(leafFails(names, value, pattern));
}
