import { isDeepStrictEqual } from 'node:util';
import jsonPatch from 'fast-json-patch';
import { readJson, writeJson } from '../../formats/json-text.js';
import { asRecord, at, isRecord, type JsonRecord, jsonSize } from '../../runtime/json.js';
import { checkLength, checkSize, LIMITS, spend } from '../limits.js';
import { PolicyError } from '../plan/plan.js';

export class FailedTestError extends PolicyError {}

/** Unlike `structuredClone`, this leaves no two places sharing a value that a later operation might change. */
const copyOf = (value: unknown): unknown => readJson(writeJson(value));

const isIndex = (key: string): boolean => /^-?\d+$/.test(key);

/**
 * Resolves a pointer through own properties alone, so that the library is only ever given a path that exists.
 * Undefined if the parent is missing.
 */
function locate(
  document: unknown,
  pointer: unknown,
  { adding = false, createParents = false } = {},
): { path: string; value: unknown; parent: unknown } | undefined {
  if (typeof pointer !== 'string' || !/^(\/|$)/.test(pointer)) throw new PolicyError('its path is not a JSON pointer');
  const keys = pointer.split('/').slice(1).map(jsonPatch.unescapePathComponent);
  if (keys.includes('__proto__')) throw new PolicyError('its path names a prototype');
  let value = document;
  let parent: unknown;
  let path = '';
  for (const [depth, written] of keys.entries()) {
    const next = keys[depth + 1];
    parent = value;
    let key = written;
    if (Array.isArray(parent)) {
      const end = parent.length + ((next === undefined ? adding : createParents && parent.length === 0) ? 1 : 0);
      const index = key === '-' ? parent.length : Number(key) + (key.startsWith('-') ? end : 0);
      if ((key !== '-' && !isIndex(key)) || index < 0 || index > parent.length) return undefined;
      key = String(index);
      value = parent[index];
    } else if (isRecord(parent)) value = at(parent, key);
    else return undefined;
    path += `/${jsonPatch.escapePathComponent(key)}`;
    if (createParents && next !== undefined && (value ?? null) === null) {
      value = next === '-' || isIndex(next) ? [] : {};
      Object.assign(parent as object, { [key]: value });
    }
  }
  return { path, value, parent };
}

function applyOne(document: unknown, operation: JsonRecord, lenient: boolean): { document: unknown; added: unknown } {
  const { op } = operation;
  const existing = (pointer: unknown): { path: string; value: unknown } => {
    const found = locate(document, pointer);
    if (found?.value === undefined) throw new PolicyError('its path does not exist');
    return found;
  };
  const run = (step: jsonPatch.Operation): unknown => jsonPatch.applyOperation(document, step).newDocument;
  let added: unknown = operation.value ?? null;
  switch (op) {
    case 'test':
      if (isDeepStrictEqual(locate(document, operation.path)?.value ?? null, added)) return { document, added: null };
      throw new FailedTestError('its test does not hold');
    case 'remove':
      if (lenient && locate(document, operation.path)?.value === undefined) return { document, added };
      return { document: run({ op, path: existing(operation.path).path }), added };
    case 'replace':
      // The older library behind CEL policies adds a key that a map lacks.
      if (!lenient && isRecord(locate(document, operation.path)?.parent)) break;
      return { document: run({ op, path: existing(operation.path).path, value: copyOf(added) }), added };
    case 'copy':
    case 'move': {
      const source = existing(operation.from);
      added = source.value;
      if (op === 'move') run({ op: 'remove', path: source.path });
      break;
    }
    case 'add':
      break;
    default:
      throw new PolicyError('its op is not known');
  }
  const place = locate(document, operation.path, { adding: true, createParents: lenient });
  if (!place) throw new PolicyError('the parent of its path does not exist');
  return { document: run({ op: 'add', path: place.path, value: copyOf(added) }), added };
}

/** RFC 6902 with negative indices. `lenient` is for classic rules: it creates missing parents and skips a missing remove. */
export function applyJsonPatch(object: JsonRecord, operations: unknown, { lenient }: { lenient: boolean }): JsonRecord {
  if (!Array.isArray(operations)) throw new PolicyError('a JSON patch is not a list of operations');
  let size = jsonSize(object, LIMITS.objectSize);
  let document: unknown = copyOf(object);
  for (const [index, operation] of checkSize(operations).entries()) {
    spend();
    try {
      const result = applyOne(document, asRecord(operation), lenient);
      document = result.document;
      size += jsonSize(result.added, LIMITS.objectSize);
    } catch (error) {
      if (error instanceof RangeError) throw error;
      // The library's errors quote the whole document.
      const known = error instanceof PolicyError ? error : new PolicyError('it cannot be applied');
      known.message = `operation ${index + 1} of a JSON patch fails: ${known.message}`;
      throw known;
    }
    checkLength(size, 2 * LIMITS.objectSize);
  }
  if (!isRecord(document)) throw new PolicyError('a JSON patch does not leave an object');
  return checkSize(document);
}
