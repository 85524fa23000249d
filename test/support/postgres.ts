import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';
import pg from 'pg';
import { findProgram } from '../../src/sandbox/binaries.js';

const DEBIAN = '/usr/lib/postgresql';
const initdb = findProgram('initdb', [
  ...process.env.PATH.split(delimiter),
  ...(existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, 'bin')) : []),
]);
if (!initdb && process.env.REQUIRE_POSTGRES) throw new Error("PostgreSQL's initdb is not found");

export const hasPostgres = initdb !== undefined;
export const PASSWORD = 'of-the-tests';

async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

/** A server of the test's own, on loopback. PostgreSQL will not run as root. */
export async function startPostgres() {
  const folder = mkdtempSync(join(tmpdir(), 'kygraph-postgres-'));
  const as = { cwd: folder, ...(process.getuid() === 0 && { uid: 65534, gid: 65534 }) };
  if (as.uid) chownSync(folder, as.uid, as.gid);
  writeFileSync(join(folder, 'password'), PASSWORD, { mode: 0o644 });
  await promisify(execFile)(
    initdb,
    '-D data -U kygraph -A scram-sha-256 --pwfile password -E UTF8 --locale C --no-sync'.split(' '),
    as,
  );
  const port = await freePort();
  let server;
  async function query(text, database = 'postgres') {
    const client = new pg.Client({ host: '127.0.0.1', port, user: 'kygraph', password: PASSWORD, database });
    await client.connect();
    return client.query(text).finally(() => client.end());
  }
  async function start() {
    const flags = ['-D', 'data', '-h', '127.0.0.1', '-p', String(port), '-k', ''];
    server = spawn(join(dirname(initdb), 'postgres'), flags, { ...as, stdio: 'ignore' });
    while (!(await query('select 1').catch(() => undefined))) {
      if (server.exitCode !== null) throw new Error('PostgreSQL did not start');
      await delay(50);
    }
  }
  /** As a crash does: nothing is flushed, and the next start has to recover. */
  async function kill() {
    if (server.kill('SIGQUIT')) await once(server, 'exit');
  }
  await start();
  let databases = 0;
  return {
    start,
    kill,
    query,
    /** The URL of a new database. */
    async create() {
      await query(`create database history${++databases}`);
      return `postgres://kygraph@127.0.0.1:${port}/history${databases}`;
    },
    async stop() {
      await kill();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
