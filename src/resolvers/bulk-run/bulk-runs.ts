import { randomUUID } from 'node:crypto';
import pMap from 'p-map';
import type { UpdateRequest } from '../../controllers/update-request/update-request.js';
import { type Change, Store } from '../../kube/cache/store.js';
import { childController, isAborted } from '../../runtime/abort.js';
import { type Clock, sleep } from '../../runtime/clock.js';
import type { Listenable } from '../../runtime/emitter.js';
import { Pacer } from '../../runtime/queues/pacer.js';
import type { UserError } from '../common/user-error.js';
import type { PolicyCount, UpdateRequestFilter } from '../update-request/filter.js';

export type BulkAction = 'REQUEUE' | 'CANCEL';

/** What was asked for, and what the preview found. */
export interface BulkPlan {
  readonly action: BulkAction;
  readonly filter: UpdateRequestFilter;
  /** The filter in words. */
  readonly conditions: readonly string[];
  readonly allowDownstreamDeletion: boolean;
  readonly matched: number;
  readonly withheld: number;
  readonly byPolicy: readonly PolicyCount[];
  readonly sample: readonly UpdateRequest[];
}

export interface BulkFailure {
  readonly name: string;
  readonly error: UserError;
}

export type BulkRunState = 'PREVIEWED' | 'RUNNING' | 'COMPLETED' | 'CANCELLED' | 'FAILED';

/** What became of one target. A failure that `isGeneral` says nothing about the target, and would befall the next too. */
export type Step =
  | { readonly result: 'changed' | 'skipped' }
  | { readonly result: 'failed'; readonly failure: BulkFailure; readonly isGeneral: boolean };

/** One moment of a preview, or of the run that it became. */
export interface BulkRun {
  readonly id: string;
  readonly owner: string | undefined;
  readonly plan: BulkPlan;
  readonly state: BulkRunState;
  readonly total: number;
  readonly changed: number;
  readonly skipped: number;
  readonly failed: number;
  readonly failures: readonly BulkFailure[];
  /** The last of the failures that made it give up. */
  readonly fatal?: BulkFailure | undefined;
  readonly ratePerSecond?: number;
  readonly createdAt: number;
  readonly expiresAt: number | undefined;
  readonly startedAt?: number;
  readonly finishedAt?: number;
}

interface Job {
  uids: readonly string[];
  /** Ends the present state: the wait for expiry, or the run. */
  phase: AbortController;
  ended?: Promise<void>;
}

export const MAX_TARGETS = 250_000;
export const PREVIEW_MS = 10 * 60_000;
export const RECORD_MS = 60 * 60_000;
const LIMITS = { owner: { runs: 20, uids: 2 * MAX_TARGETS }, everyone: { runs: 1000, uids: 8 * MAX_TARGETS } };
const TARGETS_AT_ONCE = 10;
const FAILURES_KEPT = 20;
const GENERAL_FAILURES_IN_A_ROW = 20;

export const isFinal = ({ state }: { state: BulkRunState }): boolean => state !== 'PREVIEWED' && state !== 'RUNNING';

/** Previews and runs, in this replica's memory. It paces and counts; what a step does is for whoever starts it to say. */
export class BulkRuns {
  readonly #runs: Store<BulkRun>;
  readonly #jobs = new Map<string, Job>();

  constructor(
    private readonly clock: Clock,
    private readonly lifetime: AbortSignal,
  ) {
    this.#runs = new Store<BulkRun>(clock, Object.is);
  }

  get changes(): Listenable<Change<BulkRun>> {
    return this.#runs.changes;
  }

  get(id: string): BulkRun | undefined {
    return this.#runs.get(id);
  }

  /** Oldest first. */
  ownedBy(owner: string | undefined): BulkRun[] {
    return [...this.#runs.values()].filter((run) => run.owner === owner);
  }

  /** Makes room at the expense of the owner's oldest, never of anyone else's. Undefined if that is not enough. */
  preview(owner: string | undefined, plan: BulkPlan, uids: readonly string[]): BulkRun | undefined {
    const fits = (runs: readonly { id: string }[], limit: { runs: number; uids: number }): boolean =>
      runs.length < limit.runs &&
      runs.reduce((sum, { id }) => sum + (this.#jobs.get(id)?.uids.length ?? 0), uids.length) <= limit.uids;
    for (const { id, state } of this.ownedBy(owner))
      if (state !== 'RUNNING' && !fits(this.ownedBy(owner), LIMITS.owner)) this.#drop(id);
    if (!fits([...this.#runs.values()], LIMITS.everyone)) return undefined;

    const [id, createdAt] = [randomUUID(), this.clock.now()];
    const counts = { total: uids.length, changed: 0, skipped: 0, failed: 0, failures: [] };
    this.#jobs.set(id, { uids, phase: this.#expiry(id, PREVIEW_MS) });
    this.#runs.put(id, {
      id,
      owner,
      plan,
      state: 'PREVIEWED',
      ...counts,
      createdAt,
      expiresAt: createdAt + PREVIEW_MS,
    });
    return this.get(id);
  }

  /** Resolves when the run has ended. `act` must not reject. Anything but a preview is left as it is. */
  async start(
    id: string,
    ratePerSecond: number,
    act: (uid: string, signal: AbortSignal) => Promise<Step>,
  ): Promise<void> {
    const job = this.#jobs.get(id);
    if (!job || this.get(id)?.state !== 'PREVIEWED') return;
    job.phase.abort();
    const phase = (job.phase = childController(this.lifetime));
    this.#update(id, () => ({ state: 'RUNNING', ratePerSecond, startedAt: this.clock.now(), expiresAt: undefined }));

    const pacer = new Pacer(this.clock, ratePerSecond);
    let inARow = 0;
    let fatal: BulkFailure | undefined;
    const work = async (uid: string): Promise<void> => {
      await pacer.turn(phase.signal);
      if (isAborted(phase.signal)) return;
      const step = await act(uid, phase.signal);
      this.#update(id, (run) => ({
        [step.result]: run[step.result] + 1,
        ...(step.result === 'failed' && { failures: [...run.failures, step.failure].slice(0, FAILURES_KEPT) }),
      }));
      if (step.result === 'changed') inARow = 0;
      else if (step.result === 'failed' && step.isGeneral && ++inARow >= GENERAL_FAILURES_IN_A_ROW) {
        fatal = step.failure;
        phase.abort();
      }
    };
    job.ended = pMap(job.uids, work, { concurrency: TARGETS_AT_ONCE }).then(() => {
      this.#finish(id, ({ changed, skipped, failed, total }) => ({
        state: fatal ? 'FAILED' : changed + skipped + failed < total ? 'CANCELLED' : 'COMPLETED',
        fatal,
      }));
    });
    await job.ended;
  }

  /** Resolves once no step is under way. */
  async cancel(id: string): Promise<void> {
    const [job, state] = [this.#jobs.get(id), this.get(id)?.state];
    if (state === 'PREVIEWED') this.#finish(id, () => ({ state: 'CANCELLED' }));
    else if (state === 'RUNNING') {
      job?.phase.abort();
      await job?.ended;
    }
  }

  #finish(id: string, outcome: (run: BulkRun) => Partial<BulkRun>): void {
    this.#jobs.get(id)?.phase.abort();
    this.#jobs.set(id, { uids: [], phase: this.#expiry(id, RECORD_MS) });
    const now = this.clock.now();
    this.#update(id, (run) => ({ ...outcome(run), finishedAt: now, expiresAt: now + RECORD_MS }));
  }

  #update(id: string, change: (run: BulkRun) => Partial<BulkRun>): void {
    const run = this.get(id);
    if (run) this.#runs.put(id, { ...run, ...change(run) });
  }

  #expiry(id: string, ms: number): AbortController {
    const waiting = childController(this.lifetime);
    void sleep(this.clock, ms, waiting.signal).then(() => {
      if (!isAborted(waiting.signal)) this.#drop(id);
    });
    return waiting;
  }

  #drop(id: string): void {
    this.#jobs.get(id)?.phase.abort();
    this.#jobs.delete(id);
    this.#runs.remove(id, 'DELETED');
  }
}
