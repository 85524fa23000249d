import assert from 'node:assert/strict';
import { setTimeout as pause } from 'node:timers/promises';
import { LineSplitter } from '../../src/kube/client/framing.js';
import { startCluster } from '../../test/support/cluster.js';
import { startKygraph } from '../../test/support/kygraph.js';
import { alternate, percentile, report } from '../measure.js';
import { createPods, hashOfPod, podNumbered } from '../pods.js';

const QUERY = 'subscription { resourceHashEvents(snapshot: false) { synced events { node { hash } } } }';

export async function delay({ tiny, rounds, size }, keep) {
  const writes = size ?? (tiny ? 5 : 300);
  const cluster = await keep(startCluster());
  await createPods(cluster, 1);
  const kygraph = await keep(startKygraph(cluster.kubeconfig));
  const { namespace, name } = podNumbered(0).metadata;
  let edition = 0;

  /** `listen(heard)` calls `heard` once when it is ready, then with a way to get each new hash. It gives a way to end. */
  const contender = (listen) => async () => {
    let heard;
    const next = () => new Promise((resolve) => (heard = (hash) => resolve({ hash, at: performance.now() })));
    const [, close] = await Promise.all([next(), listen((hash) => heard(hash))]);
    const delays = [];
    while (delays.length < writes) {
      const patch = { metadata: { annotations: { edition: `${++edition}` } } };
      const start = performance.now();
      const [{ hash, at }, pod] = await Promise.all([
        next(),
        cluster.admin.patch(`/api/v1/namespaces/${namespace}/pods/${name}`, patch),
      ]);
      assert.equal(hash(), hashOfPod(pod));
      delays.push(at - start);
      await pause(2);
    }
    close();
    return { p50: percentile(delays, 0.5), p99: percentile(delays, 0.99) };
  };
  const results = await alternate(rounds, {
    kygraph: contender((heard) =>
      kygraph.transports.ws.subscribe(
        { query: QUERY },
        {
          next: ({ data }) => heard(() => data.resourceHashEvents.events[0].node.hash),
          error: assert.ifError,
          complete() {},
        },
      ),
    ),
    raw: contender(async (heard) => {
      const watching = new AbortController();
      const { body } = await cluster.admin.open('/api/v1/pods', { query: { watch: 'true' }, signal: watching.signal });
      const lines = new LineSplitter();
      const read = async () => {
        for await (const chunk of body)
          for (const line of lines.push(chunk)) heard(() => hashOfPod(JSON.parse(line).object));
      };
      read().catch((error) => assert(watching.signal.aborted, error));
      return () => watching.abort();
    }),
  });

  console.log(`From sending a write to hearing of it, over ${writes} writes\n`);
  const rows = ['p50', 'p99'].flatMap((share) => [
    [`${share}, against a raw watch`, ({ kygraph, raw }) => kygraph[share] / raw[share]],
    [`${share}, subscriber, ms`, ({ kygraph }) => kygraph[share]],
    [`${share}, raw watch, ms`, ({ raw }) => raw[share]],
  ]);
  report(results, Object.fromEntries(rows));
}
