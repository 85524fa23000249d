import { setTimeout as delay } from 'node:timers/promises';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { labelForInstant } from '../../../src/controllers/ttl/label.js';
import { startCluster } from '../../support/cluster.js';
import { startKygraph } from '../../support/kygraph.js';
import { expiring, hashing, lease, namespace } from '../../support/objects.js';
import * as ops from '../../support/operations.generated.js';
import { startProxy } from '../../support/proxy.js';

const LONG = { timeout: 60_000 };
const OWN_LEASE = { ...lease('kygraph'), metadata: { name: 'kygraph', namespace: 'state' } };
let cluster;
const replicas = [];
const dueAt = new Map();

async function startReplica() {
  const proxy = await startProxy(cluster);
  const replica = {
    ...(await startKygraph(proxy.kubeconfig, ['--reconcile', 'ttl', '--state-namespace', 'state'])),
    proxy,
  };
  replicas.push(replica);
  return replica;
}

/** Two running replicas, the leader first. */
async function pair() {
  const running = () => replicas.filter(({ child }) => child.exitCode === null && child.signalCode === null);
  while (running().length < 2) await startReplica();
  const leads = () => Promise.all(running().map(async (replica) => (await replica.field(ops.ServiceDocument)).leader));
  await expect.poll(async () => (await leads()).filter(Boolean), LONG).toHaveLength(1);
  return (await leads())[0] ? running() : running().reverse();
}

/** Objects that fall due one after another. */
function schedule(prefix, count, gapMs, kind = 'ConfigMap') {
  const objects = Array.from({ length: count }, (_, index) => {
    dueAt.set(`${prefix}-${index}`, Date.now() + 5000 + index * gapMs);
    return { ...expiring(`${prefix}-${index}`, labelForInstant(dueAt.get(`${prefix}-${index}`))), kind };
  });
  return cluster.applyAll(objects);
}
const left = async (objects) => (await Promise.all(objects.map(cluster.exists))).filter(Boolean).length;
/** Those that the API server answered. One that dies with its sender may never have arrived. */
const deletionsBy = ({ proxy }) =>
  proxy.requests
    .filter(({ method, status }) => method === 'DELETE' && status !== undefined)
    .map(({ path, at }) => ({ name: path.split('/').pop(), at }));
/** Gives a way to list the deletions that arrive from now on. One that is already on its way may be answered later. */
function watchDeletions({ proxy: { requests } }) {
  const start = requests.length;
  return () =>
    requests
      .slice(start)
      .filter(({ method }) => method === 'DELETE')
      .map(({ path }) => path);
}
const stopOn = async (replica, id) => (await replica.loop(id)).stop;

beforeAll(async () => {
  cluster = await startCluster();
  await cluster.applyAll([namespace('state'), hashing('maps', 'ConfigMap')]);
});
afterEach(() => {
  const deletions = replicas.flatMap(deletionsBy);
  expect(
    deletions.filter(({ name, at }) => at < dueAt.get(name)),
    'deleted early',
  ).toEqual([]);
  expect(deletions.length, 'deleted twice').toBe(new Set(deletions.map(({ name }) => name)).size);
});
afterAll(async () => {
  await Promise.all(replicas.map((replica) => replica.stop('SIGKILL')));
  for (const { proxy } of replicas) proxy.close();
  await cluster.stop();
});

test('both serve reads and one writes; stops and requeues made on either reach both', async () => {
  const [leader, follower] = await pair();
  const objects = await schedule('plain', 5, 100);
  await expect.poll(() => left(objects)).toBe(0);
  expect(deletionsBy(follower)).toEqual([]);
  expect((await follower.loop('controller/ttl')).writer).toBe('THIS_SERVICE');

  const lists = () =>
    leader.proxy.requests.filter(({ path, watch }) => path === '/apis/kyverno.io/v1/policies' && !watch).length;
  const before = lists();
  await follower.mutate(ops.RequeueLoopsDocument, { ids: ['controller/policy-cache'] });
  await expect.poll(lists).toBe(before + 1);
  await follower.mutate(ops.StopLoopsDocument, { ids: ['hash/configmaps.v1'], reason: 'everywhere' });
  await expect
    .poll(() => leader.loop('hash/configmaps.v1'))
    .toMatchObject({ cache: { state: 'IDLE' }, stop: { reason: 'everywhere' } });
});

test('a leader that is killed is replaced, and its successor honours a stop from before', async () => {
  const [leader, follower] = await pair();
  await follower.mutate(ops.StopLoopsDocument, { ids: ['ttl/secrets'], reason: 'keep them' });
  await expect.poll(async () => (await stopOn(follower, 'ttl/secrets')).acknowledged).toBe(true);
  const kept = await schedule('kept', 2, 0, 'Secret');
  const objects = await schedule('killed', 20, 500);
  await expect.poll(() => left(objects)).toBeLessThan(17);
  await leader.stop('SIGKILL');
  await expect.poll(() => left(objects), LONG).toBe(0);
  expect(await left(kept)).toBe(2);
  expect(await stopOn(await startReplica(), 'ttl/secrets')).toMatchObject({ reason: 'keep them', acknowledged: true });
});

test('a leader that is paused past its term deletes nothing when it wakes', async () => {
  const [leader, follower] = await pair();
  const objects = await schedule('paused', 5, 200);
  await expect.poll(async () => (await leader.field(ops.ExpiryListDocument)).totalCount).toBe(7);
  leader.child.kill('SIGSTOP');
  // When it wakes, it will not have heard of the stop either.
  leader.proxy.watches().forEach((watch) => watch.mute());
  const { node } = await follower.mutate(ops.StopLoopsDocument, { ids: ['controller/ttl'], reason: 'hold' });
  await delay(3000);
  expect([node.stop.acknowledged, (await stopOn(follower, 'controller/ttl')).acknowledged]).toEqual([false, false]);
  await expect.poll(async () => (await stopOn(follower, 'controller/ttl')).acknowledged, LONG).toBe(true);
  await expect.poll(async () => (await follower.field(ops.ServiceDocument)).leader).toBe(true);
  const remaining = await left(objects);
  expect(remaining).toBeGreaterThan(0);

  const deletionsSince = watchDeletions(leader);
  leader.child.kill('SIGCONT');
  await delay(4000);
  expect([await left(objects), deletionsSince(), (await leader.field(ops.ServiceDocument)).leader]).toEqual([
    remaining,
    [],
    false,
  ]);
  leader.proxy.cut();
  leader.proxy.restore();
  await follower.mutate(ops.ResumeLoopsDocument, { ids: ['controller/ttl'] });
  await expect.poll(() => left(objects)).toBe(0);
});

test('a leader that is cut off steps down, and does not write when it is back', async () => {
  const [leader, follower] = await pair();
  const objects = await schedule('cut', 20, 500);
  await expect.poll(() => left(objects)).toBeLessThan(18);
  leader.proxy.cut();
  const deletionsSince = watchDeletions(leader);
  await expect.poll(async () => (await follower.field(ops.ServiceDocument)).leader, LONG).toBe(true);
  expect([(await leader.field(ops.ServiceDocument)).leader, (await leader.loop('controller/ttl')).writer]).toEqual([
    false,
    'UNKNOWN',
  ]);
  leader.proxy.restore();
  await expect.poll(() => left(objects)).toBe(0);
  await expect.poll(async () => (await leader.loop('controller/ttl')).writer).toBe('THIS_SERVICE');
  expect(deletionsSince()).toEqual([]);
});

test('a successor whose watch is down deletes nothing from its old cache', async () => {
  const [leader, follower] = await pair();
  const objects = await schedule('behind', 3, 0);
  const known = async () => (await follower.field(ops.ExpiryListDocument)).nodes.map(({ resource }) => resource.name);
  await expect.poll(known).toEqual(expect.arrayContaining(objects.map(({ metadata }) => metadata.name)));
  const isTtlWatch = ({ watch, path, query }) => watch && path === '/api/v1/configmaps' && query.has('labelSelector');
  const outage = follower.proxy.inject(isTtlWatch, (response) => response.destroy());
  follower.proxy
    .watches()
    .filter(isTtlWatch)
    .forEach(({ response }) => response.destroy());
  await expect.poll(() => left(objects)).toBe(0);
  const before = deletionsBy(follower).length;

  await leader.stop();
  const [secret] = await schedule('current', 1, 0, 'Secret');
  const lastly = await cluster.apply(expiring('lastly', '2001-01-01'));
  await follower.mutate(ops.ResumeLoopsDocument, { ids: ['ttl/secrets'] });
  await expect.poll(() => left([secret])).toBe(0);
  expect(
    deletionsBy(follower)
      .slice(before)
      .filter(({ name }) => name.startsWith('behind')),
  ).toEqual([]);
  outage.lift();
  await expect.poll(() => left([lastly]), LONG).toBe(0);
});

test('a leader gives its Lease up on SIGTERM', async () => {
  const [leader, follower] = await pair();
  const { holderIdentity } = (await cluster.get(OWN_LEASE)).spec;
  expect((await leader.stop()).code).toBe(0);
  expect((await cluster.get(OWN_LEASE)).spec.holderIdentity).not.toBe(holderIdentity);
  await expect.poll(async () => (await follower.field(ops.ServiceDocument)).leader).toBe(true);
});
