import { asRecord, at, isRecord, type JsonRecord } from '../../runtime/json.js';

/* These copy and never assign, so a key called `__proto__` is a key like any other. */

export function without(record: JsonRecord, ...keys: string[]): JsonRecord {
  return Object.fromEntries(Object.entries(record).filter(([key]) => !keys.includes(key)));
}

export function withValueAt(record: unknown, [key, ...rest]: readonly string[], value: unknown): JsonRecord {
  if (key === undefined) return asRecord(value);
  return { ...asRecord(record), [key]: rest.length === 0 ? value : withValueAt(at(record, key), rest, value) };
}

export function mergeDeep(base: JsonRecord, overlay: JsonRecord): JsonRecord {
  const merged = Object.entries(overlay).map(([key, value]): [string, unknown] => {
    const old = at(base, key);
    return [key, isRecord(old) && isRecord(value) ? mergeDeep(old, value) : value];
  });
  return { ...base, ...Object.fromEntries(merged) };
}

/** The string at a path, or the empty string. */
export function textAt(value: unknown, ...path: string[]): string {
  const found = at(value, ...path);
  return typeof found === 'string' ? found : '';
}
