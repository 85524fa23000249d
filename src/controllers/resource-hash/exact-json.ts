import { randomUUID } from 'node:crypto';
import { readJson } from '../../formats/json-text.js';

/** Text that may hold a `-0`, or a key with an escape. It errs towards yes. */
const MAY_NEED_CARE = /[:,[]\s*-0(?![.\d])|\\.[^"\\]*"\s*:/;
const STRING_OR_NUMBER = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|-?\d[\d.eE+-]*/g;
/** Unguessable, so that no object's own key can pass for a stand-in. */
const MARK = randomUUID();

/**
 * `readJson` with what else a hash depends on: as in Go, the integer `-0` is zero.
 * Keys with escapes are decoded apart: Node 24 reads the key `"\n"` as a backslash once it has met the key `"\\"`.
 */
export function parseExactJson(text: string): unknown {
  if (!MAY_NEED_CARE.test(text)) return readJson(text);
  const keys = new Map<string, string>();
  const marked = text.replace(STRING_OR_NUMBER, (token, string: string | undefined, colon: string | undefined) => {
    if (string === undefined) return token === '-0' ? '0' : token;
    if (colon === undefined || !string.includes('\\')) return token;
    const standIn = `${MARK} ${keys.size}`;
    keys.set(standIn, JSON.parse(string) as string);
    return `"${standIn}":`;
  });
  const root = { value: readJson(marked) };
  // A reviver would recurse, and overflow the stack on an object that is nested deeply enough.
  const containers: object[] = keys.size > 0 ? [root] : [];
  for (let container = containers.pop(); container; container = containers.pop()) {
    for (const [key, value] of Object.entries(container) as [string, unknown][]) {
      if (typeof value === 'object' && value !== null) containers.push(value);
      const realKey = keys.get(key);
      if (realKey === undefined) continue;
      Reflect.deleteProperty(container, key);
      Object.defineProperty(container, realKey, { value, enumerable: true, configurable: true });
    }
  }
  return root.value;
}
