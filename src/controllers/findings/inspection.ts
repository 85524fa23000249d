import type { Health } from '../../kube/cache/cache-status.js';
import type { Catalog } from '../../kube/discovery/catalog.js';
import type { Problem } from '../../kube/problem.js';
import type { OnDemandWatches, Selection } from '../object-cache/on-demand-watches.js';
import type { CachedPolicy } from '../policy-cache/cached-policy.js';
import type { Evidence, Fault, Unchecked } from './finding.js';
import type { FindingSources } from './sources.js';

const STILL_LOADING: Problem = { code: 'UNREACHABLE', message: 'It is still being read.' };
const OUT_OF_DATE: Problem = { code: 'UNREACHABLE', message: 'What was read may be out of date.' };

/** One run of all the checks: what they may read, and what they have found so far. */
export class Inspection {
  readonly now: number;
  readonly faults = new Map<string, Fault>();
  readonly #unchecked = new Map<string, Unchecked>();
  #isLoading = false;
  #policies: readonly CachedPolicy[] | undefined;

  constructor(
    readonly controllers: FindingSources,
    readonly catalog: Catalog,
    readonly watches: OnDemandWatches,
  ) {
    this.now = controllers.cluster.clock.now();
  }

  /** Those that are cached now. One that is not here may still exist, unless `policyCache.isSynced()`. */
  get policies(): readonly CachedPolicy[] {
    return (this.#policies ??= [...this.controllers.policyCache.policies.values()]);
  }

  get unchecked(): Unchecked[] {
    return [...this.#unchecked.values()];
  }

  /** A first read is under way, so another run will soon know more. */
  get isLoading(): boolean {
    return this.#isLoading;
  }

  /** Does nothing if the fault has no evidence. */
  report<T extends Evidence>(fault: Fault<T>): void {
    if (fault.evidence.length > 0) this.faults.set(fault.id, fault);
  }

  skip(check: string, problem: Problem): void {
    // An outage gives each of a check's many caches the same trouble in other words.
    const key = `${check} ${problem.code === 'UNREACHABLE' ? '' : problem.message}`;
    if (!this.#unchecked.has(key)) this.#unchecked.set(key, { check, problem });
  }

  waitFor(check: string): void {
    this.#isLoading = true;
    this.skip(check, STILL_LOADING);
  }

  /** Whether a cache has data for a check. Unless that is current, the check also counts as not made. */
  relyOn(check: string, { state, problem }: Health): boolean {
    if (state === 'LOADING') this.waitFor(check);
    else if (state !== 'SYNCED') this.skip(check, problem ?? OUT_OF_DATE);
    return state === 'SYNCED' || state === 'STALE';
  }

  /** A collection, which is watched from now on. Undefined while there is no data. `advice` follows a refusal. */
  watch<T>(check: string, selection: Selection<T>, advice = ''): T[] | undefined {
    const store = this.watches.get(check, selection);
    const { state, problem } = store.status.current;
    const advised = advice && problem?.code === 'SERVICE_FORBIDDEN' && `${problem.message} ${advice}`;
    const health = { state, problem: advised ? { ...problem, message: advised } : problem };
    return this.relyOn(check, health) ? [...store.values()] : undefined;
  }
}
