import assert from 'node:assert/strict';
import { setTimeout as delay } from 'node:timers/promises';
import { celGenerating, generating } from '../../test/support/background.js';
import { inParallel, startCluster } from '../../test/support/cluster.js';
import { FINDINGS } from '../../test/support/findings.js';
import { startKygraph } from '../../test/support/kygraph.js';
import { celPolicy, namespace, policy, validateRule } from '../../test/support/objects.js';
import { startProxy } from '../../test/support/proxy.js';
import { leaseOf, recordedInstallation } from '../../test/support/recorded-kyverno.js';
import { report } from '../measure.js';

const KINDS = [
  'Pod',
  'Service',
  'ConfigMap',
  'Ingress',
  'NetworkPolicy',
  'PersistentVolumeClaim',
  'Role',
  'ServiceAccount',
];
const OUTPUTS = ['ConfigMap', 'Secret', 'ResourceQuota', 'LimitRange'];

/** One in five generates. */
function policyOf(index) {
  const name = `policy-${index}`;
  if (index % 10 === 0) return celGenerating(name);
  if (index % 10 === 5)
    return generating(name, { generate: { kind: OUTPUTS[index % 4], data: {}, synchronize: index % 4 === 1 } });
  if (index % 10 > 5)
    return celPolicy('ValidatingPolicy', name, ['services'], {
      validationActions: ['Audit'],
      validations: [{ expression: 'true' }],
    });
  return policy(name, [validateRule('r', [KINDS[index % KINDS.length]])]);
}

export async function idle({ tiny, size }, keep) {
  const count = size ?? (tiny ? 10 : 500);
  const seconds = tiny ? 0.2 : 90;
  const cluster = await keep(startCluster());
  await cluster.applyAll([
    ...recordedInstallation(),
    ...Array.from({ length: 20 }, (_, index) => namespace(`team-${index}`)),
  ]);
  await inParallel(count, (index) => cluster.apply(policyOf(index)));
  const proxy = await startProxy(cluster);
  const kygraph = await keep(startKygraph(proxy.kubeconfig, ['--no-results']));
  // As Kyverno's four controllers do.
  const renew = () =>
    cluster.applyAll(['admission', 'background', 'cleanup', 'reports'].map((controller) => leaseOf(controller)));
  const renewing = setInterval(renew, 2000);
  const { nodes } = await kygraph.field(FINDINGS);
  assert(
    nodes.some(({ code }) => code === 'missing-permission'),
    'rights were not reviewed',
  );
  await delay(seconds * 300);

  const [cpuBefore, requestsBefore] = [await kygraph.metric('process_cpu_seconds_total'), proxy.requests.length];
  await delay(seconds * 1000);
  const cpu = (await kygraph.metric('process_cpu_seconds_total')) - cpuBefore;
  const requests = proxy.requests.slice(requestsBefore);
  clearInterval(renewing);
  proxy.close();
  console.log(
    `Idle for ${seconds} s with ${count} policies, beside a recorded Kyverno whose Leases are renewed, once\n`,
  );
  report([{}], {
    'Percent of a core': () => (100 * cpu) / seconds,
    'Access reviews a second': () => requests.filter(({ path }) => /(access|rules)reviews/.test(path)).length / seconds,
    'All requests a second': () => requests.length / seconds,
  });
}
