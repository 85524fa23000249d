import { Kysely, PostgresDialect, sql } from 'kysely';
import pg from 'pg';
import { FORMAT_VERSION, migrate, versionOf } from './migrations.js';
import type { Database, Tables } from './tables.js';

/** Set at the start of each connection. A pooler would lose a later `set`, and mix the clusters' events. */
function inSchema(text: string, schema: string): string {
  const url = new URL(text);
  url.searchParams.set('options', `${url.searchParams.get('options') ?? ''} -c search_path=${schema}`.trim());
  return url.href;
}

/** The driver takes the password from `PGPASSWORD` or `~/.pgpass`. */
export async function openPostgres(url: string, writes: boolean, schema?: string): Promise<Database> {
  pg.types.setTypeParser(pg.types.builtins.INT8, Number);
  const pool = new pg.Pool({
    connectionString: schema ? inSchema(url, schema) : url,
    application_name: 'kygraph',
    max: 2,
    connectionTimeoutMillis: 5000,
    statement_timeout: 20_000,
    query_timeout: 25_000,
    // A replica that is paused must not keep the others from writing.
    idle_in_transaction_session_timeout: 10_000,
  });
  // A lost connection fails the query that next wants it.
  const ignore = (): void => undefined;
  pool.on('error', ignore).on('connect', (client) => client.on('error', ignore));
  const db = new Kysely<Tables>({ dialect: new PostgresDialect({ pool }) });
  try {
    // Without the right to make one, `if not exists` is refused even where there is one.
    if (
      schema &&
      writes &&
      (await sql`select 1 from pg_namespace where nspname = ${schema}`.execute(db)).rows.length === 0
    )
      await db.schema.createSchema(schema).ifNotExists().execute();
    if ((await versionOf(db, false)) < FORMAT_VERSION && writes) await migrate(db, false);
    return db;
  } catch (error) {
    await db.destroy();
    throw error;
  }
}
