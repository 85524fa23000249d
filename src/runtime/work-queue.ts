import { onAbort, untilAborted } from './abort.js';
import { backoffMs, type BackoffPolicy } from './backoff.js';
import type { Cancel, Clock } from './clock.js';
import { asNumber, asRecord } from './json.js';

/** Thrown by a handler when trying again cannot help. */
export class TerminalError extends Error {}

export interface WorkQueueOptions {
  readonly clock: Clock;
  readonly workers: number;
  /** Attempts in all, the first included. */
  readonly maxAttempts: number;
  readonly backoff: BackoffPolicy;
  readonly handle: (key: string, signal: AbortSignal) => Promise<void>;
  /** Called once when a key's last attempt has failed. The key's count then starts afresh. */
  readonly onGiveUp?: (key: string, error: unknown) => void;
}

/**
 * Keys to work on. A key waits at most once, and is never handled twice at the same time: one that is added
 * while being handled runs again afterwards. Adding a key that is backing off does not shorten its wait, so
 * a failing handler that causes its own events cannot spin. Keys are taken in order of arrival.
 */
export class WorkQueue {
  readonly #ready = new Set<string>();
  readonly #active = new Map<string, { again: boolean; readonly done: Promise<void> }>();
  readonly #delayed = new Map<string, Cancel>();
  readonly #failures = new Map<string, number>();
  #signal: AbortSignal | undefined;

  constructor(private readonly options: WorkQueueOptions) {}

  /** Keys waiting, backing off or being handled. */
  get depth(): number {
    return this.#ready.size + this.#delayed.size + this.#active.size;
  }

  add(key: string): void {
    const active = this.#active.get(key);
    if (active) active.again = true;
    else if (!this.#delayed.has(key)) {
      this.#ready.add(key);
      this.#dispatch();
    }
  }

  /** Drops a key's wait and its count of failures. A handler under way is left to finish. */
  forget(key: string): void {
    this.#ready.delete(key);
    this.#delayed.get(key)?.();
    this.#delayed.delete(key);
    this.#failures.delete(key);
  }

  /** Works until `signal` fires, forgets every key, and resolves once the handlers under way have ended. */
  async run(signal: AbortSignal): Promise<void> {
    this.#signal = signal;
    onAbort(signal, () => {
      for (const key of [...this.#ready, ...this.#delayed.keys(), ...this.#failures.keys()]) this.forget(key);
    });
    this.#dispatch();
    await untilAborted(signal);
    await Promise.all([...this.#active.values()].map(({ done }) => done));
  }

  #dispatch(): void {
    const signal = this.#signal;
    if (!signal || signal.aborted) return;
    for (const key of this.#ready) {
      if (this.#active.size >= this.options.workers) return;
      this.#ready.delete(key);
      this.#active.set(key, { again: false, done: Promise.resolve().then(() => this.#work(key, signal)) });
    }
  }

  async #work(key: string, signal: AbortSignal): Promise<void> {
    try {
      await this.options.handle(key, signal);
      this.#failures.delete(key);
    } catch (error) {
      if (!signal.aborted) this.#failed(key, error);
    }
    const again = this.#active.get(key)?.again;
    this.#active.delete(key);
    if (again) this.add(key);
    this.#dispatch();
  }

  #failed(key: string, error: unknown): void {
    const { clock, maxAttempts, backoff, onGiveUp } = this.options;
    const failures = (this.#failures.get(key) ?? 0) + 1;
    if (error instanceof TerminalError || failures >= maxAttempts) {
      this.#failures.delete(key);
      onGiveUp?.(key, error);
      return;
    }
    this.#failures.set(key, failures);
    const asked = asNumber(asRecord(error).retryAfterMs) ?? 0;
    const cancel = clock.after(Math.max(asked, backoffMs(backoff, failures)), () => {
      this.#delayed.delete(key);
      this.add(key);
    });
    this.#delayed.set(key, cancel);
  }
}
