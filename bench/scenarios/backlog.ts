import assert from 'node:assert/strict';
import { filed, generating } from '../../test/support/background.js';
import { clientFor } from '../../test/support/client.js';
import { startCluster } from '../../test/support/cluster.js';
import { hashing, namespace } from '../../test/support/objects.js';
import * as ops from '../../test/support/operations.generated.js';
import { latencyOf } from '../load.js';
import { alternate, report, startWorker } from '../measure.js';
import { record, startReplay } from '../replay.js';

const PATH = '/apis/kyverno.io/v2/namespaces/kyverno/updaterequests';
const MIX = 100;
const FORBIDDEN =
  'resourcequotas is forbidden: User "system:serviceaccount:kyverno:kyverno-background-controller" ' +
  'cannot create resource "resourcequotas" in API group "" in the namespace "@NAMESPACE@"';

/** Of each hundred: 50 lack a permission, 24 wait, 15 have no status, 10 lost their trigger and 1 was denied. */
function requestNumbered(index) {
  const trigger = { ...namespace('@NAMESPACE@'), metadata: { name: '@NAMESPACE@', uid: '@SUM@' } };
  const failed = (message) => ({ retryCount: 1 + (index % 3), message });
  const status =
    (index < 50 && failed(FORBIDDEN)) ||
    (index < 60 && failed('the trigger Namespace @NAMESPACE@ was not found')) ||
    (index === 60 && failed('admission webhook "guard.example" denied the request')) ||
    {};
  const request = filed(`ur-${index}`, 'generate', `policy-${index % 5 < 3 ? 0 : index % 20}`, [trigger], { status });
  return index < 85 ? request : { ...request, status: undefined };
}

async function queriesOn(client, count) {
  let after;
  for (let left = count - 100; left > 0; left -= 500)
    after = (await client.field(ops.BacklogPageDocument, { first: Math.min(500, left), after })).pageInfo.endCursor;
  const page = (variables, total, hasNextPage = total > 100) => [
    ops.BacklogPageDocument,
    variables,
    (found) =>
      assert.deepEqual(
        [found.totalCount, found.nodes.length, found.pageInfo.hasNextPage],
        [total, Math.min(100, total), hasNextPage],
      ),
  ];
  const checkSummary = ({ total, byCause: [{ cause, count: forbidden }] }) =>
    assert.deepEqual([total, cause.type, forbidden], [count, 'MISSING_PERMISSION', count / 2]);
  return {
    'The summary': [ops.BacklogSummaryDocument, {}, checkSummary],
    'A page of a rare cause': page({ filter: { causeTypes: ['ADMISSION_DENIED'] } }, count / MIX),
    'A page of the top policy': page({ filter: { policyKeys: ['policy-0'] } }, count * 0.6),
    'The last page': page({ after }, count, false),
  };
}

export async function backlog({ tiny, rounds, size }, keep) {
  const most = Math.ceil((size ?? (tiny ? 1000 : 100_000)) / 1000) * 1000;
  const cluster = await keep(startCluster());
  const policies = Array.from({ length: 20 }, (_, index) => generating(`policy-${index}`));
  await cluster.applyAll([namespace('kyverno'), hashing('pods', 'Pod'), ...policies]);
  await cluster.applyAll(Array.from({ length: MIX }, (_, index) => requestNumbered(index)));
  const templates = await record(cluster, PATH);

  const start = async (count) => {
    const replay = await keep(startReplay(cluster, { path: PATH, count, templates, perNamespace: 1 }));
    const kygraph = await keep(startWorker('kygraph', replay.kubeconfig));
    const queries = await queriesOn(clientFor(kygraph.greeting), count);
    return async () => {
      const figures = {};
      for (const [name, [document, variables, check]] of Object.entries(queries))
        figures[name] = await latencyOf(kygraph.greeting, String(document), variables, { ms: tiny ? 30 : 500, check });
      return { latencies: figures, bytes: await kygraph.ask('heldBytes') };
    };
  };
  const [, ...results] = await alternate(rounds + 1, { few: await start(most / 10), many: await start(most) });

  console.log(`Median latency with ${most} replayed update requests, against ${most / 10}\n`);
  const rows = Object.keys(results[0].many.latencies).flatMap((name) => [
    [`${name}, ratio`, ({ many, few }) => many.latencies[name] / few.latencies[name]],
    [`${name}, ms at the larger size`, ({ many }) => many.latencies[name]],
  ]);
  report(results, {
    ...Object.fromEntries(rows),
    'Bytes kept for each further request': ({ many, few }) => (many.bytes - few.bytes) / (most * 0.9),
    'Heap at the larger size, MiB': ({ many }) => many.bytes / 2 ** 20,
  });
}
