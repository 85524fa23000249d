import { SetupError } from '../../runtime/errors.js';
import * as ops from '../api/operations.generated.js';
import { type BulkFlags, runInBulk, WORDS } from '../bulk-run/bulk-run.js';
import { changeEach } from '../commands/change.js';
import { type Exit, UsageError } from '../exit.js';
import type { Session } from '../session.js';
import { isFiltered } from './list.js';

export interface RequestChangeFlags extends BulkFlags {
  readonly all?: boolean;
}

export async function changeRequests(
  session: Session,
  action: ops.BulkAction,
  names: readonly string[],
  flags: RequestChangeFlags,
): Promise<Exit> {
  const ways = [names.length > 0, isFiltered(flags), flags.all].filter(Boolean).length;
  if (ways !== 1)
    throw new UsageError('choose the requests in one way: by name, by filters such as --policy, or with --all');
  if (names.length > 0 && flags.limit) throw new UsageError('--limit goes with filters or --all, not with names');
  const api = await session.connect(['UPDATE_REQUEST']);
  if (names.length === 0) return runInBulk(session, api, action, flags);

  const { reason, dryRun, allowDownstreamDeletion } = flags;
  return changeEach(session, names, flags, async (name) => {
    const { updateRequest } = await api.ask(ops.RequestDocument, { name });
    if (!updateRequest) throw new SetupError(`update request ${name} is not found, or you may not see it`);
    const input = { ids: [updateRequest.id], reason, dryRun };
    return {
      name: `updaterequest/${name}`,
      done: WORDS[action].done,
      send: () =>
        action === 'REQUEUE'
          ? api.change(ops.RequeueRequestsDocument, { input: { ...input, allowDownstreamDeletion } })
          : api.change(ops.CancelRequestsDocument, { input }),
    };
  });
}
