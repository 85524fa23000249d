import { afterAll, beforeAll, expect, test } from 'vitest';
import { celGenerating, celMutating, filed, generating, mutating } from '../../support/background.js';
import { startCluster } from '../../support/cluster.js';
import { startKygraph } from '../../support/kygraph.js';
import { configMap, lease, namespace } from '../../support/objects.js';
import { startProxy } from '../../support/proxy.js';

let cluster, proxy, kygraph;
beforeAll(async () => {
  cluster = await startCluster();
  await cluster.apply(namespace('kyverno'));
  proxy = await startProxy(cluster);
});
afterAll(async () => {
  await kygraph?.stop('SIGKILL');
  proxy.close();
  await cluster.stop();
});

const TYPES = { generate: generating, 'cel-generate': celGenerating, mutate: mutating, 'cel-mutate': celMutating };
const FINALIZERS = ['test.example/first', 'test.example/added'];

/** Two objects to write for each type, then its status and its deletion: four writes. A mutation is claimed first. */
async function setUp(type, name) {
  const triggers = await cluster.applyAll([namespace(name), namespace(`${name}-2`)]);
  const generates = type.endsWith('generate');
  const objects = generates
    ? triggers.map(({ metadata }) => configMap(name, { namespace: metadata.name }))
    : await cluster.applyAll(
        ['a', 'b'].map((target) => configMap(target, { namespace: name, finalizers: FINALIZERS.slice(0, 1) })),
      );
  await cluster.apply(TYPES[type](name));
  const expected = objects.map(({ metadata }) =>
    generates ? { data: { for: metadata.namespace } } : { metadata: { finalizers: FINALIZERS } },
  );
  return {
    name,
    objects,
    expected,
    request: await cluster.apply(filed(`ur-${name}`, type, name, type === 'cel-mutate' ? [] : triggers)),
  };
}

const isWriteOf =
  (name) =>
  ({ method, path }) =>
    method !== 'GET' && path.includes(name);

test(
  'each type of request, killed after each of its writes, ends as if nothing had happened',
  { timeout: 240_000 },
  async () => {
    const cases = [];
    for (const type of Object.keys(TYPES)) {
      for (const allowed of type.endsWith('mutate') ? [1, 2, 3, 4] : [1, 2, 3]) {
        const item = await setUp(
          type,
          `${type === 'generate' || type === 'mutate' ? 'classic-' : ''}${type}-after-${allowed}`,
        );
        // Its first writes reach the cluster, and the next one never does.
        const fault = proxy.inject(isWriteOf(item.name), (_, forward) => fault.hits <= allowed && forward());
        cases.push({ ...item, fault, allowed });
      }
    }
    const flags = ['--reconcile', 'update-requests', '--workers', '14'];
    kygraph = await startKygraph(proxy.kubeconfig, flags);
    await expect.poll(() => cases.every(({ fault, allowed }) => fault.hits > allowed)).toBe(true);
    await kygraph.stop('SIGKILL');
    proxy.restore();
    expect(await Promise.all(cases.map(({ request }) => cluster.exists(request)))).toEqual(cases.map(() => true));

    // This saves waiting for the dead process's Lease to lapse.
    await cluster.delete(lease('kygraph'));
    kygraph = await startKygraph(proxy.kubeconfig, flags);
    for (const { name, request, objects, expected } of cases) {
      await expect.poll(() => cluster.exists(request)).toBe(false);
      expect(await Promise.all(objects.map(cluster.get)), name).toMatchObject(expected);
      expect(
        proxy.requests.filter(isWriteOf(name)),
        `${name} makes each write once, and one that was lost`,
      ).toHaveLength(name.includes('mutate') ? 6 : 5);
    }
  },
);
