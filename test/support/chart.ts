import { execFileSync } from 'node:child_process';
import { delimiter } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import { findProgram } from '../../src/sandbox/binaries.js';
import { parseManifests } from '../../src/sandbox/manifests.js';

const CHART = fileURLToPath(new URL('../../charts/kygraph', import.meta.url));
const RBAC = 'rbac.authorization.k8s.io';
const CLUSTER_ROLES = `/apis/${RBAC}/v1/clusterroles`;

export const helm = findProgram('helm', process.env.PATH.split(delimiter));

/** Resolves once each aggregated ClusterRole holds the rules of those that it selects. */
async function untilAggregated({ admin }) {
  const selects = (role, { metadata: { labels = {} } }) =>
    role.aggregationRule?.clusterRoleSelectors.some(
      ({ matchLabels }) => matchLabels && Object.entries(matchLabels).every(([key, value]) => labels[key] === value),
    );
  const holds = (role, part) =>
    (part.rules ?? []).every((rule) => role.rules?.some((held) => isDeepStrictEqual(held, rule)));
  for (const deadline = Date.now() + 120_000; Date.now() < deadline; await delay(100)) {
    const { items } = await admin.get(CLUSTER_ROLES);
    if (items.every((role) => items.every((part) => !selects(role, part) || holds(role, part)))) return;
  }
  throw new Error('ClusterRoles are not being aggregated: is clusterrole-aggregation running?');
}

/**
 * Applies the ServiceAccount and RBAC of kygraph's own chart, rendered with these values. Gives the account's
 * `kubeconfig`, and the `flags` of the chart's container less those of its listener: `startKygraph(kubeconfig, flags)`.
 */
export async function installChart(cluster, values = {}, namespace = 'kygraph') {
  if (!helm) throw new Error("helm is not on PATH, and is needed to render the RBAC of kygraph's chart");
  const args = ['template', 'kygraph', CHART, '--namespace', namespace, '--values', '-'];
  const rendered = parseManifests(execFileSync(helm, args, { input: JSON.stringify(values) }).toString(), 'chart');
  await cluster.loader.load(
    rendered.filter(({ kind, apiVersion }) => kind === 'ServiceAccount' || apiVersion.startsWith(RBAC)),
  );
  await untilAggregated(cluster);
  const { spec } = rendered.find(({ kind }) => kind === 'Deployment').object.spec.template;
  const { status } = await cluster.admin.create(
    `/api/v1/namespaces/${namespace}/serviceaccounts/${spec.serviceAccountName}/token`,
    { spec: { expirationSeconds: 86_400 } },
  );
  return {
    account: `system:serviceaccount:${namespace}:${spec.serviceAccountName}`,
    kubeconfig: cluster.kubeconfigFor({ user: { token: status.token } }),
    flags: spec.containers[0].args.slice(1).filter((flag) => !/^--(host|port|auth)=/.test(flag)),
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
  await untilAggregated(cluster);
  return role;
}
