import assert from 'node:assert/strict';
import { setTimeout as pause } from 'node:timers/promises';
import { inParallel, startCluster } from '../../test/support/cluster.js';
import { startKygraph } from '../../test/support/kygraph.js';
import { podSecurityPolicies } from '../../test/support/library.js';
import { namespace } from '../../test/support/objects.js';
import { alternate, report, runWorker, startWorker, usageOf, withCleanup } from '../measure.js';
import { record, startReplay } from '../replay.js';
import { createVariedPods, replicaPod, variedPod } from '../varied-pods.js';

const SYNCED = '{ results(filter: { kinds: ["Pod"] }, first: 0) { synced } }';
const SUMMARY = '{ resultSummary(filter: { kinds: ["Pod"] }) { synced counts { pass fail total } } }';

/** From the start of the process to its last result. */
export const judgeOnce = (kubeconfig) =>
  withCleanup(async (keep) => {
    const start = performance.now();
    const kygraph = await keep(startKygraph(kubeconfig, ['--rate-limit', '0'], { waitUntilReady: false }));
    for (; ; await pause(50)) {
      if (!(await kygraph.field(SYNCED)).synced) continue;
      const figures = { wallSeconds: (performance.now() - start) / 1000, ...usageOf(kygraph.child) };
      return { ...figures, counts: (await kygraph.field(SUMMARY)).counts };
    }
  });

const download = ({ plane: { server, caFile, token } }) => runWorker('download', server, caFile, token);

export async function results({ tiny, rounds, size }) {
  const count = size ?? (tiny ? 50 : 3000);
  for (const [what, podAt] of Object.entries({
    'Pods that all differ': variedPod,
    'replicas of one Pod': replicaPod,
  })) {
    await withCleanup(async (keep) => {
      const cluster = await keep(startCluster());
      await createVariedPods(cluster, count, podAt);
      for (const kind of ['ClusterPolicy', 'ValidatingPolicy']) {
        const policies = podSecurityPolicies(kind);
        await cluster.applyAll(policies);
        const figures = await alternate(rounds, {
          download: () => download(cluster),
          kygraph: () => judgeOnce(cluster.kubeconfig),
        });
        const { total, fail } = figures[0].kygraph.counts;
        assert.ok(total >= count * policies.length && fail > 0);
        console.log(`\n${count} ${what}, ${policies.length} policies of kind ${kind}, ${total} results\n`);
        report(figures, {
          'Wall time, against the download': ({ kygraph, download: bare }) => kygraph.wallSeconds / bare.wallSeconds,
          'kygraph, seconds': ({ kygraph }) => kygraph.wallSeconds,
          'kygraph, CPU seconds': ({ kygraph }) => kygraph.cpuSeconds,
          'kygraph, peak MiB': ({ kygraph }) => kygraph.peakMiB,
        });
        for (const each of policies) await cluster.delete(each);
      }
    });
    if (tiny) return;
  }
}

export async function impact({ tiny, rounds, size }, keep) {
  const count = size ?? (tiny ? 50 : 30_000);
  const cluster = await keep(startCluster());
  await createVariedPods(cluster, count);
  const kygraph = await keep(startKygraph(cluster.kubeconfig));
  const timed = (document, variables, check) => async () => {
    const start = performance.now();
    check(await kygraph.field(document, variables));
    return { wallSeconds: (performance.now() - start) / 1000 };
  };
  const [classic, cel] = ['ClusterPolicy', 'ValidatingPolicy'].map((kind) =>
    podSecurityPolicies(kind).find(({ metadata }) => metadata.name === 'disallow-privilege-escalation'),
  );
  const trying = (draft) =>
    timed(
      'query($input: ImpactInput!) { impact(input: $input) { complete examinedCount brokenCount } }',
      { input: { manifests: [draft] } },
      (answer) => assert.ok(answer.complete && answer.examinedCount === count && answer.brokenCount > 0),
    );
  const figures = await alternate(rounds, {
    download: () => download(cluster),
    classic: trying(classic),
    cel: trying(cel),
    compare: timed(
      'query($input: ComparisonInput!) { comparePolicies(input: $input) { tried { total } } }',
      { input: { old: { manifests: [classic] }, new: { manifests: [cel] } } },
      ({ tried }) => assert.equal(tried.at(-1).total, count),
    ),
  });
  console.log(
    `One policy on ${count} Pods that all differ, of ${Math.round(figures[0].download.bytes / count)} bytes\n`,
  );
  report(figures, {
    'A classic policy, against the download': (round) => round.classic.wallSeconds / round.download.wallSeconds,
    'A CEL policy, against the download': (round) => round.cel.wallSeconds / round.download.wallSeconds,
    "Comparing the two, against the classic one's impact": (round) =>
      round.compare.wallSeconds / round.classic.wallSeconds,
    "Comparing the two, against the CEL one's impact": (round) => round.compare.wallSeconds / round.cel.wallSeconds,
    ...Object.fromEntries(
      Object.keys(figures[0]).map((name) => [`${name}, seconds`, (round) => round[name].wallSeconds]),
    ),
  });
}

export async function resultScale({ tiny, rounds, size }, keep) {
  const cluster = await keep(startCluster());
  await cluster.applyAll([namespace('team-0'), ...podSecurityPolicies('ClusterPolicy')]);
  await inParallel(tiny ? 10 : 200, (index) => {
    const varied = variedPod(index);
    return cluster.admin.create('/api/v1/namespaces/team-0/pods', {
      ...varied,
      metadata: { ...varied.metadata, namespace: 'team-0' },
    });
  });
  const templates = (await record(cluster, '/api/v1/pods')).map((text) =>
    text.replace('"team-0"', '"@NAMESPACE@"').replace(/"app-\d+"/, '"app-@NAME@"'),
  );
  const largest = size ?? (tiny ? 600 : 300_000);
  const contender = async (count) => {
    const replay = await keep(
      startReplay(cluster, {
        path: '/api/v1/pods',
        count,
        templates,
        perNamespace: 300,
        typeFields: '"kind":"Pod","apiVersion":"v1",',
      }),
    );
    return () =>
      withCleanup(async (own) => {
        const { wallSeconds, cpuSeconds, keptBytes, peakMiB, judged, passes } = await (
          await own(startWorker('results', replay.kubeconfig))
        ).ask('judge');
        assert.equal(judged, count);
        return {
          wall: wallSeconds / count,
          cpu: cpuSeconds / count,
          bytes: keptBytes / count,
          perPass: keptBytes / passes,
          peakMiB,
        };
      });
  };
  const figures = await alternate(rounds, { small: await contender(largest / 10), large: await contender(largest) });
  console.log(`The classic Pod Security policies over ${largest} replayed Pods, against ${largest / 10}\n`);
  report(figures, {
    'Wall time for each Pod, ratio': ({ large, small }) => large.wall / small.wall,
    'CPU time for each Pod, ratio': ({ large, small }) => large.cpu / small.cpu,
    'Memory kept for each Pod, ratio': ({ large, small }) => large.bytes / small.bytes,
    'Larger, all bytes kept, for each passing result': ({ large }) => large.perPass,
    'Smaller, the same': ({ small }) => small.perPass,
    'Larger, µs for each Pod': ({ large }) => large.wall * 1e6,
    'Larger, peak MiB': ({ large }) => large.peakMiB,
  });
}
