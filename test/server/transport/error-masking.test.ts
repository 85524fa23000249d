import { afterAll, beforeAll, expect, test } from 'vitest';
import { createLogs } from '../../../src/cli/logging.js';
import { startService } from '../../../src/cli/service.js';
import { loadClusterConfig } from '../../../src/kube/config/kubeconfig.js';
import { DEFAULT_LIMITS } from '../../../src/server/limits/limits.js';
import { clientFor } from '../../support/client.js';
import { startCluster } from '../../support/cluster.js';
import { hashing } from '../../support/objects.js';
import * as ops from '../../support/operations.generated.js';

// The service runs in this process, so that it can be given a bug.
let cluster, service, client;
const lines = [];
beforeAll(async () => {
  cluster = await startCluster();
  await cluster.apply(hashing('namespaces', 'Namespace'));
  const logs = createLogs('error', { write: (line) => lines.push(line) });
  const config = loadClusterConfig(cluster);
  service = await startService({
    config,
    logs,
    host: '127.0.0.1',
    port: 0,
    kyvernoNamespace: 'kyverno',
    reconcile: [],
    results: false,
    exceptionNamespace: '*',
    allowService: [],
    allowOrigin: [],
    limits: DEFAULT_LIMITS,
  });
  await service.context.controllers.ready;
  client = clientFor(service.url);
  const bug = () => {
    throw new Error('SECRET');
  };
  service.context.controllers.writers.of = bug;
  service.context.controllers.policyCache.policies.values = bug;
  Object.defineProperty(service.context.controllers.ttl, 'registry', { get: bug });
});
afterAll(async () => {
  client.close();
  await service.close();
  await cluster.stop();
});

const masked = { message: 'Unexpected error.', extensions: { code: 'INTERNAL' } };

test('a bug in a query is masked, and is logged without its text', async () => {
  expect((await client.send(ops.ControllersDocument)).errors[0]).toMatchObject(masked);
  expect(lines.join()).toContain('a request failed unexpectedly');
  expect(lines.join()).not.toContain('SECRET');
});

test.each(
  ['ws', 'sse'].flatMap((transport) => [
    [transport, 'a query', ops.ControllersDocument],
    [transport, 'subscribing', ops.ExpiryEventsDocument],
    [transport, 'the feed', ops.PolicyEventsDocument],
    [transport, "an event's field", ops.StatusEventsDocument],
  ]),
)('over %s, a bug in %s is masked', async (transport, _, document) => {
  const feed = client.subscribe(document, {}, transport);
  await expect.poll(() => feed.errors[0]).toMatchObject(masked);
  expect(JSON.stringify(feed.errors)).not.toContain('SECRET');
  feed.close();
});
