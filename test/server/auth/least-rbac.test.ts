import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { EXAMPLE_OBJECTS } from '../../../src/sandbox/examples.js';
import { readManifests } from '../../../src/sandbox/manifests.js';
import { wildcardPolicy } from '../../support/careless-tenant.js';
import { startCluster } from '../../support/cluster.js';
import { startKygraph } from '../../support/kygraph.js';
import { hashing, namespace, rule } from '../../support/objects.js';
import * as ops from '../../support/operations.generated.js';

test('the role in the security page is enough', async () => {
  const cluster = await startCluster();
  onTestFinished(cluster.stop);
  await cluster.loader.load(readManifests([EXAMPLE_OBJECTS]));
  const account = await cluster.user('kygraph');
  await cluster.grant(
    account,
    parse(/```yaml\n([^`]+)```/.exec(readFileSync('docs/reference/rbac.md', 'utf8'))[1]).rules,
  );
  const kygraph = await startKygraph(cluster.kubeconfigFor({ user: { token: account.token } }), ['--auth', 'token']);
  onTestFinished(() => kygraph.stop());

  const admin = kygraph.as(cluster.plane.token);
  const loops = admin.subscribe(ops.StatusEventsDocument);
  await expect.poll(() => loops.synced).toBe(true);
  await expect
    .poll(() =>
      [...loops.nodes.values()].filter(({ cache, writer }) => cache.state !== 'SYNCED' || writer === 'UNKNOWN'),
    )
    .toEqual([]);
  const [{ id }] = await admin.all(ops.ExpiryListDocument);
  expect((await admin.mutate(ops.CancelExpiriesDocument, { ids: [id] })).outcome).toBe('ACCEPTED');
});

test("a tenant's policy on every kind makes only answers about its own namespace unsynced", async () => {
  const cluster = await startCluster();
  onTestFinished(cluster.stop);
  await cluster.applyAll([namespace('careless'), hashing('maps', 'ConfigMap'), wildcardPolicy('careless')]);
  const account = await cluster.user('kygraph');
  await cluster.grant(account, [
    rule(['list', 'watch'], ['configmaps', 'namespaces']),
    ...['kyverno.io', 'policies.kyverno.io'].map((group) => rule(['list', 'watch'], ['*'], group)),
  ]);
  const kygraph = await startKygraph(cluster.kubeconfigFor({ user: { token: account.token } }));
  onTestFinished(() => kygraph.stop());

  const isSynced = async (filter) => (await kygraph.field(ops.HashListDocument, { filter })).synced;
  await expect.poll(() => isSynced({})).toBe(true);
  expect(await isSynced({ namespaces: ['default'] })).toBe(true);
  expect(await isSynced({ namespaces: ['careless'] })).toBe(false);
  expect(await isSynced({ kinds: ['Pod'] })).toBe(false);
  expect(await kygraph.loop('hash/pods.v1')).toMatchObject({ cache: { problem: { code: 'SERVICE_FORBIDDEN' } } });
  expect(await kygraph.loop('hash/nodes.v1')).toBeNull();
});
