import { describe, expect, test } from 'vitest';
import { celGenerating, filed, generating, mutating, reference } from '../../support/background.js';
import { inParallel } from '../../support/cluster.js';
import { eventually } from '../../support/eventually.js';
import { useKygraph } from '../../support/fixture.js';
import { answerJson } from '../../support/loopback.js';
import { configMap, crd, custom, entry, lease, namespace, policy, request } from '../../support/objects.js';
import * as ops from '../../support/operations.generated.js';
import { status } from '../../support/proxy.js';
import { hasShared, shared } from '../../support/shared.js';

const crds = hasShared ? [shared('conformance/crds')] : undefined;
const world = useKygraph({
  proxied: true,
  crds,
  objects: [namespace('kyverno')],
  flags: () => ['--reconcile', 'update-requests', '--exception-namespace', '*'],
});
const find = (name) => world.kygraph.field(ops.RequestDocument, { name });
const output = (name, within) => configMap(name, { namespace: within });

/** Files a request, and gives its record once it has been deleted. */
async function processed(object) {
  await world.cluster.apply(object);
  await eventually(async () => expect((await find(object.metadata.name))?.deletedAt).toEqual(expect.any(String)));
  return find(object.metadata.name);
}

/** A policy, and a namespace of the same name to set it off. */
async function setUp(policy) {
  return (await world.cluster.applyAll([namespace(policy.metadata.name), policy]))[0];
}

test("a batch of 100 triggers gives each its output with Kyverno's labels, and the status lists them all", async () => {
  const { cluster } = world;
  const triggers = await cluster.applyAll(Array.from({ length: 100 }, (_, index) => namespace(`batch-${index}`)));
  await cluster.apply(generating('batch'));
  const record = await processed(filed('ur-batch', 'generate', 'batch', triggers));
  expect(record).toMatchObject({ state: 'COMPLETED', retryCount: 0, triggers: { totalCount: 100 } });
  expect(record.generatedResources.map((resource) => resource.namespace)).toEqual(
    triggers.map(({ metadata }) => metadata.name),
  );
  const labels = {
    'app.kubernetes.io/managed-by': 'kyverno',
    'generate.kyverno.io/policy-name': 'batch',
    'generate.kyverno.io/rule-name': 'r',
    'generate.kyverno.io/trigger-uid': triggers[7].metadata.uid,
  };
  expect(await cluster.get(output('batch', 'batch-7'))).toMatchObject({
    data: { for: 'batch-7' },
    metadata: { labels },
  });
});

test('a 64-bit integer stays exact when its object is mutated, cloned and read into output', async () => {
  const { cluster, kygraph } = world;
  const serial = 1234567890123456789n;
  const meter = (name, spec?) => ({ ...custom('Meter', name, spec), metadata: { name, namespace: 'exact' } });
  const match = { any: [{ resources: { kinds: ['Namespace'] } }] };
  const kind = { apiVersion: 'test.example/v1', kind: 'Meter', namespace: 'exact' };
  const context = [{ name: 'source', apiCall: { urlPath: '/apis/test.example/v1/namespaces/exact/meters/source' } }];
  const patchesJson6902 = '- {op: add, path: /spec/next, value: {{ add(target.spec.serial, `1`) }} }';
  const data = { spec: { serial: '{{ source.spec.serial }}', text: 'n{{ source.spec.serial }}', fixed: -serial } };
  await cluster.applyAll([crd('Meter'), meter('source', { serial })]);
  await cluster.apply(
    entry('meters', { kubernetesResource: { group: 'test.example', version: 'v1', resource: 'meters' } }),
  );
  await expect.poll(async () => (await kygraph.field(ops.EntryDocument, { name: 'meters' }))?.data).toBeTruthy();
  const trigger = await setUp(
    policy('exact', [
      { name: 'r', match, mutate: { targets: [{ ...kind, name: 'source' }], patchesJson6902 } },
      { name: 'clone', match, generate: { ...kind, name: 'clone', clone: { namespace: 'exact', name: 'source' } } },
      { name: 'data', match, context, generate: { ...kind, name: 'data', data } },
    ]),
  );
  await processed(filed('ur-exact', 'mutate', 'exact', [trigger]));
  const ruleContext = ['clone', 'data'].map((rule) => ({ rule, trigger: reference(trigger), deleteDownstream: false }));
  await processed(
    request('ur-exact-output', { requestType: 'generate', policy: 'exact', ruleContext }, { state: 'Pending' }),
  );
  const specs = await Promise.all(
    ['source', 'clone', 'data'].map(async (name) => (await cluster.get(meter(name))).spec),
  );
  expect(specs).toEqual([
    { serial, next: 1234567890123456790n },
    { serial, next: 1234567890123456790n },
    { serial, text: 'n1234567890123456789', fixed: -serial },
  ]);
});

test('many requests for the same output make it once, and none fails', async () => {
  const trigger = await setUp(generating('shared'));
  const records = [];
  await inParallel(20, async (index) =>
    records.push(await processed(filed(`ur-shared-${index}`, 'generate', 'shared', [trigger]))),
  );
  expect(records.map(({ state, retryCount }) => [state, retryCount])).toEqual(Array(20).fill(['COMPLETED', 0]));
});

test("someone else's object of the output's name is left alone, and is not claimed", async () => {
  const trigger = await setUp(generating('taken'));
  const theirs = await world.cluster.apply(output('taken', 'taken'));
  expect(await processed(filed('ur-taken', 'generate', 'taken', [trigger]))).toMatchObject({
    state: 'COMPLETED',
    retryCount: 0,
    generatedResources: [],
  });
  expect(await world.cluster.get(theirs)).toEqual(theirs);
});

test.each([false, true])('synchronised output is put right, with server-side apply %s', async (useServerSideApply) => {
  const name = `synced-${useServerSideApply}`;
  const policy = generating(name, { generate: { synchronize: true } });
  const trigger = await setUp({ ...policy, spec: { ...policy.spec, useServerSideApply } });
  await processed(filed(`ur-${name}`, 'generate', name, [trigger]));
  await world.cluster.patch(output(name, name), { data: { for: 'edited' } });
  expect((await processed(filed(`ur-${name}-again`, 'generate', name, [trigger]))).state).toBe('COMPLETED');
  expect((await world.cluster.get(output(name, name))).data).toEqual({ for: name });
});

test("a rule reads a ConfigMap, an API path and kygraph's own global context", async () => {
  const { cluster, kygraph } = world;
  await cluster.applyAll([
    configMap('settings', { namespace: 'sources', data: { tier: 'gold' } }),
    entry('sources', {
      kubernetesResource: { version: 'v1', resource: 'configmaps', namespace: 'sources' },
      projections: [{ name: 'first', jmesPath: '[0].metadata.name' }],
    }),
  ]);
  await expect.poll(async () => (await kygraph.loop('context/sources'))?.cache.state).toBe('SYNCED');
  const context = [
    { name: 'map', configMap: { name: 'settings', namespace: 'sources' } },
    { name: 'called', apiCall: { urlPath: '/api/v1/namespaces/sources', jmesPath: 'metadata.name' } },
    { name: 'global', globalReference: { name: 'sources.first' } },
  ];
  const trigger = await setUp(
    generating('reading', {
      context,
      generate: { data: { data: { all: '{{ map.data.tier }} {{ called }} {{ global }}' } } },
    }),
  );
  await processed(filed('ur-reading', 'generate', 'reading', [trigger]));
  expect((await cluster.get(output('reading', 'reading'))).data).toEqual({ all: 'gold sources settings' });
});

test("a PolicyException and Kyverno's resourceFilters are honoured", async () => {
  const { cluster, kygraph } = world;
  const [excepted, filtered] = [await setUp(generating('excepted')), await setUp(celGenerating('filtered'))];
  await cluster.applyAll([
    {
      apiVersion: 'kyverno.io/v2',
      kind: 'PolicyException',
      metadata: { name: 'e' },
      spec: {
        exceptions: [{ policyName: 'excepted', ruleNames: ['r'] }],
        match: { any: [{ resources: { kinds: ['Namespace'] } }] },
      },
    },
    configMap('kyverno', { namespace: 'kyverno', data: { resourceFilters: '[Event,*,*] [*/*,filt*,*]' } }),
  ]);
  for (const object of [
    filed('ur-excepted', 'generate', 'excepted', [excepted]),
    filed('ur-filtered', 'cel-generate', 'filtered', [filtered]),
  ]) {
    await cluster.apply({ ...object, status: undefined });
    await expect.poll(async () => (await kygraph.field(ops.PlanDocument, object.metadata))?.plan.notes).toHaveLength(1);
    expect(await processed(object)).toMatchObject({ state: 'COMPLETED', generatedResources: [] });
  }
});

test.each([
  ['that asks for it', () => undefined, { deleteDownstream: true }],
  ['whose policy is gone', (policy) => world.cluster.delete(policy), {}],
])('a request %s deletes only what the labels prove to be its own', async (_, prepare, entry) => {
  const { cluster, kygraph } = world;
  const name = `doomed-${Object.keys(entry).length}`;
  const [trigger, other] = [await setUp(generating(name)), await cluster.apply(namespace(`${name}-other`))];
  await processed(filed(`ur-${name}`, 'generate', name, [trigger, other]));
  const objects = [output(name, name), output(name, `${name}-other`), await cluster.apply(output('handmade', name))];
  await prepare(generating(name));
  await expect
    .poll(async () => Boolean(await kygraph.field(ops.PolicyDocument, { kind: 'ClusterPolicy', name })))
    .toBe(Boolean(entry.deleteDownstream));
  await processed(
    filed(`ur-${name}-delete`, 'generate', name, [trigger], {
      entry,
      status: { generatedResources: objects.map(reference) },
    }),
  );
  expect(await Promise.all(objects.map(cluster.exists))).toEqual([false, true, true]);
});

test('a policy that the cache has not heard of yet is not taken for gone', async () => {
  const { cluster, kygraph, proxy } = world;
  proxy.watches('/clusterpolicies').forEach((watch) => watch.mute());
  const trigger = await setUp(generating('unheard'));
  await processed(filed('ur-unheard', 'generate', 'unheard', [trigger]));
  expect(await cluster.exists(output('unheard', 'unheard'))).toBe(true);
  await kygraph.mutate(ops.RequeueLoopsDocument, { ids: ['controller/policy-cache'] });
});

describe.concurrent('a request that keeps failing', () => {
  test('for a trigger that is gone stops after five tries, says so, and keeps its record', async ({ expect }) => {
    await world.cluster.apply(mutating('orphan'));
    const record = await processed(filed('ur-orphan', 'mutate', 'orphan', [namespace('vanished')]));
    expect(record).toMatchObject({
      state: 'FAILED',
      retryCount: 5,
      message: expect.stringMatching(/trigger Namespace vanished was not found/),
    });
    const failures = world.proxy.requests
      .filter(({ path }) => path === '/api/v1/namespaces/vanished')
      .map(({ at }) => at);
    expect(failures).toHaveLength(5);
    expect(failures[4] - failures[3]).toBeGreaterThanOrEqual(4000);
  });

  test('for a missing permission names the account, the verb and the resource, and a requeue tries again', async ({
    expect,
  }) => {
    const { cluster, kygraph, proxy } = world;
    const { name: account, token } = await cluster.user('powerless');
    // The real API server words the refusal.
    const fault = proxy.inject(
      (call) =>
        call.method === 'POST' &&
        call.path === '/api/v1/namespaces/refused/configmaps' &&
        Boolean((call.headers.authorization = `Bearer ${token}`)),
      (_, forward) => forward(),
    );
    const triggers = [await setUp(generating('refused')), await cluster.apply(namespace('accepted'))];
    await cluster.apply(filed('ur-refused', 'generate', 'refused', triggers));
    await expect.poll(async () => (await find('ur-refused'))?.retryCount).toBeGreaterThan(1);
    const { id, message } = await find('ur-refused');
    expect(message).toContain(`${account} may not create configmaps in namespace refused`);
    expect(await cluster.exists(output('refused', 'accepted'))).toBe(true);
    fault.lift();
    await kygraph.mutate(ops.RequeueRequestsDocument, { ids: [id] });
    await expect
      .poll(() => find('ur-refused'))
      .toMatchObject({ state: 'COMPLETED', retryCount: 0, message: null, generatedResources: [{}, {}] });
  });

  test("for the cluster's own trouble uses up no attempt", async ({ expect }) => {
    world.proxy.inject(
      ({ method, path }) => method === 'POST' && path.includes('/troubled/'),
      (response) => answerJson(response, 503, status(503)),
      3,
    );
    const trigger = await setUp(generating('troubled'));
    expect(await processed(filed('ur-troubled', 'generate', 'troubled', [trigger]))).toMatchObject({
      state: 'COMPLETED',
      retryCount: 0,
    });
  });
});

test.each([
  ['imageRegistry', { imageRegistry: { reference: 'registry.example/a:1' } }],
  ['--allow-service', { apiCall: { service: { url: 'http://127.0.0.1:9/' } } }],
])('a request that needs %s is untouched until its policy is mended', async (feature, source) => {
  const { cluster } = world;
  const name = feature.toLowerCase().replace('--', '');
  const trigger = await setUp(
    generating(name, { context: [{ name: 'x', ...source }], generate: { data: { data: { a: '{{ x }}' } } } }),
  );
  const object = await cluster.apply(filed(`ur-${name}`, 'generate', name, [trigger]));
  await expect
    .poll(async () => (await find(`ur-${name}`))?.problem)
    .toEqual({ code: 'UNSUPPORTED', message: expect.stringContaining(feature) });
  expect(await cluster.get(object)).toEqual(object);
  await cluster.apply(generating(name));
  await expect.poll(() => cluster.exists(object)).toBe(false);
});

test('a request without a status waits for a requeue', async () => {
  const { cluster, kygraph } = world;
  const trigger = await setUp(generating('stateless'));
  await cluster.apply({ ...filed('ur-stateless', 'generate', 'stateless', [trigger]), status: undefined });
  await processed(request('ur-later', {}, { state: 'Completed' }));
  const { id, state, problem } = await find('ur-stateless');
  expect([state, problem.message]).toEqual(['UNSET', expect.stringContaining('no status')]);
  await kygraph.mutate(ops.RequeueRequestsDocument, { ids: [id] });
  await expect.poll(() => cluster.exists(output('stateless', 'stateless'))).toBe(true);
});

test('nothing is processed during a stop, or beside a live Kyverno', async () => {
  const { cluster, kygraph, proxy } = world;
  const ids = ['controller/update-request'];
  await kygraph.mutate(ops.StopLoopsDocument, { ids, reason: 'test' });
  const object = await cluster.apply(filed('ur-waiting', 'generate', 'waiting', [await setUp(generating('waiting'))]));
  await expect.poll(async () => (await find('ur-waiting'))?.problem?.code).toBe('DISABLED');
  await cluster.apply(lease('kyverno-background-controller'));
  await expect.poll(async () => (await kygraph.loop(ids[0])).writer).toBe('KYVERNO');
  await kygraph.mutate(ops.ResumeLoopsDocument, { ids });
  const reads = () => proxy.requests.filter(({ path }) => path.endsWith('/kyverno/leases')).length;
  await expect.poll(reads).toBeGreaterThan(reads() + 1);
  expect(await cluster.get(object)).toEqual(object);
  await cluster.apply(lease('kyverno-background-controller', { seconds: 1 }));
  await expect.poll(() => cluster.exists(object)).toBe(false);
});
