type JsonRecord = Readonly<Record<string, unknown>>;

// eslint-disable-next-line no-control-regex -- control characters are among those that JSON escapes
const NEEDS_ESCAPE = /["\\<>&\u0000-\u001f\u2028\u2029\ud800-\udfff]/;
const ESCAPED_BY_GO = /[<>&\u2028\u2029]/g;
const LONE_SURROGATE = /\p{Surrogate}/gu;
const PAST_BMP_ORDER = /[\ud800-\uffff]/;

function encodeString(text: string): string {
  if (!NEEDS_ESCAPE.test(text)) return `"${text}"`;
  return JSON.stringify(text.replace(LONE_SURROGATE, '\ufffd')).replace(
    ESCAPED_BY_GO,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** Go's order of strings: by UTF-8 bytes, which differs from JavaScript's only from U+D800 up. */
export function compareText(a: string, b: string): number {
  if (PAST_BMP_ORDER.test(a) && PAST_BMP_ORDER.test(b)) return Buffer.compare(Buffer.from(a), Buffer.from(b));
  return a < b ? -1 : a > b ? 1 : 0;
}

export function sortedKeys(object: JsonRecord): string[] {
  const keys = Object.keys(object);
  if (keys.length < 2) return keys;
  return keys.some((key) => PAST_BMP_ORDER.test(key)) ? keys.sort(compareText) : keys.sort();
}

/** The members of an object, with `encodeMember` giving each value's text, or undefined to leave the member out. */
export function canonicalObject(
  object: JsonRecord,
  encodeMember: (value: unknown, key: string) => string | undefined,
): string {
  let text = '';
  for (const key of sortedKeys(object)) {
    const value = encodeMember(object[key], key);
    if (value !== undefined) text += `${text === '' ? '' : ','}${encodeString(key)}:${value}`;
  }
  return `{${text}}`;
}

/** Exactly the text that Go's `encoding/json` writes for the same data. */
export function canonicalJson(value: unknown): string {
  try {
    return encode(value);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return encodeWithoutRecursion(value);
  }
}

/** The API server accepts objects nested far deeper than the call stack reaches. */
function encodeWithoutRecursion(root: unknown): string {
  let text = '';
  const stack: (string | { readonly value: unknown })[] = [{ value: root }];
  for (let next = stack.pop(); next !== undefined; next = stack.pop()) {
    if (typeof next === 'string') text += next;
    else if (typeof next.value !== 'object' || next.value === null) text += encode(next.value);
    else {
      const container = next.value as JsonRecord;
      const isList = Array.isArray(container);
      text += isList ? '[' : '{';
      stack.push(isList ? ']' : '}');
      const keys = isList ? Object.keys(container) : sortedKeys(container);
      for (const [index, key] of [...keys.entries()].reverse()) {
        stack.push({ value: container[key] }, (index > 0 ? ',' : '') + (isList ? '' : `${encodeString(key)}:`));
      }
    }
  }
  return text;
}

function encode(value: unknown): string {
  switch (typeof value) {
    case 'string':
      return encodeString(value);
    case 'number':
      return Object.is(value, -0) ? '-0' : String(value);
    case 'bigint':
    case 'boolean':
      return String(value);
    default:
      if (value === null || value === undefined) return 'null';
      if (Array.isArray(value)) return `[${value.map(encode).join(',')}]`;
      return canonicalObject(value as JsonRecord, encode);
  }
}
