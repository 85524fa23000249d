import { LRUCache } from 'lru-cache';
import type { PolicyName } from '../../engine/validate/bundle.js';
import { OUTCOMES, type RuleResult } from '../../engine/validate/outcome.js';
import { NamespaceIndex, type NamespaceIndexReader } from '../../kube/cache/namespace-index.js';
import { compareText } from '../../kube/cache/sorted-set.js';
import type { Change, Removal } from '../../kube/cache/store.js';
import type { Identity } from '../../kube/object.js';
import type { ResourceType } from '../../kube/resource-type.js';
import type { Emitter } from '../../runtime/emitter.js';

/** One object is shared by all the resources that have an equal result. */
export interface PolicyResult extends RuleResult {
  readonly policy: PolicyName;
}

/** All that is kept of a resource. */
export interface JudgedResource extends Identity {
  readonly type: ResourceType;
  /** In the order of `compareResults`, and never empty. */
  readonly results: readonly PolicyResult[];
  /** When its results last changed. Undefined if that was before the first scan. */
  readonly changedAt: number | undefined;
}

export interface Result {
  readonly resource: Identity & { readonly type: ResourceType };
  readonly decided: PolicyResult;
}

/** By the place of each outcome in `OUTCOMES`. */
export type Counts = readonly number[];

export interface PolicyCounts {
  readonly policy: PolicyName;
  readonly counts: Counts;
}

export const noCounts = (): number[] => OUTCOMES.map(() => 0);

export const compareResults = (a: PolicyResult, b: PolicyResult): number =>
  compareText(a.policy.key, b.policy.key) || compareText(a.rule, b.rule);

export const isSameResult = (a: PolicyResult, b: PolicyResult): boolean =>
  a === b ||
  (a.outcome === b.outcome &&
    a.enforced === b.enforced &&
    a.message === b.message &&
    a.path === b.path &&
    compareResults(a, b) === 0);

/** Makes equal results one object, as far as they come soon after each other. */
export class SharedResults {
  readonly #known = new LRUCache<string, PolicyResult>({
    maxSize: 2 ** 22,
    sizeCalculation: (_, key) => key.length + 200,
  });

  of(policy: PolicyName, { rule, outcome, message, path, enforced }: RuleResult): PolicyResult {
    const key = `${policy.key} ${outcome} ${String(enforced)} ${rule} ${path ?? ''}\n${message}`;
    let result = this.#known.get(key);
    if (!result) this.#known.set(key, (result = { policy, rule, outcome, message, path, enforced }));
    return result;
  }
}

/** The changes from one resource's results to its next. Both are sorted. */
function* changesBetween(
  before: JudgedResource | undefined,
  after: JudgedResource | undefined,
  removal: Removal,
): Iterable<Change<Result>> {
  const [old, now] = [before?.results ?? [], after?.results ?? []];
  for (let [i, j] = [0, 0]; i < old.length || j < now.length;) {
    const [was, is] = [old[i], now[j]];
    const order = !was ? 1 : !is ? -1 : compareResults(was, is);
    const [previous, value] = [
      was && before && { resource: before, decided: was },
      is && after && { resource: after, decided: is },
    ];
    if (order <= 0) i++;
    if (order >= 0) j++;
    if (order < 0 && previous) yield { type: removal, value: previous };
    else if (order > 0 && value) yield { type: 'ADDED', value };
    else if (previous && value && !isSameResult(previous.decided, value.decided))
      yield { type: 'MODIFIED', value, previous };
  }
}

/** The results of one type of resource, with their counts. */
export class ResultStore {
  readonly #resources = new Map<string, JudgedResource>();
  readonly #index = new NamespaceIndex<JudgedResource>();
  /** By namespace, then by policy key. */
  readonly #counts = new Map<string, Map<string, { readonly policy: PolicyName; readonly counts: number[] }>>();

  constructor(
    private readonly type: ResourceType,
    private readonly changes: Emitter<Change<Result>>,
  ) {}

  get size(): number {
    return this.#resources.size;
  }

  get index(): NamespaceIndexReader<JudgedResource> {
    return this.#index;
  }

  get(uid: string): JudgedResource | undefined {
    return this.#resources.get(uid);
  }

  values(): Iterable<JudgedResource> {
    return this.#resources.values();
  }

  countsIn(namespace: string): Iterable<PolicyCounts> {
    return this.#counts.get(namespace)?.values() ?? [];
  }

  /** Replaces a resource's results, but for those of the policies that `keeps`. */
  put(
    { namespace, name, uid }: Identity,
    fresh: readonly PolicyResult[],
    keeps: (policy: PolicyName) => boolean,
    changedAt: number | undefined,
  ): void {
    const previous = this.#resources.get(uid);
    const results = (previous?.results.filter(({ policy }) => keeps(policy)) ?? []).concat(fresh).sort(compareResults);
    if (results.length === 0) return this.remove(uid, 'DELETED');
    if (
      previous?.results.length === results.length &&
      previous.results.every((result, index) => isSameResult(result, results[index] ?? result))
    )
      return;
    const value: JudgedResource = { type: this.type, namespace, name, uid, results, changedAt };
    this.#resources.set(uid, value);
    this.#index.apply(previous ? { type: 'MODIFIED', value, previous } : { type: 'ADDED', value });
    this.#count(value, 1);
    if (previous) this.#count(previous, -1);
    this.#announce(previous, value, 'DELETED');
  }

  remove(uid: string, why: Removal): void {
    const value = this.#resources.get(uid);
    if (!value) return;
    this.#resources.delete(uid);
    this.#index.apply({ type: why, value });
    this.#count(value, -1);
    this.#announce(value, undefined, why);
  }

  #count({ namespace, results }: JudgedResource, sign: 1 | -1): void {
    const byPolicy = this.#counts.get(namespace) ?? new Map<string, { policy: PolicyName; counts: number[] }>();
    this.#counts.set(namespace, byPolicy);
    for (const { policy, outcome } of results) {
      let entry = byPolicy.get(policy.key);
      if (!entry) byPolicy.set(policy.key, (entry = { policy, counts: noCounts() }));
      const place = OUTCOMES.indexOf(outcome);
      entry.counts[place] = (entry.counts[place] ?? 0) + sign;
      if (sign < 0 && entry.counts.every((count) => count === 0)) byPolicy.delete(policy.key);
    }
    if (byPolicy.size === 0) this.#counts.delete(namespace);
  }

  #announce(before: JudgedResource | undefined, after: JudgedResource | undefined, removal: Removal): void {
    if (!this.changes.isEmpty) for (const change of changesBetween(before, after, removal)) this.changes.emit(change);
  }
}
