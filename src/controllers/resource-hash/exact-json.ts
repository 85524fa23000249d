import { randomUUID } from 'node:crypto';
import { isRecord } from '../../kube/json.js';

/** Text that may hold an integer which a double cannot keep, or a `-0`. It errs towards yes. */
const MAY_NEED_CARE = /[:,[]\s*(?:-0(?![.\d])|-?\d{16})/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
/** Unguessable, so that no object's own content can pass for a wrapped integer. */
const MARK = randomUUID();

/** `JSON.parse` with Go's reading of integers: exact within int64, as a bigint past 2^53, and never negative zero. */
export function parseExactJson(text: string): unknown {
  if (!MAY_NEED_CARE.test(text)) return JSON.parse(text);
  const marked = text.replace(STRING_OR_NUMBER, (token) => {
    if (token === '-0') return '0';
    if (!/^-?[1-9]\d{15,18}$/.test(token) || Number.isSafeInteger(Number(token))) return token;
    return BigInt.asIntN(64, BigInt(token)) === BigInt(token) ? `{"${MARK}":"${token}"}` : token;
  });
  const root = { value: JSON.parse(marked) as unknown };
  // A reviver would recurse, and overflow the stack on an object that is nested deeply enough.
  const containers: object[] = marked.includes(MARK) ? [root] : [];
  for (let container = containers.pop(); container; container = containers.pop()) {
    for (const [key, item] of Object.entries(container) as [string, unknown][]) {
      if (isRecord(item) && typeof item[MARK] === 'string')
        Object.defineProperty(container, key, { value: BigInt(item[MARK]) });
      else if (typeof item === 'object' && item !== null) containers.push(item);
    }
  }
  return root.value;
}
