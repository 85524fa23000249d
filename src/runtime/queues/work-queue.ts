import { untilAborted } from '../abort.js';
import type { Clock } from '../clock.js';
import type { Share } from './fair-queue.js';
import { KeyedQueue } from './keyed-queue.js';
import { backoffMs, type BackoffPolicy } from '../retry.js';
import { Tally } from '../tally.js';

export interface WorkQueueOptions {
  readonly clock: Clock;
  readonly workers: number;
  /** Attempts in all, the first included. By default there is no end to them. */
  readonly maxAttempts?: number;
  readonly backoff: BackoffPolicy;
  readonly handle: (key: string, signal: AbortSignal) => Promise<void>;
  /** Owners take turns. */
  readonly shareOf?: (key: string) => Share;
  /** Such an owner gets no more workers than it leaves free, so that it can never hold them all. */
  readonly isRationed?: (owner: string) => boolean;
  /** Called once when a key's last attempt has failed. The key's count then starts afresh. */
  readonly onGiveUp?: (key: string, error: unknown) => void;
}

/**
 * Runs a handler for each key that is added, and again after a backoff if it throws. A key is never handled twice at
 * the same time: one that is added while being handled runs again afterwards. Adding a key that is backing off does not
 * shorten its wait, so a failing handler that causes its own events cannot spin.
 */
export class WorkQueue {
  readonly #waiting: KeyedQueue<true>;
  readonly #active = new Map<string, Promise<void>>();
  readonly #failures = new Map<string, number>();
  readonly #activeByOwner = new Tally();
  #signal: AbortSignal | undefined;

  constructor(private readonly options: WorkQueueOptions) {
    this.#waiting = new KeyedQueue<true>(options.clock, () => true, this.#dispatch, options.shareOf);
  }

  /** Keys waiting, backing off or being handled. */
  get depth(): number {
    return this.#waiting.size + [...this.#active.keys()].filter((key) => !this.#waiting.has(key)).length;
  }

  get isBusy(): boolean {
    return this.#active.size > 0;
  }

  add(key: string): void {
    this.#waiting.add(key, true);
  }

  addAfter(key: string, delayMs: number): void {
    this.#waiting.addAfter(key, true, delayMs);
  }

  /** Drops a key's wait and its count of failures. A handler under way is left to finish. */
  forget(key: string): void {
    this.#waiting.delete(key);
    this.#failures.delete(key);
  }

  /** Works until `signal` fires, and resolves once the handlers under way have ended. */
  async run(signal: AbortSignal): Promise<void> {
    this.#signal = signal;
    this.#dispatch();
    await untilAborted(signal);
    this.#waiting.close();
    this.#waiting.drain();
    await Promise.all(this.#active.values());
  }

  readonly #dispatch = (): void => {
    const signal = this.#signal;
    if (!signal || signal.aborted) return;
    const { workers, shareOf, isRationed } = this.options;
    const mayGo = (owner: string): boolean =>
      !isRationed?.(owner) || this.#activeByOwner.of(owner) < workers - this.#active.size;
    while (this.#active.size < workers) {
      const [[key] = []] = this.#waiting.take(1, (key) => this.#active.has(key), mayGo);
      if (key === undefined) return;
      const [owner = ''] = shareOf?.(key) ?? [];
      this.#activeByOwner.add(owner, 1);
      this.#active.set(
        key,
        Promise.resolve().then(() => this.#work(key, owner, signal)),
      );
    }
  };

  async #work(key: string, owner: string, signal: AbortSignal): Promise<void> {
    try {
      await this.options.handle(key, signal);
      this.#failures.delete(key);
    } catch (error) {
      if (!signal.aborted) this.#failed(key, error);
    }
    this.#active.delete(key);
    this.#activeByOwner.add(owner, -1);
    this.#waiting.unblock(key);
    this.#dispatch();
  }

  #failed(key: string, error: unknown): void {
    const { maxAttempts = Infinity, backoff, onGiveUp } = this.options;
    const failures = (this.#failures.get(key) ?? 0) + 1;
    if (failures >= maxAttempts) {
      this.#failures.delete(key);
      return onGiveUp?.(key, error);
    }
    this.#failures.set(key, failures);
    this.#waiting.putBack(key, true, backoffMs(backoff, failures, error));
  }
}
