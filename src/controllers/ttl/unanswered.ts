import type { Change } from '../../kube/cache/store.js';
import { ApiError, ConnectionError } from '../../kube/errors.js';
import type { Expiry } from './expiry.js';

/** Whether the API server may have carried out a request that failed so. */
export function mayHaveLanded(error: unknown): boolean {
  return error instanceof ConnectionError ? error.maybeSent : error instanceof ApiError && error.status >= 500;
}

/** `deleted` if the object went or began to. `lost` if it left the watch in a way that proves nothing. */
export type Outcome = 'deleted' | 'lost';

interface Sent {
  readonly expiry: Expiry;
  isInFlight: boolean;
  isUnanswered: boolean;
  outcome: Outcome | undefined;
}

/** Settles, from what the watch then shows, each deletion whose reply never came. Each is settled once at most. */
export class UnansweredDeletions {
  /** By key. */
  readonly #sent = new Map<string, Sent>();

  constructor(private readonly settle: (expiry: Expiry, outcome: Outcome) => void) {}

  /** Follows one attempt, and passes its failure on. One that succeeds is the caller's to record. */
  async follow(expiry: Expiry, deletion: Promise<unknown>): Promise<void> {
    const isUnanswered = this.#sent.get(expiry.key)?.isUnanswered ?? false;
    const sent: Sent = { expiry, isInFlight: true, isUnanswered, outcome: undefined };
    this.#sent.set(expiry.key, sent);
    try {
      await deletion;
      this.#sent.delete(expiry.key);
    } catch (error) {
      sent.isInFlight = false;
      sent.isUnanswered ||= mayHaveLanded(error);
      if (error instanceof ApiError && error.status === 404) sent.outcome = 'deleted';
      if (sent.isUnanswered) this.#conclude(sent);
      else this.#sent.delete(expiry.key);
      throw error;
    }
  }

  see({ type, value }: Change<Expiry>): void {
    const sent = this.#sent.get(value.key);
    if (!sent) return;
    if (type === 'DELETED' || value.state === 'TERMINATING') sent.outcome = 'deleted';
    else if (type !== 'ADDED' && type !== 'MODIFIED') sent.outcome ??= 'lost';
    // The object has changed, so a deletion that names its old version can no longer go through.
    else if (value.resourceVersion !== sent.expiry.resourceVersion && !sent.isInFlight) this.#sent.delete(value.key);
    if (!sent.isInFlight) this.#conclude(sent);
  }

  #conclude({ expiry, outcome }: Sent): void {
    if (!outcome) return;
    this.#sent.delete(expiry.key);
    this.settle(expiry, outcome);
  }
}
