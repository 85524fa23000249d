import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { outputLabels } from '../../src/engine/plan/ownership.js';
import { readAll } from '../../src/kube/client/http.js';
import { filed, generating, reference } from '../../test/support/background.js';
import { inParallel, startCluster } from '../../test/support/cluster.js';
import { startKygraph } from '../../test/support/kygraph.js';
import { configMap, namespace } from '../../test/support/objects.js';
import * as ops from '../../test/support/operations.generated.js';
import { alternate, report, runWorker, usageOf, withCleanup } from '../measure.js';

const WORKERS = 10;
const BATCH = 100;
const REQUESTS = '/apis/kyverno.io/v2/namespaces/kyverno/updaterequests';
const PROGRESS = { query: { labelSelector: 'app.kubernetes.io/component=triggers' } };
const NAMESPACE_TYPE = { group: '', version: 'v1', kind: 'Namespace' };

const policyNamed = (name) =>
  generating(name, {
    match: { any: [{ resources: { kinds: ['Namespace'], names: ['team-*'] } }] },
    generate: { generateExisting: true, synchronize: true, orphanDownstreamOnPolicyDelete: true },
  });

/** The requests and their output. It is spared kygraph's writes of progress. */
function byBareClient(cluster, policy, triggers) {
  const writes = Array.from({ length: Math.ceil(triggers.length / BATCH) }, (_, index) => {
    const batch = triggers.slice(index * BATCH, (index + 1) * BATCH);
    const { status, ...request } = filed(`ur-${index}`, 'generate', policy, batch);
    const outputs = batch.map((trigger) => {
      const { name } = trigger.metadata;
      const labels = outputLabels({ name: policy, namespace: '', rule: 'r' }, NAMESPACE_TYPE, trigger);
      return configMap(policy, { namespace: name, labels, data: { for: name } });
    });
    const path = `${REQUESTS}/ur-${index}`;
    const completed = { state: 'Completed', generatedResources: outputs.map(reference) };
    return [
      { method: 'POST', path: REQUESTS, body: request },
      { method: 'PATCH', path: `${path}/status`, body: { status } },
      ...outputs.map((body) => ({
        method: 'POST',
        path: `/api/v1/namespaces/${body.metadata.namespace}/configmaps`,
        body,
      })),
      { method: 'PATCH', path: `${path}/status`, body: { status: completed } },
      { method: 'DELETE', path, body: {} },
    ];
  });
  const { server, caFile, token, folder } = cluster.plane;
  writeFileSync(join(folder, 'writes.json'), JSON.stringify(writes));
  return runWorker('bare-writes', server, caFile, token, WORKERS, join(folder, 'writes.json'));
}

/** By the API server's own count, leaving out reviews, which store nothing. */
async function writesButLeases({ admin }) {
  const metrics = String(await readAll((await admin.open('/metrics')).body, Infinity));
  return metrics
    .split('\n')
    .filter((line) => /^apiserver_request_total\{.*verb="(POST|PUT|PATCH|APPLY|DELETE)"/.test(line))
    .filter((line) => !/resource="(leases|\w+reviews)"/.test(line))
    .reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
}

/** The clock runs from the policy's creation to the first query that finds every trigger recorded and no request left. */
const byKygraph = (cluster, policy, count, idleMs) =>
  withCleanup(async (keep) => {
    const flags = ['--reconcile', 'update-requests,triggers', '--workers', `${WORKERS}`];
    const kygraph = await keep(startKygraph(cluster.kubeconfig, flags));
    while (!(await kygraph.field(ops.ServiceDocument)).leader) await delay(50);
    const isDone = async () => {
      const [loop] = (await kygraph.field('{ triggerLoops { nodes { recordedCount waitingCount } } }')).nodes;
      if (loop?.recordedCount !== count || loop.waitingCount > 0) return false;
      return (await cluster.admin.get(REQUESTS, { query: { limit: '1' } })).items.length === 0;
    };
    const start = performance.now();
    await cluster.apply(policyNamed(policy));
    while (!(await isDone())) await delay(100);
    const wallSeconds = (performance.now() - start) / 1000;

    const before = await writesButLeases(cluster);
    await delay(idleMs);
    const idleWrites = (await writesButLeases(cluster)) - before;
    assert.equal(idleWrites, 0);
    const result = { wallSeconds, idleWrites, ...usageOf(kygraph.child) };
    await cluster.delete(policyNamed(policy));
    while ((await cluster.admin.get('/api/v1/namespaces/kyverno/configmaps', PROGRESS)).items.length > 0)
      await delay(200);
    return result;
  });

export async function generateExisting({ tiny, rounds, size }, keep) {
  const count = size ?? (tiny ? 200 : 10_000);
  const cluster = await keep(startCluster());
  await cluster.apply(namespace('kyverno'));
  const triggers = [];
  await inParallel(
    count,
    async (index) => (triggers[index] = await cluster.admin.create('/api/v1/namespaces', namespace(`team-${index}`))),
  );

  let runs = 0;
  // Each run starts from the same cluster, since kygraph lists every ConfigMap.
  const checked = (run) => async () => {
    const policy = `policy-${runs++}`;
    const result = await run(policy);
    const { items } = await cluster.admin.get('/api/v1/configmaps', {
      query: { fieldSelector: `metadata.name=${policy}` },
    });
    assert.equal(items.filter(({ data, metadata }) => data.for === metadata.namespace).length, count);
    await inParallel(count, (index) => cluster.delete(configMap(policy, items[index].metadata)));
    return result;
  };
  let idleMs = tiny ? 2000 : 60_000;
  const results = await alternate(rounds, {
    bare: checked((policy) => byBareClient(cluster, policy, triggers)),
    kygraph: checked((policy) => byKygraph(cluster, policy, count, idleMs).finally(() => (idleMs = 2000))),
  });

  console.log(
    `A synchronised generateExisting rule makes a ConfigMap in ${count} namespaces, ${WORKERS} writes at a time\n`,
  );
  report(results, {
    "Rate, against the bare client's": ({ kygraph, bare }) => bare.wallSeconds / kygraph.wallSeconds,
    'Bare client, namespaces a second': ({ bare }) => count / bare.wallSeconds,
    'kygraph, namespaces a second': ({ kygraph }) => count / kygraph.wallSeconds,
    "kygraph's CPU seconds, its start included": ({ kygraph }) => kygraph.cpuSeconds,
    "kygraph's peak memory, MiB": ({ kygraph }) => kygraph.peakMiB,
    'Writes but Lease renewals while idle (a minute in the first round)': ({ kygraph }) => kygraph.idleWrites,
  });
}
