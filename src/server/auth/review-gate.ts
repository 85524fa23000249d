import { errorMessage, hasStatus } from '../../kube/errors.js';
import { codedError } from '../../resolvers/common/errors.js';
import type { Clock } from '../../runtime/clock.js';
import type { Logger } from '../../runtime/logger.js';

/** While reviews fail, one is tried this often and the rest fail at once, so that callers add nothing to an outage. */
const PROBE_MS = 500;

/** Stands between callers and one kind of review. Any failure comes out as UNAVAILABLE, never as a refusal. */
export class ReviewGate {
  #failure: { readonly message: string; nextProbeAt: number } | undefined;

  constructor(
    /** The resource that kygraph must be allowed to create. */
    private readonly resource: string,
    private readonly clock: Clock,
    private readonly log: Logger,
  ) {}

  async pass<T>(review: () => Promise<T>): Promise<T> {
    const failure = this.#failure;
    if (failure && this.clock.now() < failure.nextProbeAt) throw codedError('UNAVAILABLE', failure.message);
    if (failure) failure.nextProbeAt = this.clock.now() + PROBE_MS;
    try {
      const result = await review();
      this.#failure = undefined;
      return result;
    } catch (error) {
      const why = hasStatus(error, 403) ? `kygraph may not create ${this.resource}` : errorMessage(error);
      const message = `Your access could not be checked: ${why}.`;
      if (message !== this.#failure?.message) this.log.warn({ review: this.resource }, `A review failed: ${why}.`);
      // A request that the server finds invalid is one caller's matter, and must not hold up the others.
      if (!hasStatus(error, 400, 413, 422)) this.#failure = { message, nextProbeAt: this.clock.now() + PROBE_MS };
      throw codedError('UNAVAILABLE', message);
    }
  }
}
