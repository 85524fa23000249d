import assert from 'node:assert/strict';
import { startCluster } from '../../test/support/cluster.js';
import { buildClientGo } from '../client-go.js';
import { alternate, report, runWorker, startWorker, withCleanup } from '../measure.js';
import { createPods, hashOfPod } from '../pods.js';
import { fingerprint } from '../workers/meter.js';

/** The first sync of a worker that is started for it. */
export const syncOnce = (name, kubeconfig) =>
  withCleanup(async (keep) => {
    const worker = await keep(startWorker(name, kubeconfig));
    return { ...(await worker.ask('sync')), fingerprint: await worker.ask('fingerprint') };
  });

export async function firstSync({ tiny, rounds, size }, keep) {
  const count = size ?? (tiny ? 600 : 30_000);
  const cluster = await keep(startCluster());
  const clientGo = await buildClientGo(cluster, tiny);
  await createPods(cluster, count);
  const { items } = await cluster.admin.get('/api/v1/pods');
  assert.equal(items.length, count);
  const expected = fingerprint(items.splice(0).map((pod) => `${pod.metadata.uid} ${hashOfPod(pod)}`));

  const { server, caFile, token } = cluster.plane;
  const results = await alternate(rounds, {
    download: () => runWorker('download', server, caFile, token),
    kygraph: () => syncOnce('kygraph', cluster.kubeconfig),
    node: () => syncOnce('client-node', cluster.kubeconfig),
    go: () => clientGo('whole'),
    best: () => clientGo('best'),
  });
  const peers = { node: 'client-node', go: 'client-go', best: 'client-go at its best' };
  for (const round of results)
    for (const name of ['kygraph', ...Object.keys(peers)]) assert.equal(round[name].fingerprint, expected, name);

  const ratio = (peer, figure) => (round) => round.kygraph[figure] / round[peer][figure];
  const own = ([key, name]) => [
    [`${name}, seconds`, (round) => round[key].wallSeconds],
    [`${name}, CPU seconds`, (round) => round[key].cpuSeconds],
    [`${name}, peak MiB`, (round) => round[key].peakMiB],
  ];
  console.log(`${count} Pods of ${Math.round(results[0].download.bytes / count)} bytes\n`);
  report(results, {
    'Wall time, against the download': ratio('download', 'wallSeconds'),
    ...Object.fromEntries(
      Object.entries(peers).flatMap(([key, name]) => [
        [`CPU time, against ${name}`, ratio(key, 'cpuSeconds')],
        [`Peak RSS, against ${name}`, ratio(key, 'peakMiB')],
      ]),
    ),
    'Longest stall, against client-node': ratio('node', 'stallMs'),
    'Bytes kept an object, indexes included': ({ kygraph }) => kygraph.keptBytes / count,
    ...Object.fromEntries(Object.entries({ download: 'Download', kygraph: 'kygraph', ...peers }).flatMap(own)),
    'kygraph, longest stall in ms': ({ kygraph }) => kygraph.stallMs,
    'client-node, longest stall in ms': ({ node }) => node.stallMs,
  });
}
