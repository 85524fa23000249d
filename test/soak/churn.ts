// Churn, faults and 200 subscribers that come and go. It must end with equal caches and a flat heap.
import assert from 'node:assert/strict';
import { setTimeout as delay } from 'node:timers/promises';
import { isDeepStrictEqual, parseArgs } from 'node:util';
import { chaos, seeded } from '../support/chaos.js';
import { clientFor } from '../support/client.js';
import { startCluster } from '../support/cluster.js';
import { assertFlat, HEAP_PROBE, heapMiB } from '../support/heap.js';
import { startKygraph } from '../support/kygraph.js';
import { hashing } from '../support/objects.js';
import { startProxy } from '../support/proxy.js';
import { clusterState, queriedState, subscribeToState } from '../support/truth.js';

/** Each has four subscriptions, and a socket or four streams of its own. */
const CLIENTS = 200;
const SAMPLES = 20;

const { values } = parseArgs({
  allowPositionals: true,
  options: { seconds: { type: 'string', default: '600' }, seed: { type: 'string', default: '1' } },
});
const random = seeded(Number(values.seed));

async function eventually(what, actual, expected) {
  const deadline = Date.now() + 90_000;
  while (!isDeepStrictEqual(await actual(), expected) && Date.now() < deadline) await delay(200);
  assert.deepEqual(await actual(), expected, `${what} is not as expected`);
}

const cluster = await startCluster();
await cluster.apply(hashing('maps', 'ConfigMap'));
const proxy = await startProxy(cluster);
const running = await startKygraph(proxy.kubeconfig, ['--auth', 'token', '--log-level', 'error'], {
  nodeFlags: HEAP_PROBE,
});
const kygraph = { ...running, ...running.as(cluster.plane.token) };
const counts = { writes: 0, faults: 0, orders: 0, outages: 0, clients: 0 };

function connect() {
  const client = clientFor(kygraph.url, cluster.plane.token);
  const subscriber = subscribeToState(client, counts.clients++ % 4 ? 'ws' : 'sse');
  return { ...subscriber, leave: () => (subscriber.close(), client.close()) };
}

try {
  const { write, fault, order, calm } = chaos({ cluster, proxy, kygraph }, random, { names: 30 });
  const clients = [];
  while (clients.length < CLIENTS) {
    clients.push(connect());
    await delay(10);
  }
  const heaps = [];
  for (let sample = 1; sample <= SAMPLES; sample++) {
    for (const end = Date.now() + (Number(values.seconds) * 1000) / SAMPLES; Date.now() < end; await delay(40)) {
      const roll = random.below(100);
      if (roll < 70) await write().then(() => counts.writes++);
      else if (roll < 73) counts.faults += (fault(), 1);
      else if (roll < 75) await order().then(() => counts.orders++);
      else if (roll < 85) {
        const index = random.below(CLIENTS);
        clients[index].leave();
        clients[index] = connect();
      }
    }
    if (sample % 5 === 3) {
      proxy.cut();
      counts.outages++;
      await delay(3000);
      proxy.restore();
      await eventually(
        'the answer after an outage',
        async () => (await kygraph.send('{ ttlControllers { synced } }')).data,
        { ttlControllers: { synced: true } },
      );
    }
    heaps.push(await heapMiB(kygraph));
    console.log(`${sample}/${SAMPLES}: heap ${heaps.at(-1).toFixed(1)} MiB, ${JSON.stringify(counts)}`);
  }

  await calm();
  const expected = await clusterState(cluster);
  await eventually('the cache', () => queriedState(kygraph), expected);
  for (const client of clients) {
    await eventually("a subscriber's copy", () => [client.synced(), client.state(), client.faults()], [
      true,
      expected,
      [],
    ]);
  }
  for (const client of clients) client.leave();
  await eventually(
    'the count of subscribers and sockets',
    async () => [await kygraph.metric('kygraph_subscribers'), await kygraph.metric('kygraph_sockets')],
    [0, 0],
  );
  assert.deepEqual(
    kygraph.logs().filter(({ level }) => level === 'error'),
    [],
  );

  console.log(`The caches and all ${CLIENTS} subscribers equal the cluster.`);
  assertFlat(heaps);
} finally {
  await kygraph.stop();
  proxy.close();
  await cluster.stop();
}
