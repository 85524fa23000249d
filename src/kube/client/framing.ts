import { ConnectionError, ResponseTooLargeError } from '../errors.js';

/** etcd stores at most a few MiB an object, so anything near this is a stream gone wrong. */
const MAX_OBJECT_BYTES = 64 * 2 ** 20;

const NEWLINE = 0x0a;
const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const OPEN_ARRAY = 0x5b;
const CLOSE_ARRAY = 0x5d;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;

/** The start of a frame that began in earlier chunks. */
export class Carry {
  #parts: Buffer[] = [];
  size = 0;

  keep(part: Buffer): void {
    if (part.length === 0) return;
    this.size += part.length;
    if (this.size > MAX_OBJECT_BYTES) throw new ResponseTooLargeError(MAX_OBJECT_BYTES);
    this.#parts.push(part);
  }

  finish(last: Buffer): Buffer {
    if (this.size === 0) return last;
    const whole = Buffer.concat([...this.#parts, last]);
    this.#parts = [];
    this.size = 0;
    return whole;
  }
}

/** Cuts a watch into its events. It works on bytes, so a chunk may end inside a UTF-8 character. */
export class LineSplitter {
  readonly #carry = new Carry();

  push(chunk: Buffer): Buffer[] {
    const lines: Buffer[] = [];
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      const line = this.#carry.finish(chunk.subarray(start, end));
      if (line.length > 0) lines.push(line);
      start = end + 1;
    }
    this.#carry.keep(chunk.subarray(start));
    return lines;
  }

  end(): void {
    if (this.#carry.size > 0) throw new ConnectionError('the stream ended in the middle of an event', true);
  }
}

/**
 * Cuts a list response into its items and the rest, so that no page is parsed in one long stall or has to fit
 * in one string. It only balances brackets; each piece is still to be parsed as JSON.
 */
export class ListSplitter {
  /** Once the items have begun, the fields that came before them, as JSON. */
  head: Buffer | undefined;
  readonly #envelope = new Carry();
  readonly #item = new Carry();
  #depth = 0;
  #inString = false;
  #escaped = false;
  /** A list's only top-level array is `items`. */
  #inItems = false;

  get isBetweenItems(): boolean {
    return this.#inItems && this.#depth === 2 && !this.#inString;
  }

  /** Gives the items that end in this chunk. */
  push(chunk: Buffer): Buffer[] {
    const items: Buffer[] = [];
    let depth = this.#depth;
    let inString = this.#inString;
    let start = 0;
    let index = this.#escaped ? 1 : 0;
    const length = chunk.length;
    while (index < length) {
      let byte = chunk[index++];
      if (inString) {
        while (byte !== QUOTE) {
          if (byte === BACKSLASH) index++;
          if (index >= length) break;
          byte = chunk[index++];
        }
        inString = byte !== QUOTE;
      } else if (byte === QUOTE) inString = true;
      else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) {
        depth++;
        if (depth === 2 && byte === OPEN_ARRAY) {
          this.#inItems = true;
          const opening = this.#envelope.finish(chunk.subarray(start, index));
          this.#envelope.keep(opening);
          this.head = Buffer.concat([opening, Buffer.from(']}')]);
        } else if (depth === 3 && this.#inItems) start = index - 1;
      } else if (byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) {
        depth--;
        if (depth === 2 && this.#inItems) items.push(this.#item.finish(chunk.subarray(start, index)));
        else if (depth === 1 && this.#inItems) {
          this.#inItems = false;
          start = index - 1;
        }
      }
    }
    if (!this.#inItems) this.#envelope.keep(chunk.subarray(start));
    else if (depth > 2) this.#item.keep(chunk.subarray(start));
    this.#depth = depth;
    this.#inString = inString;
    this.#escaped = index > length;
    return items;
  }

  /** The response with an empty `items`. It is not valid JSON if the response was cut short. */
  envelope(): Buffer {
    return this.#envelope.finish(Buffer.alloc(0));
  }
}

const EVENT_OPENINGS = (['MODIFIED', 'ADDED', 'DELETED'] as const).map((type) => ({
  type,
  opening: Buffer.from(`{"type":"${type}","object":`),
}));

/** The type and the unparsed object of a watch event, if it is a change written the way API servers write them. */
export function splitEvent(line: Buffer): { readonly type: string; readonly object: Buffer } | undefined {
  const found = EVENT_OPENINGS.find(({ opening }) => opening.every((byte, index) => line[index] === byte));
  if (!found || line.at(-1) !== CLOSE_OBJECT) return undefined;
  return { type: found.type, object: line.subarray(found.opening.length, -1) };
}
