import { describe, expect, test } from 'vitest';
import { inParallel } from '../../support/cluster.js';
import { useKygraph } from '../../support/fixture.js';
import { celPolicy, hashing, request } from '../../support/objects.js';
import * as ops from '../../support/operations.generated.js';

const world = useKygraph({
  objects: [hashing('present', 'Node'), celPolicy('NamespacedGeneratingPolicy', 'present', ['nodes'])],
});
const find = (name) => world.kygraph.field(ops.RequestDocument, { name });
async function tracked(object) {
  await world.cluster.apply(object);
  await expect
    .poll(async () => (await find(object.metadata.name))?.state)
    .toMatch(object.status ? /^(?!UNSET)/ : 'UNSET');
  return find(object.metadata.name);
}
const trigger = (name) => ({ apiVersion: 'v1', kind: 'Namespace', name });

test.each([
  ['generate', 'present', 'GENERATE', 'ClusterPolicy', false],
  ['generate', 'gone', 'GENERATE', undefined, true],
  ['mutate', 'default/present', 'MUTATE', undefined, false],
  ['cel-generate', 'default/present', 'CEL_GENERATE', 'NamespacedGeneratingPolicy', false],
  ['cel-generate', 'present', 'CEL_GENERATE', undefined, false],
  ['cel-mutate', 'present', 'CEL_MUTATE', undefined, false],
  ['other', 'present', 'UNKNOWN', undefined, false],
])('a %s request for the policy %s', async (requestType, policy, type, policyKind, deletesDownstream) => {
  const found = await tracked(request(`ur-${crypto.randomUUID()}`, { requestType, policy }));
  expect(found).toMatchObject({
    type,
    state: 'UNSET',
    policyKey: policy,
    deletesDownstream,
    retryCount: 0,
    deletedAt: null,
  });
  expect(found.policy?.kind).toBe(policyKind);
  expect(found.problem?.code).toBe(type === 'UNKNOWN' ? 'UNSUPPORTED' : undefined);
});

test.each([
  ['Pending', 'PENDING'],
  ['Failed', 'FAILED'],
  ['Completed', 'COMPLETED'],
  ['Skip', 'SKIPPED'],
  ['Odd', 'UNKNOWN'],
])('the state %s is %s', async (state, expected) => {
  expect((await tracked(request(`ur-${state.toLowerCase()}`, {}, { state }))).state).toBe(expected);
});

test('every trigger is shown, and the admission request is not', async () => {
  const ruleContext = Array.from({ length: 130 }, (_, index) => ({ rule: 'r', trigger: trigger(`n${index}`) }));
  const context = { admissionRequestInfo: { admissionRequest: { object: { data: { password: 'SECRET' } } } } };
  const batch = await tracked(request('ur-batch', { requestType: 'generate', ruleContext, context }));
  expect(JSON.stringify(batch)).not.toContain('SECRET');
  const page = async (after?) =>
    (
      await world.kygraph.field(
        'query($after: String) { updateRequest(name: "ur-batch") { triggers(after: $after) { pageInfo { endCursor } nodes { resource { name } } } } }',
        { after },
      )
    ).triggers;
  const first = await page();
  const names = [...first.nodes, ...(await page(first.pageInfo.endCursor)).nodes].map(({ resource }) => resource.name);
  expect(names).toEqual(ruleContext.map((item) => item.trigger.name));

  const single = await tracked(request('ur-single', { rule: 'patch', resource: trigger('shop') }));
  expect(single.triggers.nodes).toEqual([
    { rule: 'patch', resource: { ...trigger('shop'), namespace: null, uid: null } },
  ]);
});

test("requests outside Kyverno's namespace are left out", async () => {
  await world.cluster.apply({ ...request('ur-astray'), metadata: { name: 'ur-astray', namespace: 'default' } });
  await tracked(request('ur-after-astray'));
  expect(await find('ur-astray')).toBeNull();
});

test('filters combine', async () => {
  await tracked(request('ur-failing', { policy: 'filtered' }, { state: 'Pending', retryCount: 3, message: 'no luck' }));
  await tracked(request('ur-fresh', { policy: 'filtered', requestType: 'generate' }));
  const names = async (filter) =>
    (
      await world.kygraph.all(ops.RequestListDocument, { first: 1, filter: { policyKeys: ['filtered'], ...filter } })
    ).map(({ name }) => name);
  expect(await names({})).toEqual(['ur-failing', 'ur-fresh']);
  expect(await names({ minRetryCount: 3 })).toEqual(['ur-failing']);
  expect(await names({ states: ['UNSET'] })).toEqual(['ur-fresh']);
  expect(await names({ types: ['GENERATE'], states: ['PENDING'] })).toEqual([]);
  expect(await names({ createdBefore: '2020-01-01T00:00:00Z' })).toEqual([]);
});

describe.each(['ws', 'sse'])('over %s', (transport) => {
  test('a subscriber follows a request to its end, and the history keeps it', async () => {
    const { cluster, kygraph } = world;
    const name = `ur-${transport}`;
    const subscribe = (filter) =>
      kygraph.subscribe(ops.RequestEventsDocument, { filter: { policyKeys: [transport], ...filter } }, transport);
    const [live, unset, all] = [subscribe({}), subscribe({ states: ['UNSET'] }), subscribe({ includeDeleted: true })];
    await expect.poll(() => live.synced && unset.synced && all.synced).toBe(true);
    const object = await cluster.apply(request(name, { requestType: 'generate', policy: transport }));
    await expect.poll(() => live.last(name)?.node.deletesDownstream).toBe(true);
    await cluster.apply(hashing(transport, 'Node'));
    await expect.poll(() => live.last(name).node.deletesDownstream).toBe(false);
    await cluster.patch(object, { status: { state: 'Completed', generatedResources: [trigger('made')] } }, 'status');
    await expect.poll(() => unset.last(name)).toMatchObject({ type: 'EXCLUDED', node: { state: 'UNSET' } });
    await cluster.delete(object);

    const record = { state: 'COMPLETED', deletedAt: expect.any(String), generatedResources: [trigger('made')] };
    await expect.poll(() => live.last(name)).toMatchObject({ type: 'DELETED', node: record });
    await expect.poll(() => all.last(name)).toMatchObject({ type: 'MODIFIED', node: record });
    expect(await find(name)).toMatchObject(record);
    expect(await kygraph.all(ops.RequestListDocument, { filter: { policyKeys: [transport] } })).toEqual([]);
    for (const feed of [live, unset, all]) feed.close();
  });
});

describe('requeueUpdateRequests', () => {
  const requeue = (id, input = {}) => world.kygraph.mutate(ops.RequeueRequestsDocument, { ids: [id], ...input });

  test('writes Pending over no status, unless it is a dry run', async () => {
    const object = request('ur-stateless');
    const { id } = await tracked(object);
    const before = await world.cluster.get(object);
    expect(await requeue(id, { dryRun: true })).toMatchObject({ outcome: 'ACCEPTED', node: { state: 'UNSET' } });
    expect(await world.cluster.get(object)).toEqual(before);
    expect(await requeue(id)).toMatchObject({ outcome: 'ACCEPTED', node: { state: 'PENDING' } });
  });

  test('resets the retries, keeps what was generated, and always changes the object', async () => {
    const object = request(
      'ur-retried',
      {},
      { state: 'Pending', retryCount: 3, generatedResources: [trigger('made')] },
    );
    const { id } = await tracked(object);
    await requeue(id);
    const once = await world.cluster.get(object);
    expect(once.status).toEqual({ ...object.status, retryCount: 0 });
    await requeue(id);
    expect((await world.cluster.get(object)).metadata.resourceVersion).not.toBe(once.metadata.resourceVersion);
  });

  test.each([
    ['whose policy is gone', { requestType: 'generate', policy: 'gone' }],
    [
      'that asks for it',
      { requestType: 'cel-generate', ruleContext: [{ trigger: trigger('a'), deleteDownstream: true }] },
    ],
  ])('needs consent to delete downstream for a request %s', async (_, spec) => {
    const object = request(`ur-${crypto.randomUUID()}`, spec);
    const { id } = await tracked(object);
    expect(await requeue(id)).toMatchObject({
      outcome: 'REJECTED',
      error: { code: 'WOULD_DELETE_DOWNSTREAM' },
      node: { id },
    });
    expect((await world.cluster.get(object)).status).toBeUndefined();
    expect((await requeue(id, { allowDownstreamDeletion: true })).outcome).toBe('ACCEPTED');
  });
});

test('cancelUpdateRequests deletes, unless it is a dry run, and never a namesake', async () => {
  const { cluster, kygraph } = world;
  const object = request('ur-cancelled');
  const { id } = await tracked(object);
  const cancel = (input = {}) => kygraph.mutate(ops.CancelRequestsDocument, { ids: [id], ...input });
  expect(await cancel({ dryRun: true })).toMatchObject({ outcome: 'ACCEPTED', node: { deletedAt: null } });
  expect(await cluster.exists(object)).toBe(true);
  expect(await cancel()).toMatchObject({ outcome: 'ACCEPTED', node: { deletedAt: expect.any(String) } });
  expect(await cluster.exists(object)).toBe(false);

  await cluster.apply(object);
  await expect.poll(async () => (await find('ur-cancelled')).id).not.toBe(id);
  expect((await cancel()).outcome).toBe('UNCHANGED');
  expect(await cluster.exists(object)).toBe(true);
  expect((await kygraph.mutate(ops.RequeueRequestsDocument, { ids: [id] })).error.code).toBe('INVALID_STATE');
});

test('the history is bounded, and drops its oldest', async () => {
  const { cluster, kygraph } = world;
  await inParallel(1005, async (index) => cluster.delete(await cluster.apply(request(`ur-brief-${index}`))));
  const count = async (filter?) => (await kygraph.field(ops.RequestListDocument, { filter, first: 0 })).totalCount;
  await expect.poll(async () => (await count({ includeDeleted: true })) - (await count())).toBe(1000);
  expect(await find('ur-ws')).toBeNull();
});
