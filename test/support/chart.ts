import { execFileSync } from 'node:child_process';
import { delimiter } from 'node:path';
import { fileURLToPath } from 'node:url';
import { findProgram } from '../../src/sandbox/binaries.js';
import { untilAggregated } from '../../src/sandbox/kyverno/readiness.js';
import { parseManifests } from '../../src/sandbox/manifests.js';

const CHART = fileURLToPath(new URL('../../charts/kygraph', import.meta.url));
const RBAC = 'rbac.authorization.k8s.io';

export const helm = findProgram('helm', process.env.PATH.split(delimiter));

/**
 * Applies the ServiceAccount and RBAC of kygraph's own chart, rendered with these values. Gives the account's
 * `kubeconfig`, and the `flags` of the chart's container less those of its listener and its volume: `startKygraph(kubeconfig, flags)`.
 */
export async function installChart(cluster, values = {}, namespace = 'kygraph') {
  if (!helm) throw new Error("helm is not on PATH, and is needed to render the RBAC of kygraph's chart");
  const args = ['template', 'kygraph', CHART, '--namespace', namespace, '--values', '-'];
  const rendered = parseManifests(execFileSync(helm, args, { input: JSON.stringify(values) }).toString(), 'chart');
  await cluster.loader.load(
    rendered.filter(({ kind, apiVersion }) => kind === 'ServiceAccount' || apiVersion.startsWith(RBAC)),
  );
  await untilAggregated(cluster.admin);
  const { spec } = rendered.find(({ kind }) => kind === 'Deployment').object.spec.template;
  const { status } = await cluster.admin.create(
    `/api/v1/namespaces/${namespace}/serviceaccounts/${spec.serviceAccountName}/token`,
    { spec: { expirationSeconds: 86_400 } },
  );
  return {
    account: `system:serviceaccount:${namespace}:${spec.serviceAccountName}`,
    kubeconfig: cluster.kubeconfigFor({ user: { token: status.token } }),
    flags: spec.containers[0].args.slice(1).filter((flag) => !/^--(host|port|auth|history)=/.test(flag)),
  };
}

/**
 * Adds rights as a user of either chart would: in a ClusterRole with aggregation labels. By default they go to
 * Kyverno's admission and background controllers, and kygraph's chart picks up those of the second.
 */
export async function aggregate(
  cluster,
  name,
  rules,
  labels = ['admission', 'background'].map((to) => `rbac.kyverno.io/aggregate-to-${to}-controller`),
) {
  const metadata = { name, labels: Object.fromEntries(labels.map((label) => [label, 'true'])) };
  const role = await cluster.apply({ apiVersion: `${RBAC}/v1`, kind: 'ClusterRole', metadata, rules });
  await untilAggregated(cluster.admin);
  return role;
}
