import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startCluster } from '../../support/cluster.js';
import { startInProcess } from '../../support/in-process.js';
import { configMap, hashing } from '../../support/objects.js';
import * as ops from '../../support/operations.generated.js';

let cluster;
beforeAll(async () => {
  cluster = await startCluster();
  await cluster.apply(hashing('maps', 'ConfigMap', 'Pod'));
});
afterAll(() => cluster.stop());

/** A kygraph whose checks have made their first reads, and the states that one of its loops goes through. */
async function following(id) {
  const kygraph = await startInProcess(cluster);
  onTestFinished(() => kygraph.stop());
  await kygraph.skip(6);
  const feed = kygraph.subscribe(ops.StatusEventsDocument, { filter: { ids: [id] } });
  await expect.poll(() => feed.synced).toBe(true);
  return { kygraph, proxy: kygraph.proxy, caches: () => feed.events.map(({ node }) => node.cache) };
}

test('a connection that goes silent is noticed, and resumed without loss', async () => {
  const { kygraph, proxy, caches } = await following('hash/configmaps.v1');
  const hashes = kygraph.subscribe(ops.HashEventsDocument, { filter: { names: ['unheard'] } });
  await expect.poll(() => hashes.synced).toBe(true);
  proxy.watches('/configmaps').forEach((watch) => watch.mute());
  await cluster.apply(configMap('unheard'));
  await kygraph.skip(55);
  await expect.poll(() => caches().map(({ state }) => state)).toEqual(['SYNCED', 'STALE', 'SYNCED']);
  expect(caches()[1].problem.message).toContain('nothing arrived for 55 s');
  await expect.poll(() => hashes.history('unheard')).toEqual(['ADDED']);
  expect(hashes.batches.some(({ synced }) => !synced)).toBe(true);
});

test('on an idle cluster, only discovery and rights are asked for, under once a second', async () => {
  const { kygraph, proxy } = await following('hash/pods.v1');
  kygraph.hold();
  const start = proxy.requests.length;
  const seconds = 40;
  await kygraph.skip(seconds);
  const asked = proxy.requests.slice(start).filter(({ watch }) => !watch);
  expect(asked.filter(({ path }) => !/^\/apis?$|reviews$/.test(path))).toEqual([]);
  expect(asked.length).toBeGreaterThan(5);
  expect(asked.length).toBeLessThan(seconds);
});

test('a watch asks to be ended before it would count as silent, and is renewed unseen', async () => {
  const { kygraph, proxy, caches } = await following('hash/pods.v1');
  kygraph.hold();
  const first = proxy.watches('/api/v1/pods');
  for (const { query } of first) expect(Number(query.get('timeoutSeconds'))).toBeLessThanOrEqual(50);
  await kygraph.skip(40);
  for (const { response } of first) response.end();
  await expect
    .poll(() => proxy.watches('/api/v1/pods').filter((watch) => !first.includes(watch)))
    .toHaveLength(first.length);
  await kygraph.skip(2);
  expect([first.length > 0, caches().map(({ state }) => state)]).toEqual([true, ['SYNCED']]);
});
