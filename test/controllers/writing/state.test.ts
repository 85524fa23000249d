import { describe, expect, onTestFinished, test } from 'vitest';
import { decodeState, encodeState } from '../../../src/controllers/writing/state-format.js';
import stateV1 from '../../fixtures/state-v1.json' with { type: 'json' };
import { useKygraph } from '../../support/fixture.js';
import { startKygraph } from '../../support/kygraph.js';
import { answerJson } from '../../support/loopback.js';
import { configMap, entry, expiring, namespace } from '../../support/objects.js';
import * as ops from '../../support/operations.generated.js';
import { startProxy, status } from '../../support/proxy.js';

const overdue = expiring('overdue', '2020-01-01');
const world = useKygraph({ objects: [stateV1, overdue], flags: () => ['--reconcile', 'ttl'] });
const secret = (name) => ({ ...expiring(name, '2020-01-01'), kind: 'Secret' });
const stored = async () => (await world.cluster.get(stateV1)).data;

test('format version 1 opens whole, and is written back the same', () => {
  expect(encodeState(decodeState(stateV1.data).records.values())).toEqual(stateV1.data);
});

test("the longest ID that a loop can have fits in a ConfigMap's key", async () => {
  const id = `context/${'n'.repeat(253)}`;
  const data = encodeState([{ id, requeue: { token: 'a', requestedAt: 0 } }]);
  expect([...decodeState((await world.cluster.apply(configMap('long', { data }))).data).records.keys()]).toEqual([id]);
});

test('stored stops are in force before the first write', async () => {
  const { cluster, kygraph } = world;
  const stop = {
    requestedAt: '2026-12-25T10:30:00Z',
    requestedBy: 'system:serviceaccount:ops:on-call',
    reason: 'Labels are wrong',
    acknowledged: true,
  };
  expect((await kygraph.loop('ttl/configmaps')).stop).toMatchObject(stop);
  await expect.poll(async () => (await kygraph.loop('controller/global-context')).stop.acknowledged).toBe(true);
  const other = await cluster.apply(secret('other'));
  await expect.poll(() => cluster.exists(other)).toBe(false);
  expect(await cluster.exists(overdue)).toBe(true);
});

test('a mutation of many loops stores them all, and a dry run stores nothing', async () => {
  const { kygraph } = world;
  const ids = (await kygraph.all(ops.TtlLoopListDocument)).map(({ id }) => id).filter((id) => id.includes('.k8s.io'));
  const before = await stored();
  await kygraph.field(ops.StopLoopsDocument, { input: { ids, reason: 'many', dryRun: true } });
  expect(await stored()).toEqual(before);
  const { results } = await kygraph.field(ops.StopLoopsDocument, { input: { ids, reason: 'many' } });
  expect(results.map(({ outcome, node }) => [outcome, node.stop.reason])).toEqual(ids.map(() => ['ACCEPTED', 'many']));
  expect([...decodeState(await stored()).records.keys()]).toEqual(expect.arrayContaining([...ids, 'ttl/configmaps']));
});

describe('a stop that leaves the ConfigMap without a resume', () => {
  const storedStop = async () => decodeState(await stored().catch(() => ({}))).records.get('ttl/configmaps')?.stop;
  const warnings = ({ logs }) => logs().filter(({ level, loop }) => level === 'warn' && loop === 'ttl/configmaps');

  test.each([
    ['deleted', (cluster) => cluster.delete(stateV1)],
    ['emptied', (cluster) => cluster.patch(stateV1, { data: null })],
    ['replaced', (cluster) => cluster.apply({ ...stateV1, data: { version: '1' } })],
    ['edited', (cluster) => cluster.patch(stateV1, { data: { ttl_configmaps: '{"id":"ttl/configmaps"}' } })],
  ])('holds, is logged and is stored again when that is %s', async (name, change) => {
    const { cluster, kygraph } = world;
    const [stop, warned] = [await storedStop(), warnings(kygraph).length];
    await change(cluster);
    await expect.poll(storedStop).toEqual(stop);
    await expect.poll(() => warnings(kygraph).length).toBe(warned + 1);
    const witness = await cluster.apply(secret(name));
    await expect.poll(() => cluster.exists(witness)).toBe(false);
    expect(await cluster.exists(overdue)).toBe(true);
  });

  test('is a problem for as long as it cannot be stored again, and can then be resumed', async () => {
    const { cluster } = world;
    await cluster.apply(namespace('elsewhere'));
    const proxy = await startProxy(cluster);
    const kygraph = await startKygraph(proxy.kubeconfig, ['--state-namespace', 'elsewhere']);
    onTestFinished(() => kygraph.stop().then(proxy.close));
    const ids = ['ttl/pods'];
    await kygraph.mutate(ops.StopLoopsDocument, { ids, reason: 'kept' });
    const refusal = proxy.inject(
      ({ method, path }) => method === 'POST' && path.endsWith('/configmaps'),
      (response) => answerJson(response, 403, status(403)),
    );
    await cluster.delete(configMap('kygraph-state', { namespace: 'elsewhere' }));
    const problem = async () => (await kygraph.loop('controller/ttl')).cache.problem?.message ?? '';
    await expect.poll(problem).toMatch(/cannot be stored again. kygraph may not create/);
    expect((await kygraph.loop(ids[0])).stop.reason).toBe('kept');
    refusal.lift();
    await expect.poll(problem).toBe('');
    expect((await kygraph.mutate(ops.ResumeLoopsDocument, { ids })).node.stop).toBeNull();
  });
});

test.each([
  ['newer', { version: '2', ttl_pods: 'who knows' }, 'UNSUPPORTED'],
  ['unversioned', { ttl_pods: '{"id":"ttl/pods"}' }, 'INVALID_SPEC'],
  ['damaged', { version: '1', ttl_pods: '{"id":"ttl/pods","stop":true}' }, 'INVALID_SPEC'],
])('a %s ConfigMap halts writes with a named problem, and is not overwritten', async (name, data, code) => {
  const { cluster, kygraph } = world;
  await cluster.apply({ ...stateV1, data });
  const problem = { code, message: expect.stringContaining('kyverno/kygraph-state') };
  await expect.poll(() => kygraph.loop('controller/ttl')).toMatchObject({ writer: 'NONE', cache: { problem } });
  const object = await cluster.apply(secret(name));
  const find = async () =>
    (await kygraph.all(ops.ExpiryListDocument, { filter: { resource: { names: [name] } } }))[0]?.problem;
  await expect.poll(find).toEqual(problem);
  for (const dryRun of [true, false]) {
    expect(await kygraph.mutate(ops.StopLoopsDocument, { ids: ['ttl/nodes'], reason: 'a', dryRun })).toMatchObject({
      outcome: 'REJECTED',
      error: { code: 'UNAVAILABLE' },
    });
  }
  expect([await stored(), await cluster.exists(object)]).toEqual([data, true]);

  await cluster.apply(stateV1);
  await expect.poll(() => cluster.exists(object)).toBe(false);
  expect(await cluster.exists(overdue)).toBe(true);
});

test('a state namespace that does not exist is named, and used once it does', async () => {
  const { cluster } = world;
  const kygraph = await startKygraph(cluster.kubeconfig, [
    '--reconcile',
    'global-context',
    '--state-namespace',
    'later',
  ]);
  onTestFinished(() => kygraph.stop());
  const controller = () => kygraph.loop('controller/global-context');
  await expect.poll(async () => (await controller()).cache.problem?.message).toMatch(/namespace later.*does not exist/);
  expect((await kygraph.mutate(ops.StopLoopsDocument, { ids: ['ttl/pods'], reason: 'a' })).error.message).toContain(
    'later',
  );
  await cluster.apply(namespace('later'));
  await expect.poll(controller).toMatchObject({ writer: 'THIS_SERVICE', cache: { problem: null } });
});

test('a replica that starts late, or whose watch is silent, goes by what is stored', async () => {
  const { cluster, kygraph } = world;
  const ids = ['context/stopped'];
  await kygraph.mutate(ops.ResumeLoopsDocument, { ids: ['controller/global-context'] });
  await cluster.apply(entry('stopped', { apiCall: { urlPath: '/version' } }));
  await expect
    .poll(async () => (await kygraph.mutate(ops.StopLoopsDocument, { ids, reason: 'first' })).outcome)
    .toBe('ACCEPTED');

  const proxy = await startProxy(cluster);
  proxy.inject(
    ({ path }) => path.endsWith('/kyverno/configmaps'),
    (_, forward) => setTimeout(forward, 2000),
    1,
  );
  const other = await startKygraph(proxy.kubeconfig, ['--state-namespace', 'kyverno']);
  onTestFinished(() => other.stop().then(proxy.close));
  expect(proxy.requests.filter(({ path }) => path === '/version')).toEqual([]);

  proxy.watches('/kyverno/configmaps').forEach((watch) => watch.mute());
  await kygraph.mutate(ops.ResumeLoopsDocument, { ids });
  expect((await other.mutate(ops.StopLoopsDocument, { ids, reason: 'second' })).outcome).toBe('ACCEPTED');
  await expect.poll(async () => (await kygraph.loop(ids[0])).stop?.reason).toBe('second');
});

test("the sandbox's loader replaces an object that others are writing too", async () => {
  const write = (value) => world.cluster.apply(configMap('contended', { data: { value } }));
  const values = ['a', 'b', 'c', 'd', 'e', 'f'];
  expect((await Promise.all(values.map(write))).map(({ data }) => data.value)).toEqual(values);
});
