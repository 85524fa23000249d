import { sortedKeys } from '../../formats/canonical-json.js';
import { asArray, asRecord, at, isRecord, type JsonRecord } from '../../runtime/json.js';
import { spend } from '../limits.js';
import { textOf } from '../values/text.js';
import { hasAnchor, judge, parseAnchor } from './pattern.js';

/** A condition rules out the list item that it stands in, or else the whole patch. A global one, always the patch. */
class Unmet {
  constructor(readonly global: boolean) {}
}

/** Marks a part of the patch that has nothing left to write. */
const NOTHING = Symbol('nothing');

/** Kyverno compares a scalar condition as text, so `true` fits `"true"`. */
const asCompared = (value: unknown): unknown => (typeof value === 'object' && value !== null ? value : textOf(value));

function resolveRecord(pattern: JsonRecord, object: unknown): unknown {
  const entries: [string, unknown][] = [];
  // The first unmet condition decides how much is ruled out, and Kyverno meets them in the order of their keys.
  const fields = sortedKeys(pattern).map((written) => ({
    value: pattern[written],
    ...(parseAnchor(written) ?? { sign: 'none', key: written }),
    written,
  }));
  const isAddition = (value: unknown): boolean =>
    Object.keys(asRecord(value)).some((key) => parseAnchor(key)?.sign === '+');
  for (const wanted of ['<', '']) {
    for (const { key, value } of fields.filter(({ sign }) => sign === wanted)) {
      const actual = at(object, key);
      const holds =
        actual !== undefined && (isAddition(value) || judge(asCompared(actual), asCompared(value)) === 'pass');
      if (!holds) return new Unmet(wanted === '<');
    }
  }
  for (const { sign, key, value, written } of fields) {
    const isCondition = sign === '' || sign === '<';
    if (isCondition ? !isAddition(value) : sign === '+' && at(object, key) !== undefined) continue;
    const name = isCondition || sign === '+' ? key : written;
    const resolved = resolve(value, at(object, name));
    if (resolved instanceof Unmet) return resolved;
    if (resolved !== NOTHING) entries.push([name, resolved]);
  }
  return entries.length > 0 ? Object.fromEntries(entries) : NOTHING;
}

/** An item with anchors is a template: it is repeated, by name, for each of the object's items that it fits. */
function resolveList(patterns: readonly unknown[], list: unknown): unknown {
  const plain: unknown[] = [];
  const repeated: unknown[] = [];
  for (const pattern of patterns) {
    if (!hasAnchor(pattern, ['', '<', '+'])) {
      plain.push(pattern);
      continue;
    }
    const items = list === undefined ? [undefined] : asArray(list);
    const results = items.map((item) => resolve(pattern, item));
    if (hasAnchor(pattern, ['<'])) {
      const refusal = results.find((result) => result instanceof Unmet && result.global);
      if (refusal && results.every((result) => result instanceof Unmet)) return refusal;
      continue;
    }
    for (const [index, result] of results.entries()) {
      const name = at(items[index], 'name');
      if (name && isRecord(result) && !(result instanceof Unmet)) repeated.push({ ...result, name });
    }
  }
  return patterns.length > 0 && plain.length + repeated.length === 0 ? NOTHING : [...plain, ...repeated];
}

function resolve(pattern: unknown, value: unknown): unknown {
  spend();
  if (Array.isArray(pattern)) return resolveList(pattern, value);
  return isRecord(pattern) ? resolveRecord(pattern, value) : pattern;
}

/** The plain strategic merge patch that a patch with anchors comes to for one object. It may be empty. */
export function resolveAnchors(pattern: JsonRecord, object: JsonRecord): JsonRecord {
  const resolved = resolve(pattern, object);
  return resolved instanceof Unmet ? {} : asRecord(resolved);
}
