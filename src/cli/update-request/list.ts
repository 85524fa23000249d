import * as ops from '../api/operations.generated.js';
import { gather } from '../api/pages.js';
import type { Listing } from '../commands/listing.js';
import type { RequestFlags } from '../grammar/filters.js';
import { type Span, state, toned, word } from '../output/text.js';
import { age } from '../output/time.js';

export function requestFilter(flags: RequestFlags): ops.UpdateRequestFilter {
  return {
    policyKeys: flags.policy,
    states: flags.state,
    types: flags.type,
    causeTypes: flags.cause,
    causeKeys: flags.causeKey,
    minAgeSeconds: flags.olderThan,
    minRetryCount: flags.minRetries,
    includeDeleted: flags.includeDeleted,
  };
}

export const isFiltered = (flags: RequestFlags): boolean =>
  Object.values<unknown>(requestFilter(flags)).some((value) => value !== undefined);

/** Whether it takes more than a writer to clear requests with this cause. */
export const isFault = (cause: ops.UpdateRequestCauseType): boolean => cause !== 'WAITING' && cause !== 'FINISHED';

export function requestState(request: ops.CliRequestFragment): Span {
  if (request.heldBy.length > 0) return toned('warn', 'terminating');
  return request.ending
    ? toned('faint', request.ending === 'COMPLETED' ? `${word(request.state)},deleted` : word(request.ending))
    : state(request.state, { COMPLETED: 'good', FAILED: 'bad', UNSET: 'warn', UNKNOWN: 'warn' });
}

export const requests: Listing<ops.CliRequestFragment, RequestFlags> = {
  plural: 'update requests',
  namespaced: false,
  needs: () => ['UPDATE_REQUEST'],
  namesOf: ({ name }) => [{ name }],
  columns: [
    { title: 'NAME', cell: ({ name }) => name },
    { title: 'POLICY', cell: ({ policyKey }) => policyKey },
    { title: 'TYPE', cell: ({ type }) => word(type) },
    { title: 'STATE', cell: requestState },
    { title: 'RETRIES', cell: ({ retryCount }) => String(retryCount) },
    { title: 'AGE', cell: ({ createdAt }) => age(createdAt) },
    { title: 'CAUSE', cell: ({ cause }) => toned(isFault(cause.type) ? 'warn' : undefined, word(cause.type)) },
    { title: 'MESSAGE', cell: ({ message }) => message, wide: true },
  ],
  async read(api, { names, flags }, limit) {
    // The filter knows no names, and looking each one up spares reading a whole backlog.
    if (names && !isFiltered(flags)) {
      const found = await Promise.all(names.map((name) => api.ask(ops.RequestDocument, { name })));
      const items = found.flatMap(({ updateRequest }) => updateRequest ?? []);
      const { updateRequests } = await api.ask(ops.RequestsDocument, { first: 0 });
      return {
        items,
        totalCount: items.length,
        synced: updateRequests?.synced ?? false,
        visibility: updateRequests?.visibility ?? 'NONE',
      };
    }
    const filter = isFiltered(flags) ? requestFilter(flags) : undefined;
    return gather(async (page) => (await api.ask(ops.RequestsDocument, { filter, ...page })).updateRequests, limit);
  },
  follow: (api, { flags }, snapshot) =>
    api.follow(ops.RequestEventsDocument, { filter: requestFilter(flags), snapshot }),
};
