import { StatusCell } from '../../kube/cache/cache-status.js';
import type { Cluster } from '../../kube/cluster.js';
import { ApiError, ConnectionError } from '../../kube/errors.js';
import type { Problem } from '../../kube/problem.js';
import { isAborted, untilAborted } from '../../runtime/abort.js';
import { sleep } from '../../runtime/clock.js';
import { Emitter } from '../../runtime/emitter.js';
import type { ApiCaller } from './api-caller.js';
import type { ApiCallSource } from './definition.js';
import type { Loader } from './loader.js';

/** Kyverno's spacing of the attempts in one refresh. */
const RETRY = { firstMs: 10, factor: 5, longestMs: 30_000 };
const QUIET_RETRIES_MS = 1000;
/** A shorter interval would be a busy loop. */
const SHORTEST_INTERVAL_MS = 100;

/** An `apiCall` entry: one JSON value, by polling. After a failure the last good value stays, marked as stale. */
export class ApiCallLoader implements Loader {
  readonly status: StatusCell;
  readonly refreshed = new Emitter();
  #loaded: { readonly value: unknown; readonly at: number } | undefined;

  constructor(
    private readonly cluster: Cluster,
    private readonly caller: ApiCaller,
    private readonly source: ApiCallSource,
  ) {
    this.status = new StatusCell(cluster.clock);
  }

  get refreshedAt(): number | undefined {
    return this.#loaded?.at;
  }

  value(): unknown {
    return this.#loaded?.value;
  }

  async run(signal: AbortSignal): Promise<void> {
    const { clock, budget } = this.cluster;
    const refusal = this.caller.refusal(this.source);
    if (refusal) {
      this.status.set({ state: 'IDLE', problem: refusal });
      return untilAborted(signal);
    }
    this.#interrupt();
    for (let outages = 0; !isAborted(signal);) {
      const failure = await this.#refresh(signal);
      if (isAborted(signal)) return;
      if (failure) this.#interrupt(this.caller.describe(failure.error, this.source));
      // The API server's outage is everyone's, and the entry should recover with the rest, not an interval later.
      if (failure && this.#isApiServerOutage(failure.error)) await budget.wait(failure.error, ++outages + 3, signal);
      else {
        outages = 0;
        await sleep(clock, Math.max(SHORTEST_INTERVAL_MS, this.source.refreshMs), signal);
        if (failure) await budget.turn(signal);
      }
    }
  }

  drop(): void {
    this.#loaded = undefined;
  }

  async #refresh(signal: AbortSignal): Promise<{ error: unknown } | undefined> {
    const { clock, budget } = this.cluster;
    const startedAt = clock.now();
    for (let attempt = 1; ; attempt++) {
      try {
        const value = await this.caller.call(this.source, signal);
        signal.throwIfAborted();
        this.#loaded = { value, at: clock.now() };
        this.status.set({ state: 'SYNCED' });
        this.refreshed.emit();
        return undefined;
      } catch (error) {
        if (isAborted(signal) || attempt >= this.source.attempts) return { error };
        // The remaining attempts can take minutes, which is too long to wait before saying anything.
        if (error instanceof ConnectionError || clock.now() - startedAt >= QUIET_RETRIES_MS)
          this.#interrupt(this.caller.describe(error, this.source));
        const asked = error instanceof ApiError ? (error.retryAfterMs ?? 0) : 0;
        await sleep(
          clock,
          Math.min(RETRY.longestMs, Math.max(asked, RETRY.firstMs * RETRY.factor ** (attempt - 1))),
          signal,
        );
        await budget.turn(signal);
      }
    }
  }

  #isApiServerOutage(error: unknown): boolean {
    const isTransient =
      error instanceof ConnectionError ||
      (error instanceof ApiError && [401, 429, 502, 503, 504].includes(error.status));
    return isTransient && !this.source.service;
  }

  #interrupt(problem?: Problem): void {
    this.status.set({ state: this.#loaded ? 'STALE' : problem ? 'FAILED' : 'LOADING', problem });
  }
}
