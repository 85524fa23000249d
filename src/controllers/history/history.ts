import { LRUCache } from 'lru-cache';
import type { Retention } from '../../history/event.js';
import type { HistoryLocation } from '../../history/location.js';
import type { StatusReader } from '../../kube/cache/cache-status.js';
import type { EvaluationPool } from '../evaluation/pool.js';
import type { Unchecked } from '../findings/finding.js';
import type { FindingMonitor } from '../findings/monitor.js';
import type { ResultController } from '../results/controller.js';
import type { TtlController } from '../ttl/controller.js';
import type { Deleter } from '../ttl/deleter.js';
import type { Planner } from '../update-request/planner.js';
import type { RequestProcessor } from '../update-request/processor.js';
import type { SourceContext } from './context.js';
import { Journal } from './journal.js';
import { HistoryReader } from './reader.js';
import { recordDenials } from './sources/denials.js';
import { recordExpiries } from './sources/expiries.js';
import { recordFindings } from './sources/findings.js';
import { recordOutputs } from './sources/outputs.js';
import { recordOwnWrites } from './sources/own-writes.js';
import { recordPolicies } from './sources/policies.js';
import { recordRequests } from './sources/requests.js';
import { recordResults } from './sources/results.js';
import { recordScheduledDeletions } from './sources/schedules.js';
import { recordTargets } from './sources/targets.js';
import { SourceWatches } from './watches.js';

export interface HistoryOptions {
  readonly location: HistoryLocation;
  /** Without this the store is only read. */
  readonly retention?: Retention | undefined;
}

interface Sources extends Pick<SourceContext, 'cluster' | 'policyCache' | 'updateRequest' | 'writers'> {
  readonly planner: Planner;
  readonly evaluator: EvaluationPool;
  readonly ttl: TtlController;
  readonly findings: FindingMonitor;
  readonly results: ResultController | undefined;
  readonly deleter: Deleter | undefined;
  readonly processor: RequestProcessor | undefined;
}

/** The store, and all that writes to it. It must be made before any cache loads. */
export class History {
  readonly reader: HistoryReader;
  readonly journal: Journal | undefined;
  readonly location: HistoryLocation;
  readonly #watches: SourceWatches;
  readonly #running: Promise<void> | undefined;

  constructor(sources: Sources, { location, retention }: HistoryOptions, lifetime: AbortSignal) {
    const { cluster, policyCache, updateRequest, writers, ttl, findings, results, deleter, processor } = sources;
    this.location = location;
    const journal = (this.journal = retention && new Journal(cluster, location, retention, lifetime));
    const made = journal && new Promise<void>((resolve) => journal.tried.on(resolve, lifetime));
    this.reader = new HistoryReader(location, made, lifetime);
    const watches = (this.#watches = new SourceWatches(cluster));
    if (!journal) return;
    const accounted = new LRUCache<string, true>({ max: 20_000, ttl: 10_000 });
    const context = { cluster, journal, watches, policyCache, updateRequest, writers, accounted, lifetime };
    for (const record of [recordPolicies, recordOutputs, recordTargets, recordDenials, recordRequests]) record(context);
    recordExpiries(context, ttl, deleter);
    recordScheduledDeletions(context, sources.planner, sources.evaluator);
    recordFindings(context, findings);
    if (results) recordResults(context, results);
    if (processor) recordOwnWrites(context, processor);

    // A right that is missing leaves a part unwatched, and no time.
    const isFollowed = ({ current: { state, problem } }: StatusReader): boolean =>
      state === 'SYNCED' || problem?.code === 'SERVICE_FORBIDDEN';
    const statuses = [policyCache.status, updateRequest.status];
    for (const { changed } of statuses) changed.on(() => journal.setWatching(statuses.every(isFollowed)), lifetime);
    this.#running = journal.run();
  }

  /** What this replica cannot record. */
  get unwatched(): Unchecked[] {
    return this.#watches.unwatched;
  }

  async leave(): Promise<void> {
    if (this.#running) await this.journal?.leave(this.#running);
  }
}
