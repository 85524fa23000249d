export type Cancel = () => void;

/** Time as every loop sees it, so that a test can move it by hand. */
export interface Clock {
  /** Milliseconds since the Unix epoch. */
  now(): number;
  /** Milliseconds from any origin, never set back. */
  monotonic(): number;
  /** Calls `fire` once, after `ms`. Any length is honoured. */
  after(ms: number, fire: () => void): Cancel;
}

/** `setTimeout` fires at once when given more than this, about 24.8 days. */
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => Date.now(),
  monotonic: () => performance.now(),
  after(ms, fire) {
    let timer: NodeJS.Timeout;
    const arm = (left: number): void => {
      timer =
        left > LONGEST_TIMEOUT_MS
          ? setTimeout(arm, LONGEST_TIMEOUT_MS, left - LONGEST_TIMEOUT_MS)
          : setTimeout(fire, Math.max(0, left));
    };
    arm(ms);
    return () => {
      clearTimeout(timer);
    };
  },
};

/** Resolves after `ms`, or as soon as `signal` fires. It never rejects: check the signal afterwards. */
export function sleep(clock: Clock, ms: number, signal?: AbortSignal): Promise<void> {
  if (signal?.aborted) return Promise.resolve();
  return new Promise((resolve) => {
    const finish = (): void => {
      cancel();
      signal?.removeEventListener('abort', finish);
      resolve();
    };
    const cancel = clock.after(ms, finish);
    signal?.addEventListener('abort', finish);
  });
}

/** What `work` gives, or `late` if that takes longer than `ms`. The work goes on. */
export function within<T, L>(ms: number, work: Promise<T>, late: L): Promise<T | L> {
  return new Promise((resolve, reject) => {
    const cancel = systemClock.after(ms, () => resolve(late));
    work.then(resolve, reject).finally(cancel);
  });
}
