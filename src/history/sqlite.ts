import { closeSync, existsSync, mkdirSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import { Kysely, sql, type SqliteDatabase, SqliteDialect, type SqliteStatement } from 'kysely';
import Sqlite from 'libsql';
import { LRUCache } from 'lru-cache';
import { FORMAT_VERSION, migrate, RefusedStoreError, versionOf } from './migrations.js';
import type { Database, Tables } from './tables.js';

const LOCK_MS = 3000;

function connect(file: string, writes: boolean): SqliteDatabase {
  const connection = new Sqlite(file, { timeout: LOCK_MS });
  const statements = new LRUCache<string, SqliteStatement>({
    max: 50,
    // A transaction that reads before it writes would fail at once beside another writer, and not wait.
    memoMethod: (text) => connection.prepare(text === 'begin' && writes ? 'begin immediate' : text),
  });
  return { close: () => void connection.close(), prepare: (text) => statements.memo(text) };
}

/** Nothing is written to a file until it is known to be sound and of a known version. */
export async function openSqlite(file: string, writes: boolean): Promise<Database> {
  if (writes) {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    // Only if it is missing: closing a file would drop the locks that the reading thread has on it.
    if (!existsSync(file)) closeSync(openSync(file, 'a', 0o600));
  } else if (!existsSync(file)) throw new Error('it is not there. "kygraph serve" records history while it runs');
  const db = new Kysely<Tables>({ dialect: new SqliteDialect({ database: connect(file, writes) }) });
  try {
    const version = await versionOf(db, true);
    if (writes) {
      const { rows } = await sql<{ quick_check: string }>`pragma quick_check(1)`.execute(db);
      if (rows[0]?.quick_check !== 'ok') throw new RefusedStoreError('the file is damaged');
    }
    const settings = writes
      ? ['journal_mode = wal', 'synchronous = full', 'journal_size_limit = 16777216']
      : ['query_only = 1'];
    for (const setting of settings) await sql.raw(`pragma ${setting}`).execute(db);
    if (version < FORMAT_VERSION && writes) await migrate(db, true);
    return db;
  } catch (error) {
    await db.destroy();
    throw error;
  }
}
