import assert from 'node:assert/strict';
import { setTimeout as delay } from 'node:timers/promises';
import { aggregate, startKyvernoCluster } from '../../test/kyverno/support.js';
import { generating } from '../../test/support/background.js';
import { inParallel, startCluster } from '../../test/support/cluster.js';
import { startKygraph } from '../../test/support/kygraph.js';
import { expiring, namespace, rule, TTL } from '../../test/support/objects.js';
import * as ops from '../../test/support/operations.generated.js';
import { alternate, report, usageOf, withCleanup } from '../measure.js';

/** Kyverno's documented ways to go faster: no client-side rate limit to speak of, and more workers. */
const NO_THROTTLE = ['--clientRateLimitQPS=5000', '--clientRateLimitBurst=5000'];
const TUNED = { background: [...NO_THROTTLE, '--genWorkers=50'], cleanup: NO_THROTTLE };
const POLL_MS = 200;

/** Each gives a cluster of its own, and the one process that does the work there. */
const kyverno = (name, flags) => async (keep) => {
  const cluster = await keep(startKyvernoCluster({ controllers: [], flags: { [name]: flags } }));
  await aggregate(cluster, 'maps', [rule(['*'], ['configmaps'])], [`rbac.kyverno.io/aggregate-to-${name}-controller`]);
  const start = () => cluster.kyverno[name].start().then(() => cluster.kyverno[name]);
  return { cluster, start };
};

const kygraph = (flags) => async (keep) => {
  const cluster = await keep(startCluster());
  await cluster.apply(namespace('kyverno'));
  const start = async () => {
    const running = await keep(startKygraph(cluster.kubeconfig, flags));
    while (!(await running.field(ops.ServiceDocument)).leader) await delay(50);
    return running.child;
  };
  return { cluster, start };
};

async function countOf({ admin }, query) {
  const accept = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1';
  return (await admin.get('/api/v1/configmaps', { query, headers: { accept } })).items?.length ?? 0;
}

async function measured(process, work) {
  const [before, start] = [usageOf(process), performance.now()];
  await work();
  const { cpuSeconds, peakMiB } = usageOf(process);
  return { wallSeconds: (performance.now() - start) / 1000, cpuSeconds: cpuSeconds - before.cpuSeconds, peakMiB };
}

/** From the policy's creation until the last output is there. */
async function generate({ cluster, start }, count) {
  await inParallel(count, (index) => cluster.admin.create('/api/v1/namespaces', namespace(`team-${index}`)));
  const process = await start();
  await delay(5000);
  return measured(process, async () => {
    const match = { any: [{ resources: { kinds: ['Namespace'], names: ['team-*'] } }] };
    await cluster.apply(generating('made', { match, generate: { generateExisting: true, synchronize: true } }));
    for (let made = 0; made < count; await delay(made < count * 0.9 ? 5 * POLL_MS : POLL_MS)) {
      made = await countOf(cluster, { fieldSelector: 'metadata.name=made' });
      if (made >= count) break;
    }
  });
}

/** From the moment that all expire until the last is gone. */
async function expire({ cluster, start }, count) {
  // The cleanup controller begins to watch a type only a minute after it starts.
  const dueAt = Math.ceil(Date.now() / 1000 + 90) * 1000;
  const label = new Date(dueAt).toISOString().replace(/:|\.000/g, '');
  await inParallel(count, (index) =>
    cluster.admin.create('/api/v1/namespaces/default/configmaps', expiring(`old-${index}`, label)),
  );
  const process = await start();
  assert.ok(Date.now() < dueAt - 65_000, 'it was not ready in time');
  await delay(dueAt - Date.now());
  return measured(process, async () => {
    while ((await countOf(cluster, { labelSelector: TTL, limit: '1' })) > 0) await delay(POLL_MS);
  });
}

const compare = (title, work, own, controller) =>
  async function ({ rounds, size = 2000 }) {
    const run = (contender) => () => withCleanup(async (keep) => work(await contender(keep), size));
    const results = await alternate(rounds, {
      kygraph: run(kygraph(own)),
      Kyverno: run(kyverno(controller, [])),
      'tuned Kyverno': run(kyverno(controller, TUNED[controller])),
    });
    const figures = { wallSeconds: 'wall time', cpuSeconds: 'CPU time', peakMiB: 'peak RSS' };
    const rows = Object.entries(figures).flatMap(([key, figure]) => [
      ...['Kyverno', 'tuned Kyverno'].map((peer) => [
        `kygraph's ${figure}, against ${peer}`,
        (round) => round.kygraph[key] / round[peer][key],
      ]),
      ...Object.keys(results[0]).map((name) => [`${name}, ${key}`, (round) => round[name][key]]),
    ]);
    console.log(`${title} ${size}. Tuned is ${TUNED[controller].join(' ')}\n`);
    report(results, Object.fromEntries(rows));
  };

export const kyvernoGenerate = compare(
  'A synchronised generateExisting rule. Namespaces:',
  generate,
  ['--reconcile', 'update-requests,triggers'],
  'background',
);
export const kyvernoTtl = compare(
  'ConfigMaps that expire at once:',
  expire,
  ['--reconcile', 'ttl', '--delete-rate', '5000'],
  'cleanup',
);
