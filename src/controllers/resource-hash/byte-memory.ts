/** The scratch space in which objects are hashed. Hashing is synchronous, so one serves every watcher. */

export const LONGEST_INPUT = 2 ** 17;
/** The input is at 0. Output has room for it and a little more, since a type can be added. */
export const OUTPUT = LONGEST_INPUT + 16;
export const SPARE = OUTPUT + LONGEST_INPUT + 4096;
/** Follows the input, so that no scan has to look out for its end: no token takes a zero, and the quote ends a string. */
const PADDING = Buffer.from('\0\0\0\0"\0\0\0\0');
/** Below this, a loop is quicker than a call to the runtime. */
const LONG_COPY = 96;

export interface ByteMemory {
  readonly memory: Buffer;
  /** The same bytes, to be read four at a time. */
  readonly words: DataView;
  readonly load: (input: Buffer) => void;
  readonly has: (at: number, text: Uint8Array) => boolean;
  /** Between places that do not overlap. Gives the end of the copy. */
  readonly copy: (to: number, from: number, end: number) => number;
}

/**
 * This, the scanner and the sorter are closures, each made once, because V8 then compiles their arrays into the code. It
 * cannot do that for a field, or for a module's constant, which bundling turns into a variable.
 */
export function createMemory(): ByteMemory {
  const memory = Buffer.alloc(2 * SPARE);
  const words = new DataView(memory.buffer, memory.byteOffset, memory.length);

  function load(input: Buffer): void {
    memory.set(input);
    memory.set(PADDING, input.length);
  }

  function has(at: number, text: Uint8Array): boolean {
    for (let index = 0; index < text.length; index++) if (memory[at + index] !== text[index]) return false;
    return true;
  }

  function copy(to: number, from: number, end: number): number {
    if (end - from > LONG_COPY) {
      memory.copyWithin(to, from, end);
      return to + end - from;
    }
    for (; from + 4 <= end; from += 4, to += 4) words.setInt32(to, words.getInt32(from, true), true);
    while (from < end) memory[to++] = memory[from++] ?? 0;
    return to;
  }

  return { memory, words, load, has, copy };
}
