import { Catalog } from '../../kube/discovery/catalog.js';
import { onAbort } from '../../runtime/abort.js';
import { type Cancel, sleep } from '../../runtime/clock.js';
import { Emitter } from '../../runtime/emitter.js';
import { until } from '../../runtime/wake-up.js';
import { OnDemandWatches } from '../object-cache/on-demand-watches.js';
import type { Assessment as ReportAssessment } from '../reports/assessment.js';
import { checkBacklog } from './checks/backlog.js';
import { checkCloneSources } from './checks/clone-sources.js';
import { checkContextEntries } from './checks/context-entries.js';
import { checkDrift } from './checks/drift.js';
import { ExpiryCheck } from './checks/expiries.js';
import { checkHistory } from './checks/history.js';
import { checkLoops } from './checks/loops.js';
import { checkMigration } from './checks/migration.js';
import { checkPolicies } from './checks/policies.js';
import { checkPolicyErrors, readPolicyErrors } from './checks/policy-errors.js';
import { checkReports } from './checks/reports.js';
import { checkSlowedRules } from './checks/slowed-rules.js';
import type { Unchecked } from './finding.js';
import { Inspection } from './inspection.js';
import { checkCertificates } from './kyverno/certificates.js';
import { checkControllers } from './kyverno/controllers.js';
import { checkCoverage } from './kyverno/coverage.js';
import { checkEndpoints } from './kyverno/endpoints.js';
import { LeaseHistory } from './kyverno/lease-history.js';
import { checkRestarts } from './kyverno/restarts.js';
import { ServingCertificates } from './kyverno/serving-certificates.js';
import { surveyKyverno } from './kyverno/survey.js';
import { MigrationSurvey } from './migration-survey.js';
import { Onsets, type TimedFault } from './onsets.js';
import { scanPeriodically } from './periodic.js';
import { RightsCheck } from './rights/check.js';
import type { FindingSources } from './sources.js';

/** The outcome of one run of all the checks. */
export interface Assessment {
  readonly at: number;
  readonly faults: readonly TimedFault[];
  readonly unchecked: readonly Unchecked[];
  readonly isLoading: boolean;
}

/** Faults also come from the passing of time, and from caches that change too often to be listened to. */
const INTERVAL_MS = 10_000;
/** The least time between two runs, and a shorter one while first reads are arriving. */
const MIN_INTERVAL_MS = 500;
const LOADING_INTERVAL_MS = 50;
/** However large the cluster, at most one part in this many of the time goes to the checks. */
const DUTY_CYCLE = 20;
const MAX_REST_MS = 5000;
/** Migration is no emergency, so it waits until a start, or a command that asks once, is over. */
const SURVEY_DELAY_MS = 15_000;

/** Runs the checks over kygraph's caches. It reads nothing of its own until `start`, or until it is first asked. */
export class FindingMonitor {
  /** There is a new `latest`, which may say the same as the last. */
  readonly assessed = new Emitter();
  readonly #watches: OnDemandWatches;
  readonly #leases: LeaseHistory;
  readonly #certificates: ServingCertificates;
  readonly #expiries: ExpiryCheck;
  readonly #migration: MigrationSurvey;
  readonly #onsets = new Onsets();
  #latest: Assessment | undefined;
  #reports: ReportAssessment | undefined;
  #earliestRunAt = 0;
  #next: { readonly at: number; readonly cancel: Cancel } | undefined;

  constructor(
    private readonly controllers: FindingSources,
    /** How long a caller waits for first reads. */
    private readonly patienceMs: number,
    private readonly lifetime: AbortSignal,
  ) {
    const { cluster, kyverno, ttl } = controllers;
    this.#watches = new OnDemandWatches(cluster, lifetime);
    this.#leases = new LeaseHistory(kyverno, cluster.clock, lifetime);
    this.#certificates = new ServingCertificates(cluster.clock);
    this.#expiries = new ExpiryCheck(ttl.registry, lifetime);
    this.#migration = new MigrationSurvey(controllers, lifetime);
    onAbort(lifetime, () => this.#next?.cancel());
  }

  get latest(): Assessment {
    return this.#latest ?? this.start();
  }

  start(): Assessment {
    const { installation, kyverno, policyCache, supervisor, writers, accountReviews, drift } = this.controllers;
    const own = [this.#watches, this.#certificates, accountReviews, installation, kyverno];
    for (const source of [
      ...own.map(({ changed }) => changed),
      writers.commands.stopsChanged,
      policyCache.policies.changes,
    ])
      source.on(() => this.#runAt(this.#earliestRunAt), this.lifetime);
    drift.changed.on(this.#onScanned, this.lifetime);
    void this.#scan();
    // A new rule's output has to be followed from its first trigger on.
    policyCache.policies.changes.on(({ value }) => drift.follow(value.definition), this.lifetime);
    supervisor.states.changes.on((change) => {
      if (change.type !== 'MODIFIED' || change.previous.cache !== change.value.cache) this.#runAt(this.#earliestRunAt);
    }, this.lifetime);
    return this.#run();
  }

  /** A fresh assessment, once first reads have ended or patience has. */
  async current(): Promise<Assessment> {
    const { clock } = this.controllers.cluster;
    if (this.#latest && clock.monotonic() >= this.#earliestRunAt) this.#run();
    await until(() => !this.latest.isLoading, this.assessed, this.lifetime, { clock, ms: this.patienceMs });
    return this.latest;
  }

  /** Drift and reports are not cached, and have to be listed. */
  async #scan(): Promise<void> {
    const { cluster, drift, reports, ready } = this.controllers;
    await Promise.race([ready, sleep(cluster.clock, this.patienceMs, this.lifetime)]);
    const scanReports = async (): Promise<void> => {
      this.#reports = await reports.assess();
      this.#onScanned();
    };
    void scanPeriodically(cluster, scanReports, this.lifetime);
    void scanPeriodically(
      cluster,
      async () => void (await drift.read({ withOrphans: false })),
      this.lifetime,
      () => this.controllers.isBusy(),
    );
    await sleep(cluster.clock, SURVEY_DELAY_MS, this.lifetime);
    void scanPeriodically(cluster, () => this.#migration.scan(), this.lifetime);
  }

  /** Scans come round every few seconds and seldom find anything new, so only the first has a run of its own. */
  readonly #onScanned = (): void => {
    if (this.#latest?.isLoading) this.#runAt(this.#earliestRunAt);
  };

  #runAt(at: number): void {
    const { clock } = this.controllers.cluster;
    if (this.lifetime.aborted || (this.#next && this.#next.at <= at)) return;
    this.#next?.cancel();
    this.#next = { at, cancel: clock.after(at - clock.monotonic(), () => this.#run()) };
  }

  #run(): Assessment {
    const { clock, discovery, log } = this.controllers.cluster;
    const startedAt = clock.monotonic();
    const inspection = new Inspection(this.controllers, discovery.catalog ?? new Catalog([]), this.#watches);
    try {
      if (inspection.relyOn('The types that the cluster serves', discovery.status.current)) this.#check(inspection);
      this.#watches.prune();
    } catch (error) {
      log.error({ error }, 'a check failed');
      inspection.skip('Some of Kyverno', { code: 'UNKNOWN', message: 'An unexpected error occurred.' });
    }
    const { now, faults, unchecked, isLoading } = inspection;
    this.#latest = { at: now, faults: this.#onsets.lasting(faults.values(), now, isLoading), unchecked, isLoading };
    const endedAt = clock.monotonic();
    const restMs = Math.max(isLoading ? LOADING_INTERVAL_MS : MIN_INTERVAL_MS, (endedAt - startedAt) * DUTY_CYCLE);
    this.#earliestRunAt = endedAt + Math.min(restMs, isLoading ? MIN_INTERVAL_MS : MAX_REST_MS);
    this.#next?.cancel();
    this.#next = undefined;
    this.#runAt(endedAt + (isLoading ? MIN_INTERVAL_MS : INTERVAL_MS));
    this.assessed.emit();
    return this.#latest;
  }

  #check(inspection: Inspection): void {
    checkLoops(inspection);
    checkHistory(inspection, this.controllers.history);
    const kyverno = surveyKyverno(inspection, this.#leases);
    checkControllers(inspection, kyverno);
    checkRestarts(inspection, kyverno);
    checkEndpoints(inspection, kyverno);
    checkCertificates(inspection, kyverno, this.#certificates);
    checkCoverage(inspection, kyverno);
    const rights = new RightsCheck(inspection, kyverno);
    const errors = readPolicyErrors(inspection);
    const causes = checkCloneSources(inspection);
    checkPolicyErrors(inspection, errors, rights, causes);
    checkPolicies(inspection, rights);
    checkSlowedRules(inspection);
    checkMigration(inspection, this.#migration.current);
    checkContextEntries(inspection, errors, rights);
    checkBacklog(inspection, rights);
    checkDrift(inspection, rights, causes);
    checkReports(inspection, kyverno, rights, this.#reports);
    this.#expiries.run(inspection, rights);
    rights.report();
  }
}
