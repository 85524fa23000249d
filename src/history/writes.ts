import { randomUUID } from 'node:crypto';
import { type Entry, gapEvent, type NewEvent, type Retention } from './event.js';
import { checkVersion } from './migrations.js';
import { bytesOf, keyDigest, rowOf } from './rows.js';
import type { Database, MetaRow } from './tables.js';

/** What a replica says of itself with each write. */
export interface Presence {
  readonly replica: string;
  readonly now: number;
  /** It has watched without a break, and has handed in all that it saw, for this long. */
  readonly watched?: { readonly since: number; readonly until: number } | undefined;
  readonly isLeaving?: boolean;
}

export interface Written {
  readonly head: number;
  /** The replica keeps the standings. `isNew` if another may have done so since it last wrote. */
  readonly keeps?: { readonly isNew: boolean } | undefined;
}

/** Replicas see the same changes at different times, so only one at a time says what stands. */
const KEEPER_MS = 15_000;
const SWEPT_AT_ONCE = 500;
const PRUNED_AT_ONCE = 5000;

function locked<T>(db: Database, work: (db: Database, meta: MetaRow) => Promise<T>): Promise<T> {
  return db.transaction().execute(async (changing) => {
    const meta = await changing
      .updateTable('kygraph_meta')
      .set((row) => ({ version: row.ref('version') }))
      .returningAll()
      .executeTakeFirstOrThrow();
    checkVersion(meta.version);
    const result = await work(changing, meta);
    await changing.updateTable('kygraph_meta').set(meta).execute();
    return result;
  });
}

async function insertEvents(db: Database, meta: MetaRow, events: readonly NewEvent[]): Promise<void> {
  if (events.length === 0) return;
  const given = events.map(rowOf);
  const keys = given.map(({ key }) => key);
  const found = await db.selectFrom('kygraph_events').select('key').where('key', 'in', keys).execute();
  const known = new Set(found.map(({ key }) => key));
  const rows = given
    .filter(({ key }) => !known.has(key) && known.add(key))
    .map((row) => ({ ...row, seq: ++meta.head, total_bytes: (meta.total_bytes += bytesOf(row)) }));
  if (rows.length === 0) return;
  await db.insertInto('kygraph_events').values(rows).execute();
  const scopes = Array.from(new Set(rows.map(({ scope }) => scope)), (scope) => ({ scope }));
  await db
    .insertInto('kygraph_scopes')
    .values(scopes)
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

/** Brings the standings up to date, and gives the events that are news. */
async function applyEntries(db: Database, entries: readonly Entry[]): Promise<NewEvent[]> {
  const idOf = (entry: Entry): string[] =>
    'standing' in entry ? [keyDigest(entry.standing.id)] : 'ended' in entry ? [keyDigest(entry.ended)] : [];
  const ids = entries.flatMap(idOf);
  const before =
    ids.length > 0 ? await db.selectFrom('kygraph_standings').selectAll().where('id', 'in', ids).execute() : [];
  const rows = new Map(before.map((row) => [row.id, row]));
  const events = entries.flatMap((entry) => {
    const [id = ''] = idOf(entry);
    if (!('standing' in entry)) return !('ended' in entry) || rows.delete(id) ? [entry.event] : [];
    const { family, part, version, beginning, ending } = entry.standing;
    if (entry.standing.isUnknown && !rows.has(id)) return [];
    const isNews = rows.get(id)?.version !== version;
    rows.set(id, {
      id,
      family,
      part,
      version,
      pass: entry.pass ?? '',
      ending: JSON.stringify({ ...beginning, ...ending }),
    });
    return isNews ? [beginning] : [];
  });
  if (before.length > 0) await db.deleteFrom('kygraph_standings').where('id', 'in', ids).execute();
  if (rows.size > 0)
    await db
      .insertInto('kygraph_standings')
      .values([...rows.values()])
      .execute();
  return events;
}

/** Each can be repeated after a failure whose outcome is not known, and then adds nothing. */
export const WRITES = {
  append: (db: Database, entries: readonly Entry[], presence: Presence): Promise<Written> =>
    locked(db, async (changing, meta) => {
      const { replica, now, watched, isLeaving } = presence;
      const wasKeeper = meta.keeper === replica;
      const isFree = wasKeeper || meta.keeper_until <= now;
      const gaps = [];
      // While another replica lives, it will say how long it has watched.
      if (watched && (isFree || watched.since <= (meta.watched_until ?? Infinity))) {
        const last = meta.watched_until ?? watched.since;
        if (last < watched.since) gaps.push(gapEvent(`gap ${last}`, last, watched.since, 'Nobody watched'));
        meta.watched_until = Math.max(last, watched.until);
      }
      const keeps = wasKeeper || (isFree && watched !== undefined);
      if (keeps) meta.keeper = replica;
      if (keeps && (watched ?? isLeaving)) meta.keeper_until = isLeaving ? 0 : now + KEEPER_MS;
      const own = wasKeeper ? entries : entries.filter((entry) => 'event' in entry && !('ended' in entry));
      await insertEvents(changing, meta, [...gaps, ...(await applyEntries(changing, own))]);
      return { head: meta.head, keeps: keeps ? { isNew: !wasKeeper } : undefined };
    }),

  /** Ends the standings of a family that a going-over did not see. True if there may be more. */
  sweep: (
    db: Database,
    { family, pass, unknownParts }: { family: string; pass: string; unknownParts: readonly string[] },
    { replica, now }: Presence,
  ): Promise<boolean> =>
    locked(db, async (changing, meta) => {
      if (meta.keeper !== replica) return false;
      const rows = await changing
        .selectFrom('kygraph_standings')
        .select(['id', 'ending'])
        .where('family', '=', family)
        .where('pass', '!=', pass)
        .$if(unknownParts.length > 0, (query) => query.where('part', 'not in', unknownParts))
        .limit(SWEPT_AT_ONCE)
        .execute();
      if (rows.length === 0) return false;
      const ids = rows.map(({ id }) => id);
      await changing.deleteFrom('kygraph_standings').where('id', 'in', ids).execute();
      const found = { at: now, actor: undefined, inferred: true };
      await insertEvents(
        changing,
        meta,
        rows.map(({ ending }) => ({ ...(JSON.parse(ending) as NewEvent), ...found, key: randomUUID() })),
      );
      return rows.length === SWEPT_AT_ONCE;
    }),

  /** Drops the events that were recorded first, so that a cursor is either whole or aged out. True if there may be more. */
  prune: (db: Database, { maxAgeMs, maxBytes }: Retention, now: number): Promise<boolean> =>
    locked(db, async (changing, meta) => {
      const limit = Math.min(meta.head, meta.pruned_through + PRUNED_AT_ONCE);
      const oldest = changing.selectFrom('kygraph_events').where('seq', '<=', limit);
      const kept = await oldest
        .select('seq')
        .where('at', '>=', now - maxAgeMs)
        .where('total_bytes', '>', meta.total_bytes - maxBytes)
        .orderBy('seq')
        .limit(1)
        .executeTakeFirst();
      const through = kept ? kept.seq - 1 : limit;
      if (through <= meta.pruned_through) return false;
      const { latest } = await oldest
        .select((row) => row.fn.max('at').as('latest'))
        .where('seq', '<=', through)
        .executeTakeFirstOrThrow();
      await changing.deleteFrom('kygraph_events').where('seq', '<=', through).execute();
      Object.assign(meta, { pruned_through: through, kept_since: Math.max(meta.kept_since, latest) });
      return !kept;
    }),
};
