import { LRUCache } from 'lru-cache';
import { JsonText, toText, type Wire } from '../../engine/evaluation/protocol.js';

const MAX_CHARACTERS = 32 * 2 ** 20;
const UNUSED_MS = 60_000;
const SEEN_ONCE = 0;

/** Which values one thread has been given to keep. It keeps one from the second time that it is sent. Values never change. */
export class SharedValues {
  readonly #ids = new WeakMap<object, number>();
  readonly #forgotten: number[] = [];
  readonly #kept = new LRUCache<number, true>({
    maxSize: MAX_CHARACTERS,
    ttl: UNUSED_MS,
    ttlResolution: 1000,
    ttlAutopurge: true,
    updateAgeOnGet: true,
    dispose: (_, id) => this.#forgotten.push(id),
  });
  #lastId = SEEN_ONCE;

  /** What it gives must reach the thread, and in order. */
  readonly toWire = (value: unknown): Wire => {
    if (value instanceof JsonText) return value.text;
    if (typeof value !== 'object' || value === null) return toText(value);
    const id = this.#ids.get(value);
    if (id && this.#kept.get(id)) return id;
    const text = toText(value);
    const size = text.length + 1000;
    this.#ids.set(value, SEEN_ONCE);
    if (id === undefined || size > MAX_CHARACTERS) return text;
    this.#ids.set(value, ++this.#lastId);
    this.#kept.set(this.#lastId, true, { size });
    return [this.#lastId, text];
  };

  /** The numbers of the values that the thread is to drop. */
  takeForgotten(): number[] {
    return this.#forgotten.splice(0);
  }
}
