import { afterAll, beforeAll, expect, test } from 'vitest';
import { generating } from '../support/background.js';
import { startKygraph } from '../support/kygraph.js';
import { celPolicy, configMap, namespace, rule } from '../support/objects.js';
import { aggregate, applyPolicy, installChart, startKyvernoCluster } from './support.js';

const PATIENCE = { timeout: 90_000 };
const match = { any: [{ resources: { kinds: ['Namespace'], names: ['team-*'] } }] };
const source = (name) => configMap(name, { data: { version: '1' } });
const cloning = (name) =>
  generating(name, { match, generate: { synchronize: true, data: undefined, clone: { namespace: 'default', name } } });
const celCloning = celPolicy('GeneratingPolicy', 'cel', ['namespaces'], {
  evaluation: { synchronize: { enabled: true } },
  matchConditions: [{ name: 'team', expression: "object.metadata.name.startsWith('team-')" }],
  generate: [
    { expression: "generator.Apply(object.metadata.name, [resource.Get('v1', 'configmaps', 'default', 'cel')])" },
  ],
});

function deploying(metadata, more) {
  const labels = { app: 'web' };
  const template = { metadata: { labels }, spec: { containers: [{ name: 'web', image: 'web' }] } };
  const data = { metadata, spec: { selector: { matchLabels: labels }, template, ...more } };
  return generating('web', { match, generate: { apiVersion: 'apps/v1', kind: 'Deployment', synchronize: true, data } });
}

const copy = (name, within) => configMap(name, { namespace: within });
const web = { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { namespace: 'team-a', name: 'web' } };
const made = (object) => expect.poll(() => cluster.exists(object), PATIENCE).toBe(true);
const labelsOf = async (object) => (await cluster.get(object)).metadata.labels;
let cluster, kygraph;

beforeAll(async () => {
  cluster = await startKyvernoCluster({ controllers: ['admission', 'background'] });
  await aggregate(cluster, 'deployments', [rule(['*'], ['deployments'], 'apps')]);
  await cluster.applyAll(['classic', 'cel', 'later'].map(source));
  const first = deploying({ labels: { 'tier.kubernetes.io/gold': 'yes' } }, { revisionHistoryLimit: 3 });
  for (const policy of [cloning('classic'), celCloning, first]) await applyPolicy(cluster, policy);
});
afterAll(async () => {
  await kygraph?.stop();
  await cluster?.stop();
});

test("kygraph leaves Kyverno's output unwritten, and labels its own the same", async () => {
  await cluster.apply(namespace('team-a'));
  const outputs = [copy('classic', 'team-a'), copy('cel', 'team-a'), web];
  for (const output of outputs) await made(output);
  await cluster.kyverno.background.scale(0);
  const before = await Promise.all(outputs.map(cluster.get));

  const { kubeconfig, flags } = await installChart(cluster, { reconcile: ['update-requests', 'triggers'] });
  kygraph = await startKygraph(kubeconfig, flags);
  const { metadata } = await cluster.apply(namespace('team-b'));
  for (const name of ['classic', 'cel']) {
    await made(copy(name, 'team-b'));
    expect(await labelsOf(copy(name, 'team-b'))).toEqual({
      ...(await labelsOf(copy(name, 'team-a'))),
      'generate.kyverno.io/trigger-uid': metadata.uid,
      ...(name === 'cel' && { 'generate.kyverno.io/trigger-name': 'team-b' }),
    });
  }
  expect(await Promise.all(outputs.map(cluster.get))).toEqual(before);
});

test('what Kyverno wrote goes once the policy no longer says it', async () => {
  await cluster.patch(deploying({}, {}), { spec: deploying({}, {}).spec });
  await expect.poll(async () => (await cluster.get(web)).spec.revisionHistoryLimit, PATIENCE).toBe(10);
  expect(await labelsOf(web)).not.toHaveProperty(['tier.kubernetes.io/gold']);
});

test("after a hand-back, Kyverno keeps kygraph's clones in sync", async () => {
  await applyPolicy(cluster, cloning('later'));
  await cluster.apply(namespace('team-c'));
  await made(copy('later', 'team-c'));
  const label = 'generate.kyverno.io/clone-source';
  await cluster.patch(source('later'), { metadata: { labels: { [label]: null } } });
  await expect.poll(() => labelsOf(source('later')), PATIENCE).toEqual({ [label]: '' });
  await kygraph.stop();
  await cluster.kyverno.background.scale(1);
  await cluster.patch(source('later'), { data: { version: '2' } });
  await expect.poll(async () => (await cluster.get(copy('later', 'team-c'))).data, PATIENCE).toEqual({ version: '2' });
});
