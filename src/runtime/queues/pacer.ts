import type { Clock } from '../clock.js';

/** Lets waiters through in order of arrival, at most `perSecond` a second and never in a burst. */
export class Pacer {
  readonly #waiting = new Set<() => void>();
  readonly #intervalMs: number;
  #nextTurnAt = 0;
  #cancel: (() => void) | undefined;

  constructor(
    private readonly clock: Clock,
    perSecond: number,
  ) {
    this.#intervalMs = 1000 / perSecond;
  }

  /** Resolves at the caller's turn, or at once when `signal` fires; an aborted waiter uses no turn. */
  turn(signal: AbortSignal): Promise<void> {
    if (signal.aborted) return Promise.resolve();
    return new Promise((resolve) => {
      const release = (): void => {
        this.#waiting.delete(release);
        signal.removeEventListener('abort', release);
        if (this.#waiting.size === 0) this.#disarm();
        resolve();
      };
      this.#waiting.add(release);
      signal.addEventListener('abort', release);
      if (!this.#cancel) this.#advance();
    });
  }

  #disarm(): void {
    this.#cancel?.();
    this.#cancel = undefined;
  }

  #advance(): void {
    this.#disarm();
    const now = this.clock.now();
    // Turns missed in the last few milliseconds are made up, or timer lag would cap high rates. The upper
    // bound keeps a wall clock that steps back from holding everyone up.
    this.#nextTurnAt = Math.min(Math.max(this.#nextTurnAt, now - 4), now + this.#intervalMs);
    for (const release of this.#waiting) {
      if (this.#nextTurnAt > now) {
        this.#cancel = this.clock.after(this.#nextTurnAt - now, () => {
          this.#advance();
        });
        return;
      }
      this.#nextTurnAt += this.#intervalMs;
      release();
    }
  }
}
