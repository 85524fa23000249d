import { sleep } from '../../runtime/clock.js';
import type { Context } from '../common/context.js';
import { fullyVisible } from '../common/visibility.js';
import { Feed } from '../feed/feed.js';
import { seesRequests } from '../update-request/requests.js';
import { type BulkRun, isFinal } from './bulk-runs.js';

const PROGRESS_MS = 250;

/** A run tells of requests, so one that found any is hidden once its owner may no longer list them. */
async function isShown(context: Context, run: BulkRun): Promise<boolean> {
  return run.owner === context.viewer.caller.name && (run.plan.matched === 0 || (await seesRequests(context)));
}

export async function findBulkRun(context: Context, id: string): Promise<BulkRun | null> {
  const run = context.service.bulkRuns.get(id);
  return run && (await isShown(context, run)) ? run : null;
}

export async function listBulkRuns(context: Context): Promise<BulkRun[]> {
  const runs = context.service.bulkRuns.ownedBy(context.viewer.caller.name).reverse();
  const shown = await Promise.all(runs.map((run) => isShown(context, run)));
  return runs.filter((_, index) => shown[index]);
}

/** The feed merges changes, rechecks the token and ends with the connection. Each batch only prompts a fresh look. */
export function subscribeToBulkRun(context: Context, id: string): AsyncIterableIterator<BulkRun> {
  const { service, viewer } = context;
  const { clock } = service.controllers.cluster;
  const closed = context.closed('subscription');
  const feed = new Feed<BulkRun>(
    {
      values: () => [],
      matches: (run) => run.id === id,
      keyOf: (run) => run.id,
      scopeOf: () => undefined,
      synced: () => true,
      visibility: fullyVisible,
      listen: (sink, signal) => service.bulkRuns.changes.on(sink.change, signal),
    },
    { snapshot: false, viewer, clock, closed, open: service.feeds },
  );
  const end = async (): Promise<IteratorReturnResult<undefined>> => {
    await feed.return();
    return { done: true, value: undefined };
  };
  let sent: BulkRun | undefined;
  const next = async (): Promise<IteratorResult<BulkRun, undefined>> => {
    if (sent && isFinal(sent)) return end();
    if (sent) await sleep(clock, PROGRESS_MS, closed);
    while (!(await feed.next()).done) {
      const run = await findBulkRun(context, id).catch((error: unknown) => feed.throw(error));
      if (!run) break;
      if (run !== sent) return { done: false, value: (sent = run) };
    }
    return end();
  };
  const iterator: AsyncIterableIterator<BulkRun> = { next, return: end, [Symbol.asyncIterator]: () => iterator };
  return iterator;
}
