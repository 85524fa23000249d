import { isAborted } from './abort.js';
import { type Clock, sleep } from './clock.js';
import { asNumber, asRecord } from './json.js';

export interface BackoffPolicy {
  readonly firstMs: number;
  readonly longestMs: number;
}

export interface RetryOptions {
  readonly clock: Clock;
  readonly backoff: BackoffPolicy;
  readonly signal?: AbortSignal;
  /** An attempt that lasts this long was well for a time, so the count of failures starts again. */
  readonly healthyMs?: number;
  /** Called before each wait, with the count of failures so far. Throw from it to give up. */
  readonly onFailure: (error: unknown, failures: number) => void;
}

const LONGEST_RETRY_AFTER_MS = 300_000;

/**
 * The wait after `failures` failures in a row: doubling, capped, and shortened at random by up to half. An error with
 * `retryAfterMs` can ask for longer.
 */
export function backoffMs({ firstMs, longestMs }: BackoffPolicy, failures: number, error?: unknown): number {
  const asked = Math.min(LONGEST_RETRY_AFTER_MS, asNumber(asRecord(error).retryAfterMs) ?? 0);
  return Math.max(asked, Math.min(longestMs, firstMs * 2 ** (failures - 1)) * (1 - Math.random() / 2));
}

/** Makes attempts until one does not throw. Gives undefined once `signal` has fired, whatever was thrown then. */
export async function retry<T>(attempt: () => Promise<T>, options: RetryOptions): Promise<T | undefined> {
  const { clock, backoff, signal, onFailure, healthyMs = Infinity } = options;
  const isOver = (): boolean => signal !== undefined && isAborted(signal);
  for (let failures = 1; !isOver(); failures++) {
    const startedAt = clock.monotonic();
    try {
      return await attempt();
    } catch (error) {
      if (isOver()) break;
      if (clock.monotonic() - startedAt >= healthyMs) failures = 1;
      onFailure(error, failures);
      await sleep(clock, backoffMs(backoff, failures, error), signal);
    }
  }
  return undefined;
}
