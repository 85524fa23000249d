import { randomBytes } from 'node:crypto';
import { sql } from 'kysely';
import type { Database } from './tables.js';

/** The store is not to be written. Trying again helps only once somebody has replaced it. */
export class RefusedStoreError extends Error {}

async function createTables(db: Database, isSqlite: boolean): Promise<void> {
  // In SQLite this makes `seq` the row's own ID, with which each index ends already.
  const [serial, last] = isSqlite ? ['integer', ''] : ['bigint', ', seq'];
  const statements = [
    `create table kygraph_meta (version integer not null, id text not null, head bigint not null,
      total_bytes bigint not null, pruned_through bigint not null, kept_since bigint not null, watched_until bigint,
      keeper text not null, keeper_until bigint not null)`,
    `create table kygraph_events (seq ${serial} primary key, key text not null unique, at bigint not null,
      type text not null, scope text not null, api_version text, kind text, namespace text not null, name text, uid text,
      policy text, actor text, inferred integer not null, summary text not null, since bigint, total_bytes bigint not null)`,
    `create index kygraph_events_at on kygraph_events (at${last})`,
    ...['namespace', 'name', 'policy'].map(
      (column) => `create index kygraph_events_${column} on kygraph_events (${column}, at${last})`,
    ),
    `create index kygraph_events_gaps on kygraph_events (type, at${last}) where type = 'GAP'`,
    `create table kygraph_standings (id text primary key, family text not null, part text not null,
      version text not null, pass text not null, ending text not null)`,
    'create table kygraph_scopes (scope text primary key)',
  ];
  for (const statement of statements) await sql.raw(statement).execute(db);
  const counts = { version: 0, head: 0, total_bytes: 0, pruned_through: 0, keeper: '', keeper_until: 0 };
  await db
    .insertInto('kygraph_meta')
    .values({ ...counts, id: randomBytes(6).toString('hex'), kept_since: Date.now() })
    .execute();
}

/** The one at each index leads from that version to the next. None is edited once it is released. */
const MIGRATIONS = [createTables];

export const FORMAT_VERSION = MIGRATIONS.length;

export function checkVersion(version: number): void {
  if (version > FORMAT_VERSION)
    throw new RefusedStoreError(`its format is version ${version}, and this kygraph knows only ${FORMAT_VERSION}`);
}

/** 0 of a store that is still empty. */
export async function versionOf(db: Database, isSqlite: boolean): Promise<number> {
  const found = isSqlite
    ? sql`select 1 from sqlite_master where name = 'kygraph_meta'`
    : sql`select 1 from pg_tables where tablename = 'kygraph_meta' and schemaname = any(current_schemas(false))`;
  if ((await found.execute(db)).rows.length === 0) return 0;
  const { version } = await db.selectFrom('kygraph_meta').select('version').executeTakeFirstOrThrow();
  checkVersion(version);
  return version;
}

/** All or nothing. Replicas that start together take turns. */
export async function migrate(db: Database, isSqlite: boolean): Promise<void> {
  await db.transaction().execute(async (changing) => {
    if (!isSqlite) await sql`select pg_advisory_xact_lock(hashtext('kygraph_meta'))`.execute(changing);
    for (const step of MIGRATIONS.slice(await versionOf(changing, isSqlite))) await step(changing, isSqlite);
    await changing.updateTable('kygraph_meta').set({ version: FORMAT_VERSION }).execute();
  });
}
