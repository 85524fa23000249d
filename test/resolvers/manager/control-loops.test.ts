import { describe, expect, test } from 'vitest';
import { useKygraph } from '../../support/fixture.js';
import { configMap, expiring, hashing, lease, request } from '../../support/objects.js';
import * as ops from '../../support/operations.generated.js';

const world = useKygraph({ objects: [hashing('maps', 'ConfigMap', 'Pod'), configMap('one')], proxied: true });
const stop = (id, input = {}) =>
  world.kygraph.mutate(ops.StopLoopsDocument, { ids: [id], reason: 'why not', ...input });
const resume = (id, input = {}) => world.kygraph.mutate(ops.ResumeLoopsDocument, { ids: [id], ...input });
const requeue = (id, input = {}) => world.kygraph.mutate(ops.RequeueLoopsDocument, { ids: [id], ...input });
const listsOf = (path) =>
  world.proxy.requests.filter((call) => call.path === path && !call.watch && !call.query.has('labelSelector')).length;
const rejected = (code) => ({ outcome: 'REJECTED', error: { code } });

test('six controllers observe, and nothing writes', async () => {
  const controllers = await world.kygraph.field(ops.ControllersDocument);
  expect(controllers.map(({ id, type }) => [id, type])).toEqual([
    ['controller/global-context', 'GLOBAL_CONTEXT'],
    ['controller/policy-cache', 'POLICY_CACHE'],
    ['controller/resource-hash', 'RESOURCE_HASH'],
    ['controller/ttl', 'TTL'],
    ['controller/update-request', 'UPDATE_REQUEST'],
    ['controller/result', 'RESULT'],
  ]);
  for (const controller of controllers)
    expect(controller).toMatchObject({
      mode: 'OBSERVE',
      writer: 'NONE',
      stop: null,
      cache: { state: 'SYNCED', problem: null },
    });
  expect(await world.kygraph.field(ops.ServiceDocument)).toMatchObject({
    version: expect.stringMatching(/^\d/),
    viewerName: null,
    missingTypes: [],
  });
});

test.each(['hash/nothing.v1', 'context/', 'nonsense', ''])('there is no node %j', async (id) => {
  expect(await world.kygraph.field(ops.NodeDocument, { id })).toBeNull();
  expect(await stop(id)).toMatchObject({ ...rejected('NOT_FOUND'), node: null });
});

test('a dry run reports and changes nothing', async () => {
  const lists = listsOf('/api/v1/configmaps');
  expect(await stop('hash/configmaps.v1', { dryRun: true })).toMatchObject({
    outcome: 'ACCEPTED',
    node: { stop: null, cache: { state: 'SYNCED' } },
  });
  expect(await requeue('hash/configmaps.v1', { dryRun: true })).toMatchObject({
    outcome: 'ACCEPTED',
    node: { cache: { state: 'SYNCED' } },
  });
  await stop('hash/pods.v1');
  expect(await resume('hash/pods.v1', { dryRun: true })).toMatchObject({
    outcome: 'ACCEPTED',
    node: { stop: { reason: 'why not' } },
  });
  expect((await resume('hash/pods.v1')).outcome).toBe('ACCEPTED');
  expect(listsOf('/api/v1/configmaps')).toBe(lists);
});

test('a requeue lists again, and subscribers hear only of differences', async () => {
  const { cluster, kygraph, proxy } = world;
  const feed = kygraph.subscribe(ops.HashEventsDocument, { filter: { namespaces: ['default'] } });
  await expect.poll(() => feed.synced).toBe(true);
  proxy.watches('/configmaps').forEach((watch) => watch.mute());
  await cluster.apply(configMap('missed'));
  expect((await requeue('controller/resource-hash')).outcome).toBe('ACCEPTED');
  await expect.poll(() => feed.history('missed')).toEqual(['ADDED']);
  expect(feed.history('one')).toEqual(['ADDED']);
  await requeue('controller/ttl');
  feed.close();
});

describe.each(['ws', 'sse'])('over %s', (transport) => {
  test("a controller's stop is inherited, shown to subscribers, and lifted only where it was placed", async () => {
    const { kygraph } = world;
    const feed = kygraph.subscribe(
      ops.StatusEventsDocument,
      { filter: { controllerTypes: ['RESOURCE_HASH'] } },
      transport,
    );
    await expect.poll(feed.names).toEqual(['configmaps.v1', 'pods.v1', 'resource-hash']);
    expect(await stop('controller/resource-hash')).toMatchObject({
      outcome: 'ACCEPTED',
      node: { cache: { state: 'IDLE' } },
    });
    const inherited = {
      loop: { id: 'controller/resource-hash' },
      reason: 'why not',
      requestedBy: 'admin',
      acknowledged: true,
    };
    await expect
      .poll(() => feed.last('pods.v1'))
      .toMatchObject({ type: 'MODIFIED', node: { stop: inherited, cache: { state: 'IDLE' } } });
    // Hashes and results share a watch, which lasts until neither wants it.
    const podWatches = () => world.proxy.watches('/pods').filter(({ query }) => !query.has('labelSelector'));
    expect(podWatches()).not.toEqual([]);
    await stop('result/pods.v1');
    await expect.poll(podWatches).toEqual([]);
    await resume('result/pods.v1');

    expect((await stop('controller/resource-hash')).outcome).toBe('UNCHANGED');
    expect(await resume('hash/pods.v1')).toMatchObject(rejected('INVALID_STATE'));
    expect(await requeue('hash/pods.v1')).toMatchObject(rejected('INVALID_STATE'));
    await resume('controller/resource-hash');
    await expect.poll(() => feed.last('pods.v1').node).toMatchObject({ stop: null, cache: { state: 'SYNCED' } });
    expect((await resume('controller/resource-hash')).outcome).toBe('UNCHANGED');
    feed.close();
  });
});

test('a stop outlasts its loop, and can be lifted meanwhile', async () => {
  const { cluster, kygraph } = world;
  const needing = hashing('services', 'Service');
  const comesAndGoes = async () => {
    await cluster.apply(needing);
    await expect.poll(() => kygraph.loop('hash/services.v1')).not.toBeNull();
    const { outcome } = await stop('hash/services.v1');
    await cluster.delete(needing);
    await expect.poll(() => kygraph.loop('hash/services.v1')).toBeNull();
    return outcome;
  };
  expect(await comesAndGoes()).toBe('ACCEPTED');
  expect(await comesAndGoes()).toBe('UNCHANGED');
  expect(await resume('hash/services.v1')).toMatchObject({ outcome: 'ACCEPTED', node: null });
  expect(await comesAndGoes()).toBe('ACCEPTED');
});

test('the policy cache can be requeued but not stopped', async () => {
  const lists = listsOf('/apis/kyverno.io/v1/clusterpolicies');
  expect(await stop('controller/policy-cache')).toMatchObject({
    ...rejected('NOT_STOPPABLE'),
    node: { viewerCanStop: false },
  });
  await requeue('controller/policy-cache');
  await expect.poll(() => listsOf('/apis/kyverno.io/v1/clusterpolicies')).toBe(lists + 1);
});

test('the writer is Kyverno for as long as its Lease is renewed', async () => {
  const { cluster, kygraph } = world;
  const feed = kygraph.subscribe(ops.StatusEventsDocument, { filter: { ids: ['controller/update-request'] } });
  await expect.poll(() => feed.synced).toBe(true);
  await cluster.applyAll([
    lease('kyvernopre'),
    lease('kyverno', { renewed: Date.now() - 7_200_000 }),
    lease('kyverno-background-controller', { seconds: 5 }),
  ]);
  await expect.poll(() => feed.events.map(({ node }) => node.writer)).toEqual(['NONE', 'KYVERNO', 'NONE']);
  expect((await kygraph.field(ops.ControllersDocument)).map(({ writer }) => writer)).toEqual(Array(6).fill('NONE'));
  feed.close();
});

test('beside Kyverno, stopping a TTL loop needs consent, and the loop goes on watching', async () => {
  const { cluster, kygraph } = world;
  await cluster.apply(lease('kyverno-cleanup-controller'));
  await expect.poll(async () => (await kygraph.loop('controller/ttl')).writer).toBe('KYVERNO');
  expect(await stop('ttl/configmaps')).toMatchObject(rejected('KYVERNO_CONTINUES'));
  expect((await stop('ttl/configmaps', { acceptKyvernoContinues: true })).outcome).toBe('ACCEPTED');
  await cluster.apply(expiring('still-seen', '1h'));
  await expect.poll(async () => (await kygraph.field(ops.ExpiryListDocument)).totalCount).toBe(1);
});

test.each([{ ids: [] }, { ids: Array(101).fill('controller/ttl') }, { reason: ' ' }, { reason: 'x'.repeat(1001) }])(
  'a stop with a bad input is an error (%#)',
  async (input) => {
    expect(
      await world.kygraph.errorCode(ops.StopLoopsDocument, {
        input: { ids: ['controller/ttl'], reason: 'a', ...input },
      }),
    ).toBe('BAD_USER_INPUT');
  },
);

test('a mutation that is refused as bad input is in the audit log too', () => {
  expect(world.kygraph.logs().filter(({ msg, refused }) => msg === 'audit' && refused)).toHaveLength(4);
});

test('a requeue does not trust a policy cache that has missed a deletion', async () => {
  const { cluster, kygraph, proxy } = world;
  const [policy] = await cluster.applyAll([
    hashing('leaving', 'Pod'),
    request('ur-1', { requestType: 'generate', policy: 'leaving' }),
  ]);
  const find = () => kygraph.field(ops.RequestDocument, { name: 'ur-1' });
  await expect.poll(find).toMatchObject({ deletesDownstream: false });
  proxy.watches('/clusterpolicies').forEach((watch) => watch.mute());
  await cluster.delete(policy);
  expect(await kygraph.mutate(ops.RequeueRequestsDocument, { ids: [(await find()).id] })).toMatchObject(
    rejected('WOULD_DELETE_DOWNSTREAM'),
  );
});
