import { sortedKeys } from '../../formats/canonical-json.js';
import { isNumeric, isRecord } from '../../runtime/json.js';
import { spend } from '../limits.js';
import { textOf } from './text.js';

/** A JSON value as Go's `%v` prints it, which is how Kyverno's messages quote one. */
export function goText(value: unknown): string {
  spend();
  if (Array.isArray(value)) return `[${value.map(goText).join(' ')}]`;
  if (isRecord(value))
    return `map[${sortedKeys(value)
      .map((key) => `${key}:${goText(value[key])}`)
      .join(' ')}]`;
  return (value ?? null) === null ? '<nil>' : textOf(value);
}

/** As `%T` prints it. */
export function goTypeOf(value: unknown): string {
  if (Array.isArray(value)) return '[]interface {}';
  if (isRecord(value)) return 'map[string]interface {}';
  if (isNumeric(value)) return typeof value === 'bigint' || Number.isInteger(value) ? 'int64' : 'float64';
  return typeof value === 'string' ? 'string' : typeof value === 'boolean' ? 'bool' : '<nil>';
}
