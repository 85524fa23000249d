import { expect, onTestFinished, test } from 'vitest';
import { labelForInstant } from '../../../src/controllers/ttl/label.js';
import { inParallel } from '../../support/cluster.js';
import { useKygraph } from '../../support/fixture.js';
import { answerJson } from '../../support/loopback.js';
import { expiring, lease, namespace, TTL } from '../../support/objects.js';
import * as ops from '../../support/operations.generated.js';
import { status } from '../../support/proxy.js';

const RATE = 40;
const PAST = '2020-01-01';
const world = useKygraph({
  proxied: true,
  objects: [namespace('kyverno')],
  flags: () => ['--reconcile', 'ttl', '--delete-rate', `${RATE}`],
});
const isDeletionOf =
  (name) =>
  ({ method, path }) =>
    method === 'DELETE' && path.endsWith(`/${name}`);
const deletions = (name) => world.proxy.requests.filter(isDeletionOf(name));
const gone = (object) => expect.poll(() => world.cluster.exists(object)).toBe(false);
const find = async (name) =>
  (await world.kygraph.all(ops.ExpiryListDocument, { filter: { resource: { names: [name] } } }))[0];
const counted = (counter, within) =>
  world.kygraph.metric(
    `kyverno_ttl_controller_${counter}_total{resource_group="",resource_version="v1",resource_resource="configmaps",resource_namespace="${within}"}`,
  );
const writer = async () => (await world.kygraph.loop('controller/ttl')).writer;
/** Once another overdue object has gone, earlier ones have had their turn. */
const settled = async () => gone(await world.cluster.apply(expiring(`marker-${crypto.randomUUID()}`, PAST)));

test('only the named controller reconciles', async () => {
  await settled();
  const controllers = await world.kygraph.field(ops.ControllersDocument);
  expect(controllers.filter(({ mode }) => mode === 'RECONCILE')).toMatchObject([
    { type: 'TTL', writer: 'THIS_SERVICE' },
  ]);
  expect((await world.kygraph.loop('ttl/pods')).writerCanDelete).toBe(true);
});

test('an object is deleted when its label says and not before, with one Event, log line and count', async () => {
  const { cluster, kygraph } = world;
  const feed = kygraph.subscribe(ops.ExpiryEventsDocument, { filter: { resource: { namespaces: ['timed'] } } });
  const due = Date.now() + 2500;
  const object = await cluster.apply(expiring('timed', labelForInstant(due), { namespace: 'timed' }));
  await gone(object);
  expect(deletions('timed').map(({ at }) => at >= due)).toEqual([true]);
  await expect
    .poll(async () => (await cluster.admin.get('/apis/events.k8s.io/v1/namespaces/timed/events')).items)
    .toMatchObject([
      { type: 'Normal', reason: 'TTLExpired', regarding: { kind: 'ConfigMap', uid: object.metadata.uid } },
    ]);
  expect(await counted('deletedobjects', 'timed')).toBe(1);
  expect(kygraph.logs().filter(({ name }) => name === 'timed')).toMatchObject([{ msg: 'deleted an expired object' }]);
  await expect.poll(() => feed.last('timed').type).toBe('DELETED');
  feed.close();
});

test('nothing is deleted on a doubtful, invalid or distant label, or while it is terminating', async () => {
  const { cluster } = world;
  const labels = ['1.0d', '200000d', '0y0s', 'never', '90d', '9999-01-01'];
  await cluster.applyAll(labels.map((label, index) => expiring(`kept-${index}`, label)));
  const held = await cluster.apply(expiring('kept-held', '1h', { finalizers: ['test.example/hold'] }));
  await cluster.delete(held);
  await cluster.patch(held, { metadata: { labels: { [TTL]: PAST } } });
  await settled();
  expect(world.proxy.requests.filter(({ method, path }) => method === 'DELETE' && path.includes('/kept-'))).toEqual([]);
});

test.each([
  ['Foreground', 'foregroundDeletion'],
  ['Orphan', 'orphan'],
])('the propagation policy %s is honoured', async (policy, finalizer) => {
  const name = policy.toLowerCase();
  const object = await world.cluster.apply(
    expiring(name, PAST, { annotations: { 'cleanup.kyverno.io/propagation-policy': policy } }),
  );
  await expect.poll(async () => (await world.cluster.get(object)).metadata.finalizers).toEqual([finalizer]);
  await settled();
  expect(deletions(name)).toHaveLength(1);
});

test.each([
  ['relabelled', (cluster, object) => cluster.patch(object, { metadata: { labels: { [TTL]: '1h' } } })],
  ['unlabelled', (cluster, object) => cluster.patch(object, { metadata: { labels: null } })],
  ['recreated', (cluster, object) => cluster.delete(object).then(() => cluster.apply(expiring('recreated', '1h')))],
])('an object that is %s at the last moment survives', async (name, change) => {
  const { cluster, proxy } = world;
  let release;
  proxy.inject(isDeletionOf(name), (_, forward) => (release = forward), 1);
  const object = await cluster.apply(expiring(name, PAST));
  await expect.poll(() => release).toBeDefined();
  await change(cluster, object);
  const { response } = release();
  await expect.poll(() => response.writableEnded && response.statusCode).toBe(409);
  await settled();
  expect(await cluster.exists(object)).toBe(true);
  expect(await counted('errors', 'default')).toBeUndefined();
});

test('an object that someone else has just deleted is done with, and is not counted', async () => {
  const { cluster, proxy } = world;
  const object = expiring('raced', PAST, { namespace: 'raced' });
  proxy.inject(isDeletionOf('raced'), (_, forward) => cluster.delete(object).then(forward), 1);
  await gone(await cluster.apply(object));
  await settled();
  expect([
    deletions('raced').length,
    await counted('errors', 'raced'),
    await counted('deletedobjects', 'raced'),
  ]).toEqual([1, undefined, undefined]);
});

test('a failure shows on the object and in the count, holds up no other, and is retried', async () => {
  const fault = world.proxy.inject(isDeletionOf('stubborn'), (response) => answerJson(response, 403, status(403)));
  const object = await world.cluster.apply(expiring('stubborn', PAST, { namespace: 'stubborn' }));
  await expect
    .poll(async () => (await find('stubborn'))?.problem)
    .toEqual({ code: 'SERVICE_FORBIDDEN', message: 'kygraph may not delete configmaps in namespace stubborn.' });
  await settled();
  await expect.poll(() => counted('errors', 'stubborn')).toBeGreaterThan(1);
  fault.lift();
  await gone(object);
  expect(await counted('deletedobjects', 'stubborn')).toBe(1);
});

test('a type whose deletions hang, and Events that hang, hold up no other deletion', async () => {
  const { cluster, proxy } = world;
  const held = [];
  const hold = (_, forward) => held.push(forward);
  const faults = [
    proxy.inject(({ method, path }) => method === 'DELETE' && path.includes('/serviceaccounts/'), hold),
    proxy.inject(({ method, path }) => method === 'POST' && path.endsWith('/events'), hold),
  ];
  const batch = (kind) =>
    cluster.applyAll(
      Array.from({ length: 20 }, (_, index) => ({ ...expiring(`slow-${index}`, PAST, { namespace: 'slow' }), kind })),
    );
  const stuck = await batch('ServiceAccount');
  for (const object of await batch('ConfigMap')) await gone(object);
  expect(faults[0].hits, 'none has yet timed out and made room').toBe(16);
  proxy.restore();
  for (const forward of held) forward();
  for (const object of stuck) await gone(object);
});

test('a stop on either view of Events protects them', async () => {
  const { cluster, kygraph } = world;
  await kygraph.mutate(ops.StopLoopsDocument, { ids: ['ttl/events'], reason: 'test' });
  const event = await cluster.apply({
    ...expiring('noted', PAST),
    kind: 'Event',
    involvedObject: { namespace: 'default' },
  });
  const types = [{ group: 'events.k8s.io', resource: 'events' }];
  await expect
    .poll(() => kygraph.all(ops.ExpiryListDocument, { filter: { resource: { names: ['noted'], types } } }))
    .toHaveLength(1);
  await settled();
  expect(await cluster.exists(event)).toBe(true);
  await kygraph.mutate(ops.ResumeLoopsDocument, { ids: ['ttl/events'] });
  await gone(event);
});

test('a stop is acknowledged only once the write under way has ended', async () => {
  const { cluster, kygraph, proxy } = world;
  let release;
  proxy.inject(isDeletionOf('under-way'), (_, forward) => (release = forward), 1);
  await cluster.apply(expiring('under-way', PAST));
  await expect.poll(() => release).toBeDefined();
  const acknowledged = async (id) => (await kygraph.loop(id)).stop.acknowledged;
  await kygraph.mutate(ops.StopLoopsDocument, { ids: ['ttl/pods'], reason: 'test' });
  await expect.poll(() => acknowledged('ttl/pods')).toBe(true);
  await kygraph.mutate(ops.StopLoopsDocument, { ids: ['ttl/configmaps'], reason: 'test' });
  await gone(await cluster.apply({ ...expiring('other-type', PAST), kind: 'Secret' }));
  expect(await acknowledged('ttl/configmaps')).toBe(false);
  release();
  await expect.poll(() => acknowledged('ttl/configmaps')).toBe(true);
});

test('what fell due during a stop is deleted on resume, no faster than the rate', async () => {
  const { cluster, kygraph, proxy } = world;
  const count = 200;
  await inParallel(count, (index) => cluster.apply(expiring(`many-${index}`, PAST, { namespace: 'many' })));
  await expect
    .poll(async () => (await find(`many-${count - 1}`))?.problem)
    .toEqual({ code: 'DISABLED', message: 'ttl/configmaps is stopped.' });
  const times = () =>
    proxy.requests.filter(({ method, path }) => method === 'DELETE' && path.includes('/many-')).map(({ at }) => at);
  expect(times()).toEqual([]);
  const resumed = Date.now();
  await kygraph.mutate(ops.ResumeLoopsDocument, { ids: ['ttl/configmaps'] });
  await expect.poll(() => counted('deletedobjects', 'many')).toBe(count);
  expect(times()).toHaveLength(count);
  expect(times().at(-1) - resumed).toBeGreaterThan(((count - 2) / RATE) * 1000);
});

test('beside a live Kyverno it stands down, even if its watch of the Leases is silent, and takes over at the lapse', async () => {
  const { cluster, kygraph, proxy } = world;
  const feed = kygraph.subscribe(ops.StatusEventsDocument, { filter: { ids: ['controller/ttl'] } });
  const renew = () => cluster.apply(lease('kyverno-cleanup-controller', { seconds: 8 }));
  const renewing = setInterval(renew, 1000);
  onTestFinished(() => clearInterval(renewing));
  await expect.poll(writer).toBe('KYVERNO');
  const object = await cluster.apply(expiring('kyvernos', PAST));
  const reads = () => proxy.requests.filter(({ path, watch }) => path.endsWith('/kyverno/leases') && !watch).length;
  const before = reads();
  const silent = proxy.watches('/kyverno/leases');
  silent.forEach((watch) => watch.mute());
  await expect.poll(reads).toBeGreaterThan(before + 3);
  expect([deletions('kyvernos'), await writer()]).toEqual([[], 'KYVERNO']);

  clearInterval(renewing);
  await gone(object);
  expect(feed.events.map(({ node }) => node.writer).filter((item, index, all) => item !== all[index - 1])).toEqual([
    'THIS_SERVICE',
    'KYVERNO',
    'THIS_SERVICE',
  ]);
  expect((await cluster.get(lease('kyverno-cleanup-controller'))).spec.holderIdentity).toBe('kyverno-pod');
});
