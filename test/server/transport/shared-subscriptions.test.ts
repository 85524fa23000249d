import { buildSchema, parse } from 'graphql';
import { expect, test } from 'vitest';
import { Store } from '../../../src/kube/cache/store.js';
import { Viewer } from '../../../src/resolvers/common/viewer.js';
import { Feed } from '../../../src/resolvers/feed/feed.js';
import { DEFAULT_LIMITS } from '../../../src/server/limits/limits.js';
import { Quota } from '../../../src/server/limits/quota.js';
import { SharedSubscriptions } from '../../../src/server/transport/shared-subscriptions.js';
import { manualClock } from '../../support/clock.js';

const PODS = { group: '', resource: 'pods' };
const PLAIN = 'subscription ($tag: String) { feed { events { type node { value shown(tag: $tag) } } } }';

function start() {
  const clock = manualClock();
  const store = new Store(clock);
  const world = { renders: 0, shown: 'first' };
  store.report({ state: 'SYNCED' });
  const schema = buildSchema(`
    type Query { unused: Int }
    type Node { value: Int, shown(tag: String): String, secret: Boolean }
    type Event { type: String, node: Node }
    type Batch { events: [Event] }
    type Subscription { feed: Batch }
  `);
  const source = {
    values: () => store.values(),
    matches: () => true,
    keyOf: ({ key }) => key,
    scopeOf: ({ key }) => ({ type: PODS, namespace: key }),
    synced: () => true,
    listen: (sink, signal) => store.changes.on(sink.change, signal),
  };
  const open = new Set();
  Object.assign(schema.getSubscriptionType().getFields().feed, {
    subscribe(_root, _args, { viewer }) {
      viewer.subscribe();
      return new Feed(source, { snapshot: false, viewer, clock, open, closed: new AbortController().signal });
    },
    resolve: (batch) => (world.renders++, batch),
  });
  const { shown, secret } = schema.getType('Node').getFields();
  shown.resolve = (_node, { tag }) => tag ?? world.shown;
  secret.resolve = (_node, _args, { viewer }) => viewer.can({ verb: 'get', group: '', resource: 'secrets' });

  const shared = new SharedSubscriptions({ limits: DEFAULT_LIMITS, memory: new Quota(Infinity, {}) }, clock);
  async function subscribe({ query = PLAIN, tag = undefined, user = undefined, decide = () => true } = {}) {
    const viewer = new Viewer({ name: user, access: user, decide, confirm: async () => undefined });
    const args = {
      schema,
      document: parse(query),
      variableValues: { tag },
      contextValue: { viewer, closed: () => undefined },
    };
    const results = await shared.subscribe(args);
    await results.next();
    world.renders = 0;
    return { end: () => results.return(), next: async () => (await results.next()).value };
  }
  return { world, store, open, subscribe, put: (key, value) => store.put(key, { key, value }) };
}
const nodesOf = ({ data }) => data.feed.events.map(({ node }) => ({ ...node }));

test('like subscribers get one result, resolved once, and the others go on when the first leaves', async () => {
  const { world, open, subscribe, put } = start();
  const [first, second, third] = [await subscribe(), await subscribe(), await subscribe()];
  put('a', 1);
  expect(new Set(await Promise.all([first.next(), second.next(), third.next()])).size).toBe(1);
  await first.end();
  put('a', 2);
  expect(nodesOf(await second.next())).toEqual([{ value: 2, shown: 'first' }]);
  expect(nodesOf(await third.next())).toEqual([{ value: 2, shown: 'first' }]);
  expect([world.renders, open.size]).toEqual([2, 2]);
});

test('another document, other variables or another user share nothing', async () => {
  const { world, subscribe, put } = start();
  const kinds = [{}, { tag: 'x' }, { query: PLAIN.replace('value', '') }, { user: 'ann' }, { user: 'bob' }];
  const subscribers = await Promise.all([...kinds, ...kinds].map(subscribe));
  put('a', 1);
  const results = await Promise.all(subscribers.map(({ next }) => next()));
  expect([world.renders, new Set(results).size]).toEqual([kinds.length, kinds.length]);
  expect(nodesOf(results[1])).toEqual([{ value: 1, shown: 'x' }]);
});

test('each subscriber is authorised by itself, even under one name', async () => {
  const { subscribe, put } = start();
  const wide = await subscribe({ user: 'ann' });
  const narrow = await subscribe({ user: 'ann', decide: ({ namespace }) => namespace === 'a' });
  put('a', 1);
  put('b', 2);
  expect(nodesOf(await wide.next())).toHaveLength(2);
  expect(nodesOf(await narrow.next())).toEqual([{ value: 1, shown: 'first' }]);
});

test('a result that depended on a right is not shared', async () => {
  const { subscribe, put } = start();
  const query = 'subscription { feed { events { node { secret } } } }';
  const allowed = await subscribe({ query, user: 'ann' });
  const refused = await subscribe({ query, user: 'ann', decide: ({ resource }) => resource === 'pods' });
  put('a', 1);
  const results = await Promise.all([allowed.next(), refused.next()]);
  expect(results.map(nodesOf)).toEqual([[{ secret: true }], [{ secret: false }]]);
});

test('a node that is announced again is resolved again, and a slow reader gets its own merged batch', async () => {
  const { world, store, subscribe, put } = start();
  const [quick, slow] = [await subscribe(), await subscribe()];
  put('a', 1);
  await Promise.all([quick.next(), slow.next()]);
  store.touch('a');
  await quick.next();
  world.shown = 'second';
  store.touch('a');
  expect(nodesOf(await slow.next())).toEqual([{ value: 1, shown: 'second' }]);
});
