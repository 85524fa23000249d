import { qualifiedName } from '../../kube/object.js';
import * as ops from '../api/operations.generated.js';
import { gather } from '../api/pages.js';
import type { Listing, Selection } from '../commands/listing.js';
import type { ResultFlags } from '../grammar/filters.js';
import { referenceName } from '../output/names.js';
import type { Column } from '../output/table.js';
import { state, type Toned } from '../output/text.js';

type Result = ops.CliResultFragment;

export const outcomeOf = ({ outcome }: Pick<Result, 'outcome'>): Toned =>
  state(outcome, { PASS: 'good', FAIL: 'bad', ERROR: 'bad', WARN: 'warn', UNKNOWN: 'warn', SKIP: 'faint' });

export const policyOf = ({ policyNamespace, policyName }: Result): string =>
  qualifiedName({ namespace: policyNamespace ?? '', name: policyName });

export const ruleOf = (result: Result): string =>
  result.rule ? `${policyOf(result)}, rule ${result.rule}` : policyOf(result);

export const RESULT_COLUMNS: readonly Column<Result>[] = [
  { title: 'NAMESPACE', cell: ({ resource }) => resource.namespace },
  { title: 'OBJECT', cell: ({ resource }) => referenceName(resource) },
  { title: 'OUTCOME', cell: outcomeOf },
  { title: 'ACTION', cell: ({ enforced }) => (enforced ? 'enforce' : 'audit') },
  { title: 'KIND', cell: ({ policyKind }) => policyKind, wide: true },
  { title: 'POLICY', cell: policyOf },
  { title: 'RULE', cell: ({ rule }) => rule },
  { title: 'PATH', cell: ({ path }) => path, wide: true },
  { title: 'MESSAGE', cell: ({ outcome, message }) => (outcome === 'PASS' ? undefined : message) },
];

const filterOf = ({ flags, names, namespaces }: Selection<ResultFlags>): ops.ResultFilter => ({
  outcomes: flags.outcome,
  policyNames: flags.policy,
  kinds: flags.kind,
  names,
  namespaces,
});

export const results: Listing<Result, ResultFlags> = {
  plural: 'results',
  namespaced: true,
  holdsOnlyFaults: true,
  needs: () => ['RESULT'],
  namesOf: ({ resource }) => [resource],
  columns: RESULT_COLUMNS,
  async read(api, selection, limit) {
    const filter = filterOf(selection);
    let notes: string[] = [];
    const gathered = await gather(async (page) => {
      const { results: list } = await api.ask(ops.ResultsDocument, { filter, ...page });
      notes = list?.problems.map(({ message }) => message) ?? [];
      return list;
    }, limit);
    return { ...gathered, notes };
  },
  follow: (api, selection, snapshot) => api.follow(ops.ResultEventsDocument, { filter: filterOf(selection), snapshot }),
};
