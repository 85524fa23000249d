import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { EXAMPLE_OBJECTS } from '../../../src/sandbox/examples.js';
import { readManifests } from '../../../src/sandbox/manifests.js';
import { startCluster } from '../../support/cluster.js';
import { startKygraph } from '../../support/kygraph.js';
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
  expect(
    [...loops.nodes.values()].filter(({ cache, writer }) => cache.state !== 'SYNCED' || writer === 'UNKNOWN'),
  ).toEqual([]);
  const [{ id }] = await admin.all(ops.ExpiryListDocument);
  expect((await admin.mutate(ops.CancelExpiriesDocument, { ids: [id] })).outcome).toBe('ACCEPTED');
});
