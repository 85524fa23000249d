import { afterEach, beforeAll, expect, test } from 'vitest';
import { inParallel } from '../../support/cluster.js';
import { useKygraph } from '../../support/fixture.js';
import { answerJson } from '../../support/loopback.js';
import { configMap, entry, expiring, hashing, policy, request, validateRule } from '../../support/objects.js';
import * as ops from '../../support/operations.generated.js';
import { errorEvent, status } from '../../support/proxy.js';
import { clusterState, queriedState, subscribeToState } from '../../support/truth.js';

const MAPS = '/api/v1/configmaps';
const world = useKygraph({
  proxied: true,
  // Lists are counted here, and those for results would look the same.
  flags: () => ['--no-results'],
  objects: [
    hashing('maps', 'ConfigMap'),
    entry('watched', { kubernetesResource: { version: 'v1', resource: 'configmaps', namespace: 'default' } }),
    entry('polled', { apiCall: { urlPath: '/api/v1/namespaces', refreshInterval: '1s' } }),
  ],
  prepare: ({ cluster }) =>
    inParallel(600, (index) => cluster.apply(configMap(`filler-${index}`, { namespace: 'filler' }))),
});
let subscriber;
let round = 0;
beforeAll(async () => {
  subscriber = subscribeToState(world.kygraph);
  await churn();
});

/** Changes, deletes, re-creates and adds objects of each followed kind. */
async function churn() {
  const { cluster } = world;
  const old = [expiring('reborn', '1h'), configMap(`brief-${round}`), request(`ur-${round}`)];
  if (round++ > 0) for (const object of old) await cluster.delete(object);
  await cluster.applyAll([
    expiring('reborn', '1h'),
    expiring('changed', `${round}h`, { data: { text: `é😀${round}` } }),
    configMap(`brief-${round}`),
    request(`ur-${round}`),
    policy('changing', [validateRule(`rule-${round}`, ['ConfigMap'])]),
  ]);
}

const hashWatch = (call) => call.watch && call.path === MAPS && !call.query.has('labelSelector');
const hashList = (call) =>
  !call.watch &&
  call.path === MAPS &&
  !call.query.has('labelSelector') &&
  !call.query.has('fieldSelector') &&
  !call.headers.accept.includes('Partial');
const openWatch = () => world.proxy.watches(MAPS).find(hashWatch);
const cache = async (id = 'hash/configmaps.v1') => (await world.kygraph.loop(id)).cache;
const relists = async () => (await world.kygraph.metric('kygraph_relists_total{resource="configmaps"}')) ?? 0;
const requeue = () => world.kygraph.mutate(ops.RequeueLoopsDocument, { ids: ['hash/configmaps.v1'] });
const everyLoopIsSynced = async () => {
  const text = await (await fetch(`${world.kygraph.url}/metrics`)).text();
  return text.split('\n').filter((line) => /^kygraph_loops.*state="(?!SYNCED).* [1-9]/.test(line));
};

/** After each fault the caches equal the cluster, and the subscriber has been told every net change. */
async function healed() {
  const expected = await clusterState(world.cluster);
  await expect.poll(everyLoopIsSynced, { timeout: 60_000 }).toEqual([]);
  await expect.poll(() => queriedState(world.kygraph)).toEqual(expected);
  await expect.poll(subscriber.state).toEqual(expected);
  await expect.poll(subscriber.synced).toBe(true);
  expect(subscriber.faults()).toEqual([]);
  expect(subscriber.feeds[0].batches.filter(({ reset }) => reset)).toHaveLength(1);
}
afterEach(async () => {
  world.proxy.restore();
  await healed();
  expect(world.kygraph.output.stderr).not.toContain('REMOTE-TEXT');
}, 150_000);

test('the API server is killed and restarted, with objects changed meanwhile', async () => {
  const { cluster, kygraph, proxy } = world;
  await healed();
  await cluster.plane.killApiServer();
  await expect.poll(() => subscriber.feeds.map(({ synced }) => synced)).toEqual([false, false, false, false]);
  for (const id of [
    'hash/configmaps.v1',
    'controller/policy-cache',
    'controller/ttl',
    'context/watched',
    'context/polled',
  ]) {
    await expect.poll(() => cache(id)).toMatchObject({ state: 'STALE', problem: { code: 'UNREACHABLE' } });
  }
  expect(await kygraph.field(ops.PolicyListDocument)).toMatchObject({ totalCount: 2, synced: false });
  expect(await kygraph.errorCode(ops.PolicyDocument, { kind: 'ClusterPolicy', name: 'unknown' })).toBe('NOT_SYNCED');
  expect(await kygraph.errorCode(ops.HashDocument, { uid: 'unknown' })).toBe('NOT_SYNCED');
  expect((await kygraph.loop('controller/ttl')).writer).toBe('UNKNOWN');
  expect((await fetch(`${kygraph.url}/readyz`)).status).toBe(200);
  proxy.cut();
  await cluster.plane.startApiServer();
  await churn();
});

test('two loops over one collection share a watch, and a requeue of one costs the other no list', async () => {
  const { cluster, kygraph, proxy } = world;
  const everywhere = entry('everywhere', { kubernetesResource: { version: 'v1', resource: 'configmaps' } });
  const open = () => proxy.watches(MAPS).filter(hashWatch).length;
  const held = async () =>
    (await kygraph.field(ops.EntryObjectsDocument, { name: 'everywhere' })).data.objects.totalCount;
  const stored = async () => (await cluster.admin.get(MAPS)).items.length;
  await cluster.apply(everywhere);
  await expect.poll(() => cache('context/everywhere')).toMatchObject({ state: 'SYNCED' });
  await expect.poll(open).toBe(1);

  // The hash watcher falls behind, so the two come back to the shared watch from different versions.
  const lists = () => proxy.requests.filter((call) => hashList(call) && !call.query.has('continue')).length;
  const before = lists();
  openWatch().mute();
  await churn();
  await kygraph.mutate(ops.RequeueLoopsDocument, { ids: ['context/everywhere'] });
  await healed();
  await cluster.apply(configMap('seen-by-both'));
  await healed();
  await expect.poll(held).toBe(await stored());
  await expect.poll(() => [lists(), open()]).toEqual([before + 1, 1]);

  await cluster.delete(everywhere);
  await churn();
});

test('when every connection drops, all loops together stay within one budget of retries', async () => {
  const { proxy } = world;
  const start = proxy.connections.length;
  proxy.cut();
  await churn();
  await expect.poll(() => proxy.connections.length - start).toBeGreaterThan(120);
  const times = proxy.connections.slice(start);
  // Twenty a second is forty in two. The wider window allows for this process noticing connections late.
  expect(
    Math.max(...times.map((from) => times.filter((at) => at >= from && at < from + 2000).length)),
  ).toBeLessThanOrEqual(40);
});

test.each([
  ['is reset', (response) => response.socket.resetAndDestroy()],
  ['ends at once', (response) => response.end()],
  ['ends in the middle of a line', (response) => response.end('{"type":"DELETED","object":{"metadata":{"uid":"')],
  ['ends in the middle of a character', (response) => response.end(Buffer.from('{"type":"😀').subarray(0, -2))],
])('a watch that %s resumes without a list', async (_, misbehave) => {
  const before = await relists();
  const watch = openWatch();
  watch.mute();
  await churn();
  misbehave(watch.response);
  await healed();
  expect(await relists()).toBe(before);
});

test.each([
  ['410 inside the stream', (response) => response.end(errorEvent(410, 'Expired'))],
  ['410 as a status', (response) => answerJson(response, 410, status(410, 'Expired'))],
  ['a line that is not JSON', (response) => response.end('<html>REMOTE-TEXT\n')],
])('after %s the watch lists again', async (_, answer) => {
  const before = await relists();
  const watch = openWatch();
  watch.mute();
  await churn();
  world.proxy.inject(hashWatch, answer, 1);
  watch.response.destroy();
  await expect.poll(relists).toBe(before + 1);
});

test.each([
  ['an expired continue token', (response) => answerJson(response, 410, status(410, 'Expired'))],
  [
    'a page that is cut short',
    (response) => response.end('{"metadata":{"resourceVersion":"1"},"items":[{"metadata":{}}'),
  ],
])('%s starts the list again, and half a list is never shown', async (_, answer) => {
  const events = subscriber.feeds[0].events.length;
  const fault = world.proxy.inject((call) => hashList(call) && call.query.has('continue'), answer, 2);
  await requeue();
  await expect.poll(() => fault.hits).toBe(2);
  await healed();
  expect(subscriber.feeds[0].events).toHaveLength(events);
});

test('429 is waited out for as long as Retry-After says', async () => {
  const { proxy } = world;
  const start = proxy.requests.length;
  proxy.inject(hashList, (response) => answerJson(response, 429, status(429), { 'retry-after': '3' }), 1);
  await requeue();
  await expect.poll(cache).toMatchObject({ state: 'STALE', problem: { message: expect.stringContaining('429') } });
  await churn();
  await healed();
  const [refused, next] = proxy.requests.slice(start).filter(hashList);
  expect(next.at - refused.at).toBeGreaterThanOrEqual(2990);
});

test('a first watch that meets a server filling its cache is still loading, and fails only if that lasts', async () => {
  const { cluster, kygraph, proxy } = world;
  const filling = (response) =>
    answerJson(response, 429, { ...status(429), message: 'storage is (re)initializing' }, { 'retry-after': '1' });
  const fault = proxy.inject((call) => call.watch && call.path === '/api/v1/podtemplates', filling);
  const added = await cluster.apply(hashing('templates', 'PodTemplate'));
  await expect.poll(() => fault.hits).toBeGreaterThanOrEqual(2);
  expect(await cache('hash/podtemplates.v1')).toMatchObject({ state: 'LOADING', problem: null });
  await expect
    .poll(() => cache('hash/podtemplates.v1'))
    .toMatchObject({ state: 'STALE', problem: { message: expect.stringContaining('filling its watch cache') } });
  fault.lift();
  await expect.poll(() => cache('hash/podtemplates.v1')).toMatchObject({ state: 'SYNCED' });
  await cluster.delete(added);
  await expect.poll(() => kygraph.loop('hash/podtemplates.v1')).toBeNull();
});

test.each([
  ['503', (response) => answerJson(response, 503, status(503))],
  ['an error inside the stream', (response) => response.end(errorEvent(500))],
])('%s is retried with growing waits, and the cache is stale throughout', async (_, answer) => {
  const { kygraph, proxy } = world;
  const states = kygraph.subscribe(ops.StatusEventsDocument, {
    filter: { ids: ['hash/configmaps.v1'] },
    snapshot: false,
  });
  await expect.poll(() => states.synced).toBe(true);
  const start = proxy.requests.length;
  const fault = proxy.inject(hashWatch, answer);
  await requeue();
  await churn();
  await expect.poll(() => fault.hits).toBeGreaterThanOrEqual(5);
  const times = proxy.requests
    .slice(start)
    .filter(hashWatch)
    .map(({ at }) => at);
  expect(times[4] - times[3]).toBeGreaterThanOrEqual(800);
  expect((await cache()).problem.code).toBe('UNREACHABLE');
  // The first watch was answered with 200 before anything had gone wrong.
  expect(
    states.events
      .slice(-1)
      .concat(states.events.slice(3))
      .filter(({ node }) => node.cache.state !== 'STALE'),
  ).toEqual([]);
  states.close();
});
