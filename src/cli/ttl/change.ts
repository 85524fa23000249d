import { SetupError } from '../../runtime/errors.js';
import type { Api } from '../api/api.js';
import { notFound, type ObjectName, parseObjects } from '../api/objects.js';
import * as ops from '../api/operations.generated.js';
import { changeEach, type ChangeFlags } from '../commands/change.js';
import { type Exit, UsageError } from '../exit.js';
import { objectName } from '../output/names.js';
import { moment } from '../output/time.js';
import type { Session } from '../session.js';

export interface PostponeFlags extends ChangeFlags {
  /** In seconds. */
  readonly by?: number;
  readonly until?: number;
}

async function findExpiry(
  api: Api,
  object: ObjectName,
): Promise<{ name: string; id: string; expiresAt: string | null }> {
  const { explainExpiry } = await api.ask(ops.FindExpiryDocument, { object: { ...object, namespace: api.namespace } });
  if (!explainExpiry) throw notFound(object, api);
  const { resource, expiringResource, reasons } = explainExpiry;
  const name = objectName(resource);
  if (!expiringResource) throw new SetupError(`${name} has no expiry to change. ${reasons[0]?.message ?? ''}`);
  return { name, ...expiringResource };
}

export async function postpone(session: Session, words: readonly string[], flags: PostponeFlags): Promise<Exit> {
  const { by = 0, reason, dryRun } = flags;
  if (!by && flags.until === undefined) throw new UsageError('say how long with --by or --until');
  const objects = parseObjects(words);
  const api = await session.connect(['TTL']);
  return changeEach(session, objects, flags, async (object) => {
    const { name, id, expiresAt } = await findExpiry(api, object);
    // A label holds whole seconds.
    const from = Math.ceil(Math.max(Date.now(), expiresAt ? Date.parse(expiresAt) : 0) / 1000);
    const until = new Date(flags.until ?? (from + by) * 1000).toISOString();
    return {
      name,
      done: `postponed until ${moment(until)}`,
      send: () => api.change(ops.PostponeExpiriesDocument, { input: { ids: [id], until, reason, dryRun } }),
    };
  });
}

export async function cancelExpiries(session: Session, words: readonly string[], flags: ChangeFlags): Promise<Exit> {
  const { reason, dryRun } = flags;
  const objects = parseObjects(words);
  const api = await session.connect(['TTL']);
  return changeEach(session, objects, flags, async (object) => {
    const { name, id } = await findExpiry(api, object);
    return {
      name,
      done: 'has had its TTL label taken off',
      send: () => api.change(ops.CancelExpiriesDocument, { input: { ids: [id], reason, dryRun } }),
    };
  });
}
