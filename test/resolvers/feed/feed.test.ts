import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Store } from '../../../src/kube/cache/store.js';
import { codedError } from '../../../src/resolvers/common/errors.js';
import { Viewer } from '../../../src/resolvers/common/viewer.js';
import { Feed, MAX_PENDING_CHANGES } from '../../../src/resolvers/feed/feed.js';
import { manualClock } from '../../support/clock.js';

function start({ matches = () => true, snapshot = true, caller = {} } = {}) {
  const clock = manualClock();
  const store = new Store(clock);
  const open = new Set();
  store.report({ state: 'SYNCED' });
  const viewer = new Viewer({ confirm: async () => undefined, ...caller });
  viewer.subscribe();
  const source = {
    values: () => store.values(),
    matches,
    keyOf: ({ key }) => key,
    scopeOf: () => ({ type: { group: '', resource: 'pods' }, namespace: '' }),
    same: (a, b) => a.value === b.value,
    synced: () => store.status.current.state === 'SYNCED',
    listen(sink, signal) {
      store.changes.on(sink.change, signal);
      store.status.changed.on(sink.poke, signal);
    },
  };
  const feed = new Feed(source, { snapshot, viewer, clock, open, closed: new AbortController().signal });
  return {
    clock,
    store,
    open,
    feed,
    put: (key, value) => store.put(key, { key, value }),
    next: async () => (await feed.next()).value,
  };
}

test('a slow reader gets one merged change for each node, against what it last had', async () => {
  const { store, put, next } = start();
  for (const key of ['changed', 'restored', 'gone']) put(key, 1);
  await next();
  for (const [key, value] of [
    ['changed', 2],
    ['changed', 3],
    ['restored', 2],
    ['restored', 1],
    ['brief', 1],
    ['gone', 2],
  ])
    put(key, value);
  store.remove('brief', 'DELETED');
  store.remove('gone', 'DELETED');
  expect((await next()).events).toMatchObject([
    { type: 'MODIFIED', node: { key: 'changed', value: 3 }, previous: { key: 'changed', value: 1 } },
    { type: 'DELETED', node: { key: 'gone', value: 2 } },
  ]);
});

test.each([true, false])('an overflow gives a reset, with snapshot %s', async (snapshot) => {
  const { put, next } = start({ snapshot });
  await next();
  for (let index = 0; index <= MAX_PENDING_CHANGES; index++) put(`k${index}`, 1);
  const { reset, synced, events } = await next();
  expect([reset, synced, events.length]).toEqual(snapshot ? [true, false, 500] : [true, true, 0]);
});

test('a subscriber is not told that it is synced while changes from a load are still unsent', async () => {
  const { store, put, next } = start();
  store.report({ state: 'LOADING' });
  expect(await next()).toMatchObject({ reset: true, synced: false, events: [] });
  for (let index = 0; index < 600; index++) put(`k${index}`, 1);
  store.report({ state: 'SYNCED' });
  expect([(await next()).synced, (await next()).synced]).toEqual([false, true]);
});

test('closing an idle feed ends the waiting read and stops the listening', async () => {
  const { feed, open, next } = start();
  await next();
  const waiting = feed.next();
  expect(open.size).toBe(1);
  await feed.return();
  expect([(await waiting).done, open.size]).toEqual([true, 0]);
});

test('while access cannot be reviewed, no data flows and none is lost', async () => {
  let broken = false;
  const decide = () => (broken ? Promise.reject(codedError('UNAVAILABLE', 'outage')) : true);
  const { clock, put, next } = start({ caller: { name: 'user', decide } });
  await next();
  broken = true;
  put('a', 1);
  expect(await next()).toMatchObject({ reset: false, synced: false, events: [] });
  const later = next();
  await clock.advance(10_000);
  broken = false;
  await clock.advance(2000);
  expect(await later).toMatchObject({ reset: false, synced: true, events: [{ type: 'ADDED' }] });
});

test("whenever it reads, a subscriber's replayed copy ends up as the filtered store", async () => {
  const step = fc.tuple(fc.constantFrom('put', 'put', 'remove', 'read'), fc.constantFrom(...'abcd'), fc.nat(3));
  await fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 60, size: 'max' }), async (steps) => {
      const matches = ({ value }) => value > 0;
      const { store, feed, put, next } = start({ matches });
      const copy = new Map();
      let reads = 0;
      const read = async () => {
        put('marker', ++reads);
        for (const { type, node } of (await next()).events) {
          expect(copy.has(node.key)).toBe(type !== 'ADDED');
          if (type === 'ADDED' || type === 'MODIFIED') copy.set(node.key, node);
          else copy.delete(node.key);
        }
      };
      for (const [action, key, value] of [...steps, ['read']]) {
        if (action === 'put') put(key, value);
        else if (action === 'remove') store.remove(key, 'DELETED');
        else await read();
      }
      await feed.return();
      expect(copy).toEqual(new Map([...store.values()].filter(matches).map((node) => [node.key, node])));
    }),
  );
});
