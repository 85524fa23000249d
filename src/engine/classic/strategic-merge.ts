import { asArray, asRecord, asStrings, asText, at, isRecord } from '../../runtime/json.js';
import type { Schema } from '../convergence/open-api.js';
import { spend } from '../limits.js';
import { PolicyError } from '../plan/plan.js';

const DIRECTIVE = '$patch';

/** The patch's items come first, in its order, as they do in Kyverno. */
function mergeList(list: readonly unknown[], patch: readonly unknown[], schema: Schema): unknown[] {
  const isDirective = (item: unknown): boolean =>
    at(item, DIRECTIVE) !== undefined && Object.keys(asRecord(item)).length === 1;
  const items = patch.filter((item) => !isDirective(item));
  const replaces = patch.some((item) => isDirective(item) && at(item, DIRECTIVE) === 'replace');
  if (replaces || !asText(schema.extension('patch-strategy'))?.includes('merge')) {
    return items.map((item) => strategicMerge(undefined, item, schema.items())).filter((item) => item !== undefined);
  }
  const key = asText(schema.extension('patch-merge-key'));
  if (!key) return [...new Set([...items, ...list])];
  const moreKeys = asStrings(schema.extension('list-map-keys'));
  const isSame = (a: unknown, b: unknown): boolean =>
    at(a, key) === at(b, key) &&
    moreKeys.every((name) => (at(a, name) ?? at(b, name)) === (at(b, name) ?? at(a, name)));
  const front: unknown[] = [];
  const rest = [...list];
  for (const item of items) {
    spend(1 + (front.length + rest.length) / 10);
    if (at(item, key) === undefined) throw new PolicyError(`an item of a patch's list lacks its key, "${key}"`);
    const holder = front.some((other) => isSame(item, other)) ? front : rest;
    const index = holder.findIndex((other) => isSame(item, other));
    const merged = strategicMerge(index === -1 ? undefined : holder.splice(index, 1)[0], item, schema.items());
    if (merged !== undefined) front.splice(holder === front ? index : front.length, 0, merged);
  }
  return [...front, ...rest.filter((other) => !front.some((item) => isSame(item, other)))];
}

/** Null and `$patch: delete` remove a value, which gives undefined. Lists merge only where the schema says so. */
export function strategicMerge(value: unknown, patch: unknown, schema: Schema): unknown {
  spend();
  if (Array.isArray(patch)) return mergeList(asArray(value), patch, schema);
  if (!isRecord(patch)) return patch ?? undefined;
  if (patch[DIRECTIVE] === 'delete') return undefined;
  const result = new Map(patch[DIRECTIVE] === 'replace' ? [] : Object.entries(asRecord(value)));
  for (const [key, change] of Object.entries(patch)) {
    if (key === DIRECTIVE) continue;
    const merged = strategicMerge(result.get(key), change, schema.field(key));
    if (merged === undefined) result.delete(key);
    else result.set(key, merged);
  }
  return Object.fromEntries(result);
}
