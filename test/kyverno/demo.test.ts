import { afterAll, beforeAll, expect, test } from 'vitest';
import { KubeClient } from '../../src/kube/client/client.js';
import { ConfigCredentials } from '../../src/kube/config/credentials.js';
import { loadClusterConfig } from '../../src/kube/config/kubeconfig.js';
import { systemClock } from '../../src/runtime/clock.js';
import { processesMentioning, startDemo } from '../support/demo.js';
import * as ops from '../support/operations.generated.js';
import { launch } from '../support/process.js';

const BACKGROUND = '/apis/apps/v1/namespaces/kyverno/deployments/kyverno-background-controller';
let demo, credentials, admin;

beforeAll(async () => {
  demo = await startDemo(['--kyverno']);
  const config = loadClusterConfig({ kubeconfig: demo.kubeconfig });
  credentials = new ConfigCredentials(config, systemClock);
  admin = new KubeClient(config.cluster.server, credentials, systemClock);
});
afterAll(async () => {
  credentials?.close();
  await demo?.stop();
});

test("the welcome quotes Kyverno's denial, and its match command names the same rule", async () => {
  expect(demo.output.stdout).toMatch(/admission webhook "validate\.kyverno\.svc-fail" denied .*Say which team/);
  const { stdout } = await launch((await demo.printed(/kygraph (match .*)/)).split(' ')).exited;
  expect(stdout).toMatch(/require-team-label/);
});

test("kygraph shows Kyverno's requests, and why some fail", async () => {
  const requests = demo.subscribe(
    'subscription { updateRequestEvents { reset synced events { type node { id policyKey state cause { type } } } } }',
  );
  const seen = () => requests.events.map(({ node }) => `${node.policyKey} ${node.cause.type}`);
  await expect.poll(seen).toContain('copy-ca-bundle MISSING_SOURCE');
  await expect.poll(seen).toContain('add-default-quota FINISHED');
  requests.close();
});

test("kygraph reads Kyverno's reports", async () => {
  const results = async () =>
    (await admin.get('/apis/wgpolicyk8s.io/v1alpha2/namespaces/previews/policyreports')).items
      .flatMap((report) => report.results)
      .map(({ policy, result }) => `${policy} ${result}`);
  await expect.poll(results).toContain('require-team-label fail');
  expect((await demo.field(ops.BacklogReportsDocument)).examinedCount).toBeGreaterThan(0);
});

test('scaling the background controller to zero stops it, and a backlog forms', async () => {
  await admin.patch(BACKGROUND, { spec: { replicas: 0 } });
  const summary = () => demo.field(ops.BacklogSummaryDocument);
  await expect.poll(async () => (await summary()).writer).toBe('NONE');
  await expect.poll(async () => (await summary()).total).toBeGreaterThan(0);
});

test('Ctrl-C leaves no process', async () => {
  expect(processesMentioning(`${demo.folder}/kyverno-`)).toHaveLength(3);
  expect((await demo.stop('SIGINT')).code).toBe(0);
  expect(processesMentioning(demo.folder)).toEqual([]);
});
