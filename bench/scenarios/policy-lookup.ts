import assert from 'node:assert/strict';
import { startCluster } from '../../test/support/cluster.js';
import { startKygraph } from '../../test/support/kygraph.js';
import { hashing } from '../../test/support/objects.js';
import { latencyOf } from '../load.js';
import { alternate, report } from '../measure.js';

const QUERY = `query ($type: ResourceTypeInput!) {
  policies(filter: { candidatesFor: { resourceType: $type, namespace: "default" } }) { totalCount nodes { name } }
}`;
const OTHER_KINDS = ['ConfigMap', 'Service', 'Deployment', 'Ingress', 'Job', 'Namespace', 'Role'];
const WANTED = Array.from({ length: 10 }, (_, index) => ({ name: `pods-${index}` }));

export async function policyLookup({ tiny, rounds, size }, keep) {
  const most = size ?? (tiny ? 20 : 1000);
  const fewest = Math.max(WANTED.length, Math.floor(most / 10));
  const contender = async (count) => {
    const cluster = await keep(startCluster());
    const policies = Array.from({ length: count }, (_, index) =>
      WANTED[index]
        ? hashing(WANTED[index].name, 'Pod')
        : hashing(`other-${index}`, OTHER_KINDS[index % OTHER_KINDS.length]),
    );
    await cluster.applyAll(policies);
    const { url, field } = await keep(startKygraph(cluster.kubeconfig, ['--rate-limit', '0', '--no-results']));
    assert.equal((await field('{ policies { totalCount } }')).totalCount, count);
    const check = (page) => assert.deepEqual(page, { totalCount: WANTED.length, nodes: WANTED });
    return () => latencyOf(url, QUERY, { type: { resource: 'pods' } }, { ms: tiny ? 50 : 1000, check });
  };
  const [few, many] = await Promise.all([contender(fewest), contender(most)]);
  const [, ...results] = await alternate(rounds + 1, { few, many });

  console.log(`The ${WANTED.length} policies for Pods, among ${most} and among ${fewest}\n`);
  report(results, {
    'Median latency, ratio': ({ many, few }) => many / few,
    [`Among ${most}, ms`]: ({ many }) => many,
    [`Among ${fewest}, ms`]: ({ few }) => few,
  });
}
