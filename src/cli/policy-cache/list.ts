import * as ops from '../api/operations.generated.js';
import { gather } from '../api/pages.js';
import type { Listing, Selection } from '../commands/listing.js';
import type { KindFlags } from '../grammar/filters.js';
import { word } from '../output/text.js';

const filterOf = ({ flags, names, namespaces }: Selection<KindFlags>): ops.PolicyFilter => ({
  kinds: flags.kind,
  names,
  namespaces,
});

const listed = (items: readonly string[]): string | undefined => [...new Set(items)].join(',') || undefined;

export const policies: Listing<ops.CliPolicyFragment, KindFlags> = {
  plural: 'policies',
  namespaced: true,
  needs: () => ['POLICY_CACHE'],
  namesOf: ({ name, kind }) => [{ name, kind }],
  columns: [
    { title: 'NAMESPACE', cell: ({ namespace }) => namespace },
    { title: 'KIND', cell: ({ kind }) => kind },
    { title: 'NAME', cell: ({ name }) => name },
    { title: 'TYPES', cell: ({ types }) => listed(types.map(word)) },
    { title: 'RULES', cell: ({ rules }) => String(rules.length) },
    { title: 'EXCLUDED', cell: ({ exclusion }) => exclusion && word(exclusion), wide: true },
    { title: 'SELECTS', cell: ({ rules }) => listed(rules.flatMap((rule) => rule.kindSelectors)), wide: true },
    { title: 'PROBLEMS', cell: ({ problems }) => problems.map(({ message }) => message).join(' ') || undefined },
  ],
  read: (api, selection, limit) =>
    gather(
      async (page) => (await api.ask(ops.PoliciesDocument, { filter: filterOf(selection), ...page })).policies,
      limit,
    ),
  follow: (api, selection, snapshot) => api.follow(ops.PolicyEventsDocument, { filter: filterOf(selection), snapshot }),
};
