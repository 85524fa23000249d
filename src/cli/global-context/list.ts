import { resourceName } from '../../kube/resource-type.js';
import * as ops from '../api/operations.generated.js';
import { gather } from '../api/pages.js';
import type { Listing } from '../commands/listing.js';
import { loopNote, loopState } from '../manager/list.js';
import { inNamespace } from '../output/names.js';
import { age, duration } from '../output/time.js';

type Entry = ops.CliEntryFragment & { readonly data?: { readonly refreshedAt: string } | null };

function describeSource({ source }: Entry): string | undefined {
  if (source?.__typename === 'ApiCallSource') return `${source.method} ${source.target}`;
  return source ? inNamespace(resourceName(source), source.namespace) : undefined;
}

export const entries: Listing<Entry, unknown> = {
  plural: 'context entries',
  namespaced: false,
  needs: () => ['GLOBAL_CONTEXT'],
  namesOf: ({ name, id }) => [{ name }, { name: id }],
  columns: [
    { title: 'NAME', cell: ({ name }) => name },
    { title: 'STATE', cell: loopState },
    {
      title: 'DATA-AGE',
      cell: ({ viewerCanReadData, data }) => (viewerCanReadData ? age(data?.refreshedAt) : 'hidden'),
    },
    { title: 'SOURCE', cell: describeSource, wide: true },
    {
      title: 'REFRESH',
      cell: ({ source }) =>
        source?.__typename === 'ApiCallSource' ? duration(source.refreshIntervalSeconds) : 'watch',
      wide: true,
    },
    { title: 'PROBLEM', cell: loopNote },
  ],
  read: (api, _, limit) =>
    gather(async (page) => (await api.ask(ops.EntriesDocument, page, 'FORBIDDEN')).globalContextEntries, limit),
};
