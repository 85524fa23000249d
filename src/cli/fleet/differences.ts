import { compareText } from '../../kube/cache/sorted-set.js';
import { groupBy } from '../../runtime/group-by.js';
import * as ops from '../api/operations.generated.js';

type Inventory = NonNullable<ops.InventoryQuery['inventory']>;
type Item = ops.CliInventoryItemFragment;

export interface Stock {
  readonly cluster: string;
  readonly inventory: Inventory;
}

/** One way in which clusters disagree. A cluster that cannot tell is in none of the variants. */
export interface Difference {
  /** Null for Kyverno itself. */
  readonly subject: Pick<Item, 'group' | 'kind' | 'namespace' | 'name'> | null;
  readonly aspect: 'version' | 'presence' | 'enforcement' | 'content';
  /** The commonest first. */
  readonly variants: readonly { readonly value: string; readonly clusters: readonly string[] }[];
}

interface Seen<T> {
  readonly cluster: string;
  readonly value: T;
}

const commonestFirst = <T>(seen: readonly Seen<T>[], keyOf: (value: T) => string): [Seen<T>, ...Seen<T>[]][] =>
  [...groupBy(seen, ({ value }) => keyOf(value)).values()].sort((a, b) => b.length - a.length);

const clustersOf = (seen: readonly Seen<unknown>[]): string[] => seen.map(({ cluster }) => cluster);

const variantsOf = (seen: readonly Seen<string>[]): Difference['variants'] =>
  commonestFirst(seen, String).map((own) => ({ value: own[0].value, clusters: clustersOf(own) }));

const entriesOf = ({ parts }: Item): [string, string][] => parts.map(({ name, digest }) => [name, digest]);

function contentVariants(seen: readonly Seen<Item>[]): Difference['variants'] {
  const groups = commonestFirst(seen, (item) => JSON.stringify(entriesOf(item).sort()));
  const usual = new Map(groups[0] && entriesOf(groups[0][0].value));
  return groups.map((own, index) => {
    const parts = new Map(entriesOf(own[0].value));
    const changes = [...new Set([...usual.keys(), ...parts.keys()])]
      .filter((name) => usual.get(name) !== parts.get(name))
      .map((name) => (!parts.has(name) ? `lacks ${name}` : usual.has(name) ? `changes ${name}` : `adds ${name}`));
    // That the list of rules differs goes without saying, unless it is only their order.
    const hasOtherRules = changes.some((change) => /^(lacks|adds) rule /.test(change));
    const told = changes.filter((change) => !hasOtherRules || change !== 'changes the order of rules');
    return { value: index === 0 ? 'baseline' : told.join(', '), clusters: clustersOf(own) };
  });
}

const isWhole = ({ inventory }: Stock, wanted: ops.InventorySubject): boolean =>
  !inventory.gaps.some(({ subject }) => subject === wanted);

function itemDifferences(stocks: readonly Stock[], list: 'policies' | 'exceptions'): Difference[] {
  const whole = stocks.filter((stock) => isWhole(stock, list === 'policies' ? 'POLICIES' : 'EXCEPTIONS'));
  const all = stocks.flatMap(({ cluster, inventory }) => inventory[list].map((value) => ({ cluster, value })));
  const byName = groupBy(all, ({ value }) => [value.kind, value.namespace, value.name, value.group].join(' '));
  return [...byName]
    .sort(([a], [b]) => compareText(a, b))
    .flatMap(([, seen]): Difference[] => {
      const { group, kind, namespace, name } = seen[0].value;
      const subject = { group, kind, namespace, name };
      const having = clustersOf(seen);
      const lacking = whole.map(({ cluster }) => cluster).filter((cluster) => !having.includes(cluster));
      const presence = [
        ...having.map((cluster) => ({ cluster, value: 'present' })),
        ...lacking.map((cluster) => ({ cluster, value: 'missing' })),
      ];
      const enforcement = seen.map(({ cluster, value }) => ({ cluster, value: value.enforcement || 'none' }));
      return [
        { subject, aspect: 'presence', variants: variantsOf(presence) },
        { subject, aspect: 'enforcement', variants: variantsOf(enforcement) },
        { subject, aspect: 'content', variants: contentVariants(seen) },
      ];
    });
}

export function differencesAmong(stocks: readonly Stock[]): Difference[] {
  const versions = stocks
    .filter((stock) => isWhole(stock, 'VERSION'))
    .map(({ cluster, inventory }) => ({ cluster, value: inventory.kyvernoVersion ?? 'not installed' }));
  const all: Difference[] = [
    { subject: null, aspect: 'version', variants: variantsOf(versions) },
    ...itemDifferences(stocks, 'policies'),
    ...itemDifferences(stocks, 'exceptions'),
  ];
  return all.filter(({ variants }) => variants.length > 1);
}
