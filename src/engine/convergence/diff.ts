import { isDeepStrictEqual } from 'node:util';
import { at, isRecord } from '../../runtime/json.js';

export interface FieldChange {
  /** A JSON Pointer. */
  readonly path: string;
  /** Undefined for a field that is added, and `after` for one that is removed. */
  readonly before: unknown;
  readonly after: unknown;
}

/** The smallest fields that differ. Lists are compared by position. */
export function diff(before: unknown, after: unknown, path = ''): FieldChange[] {
  if (isDeepStrictEqual(before, after)) return [];
  if (Array.isArray(before) && Array.isArray(after)) {
    const length = Math.max(before.length, after.length);
    return Array.from({ length }, (_, index) => diff(before[index], after[index], `${path}/${index}`)).flat();
  }
  if (!isRecord(before) || !isRecord(after)) return [{ path, before, after }];
  return [...new Set([...Object.keys(before), ...Object.keys(after)])]
    .sort()
    .flatMap((key) =>
      diff(at(before, key), at(after, key), `${path}/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`),
    );
}
