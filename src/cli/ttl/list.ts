import * as ops from '../api/operations.generated.js';
import { gather } from '../api/pages.js';
import type { Listing, Selection } from '../commands/listing.js';
import type { ExpiryFlags } from '../grammar/filters.js';
import { objectName } from '../output/names.js';
import { type Span, state } from '../output/text.js';
import { relative } from '../output/time.js';

function filterOf({ flags, names, namespaces }: Selection<ExpiryFlags>): ops.ExpiringResourceFilter {
  const expiresBefore = flags.within ? new Date(Date.now() + flags.within * 1000).toISOString() : undefined;
  return { resource: { kinds: flags.kind, names, namespaces }, states: flags.state, expiresBefore };
}

export const expiryState = (value: ops.ExpiryState): Span =>
  state(value, { OVERDUE: 'bad', INVALID: 'bad', AMBIGUOUS: 'warn', TERMINATING: 'warn' });

export const expiries: Listing<ops.CliExpiryFragment, ExpiryFlags> = {
  plural: 'expiring objects',
  namespaced: true,
  needs: () => ['TTL'],
  namesOf: ({ resource }) => [{ name: resource.name, kind: resource.type.kind }],
  columns: [
    { title: 'NAMESPACE', cell: ({ resource }) => resource.namespace },
    { title: 'OBJECT', cell: ({ resource }) => objectName(resource) },
    { title: 'TTL', cell: ({ ttl }) => ttl || '""' },
    { title: 'STATE', cell: (expiry) => expiryState(expiry.state) },
    { title: 'EXPIRES', cell: ({ expiresAt }) => expiresAt && relative(expiresAt) },
    { title: 'AT', cell: ({ expiresAt }) => expiresAt, wide: true },
    { title: 'PROBLEM', cell: ({ problem }) => problem?.message },
  ],
  read(api, selection, limit) {
    const filter = filterOf(selection);
    return gather(async (page) => (await api.ask(ops.ExpiriesDocument, { filter, ...page })).expiringResources, limit);
  },
  follow: (api, selection, snapshot) => api.follow(ops.ExpiryEventsDocument, { filter: filterOf(selection), snapshot }),
};
