import assert from 'node:assert/strict';
import { setTimeout as delay } from 'node:timers/promises';
import { startCluster } from '../../test/support/cluster.js';
import { startKygraph } from '../../test/support/kygraph.js';
import { crd } from '../../test/support/objects.js';
import { startProxy } from '../../test/support/proxy.js';
import { alternate, report } from '../measure.js';

const LOOPS = '{ ttlControllers(first: 0) { totalCount synced } }';

async function startUp({ kubeconfig }) {
  const start = performance.now();
  const kygraph = await startKygraph(kubeconfig);
  const seconds = (performance.now() - start) / 1000;
  const cpuSeconds = await kygraph.metric('process_cpu_seconds_total');
  const { totalCount: loops } = await kygraph.field(LOOPS);
  await kygraph.stop();
  return { seconds, cpuSeconds, loops };
}

/** Longer than any watch lasts, so that each is renewed within it. */
async function idle(cluster, seconds, keep) {
  const proxy = await startProxy(cluster);
  const kygraph = await keep(startKygraph(proxy.kubeconfig));
  await delay(seconds * 100);
  const [cpuBefore, requestsBefore] = [await kygraph.metric('process_cpu_seconds_total'), proxy.requests.length];
  await delay(seconds * 1000);
  const cpu = ((await kygraph.metric('process_cpu_seconds_total')) - cpuBefore) / seconds;
  const requests = proxy.requests.slice(requestsBefore);
  const mebibytes = (await kygraph.metric('process_resident_memory_bytes')) / 2 ** 20;
  proxy.close();
  const watches = requests.filter(({ watch }) => watch).length;
  return { cpu, mebibytes, watches: watches / seconds, others: (requests.length - watches) / seconds };
}

export async function manyTypes({ tiny, rounds, size }, keep) {
  const count = size ?? (tiny ? 3 : 500);
  const [few, many] = await Promise.all([keep(startCluster()), keep(startCluster())]);
  await many.applyAll(
    Array.from({ length: count }, (_, index) => crd(`Kind${index}x`, ['v1'], `g${index % 50}.example`)),
  );
  const [, ...results] = await alternate(rounds + 1, { few: () => startUp(few), many: () => startUp(many) });
  for (const round of results) assert.equal(round.many.loops - round.few.loops, count);

  console.log(`From the start of the process to /readyz, with ${count} more CRDs and without\n`);
  report(results, {
    'Start-up time, ratio': ({ many, few }) => many.seconds / few.seconds,
    'With, seconds': ({ many }) => many.seconds,
    'With, CPU seconds': ({ many }) => many.cpuSeconds,
    'Without, seconds': ({ few }) => few.seconds,
    'Without, CPU seconds': ({ few }) => few.cpuSeconds,
  });

  const seconds = tiny ? 0.2 : 90;
  const [without, withThem] = await Promise.all([idle(few, seconds, keep), idle(many, seconds, keep)]);
  console.log(`\nIdle for ${seconds} s, side by side, once\n`);
  const rows = Object.entries({ With: withThem, Without: without }).flatMap(([name, figures]) => [
    [`${name}, percent of a core`, () => 100 * figures.cpu],
    [`${name}, resident MiB`, () => figures.mebibytes],
    [`${name}, watches renewed a second`, () => figures.watches],
    [`${name}, other requests a second`, () => figures.others],
  ]);
  report([{}], Object.fromEntries(rows));
}
