import { setTimeout as delay } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { useKygraph } from '../../support/fixture.js';
import { startKygraph } from '../../support/kygraph.js';
import { answerJson, listen } from '../../support/loopback.js';
import { configMap, entry, lease, namespace } from '../../support/objects.js';
import { status } from '../../support/proxy.js';
import { hasShared, shared } from '../../support/shared.js';

let service;
let answer = 200;
let calls = 0;
beforeAll(async () => {
  service = await listen((_, response) => answerJson(response, answer, ++calls));
});
afterAll(() => service.close());

const flags = () => ['--reconcile', 'global-context', '--allow-service', service.url];
const crds = hasShared ? [shared('conformance/crds/kyverno/kyverno.io_globalcontextentries.yaml')] : undefined;
const world = useKygraph({ proxied: true, objects: [namespace('kyverno')], flags, crds });

const READY = { type: 'Ready', status: 'True', reason: 'Succeeded', message: 'CacheSyncSuccess' };
const NOT_READY = { type: 'Ready', status: 'False', reason: 'Failed', message: 'CacheSyncFailure' };
const statusOf = async (name) => (await world.cluster.get(entry(name))).status;
const watching = (name, resource = 'configmaps') =>
  entry(name, { kubernetesResource: { version: 'v1', resource, namespace: 'default' } });
const writesTo = (name) =>
  world.proxy.requests.filter(({ method, path }) => method === 'PATCH' && path.endsWith(`/${name}/status`)).length;
const warnings = async (name) =>
  (await world.cluster.admin.get('/apis/events.k8s.io/v1/namespaces/default/events')).items.filter(
    ({ regarding }) => regarding.name === name,
  );

test("an entry's condition and events follow its source as it fails and recovers, without repeats", async () => {
  await world.cluster.apply(
    entry('polled', { apiCall: { service: { url: service.url }, refreshInterval: '200ms', retryLimit: 1 } }),
  );
  await expect
    .poll(() => statusOf('polled'))
    .toMatchObject({ conditions: [READY], lastRefreshTime: expect.any(String) });
  const first = await statusOf('polled');
  await expect.poll(async () => (await statusOf('polled')).lastRefreshTime).not.toBe(first.lastRefreshTime);
  expect((await statusOf('polled')).conditions).toEqual(first.conditions);

  answer = 500;
  await expect.poll(() => statusOf('polled')).toMatchObject({ conditions: [NOT_READY] });
  const [writes, seen] = [writesTo('polled'), calls];
  await expect.poll(() => calls).toBeGreaterThan(seen + 8);
  await world.kygraph.stop();
  world.kygraph = await startKygraph(world.proxy.kubeconfig, flags());
  await world.cluster.apply(watching('after-restart'));
  await expect.poll(() => statusOf('after-restart')).toMatchObject({ conditions: [READY] });
  expect(writesTo('polled')).toBe(writes);
  expect(await warnings('polled')).toMatchObject([
    {
      type: 'Warning',
      reason: 'PolicyError',
      action: 'Retrying',
      reportingController: 'globalcontext-controller',
      note: expect.stringContaining('500'),
    },
  ]);

  answer = 200;
  await expect.poll(() => statusOf('polled')).toMatchObject({ conditions: [READY] });
  answer = 500;
  await expect.poll(() => warnings('polled')).toHaveLength(2);
});

async function readyEntry(name) {
  const object = await world.cluster.apply(watching(name));
  await expect.poll(() => statusOf(name)).toMatchObject({ conditions: [READY], lastRefreshTime: expect.any(String) });
  return object;
}

test('a watched entry is written once, however its objects change', async () => {
  await readyEntry('watched');
  // The time is kept in whole seconds, so a change within the same second would prove nothing.
  const writtenAt = Date.parse((await statusOf('watched')).lastRefreshTime);
  await expect.poll(Date.now).toBeGreaterThan(writtenAt + 1000);
  await world.cluster.apply(configMap('a-change'));
  // The queue is in order of arrival, so a later entry's write shows that this one's turn has passed.
  await readyEntry('later');
  expect(writesTo('watched')).toBe(1);
});

test('a write that conflicts is tried again', async () => {
  world.proxy.inject(
    ({ path }) => path.endsWith('/conflicted/status'),
    (response) => answerJson(response, 409, status(409)),
    1,
  );
  await readyEntry('conflicted');
  expect(writesTo('conflicted')).toBe(2);
});

test("a wrong status is put right, and others' conditions are kept", async () => {
  const object = await readyEntry('overwritten');
  const other = {
    type: 'Other',
    status: 'True',
    reason: 'Kept',
    message: '',
    lastTransitionTime: '2026-01-01T00:00:00Z',
  };
  await world.cluster.patch(object, { status: { conditions: [other] } }, 'status');
  await expect.poll(() => statusOf('overwritten')).toMatchObject({ conditions: [other, READY] });
});

test('an entry that never loads is not ready, and has no refresh time', async () => {
  await world.cluster.apply(watching('unserved', 'nothings'));
  await expect.poll(() => statusOf('unserved')).toEqual({ conditions: [expect.objectContaining(NOT_READY)] });
  await expect.poll(() => warnings('unserved')).toHaveLength(1);
});

test("status is left alone while Kyverno's admission Lease is renewed", async () => {
  const { cluster, kygraph } = world;
  await cluster.apply(lease('kyverno'));
  await expect.poll(async () => (await kygraph.loop('controller/global-context')).writer).toBe('KYVERNO');
  await cluster.apply(watching('kyvernos'));
  await expect.poll(async () => (await kygraph.loop('context/kyvernos'))?.cache.state).toBe('SYNCED');
  await delay(4000);
  expect(writesTo('kyvernos')).toBe(0);
  await cluster.apply(lease('kyverno', { seconds: 1 }));
  await expect.poll(() => statusOf('kyvernos')).toMatchObject({ conditions: [READY] });
});
