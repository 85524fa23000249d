/**
 * Finds where the tokens of compact JSON end. It takes only those that are already as Go would write them, which is
 * nearly all that an API server sends. Each function takes an offset in the memory and gives the one just past the token,
 * or `DECLINED`.
 */

import type { ByteMemory } from './byte-memory.js';

export const DECLINED = -1;
export const QUOTE = 0x22;
export const COMMA = 0x2c;
export const OPEN_OBJECT = 0x7b;
export const CLOSE_OBJECT = 0x7d;
export const OPEN_ARRAY = 0x5b;
export const CLOSE_ARRAY = 0x5d;
const COLON = 0x3a;

const ESCAPES = ['\\"', '\\\\', '\\n', '\\r', '\\t', '\\u003c', '\\u003e', '\\u0026'].map((text) => Buffer.from(text));
const WORDS = ['true', 'false', 'null'].map((text) => Buffer.from(text));

/** Handles the member whose key is at `key`, quotes included, and whose value is at `value`. */
export type MemberReader = (key: number, value: number) => number;

export interface ByteScanner {
  /** Of a string with no escape in it. */
  readonly endOfPlainString: (at: number) => number;
  /** Of a plain string and its colon. */
  readonly endOfKey: (at: number) => number;
  /** The caller has seen the opening quote. */
  readonly endOfString: (at: number) => number;
  /** A word, or an integer that a double holds. A fraction or an exponent is declined by whoever expects a comma. */
  readonly endOfScalar: (at: number) => number;
  /** It balances brackets and checks no more, so what is skipped need not be valid JSON. */
  readonly skipValue: (at: number) => number;
  readonly eachMember: (at: number, read: MemberReader) => number;
}

export function createScanner({ memory, words, has }: ByteMemory): ByteScanner {
  /** 1 for a byte that stands for itself in a string. U+2028 and U+2029 begin with 0xe2, and Go escapes them. */
  const isPlain = Uint8Array.from({ length: 256 }, (_, byte) =>
    Number(byte >= 0x20 && !Buffer.from('"\\<>&\xe2', 'latin1').includes(byte)),
  );

  function lengthOfOneOf(texts: readonly Uint8Array[], at: number): number {
    for (const text of texts) if (has(at, text)) return text.length;
    return 0;
  }

  function endOfPlainRun(at: number): number {
    while (isPlain[memory[at] ?? 0] === 1) at++;
    return at;
  }

  function endOfPlainString(at: number): number {
    if (memory[at] !== QUOTE) return DECLINED;
    const end = endOfPlainRun(at + 1);
    return memory[end] === QUOTE ? end + 1 : DECLINED;
  }

  function endOfKey(at: number): number {
    const colon = endOfPlainString(at);
    return colon !== DECLINED && memory[colon] === COLON ? colon + 1 : DECLINED;
  }

  function endOfString(start: number): number {
    for (let at = endOfPlainRun(start + 1); ;) {
      if (memory[at] === QUOTE) return at + 1;
      const isSeparator = memory[at + 1] === 0x80 && (memory[at + 2] === 0xa8 || memory[at + 2] === 0xa9);
      const size = memory[at] === 0xe2 && !isSeparator ? 1 : lengthOfOneOf(ESCAPES, at);
      if (size === 0) return DECLINED;
      at = endOfPlainRun(at + size);
    }
  }

  function endOfScalar(start: number): number {
    const first = memory[start] === 0x2d ? start + 1 : start;
    let at = first;
    while ((memory[at] ?? 0) >= 0x30 && (memory[at] ?? 0) <= 0x39) at++;
    if (at === first) at = start + lengthOfOneOf(WORDS, start);
    else if (at - first > 15 || (memory[first] === 0x30 && at - start > 1)) return DECLINED;
    return at === start ? DECLINED : at;
  }

  /** From inside a string of any spelling. It tests four bytes at once for a quote or a backslash. */
  function skipRestOfString(at: number): number {
    for (;;) {
      const word = words.getInt32(at, true);
      // A byte that was sought is now zero, and taking one from each byte sets the top bit of the first such.
      const quotes = word ^ 0x22222222;
      const backslashes = word ^ 0x5c5c5c5c;
      const found = (((quotes - 0x01010101) & ~quotes) | ((backslashes - 0x01010101) & ~backslashes)) & 0x80808080;
      if (found === 0) at += 4;
      else {
        at += (31 - Math.clz32(found & -found)) >> 3;
        if (memory[at] === QUOTE) return at + 1;
        at += 2;
      }
    }
  }

  function skipValue(at: number): number {
    for (let depth = 0; ;) {
      const byte = memory[at++];
      if (byte === QUOTE) at = skipRestOfString(at);
      else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) depth++;
      else if (byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) {
        if (depth-- === 0) return at - 1;
      } else if (byte === COMMA && depth === 0) return at - 1;
      else if (byte === 0) return DECLINED;
    }
  }

  function eachMember(at: number, read: MemberReader): number {
    if (memory[at++] !== OPEN_OBJECT) return DECLINED;
    if (memory[at] === CLOSE_OBJECT) return at + 1;
    for (;;) {
      const value = endOfKey(at);
      at = value === DECLINED ? DECLINED : read(at, value);
      if (at === DECLINED) return DECLINED;
      if (memory[at] !== COMMA) return memory[at] === CLOSE_OBJECT ? at + 1 : DECLINED;
      at++;
    }
  }

  return { endOfPlainString, endOfKey, endOfString, endOfScalar, skipValue, eachMember };
}
