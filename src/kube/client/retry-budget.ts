import { type Clock, sleep } from '../../runtime/clock.js';
import { Emitter } from '../../runtime/emitter.js';
import { Pacer } from '../../runtime/queues/pacer.js';
import { backoffMs, type BackoffPolicy } from '../../runtime/retry.js';
import { ConnectionError, hasStatus } from '../errors.js';

/** Leaves room under twenty connections a second for first attempts and for callers' own requests. */
const RETRIES_PER_SECOND = 15;
const TRANSIENT: BackoffPolicy = { firstMs: 200, longestMs: 8000 };
/** A refusal lasts until someone edits a role, so it is tried less often. */
const REFUSED: BackoffPolicy = { firstMs: 2000, longestMs: 25_000 };

/** Every loop's retries pass through this one budget, so that an outage costs the same however many loops there are. */
export class RetryBudget {
  /** A loop met a failure that may concern the whole cluster or its set of types. */
  readonly failed = new Emitter();
  readonly #pacer: Pacer;

  constructor(private readonly clock: Clock) {
    this.#pacer = new Pacer(clock, RETRIES_PER_SECOND);
  }

  /** Waits out a loop's own backoff, or the server's `Retry-After` if longer, and then its turn. */
  async wait(error: unknown, failures: number, signal: AbortSignal): Promise<void> {
    if (failures === 1 && (error instanceof ConnectionError || hasStatus(error, 404))) this.failed.emit();
    await sleep(this.clock, backoffMs(hasStatus(error, 403) ? REFUSED : TRANSIENT, failures, error), signal);
    await this.turn(signal);
  }

  turn(signal: AbortSignal): Promise<void> {
    return this.#pacer.turn(signal);
  }
}
