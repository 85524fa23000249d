import { createHash } from 'node:crypto';
import { type Document, parseAllDocuments, visit } from 'yaml';
import { canonicalJson } from '../../formats/canonical-json.js';
import { KUBERNETES_YAML } from '../../formats/go-yaml.js';
import { readJson } from '../../formats/json-text.js';
import { indentContinuations } from '../../formats/yaml-continuations.js';
import { checkLength, checkSize, spend } from '../limits.js';
import { PolicyError } from '../plan/plan.js';

const LONGEST_YAML = 2 ** 18;

/** A block that ends with the text has no last line break in Go, where the library supplies one. */
function dropSuppliedBreak(document: Document, text: string): void {
  if (text.slice(text.lastIndexOf('\n') + 1).trim() === '') return;
  visit(document, {
    Scalar(_, node) {
      if (node.type?.startsWith('BLOCK') && node.range?.[1] === text.length && typeof node.value === 'string')
        node.value = node.value.replace(/\n$/, '');
    },
  });
}

/** Every document in the text. A parser's own message would quote the text, so it is left out. */
export function parseYaml(written: string, dialect = KUBERNETES_YAML): unknown[] {
  checkLength(written.length, LONGEST_YAML);
  const text = indentContinuations(written);
  spend(text.length);
  return Array.from(parseAllDocuments(text, dialect), (document) => {
    let value: unknown;
    dropSuppliedBreak(document, text);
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
    return readJson(text);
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

/** A string as it is, and anything else as the JSON that Go writes. */
export function textOf(value: unknown): string {
  return typeof value === 'string' ? value : canonicalJson(checkSize(value ?? null));
}
