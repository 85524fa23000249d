import type { PolicyDefinition } from '../../engine/policy/policy.js';
import { type Identity, qualifiedName } from '../../kube/object.js';
import { resourceName, type ResourceType } from '../../kube/resource-type.js';
import { groupBy } from '../../runtime/group-by.js';
import type { LoopState } from '../manager/supervisor.js';
import type { PolicyCacheController } from '../policy-cache/controller.js';
import type { ResultController } from '../results/controller.js';
import type { ResultWatcher } from '../results/watcher.js';
import { renewalOf } from './renewal.js';
import { type Claim, claimOf } from './report.js';
import type { Comparison, Lag } from './staleness.js';

const MAX_TOLD = 3;

/** A report has `exception` or `evaluation` as the rule of some results of a CEL policy. */
const keyOf = (policyKey: string, isClassic: boolean, rule: string): string =>
  isClassic ? `${policyKey}, rule ${rule}` : policyKey;

/** Compares policy reports with the results that kygraph has worked out. */
export class ResultComparer {
  readonly #watchers: ReadonlyMap<string, readonly LoopState<ResultWatcher>[]>;

  constructor(
    private readonly results: ResultController,
    private readonly policyCache: PolicyCacheController,
    /** Whether a report has every result of a scan, so that one which it lacks is missing. */
    private readonly hasEveryResult: boolean,
  ) {
    this.#watchers = groupBy(results.watchers, ({ loop }) => resourceName(loop.type));
  }

  /** Undefined if the resource's results are not current. */
  compare(
    claim: Claim,
    type: ResourceType,
    { namespace, uid }: Identity,
    changedAt: number | undefined,
  ): Comparison | undefined {
    const watchers = this.#watchers.get(resourceName(type)) ?? [];
    const isCurrent = watchers.length > 0 && watchers.every(({ loop, stop }) => !stop && loop.isCurrent([namespace]));
    if (!isCurrent || this.results.status.current.state !== 'SYNCED' || claim.results.length === 0) return undefined;
    const resources = watchers.flatMap(({ loop }) => loop.store.get(uid) ?? []);
    const own = new Map(
      resources
        .flatMap(({ results }) => results)
        .map((result) => [
          `${result.policy.kind} ${keyOf(qualifiedName(result.policy), result.rule !== '', result.rule)}`,
          result,
        ]),
    );
    const differences: { readonly policy: PolicyDefinition; readonly text: string }[] = [];
    const uncompared = claim.results.filter(({ origin: { policy, policyKey, renewal }, rule, outcome }) => {
      if (!policy || policy === 'gone' || !['classic', 'Validating'].includes(policy.policyKind.family)) return true;
      const { kind, family } = policy.policyKind;
      const name = keyOf(policyKey, family === 'classic', rule);
      const present = own.get(`${kind} ${name}`) ?? own.get(`${kind} ${policyKey}`);
      own.delete(`${kind} ${name}`);
      if (renewal !== 'scan' || present?.outcome === 'UNKNOWN') return true;
      const now = present?.outcome.toLowerCase();
      if (now !== outcome)
        differences.push({
          policy,
          text: `${name} is reported as ${outcome}, and ${now ? `is now ${now}` : 'no longer applies'}`,
        });
      return false;
    });
    for (const { policy: named, rule, outcome } of this.hasEveryResult ? own.values() : []) {
      const policy = this.policyCache.named(named.kind, named.namespace, named.name)?.definition;
      if (policy && outcome !== 'UNKNOWN' && renewalOf(policy, rule) === 'scan')
        differences.push({
          policy,
          text: `${keyOf(qualifiedName(named), rule !== '', rule)} is not reported, and is now ${outcome.toLowerCase()}`,
        });
    }
    const rest = claimOf(claim, uncompared);
    if (differences.length === 0) return { lags: [], rest };
    const more = differences.length > MAX_TOLD ? `; and ${differences.length - MAX_TOLD} more differ` : '';
    const times = [
      changedAt,
      ...resources.map((resource) => resource.changedAt),
      ...differences.map(({ policy }) => policy.revision.edited.time),
    ];
    const lag: Lag = {
      reason: 'RESULT_DIFFERS',
      why: `${differences
        .slice(0, MAX_TOLD)
        .map(({ text }) => text)
        .join('; ')}${more}.`,
      since: Math.max(...times.map((time) => time ?? 0)),
      policyKeys: differences.map(({ policy }) => qualifiedName(policy)),
    };
    return { lags: [lag], rest };
  }
}
