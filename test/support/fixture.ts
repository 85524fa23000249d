import { afterAll, beforeAll } from 'vitest';
import { startCluster } from './cluster.js';
import { startKygraph } from './kygraph.js';
import { startProxy } from './proxy.js';

/** A sandbox and a kygraph for one test file. Its fields are set once the tests begin. */
export function useKygraph({
  objects = [],
  flags = () => [],
  proxied = false,
  prepare = undefined,
  ...clusterOptions
} = {}) {
  const world = {};
  beforeAll(async () => {
    world.cluster = await startCluster(clusterOptions);
    await world.cluster.applyAll(objects);
    await prepare?.(world);
    if (proxied) world.proxy = await startProxy(world.cluster);
    world.kygraph = await startKygraph((world.proxy ?? world.cluster).kubeconfig, flags());
  });
  afterAll(async () => {
    await world.kygraph?.stop();
    world.proxy?.close();
    await world.cluster?.stop();
  });
  return world;
}
