import { type Expression, type SelectQueryBuilder, sql, type SqlBool, SqliteAdapter } from 'kysely';
import type { EventFilter, StoredEvent, StoreState } from './event.js';
import { checkVersion } from './migrations.js';
import { eventOf, storable } from './rows.js';
import type { Database, EventRow, Tables } from './tables.js';

export interface Place {
  readonly at: number;
  readonly seq: number;
}

type Query = SelectQueryBuilder<Tables, 'kygraph_events', object>;

/** A literal, or the index of gaps would not be used. */
const IS_GAP = sql<SqlBool>`type = 'GAP'`;
const NO_GAP = sql<SqlBool>`type != 'GAP'`;
const MOST_PARAMETERS = 100;

function among(db: Database, column: keyof EventRow, given: readonly string[]): Expression<SqlBool> {
  const [name, values] = [sql.ref(column), given.map((value) => storable(value))];
  if (values.length === 0) return sql`1 = 0`;
  if (values.length <= MOST_PARAMETERS) return sql`${name} in (${sql.join(values)})`;
  return db.getExecutor().adapter instanceof SqliteAdapter
    ? sql`${name} in (select value from json_each(${JSON.stringify(values)}))`
    : sql`${name} = any(${values})`;
}

/** The events that match, and then the gaps in that time: a gap bears on any object and any policy. */
function matching(db: Database, filter: EventFilter): [events: Query, gaps: Query] {
  const { types, kinds, namespaces, names, policies, scopes, since, until } = filter;
  let [events, gaps] = [NO_GAP, IS_GAP].map((test) => db.selectFrom('kygraph_events').where(test)) as [Query, Query];
  const lists = { type: types, kind: kinds, namespace: namespaces, name: names, policy: policies, scope: scopes };
  for (const [column, values] of Object.entries(lists))
    if (values) events = events.where(among(db, column as keyof EventRow, values));
  if (since !== undefined) [events, gaps] = [events.where('at', '>=', since), gaps.where('at', '>=', since)];
  if (until !== undefined) [events, gaps] = [events.where('at', '<', until), gaps.where('since', '<', until)];
  return [events, gaps];
}

async function state(db: Database): Promise<StoreState> {
  const meta = await db.selectFrom('kygraph_meta').selectAll().executeTakeFirstOrThrow();
  checkVersion(meta.version);
  const { id, head, pruned_through: prunedThrough, kept_since: keptSince } = meta;
  return { id, head, prunedThrough, keptSince, watchedUntil: meta.watched_until ?? undefined };
}

async function merged(queries: readonly Query[], limit: number): Promise<StoredEvent[]> {
  const rows = [];
  for (const query of queries) rows.push(...(await query.selectAll().limit(limit).execute()));
  return rows.map(eventOf);
}

export const READS = {
  state,

  scopes: async (db: Database): Promise<string[]> =>
    (await db.selectFrom('kygraph_scopes').select('scope').execute()).map(({ scope }) => scope),

  /** Newest first, among those up to `head`. */
  async page(
    db: Database,
    filter: EventFilter,
    head: number,
    before: Place | undefined,
    limit: number,
  ): Promise<StoredEvent[]> {
    const queries = matching(db, filter).map((query) =>
      (before ? query.where(sql<SqlBool>`(at, seq) < (${before.at}, ${before.seq})`) : query)
        // The sum keeps the planner from going by the primary key.
        .where(sql<SqlBool>`seq + 0 <= ${head}`)
        .orderBy('at', 'desc')
        .orderBy('seq', 'desc'),
    );
    return (await merged(queries, limit)).sort((a, b) => b.at - a.at || b.seq - a.seq).slice(0, limit);
  },

  /** Those after `seq`, up to `through`, in the order of their recording. The state is from afterwards, so it shows any pruning meanwhile. */
  async range(db: Database, filter: EventFilter, seq: number, through: number): Promise<[StoredEvent[], StoreState]> {
    const queries = matching(db, filter).map((query) => query.where('seq', '>', seq).where('seq', '<=', through));
    return [(await merged(queries, through - seq)).sort((a, b) => a.seq - b.seq), await state(db)];
  },

  async count(db: Database, filter: EventFilter): Promise<number> {
    let total = 0;
    for (const query of matching(db, filter))
      total += (await query.select(sql<number>`count(*)`.as('count')).executeTakeFirstOrThrow()).count;
    return total;
  },

  /** How many events there are in each span of `widthMs` from `since` on, by the span's number. */
  counts: (
    db: Database,
    filter: EventFilter,
    since: number,
    widthMs: number,
  ): Promise<{ span: number; count: number }[]> =>
    matching(db, { ...filter, since })[0]
      .select([
        sql<number>`(at - ${sql.lit(since)}) / ${sql.lit(widthMs)}`.as('span'),
        sql<number>`count(*)`.as('count'),
      ])
      .groupBy('span')
      .execute(),
};
