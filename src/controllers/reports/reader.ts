import { LRUCache } from 'lru-cache';
import { KyvernoConfig } from '../../engine/kyverno-config.js';
import { notServed, type Problem } from '../../kube/problem.js';
import type { KyvernoPresence } from '../installation/presence.js';
import type { ControllerContext } from '../manager/context.js';
import type { PolicyCacheController } from '../policy-cache/controller.js';
import type { ResourceHashController } from '../resource-hash/controller.js';
import type { ResultController } from '../results/controller.js';
import { Allowance } from './allowance.js';
import { assess, type Assessment, type Audience } from './assessment.js';
import { Coverage, reportsEveryScan } from './coverage.js';
import { ResultComparer } from './disagreement.js';
import { ChangeObserver } from './last-change.js';
import { findOmissions, type Omissions } from './missing.js';
import { originsBy } from './renewal.js';
import { ReportSnapshot } from './snapshot.js';

interface Parts {
  readonly kyverno: KyvernoPresence;
  readonly policyCache: PolicyCacheController;
  readonly resourceHash: ResourceHashController;
  readonly results: ResultController | undefined;
}

export interface ScanOptions extends Partial<Audience> {
  /** Read only this one. */
  readonly namespace?: string | undefined;
  /** By default Kyverno's. */
  readonly intervalMs?: number | undefined;
}

interface Reading {
  readonly snapshot: ReportSnapshot;
  readonly omissions: Omissions;
  readonly doubts: readonly Problem[];
}

/** Long enough for a client to turn pages, and to keep callers from costing the API server a list each. */
const REMEMBERED_MS = 15_000;
const EVERYWHERE = '*';
const EVERYONE: Audience = {
  visible: (items) => Promise.resolve(items),
  wantsNamespace: () => true,
  wantsReason: () => true,
};
const POLICIES_UNREAD: Problem = {
  code: 'UNREACHABLE',
  message: 'The policy cache is not current, so results may be of policies that have changed.',
};

/** Reads reports and their resources when asked, and soon forgets them. It watches nothing. */
export class ReportReader {
  readonly #changes: ChangeObserver;
  readonly #readings: LRUCache<string, Reading>;

  constructor(
    private readonly context: ControllerContext,
    private readonly parts: Parts,
  ) {
    this.#changes = new ChangeObserver(parts.resourceHash, parts.policyCache, context.cluster.clock, context.lifetime);
    this.#readings = new LRUCache({
      max: 100,
      ttl: REMEMBERED_MS,
      ttlAutopurge: true,
      ignoreFetchAbort: true,
      fetchMethod: (scope) => this.#read(scope === EVERYWHERE ? undefined : scope),
    });
  }

  /** By default of the whole cluster, with nothing hidden. */
  async assess({ namespace, intervalMs: given, ...audience }: ScanOptions = {}): Promise<Assessment> {
    const { cluster, installation } = this.context;
    const { kyverno, results, policyCache } = this.parts;
    const { snapshot, omissions, doubts } = await this.#readings.forceFetch(namespace ?? EVERYWHERE);
    const { catalog } = cluster.discovery;
    if (!catalog) return { stale: [], examinedCount: 0, renewingCount: 0, problems: snapshot.problems };

    // Time that has passed since the reports were read is not held against them.
    const now = snapshot.takenAt;
    const controller = {
      isInstalled: installation.lastKnown?.deploymentOf('reports-controller') !== undefined,
      activeAt: kyverno.of('RESOURCE_HASH') === 'absent' ? kyverno.lastActive('RESOURCE_HASH') : now,
    };
    const changes = this.#changes;
    const allowance = new Allowance(controller, snapshot.reports, now, changes.startedAt);
    const intervalMs = given ?? installation.lastKnown?.scanIntervalMs('reports-controller');
    const reporting = installation.lastKnown?.deploymentOf('reports-controller')?.reporting;
    const comparer = results && new ResultComparer(results, policyCache, !reporting || reportsEveryScan(reporting));
    const grounds = { comparer, catalog, snapshot, omissions, now, intervalMs, allowance, changes };
    const assessment = await assess(grounds, { ...EVERYONE, ...audience });
    const unread = installation.lastKnown ? undefined : installation.problem;
    const problems = [...assessment.problems, ...doubts, ...(unread ? [unread] : [])];
    if (snapshot.problems.length + snapshot.served.length === 0) problems.push(notServed('any type of policy report'));
    return { ...assessment, problems };
  }

  async #read(scope: string | undefined): Promise<Reading> {
    const { cluster, installation, lifetime } = this.context;
    const { policyCache } = this.parts;
    const reporting = installation.lastKnown?.deploymentOf('reports-controller')?.reporting;
    const doubts = policyCache.isSynced() ? [] : [POLICIES_UNREAD];
    const originOf = originsBy(policyCache, reporting?.scans ?? true);
    const snapshot = await ReportSnapshot.take(cluster, scope, originOf, lifetime);
    const { catalog } = cluster.discovery;
    // A report that could not be read is not missing.
    if (!catalog || !reporting || !reportsEveryScan(reporting) || snapshot.problems.length > 0)
      return { snapshot, doubts, omissions: { found: [], problems: [] } };
    const config = installation.storedConfig ?? new KyvernoConfig();
    const omissions = await findOmissions(
      snapshot,
      new Coverage(this.context.evaluator, policyCache.policies.values(), catalog, policyCache.namespaces, config),
      (type, { namespace, name }) => reporting.heedsFilters && config.isFiltered(type, namespace, name),
      lifetime,
    );
    return { snapshot, doubts, omissions };
  }
}
