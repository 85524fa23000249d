import assert from 'node:assert/strict';
import { setTimeout as pause } from 'node:timers/promises';
import { LineSplitter } from '../../src/kube/client/framing.js';
import { startCluster } from '../../test/support/cluster.js';
import { startKygraph } from '../../test/support/kygraph.js';
import { podSecurityPolicies } from '../../test/support/library.js';
import { namespace } from '../../test/support/objects.js';
import { alternate, percentile, report } from '../measure.js';
import { createPods, hashOfPod, podNumbered } from '../pods.js';

const HASHES = {
  query: 'subscription { resourceHashEvents(snapshot: false) { synced events { node { hash } } } }',
  flags: ['--no-results'],
  prepare: (cluster) => createPods(cluster, 1),
  patchFor: (edition) => ({ metadata: { annotations: { edition: `${edition}` } } }),
  told: ({ hash }) => hash,
  expected: hashOfPod,
};

/** Each write makes one of the Pod Security policies, all of which are run, decide the other way. */
const RESULTS = {
  query: 'subscription { resultEvents(snapshot: false) { synced events { node { outcome } } } }',
  flags: [],
  async prepare(cluster) {
    const policies = podSecurityPolicies('ClusterPolicy');
    const { pattern } = policies.find(({ metadata }) => metadata.name === 'disallow-host-namespaces').spec.rules[0]
      .validate;
    pattern.metadata = { '=(annotations)': { 'X(odd)': null } };
    await cluster.applyAll(policies);
    await cluster.apply(namespace('team-0'));
    await cluster.admin.create('/api/v1/namespaces/team-0/pods', podNumbered(0));
  },
  patchFor: (edition) => ({ metadata: { annotations: { odd: edition % 2 ? 'yes' : null } } }),
  told: ({ outcome }) => outcome,
  expected: ({ metadata }) => (metadata.annotations.odd ? 'FAIL' : 'PASS'),
};

export const delay = (options, keep) => measureDelay(HASHES, options, keep);
export const resultDelay = (options, keep) => measureDelay(RESULTS, options, keep);

async function measureDelay({ query, flags, prepare, patchFor, told, expected }, { tiny, rounds, size }, keep) {
  const writes = size ?? (tiny ? 5 : 300);
  const cluster = await keep(startCluster());
  await prepare(cluster);
  const kygraph = await keep(startKygraph(cluster.kubeconfig, flags));
  while (flags.length === 0 && !(await kygraph.field('{ resultSummary { synced } }')).synced) await pause(50);
  const { namespace, name } = podNumbered(0).metadata;
  let edition = 0;

  /** `listen(heard)` calls `heard` once when it is ready, then with a way to get each new value. It gives a way to end. */
  const contender = (listen) => async () => {
    let heard;
    const next = () => new Promise((resolve) => (heard = (value) => resolve({ value, at: performance.now() })));
    const [, close] = await Promise.all([next(), listen((value) => heard(value))]);
    const delays = [];
    while (delays.length < writes) {
      const patch = patchFor(++edition);
      const start = performance.now();
      const [{ value, at }, pod] = await Promise.all([
        next(),
        cluster.admin.patch(`/api/v1/namespaces/${namespace}/pods/${name}`, patch),
      ]);
      assert.equal(value(), expected(pod));
      delays.push(at - start);
      await pause(2);
    }
    close();
    return { p50: percentile(delays, 0.5), p99: percentile(delays, 0.99) };
  };
  const results = await alternate(rounds, {
    kygraph: contender((heard) =>
      kygraph.transports.ws.subscribe(
        { query },
        {
          next: ({ data }) => heard(() => told(Object.values(data)[0].events[0].node)),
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
          for (const line of lines.push(chunk)) heard(() => expected(JSON.parse(line).object));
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
