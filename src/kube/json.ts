/** Narrowing for data that arrives as `unknown`. Each helper gives an empty value where the shape is wrong. */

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

export function asNumber(value: unknown): number | undefined {
  return typeof value === 'number' ? value : undefined;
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

/**
 * Roughly the length of `value` as JSON. Counting stops just past `limit`, so a value that shares
 * substructure and would expand without end is measured quickly.
 */
export function jsonSize(value: unknown, limit: number): number {
  let size = 0;
  const stack = [value];
  while (stack.length > 0 && size <= limit) {
    const item = stack.pop();
    if (typeof item === 'string') size += item.length + 3;
    else if (Array.isArray(item)) {
      size += 3;
      for (const element of item) stack.push(element);
    } else if (isRecord(item)) {
      size += 3;
      for (const key of Object.keys(item)) {
        size += key.length + 3;
        stack.push(item[key]);
      }
    } else size += 5;
  }
  return size;
}
