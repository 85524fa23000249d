import type { HistoryLocation } from '../../history/location.js';
import type { Cluster } from '../../kube/cluster.js';
import type { DriftReader } from '../drift/reader.js';
import type { EvaluationPool } from '../evaluation/pool.js';
import type { GlobalContextController } from '../global-context/controller.js';
import type { Journal } from '../history/journal.js';
import type { AccountReviews } from '../installation/account-reviews.js';
import type { KyvernoPresence } from '../installation/presence.js';
import type { InstallationReader } from '../installation/reader.js';
import type { Supervisor } from '../manager/supervisor.js';
import type { PolicyCacheController } from '../policy-cache/controller.js';
import type { ReportReader } from '../reports/reader.js';
import type { PolicySets } from '../results/policy-set.js';
import type { TtlController } from '../ttl/controller.js';
import type { UpdateRequestController } from '../update-request/controller.js';
import type { Planner } from '../update-request/planner.js';
import type { Writers } from '../writing/writers.js';

export interface RecordedHistory {
  readonly location: HistoryLocation;
  readonly journal: Journal | undefined;
}

/** What the checks may read. */
export interface FindingSources {
  readonly cluster: Cluster;
  readonly installation: InstallationReader;
  readonly kyverno: KyvernoPresence;
  readonly accountReviews: AccountReviews;
  readonly evaluator: EvaluationPool;
  readonly supervisor: Supervisor;
  readonly writers: Writers;
  readonly globalContext: GlobalContextController;
  readonly policyCache: PolicyCacheController;
  readonly ttl: TtlController;
  readonly updateRequest: UpdateRequestController;
  readonly policySets: PolicySets;
  readonly planner: Planner;
  readonly reports: ReportReader;
  readonly drift: DriftReader;
  readonly history: RecordedHistory | undefined;
  /** Resolves once every first load has ended. */
  readonly ready: Promise<void>;
  /** Whether kygraph is writing for update requests right now, so that a scan for drift would be outdated at once. */
  isBusy(): boolean;
  missingTypes(): string[];
}
