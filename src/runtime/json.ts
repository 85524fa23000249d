/** Narrowing for data that arrives as `unknown`. Each helper gives an empty value where the shape is wrong. */

import { isDeepStrictEqual } from 'node:util';

export type JsonRecord = Readonly<Record<string, unknown>>;

const EMPTY: JsonRecord = Object.freeze({});

export function isRecord(value: unknown): value is JsonRecord {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function asRecord(value: unknown): JsonRecord {
  return isRecord(value) ? value : EMPTY;
}

export function asArray(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : [];
}

export function asRecords(value: unknown): JsonRecord[] {
  return asArray(value).filter(isRecord);
}

export function asStrings(value: unknown): string[] {
  return asArray(value).filter((item) => typeof item === 'string');
}

/** Kubernetes treats an empty string as absent, and so does this. */
export function asText(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

/** An integer that a double cannot hold is a bigint. */
export function isNumeric(value: unknown): value is number | bigint {
  return typeof value === 'number' || typeof value === 'bigint';
}

/** For counts and times, where rounding a huge one does no harm. */
export function asNumber(value: unknown): number | undefined {
  return isNumeric(value) ? Number(value) : undefined;
}

/** An RFC 3339 timestamp as milliseconds since the epoch. */
export function asTime(value: unknown): number | undefined {
  const time = typeof value === 'string' ? Date.parse(value) : NaN;
  return Number.isNaN(time) ? undefined : time;
}

export function hasFields(value: unknown): boolean {
  return Object.keys(asRecord(value)).length > 0;
}

/** Follows own properties only, so no path reaches a prototype. */
export function at(value: unknown, ...path: string[]): unknown {
  let current = value;
  for (const key of path) {
    if (!isRecord(current) || !Object.hasOwn(current, key)) return undefined;
    current = current[key];
  }
  return current;
}

/** Deep equality. Two values that are nested too deeply to compare count as different. */
export function isSameData(a: unknown, b: unknown): boolean {
  try {
    return isDeepStrictEqual(a, b);
  } catch (error) {
    if (error instanceof RangeError) return false;
    throw error;
  }
}

/** Well short of where `JSON.stringify` overflows the stack. */
const DEEPEST = 1000;

/**
 * Roughly the length of `value` as JSON, or infinity if it is nested too deeply to be written. Counting stops just
 * past `limit`, so a value that shares substructure and would expand without end is measured quickly.
 */
export function jsonSize(value: unknown, limit: number, depth = 0): number {
  if (typeof value === 'string') return value.length + 3;
  if (typeof value !== 'object' || value === null) return 5;
  if (depth >= DEEPEST) return Infinity;
  let size = 3;
  if (Array.isArray(value)) {
    for (const item of value) if ((size += jsonSize(item, limit - size, depth + 1)) > limit) break;
  } else {
    for (const key of Object.keys(value)) {
      if ((size += key.length + 3 + jsonSize((value as JsonRecord)[key], limit - size, depth + 1)) > limit) break;
    }
  }
  return size;
}
