import { describe, expect, test } from 'vitest';
import { inParallel } from '../../support/cluster.js';
import { useKygraph } from '../../support/fixture.js';
import { startKygraph } from '../../support/kygraph.js';
import { configMap, crd, custom, expiring, lease, namespace, rule, TTL } from '../../support/objects.js';
import * as ops from '../../support/operations.generated.js';

const world = useKygraph({ proxied: true });
const find = async (name, client = world.kygraph) =>
  (await client.all(ops.ExpiryListDocument, { filter: { resource: { names: [name] } } }))[0];
const labelOf = async (object) => (await world.cluster.get(object)).metadata.labels?.[TTL];
async function tracked(object) {
  await world.cluster.apply(object);
  await expect.poll(() => find(object.metadata.name)).toBeDefined();
  return find(object.metadata.name);
}

test('there is a loop for each resource that can be listed, watched and deleted', async () => {
  const ids = (await world.kygraph.all(ops.TtlLoopListDocument, { first: 20 })).map(({ id }) => id);
  expect(ids).toEqual(
    expect.arrayContaining(['ttl/pods', 'ttl/deployments.apps', 'ttl/namespaces', 'ttl/clusterpolicies.kyverno.io']),
  );
  expect(ids.filter((id) => /componentstatuses|tokenreviews|ttl\/bindings/.test(id))).toEqual([]);
  expect(ids.filter((id) => id.includes('horizontalpodautoscalers'))).toHaveLength(1);
});

test('only the metadata of labelled objects is watched', () => {
  const [watch, ...others] = world.proxy.watches('/secrets');
  expect(others).toEqual([]);
  expect(watch.query.get('labelSelector')).toBe(TTL);
  expect(watch.headers.accept).toContain('as=PartialObjectMetadata;');
});

test('each labelled object has its expiry and state, soonest first, and none is deleted', async () => {
  const { cluster, kygraph } = world;
  const within = { namespace: 'states' };
  const [, later, held] = await cluster.applyAll([
    expiring('invalid', '1mo', within),
    expiring('later', '90d', within),
    expiring('held', '100d', { ...within, finalizers: ['test.example/hold'] }),
    expiring('doubtful', '1.5d', within),
    expiring('overdue', '2020-01-01', within),
    configMap('annotated', { ...within, annotations: { [TTL]: '2020-01-01' } }),
  ]);
  await cluster.delete(held);
  const list = (filter) =>
    kygraph.all(ops.ExpiryListDocument, { first: 2, filter: { resource: { namespaces: ['states'] }, ...filter } });
  const summary = async (filter?) =>
    (await list(filter)).map((node) => [node.resource.name, node.state, node.problem?.code]);
  await expect.poll(summary).toEqual([
    ['overdue', 'OVERDUE', 'DISABLED'],
    ['doubtful', 'AMBIGUOUS', 'INVALID_SPEC'],
    ['later', 'SCHEDULED', undefined],
    ['held', 'TERMINATING', 'UNKNOWN'],
    ['invalid', 'INVALID', 'INVALID_SPEC'],
  ]);
  expect(Date.parse((await find('later')).expiresAt)).toBe(
    Date.parse(later.metadata.creationTimestamp) + 90 * 86_400_000,
  );
  expect((await find('held')).problem.message).toContain('test.example/hold');
  expect(await summary({ states: ['INVALID'] })).toHaveLength(1);
  expect(await summary({ expiresBefore: '9999-01-01T00:00:00Z' })).toHaveLength(4);
  expect(
    (await kygraph.all(ops.TtlLoopListDocument)).find(({ id }) => id === 'ttl/configmaps').expiringResources.totalCount,
  ).toBe(5);
  expect(world.proxy.requests.filter(({ method, path }) => method !== 'GET' && !path.endsWith('reviews'))).toEqual([]);
});

describe.each(['ws', 'sse'])('over %s', (transport) => {
  test('a subscriber sees an object fall due, lose its label, and be deleted', async () => {
    const { cluster, kygraph } = world;
    const feed = kygraph.subscribe(
      ops.ExpiryEventsDocument,
      { filter: { resource: { namespaces: [transport] } } },
      transport,
    );
    await expect.poll(() => feed.synced).toBe(true);
    const [soon, gone] = await cluster.applyAll([
      expiring('soon', '4s', { namespace: transport }),
      expiring('gone', '1h', { namespace: transport }),
    ]);
    await expect.poll(() => feed.last('soon')).toMatchObject({ type: 'MODIFIED', node: { state: 'OVERDUE' } });
    await cluster.patch(soon, { metadata: { labels: { [TTL]: null } } });
    await cluster.delete(gone);
    await expect
      .poll(() => [feed.history('soon'), feed.history('gone')])
      .toEqual([
        ['ADDED', 'MODIFIED', 'EXCLUDED'],
        ['ADDED', 'DELETED'],
      ]);
    feed.close();
  });
});

test('many departures at once are still told apart', async () => {
  const { cluster, kygraph, proxy } = world;
  const objects = Array.from({ length: 60 }, (_, index) => expiring(`bulk-${index}`, '1h', { namespace: 'bulk' }));
  await cluster.applyAll(objects);
  const feed = kygraph.subscribe(ops.ExpiryEventsDocument, { filter: { resource: { namespaces: ['bulk'] } } });
  await expect.poll(() => feed.nodes.size).toBe(60);
  proxy.watches('/configmaps').forEach((watch) => watch.mute());
  await inParallel(60, (index) =>
    index % 2 ? cluster.delete(objects[index]) : cluster.patch(objects[index], { metadata: { labels: null } }),
  );
  await kygraph.mutate(ops.RequeueLoopsDocument, { ids: ['ttl/configmaps'] });
  await expect
    .poll(() => objects.map(({ metadata }) => feed.last(metadata.name).type))
    .toEqual(objects.map((_, index) => (index % 2 ? 'DELETED' : 'EXCLUDED')));
  feed.close();
});

test('a loop, its stop and its objects survive a change of preferred version', async () => {
  const { cluster, kygraph } = world;
  await cluster.apply(crd('Gadget'));
  const before = await tracked(custom('Gadget', 'gizmo', {}, { [TTL]: '1h' }));
  await kygraph.mutate(ops.StopLoopsDocument, { ids: ['ttl/gadgets.test.example'], reason: 'test' });
  await cluster.apply(crd('Gadget', ['v1', 'v2']));
  await expect.poll(() => find('gizmo')).toMatchObject({ id: before.id, resource: { type: { version: 'v2' } } });
  expect(await kygraph.loop('ttl/gadgets.test.example')).toMatchObject({
    resourceType: { version: 'v2' },
    stop: { reason: 'test' },
  });
});

describe('postponeExpiries', () => {
  const until = '2099-01-02T03:04:05+01:00';
  const postpone = (ids, input = {}) => world.kygraph.mutate(ops.PostponeExpiriesDocument, { ids, until, ...input });

  test('writes the label, unless it is a dry run, and says when there is nothing to do', async () => {
    const object = expiring('postponed', '1h');
    const { id } = await tracked(object);
    expect(await postpone([id], { dryRun: true })).toMatchObject({ outcome: 'ACCEPTED', node: { ttl: '1h' } });
    expect(await labelOf(object)).toBe('1h');
    expect(await postpone([id])).toMatchObject({
      outcome: 'ACCEPTED',
      error: null,
      node: { id, expiresAt: '2099-01-02T02:04:05Z' },
    });
    expect(await labelOf(object)).toBe('2099-01-02T020405Z');
    expect((await postpone([id])).outcome).toBe('UNCHANGED');
  });

  test.each([
    ['bring an expiry forward', '2100-01-01', until],
    ['give an expiry to an object that has none', 'never', until],
    ['pick a time that has passed', '2020-01-01', '2021-01-01T00:00:00Z'],
  ])('refuses to %s', async (_, ttl, time) => {
    const object = expiring(`kept-${ttl}`, ttl);
    expect(await postpone([(await tracked(object)).id], { until: time })).toMatchObject({
      outcome: 'REJECTED',
      error: { code: 'INVALID_STATE' },
    });
    expect(await labelOf(object)).toBe(ttl);
  });

  test.each(['tomorrow', '2099-02-30T00:00:00Z', '2099-01-01', 5])('takes %j for bad input', async (time) => {
    expect(await world.kygraph.errorCode(ops.PostponeExpiriesDocument, { input: { ids: ['x'], until: time } })).toBe(
      'BAD_USER_INPUT',
    );
  });

  test('decides on the live object, and leaves a namesake alone', async () => {
    const { cluster, kygraph, proxy } = world;
    const [moved, reborn] = [expiring('moved', '1h'), expiring('reborn', '1h')];
    const ids = [(await tracked(moved)).id, (await tracked(reborn)).id];
    proxy.watches('/configmaps').forEach((watch) => watch.mute());
    await cluster.patch(moved, { metadata: { labels: { [TTL]: '2100-01-01' } } });
    await cluster.delete(reborn);
    await cluster.apply(reborn);
    const { results } = await kygraph.field(ops.PostponeExpiriesDocument, { input: { ids, until } });
    expect(results.map(({ error }) => error.code)).toEqual(['INVALID_STATE', 'NOT_FOUND']);
    expect([await labelOf(moved), await labelOf(reborn)]).toEqual(['2100-01-01', '1h']);
    await kygraph.mutate(ops.RequeueLoopsDocument, { ids: ['ttl/configmaps'] });
  });

  test('says UNKNOWN when the write got no answer', async () => {
    const { id } = await tracked(expiring('unanswered', '1h'));
    world.proxy.inject(
      ({ method }) => method === 'PATCH',
      (response) => response.destroy(),
      1,
    );
    expect(await postpone([id])).toMatchObject({ outcome: 'UNKNOWN', error: { code: 'UNAVAILABLE' } });
  });
});

describe('cancelExpiries', () => {
  test('removes the label and nothing else, with a result for each ID in order', async () => {
    const object = configMap('cancelled', { labels: { [TTL]: '1h', other: 'kept' } });
    const { id } = await tracked(object);
    const cancel = (input) => world.kygraph.field(ops.CancelExpiriesDocument, { input });
    expect(await cancel({ ids: [id], dryRun: true })).toMatchObject({
      dryRun: true,
      results: [{ outcome: 'ACCEPTED', node: { id } }],
    });
    expect(await labelOf(object)).toBe('1h');
    expect((await cancel({ ids: ['nonsense', id, 'controller/ttl'] })).results).toMatchObject([
      { targetId: 'nonsense', outcome: 'REJECTED', error: { code: 'NOT_FOUND' }, node: null },
      { targetId: id, outcome: 'ACCEPTED', node: null },
      { outcome: 'REJECTED', error: { code: 'NOT_FOUND' } },
    ]);
    expect((await world.cluster.get(object)).metadata.labels).toEqual({ other: 'kept' });
  });

  test('reports an admission denial without quoting it', async () => {
    const metadata = { name: 'keep-ttl' };
    const apiVersion = 'admissionregistration.k8s.io/v1';
    const resourceRules = [
      {
        apiGroups: [''],
        apiVersions: ['v1'],
        operations: ['UPDATE'],
        resources: ['configmaps'],
        resourceNames: ['guarded'],
      },
    ];
    await world.cluster.applyAll([
      {
        apiVersion,
        kind: 'ValidatingAdmissionPolicy',
        metadata,
        spec: { matchConstraints: { resourceRules }, validations: [{ expression: 'false', message: 'REMOTE' }] },
      },
      {
        apiVersion,
        kind: 'ValidatingAdmissionPolicyBinding',
        metadata,
        spec: { policyName: 'keep-ttl', validationActions: ['Deny'] },
      },
    ]);
    const { id } = await tracked(expiring('guarded', '1h'));
    const attempt = async () =>
      (await world.kygraph.mutate(ops.CancelExpiriesDocument, { ids: [id], dryRun: true })).error;
    await expect.poll(attempt).toEqual({ code: 'ADMISSION_DENIED', message: expect.not.stringContaining('REMOTE') });
  });
});

describe('a role without watch', () => {
  const partial = [rule(['get', 'list', 'delete'], ['namespaces'])];

  test("in Kyverno's account leaves the object blocked, and the verb is named", async () => {
    const { cluster, kygraph } = world;
    await cluster.grant(await cluster.user('kyverno-cleanup-controller', 'kyverno'), [
      ...partial,
      rule(['*'], ['pods']),
    ]);
    await cluster.apply(lease('kyverno-cleanup-controller'));
    await tracked(namespace('outlived', { [TTL]: '2020-01-01' }));
    const message = expect.stringContaining('kyverno-cleanup-controller may not watch namespaces');
    await expect
      .poll(() => find('outlived'))
      .toMatchObject({ state: 'OVERDUE', problem: { code: 'SERVICE_FORBIDDEN', message } });
    expect((await kygraph.loop('ttl/namespaces')).writerCanDelete).toBe(false);
    expect((await kygraph.loop('ttl/pods')).writerCanDelete).toBe(true);
  });

  test("in kygraph's account is named too, and types without any right get no loop", async () => {
    const { cluster } = world;
    const user = await cluster.user('limited');
    await cluster.grant(user, [...partial, rule(['list', 'watch'], ['pods'])]);
    const limited = await startKygraph(cluster.kubeconfigFor({ user: { token: user.token } }));
    try {
      const loops = async () => (await limited.all(ops.TtlLoopListDocument)).map(({ id, cache }) => [id, cache.state]);
      expect(await loops()).toEqual([
        ['ttl/namespaces', 'STALE'],
        ['ttl/pods', 'SYNCED'],
      ]);
      expect((await find('outlived', limited)).problem.message).toBe('kygraph may not watch namespaces.');
      expect((await limited.loop('controller/ttl')).cache.problem.code).toBe('SERVICE_FORBIDDEN');
      const isSynced = async (kind) =>
        (await limited.field(ops.ExpiryListDocument, { filter: { resource: { kinds: [kind] } } })).synced;
      expect([await isSynced('Pod'), await isSynced('Secret')]).toEqual([true, false]);
      await cluster.grant(user, [rule(['list', 'watch'], ['services'])]);
      await expect.poll(loops).toContainEqual(['ttl/services', 'SYNCED']);
    } finally {
      await limited.stop();
    }
  });
});
