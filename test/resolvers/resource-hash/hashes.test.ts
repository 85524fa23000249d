import { describe, expect, test } from 'vitest';
import { readAll } from '../../../src/kube/client/http.js';
import { inParallel } from '../../support/cluster.js';
import { useKygraph } from '../../support/fixture.js';
import { startKygraph } from '../../support/kygraph.js';
import { celPolicy, configMap, crd, custom, entry, hashing, pod, policy, validateRule } from '../../support/objects.js';
import * as ops from '../../support/operations.generated.js';
import { hashAt } from '../../support/truth.js';

const awkward = (name) => custom('Widget', name, { big: 9007199254740993n, 10: '<a>', 9: '\u2028', default: 1.5 });
const world = useKygraph({
  objects: [
    crd('Widget', ['v1', 'v2']),
    hashing('base', 'ConfigMap', 'Pod', 'Widget'),
    pod('listed'),
    awkward('listed'),
  ],
});
const hashOf = (object) => world.kygraph.field(ops.HashDocument, { uid: object.metadata.uid });
const watcherIds = async () => (await world.kygraph.all(ops.WatcherListDocument)).map(({ id }) => id);
const BASE = ['hash/configmaps.v1', 'hash/pods.v1', 'hash/widgets.v1.test.example', 'hash/widgets.v2.test.example'];

test('an object hashes the same by list, by watch and by GET', async () => {
  const { cluster, kygraph } = world;
  await cluster.applyAll([pod('watched'), awkward('watched')]);
  for (const [type, path] of [
    [{ resource: 'pods' }, '/api/v1/namespaces/default/pods/listed'],
    [
      { group: 'test.example', version: 'v1', resource: 'widgets' },
      '/apis/test.example/v1/namespaces/default/widgets/listed',
    ],
  ]) {
    const expected = await hashAt(cluster, path);
    const hashes = async () =>
      (await kygraph.all(ops.HashListDocument, { filter: { types: [type] } })).map(({ hash }) => hash);
    await expect.poll(hashes).toEqual([expected, expected]);
  }
});

test('a lookup gives the preferred version, and null for an unknown uid', async () => {
  const widget = await world.cluster.get(awkward('listed'));
  const found = await hashOf(widget);
  expect(found).toMatchObject({ key: `default/${widget.metadata.uid}`, resource: { type: { version: 'v2' } } });
  expect(await world.kygraph.field(ops.NodeDocument, { id: found.id })).toEqual({
    __typename: 'ResourceHash',
    id: found.id,
  });
  expect(await hashOf({ metadata: { uid: 'none' } })).toBeNull();
});

describe.each(['ws', 'sse'])('over %s', (transport) => {
  test('a subscriber gets a snapshot, MODIFIED, DELETED, STOPPED after a stop, and ADDED after a resume', async () => {
    const { cluster, kygraph } = world;
    const [kept, doomed] = await cluster.applyAll([pod('kept', transport), pod('doomed', transport)]);
    await expect.poll(() => hashOf(doomed)).not.toBeNull();
    const feed = kygraph.subscribe(ops.HashEventsDocument, { filter: { namespaces: [transport] } }, transport);
    await expect
      .poll(() => feed.batches)
      .toMatchObject([{ reset: true, synced: true, events: [{ type: 'ADDED' }, { type: 'ADDED' }] }]);
    const before = feed.last('kept').node.hash;

    await cluster.patch(kept, { status: { phase: 'Running' } }, 'status');
    await cluster.delete(doomed);
    await expect.poll(() => feed.history('doomed')).toEqual(['ADDED', 'DELETED']);
    expect(feed.history('kept'), 'a change of status is no change of hash').toEqual(['ADDED']);

    await cluster.patch(kept, { metadata: { labels: { a: 'b' } } });
    await expect.poll(() => feed.last('kept')).toMatchObject({ type: 'MODIFIED', previousHash: before });
    expect(feed.last('kept').node.hash).toBe(await hashAt(cluster, `/api/v1/namespaces/${transport}/pods/kept`));

    await kygraph.mutate(ops.StopLoopsDocument, { ids: ['hash/pods.v1'], reason: 'test' });
    await expect.poll(() => feed.last('kept').type).toBe('STOPPED');
    expect(await hashOf(kept)).toBeNull();
    expect(await kygraph.field(ops.HashListDocument, { filter: { kinds: ['Pod'] } })).toMatchObject({
      totalCount: 0,
      synced: false,
    });

    await kygraph.mutate(ops.ResumeLoopsDocument, { ids: ['hash/pods.v1'] });
    await expect.poll(() => feed.history('kept')).toEqual(['ADDED', 'MODIFIED', 'STOPPED', 'ADDED']);
    await expect.poll(() => feed.synced).toBe(true);
    expect([...feed.errors, ...feed.violations]).toEqual([]);
    feed.close();
    await expect.poll(() => kygraph.metric('kygraph_subscribers')).toBe(0);
  });

  test('without a snapshot only changes come', async () => {
    const feed = world.kygraph.subscribe(ops.HashEventsDocument, { snapshot: false }, transport);
    await expect.poll(() => feed.batches).toEqual([{ reset: true, synced: true, events: [] }]);
    await world.cluster.apply(configMap(`late-${transport}`));
    await expect.poll(feed.names).toEqual([`late-${transport}`]);
    feed.close();
  });
});

test('watchers start and stop as policies need kinds', async () => {
  const { cluster, kygraph } = world;
  const account = await cluster.apply({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'robot' } });
  const feed = kygraph.subscribe(ops.HashEventsDocument, { filter: { kinds: ['ServiceAccount'] } });
  await expect.poll(() => feed.synced).toBe(true);
  const needing = await cluster.apply(celPolicy('ValidatingPolicy', 'accounts', ['serviceaccounts']));
  await expect.poll(() => hashOf(account)).not.toBeNull();
  await cluster.patch(needing, { metadata: { labels: { 'reports.kyverno.io/disabled': '' } } });
  await expect.poll(() => feed.history('robot')).toEqual(['ADDED', 'STOPPED']);
  expect(await watcherIds()).toEqual(BASE);
  feed.close();
});

test('only what Kyverno reports on is hashed', async () => {
  const { cluster } = world;
  const native = (name, resource, labels) => ({
    ...celPolicy('ValidatingAdmissionPolicy', name, [resource], { validations: [{ expression: 'true' }] }),
    apiVersion: 'admissionregistration.k8s.io/v1',
    metadata: { name, labels },
  });
  const added = await cluster.applyAll([
    policy('mutates', [
      { ...validateRule('r', ['Service']), validate: undefined, mutate: { patchStrategicMerge: {} } },
    ]),
    celPolicy('GeneratingPolicy', 'generates', ['endpoints']),
    celPolicy('ImageValidatingPolicy', 'no-autogen', ['pods'], { autogen: { podControllers: { controllers: [] } } }),
    hashing('subresource', 'Node/status'),
    native('unlabelled', 'resourcequotas'),
    native('labelled', 'limitranges', { 'reports.kyverno.io/enabled': 'true' }),
    celPolicy('NamespacedMutatingPolicy', 'autogen', ['pods'], {
      autogen: { podControllers: { controllers: ['jobs'] } },
    }),
  ]);
  await expect.poll(watcherIds).toEqual([...BASE, 'hash/jobs.v1.batch', 'hash/limitranges.v1'].sort());
  for (const object of added) await cluster.delete(object);
  await expect.poll(watcherIds).toEqual(BASE);
});

test('kinds that cannot or must not be hashed are skipped with a reason, and the rest keep running', async () => {
  const { cluster, kygraph } = world;
  const secret = await cluster.apply({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'password' } });
  const added = await cluster.apply(hashing('unwatchable', 'SubjectAccessReview', 'Event', 'Secret'));
  const cache = async (id) => (await kygraph.loop(id))?.cache;
  await expect.poll(() => cache('hash/secrets.v1')).toMatchObject({ state: 'IDLE', problem: { code: 'DISABLED' } });
  for (const id of ['hash/subjectaccessreviews.v1.authorization.k8s.io', 'hash/events.v1']) {
    expect(await cache(id)).toMatchObject({ state: 'IDLE', problem: { code: 'UNSUPPORTED' } });
  }
  expect(await hashOf(secret)).toBeNull();
  expect((await kygraph.field(ops.HashListDocument)).synced).toBe(true);
  expect((await kygraph.field(ops.HashListDocument, { filter: { kinds: ['Secret'] } })).synced).toBe(false);

  const trusting = await startKygraph(cluster.kubeconfig, ['--hash-secrets']);
  const found = await trusting.field(ops.HashDocument, { uid: secret.metadata.uid });
  await trusting.stop();
  expect(found.hash).toBe(await hashAt(cluster, '/api/v1/namespaces/default/secrets/password'));
  await cluster.delete(added);
});

describe('with more objects than a page', () => {
  const filter = { namespaces: ['many-1', 'many-0'] };

  test('pages hold each object once, in order, and a cursor works on another replica', async () => {
    const { cluster, kygraph } = world;
    await inParallel(1200, (index) => cluster.apply(configMap(`m${index}`, { namespace: `many-${index % 2}` })));
    await expect.poll(async () => (await kygraph.field(ops.HashListDocument, { filter })).totalCount).toBe(1200);
    const nodes = await kygraph.all(ops.HashListDocument, { filter, first: 333 });
    const places = nodes.map(({ resource }) => `${resource.namespace} ${resource.name}`);
    expect(places).toEqual([...new Set(places)].sort());
    expect(places).toHaveLength(1200);

    const { pageInfo, edges } = await kygraph.field(ops.HashListDocument, { filter, first: 5 });
    expect(pageInfo).toEqual({
      hasNextPage: true,
      hasPreviousPage: false,
      startCursor: edges[0].cursor,
      endCursor: edges[4].cursor,
    });
    const other = await startKygraph(cluster.kubeconfig);
    const next = await other.field(ops.HashListDocument, { filter, first: 5, after: pageInfo.endCursor });
    await other.stop();
    expect(next).toMatchObject({ nodes: nodes.slice(5, 10), totalCount: 1200, pageInfo: { hasPreviousPage: true } });
  });

  test('a snapshot is synced only with its last batch', async () => {
    const feed = world.kygraph.subscribe(ops.HashEventsDocument, { filter });
    await expect.poll(() => feed.synced).toBe(true);
    expect(feed.batches.map(({ reset, synced, events }) => [reset, synced, events.length])).toEqual([
      [true, false, 500],
      [false, false, 500],
      [false, true, 200],
    ]);
    feed.close();
  });

  test.each([
    [{ names: ['m3', 'm4', 'nothing'] }, 2],
    [{ names: ['m3', 'm4'], namespaces: ['many-0'] }, 1],
    [{ names: ['m3'], kinds: ['Pod'] }, 0],
    [{ names: ['m3'], kinds: null, types: [{ resource: 'configmaps', version: 'v1' }] }, 1],
    [{ names: [] }, 0],
    [{ types: [] }, 0],
  ])('the filter %j matches %i', async (given, count) => {
    const page = await world.kygraph.field(ops.HashListDocument, { filter: given });
    expect([page.totalCount, page.nodes.length]).toEqual([count, count]);
  });

  test.each([{ first: 501 }, { first: -1 }, { after: 'nonsense' }, { after: '' }])(
    '%j is bad input',
    async (variables) => {
      expect(await world.kygraph.errorCode(ops.HashListDocument, variables)).toBe('BAD_USER_INPUT');
    },
  );
});

test('an object that is nested very deeply holds up no other', async () => {
  const { cluster, kygraph } = world;
  const send = (method, path, leaf, headers) =>
    cluster.admin
      .send(
        method,
        `/apis/test.example/v1/namespaces/default/widgets${path}`,
        JSON.stringify(custom('Widget', 'deep', { a: 'X' })).replace('"X"', '['.repeat(9000) + leaf + ']'.repeat(9000)),
        { headers },
      )
      .then(({ body }) => readAll(body, Infinity));
  await cluster.apply(
    entry('widgets', { kubernetesResource: { group: 'test.example', version: 'v1', resource: 'widgets' } }),
  );
  await send('POST', '', 1);
  await expect.poll(() => kygraph.errorCode(ops.EntryDocument, { name: 'widgets' })).toBe('TOO_LARGE');
  await send('PATCH', '/deep', 2, { 'content-type': 'application/merge-patch+json' });
  const later = await cluster.apply(custom('Widget', 'later'));
  await expect.poll(() => hashOf(later)).not.toBeNull();
  expect(await kygraph.errorCode(ops.EntryObjectsDocument, { name: 'widgets' })).toBe('TOO_LARGE');
  expect(kygraph.logs().filter(({ level }) => level !== 'info')).toEqual([]);
});
