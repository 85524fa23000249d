import { parseAllDocuments } from 'yaml';
import { KUBERNETES_YAML, repeatedKey } from '../../../formats/go-yaml.js';
import { indentContinuations } from '../../../formats/yaml-continuations.js';
import { mistakeAt } from '../../../formats/yaml-mistakes.js';

const MAX_OBJECTS = 20;

function itemsOf(value: unknown): unknown[] {
  const { kind, items } = value as { kind?: unknown; items?: unknown };
  return typeof kind === 'string' && kind.endsWith('List') && Array.isArray(items) ? items : [value];
}

/** The objects in YAML or JSON text: many documents, and the items of a `List`. */
export function objectsIn(text: string): unknown[] {
  const prepared = indentContinuations(text);
  const objects = parseAllDocuments(prepared, KUBERNETES_YAML).flatMap((document) => {
    const [error] = document.errors;
    if (error) {
      const line = error.linePos?.[0].line ?? 1;
      const mistake = mistakeAt(prepared, line);
      const why = mistake ? `at line ${line}, ${mistake}` : error.message.replace(/:?\n.*/s, '');
      throw new Error(`The manifest is not valid: ${why}.`);
    }
    if (repeatedKey(document.contents)) throw new Error('The manifest repeats a key at its top. Is a --- missing?');
    const value: unknown = document.toJS();
    return value === null ? [] : itemsOf(value);
  });
  if (objects.length === 0) throw new Error('The manifest holds no object.');
  if (objects.length > MAX_OBJECTS)
    throw new Error(`Paste at most ${MAX_OBJECTS} objects at a time, or use kygraph match -f.`);
  return objects;
}
