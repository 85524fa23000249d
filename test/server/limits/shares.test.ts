import { once } from 'node:events';
import net from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { MAX_IDLE_CONNECTIONS } from '../../../src/server/limits/idle-connections.js';
import { createTenant, FILTERED, FILTERED_FEED, namesFilter, openSocket } from '../../support/careless-tenant.js';
import { inParallel } from '../../support/cluster.js';
import { useKygraph } from '../../support/fixture.js';
import { HEAP_PROBE, heapMiB } from '../../support/heap.js';
import { startKygraph } from '../../support/kygraph.js';
import { hashing } from '../../support/objects.js';
import * as ops from '../../support/operations.generated.js';

const world = useKygraph({
  objects: [hashing('maps', 'ConfigMap')],
  flags: () => ['--auth', 'token', '--max-sockets', '8'],
  async prepare(world) {
    world.careless = await createTenant(world.cluster, 'careless');
    world.other = await createTenant(world.cluster, 'other');
  },
});
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const send = (query, variables?) => world.kygraph.as(world.careless.token).send(query, variables);
const withFilter = (fields) => `query($filter: ResourceFilter) { ${fields} }`;

async function open(token?) {
  const socket = await openSocket(world.kygraph.url, token);
  onTestFinished(async () => {
    socket.terminate();
    await socket.closed;
  });
  return socket;
}
const untilNoSockets = () => expect.poll(() => world.kygraph.metric('kygraph_sockets')).toBe(0);

/** Subscribes until it is refused, and gives the count before that and the refusal. */
async function fillWithSubscriptions(socket) {
  for (let id = 0; ; id++) {
    socket.send(
      JSON.stringify({
        id: `${id}`,
        type: 'subscribe',
        payload: { query: FILTERED_FEED, variables: namesFilter(15_000, `n${id}-`) },
      }),
    );
    const { payload } = JSON.parse((await once(socket, 'message'))[0]);
    if (!payload.data) return { count: id, error: (payload.errors ?? payload)[0] };
  }
}

test.for([
  ['lines', `${'\n'.repeat(500_000)}{ bad }`, undefined, /10000 lines/],
  ['names in a filter', withFilter(FILTERED), namesFilter(100_000), /20000 values/],
  [
    'unknown keys in a filter',
    withFilter(FILTERED),
    { filter: Object.fromEntries(times(80_000, (index) => [`k${index}`, 1])) },
    /20000 values/,
  ],
  [
    'uses of one large filter',
    withFilter(times(100, (index) => `a${index}: ${FILTERED}`).join(' ')),
    namesFilter(15_000),
    /could resolve/,
  ],
])('too many %s are refused with one short error', async ([, query, variables, message]) => {
  expect((await send(query, variables)).errors).toEqual([
    { message: expect.stringMatching(message), extensions: { code: 'TOO_LARGE' } },
  ]);
});

test('a filter of 15,000 names is answered', async () => {
  expect((await send(withFilter(FILTERED), namesFilter(15_000))).data).toEqual({ resourceHashes: { synced: true } });
});

test('a large bad variable gives one error, which quotes little of it and says what is wrong', async () => {
  const { errors } = await send(withFilter(FILTERED), {
    filter: Object.fromEntries(times(10_000, (index) => [`k${index}`, 1])),
  });
  expect(errors).toMatchObject([
    { message: expect.stringContaining('Field "k0" is not defined'), extensions: { code: 'BAD_USER_INPUT' } },
  ]);
  expect(errors[0].message.length).toBeLessThan(1100);
});

test('an error says its line, unless the document is large', async () => {
  expect((await send('\n{ bad }')).errors[0].locations).toEqual([{ line: 2, column: 3 }]);
  expect((await send(`${'\n'.repeat(5000)}{ bad }`)).errors[0]).not.toHaveProperty('locations');
});

test('large documents are remembered only up to a size', async () => {
  const kygraph = await startKygraph(world.cluster.kubeconfig, [], { nodeFlags: HEAP_PROBE });
  onTestFinished(() => kygraph.stop());
  const before = await heapMiB(kygraph);
  const comments = `\n#${'-'.repeat(100)}`.repeat(9000);
  for (let index = 0; index < 100; index++) await kygraph.query(`{ a${index}: __typename }${comments}`);
  expect((await heapMiB(kygraph)) - before).toBeLessThan(48);
});

test("one caller's subscriptions get a share of memory, which comes back when they end", async () => {
  const first = await open(world.careless.token);
  const { count, error } = await fillWithSubscriptions(first);
  expect(count).toBeGreaterThan(10);
  expect(error).toMatchObject({
    message: expect.stringContaining('your share of memory'),
    extensions: { code: 'RATE_LIMITED' },
  });
  expect(
    (await world.kygraph.as(world.other.token).send(withFilter(FILTERED), namesFilter(15_000))).errors,
  ).toBeUndefined();
  first.terminate();
  await untilNoSockets();
  expect((await fillWithSubscriptions(await open(world.careless.token))).count).toBe(count);
});

test("a namespace's service accounts together get half of the sockets", async () => {
  await untilNoSockets();
  for (let index = 0; index < 4; index++) await open(world.careless.token);
  const sibling = await world.cluster.user('sibling', 'careless');
  expect(await (await open(sibling.token)).closed).toBe(1013);
  await open(world.other.token);
  expect(await world.kygraph.metric('kygraph_sockets')).toBe(5);
});

test('sockets with no token do not count against those with one', async () => {
  await untilNoSockets();
  await Promise.all(times(20, () => open()));
  await open(world.other.token);
  expect(await world.kygraph.metric('kygraph_sockets')).toBe(1);
});

test('a socket with no token may not send a large message, finished or not', async () => {
  const socket = await open();
  socket.send(Buffer.alloc(40_000), { fin: false });
  expect(await socket.closed).toBe(1009);
});

test('the oldest silent connection makes way for a new one', async () => {
  const { hostname: host, port } = new URL(world.kygraph.url);
  const sockets = [];
  onTestFinished(() => sockets.forEach((socket) => socket.destroy()));
  await inParallel(
    MAX_IDLE_CONNECTIONS + 1,
    (index) => once((sockets[index] = net.connect({ host, port }).resume()), 'connect'),
    1,
  );
  await expect.poll(() => sockets[0].destroyed).toBe(true);
  expect(sockets.at(-1).destroyed).toBe(false);
  expect(await world.kygraph.as(world.other.token).errorCode(ops.ServiceDocument)).toBeUndefined();
});

test('a close reason is whole if it fits in the frame, and cut at a character if not', async () => {
  const reasonFor = async (id) => {
    const socket = await open(world.other.token);
    for (let sent = 0; sent < 2; sent++)
      socket.send(JSON.stringify({ id, type: 'subscribe', payload: { query: FILTERED_FEED } }));
    return String((await once(socket, 'close'))[1]);
  };
  await untilNoSockets();
  expect(await reasonFor('a-rather-long-id')).toBe('Subscriber for a-rather-long-id already exists');
  expect(await reasonFor('€'.repeat(100))).toBe(`Subscriber for ${'€'.repeat(36)}`);
});
