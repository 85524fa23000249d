import { setTimeout as delay } from 'node:timers/promises';
import { smallPolicy } from '../../test/support/careless-tenant.js';
import { inParallel, startCluster } from '../../test/support/cluster.js';
import { HEAP_PROBE, heapMiB } from '../../test/support/heap.js';
import { startKygraph } from '../../test/support/kygraph.js';
import { populate, untilQuiet, WRITER_FLAGS } from '../../test/support/shared-cluster.js';
import { alternate, report, usageOf, withCleanup } from '../measure.js';

const OUTPUTS = { query: { fieldSelector: 'metadata.name=made-one' } };
const WARM_UP = 20;

export async function manyPolicies({ tiny, rounds, size }, keep) {
  const count = size ?? (tiny ? 20 : 500);
  const cluster = await keep(startCluster());
  const { admin, plane } = cluster;
  const { others } = await populate(cluster, count + WARM_UP);
  const untilOutputs = async (wanted) => {
    while ((await admin.get('/api/v1/configmaps', OUTPUTS)).items.length !== wanted) await delay(200);
  };
  const apply = (namespaces) =>
    inParallel(namespaces.length, (index) => cluster.apply(smallPolicy(namespaces[index])), 4);

  // A few policies come first, so that what only the first one costs is not counted.
  const costOf = (policies) => () =>
    withCleanup(async (keep) => {
      const kygraph = await keep(startKygraph(cluster.kubeconfig, WRITER_FLAGS, { nodeFlags: HEAP_PROBE }));
      const namespaces = others.slice(0, WARM_UP + policies);
      await apply(namespaces.slice(0, WARM_UP));
      await untilOutputs(WARM_UP);
      await untilQuiet(kygraph, plane.token);
      const before = { heap: await heapMiB(kygraph), ...usageOf(kygraph.child), at: performance.now() };
      await apply(namespaces.slice(WARM_UP));
      await untilOutputs(namespaces.length);
      const wallSeconds = (performance.now() - before.at) / 1000;
      await untilQuiet(kygraph, plane.token);
      const cpuMs = (1000 * (usageOf(kygraph.child).cpuSeconds - before.cpuSeconds)) / policies;
      const heapKiB = (1024 * ((await heapMiB(kygraph)) - before.heap)) / policies;
      await inParallel(namespaces.length, (index) => cluster.delete(smallPolicy(namespaces[index])));
      await untilOutputs(0);
      await untilQuiet(kygraph, plane.token);
      return { wallSeconds, cpuMs, heapKiB };
    });
  const results = await alternate(rounds, { few: costOf(count / 10), many: costOf(count) });

  console.log(`${count} namespaces each get one small synchronised Policy, against ${count / 10}\n`);
  report(results, {
    'CPU time a policy, against fewer': ({ many, few }) => many.cpuMs / few.cpuMs,
    'Heap a policy, against fewer': ({ many, few }) => many.heapKiB / few.heapKiB,
    'CPU time a policy, ms': ({ many }) => many.cpuMs,
    'Heap a policy, KiB': ({ many }) => many.heapKiB,
    'Seconds until every output is there': ({ many }) => many.wallSeconds,
  });
}
