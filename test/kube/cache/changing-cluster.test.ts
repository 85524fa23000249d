import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { EXAMPLE_CRDS } from '../../../src/sandbox/examples.js';
import { readManifests } from '../../../src/sandbox/manifests.js';
import { useKygraph } from '../../support/fixture.js';
import { startKygraph } from '../../support/kygraph.js';
import { answerJson } from '../../support/loopback.js';
import { configMap, crd, custom, entry, hashing, request, rule, TTL } from '../../support/objects.js';
import * as ops from '../../support/operations.generated.js';
import { launch } from '../../support/process.js';
import { status } from '../../support/proxy.js';

const world = useKygraph({ crds: [], proxied: true });
const kyvernoCrds = readManifests([EXAMPLE_CRDS]).filter(({ object }) => object.spec.names.kind !== 'PolicyException');
const count = async (document, client = world.kygraph) => (await client.field(document)).totalCount;

async function another(kubeconfig) {
  const kygraph = await startKygraph(kubeconfig);
  onTestFinished(() => kygraph.stop());
  return kygraph;
}

test("a cluster without Kyverno's CRDs is served, and the missing types are named", async () => {
  const { kygraph } = world;
  expect((await kygraph.field(ops.ServiceDocument)).missingTypes.toSorted()).toEqual(
    kyvernoCrds.map(({ object }) => object.metadata.name).sort(),
  );
  for (const [id, type] of [
    ['policy-cache', 'clusterpolicies.kyverno.io'],
    ['global-context', 'globalcontextentries'],
    ['update-request', 'updaterequests'],
  ]) {
    expect((await kygraph.loop(`controller/${id}`)).cache.problem).toEqual({
      code: 'TYPE_NOT_SERVED',
      message: expect.stringContaining(type),
    });
  }
  expect(await kygraph.field(ops.PolicyListDocument)).toMatchObject({ totalCount: 0, synced: true });
  expect(await kygraph.field(ops.RequestDocument, { name: 'any' })).toBeNull();
  expect(await count(ops.TtlLoopListDocument)).toBeGreaterThan(30);
});

test("CRDs come, go and come back, Kyverno's included", async () => {
  const { cluster, kygraph } = world;
  const feeds = [
    ops.PolicyEventsDocument,
    ops.HashEventsDocument,
    ops.ExpiryEventsDocument,
    ops.RequestEventsDocument,
  ].map((document) => kygraph.subscribe(document));
  const sizes = async () => [
    ...feeds.map(({ nodes }) => nodes.size),
    await count(ops.EntryListDocument),
    await count(ops.WatcherListDocument),
  ];
  const crds = [crd('Gadget'), ...kyvernoCrds.map(({ object }) => object)];
  const install = () =>
    cluster.applyAll([
      ...crds,
      hashing('gadgets', 'Gadget'),
      custom('Gadget', 'gizmo', {}, { [TTL]: '1h' }),
      request('ur-1'),
      entry('gadgets', { kubernetesResource: { group: 'test.example', version: 'v1', resource: 'gadgets' } }),
    ]);
  await install();
  await expect.poll(sizes).toEqual([1, 1, 1, 1, 1, 1]);

  await cluster.delete(crds[0]);
  await expect.poll(sizes).toEqual([1, 0, 0, 1, 1, 0]);
  await expect.poll(() => kygraph.loop('ttl/gadgets.test.example')).toBeNull();
  await expect
    .poll(() => kygraph.field(ops.EntryDocument, { name: 'gadgets' }))
    .toMatchObject({ data: null, cache: { problem: { code: 'TYPE_NOT_SERVED' } } });

  for (const object of crds.slice(1)) await cluster.delete(object);
  await expect.poll(sizes).toEqual([0, 0, 0, 0, 0, 0]);
  await expect.poll(async () => (await kygraph.field(ops.ServiceDocument)).missingTypes).toHaveLength(16);
  await expect
    .poll(async () => (await cluster.admin.get('/apis/apiextensions.k8s.io/v1/customresourcedefinitions')).items)
    .toEqual([]);

  await install();
  await expect.poll(sizes).toEqual([1, 1, 1, 1, 1, 1]);
  await expect.poll(() => feeds.every(({ synced }) => synced)).toBe(true);
  expect(feeds.flatMap(({ errors, violations }) => [...errors, ...violations])).toEqual([]);
  await cluster.apply(hashing('maps', 'ConfigMap'));
});

test('an aggregated API that is down is named, and holds nothing up', async () => {
  const { cluster } = world;
  const service = await cluster.apply({
    apiVersion: 'apiregistration.k8s.io/v1',
    kind: 'APIService',
    metadata: { name: 'v1.down.example' },
    spec: {
      group: 'down.example',
      version: 'v1',
      groupPriorityMinimum: 100,
      versionPriority: 10,
      insecureSkipTLSVerify: true,
      service: { namespace: 'default', name: 'absent' },
    },
  });
  const problem = { code: 'UNREACHABLE', message: expect.stringContaining('down.example/v1') };
  await expect.poll(async () => (await world.kygraph.loop('controller/ttl')).cache.problem).toEqual(problem);
  const fresh = await another(cluster.kubeconfig);
  expect((await fresh.field(ops.ControllersDocument)).map(({ cache }) => cache.state)).toEqual(Array(6).fill('SYNCED'));
  expect(await count(ops.TtlLoopListDocument, fresh)).toBe(await count(ops.TtlLoopListDocument));
  await cluster.delete(service);
});

test('a server without aggregated discovery is refused, with the version that it needs', async () => {
  const { proxy } = world;
  onTestFinished(() => proxy.restore());
  proxy.inject(
    (call) => /^\/apis?$/.test(call.path) && Boolean((call.headers.accept = 'application/json')),
    (_, forward) => forward(),
  );
  const { code, stderr } = await launch(['serve', '--kubeconfig', proxy.kubeconfig, '--port', '0']).exited;
  expect([code, stderr]).toEqual([1, expect.stringContaining('Kubernetes serves from 1.27 on')]);
});

test('a server whose authoriser cannot list its rules gives the same loops', async () => {
  const { kygraph, proxy } = world;
  onTestFinished(() => proxy.restore());
  const ids = async (client) =>
    [...(await client.all(ops.TtlLoopListDocument)), ...(await client.all(ops.WatcherListDocument))].map(
      ({ id }) => id,
    );
  const expected = await ids(kygraph);
  proxy.inject(
    ({ path }) => path.endsWith('/selfsubjectrulesreviews'),
    (response) => answerJson(response, 201, { status: { incomplete: true } }),
  );
  expect(await ids(await another(proxy.kubeconfig))).toEqual(expected);
  expect(proxy.requests.map(({ path }) => path)).toContain('/apis/authorization.k8s.io/v1/selfsubjectaccessreviews');
});

test('/readyz waits for each first list to sync or fail, while /healthz answers', async () => {
  const { proxy } = world;
  const held = [];
  const fault = proxy.inject(
    ({ path, watch }) => path === '/api/v1/configmaps' && !watch,
    (response) => held.push(response),
  );
  const kygraph = await startKygraph(proxy.kubeconfig, [], { waitUntilReady: false });
  onTestFinished(() => (fault.lift(), kygraph.stop()));
  const statusOf = async (path) => (await fetch(kygraph.url + path)).status;
  await expect.poll(() => held.length).toBe(2);
  expect([await statusOf('/healthz'), await statusOf('/readyz')]).toEqual([200, 503]);
  expect(await kygraph.errorCode(ops.HashDocument, { uid: 'any' })).toBe('NOT_SYNCED');
  for (const response of held) answerJson(response, 500, status(500));
  await expect.poll(() => statusOf('/readyz')).toBe(200);
  expect((await kygraph.loop('hash/configmaps.v1')).cache).toMatchObject({
    state: 'FAILED',
    problem: { code: 'UNREACHABLE' },
  });
});

test("kygraph's own permission is taken away and given back", async () => {
  const { cluster, proxy } = world;
  const user = await cluster.user('revoked');
  const reading = ['list', 'watch'];
  await cluster.grant(user, [rule(reading, ['*'], 'kyverno.io'), rule(reading, ['*'], 'policies.kyverno.io')]);
  const grantMaps = () => cluster.grant(user, [rule(reading, ['configmaps'])]);
  const binding = await grantMaps();
  const kygraph = await another(cluster.kubeconfigFor({ user: { token: user.token }, server: proxy.url }));
  const caches = () =>
    Promise.all(['hash/configmaps.v1', 'ttl/configmaps'].map(async (id) => (await kygraph.loop(id)).cache));
  const hashes = kygraph.subscribe(ops.HashEventsDocument, { filter: { names: ['meanwhile'] } });

  await cluster.delete(binding);
  await expect.poll(async () => (await caches())[1].problem?.message).toBe('kygraph may not list configmaps.');
  proxy.watches('/configmaps').forEach(({ response }) => response.destroy());
  const problem = { code: 'SERVICE_FORBIDDEN', message: expect.stringMatching(/may not (list|watch) configmaps/) };
  await expect.poll(caches).toMatchObject([
    { state: 'STALE', problem },
    { state: 'STALE', problem },
  ]);

  await cluster.apply(configMap('meanwhile'));
  await grantMaps();
  await expect.poll(caches).toMatchObject([{ state: 'SYNCED' }, { state: 'SYNCED' }]);
  expect(hashes.history('meanwhile')).toEqual(['ADDED']);
});

test.each(['tokenFile', 'exec'])('a token from %s is rotated', async (source) => {
  const { cluster, proxy } = world;
  const file = join(cluster.plane.folder, `${source}-token`);
  const plugin = join(cluster.plane.folder, 'plugin');
  writeFileSync(
    plugin,
    `#!/bin/sh\nprintf '{"status":{"token":"%s","expirationTimestamp":"2999-01-01T00:00:00Z"}}' "$(cat ${file})"`,
  );
  chmodSync(plugin, 0o755);
  const [first, second] = [
    await cluster.user(`${source.toLowerCase()}-1`),
    await cluster.user(`${source.toLowerCase()}-2`),
  ];
  for (const user of [first, second])
    await cluster.grant(user, [rule(['list', 'watch'], ['*'], 'kyverno.io'), rule(['list', 'watch'], ['configmaps'])]);
  writeFileSync(file, `${first.token}\n`);
  const user =
    source === 'exec'
      ? { exec: { apiVersion: 'client.authentication.k8s.io/v1', command: plugin } }
      : { tokenFile: file };
  const kygraph = await another(cluster.kubeconfigFor({ user, server: proxy.url }));

  writeFileSync(file, `${second.token}\n`);
  const isOld = ({ headers }) => headers.authorization === `Bearer ${first.token}`;
  const expired = proxy.inject(isOld, (response) => answerJson(response, 401, status(401)));
  proxy
    .watches()
    .filter(isOld)
    .forEach(({ response }) => response.destroy());
  const { metadata } = await cluster.apply(configMap(`after-${source.toLowerCase()}`));
  await expect
    .poll(async () => (await kygraph.send(ops.HashDocument, { uid: metadata.uid })).data.resourceHash)
    .not.toBeNull();
  expect(expired.hits).toBeGreaterThan(0);
  expect(kygraph.output.stderr).not.toContain(first.token);
});
