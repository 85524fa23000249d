import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Sqlite from 'libsql';
import { StoreThread } from '../../src/history/store-thread.js';
import { alternate, report } from '../measure.js';

const PAGE = 100;
const ASKED = 200;
const EVENTS_AN_OBJECT = 100;

/** A store with kygraph's own tables and indexes. The rows are made in SQL, which is many times quicker than recording them. */
async function storeOf(file, count) {
  const writer = new StoreThread({ location: { file }, writes: true });
  await writer.call('state');
  writer.close();
  const db = new Sqlite(file, { timeout: 5000 });
  db.exec(`pragma synchronous = off; pragma cache_size = -1000000;
    with recursive numbers(n) as (select 1 union all select n + 1 from numbers where n < ${count})
    insert into kygraph_events select n, printf('%022d', n), n * 100, 'DELETED', 'pods//team-' || (n % 100), 'v1', 'Pod',
      'team-' || (n % 100), 'pod-' || (n % ${count / EVENTS_AN_OBJECT}), printf('%036d', n), 'policy-' || (n % 50), 'kygraph', 0,
      'Deleted because its TTL label, 1h, ran out at 2030-01-01T00:00:00Z.', null, n * 400 from numbers;
    update kygraph_meta set head = ${count}; pragma wal_checkpoint(truncate)`);
  db.close();
  return { count, bytes: statSync(file).size, reader: new StoreThread({ location: { file }, writes: false }) };
}

const FILTERS = {
  object: (count, turn) => {
    const number = (turn * 7919) % (count / EVENTS_AN_OBJECT);
    return { kinds: ['Pod'], namespaces: [`team-${number % 100}`, ''], names: [`pod-${number}`] };
  },
  policy: (_, turn) => ({ policies: [`policy-${turn % 50}`] }),
  time: (count, turn) => ({ since: 0, until: (count * 100 * (turn + 10)) / (ASKED + 10) }),
};

export async function historyPages({ tiny, rounds, size }, keep) {
  const count = size ?? (tiny ? 100_000 : 5_000_000);
  const folder = mkdtempSync(join(tmpdir(), 'kygraph-bench-'));
  await keep({ stop: () => rmSync(folder, { recursive: true }) });
  const [small, large] = [
    await storeOf(join(folder, 'small'), count / 10),
    await storeOf(join(folder, 'large'), count),
  ];
  const timed =
    ({ count, reader }) =>
    async () => {
      const times = {};
      for (const [name, filterOf] of Object.entries(FILTERS)) {
        const start = performance.now();
        for (let turn = 0; turn < ASKED; turn++)
          assert.equal((await reader.call('page', filterOf(count, turn), count, undefined, PAGE)).length, PAGE);
        times[name] = (performance.now() - start) / ASKED;
      }
      return times;
    };
  const results = await alternate(rounds, { small: timed(small), large: timed(large) });
  for (const { reader } of [small, large]) reader.close();

  console.log(
    `Pages of ${PAGE} among ${count} events in SQLite, and among a tenth as many. An event takes ${Math.round(large.bytes / count)} bytes.\n`,
  );
  report(
    results,
    Object.fromEntries(
      Object.keys(FILTERS).flatMap((name) => [
        [`By ${name}, against the smaller store`, (round) => round.large[name] / round.small[name]],
        [`By ${name}, ms`, (round) => round.large[name]],
      ]),
    ),
  );
}
