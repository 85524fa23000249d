import { LRUCache } from 'lru-cache';
import { codedError } from '../../resolvers/common/errors.js';
import { type Clock, sleep } from '../../runtime/clock.js';
import { KeyedLock } from '../../runtime/queues/keyed-lock.js';
import { Tally } from '../../runtime/tally.js';

/** Of the main thread's time, for each caller. */
const SHARE = 0.25;
const BURST_MS = 250;
const MAX_WAITING = 200;
/** Long enough for an operation to be charged before the next is let in. */
const MIN_WAIT_MS = 2;
const MAX_OWNERS = 10_000;

/** Roughly what it takes to parse or to build this much JSON. */
export const msForBytes = (bytes: number): number => bytes / 30_000;

/** A caller whose operations have taken more than its share of the main thread waits, and then goes one at a time. */
export class TimeShares {
  /** By owner: when all that it has been charged will have been earned. */
  readonly #paidAt = new LRUCache<string, number>({ max: MAX_OWNERS });
  readonly #turns = new KeyedLock();
  readonly #waiting = new Tally();

  constructor(private readonly clock: Clock) {}

  charge(owner: string, ms: number): void {
    this.#paidAt.set(owner, Math.max(this.#paidAt.get(owner) ?? 0, this.clock.monotonic()) + ms / SHARE);
  }

  /** Gives the function that charges the owner for the time since. */
  timer(owner: string): () => void {
    const startedAt = performance.now();
    return () => this.charge(owner, performance.now() - startedAt);
  }

  /** Undefined if it may go at once. It throws a coded error if too many wait already. */
  turn(owner: string): Promise<void> | undefined {
    if (this.#debtMs(owner) <= 0 && !this.#turns.isHeld(owner)) return undefined;
    if (this.#waiting.of(owner) >= MAX_WAITING)
      throw codedError(
        'RATE_LIMITED',
        `Your operations take more than your share of time, and ${MAX_WAITING} wait already.`,
      );
    return this.#wait(owner);
  }

  async #wait(owner: string): Promise<void> {
    this.#waiting.add(owner, 1);
    const release = await this.#turns.acquire(owner);
    await sleep(this.clock, Math.max(MIN_WAIT_MS, this.#debtMs(owner)));
    this.#waiting.add(owner, -1);
    release();
  }

  #debtMs(owner: string): number {
    return (this.#paidAt.get(owner) ?? -Infinity) - this.clock.monotonic() - BURST_MS / SHARE;
  }
}
