import assert from 'node:assert/strict';
import { hashObject } from '../../src/controllers/resource-hash/hash.js';
import { startCluster } from '../../test/support/cluster.js';
import { hashing } from '../../test/support/objects.js';
import { alternate, report, runWorker } from '../measure.js';
import { createPods } from '../pods.js';
import { fingerprint } from '../workers/meter.js';

export async function firstSync({ tiny, rounds, size }) {
  const count = size ?? (tiny ? 600 : 30_000);
  const cluster = await startCluster();
  try {
    await createPods(cluster, count);
    await cluster.apply(hashing('pods', 'Pod'));
    const { items } = await cluster.admin.get('/api/v1/pods');
    const expected = fingerprint(
      items.map((pod) => `${pod.metadata.uid} ${hashObject({ apiVersion: 'v1', kind: 'Pod', ...pod })}`),
    );

    const { server, caFile, token } = cluster.plane;
    const results = await alternate(rounds, {
      download: () => runWorker('download', server, caFile, token),
      kygraph: () => runWorker('kygraph-sync', cluster.kubeconfig),
    });
    for (const { kygraph } of results) assert.deepEqual([kygraph.count, kygraph.fingerprint], [count, expected]);

    console.log(`${count} Pods of ${Math.round(results[0].download.bytes / count)} bytes\n`);
    report(results, {
      'Wall time, against the download': ({ kygraph, download }) => kygraph.wallSeconds / download.wallSeconds,
      'Bytes kept an object, indexes included': ({ kygraph }) => kygraph.keptBytes / count,
      'Download, seconds': ({ download }) => download.wallSeconds,
      'kygraph, seconds': ({ kygraph }) => kygraph.wallSeconds,
      'kygraph, CPU seconds': ({ kygraph }) => kygraph.cpuSeconds,
      'kygraph, peak MiB': ({ kygraph }) => kygraph.peakMiB,
      'kygraph, longest stall in ms': ({ kygraph }) => kygraph.stallMs,
    });
  } finally {
    await cluster.stop();
  }
}
