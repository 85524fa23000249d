/**
 * Rewrites compact JSON with its keys in order, from bytes to bytes, and builds no value on the way. It takes only
 * text whose every token is already as Go would write it, which is nearly all that an API server sends.
 *
 * Each reading method takes the offset of a value and gives the offset just past it, or `DECLINED`.
 */

export const DECLINED = -1;
export const QUOTE = 0x22;
export const OPEN_OBJECT = 0x7b;
const COMMA = 0x2c;
const CLOSE_OBJECT = 0x7d;
const COLON = 0x3a;
const BACKSLASH = 0x5c;
const OPEN_ARRAY = 0x5b;
const CLOSE_ARRAY = 0x5d;

export const LONGEST_INPUT = 2 ** 17;
const DEEPEST = 100;
/** Go sorts a map's keys itself, so only a struct's few fields come out of order. Sorting here is quadratic. */
const MOST_UNSORTED_MEMBERS = 128;

/** 1 for a byte that stands for itself in a string. U+2028 and U+2029 begin with 0xe2, and Go escapes them. */
const IS_PLAIN = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(byte >= 0x20 && !Buffer.from('"\\<>&\xe2', 'latin1').includes(byte)),
);
const ESCAPES = ['\\"', '\\\\', '\\n', '\\r', '\\t', '\\u003c', '\\u003e', '\\u0026'].map((text) => Buffer.from(text));
const WORDS = ['true', 'false', 'null'].map((text) => Buffer.from(text));

/** Handles the member whose key is at `key`, quotes included, and whose value is at `value`. */
export type MemberReader = (key: number, value: number) => number;

export class ByteSorter {
  source: Buffer = Buffer.alloc(0);
  /** Room for the output, and for a second copy while members change places. */
  readonly output = Buffer.allocUnsafeSlow(2 * LONGEST_INPUT + 4096);
  length = 0;
  /** Where each member of each open object begins in the output. A member takes at least five bytes. */
  readonly #starts = new Int32Array(LONGEST_INPUT / 4);
  readonly #order = new Int32Array(MOST_UNSORTED_MEMBERS);
  #open = 0;
  #depth = 0;

  reset(source: Buffer): void {
    this.source = source;
    this.length = this.#open = this.#depth = 0;
  }

  has(at: number, text: Uint8Array): boolean {
    for (let index = 0; index < text.length; index++) if (this.source[at + index] !== text[index]) return false;
    return true;
  }

  write(text: Uint8Array): void {
    for (const byte of text) this.output[this.length++] = byte;
  }

  copyValue(at: number): number {
    const byte = this.source[at];
    if (byte === QUOTE) return this.#copyString(at);
    if (byte !== OPEN_OBJECT && byte !== OPEN_ARRAY) return this.#copyScalar(at);
    if (++this.#depth > DEEPEST) return DECLINED;
    const end = byte === OPEN_OBJECT ? this.copyObject(at) : this.#copyArray(at);
    this.#depth--;
    return end;
  }

  /** With `read`, a member is copied only if that calls `copyKey` and `copyValue`. `finish` may add members. */
  copyObject(at: number, read?: MemberReader, finish?: () => void): number {
    const first = this.#open;
    this.output[this.length++] = OPEN_OBJECT;
    const end = this.eachMember(at, read ?? this.#copyMember);
    if (end === DECLINED) return DECLINED;
    finish?.();
    if (this.#open > first) {
      this.output[this.length++] = COMMA;
      if (!this.#sortMembers(first)) return DECLINED;
      this.length--;
    }
    this.#open = first;
    this.output[this.length++] = CLOSE_OBJECT;
    return end;
  }

  eachMember(at: number, read: MemberReader): number {
    const { source } = this;
    if (source[at++] !== OPEN_OBJECT) return DECLINED;
    if (source[at] === CLOSE_OBJECT) return at + 1;
    for (;;) {
      const colon = this.endOfPlainString(at);
      if (colon === DECLINED || source[colon] !== COLON) return DECLINED;
      at = read(at, colon + 1);
      if (at === DECLINED) return DECLINED;
      if (source[at] !== COMMA) return source[at] === CLOSE_OBJECT ? at + 1 : DECLINED;
      at++;
    }
  }

  beginMember(): void {
    if (this.output[this.length - 1] !== OPEN_OBJECT) this.output[this.length++] = COMMA;
    this.#starts[this.#open++] = this.length;
  }

  copyKey(key: number, value: number): void {
    this.beginMember();
    this.#copy(key, value);
  }

  /** Of a string with no escape in it. */
  endOfPlainString(at: number): number {
    const { source } = this;
    if (source[at++] !== QUOTE) return DECLINED;
    while (IS_PLAIN[source[at] ?? 0] === 1) at++;
    return source[at] === QUOTE ? at + 1 : DECLINED;
  }

  /** It balances brackets and checks no more, so what is skipped need not be valid JSON. */
  skipValue(at: number): number {
    const { source } = this;
    const { length } = source;
    for (let depth = 0; at < length; at++) {
      const byte = source[at];
      if (byte === QUOTE) {
        while (++at < length && source[at] !== QUOTE) if (source[at] === BACKSLASH) at++;
      } else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) depth++;
      else if (byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) {
        if (depth-- === 0) return at;
      } else if (byte === COMMA && depth === 0) return at;
    }
    return DECLINED;
  }

  readonly #copyMember: MemberReader = (key, value) => {
    this.copyKey(key, value);
    return this.copyValue(value);
  };

  #copy(from: number, to: number): number {
    const { source, output } = this;
    let { length } = this;
    while (from < to) output[length++] = source[from++] ?? 0;
    this.length = length;
    return to;
  }

  #copyArray(at: number): number {
    this.output[this.length++] = OPEN_ARRAY;
    if (this.source[at + 1] === CLOSE_ARRAY) return this.#copy(at + 1, at + 2);
    for (;;) {
      at = this.copyValue(at + 1);
      const byte = at === DECLINED ? 0 : this.source[at];
      if (byte !== COMMA && byte !== CLOSE_ARRAY) return DECLINED;
      this.output[this.length++] = byte;
      if (byte === CLOSE_ARRAY) return at + 1;
    }
  }

  #copyString(start: number): number {
    const { source } = this;
    for (let at = start + 1; ;) {
      while (IS_PLAIN[source[at] ?? 0] === 1) at++;
      if (source[at] === QUOTE) return this.#copy(start, at + 1);
      const isSeparator = source[at + 1] === 0x80 && (source[at + 2] === 0xa8 || source[at + 2] === 0xa9);
      const size = source[at] === 0xe2 && !isSeparator ? 1 : this.#lengthOfOneOf(ESCAPES, at);
      if (size === 0) return DECLINED;
      at += size;
    }
  }

  /** A word, or an integer that a double holds. A fraction or an exponent is declined by whoever expects a comma. */
  #copyScalar(start: number): number {
    const { source } = this;
    const first = source[start] === 0x2d ? start + 1 : start;
    let at = first;
    while ((source[at] ?? 0) >= 0x30 && (source[at] ?? 0) <= 0x39) at++;
    if (at === first) at = start + this.#lengthOfOneOf(WORDS, start);
    else if (at - first > 15 || (source[first] === 0x30 && at - start > 1)) return DECLINED;
    return at === start ? DECLINED : this.#copy(start, at);
  }

  #lengthOfOneOf(texts: readonly Uint8Array[], at: number): number {
    for (const text of texts) if (this.has(at, text)) return text.length;
    return 0;
  }

  /** Of two members in the output, by the bytes of their keys. */
  #compare(a: number, b: number): number {
    const { output } = this;
    let left = (this.#starts[a] ?? 0) + 1;
    let right = (this.#starts[b] ?? 0) + 1;
    for (; output[left] === output[right]; left++, right++) if (output[left] === QUOTE) return 0;
    if (output[left] === QUOTE || output[right] === QUOTE) return output[left] === QUOTE ? -1 : 1;
    return (output[left] ?? 0) - (output[right] ?? 0);
  }

  /** Each member ends in a comma. False if a key is repeated. */
  #sortMembers(first: number): boolean {
    const count = this.#open - first;
    let sorted = 1;
    while (sorted < count && this.#compare(first + sorted - 1, first + sorted) < 0) sorted++;
    if (sorted === count) return true;
    if (count > MOST_UNSORTED_MEMBERS) return false;

    const order = this.#order;
    for (let index = 0; index < count; index++) {
      let place = index;
      for (; index >= sorted && place > 0; place--) {
        const difference = this.#compare(order[place - 1] ?? 0, first + index);
        if (difference === 0) return false;
        if (difference < 0) break;
        order[place] = order[place - 1] ?? 0;
      }
      order[place] = first + index;
    }

    const { output, length } = this;
    const starts = this.#starts;
    starts[this.#open] = length;
    let to = starts[first] ?? 0;
    const shift = length - to;
    output.copyWithin(length, to, length);
    for (let index = 0; index < count; index++) {
      const member = order[index] ?? 0;
      const from = starts[member] ?? 0;
      const end = starts[member + 1] ?? 0;
      if (from !== to) output.copyWithin(to, from + shift, end + shift);
      to += end - from;
    }
    return true;
  }
}
