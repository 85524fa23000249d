import type { Cancel, Clock } from '../clock.js';
import { FairQueue, type Share } from './fair-queue.js';

/**
 * Items that wait to be taken, at most one for each key, in fair order among shares and else in order of arrival. Nothing is dropped: an item for a key that
 * is waiting is merged into the one that is there. Adding to a key that is delayed does not shorten its delay.
 */
export class KeyedQueue<T> {
  readonly #items = new Map<string, T>();
  readonly #ready = new Map<string, Share>();
  readonly #order = new FairQueue<string>();
  readonly #delayed = new Map<string, Cancel>();
  readonly #later = new Map<string, Cancel>();
  #isClosed = false;

  constructor(
    private readonly clock: Clock,
    private readonly merge: (earlier: T, later: T) => T,
    private readonly onReady: () => void,
    private readonly shareOf: (key: string, item: T) => Share = () => ['', ''],
  ) {}

  get size(): number {
    return this.#items.size;
  }

  get hasReady(): boolean {
    return this.#ready.size > 0;
  }

  has(key: string): boolean {
    return this.#items.has(key);
  }

  add(key: string, item: T, delayMs = 0): void {
    const waiting = this.#items.get(key);
    this.#items.set(key, waiting === undefined ? item : this.merge(waiting, item));
    this.#schedule(key, this.#ready.has(key) ? 0 : delayMs);
  }

  /** Adds an item later, without holding up what comes for the key meanwhile. A key has one such item at a time. */
  addAfter(key: string, item: T, delayMs: number): void {
    if (this.#later.has(key) || this.#isClosed) return;
    const fire = (): void => {
      this.#later.delete(key);
      this.add(key, item);
    };
    this.#later.set(key, this.clock.after(delayMs, fire));
  }

  /** Returns an item that was taken, ahead of whatever has come since. */
  putBack(key: string, item: T, delayMs = 0): void {
    const since = this.#items.get(key);
    this.#items.set(key, since === undefined ? item : this.merge(item, since));
    this.#schedule(key, delayMs);
  }

  /** A busy key is passed over, and is not ready again before `unblock`. An owner that may not go keeps its place. */
  take(most: number, isBusy: (key: string) => boolean, mayGo?: (owner: string) => boolean): [string, T][] {
    const taken: [string, T][] = [];
    while (taken.length < most) {
      const key = this.#order.take(mayGo);
      if (key === undefined) break;
      this.#ready.delete(key);
      const item = this.#items.get(key);
      if (item === undefined || isBusy(key)) continue;
      this.#items.delete(key);
      taken.push([key, item]);
    }
    return taken;
  }

  unblock(key: string): void {
    if (this.#items.has(key)) this.#schedule(key, 0);
  }

  delete(key: string): void {
    this.#items.delete(key);
    this.#unready(key);
    this.#delayed.get(key)?.();
    this.#delayed.delete(key);
  }

  /** Nothing becomes ready after this. The items stay, for `drain`. */
  close(): void {
    this.#isClosed = true;
    for (const cancel of [...this.#delayed.values(), ...this.#later.values()]) cancel();
  }

  /** Takes every item, ready or not. */
  drain(): [string, T][] {
    const items = [...this.#items];
    this.#items.clear();
    return items;
  }

  #unready(key: string): void {
    const share = this.#ready.get(key);
    if (share) this.#order.delete(share, key);
    this.#ready.delete(key);
  }

  #schedule(key: string, delayMs: number): void {
    if (this.#delayed.has(key) || this.#isClosed) return;
    if (delayMs <= 0) {
      const share = this.#ready.get(key) ?? this.shareOf(key, this.#items.get(key) as T);
      this.#ready.set(key, share);
      this.#order.add(share, key);
      return this.onReady();
    }
    this.#unready(key);
    const fire = (): void => {
      this.#delayed.delete(key);
      this.unblock(key);
    };
    this.#delayed.set(key, this.clock.after(delayMs, fire));
  }
}
