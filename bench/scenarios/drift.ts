import assert from 'node:assert/strict';
import { setTimeout as delay } from 'node:timers/promises';
import { OUTPUT_SELECTOR } from '../../src/controllers/drift/snapshot.js';
import { outputLabels } from '../../src/engine/plan/ownership.js';
import { listObjects } from '../../src/kube/client/list.js';
import { generating } from '../../test/support/background.js';
import { inParallel, startCluster } from '../../test/support/cluster.js';
import { DRIFT } from '../../test/support/findings.js';
import { startKygraph } from '../../test/support/kygraph.js';
import { alternate, report } from '../measure.js';

const NAMESPACES = { group: '', version: 'v1', resource: 'namespaces', kind: 'Namespace' };
const OUTPUTS = { group: 'networking.k8s.io', version: 'v1', resource: 'networkpolicies', kind: 'NetworkPolicy' };
const SPEC = { podSelector: {}, policyTypes: ['Ingress', 'Egress'] };
/** Longer than kygraph remembers a reading. */
const PAUSE_MS = 2100;

export async function drift({ tiny, rounds, size }, keep) {
  const count = size ?? (tiny ? 10 : 10_000);
  const cluster = await keep(startCluster());
  const { admin } = cluster;
  const generate = {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'NetworkPolicy',
    data: { spec: SPEC },
    synchronize: true,
    generateExisting: true,
  };
  await cluster.apply(
    generating('deny', { match: { any: [{ resources: { kinds: ['Namespace'], names: ['team-*'] } }] }, generate }),
  );
  // One in a hundred is missing, and one in a hundred is different.
  await inParallel(count, async (index) => {
    const trigger = await admin.create('/api/v1/namespaces', { metadata: { name: `team-${index}` } });
    const metadata = {
      name: 'deny',
      labels: outputLabels({ namespace: '', name: 'deny', rule: 'r' }, NAMESPACES, trigger),
    };
    const spec = index % 100 === 1 ? { ...SPEC, policyTypes: ['Ingress'] } : SPEC;
    if (index % 100 !== 0)
      await admin.create(`/apis/networking.k8s.io/v1/namespaces/team-${index}/networkpolicies`, { metadata, spec });
  });
  const kygraph = await keep(startKygraph(cluster.kubeconfig));
  await delay(6000);

  const timed = (work) => async () => {
    await delay(PAUSE_MS);
    const start = performance.now();
    await work();
    return (performance.now() - start) / 1000;
  };
  const results = await alternate(rounds, {
    drift: timed(async () => assert.equal((await kygraph.field(DRIFT)).totalCount, 2 * Math.ceil(count / 100))),
    list: timed(async () => {
      await listObjects(admin, { type: NAMESPACES }, () => undefined);
      await listObjects(admin, { type: OUTPUTS, labelSelector: OUTPUT_SELECTOR }, () => undefined);
    }),
  });
  console.log(
    `Drift of a synchronised NetworkPolicy in ${count} namespaces, orphans included, against listing and parsing both\n`,
  );
  report(results, {
    'Time, ratio': (round) => round.drift / round.list,
    'Drift, seconds': (round) => round.drift,
    'Lists, seconds': (round) => round.list,
  });
}
