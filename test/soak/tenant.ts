// One tenant does every careless thing at once, under a 512 MiB heap. Another must be served throughout.
import assert from 'node:assert/strict';
import { setTimeout as delay } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { percentile, startWorker, usageOf, withCleanup } from '../../bench/measure.js';
import { carelessActs, createTenant } from '../support/careless-tenant.js';
import { startCluster } from '../support/cluster.js';
import { assertFlat, HEAP_PROBE, heapMiB } from '../support/heap.js';
import { startKygraph } from '../support/kygraph.js';
import { populate, untilQuiet, WRITER_FLAGS } from '../support/shared-cluster.js';

const SAMPLES = 20;
/** Not a measure of speed: past this, the other tenant was not served. */
const PATIENCE_MS = 10_000;

const { values } = parseArgs({ strict: false, options: { seconds: { type: 'string', default: '600' } } });

await withCleanup(async (keep) => {
  const cluster = await keep(startCluster());
  const { server, caFile, token } = cluster.plane;
  const { tenant, bystander, others } = await populate(cluster, 100);
  const nodeFlags = [...HEAP_PROBE, '--max-old-space-size=512'];
  const kygraph = await keep(startKygraph(cluster.kubeconfig, WRITER_FLAGS, { nodeFlags }));
  await untilQuiet(kygraph, token);
  const other = await keep(
    startWorker('bystander', kygraph.url, bystander.token, server, caFile, token, bystander.namespace),
  );

  // Each act has a namespace of its own, since they name their objects alike.
  const actsOf = (own) => carelessActs({ cluster, url: kygraph.url, tenant: own, others });
  const acts = [];
  for (const [index, name] of Object.keys(actsOf(tenant)).entries())
    acts.push(actsOf(await createTenant(cluster, `careless-${index}`))[name]);

  const heaps = [];
  for (let sample = 1; sample <= SAMPLES; sample++) {
    const observed = other.ask('observe', (Number(values.seconds) * 1000) / SAMPLES);
    await Promise.all(acts.map((act) => act(observed)));
    const taken = await observed;
    // What open subscriptions hold is bounded, and swings by more than a leak would show.
    while ((await kygraph.metric('kygraph_sockets')) + (await kygraph.metric('kygraph_subscribers')) > 0)
      await delay(100);
    await untilQuiet(kygraph, token);
    heaps.push(await heapMiB(kygraph));
    const longest = Object.entries(taken).map(([probe, ms]) => [probe, Math.round(percentile(ms, 1))]);
    console.log(
      `${sample}/${SAMPLES}: heap ${heaps.at(-1).toFixed(1)} MiB, longest ms ${JSON.stringify(Object.fromEntries(longest))}`,
    );
    for (const [probe, ms] of longest) assert.ok(ms < PATIENCE_MS, `the other tenant's ${probe} took ${ms} ms`);
  }
  assert.deepEqual(kygraph.logs(), []);
  console.log(
    `The other tenant was served throughout. Peak RSS was ${Math.round(usageOf(kygraph.child).peakMiB)} MiB.`,
  );
  assertFlat(heaps);
});
