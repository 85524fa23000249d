import { createHash } from 'node:crypto';
import { parseAllDocuments } from 'yaml';
import { checkLength, checkSize, spend } from '../limits.js';
import { PolicyError } from '../plan.js';

const LONGEST_YAML = 2 ** 18;

/** Every document in the text. A parser's own message would quote the text, so it is left out. */
export function parseYaml(text: string): unknown[] {
  checkLength(text.length, LONGEST_YAML);
  spend(text.length);
  // Checking that keys are unique takes quadratic time, and YAML 1.1's other types are not JSON.
  const options = { merge: true, uniqueKeys: false, resolveKnownTags: false, logLevel: 'silent' } as const;
  return Array.from(parseAllDocuments(text, options), (document) => {
    let value: unknown;
    try {
      if (document.errors.length === 0) value = document.toJS({ maxAliasCount: 100 });
    } catch {
      throw new PolicyError('a YAML text has unknown aliases, or too many');
    }
    if (value === undefined)
      throw new PolicyError(`a YAML text is not valid at offset ${document.errors[0]?.pos[0] ?? 0}`);
    return checkSize(value);
  });
}

export function parseJsonText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new PolicyError('a JSON text is not valid');
  }
}

export function decodeBase64(text: string): Buffer {
  const joined = text.replace(/[\r\n]/g, '');
  if (joined.length % 4 !== 0 || !/^[A-Za-z0-9+/]*={0,2}$/.test(joined)) throw new PolicyError('a text is not base64');
  return Buffer.from(joined, 'base64');
}

export function hexDigest(algorithm: string, text: string): string {
  return createHash(algorithm).update(text).digest('hex');
}

/** Replaces the first `count` occurrences, or all if it is negative. The result's size is checked before it is built. */
export function replaceText(text: string, old: string, replacement: string, count = -1): string {
  const pieces = old === '' ? ['', ...Array.from(text), ''] : text.split(old);
  const replaced = count < 0 ? pieces.length : Math.trunc(count) + 1;
  checkLength(text.length + (Math.min(replaced, pieces.length) - 1) * (replacement.length - old.length));
  return [pieces.slice(0, replaced).join(replacement), ...pieces.slice(replaced)].join(old);
}

/** A string as it is, and anything else as JSON. */
export function textOf(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(checkSize(value ?? null));
}
