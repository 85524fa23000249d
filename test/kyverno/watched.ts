import { afterAll, beforeAll } from 'vitest';
import { EXAMPLE_KYVERNO_RIGHTS, EXAMPLE_OBJECTS } from '../../src/sandbox/examples.js';
import { readManifests } from '../../src/sandbox/manifests.js';
import { untilAggregated } from '../../src/sandbox/kyverno/readiness.js';
import { findingsOf } from '../support/findings.js';
import { startKygraph } from '../support/kygraph.js';
import { launch } from '../support/process.js';
import { applyPolicy, installChart, startKyvernoCluster } from './support.js';

const examples = (file) => readManifests([`${EXAMPLE_OBJECTS}/${file}.yaml`]).map(({ object }) => object);

/** Kyverno and an observing kygraph, each with its chart's own RBAC, and the demo's policies if asked for. */
export function useWatchedKyverno({ withExamples = false } = {}) {
  const world = { ...findingsOf(() => world.kygraph) };
  beforeAll(async () => {
    const cluster = (world.cluster = await startKyvernoCluster({ kubeControllers: ['garbagecollector'] }));
    const { kubeconfig, flags } = await installChart(cluster);
    world.kygraph = await startKygraph(kubeconfig, flags);
    world.cli = (line) => launch([...line.split(' '), '--server', world.kygraph.url]).exited;
    if (!withExamples) return;
    await cluster.loader.load(readManifests([EXAMPLE_KYVERNO_RIGHTS]));
    await untilAggregated(cluster.admin);
    const policies = examples('policies');
    for (const policy of policies.filter(({ metadata }) => !metadata.namespace)) await applyPolicy(cluster, policy);
    await cluster.applyAll([
      ...examples('workloads'),
      ...examples('global-context'),
      ...policies.filter(({ metadata }) => metadata.namespace),
    ]);
  });
  afterAll(async () => {
    await world.kygraph?.stop();
    await world.cluster?.stop();
  });
  return world;
}
