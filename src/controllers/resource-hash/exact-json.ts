import { randomUUID } from 'node:crypto';
import { isRecord } from '../../kube/json.js';

/** Text that may hold an integer which a double cannot keep, a `-0`, or a key with an escape. It errs towards yes. */
const MAY_NEED_CARE = /[:,[]\s*(?:-0(?![.\d])|-?\d{16})|\\.[^"\\]*"\s*:/;
const STRING_OR_NUMBER = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|-?\d[\d.eE+-]*/g;
/** Unguessable, so that no object's own content can pass for a wrapped integer or key. */
const MARK = randomUUID();

/**
 * `JSON.parse` with Go's reading of integers: exact within int64, as a bigint past 2^53, and never negative zero.
 * Keys with escapes are decoded apart: Node 24 reads the key `"\n"` as a backslash once it has met the key `"\\"`.
 */
export function parseExactJson(text: string): unknown {
  if (!MAY_NEED_CARE.test(text)) return JSON.parse(text);
  const keys = new Map<string, string>();
  const marked = text.replace(STRING_OR_NUMBER, (token, string: string | undefined, colon: string | undefined) => {
    if (string === undefined) return wrapInteger(token);
    if (colon === undefined || !string.includes('\\')) return token;
    const standIn = `${MARK} ${keys.size}`;
    keys.set(standIn, JSON.parse(string) as string);
    return `"${standIn}":`;
  });
  const root = { value: JSON.parse(marked) as unknown };
  // A reviver would recurse, and overflow the stack on an object that is nested deeply enough.
  const containers: object[] = marked.includes(MARK) ? [root] : [];
  for (let container = containers.pop(); container; container = containers.pop()) {
    for (const [key, item] of Object.entries(container) as [string, unknown][]) {
      const value = isRecord(item) && typeof item[MARK] === 'string' ? BigInt(item[MARK]) : item;
      if (typeof value === 'object' && value !== null) containers.push(value);
      if (keys.has(key)) Reflect.deleteProperty(container, key);
      else if (value === item) continue;
      Object.defineProperty(container, keys.get(key) ?? key, { value, enumerable: true, configurable: true });
    }
  }
  return root.value;
}

function wrapInteger(token: string): string {
  if (token === '-0') return '0';
  if (!/^-?[1-9]\d{15,18}$/.test(token) || Number.isSafeInteger(Number(token))) return token;
  return BigInt.asIntN(64, BigInt(token)) === BigInt(token) ? `{"${MARK}":"${token}"}` : token;
}
