import { childController, untilAborted } from './abort.js';
import { type Clock, sleep } from './clock.js';
import type { Listenable } from './emitter.js';

export interface Timeout {
  readonly clock: Clock;
  readonly ms: number;
}

/** Lets one loop wait for a reason to run again. A `wake` that comes while the loop is busy ends its next wait. */
export class WakeUp {
  #isDue = false;
  #resume: (() => void) | undefined;

  readonly wake = (): void => {
    this.#isDue = true;
    this.#resume?.();
  };

  /** Resolves at a `wake`, at the timeout, or when `signal` fires. It never rejects. */
  async wait(signal?: AbortSignal, timeout?: Timeout): Promise<void> {
    if (!this.#isDue && !signal?.aborted) {
      const cancel = timeout?.clock.after(timeout.ms, this.wake);
      signal?.addEventListener('abort', this.wake);
      await new Promise<void>((resolve) => (this.#resume = resolve));
      signal?.removeEventListener('abort', this.wake);
      cancel?.();
    }
    this.#isDue = false;
  }
}

/** Aborts with `signal`, or as soon as the condition holds. It is checked now and at each `changed`. */
export function abortWhen(holds: () => boolean, changed: Listenable<unknown>, signal: AbortSignal): AbortController {
  const controller = childController(signal);
  const check = (): void => {
    if (holds()) controller.abort();
  };
  changed.on(check, controller.signal);
  check();
  return controller;
}

/** Resolves once the condition has held, at the timeout, or when `signal` fires. It never rejects. */
export async function until(
  holds: () => boolean,
  changed: Listenable<unknown>,
  signal: AbortSignal,
  timeout?: Timeout,
): Promise<void> {
  if (holds()) return;
  const waiting = abortWhen(holds, changed, signal);
  await (timeout ? sleep(timeout.clock, timeout.ms, waiting.signal) : untilAborted(waiting.signal));
  waiting.abort();
}
