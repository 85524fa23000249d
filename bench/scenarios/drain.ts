import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { outputLabels } from '../../src/engine/plan/ownership.js';
import { filed, generating, reference } from '../../test/support/background.js';
import { inParallel, startCluster } from '../../test/support/cluster.js';
import { startKygraph } from '../../test/support/kygraph.js';
import { configMap, namespace } from '../../test/support/objects.js';
import * as ops from '../../test/support/operations.generated.js';
import { alternate, report, runWorker, usageOf } from '../measure.js';

const WORKERS = 10;
/** The journal has written everything by then. */
const SETTLING_MS = 3500;
const REQUESTS = '/apis/kyverno.io/v2/namespaces/kyverno/updaterequests';
const NAMESPACE_TYPE = { group: '', version: 'v1', kind: 'Namespace' };

async function fileRequests({ admin }, policy, triggers) {
  await inParallel(triggers.length, async (index) => {
    const { status, ...request } = filed(`ur-${index}`, 'generate', policy, [triggers[index]]);
    await admin.create(REQUESTS, request);
    await admin.patch(`${REQUESTS}/ur-${index}/status`, { status });
  });
}

async function checkDrained({ admin }, policy, count) {
  const { items } = await admin.get('/api/v1/configmaps', { query: { fieldSelector: `metadata.name=${policy}` } });
  assert.equal(items.filter(({ data, metadata }) => data.for === metadata.namespace).length, count);
  assert.deepEqual((await admin.get(REQUESTS)).items, []);
}

function byBareClient(cluster, policy, triggers) {
  const writes = triggers.map((trigger, index) => {
    const { name } = trigger.metadata;
    const labels = outputLabels({ name: policy, namespace: '', rule: 'r' }, NAMESPACE_TYPE, trigger);
    const output = configMap(policy, { namespace: name, labels, data: { for: name } });
    return [
      { method: 'POST', path: `/api/v1/namespaces/${name}/configmaps`, body: output },
      {
        method: 'PATCH',
        path: `${REQUESTS}/ur-${index}/status`,
        body: { status: { state: 'Completed', generatedResources: [reference(output)] } },
      },
      { method: 'DELETE', path: `${REQUESTS}/ur-${index}`, body: {} },
    ];
  });
  const { server, caFile, token, folder } = cluster.plane;
  writeFileSync(join(folder, 'writes.json'), JSON.stringify(writes));
  return runWorker('bare-writes', server, caFile, token, WORKERS, join(folder, 'writes.json'));
}

/** The clock runs from the resume to the first query that finds no request left. */
async function byKygraph(cluster, count, history) {
  const flags = ['--reconcile', 'update-requests', '--workers', `${WORKERS}`, '--history', history];
  const kygraph = await startKygraph(cluster.kubeconfig, flags);
  try {
    const ids = ['controller/update-request'];
    const left = async () =>
      (await kygraph.field('{ updateRequests(first: 100) { totalCount nodes { name state } } }')).totalCount;
    while (!(await kygraph.field(ops.ServiceDocument)).leader) await delay(50);
    assert.equal(await left(), count);
    const [start, before] = [performance.now(), usageOf(kygraph.child).cpuSeconds];
    await kygraph.mutate(ops.ResumeLoopsDocument, { ids });
    let slowestQueryMs = 0;
    for (let remaining = count; remaining > 0; await delay(100)) {
      const asked = performance.now();
      remaining = await left();
      slowestQueryMs = Math.max(slowestQueryMs, performance.now() - asked);
    }
    const wallSeconds = (performance.now() - start) / 1000;
    await delay(SETTLING_MS);
    const cpuSeconds = usageOf(kygraph.child).cpuSeconds - before;
    const generated = '{ history(filter: { types: ["GENERATED"] }) { totalCount } }';
    if (history !== 'off') assert.equal((await kygraph.field(generated)).totalCount, count);
    await kygraph.mutate(ops.StopLoopsDocument, { ids, reason: 'wait for the start' });
    return { wallSeconds, cpuSeconds, slowestQueryMs };
  } finally {
    await kygraph.stop();
  }
}

export async function drain({ tiny, rounds, size }) {
  const count = size ?? (tiny ? 100 : 10_000);
  const cluster = await startCluster();
  try {
    await cluster.apply(namespace('kyverno'));
    const stopping = await startKygraph(cluster.kubeconfig, ['--state-namespace', 'kyverno']);
    await stopping.mutate(ops.StopLoopsDocument, { ids: ['controller/update-request'], reason: 'wait for the start' });
    await stopping.stop();
    const triggers = [];
    await inParallel(
      count,
      async (index) => (triggers[index] = await cluster.admin.create('/api/v1/namespaces', namespace(`team-${index}`))),
    );

    let runs = 0;
    const timed = (run) => async () => {
      const policy = `policy-${runs++}`;
      await cluster.apply(generating(policy));
      await fileRequests(cluster, policy, triggers);
      const result = await run(policy);
      await checkDrained(cluster, policy, count);
      return result;
    };
    const results = await alternate(rounds, {
      bare: timed((policy) => byBareClient(cluster, policy, triggers)),
      kygraph: timed((policy) => byKygraph(cluster, count, join(cluster.plane.folder, `${policy}.sqlite`))),
      forgetful: timed(() => byKygraph(cluster, count, 'off')),
    });

    console.log(`${count} generate requests, each for a ConfigMap in a namespace of its own, ${WORKERS} at a time\n`);
    report(results, {
      "Rate, against the bare client's": ({ kygraph, bare }) => bare.wallSeconds / kygraph.wallSeconds,
      'CPU time, against --history off': ({ kygraph, forgetful }) => kygraph.cpuSeconds / forgetful.cpuSeconds,
      'Bare client, requests a second': ({ bare }) => count / bare.wallSeconds,
      'kygraph, requests a second': ({ kygraph }) => count / kygraph.wallSeconds,
      'Slowest query meanwhile, ms': ({ kygraph }) => kygraph.slowestQueryMs,
    });
  } finally {
    await cluster.stop();
  }
}
