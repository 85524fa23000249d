import pMap from 'p-map';
import { LimitError } from '../../engine/limits.js';
import { UnsupportedError } from '../../engine/plan/plan.js';
import { typesMadeBy } from '../../engine/plan/rule-outputs.js';
import { backgroundRulesOf } from '../../engine/policy/background-rule.js';
import type { PolicyDefinition } from '../../engine/policy/policy.js';
import type { OwnPermissions } from '../../kube/access/permissions.js';
import { errorMessage, hasStatus } from '../../kube/errors.js';
import { qualifiedName } from '../../kube/object.js';
import type { Problem } from '../../kube/problem.js';
import type { ResourceType } from '../../kube/resource-type.js';
import { Emitter } from '../../runtime/emitter.js';
import { TimeSlice } from '../../runtime/time-slice.js';
import { SlowedError } from '../evaluation/conduct.js';
import { Allowance } from '../evaluation/pool.js';
import type { ControllerContext } from '../manager/context.js';
import type { PolicyCacheController } from '../policy-cache/controller.js';
import { describeFailure } from '../update-request/failure.js';
import type { Planner } from '../update-request/planner.js';
import { type CauseSources, failureKeyOf, withCauses } from './causes.js';
import { type Drift, driftKey, type DriftReading, type Gap } from './drift.js';
import { OrphanSearch, searchedTypes } from './orphans.js';
import { RuleOutputs } from './rule-outputs.js';
import { RuleScan, type ScanParts } from './rule-scan.js';
import { SeenOutputs } from './seen-outputs.js';
import { DriftSnapshot } from './snapshot.js';

interface Parts extends CauseSources {
  readonly policyCache: PolicyCacheController;
  readonly planner: Planner;
  readonly ttl: { readonly permissions: OwnPermissions };
}

export interface ScanOptions {
  /** Looking for them takes a list of every type. */
  readonly withOrphans: boolean;
  /** A reading that ended no longer ago than this will do. */
  readonly maxAgeMs?: number;
}

interface Scan {
  readonly withOrphans: boolean;
  readonly reading: Promise<DriftReading>;
  endedAt?: number;
}

/** Callers cannot have the API server listed more often than this. */
const MIN_AGE_MS = 2000;
const GENERATING_KINDS = ['ClusterPolicy', 'Policy', 'GeneratingPolicy', 'NamespacedGeneratingPolicy'];
const LISTS_AT_ONCE = 8;
const RULES_AT_ONCE = 8;
/** Of evaluation in one scan: for a policy of the cluster, and for all the policies of one namespace. */
const MAX_POLICY_MS = 20_000;
const MAX_NAMESPACE_MS = 3000;

function gapOf(error: unknown, policy?: PolicyDefinition, rule?: string): Gap {
  const what = policy ? `${rule ? `Rule ${rule} of ` : ''}${policy.policyKind.kind} ${qualifiedName(policy)}` : '';
  // One tenant's rule must not leave the whole check undone.
  const isOwnFault = [UnsupportedError, SlowedError, LimitError].some((kind) => error instanceof kind);
  const { code, message }: Problem = isOwnFault
    ? { code: 'UNSUPPORTED', message: errorMessage(error).replace(/\.?$/, '.') }
    : describeFailure(error);
  const withoutNames = 'Some rules could not be checked.';
  return { policy, problem: { code, message: what ? `${what} was not checked: ${message}` : message, withoutNames } };
}

/** Lists triggers and outputs when asked, and compares them. It writes nothing. */
export class DriftReader {
  /** There is a new `latest`. */
  readonly changed = new Emitter();
  readonly #seenOutputs: SeenOutputs;
  #latest: DriftReading | undefined;
  #scan: Scan | undefined;

  constructor(
    private readonly context: ControllerContext,
    private readonly parts: Parts,
  ) {
    this.#seenOutputs = new SeenOutputs(context.cluster, context.lifetime);
  }

  get latest(): DriftReading | undefined {
    return this.#latest;
  }

  /** Starts to note the unsynchronised output of a policy ahead of the next scan. */
  follow(policy: PolicyDefinition): void {
    const { catalog } = this.context.cluster.discovery;
    for (const backgroundRule of backgroundRulesOf(policy))
      if (catalog && backgroundRule.generates && !backgroundRule.synchronizes)
        this.#seenOutputs.watchedSince(typesMadeBy(policy.spec, backgroundRule, catalog));
  }

  /** One scan runs at a time, and serves everyone who asks meanwhile. */
  read({ withOrphans, maxAgeMs = MIN_AGE_MS }: ScanOptions): Promise<DriftReading> {
    const { clock } = this.context.cluster;
    const last = this.#scan;
    const isFresh = last && clock.monotonic() - (last.endedAt ?? Infinity) < maxAgeMs;
    if (isFresh && (last.withOrphans || !withOrphans)) return last.reading;
    const reading = Promise.allSettled([last?.reading]).then(() => this.#read(withOrphans));
    const scan: Scan = (this.#scan = { withOrphans, reading });
    reading.then(
      () => (scan.endedAt = clock.monotonic()),
      () => (scan.endedAt = -Infinity),
    );
    return reading;
  }

  async #scanRules(parts: ScanParts, policies: readonly PolicyDefinition[], gaps: Gap[]): Promise<void> {
    const { cluster, evaluator, lifetime } = this.context;
    const source = await this.parts.planner.readerFor({
      reader: cluster.reader,
      mayCallServices: false,
      signal: lifetime,
    });
    const allowances = new Map<string, Allowance>();
    const scans = policies.flatMap((policy) => {
      const { namespace, uid } = policy;
      const reader = parts.snapshot.remembering(source, namespace);
      const allowance = allowances.get(namespace || uid) ?? new Allowance(namespace ? MAX_NAMESPACE_MS : MAX_POLICY_MS);
      allowances.set(namespace || uid, allowance);
      try {
        return backgroundRulesOf(policy)
          .filter(({ generates }) => generates)
          .map((backgroundRule) => {
            const scan = new RuleScan(new RuleOutputs(policy, backgroundRule, reader, evaluator, allowance), parts);
            return () => scan.run().catch((error: unknown) => gaps.push(gapOf(error, policy, backgroundRule.rule)));
          });
      } catch (error) {
        gaps.push(gapOf(error, policy));
        return [];
      }
    });
    await pMap(scans, (scan) => scan(), { concurrency: RULES_AT_ONCE });
  }

  /** Gives the number of types that it may not list. */
  async #searchOrphans({ snapshot, found }: ScanParts, gaps: Gap[]): Promise<number> {
    const { catalog } = this.context.cluster.discovery;
    if (!catalog) return 0;
    const search = new OrphanSearch(this.parts.policyCache, catalog, snapshot);
    const all = searchedTypes(catalog);
    const allowed = all.filter((type) => this.parts.ttl.permissions.allows('list', type) !== false);
    let refused = all.length - allowed.length;
    const searchIn = (type: ResourceType): Promise<unknown> =>
      search
        .search(type, found)
        .catch((error: unknown) => (hasStatus(error, 403) ? refused++ : gaps.push(gapOf(error))));
    await pMap(allowed, searchIn, { concurrency: LISTS_AT_ONCE });
    return refused;
  }

  async #read(withOrphans: boolean): Promise<DriftReading> {
    const { cluster, lifetime } = this.context;
    const { policyCache } = this.parts;
    const snapshot = new DriftSnapshot(cluster, lifetime);
    const parts: ScanParts = {
      snapshot,
      seenOutputs: this.#seenOutputs,
      slice: new TimeSlice(lifetime),
      triggerUids: new Set(),
      found: [],
    };
    const gaps: Gap[] = [];
    const policies = [...policyCache.policies.values()]
      .map(({ definition }) => definition)
      .filter((policy) => backgroundRulesOf(policy).some(({ generates }) => generates));
    if (!policyCache.isSynced(GENERATING_KINDS))
      gaps.push({ problem: { code: 'UNREACHABLE', message: 'Not every policy that generates could be read.' } });
    if (policies.length > 0)
      await this.#scanRules(parts, policies, gaps).catch((error: unknown) => gaps.push(gapOf(error)));
    const isWhole = gaps.every(({ policy }) => policy);
    const checked = new Set(
      policies.filter((one) => isWhole && !gaps.some(({ policy }) => policy === one)).map(({ uid }) => uid),
    );
    if (isWhole) this.#seenOutputs.prune(parts.triggerUids, gaps.length > 0 ? 0 : snapshot.takenAt);

    // Several triggers can ask for one object.
    const distinct = new Map(parts.found.splice(0).map((drift) => [driftKey(drift), drift]));
    const compared: Drift[] = await withCauses([...distinct.values()], this.context, this.parts);
    const unsearchedCount = withOrphans ? await this.#searchOrphans(parts, gaps) : 0;
    lifetime.throwIfAborted();
    const failing = new Set(compared.filter(({ isUncertain }) => !isUncertain).map(failureKeyOf));
    this.#latest = {
      takenAt: snapshot.takenAt,
      items: [...compared, ...parts.found],
      gaps,
      checked,
      failing,
      unsearchedCount,
    };
    this.changed.emit();
    return this.#latest;
  }
}
