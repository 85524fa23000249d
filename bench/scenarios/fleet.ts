import assert from 'node:assert/strict';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { clientFor } from '../../test/support/client.js';
import { inParallel, startCluster } from '../../test/support/cluster.js';
import { kubeconfigOf } from '../../test/support/fleet.js';
import { startKygraph } from '../../test/support/kygraph.js';
import { namespace } from '../../test/support/objects.js';
import { launch } from '../../test/support/process.js';
import { recordedInstallation } from '../../test/support/recorded-kyverno.js';
import { needsLabel, NO_AUTOGEN } from '../../test/support/results.js';
import { alternate, percentile, report, startWorker, usageOf } from '../measure.js';
import { podNumbered } from '../pods.js';

const POLICIES = 10;
const PODS = 100;

/** A healthy Kyverno with some policies and Pods, `count` times. Gives a kubeconfig for the first so many. */
async function replayClusters(count, keep) {
  const cluster = await keep(startCluster());
  const policies = Array.from({ length: POLICIES }, (_, index) =>
    needsLabel(`policy-${index}`, ['Pod'], `label-${index}`, { admission: false, annotations: NO_AUTOGEN }),
  );
  await cluster.applyAll([...recordedInstallation(), namespace('team-0'), ...policies]);
  await inParallel(PODS, (index) => {
    const { metadata, ...rest } = podNumbered(index);
    return cluster.admin.create('/api/v1/namespaces/team-0/pods', {
      ...rest,
      metadata: { ...metadata, namespace: 'team-0' },
    });
  });
  const { plane } = cluster;
  const files = { certFile: plane.caFile, keyFile: join(plane.folder, 'apiserver.key') };
  const worker = await keep(startWorker('clusters', JSON.stringify({ upstream: plane.server, ...files, count })));
  const replayed = worker.greeting.map((url, index) => ({ name: `cluster-${index}`, plane, proxy: { url } }));
  return { worker, folder: plane.folder, kubeconfigOfFirst: (some) => kubeconfigOf(replayed.slice(0, some)) };
}

/** With `serve`'s defaults, so with results and history. Resolves once every cluster's Pods are judged. */
async function serveFirst(count, { kubeconfigOfFirst, folder }, keep) {
  const env = { KYGRAPH_HISTORY: '', XDG_STATE_HOME: mkdtempSync(join(folder, 'state-')) };
  const kygraph = await keep(startKygraph(kubeconfigOfFirst(count), ['--all-contexts'], { env }));
  for (let index = 0; index < count; index++) {
    const client = clientFor(`${kygraph.url}/clusters/cluster-${index}`);
    for (let tries = 0; ; await delay(200)) {
      const answer = await client.send('{ results(first: 0, filter: { kinds: ["Pod"] }) { totalCount } }');
      if (answer.data?.results?.totalCount === POLICIES * PODS) break;
      assert(++tries < 150 + 10 * count, `the Pods were not judged: ${JSON.stringify(answer)}`);
    }
  }
  return kygraph;
}

async function idle(kygraph, seconds) {
  // Long enough for threads that have no more to do to end.
  await delay(seconds * 1000);
  const before = usageOf(kygraph.child);
  const sizes = [];
  for (let sample = 0; sample < 9; sample++) {
    await delay((seconds * 1000) / 9);
    sizes.push(usageOf(kygraph.child).residentMiB);
  }
  const { cpuSeconds, peakMiB } = usageOf(kygraph.child);
  assert((await kygraph.field('{ clusters { reachable } }')).every(({ reachable }) => reachable));
  return { percent: (100 * (cpuSeconds - before.cpuSeconds)) / seconds, mebibytes: percentile(sizes, 0.5), peakMiB };
}

export async function fleetIdle({ tiny, size }, keep) {
  const [few, many] = tiny ? [2, 3] : [5, size ?? 50];
  const seconds = tiny ? 0.2 : 90;
  const replay = await replayClusters(many, keep);
  const servers = [];
  for (const count of [1, few, many]) servers.push(await serveFirst(count, replay, keep));
  const figures = await Promise.all(servers.map((kygraph) => idle(kygraph, seconds)));
  const results = [{ one: figures[0], few: figures[1], many: figures[2] }];
  const added = (figure, name, count) => (round) => (round[name][figure] - round.one[figure]) / (count - 1);
  const rowsFor = (figure, unit) => ({
    [`${unit} that each adds, ${many} against ${few}`]: (round) =>
      added(figure, 'many', many)(round) / added(figure, 'few', few)(round),
    [`${unit} that each of ${few} adds`]: added(figure, 'few', few),
    [`${unit} that each of ${many} adds`]: added(figure, 'many', many),
    [`${unit} with one`]: ({ one }) => one[figure],
  });
  console.log(
    `Idle for ${seconds} s, with ${POLICIES} policies and ${PODS} Pods in each cluster, side by side, once\n`,
  );
  report(results, {
    ...rowsFor('mebibytes', 'Resident MiB'),
    ...rowsFor('percent', 'Percent of a core'),
    [`Peak MiB with ${many}`]: (round) => round.many.peakMiB,
  });
}

export async function fleetStatus({ tiny, rounds, size }, keep) {
  const count = tiny ? 2 : 10;
  const { worker, kubeconfigOfFirst } = await replayClusters(count, keep);
  async function secondsFor(some) {
    const flags = ['--kubeconfig', kubeconfigOfFirst(some), '--all-contexts', '-o', 'json'];
    const start = performance.now();
    const { stdout } = await launch(['status', ...flags]).exited;
    const seconds = (performance.now() - start) / 1000;
    const checked = JSON.parse(stdout).items.filter(({ error, unchecked }) => !error && unchecked.length === 0);
    assert.equal(checked.length, some, stdout);
    return seconds;
  }
  // This makes the recording.
  await secondsFor(1);
  for (const latencyMs of size ? [size] : tiny ? [1] : [100, 50, 0]) {
    await worker.ask('setLatency', latencyMs);
    const results = await alternate(rounds, { one: () => secondsFor(1), many: () => secondsFor(count) });
    console.log(`\nThe whole command, with a round trip of ${latencyMs} ms\n`);
    report(results, {
      [`${count} clusters against one`]: ({ one, many }) => many / one,
      'One, seconds': ({ one }) => one,
      [`${count}, seconds`]: ({ many }) => many,
    });
  }
}
