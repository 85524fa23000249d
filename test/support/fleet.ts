import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { clientFor } from './client.js';
import { startCluster } from './cluster.js';
import * as ops from './operations.generated.js';
import { startProxy } from './proxy.js';
import { recordedInstallation } from './recorded-kyverno.js';
import { needsLabel } from './results.js';

export const ARN = 'arn:aws:eks:eu-west-1:111122223333:cluster/prod';

export const CLUSTERS =
  '{ clusters { name current reachable problem { message } findings { nodes { code severity } } } }';

/** Three API servers with a healthy Kyverno, each behind a proxy that records. Each has a policy of its own name. */
export async function startThreeClusters() {
  const names = { alpha: 'alpha', beta: ARN, gamma: 'gamma' };
  const started = Object.entries(names).map(async ([key, name]) => {
    const cluster = await startCluster();
    await cluster.applyAll([...recordedInstallation(), inertPolicy(`only-${key}`)]);
    return [key, { ...cluster, name, proxy: await startProxy(cluster) }];
  });
  const clusters = Object.fromEntries(await Promise.all(started));
  const all = Object.values(clusters);
  const stop = () => Promise.all(all.map((cluster) => (cluster.proxy.close(), cluster.stop())));
  return { ...clusters, all, stop };
}

/** It raises no finding, though no Kyverno has made it ready. */
export const inertPolicy = (name, options = {}) =>
  needsLabel(name, ['ConfigMap'], 'team', { admission: false, background: false, ...options });

/** A kubeconfig with a context for each, of which the first is current. `user` replaces the administrator. */
export function kubeconfigOf(clusters) {
  const named = (key, valueOf) => clusters.map((cluster) => ({ name: cluster.name, [key]: valueOf(cluster) }));
  const file = join(clusters[0].plane.folder, `kubeconfig-${randomUUID()}`);
  const config = {
    'current-context': clusters[0].name,
    clusters: named('cluster', ({ plane, proxy }) => ({
      server: proxy?.url ?? plane.server,
      'certificate-authority': plane.caFile,
    })),
    users: named('user', ({ plane, user }) => (typeof user === 'object' ? user : { token: plane.token })),
    contexts: named('context', ({ name }) => ({ cluster: name, user: name })),
  };
  writeFileSync(file, JSON.stringify(config));
  return file;
}

export function membersFile(folder, members) {
  const file = join(folder, `members-${randomUUID()}.json`);
  writeFileSync(file, JSON.stringify({ members }));
  return file;
}

/** A client of one cluster's API, for the length of a test. */
export function clientAt({ url }, { name }, token?) {
  const client = clientFor(`${url}/clusters/${encodeURIComponent(name)}`, token);
  onTestFinished(client.close);
  return client;
}

export const policyNames = async (client) => (await client.all(ops.PolicyListDocument)).map(({ name }) => name);

export const tokenReviewsAt = ({ proxy }) => proxy.requests.filter(({ path }) => path.endsWith('/tokenreviews')).length;

/** The cells of a table's rows, less its heading. */
export const rowsOf = (text) =>
  text
    .split('\n\n')[0]
    .trim()
    .split('\n')
    .slice(1)
    .map((line) => line.split(/ {2,}/));
