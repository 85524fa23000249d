import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { useKygraph } from '../../support/fixture.js';
import { configMap, hashing } from '../../support/objects.js';
import * as ops from '../../support/operations.generated.js';

const world = useKygraph({ proxied: true, objects: [hashing('maps', 'ConfigMap', 'Pod')] });

test.concurrent('a connection that goes silent is noticed, and resumed without loss', async ({ expect }) => {
  const { cluster, kygraph, proxy } = world;
  const states = kygraph.subscribe(ops.StatusEventsDocument, { filter: { ids: ['hash/configmaps.v1'] } });
  const hashes = kygraph.subscribe(ops.HashEventsDocument, { filter: { names: ['unheard'] } });
  await expect.poll(() => states.synced && hashes.synced).toBe(true);
  proxy.watches('/configmaps').forEach((watch) => watch.mute());
  await cluster.apply(configMap('unheard'));
  await expect
    .poll(() => states.events.map(({ node }) => node.cache.state), { timeout: 90_000 })
    .toEqual(['SYNCED', 'STALE', 'SYNCED']);
  expect(states.events[1].node.cache.problem.message).toContain('nothing arrived for 55 s');
  expect(hashes.history('unheard')).toEqual(['ADDED']);
  expect(hashes.batches.some(({ synced }) => !synced)).toBe(true);
});

test.concurrent(
  'on an idle cluster, discovery and permission checks cost under a request a second, and watches renew unseen',
  async () => {
    const { kygraph, proxy } = world;
    const states = kygraph.subscribe(ops.StatusEventsDocument, { filter: { ids: ['hash/pods.v1'] } });
    const start = proxy.requests.length;
    const seconds = 55;
    await delay(seconds * 1000);
    const idle = proxy.requests.slice(start);
    const checks = idle.filter(({ path }) => /^\/apis?$|reviews$/.test(path));
    expect(checks.length).toBeGreaterThan(5);
    expect(checks.length).toBeLessThan(seconds);
    expect(idle.filter((call) => !call.watch && !checks.includes(call))).toEqual([]);
    expect(idle.some(({ watch, path }) => watch && path === '/api/v1/pods')).toBe(true);
    expect(states.events.map(({ node }) => node.cache.state)).toEqual(['SYNCED']);
  },
);
