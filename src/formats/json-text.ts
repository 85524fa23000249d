/*
 * JSON text with Kubernetes' numbers. An integer within int64 is exact, as a bigint where a double cannot hold it,
 * and any other number is a double. `JSON.parse` and `JSON.stringify` do the work: such an integer passes through
 * them, and through libraries that call them, wrapped in an object.
 */

/** Unguessable, so that no content can pass for a wrapped integer. */
const MARK = crypto.getRandomValues(new Uint32Array(4)).join('-');
/** Spelt out, V8 skips through the text in strides. With a count it tries every position. */
const LONG_DIGITS = /\d\d\d\d\d\d\d\d\d\d\d\d\d\d\d\d/;
const LONG_NUMBER = /(?:^|[:,[])\s*-?\d{16}/;
/** The closing quote is optional, so that a string which never ends is scanned once. */
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"?|-?\d[\d.eE+-]*/g;
const WRAPPED = new RegExp(`\\{\\s*"${MARK}": ?"(-?\\d+)"\\s*\\}`, 'g');

/** The one form that a number has in data, so that equal numbers are `===`: what writing and reading it would give. */
export function exactNumber(value: number | bigint): number | bigint {
  const double = Number(value);
  if (Number.isSafeInteger(double)) return double + 0;
  if (!Number.isInteger(double) || Math.abs(double) > 2 ** 63) return double;
  const integer = BigInt(String(value));
  return BigInt.asIntN(64, integer) === integer ? integer : double;
}

/** Makes a text safe for `JSON.parse`. `unwrapIntegers` undoes it on the result. */
export function wrapIntegers(text: string): string {
  if (!LONG_DIGITS.test(text) || !LONG_NUMBER.test(text)) return text;
  return text.replace(STRING_OR_NUMBER, (token) =>
    /^-?[1-9]\d{15,18}$/.test(token) && typeof exactNumber(BigInt(token)) === 'bigint'
      ? `{"${MARK}":"${token}"}`
      : token,
  );
}

/** Works in place. A reviver would recurse, and overflow the stack on data that is nested deeply enough. */
export function unwrapIntegers<T>(value: T): T {
  const root = { value };
  const containers: object[] = [root];
  for (let container = containers.pop(); container; container = containers.pop()) {
    const entries: Iterable<[PropertyKey, unknown]> = Array.isArray(container)
      ? container.entries()
      : Object.entries(container);
    for (const [key, item] of entries) {
      if (typeof item !== 'object' || item === null) continue;
      const digits: unknown = Reflect.get(item, MARK);
      if (typeof digits === 'string') Object.defineProperty(container, key, { value: BigInt(digits) });
      else containers.push(item);
    }
  }
  return root.value;
}

export function readJson(text: string): unknown {
  const wrapped = wrapIntegers(text);
  const value: unknown = JSON.parse(wrapped);
  return wrapped.length === text.length ? value : unwrapIntegers(value);
}

/** A replacer for `JSON.stringify`. `unwrapText` undoes it on the result. */
export function wrapBigInt(_key: string, value: unknown): unknown {
  return typeof value === 'bigint' ? { [MARK]: String(value) } : value;
}

export function unwrapText(text: string): string {
  return text.includes(MARK) ? text.replace(WRAPPED, '$1') : text;
}

export function writeJson(value: unknown, indent?: number): string {
  try {
    // A replacer makes it several times slower, and few values hold a bigint.
    return JSON.stringify(value, undefined, indent);
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    return unwrapText(JSON.stringify(value, wrapBigInt, indent));
  }
}
