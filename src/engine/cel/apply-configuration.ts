import { writeJson } from '../../formats/json-text.js';
import { asArray, asRecord, asStrings, at, isRecord } from '../../runtime/json.js';
import type { Schema } from '../convergence/open-api.js';
import { spend } from '../limits.js';
import { PolicyError } from '../plan/plan.js';

/** Items keep the object's order where the patch is silent, and the patch's where it is not. New ones go last. */
function mergeItems(
  list: readonly unknown[],
  patch: readonly unknown[],
  schema: Schema,
  merge: (a: unknown, b: unknown) => unknown,
): unknown[] {
  const keys = asStrings(schema.extension('list-map-keys'));
  const keyOf = (item: unknown): string =>
    writeJson(keys.length === 0 ? item : keys.map((key) => at(item, key) ?? schema.items().field(key).default));
  const changes = new Map(patch.map((item) => [keyOf(item), item]));
  if (changes.size < patch.length) throw new PolicyError('a list in an apply configuration has two items with one key');
  const stored = list.map((item) => ({ key: keyOf(item), item }));
  const positions = new Map(stored.map(({ key }, index) => [key, index]));
  const result: unknown[] = [];
  let next = 0;
  const keepUpTo = (end: number): void => {
    for (const { key, item } of stored.slice(next, end)) if (!changes.has(key)) result.push(item);
    next = Math.max(next, end);
  };
  const order = [...changes.keys()];
  for (const [index, key] of order.entries()) {
    spend(1 + order.length / 100);
    const shared = order.slice(index).find((other) => positions.has(other));
    keepUpTo(positions.get(shared ?? '') ?? stored.length);
    result.push(merge(stored[positions.get(key) ?? -1]?.item, changes.get(key)));
  }
  keepUpTo(stored.length);
  return result;
}

/**
 * Merges as server-side apply does, by the schema's list types and keys. An atomic list or map would be replaced
 * whole, dropping what the policy never saw, so that is refused unless `replacesAtomic`.
 */
export function applyConfiguration(
  value: unknown,
  patch: unknown,
  schema: Schema,
  replacesAtomic: boolean,
  name = '',
): unknown {
  spend();
  if (typeof patch !== 'object' || patch === null) return patch;
  const isList = Array.isArray(patch);
  const kind = schema.extension(isList ? 'list-type' : 'map-type') ?? (isList ? 'atomic' : 'granular');
  if (kind === 'atomic') {
    if (replacesAtomic || !schema.isKnown || Object.keys(patch).length === 0) return patch;
    throw new PolicyError(`an apply configuration may not change the atomic field "${name}"`);
  }
  if (!isRecord(patch)) {
    return mergeItems(asArray(value), asArray(patch), schema, (a, b) =>
      applyConfiguration(a, b, schema.items(), replacesAtomic, name),
    );
  }
  const changes = Object.entries(patch).map(([key, change]): [string, unknown] => [
    key,
    applyConfiguration(at(value, key), change, schema.field(key), replacesAtomic, key),
  ]);
  return { ...asRecord(value), ...Object.fromEntries(changes) };
}
