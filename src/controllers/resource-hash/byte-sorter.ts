/** Puts the keys of compact JSON in order where it stands, and builds no value on the way. */

import { type ByteMemory, LONGEST_INPUT, SPARE } from './byte-memory.js';
import {
  type ByteScanner,
  CLOSE_ARRAY,
  CLOSE_OBJECT,
  COMMA,
  DECLINED,
  OPEN_ARRAY,
  OPEN_OBJECT,
  QUOTE,
} from './byte-scanner.js';

const DEEPEST = 100;
/** Go sorts a map's keys itself, so only a struct's few fields come out of order. Sorting here is quadratic. */
const MAX_UNSORTED_MEMBERS = 128;
/** A member takes at least five bytes. */
export const MAX_MEMBERS = LONGEST_INPUT / 4;

export interface ByteSorter {
  /** Gives the offset just past the value, or `DECLINED`. */
  readonly sortValue: (at: number) => number;
  /**
   * Sorts the `count` members whose offsets are in `starts` from `first` on. One more offset follows those, just past
   * the closing brace. False if a key is repeated, or if there are too many to sort.
   */
  readonly sortMembers: (starts: Int32Array, first: number, count: number) => boolean;
}

export function createSorter(
  { memory, copy }: ByteMemory,
  { endOfKey, endOfScalar, endOfString }: ByteScanner,
): ByteSorter {
  /** Where each member of each open object begins. */
  const openMembers = new Int32Array(MAX_MEMBERS);
  const order = new Int32Array(MAX_UNSORTED_MEMBERS);

  /** `open` is how much of `openMembers` is in use. */
  function sortNested(at: number, open: number, depth: number): number {
    const byte = memory[at];
    if (byte === QUOTE) return endOfString(at);
    if (byte !== OPEN_OBJECT && byte !== OPEN_ARRAY) return endOfScalar(at);
    if (depth === DEEPEST) return DECLINED;
    return byte === OPEN_OBJECT ? sortObject(at, open, depth + 1) : sortItems(at, open, depth + 1);
  }

  function sortObject(at: number, first: number, depth: number): number {
    if (memory[at + 1] === CLOSE_OBJECT) return at + 2;
    let open = first;
    do {
      openMembers[open++] = ++at;
      at = endOfKey(at);
      if (at !== DECLINED) at = sortNested(at, open, depth);
      if (at === DECLINED) return DECLINED;
    } while (memory[at] === COMMA);
    openMembers[open] = at + 1;
    return memory[at] === CLOSE_OBJECT && sortMembers(openMembers, first, open - first) ? at + 1 : DECLINED;
  }

  function sortItems(at: number, open: number, depth: number): number {
    if (memory[at + 1] === CLOSE_ARRAY) return at + 2;
    do {
      at = sortNested(at + 1, open, depth);
      if (at === DECLINED) return DECLINED;
    } while (memory[at] === COMMA);
    return memory[at] === CLOSE_ARRAY ? at + 1 : DECLINED;
  }

  /** Of the members that begin at `a` and `b`, by the bytes of their keys. */
  function compare(a: number, b: number): number {
    for (;;) {
      const left = memory[++a] ?? 0;
      const right = memory[++b] ?? 0;
      if (left === QUOTE || right === QUOTE) return Number(right === QUOTE) - Number(left === QUOTE);
      if (left !== right) return left - right;
    }
  }

  function sortMembers(starts: Int32Array, first: number, count: number): boolean {
    let sorted = 1;
    while (sorted < count && compare(starts[first + sorted - 1] ?? 0, starts[first + sorted] ?? 0) < 0) sorted++;
    if (sorted >= count) return true;
    if (count > MAX_UNSORTED_MEMBERS) return false;

    for (let index = 0; index < count; index++) {
      let place = index;
      for (; index >= sorted && place > 0; place--) {
        const difference = compare(starts[order[place - 1] ?? 0] ?? 0, starts[first + index] ?? 0);
        if (difference === 0) return false;
        if (difference < 0) break;
        order[place] = order[place - 1] ?? 0;
      }
      order[place] = first + index;
    }

    let end = SPARE;
    for (let index = 0; index < count; index++) {
      const member = order[index] ?? 0;
      end = copy(end, starts[member] ?? 0, (starts[member + 1] ?? 0) - 1);
      memory[end++] = COMMA;
    }
    copy(starts[first] ?? 0, SPARE, end - 1);
    return true;
  }

  return { sortValue: (at) => sortNested(at, 0, 0), sortMembers };
}
