import assert from 'node:assert/strict';
import { latencyOf } from '../load.js';
import { alternate, report, startWorker } from '../measure.js';
import { startPodRecorder } from '../replay.js';

const CHURN_PER_SECOND = 500;
const PAGE = `query ($filter: ResourceFilter, $after: String) {
  resourceHashes(filter: $filter, after: $after, first: 100) {
    totalCount pageInfo { hasNextPage endCursor } nodes { hash resource { name } }
  }
}`;

/** Queries whose answers lie in the second half of the list, which the churn leaves alone. */
async function queriesOn(url, { count, identity, hashAt }) {
  const range = (from, length) => Array.from({ length }, (_, index) => from + index);
  const expecting = (indexes, leastTotal, mostTotal = leastTotal) => {
    const nodes = indexes.map((index) => ({ hash: hashAt(index), resource: { name: identity(index).name } }));
    return (page) => {
      assert.deepEqual(page.nodes, nodes);
      assert(page.totalCount >= leastTotal && page.totalCount <= mostTotal);
    };
  };
  const named = (indexes) => ({ filter: { names: indexes.map((index) => identity(index).name) } });
  const body = JSON.stringify({ query: PAGE, variables: named([count - 101]) });
  const response = await fetch(`${url}/graphql`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body,
  });
  const after = (await response.json()).data.resourceHashes.pageInfo.endCursor;
  const namespaces = [identity(count - 1).namespace];
  const some = [count - 200, count - 100, count - 1];
  return {
    'A page and its count, by namespace': [{ filter: { namespaces } }, expecting(range(count - 300, 100), 300)],
    'A page and its count, by name': [named(some), expecting(some, 3)],
    // One object may be between its deletion and its return.
    'The last page and the count of all, by kind': [
      { filter: { kinds: ['Pod'] }, after },
      expecting(range(count - 100, 100), count - 1, count),
    ],
  };
}

export async function paging({ tiny, rounds, size }, keep) {
  const recorder = await keep(startPodRecorder());
  const largest = Math.ceil((size ?? (tiny ? 6000 : 300_000)) / 3000) * 3000;
  const contender = async (count) => {
    const replay = await keep(recorder.replay(count));
    const kygraph = await keep(startWorker('kygraph', replay.kubeconfig));
    await kygraph.ask('sync');
    const queries = await queriesOn(kygraph.greeting, replay);
    return async () => {
      await replay.ask('churn', CHURN_PER_SECOND);
      const latencies = {};
      for (const [name, [variables, check]] of Object.entries(queries))
        latencies[name] = await latencyOf(kygraph.greeting, PAGE, variables, { ms: tiny ? 50 : 600, check });
      await replay.ask('rest');
      return latencies;
    };
  };
  const contenders = { small: await contender(largest / 10), large: await contender(largest) };
  const [, ...results] = await alternate(rounds + 1, contenders);

  console.log(
    `Median latency among ${largest} replayed Pods against ${largest / 10}, under ${CHURN_PER_SECOND} events a second\n`,
  );
  const rows = Object.keys(results[0].large).flatMap((name) => [
    [`${name}, ratio`, ({ large, small }) => large[name] / small[name]],
    [`${name}, ms at the larger size`, ({ large }) => large[name]],
  ]);
  report(results, Object.fromEntries(rows));
}
