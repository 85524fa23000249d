import { hash as digest } from 'node:crypto';
import { canonicalJson, canonicalObject } from '../../formats/canonical-json.js';
import { at, isRecord, type JsonRecord } from '../../runtime/json.js';

/** Go reads labels and annotations as a map of strings: null becomes empty, and any other type spoils the map. */
function stringMap(value: unknown): string {
  if (!isRecord(value) || Object.values(value).some((item) => item !== null && typeof item !== 'string')) return 'null';
  return canonicalObject(value, (item) => canonicalJson(item ?? ''));
}

function bodyMember(value: unknown, key: string): string | undefined {
  if (key === 'metadata' || key === 'status' || key === 'scale') return undefined;
  if (key !== 'spec' || !isRecord(value)) return canonicalJson(value);
  return canonicalObject(value, (member, name) => (name === 'nodeName' ? undefined : canonicalJson(member)));
}

/** Kyverno's hash of an object, which must have come through `parseExactJson`. */
export function hashObject(object: JsonRecord): string {
  const labels = stringMap(at(object, 'metadata', 'labels'));
  const annotations = stringMap(at(object, 'metadata', 'annotations'));
  return digest('md5', `[${labels},${annotations},${canonicalObject(object, bodyMember)}]`);
}
