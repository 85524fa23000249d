import type { Catalog } from '../../kube/discovery/catalog.js';
import { identityOf } from '../../kube/object.js';
import type { ResourceType } from '../../kube/resource-type.js';
import type { JsonRecord } from '../../runtime/json.js';
import { PolicyError } from '../plan/plan.js';
import { validates } from '../policy/classic-rule.js';
import { settingsOf } from '../policy/settings.js';
import type { PolicyBundle } from '../validate/bundle.js';
import { textAt } from '../values/record.js';
import type { Derived } from './derive.js';
import { hasEffects } from './effects.js';
import { incomparable, labelOf, type Pair, pairOf, type Reach, reachOf } from './pair.js';
import {
  type Difference,
  type Evidence,
  isSmaller,
  mutatesAtAll,
  noEvidence,
  type ObjectsToCompare,
  ruleKey,
} from './trial.js';

export const SOURCES = ['DERIVED', 'GIVEN', 'CLUSTER'] as const;
export type Source = (typeof SOURCES)[number];

export const AGREEMENTS = ['AGREE', 'DIFFER', 'UNKNOWN'] as const;

/** How the objects of a pair are judged, in this thread or in another. */
export interface Judges {
  readonly objects: (input: ObjectsToCompare) => Promise<Evidence>;
  readonly derived: (pair: Pair) => Promise<Derived>;
}

/** Throws `PolicyError` if it cannot be compared. */
function checkSide(side: readonly PolicyBundle[], name: string): void {
  if (side.length === 0) throw new PolicyError(`The ${name} side holds no policy.`);
  for (const { policy } of side) {
    const what = incomparable(policy);
    if (what) throw new PolicyError(`${labelOf(policy)} ${what}, so it cannot be compared.`);
  }
}

/** All that has been found out about whether two sets of policies decide alike. */
export class Comparison {
  readonly pair: Pair;
  readonly reach: Reach;
  readonly evidence: Readonly<Record<Source, Evidence>> = {
    DERIVED: noEvidence(),
    GIVEN: noEvidence(),
    CLUSTER: noEvidence(),
  };
  fields: readonly string[] = [];
  readonly #gaps: string[];

  /** Throws `PolicyError` if they cannot be compared. */
  constructor(
    old: readonly PolicyBundle[],
    now: readonly PolicyBundle[],
    catalog: Catalog,
    private readonly judges: Judges,
  ) {
    checkSide(old, 'old');
    checkSide(now, 'new');
    this.pair = pairOf(old, now);
    this.reach = reachOf(this.pair, catalog);
    this.#gaps = [...this.reach.gaps];
  }

  get agreement(): (typeof AGREEMENTS)[number] {
    return this.differences.length > 0 ? 'DIFFER' : this.gaps.length > 0 ? 'UNKNOWN' : 'AGREE';
  }

  /** Differences in how the two enforce, which are no disagreement about an object. */
  get notes(): string[] {
    return Object.values(this.evidence).some(({ deniesExisting }) => deniesExisting)
      ? ['The old policy lets in an update of an object that already fails it, and the new one does not.']
      : [];
  }

  /** The smallest from each source. */
  get differences(): (Difference & { readonly source: Source })[] {
    return SOURCES.flatMap((source) => {
      const { smallest } = this.evidence[source];
      return smallest ? { ...smallest, source } : [];
    });
  }

  /** Why a difference could have been missed. The search for one ends at the first, so rules that it did not reach are then no gap. */
  get gaps(): string[] {
    const all = Object.values(this.evidence);
    const unknown = all.find(({ whyUnknown }) => whyUnknown);
    const reached = new Set(all.flatMap((each) => each.reached));
    const unreached = this.pair.bundles.flatMap(({ policy }, index) => {
      const names = settingsOf(policy.spec)
        .rules.filter(validates)
        .map((rule) => textAt(rule, 'name'));
      return [...names, ...(names.length === 0 || mutatesAtAll(policy) || hasEffects(policy) ? [''] : [])]
        .filter((name) => !reached.has(ruleKey(index, name)))
        .map(
          (name) => `No object was found that ${name && `the rule ${name} of `}${labelOf(policy)} fails or changes.`,
        );
    });
    return [
      ...this.#gaps,
      ...(unknown ? [`Some objects could not be judged. ${unknown.whyUnknown ?? ''}`] : []),
      ...(this.differences.length === 0 ? unreached : []),
    ];
  }

  addGap(gap: string): void {
    this.#gaps.push(gap);
  }

  async derive(): Promise<void> {
    const { fields, gaps, ...evidence } = await this.judges.derived(this.pair);
    this.fields = fields;
    this.#gaps.push(...gaps);
    this.#add('DERIVED', evidence);
  }

  async try(source: Source, type: ResourceType, objects: readonly JsonRecord[]): Promise<void> {
    this.#add(source, await this.judges.objects({ ...this.pair, type, objects }));
  }

  #add(source: Source, more: Evidence): void {
    const sum = this.evidence[source];
    for (const count of ['tried', 'failed', 'differing', 'unknown'] as const) sum[count] += more[count];
    sum.deniesExisting ||= more.deniesExisting;
    sum.whyUnknown ??= more.whyUnknown;
    sum.reached = [...new Set([...sum.reached, ...more.reached])];
    if (more.smallest && isSmaller(more.smallest, sum.smallest)) sum.smallest = more.smallest;
  }
}

/** A comparison as callers are told of it. Of an object in the cluster they get the name and no content, since it may be a Secret. */
export function reportOf({ agreement, evidence, differences, fields, gaps, notes }: Comparison): ComparisonReport {
  return {
    agreement,
    tried: SOURCES.map((source) => {
      const { tried, failed, differing, unknown } = evidence[source];
      return { source, total: tried, bothFail: failed, differing, unknown };
    }),
    differences: differences.map(
      ({ source, operation, object, oldObject, namespaceObject, user, old, new: now, changes }) => {
        const { namespace, name } = identityOf(object);
        const shown = (value: unknown): unknown => (source === 'CLUSTER' ? null : (value ?? null));
        return {
          source,
          operation,
          kind: textAt(object, 'kind'),
          namespace: namespace || null,
          name,
          object: source === 'DERIVED' ? object : null,
          oldObject: oldObject ?? null,
          namespaceObject: namespaceObject ?? null,
          user: user ?? null,
          old,
          new: now,
          changes: changes
            .slice(0, MAX_CHANGES)
            .map(({ path, before, after }) => ({ path, old: shown(before), new: shown(after) })),
        };
      },
    ),
    fields: [...fields],
    gaps,
    notes: [...notes],
  };
}

const MAX_CHANGES = 20;

export interface DifferenceReport extends Pick<Difference, 'operation' | 'old' | 'new'> {
  readonly source: Source;
  readonly kind: string;
  readonly namespace: string | null;
  readonly name: string;
  readonly object: unknown;
  readonly oldObject: unknown;
  readonly namespaceObject: unknown;
  readonly user: unknown;
  readonly changes: { readonly path: string; readonly old: unknown; readonly new: unknown }[];
}

export interface ComparisonReport {
  readonly agreement: Comparison['agreement'];
  readonly tried: ({ readonly source: Source } & Record<'total' | 'bothFail' | 'differing' | 'unknown', number>)[];
  readonly differences: DifferenceReport[];
  readonly fields: string[];
  readonly gaps: string[];
  readonly notes: string[];
}
