import { copyFileSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import Sqlite from 'libsql';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { StoreThread } from '../../src/history/store-thread.js';
import { useStoreFiles } from '../support/history.js';
import { hasPostgres, PASSWORD, startPostgres } from '../support/postgres.js';

const newFile = useStoreFiles();
let postgres;
beforeAll(async () => {
  process.env.PGPASSWORD = PASSWORD;
  if (hasPostgres) postgres = await startPostgres();
});
afterAll(async () => {
  delete process.env.PGPASSWORD;
  await postgres?.stop();
});

function open(location, writes = true) {
  const store = new StoreThread({ location, writes });
  onTestFinished(() => store.close());
  return store;
}
const event = (key, at, more = {}) => ({
  key,
  at,
  type: 'DELETED',
  scope: 'pods//a',
  inferred: false,
  summary: key,
  ...more,
});
const present = (replica, now, since = 0) => ({ replica, now, watched: { since, until: now } });
const add = (store, events) =>
  store.call(
    'append',
    events.map((each) => ({ event: each })),
    { replica: 'a', now: 0 },
  );
const recorded = async (store, filter = {}) =>
  (await store.call('range', filter, 0, 10_000))[0].map(({ summary }) => summary);
const inSqlite = (file, statement) => {
  const connection = new Sqlite(file, { timeout: 5000 });
  connection.exec(`${statement}; pragma wal_checkpoint(truncate)`);
  connection.close();
};

const STORES = {
  SQLite: { create: () => ({ file: newFile() }), run: ({ file }, statement) => inSqlite(file, statement) },
  ...(hasPostgres && {
    PostgreSQL: {
      create: async () => ({ url: await postgres.create() }),
      run: ({ url }, statement) => postgres.query(statement, url.split('/').at(-1)),
    },
  }),
};

describe.each(Object.entries(STORES))('%s', (_, { create, run }) => {
  test('replicas that start together and see the same record each event once, without holes', async () => {
    const location = await create();
    const replicas = [open(location), open(location)];
    const events = Array.from({ length: 300 }, (_, index) => event(`e${index}`, index));
    await Promise.all(
      replicas.map(async (store, index) => {
        // Two that make one file at once may find it locked, and the journal then tries again.
        await expect.poll(() => store.call('state')).toBeDefined();
        for (let from = 0; from < events.length; from += 20 + index)
          await add(store, events.slice(from, from + 20 + index));
      }),
    );
    const [all] = await replicas[0].call('range', {}, 0, 1000);
    expect(all.map(({ seq, summary }) => [seq, summary])).toEqual(events.map(({ key }, index) => [index + 1, key]));
  });

  test('pages go by time, filters are exact, and any text is stored', async () => {
    const store = open(await create());
    const odd = `'; drop table kygraph_events; --\0\ud800${'x'.repeat(9000)}`;
    await add(store, [
      event('late', 30, { name: 'web', policy: 'p' }),
      event('early', 10, { name: 'web', namespace: 'a' }),
      event('also early', 10, { name: odd, scope: 'pods//b' }),
    ]);
    const page = async (filter, before?) =>
      (await store.call('page', filter, 3, before, 2)).map(({ summary }) => summary);
    expect(await page({})).toEqual(['late', 'also early']);
    expect(await page({}, { at: 10, seq: 3 })).toEqual(['early']);
    expect(await page({ names: ['web'], namespaces: [''] })).toEqual(['late']);
    expect(await page({ names: [odd] })).toEqual(['also early']);
    expect(await page({ policies: [] })).toEqual([]);
    expect(
      await page({
        since: 10,
        until: 30,
        scopes: Array.from({ length: 70_000 }, (_, index) => `pods//${index || 'a'}`),
      }),
    ).toEqual(['early']);
    expect(await store.call('count', { names: ['web'] })).toBe(2);
    expect(await store.call('counts', {}, 0, 20)).toEqual(
      expect.arrayContaining([
        { span: 0, count: 2 },
        { span: 1, count: 1 },
      ]),
    );
  });

  test('time that no replica covered is a gap, which every filter shows', async () => {
    const store = open(await create());
    await store.call('append', [], present('a', 1000));
    await store.call('append', [], present('b', 3000, 2000));
    await store.call('append', [], present('a', 4000));
    await store.call('append', [], present('b', 50_000, 2000));
    expect(await recorded(store)).toEqual([]);
    await store.call('append', [], present('c', 100_000, 90_000));
    const page = (filter) => store.call('page', filter, 10, undefined, 10);
    expect(await page({ names: ['web'], scopes: [], since: 60_000, until: 70_000 })).toMatchObject([
      { type: 'GAP', since: 50_000, at: 90_000 },
    ]);
    expect(await page({ until: 40_000 })).toEqual([]);
  });

  test('what stands is told once, by one replica, and its end is found after a restart', async () => {
    const store = open(await create());
    let keys = 0;
    const standing = (id, part = 'pods') => ({
      ...{ id, part, family: 'results', version: '' },
      beginning: event(`k${keys++}`, 0, { summary: `${id} fails` }),
      ending: { type: 'RESULT_CLEARED', summary: `${id} is over` },
    });
    await store.call('append', [], present('a', 0));
    await store.call(
      'append',
      [standing('x'), standing('y'), standing('z', 'secrets')].map((each) => ({ standing: each })),
      present('a', 1),
    );
    await store.call('append', [{ ended: 'x', event: event('a replica that lags', 2) }], present('b', 2));
    expect((await store.call('append', [], present('b', 20_000))).keeps).toEqual({ isNew: true });
    await store.call(
      'append',
      ['x', 'never'].map((id) => ({ standing: { ...standing(id), isUnknown: true }, pass: 'p' })),
      present('b', 20_001),
    );
    await store.call('sweep', { family: 'results', pass: 'p', unknownParts: ['secrets'] }, present('b', 20_002));
    await store.call('append', [{ standing: standing('x') }], present('b', 20_003));
    expect(await recorded(store)).toEqual(['x fails', 'y fails', 'z fails', 'y is over']);
  });

  test('the oldest go first, by age and by size', async () => {
    const store = open(await create());
    await add(
      store,
      Array.from({ length: 100 }, (_, index) => event(`e${index}`, index)),
    );
    await store.call('prune', { maxAgeMs: 1000, maxBytes: 2 ** 20 }, 100);
    expect(await recorded(store)).toHaveLength(100);
    await store.call('prune', { maxAgeMs: 60, maxBytes: 2 ** 20 }, 100);
    expect(await store.call('state')).toMatchObject({ head: 100, prunedThrough: 40 });
    await store.call('prune', { maxAgeMs: 60, maxBytes: 400 }, 100);
    expect(await recorded(store)).toEqual(['e98', 'e99']);
  });

  test('a newer store is refused, and left as it is', async () => {
    const location = await create();
    const running = open(location);
    await add(running, [event('kept', 1)]);
    await run(location, 'update kygraph_meta set version = 99');
    for (const store of [running, open(location), open(location, false)])
      await expect(add(store, [event('new', 2)])).rejects.toThrow('its format is version 99');
    await run(location, 'update kygraph_meta set version = 1 where version = 99');
    expect(await recorded(open(location, false))).toEqual(['kept']);
  });
});

test('a damaged file is never written, wherever the damage is', async () => {
  const sound = newFile();
  await add(
    open({ file: sound }),
    Array.from({ length: 500 }, (_, index) => event(`e${index}`, index)),
  );
  inSqlite(sound, 'select 1');
  expect(statSync(sound).mode & 0o777).toBe(0o600);
  for (const from of [0, statSync(sound).size - 3 * 4096]) {
    const [file, bytes] = [newFile(), readFileSync(sound).fill('x', from, from + 8192)];
    writeFileSync(file, bytes);
    await expect(add(open({ file }), [event('new', 1)])).rejects.toThrow('the file is damaged');
    expect(readFileSync(file).equals(bytes)).toBe(true);
  }
});

test('a file that is locked fails a write, and takes it later', async () => {
  const file = newFile();
  const store = open({ file });
  await add(store, [event('before', 1)]);
  const other = new Sqlite(file, { timeout: 5000 });
  other.exec('begin immediate');
  await expect(add(store, [event('after', 2)])).rejects.toThrow('locked');
  other.exec('rollback');
  await add(store, [event('after', 2)]);
  expect(await recorded(store)).toEqual(['before', 'after']);
});

test('a store of version 1 opens whole', async () => {
  const file = newFile();
  copyFileSync(new URL('version-1.sqlite', import.meta.url), file);
  const store = open({ file });
  await add(store, [event('one', 1), event('later', 5000)]);
  await store.call('append', [], present('b', 60_000));
  await store.call('sweep', { family: 'results', pass: 'p', unknownParts: [] }, present('b', 60_001));
  const [[first, ...rest]] = await store.call('range', {}, 0, 10);
  expect(first).toEqual({
    ...{
      seq: 1,
      at: 1000,
      type: 'DELETED',
      scope: 'secrets//shop',
      apiVersion: 'v1',
      kind: 'Secret',
      namespace: 'shop',
    },
    ...{ name: 'db', uid: 'u', policy: 'p', actor: 'kygraph', inferred: true, summary: 'Deleted.' },
  });
  expect(rest.map(({ summary }) => summary)).toEqual(['It fails.', 'later', 'It no longer fails.']);
});
