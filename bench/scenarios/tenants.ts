import { carelessActs } from '../../test/support/careless-tenant.js';
import { startCluster } from '../../test/support/cluster.js';
import { startKygraph } from '../../test/support/kygraph.js';
import { populate, untilQuiet, WRITER_FLAGS } from '../../test/support/shared-cluster.js';
import { alternate, percentile, report, startWorker, usageOf } from '../measure.js';

export async function tenants({ tiny, rounds, size }, keep) {
  const count = size ?? (tiny ? 10 : 2000);
  const cluster = await keep(startCluster());
  const { server, caFile, token } = cluster.plane;
  const { tenant, bystander, others } = await populate(cluster, count);
  const kygraph = await keep(startKygraph(cluster.kubeconfig, [...WRITER_FLAGS, '--no-results']));
  await untilQuiet(kygraph, token);
  const other = await keep(
    startWorker('bystander', kygraph.url, bystander.token, server, caFile, token, bystander.namespace),
  );
  const observedMs = tiny ? 300 : 10_000;
  await other.ask('observe', observedMs / 3);

  const during = (act) => async () => {
    await untilQuiet(kygraph, token);
    const observed = other.ask('observe', observedMs);
    await act(observed);
    const { query, health, output } = await observed;
    return { query: percentile(query, 0.99), health: percentile(health, 0.99), output: percentile(output, 0.5) };
  };
  const all = Object.entries(carelessActs({ cluster, url: kygraph.url, tenant, others }));
  // The costly ones take many seconds at any size.
  const acts = tiny ? all.filter(([name]) => !/limit|huge/.test(name)) : all;
  const results = await alternate(rounds, {
    idle: during(async () => undefined),
    ...Object.fromEntries(acts.map(([name, act]) => [name, during(act)])),
  });

  console.log(
    `Another tenant, while one does each of these among ${count} namespaces. Every answer said that kygraph leads.\n`,
  );
  const figures = { query: "query's p99", health: "/healthz's p99", output: 'median from trigger to output' };
  report(results, {
    ...Object.fromEntries(
      Object.entries(figures).flatMap(([key, figure]) => [
        [`Idle: ${figure}, ms`, (round) => round.idle[key]],
        ...acts.flatMap(([name]) => [
          [`${name}: ${figure}, ms`, (round) => round[name][key]],
          [`${name}: ${figure}, against idle`, (round) => round[name][key] / round.idle[key]],
        ]),
      ]),
    ),
    "kygraph's peak memory, MiB": () => usageOf(kygraph.child).peakMiB,
  });
}
