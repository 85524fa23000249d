import { execFileSync } from 'node:child_process';
import { delimiter } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { findProgram } from '../../src/sandbox/binaries.js';
import { generating } from '../support/background.js';
import { startKygraph } from '../support/kygraph.js';
import { configMap, namespace, policy, validateRule } from '../support/objects.js';
import { applyPolicy, EXCEPTIONS_ON, installChart, startKyvernoCluster } from './support.js';

const ss = findProgram('ss', process.env.PATH.split(delimiter));
const BACKGROUND = '/apis/apps/v1/namespaces/kyverno/deployments/kyverno-background-controller';
const REQUESTS = '/apis/kyverno.io/v2/namespaces/kyverno/updaterequests';
let cluster;

beforeAll(async () => {
  cluster = await startKyvernoCluster({ flags: EXCEPTIONS_ON });
  await applyPolicy(cluster, generating('settings'));
});
afterAll(() => cluster?.stop());

const generatedIn = (name) => cluster.exists(configMap('settings', { namespace: name }));

async function fileRequestFor(name) {
  await cluster.apply(namespace(name));
  await expect.poll(async () => JSON.stringify((await cluster.admin.get(REQUESTS)).items)).toContain(`"${name}"`);
}

test.runIf(ss)('each controller listens on loopback only', () => {
  const sockets = execFileSync(ss, ['-Hltunp'], { encoding: 'utf8' }).split('\n');
  for (const { name, pid } of Object.values(cluster.kyverno)) {
    const hosts = sockets.filter((line) => line.includes(`pid=${pid},`)).map((line) => /(\S+):\d+ /.exec(line)[1]);
    expect([...new Set(hosts)], name).toEqual(['127.0.0.1']);
  }
});

test('the webhook denies what a policy forbids', async () => {
  const validate = { failureAction: 'Enforce', pattern: { metadata: { name: '!forbidden' } } };
  await applyPolicy(cluster, policy('no-such-name', [validateRule('name', ['Secret'], validate)]));
  const secret = { metadata: { name: 'forbidden' } };
  const create = () => cluster.admin.create('/api/v1/namespaces/default/secrets', secret, { dryRun: true });
  await expect.poll(() => create().catch((error) => error.detail())).toMatch(/denied the request/);
});

test("a controller has only its own account's rights", async () => {
  const rule = { generate: { kind: 'Secret', data: {} } };
  await expect(cluster.apply(generating('secret', rule))).rejects.toThrow(
    /kyverno-background-controller requires permissions/,
  );
});

test("a flag replaces the chart's in the Deployment", async () => {
  const { args } = (await cluster.admin.get(BACKGROUND)).spec.template.spec.containers[0];
  expect(args.filter((arg) => /exception/i.test(arg))).toEqual(EXCEPTIONS_ON.background);
});

test.each([
  ['paused', (controller) => controller.pause(), (controller) => controller.resume(), 1],
  ['killed', (controller) => controller.kill(), (controller) => controller.start(), 1],
  ['scaled', (controller) => controller.scale(0), (controller) => controller.scale(1), 0],
])('a request waits until a %s controller is back', async (name, stop, start, replicas) => {
  await stop(cluster.kyverno.background);
  await fileRequestFor(name);
  expect(await generatedIn(name)).toBe(false);
  expect((await cluster.admin.get(BACKGROUND)).spec.replicas).toBe(replicas);
  await start(cluster.kyverno.background);
  await expect.poll(() => generatedIn(name)).toBe(true);
});

test("kygraph reads Kyverno's policies with the rights of its own chart", async () => {
  const { kubeconfig, flags } = await installChart(cluster);
  const kygraph = await startKygraph(kubeconfig, flags);
  onTestFinished(() => kygraph.stop());
  const { policies } = await kygraph.query('{ policies { nodes { name } } }');
  expect(policies.nodes).toContainEqual({ name: 'settings' });
});
