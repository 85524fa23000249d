import { afterAll, beforeAll, expect, test } from 'vitest';
import { hasStatus } from '../../../src/kube/errors.js';
import { filed, generating } from '../../support/background.js';
import { startCluster } from '../../support/cluster.js';
import { startKygraph } from '../../support/kygraph.js';
import { configMap, lease, namespace, policy, rule } from '../../support/objects.js';
import { copying, logging, triggersIn } from '../../support/trigger-policies.js';

/* The test plays Kyverno here. test/kyverno/takeover.test.ts has the same with Kyverno itself. */

const REQUESTS = '/apis/kyverno.io/v2/namespaces/kyverno/updaterequests';
let cluster, account, kygraph;

const unlessMissing = (error) => (hasStatus(error, 404) ? undefined : Promise.reject(error));
const trigger = (namespace, name) => configMap(name, { namespace, labels: { trigger: 'yes' }, data: { value: 'a' } });
const dataOf = async (namespace, name) =>
  (await cluster.get(configMap(name, { namespace })).catch(unlessMissing))?.data;
const requests = async () => (await cluster.admin.get(REQUESTS)).items;
const drained = () => expect.poll(requests).toEqual([]);

/** The request that the webhook files when this user creates the object. */
const admitted = (name, type, policyKey, object, username) =>
  filed(name, type, policyKey, [object], {
    context: {
      userInfo: { userInfo: { username } },
      admissionRequestInfo: {
        operation: 'CREATE',
        admissionRequest: { operation: 'CREATE', object, userInfo: { username } },
      },
    },
  });

async function restart(reconcile) {
  await kygraph?.stop();
  kygraph = await startKygraph(cluster.kubeconfigFor({ user: { token: account.token } }), ['--reconcile', reconcile]);
}

beforeAll(async () => {
  cluster = await startCluster();
  account = await cluster.user('kygraph', 'kyverno');
  const own = ['kyverno.io', 'policies.kyverno.io', 'coordination.k8s.io'].map((group) => rule(['*'], ['*'], group));
  const reading = [
    rule(['list', 'watch'], ['deployments'], 'apps'),
    rule(['list', 'watch'], ['clusterroles'], 'rbac.authorization.k8s.io'),
  ];
  await cluster.grant(account, [...own, ...reading, rule(['*'], ['configmaps', 'namespaces'])]);
  await restart('update-requests');
});
afterAll(async () => {
  await kygraph?.stop();
  await cluster?.stop();
});

test('without triggers, the work that is left to nobody is a problem', async () => {
  const problem = async () => (await kygraph.loop('controller/update-request')).cache.problem?.message;
  expect(await problem()).toBeUndefined();
  const existing = await cluster.apply(generating('existing', { generate: { generateExisting: true } }));
  await expect.poll(problem).toContain('nothing applies policies to existing objects');
  await cluster.delete(existing);
  await expect.poll(problem).toBeUndefined();
});

test("skipBackgroundRequests covers a request for one of kygraph's own writes", async () => {
  const at = 'echo';
  const heeding = logging('heeding', at, ['CREATE']);
  heeding.spec.rules[0].skipBackgroundRequests = false;
  await cluster.applyAll([
    logging('skipping', at, ['CREATE']),
    heeding,
    configMap('log', { namespace: at, data: { skipping: '', heeding: '' } }),
  ]);
  const [own, other] = await cluster.applyAll([trigger(at, 'own'), trigger(at, 'other')]);
  await cluster.applyAll([
    admitted('ur-1', 'mutate', 'skipping', own, account.name),
    admitted('ur-2', 'mutate', 'heeding', own, account.name),
    admitted('ur-3', 'mutate', 'skipping', other, 'jo'),
  ]);
  await drained();
  expect(await dataOf(at, 'log')).toEqual({ skipping: ' other', heeding: ' own' });
});

test('what Kyverno had applied and not completed when it stopped is not applied again', async () => {
  const at = 'interrupted';
  const log = configMap('log', { namespace: at, data: { log: '' } });
  const mutate = {
    targets: [{ apiVersion: 'v1', kind: 'ConfigMap', namespace: at, name: 'log' }],
    patchStrategicMerge: { data: { log: '{{ @ }}x' } },
  };
  const held = await cluster.apply(lease('kyverno-background-controller'));
  await expect.poll(async () => (await kygraph.loop('controller/update-request')).writer).toBe('KYVERNO');
  await cluster.applyAll([log, policy(at, [{ name: 'r', match: triggersIn(at), mutate }])]);
  const triggers = await cluster.applyAll(['a', 'b', 'c', 'd'].map((name) => trigger(at, name)));
  const pending = await cluster.applyAll(
    triggers.map((one) => admitted(`ur-${one.metadata.name}`, 'mutate', at, one, 'jo')),
  );
  const append = (text) =>
    cluster.admin.patch(
      `/api/v1/namespaces/${at}/configmaps/log`,
      { data: { log: text } },
      { query: { fieldManager: 'background-controller' } },
    );
  await append('x');
  await cluster.patch(pending[1], { status: { state: 'Completed' } }, 'status');
  await cluster.delete(pending[1]);
  await append('xx');
  await cluster.patch(held, { spec: { ...lease('', { seconds: 1 }).spec } });
  await drained();
  expect(await dataOf(at, 'log')).toEqual({ log: 'xxxx' });
});

test('a request that kygraph had claimed is finished by kygraph, though Kyverno is back', async () => {
  const at = 'claimed';
  const held = await cluster.apply(lease('kyverno-background-controller'));
  await expect.poll(async () => (await kygraph.loop('controller/update-request')).writer).toBe('KYVERNO');
  await cluster.applyAll([logging(at, at, ['CREATE']), configMap('log', { namespace: at, data: { [at]: '' } })]);
  const [mine, theirs] = await cluster.applyAll([trigger(at, 'mine'), trigger(at, 'theirs')]);
  const left = await cluster.apply(admitted('ur-theirs', 'mutate', at, theirs, 'jo'));
  await cluster.apply({
    ...admitted('ur-mine', 'mutate', at, mine, 'jo'),
    status: { state: 'Skip', message: 'Claimed by kygraph.' },
  });
  await expect.poll(async () => (await requests()).map(({ metadata }) => metadata.name)).toEqual(['ur-theirs']);
  expect(await dataOf(at, 'log')).toEqual({ [at]: ' mine' });
  await cluster.delete(left);
  await cluster.delete(held);
});

test('the output of a policy that was deleted between Kyverno and kygraph is cleaned up', async () => {
  const at = 'between';
  await cluster.admin.delete('/apis/kyverno.io/v1/clusterpolicies');
  const [doomed, source] = await cluster.applyAll([copying(at, at, { synchronize: true }), trigger(at, 't')]);
  await cluster.apply(admitted('ur-between', 'generate', at, source, 'jo'));
  await expect.poll(() => dataOf(at, `${at}-t`)).toBeDefined();
  await cluster.apply(lease('kyverno-background-controller', { seconds: 1 }));
  await cluster.delete(doomed);
  await restart('update-requests,triggers');
  await expect.poll(() => dataOf(at, `${at}-t`)).toBeUndefined();
});

test('an event that the watch has filed is not applied again for the webhook', async () => {
  const at = 'both';
  await cluster.applyAll([logging(at, at, ['CREATE']), configMap('log', { namespace: at, data: { [at]: '' } })]);
  const made = await cluster.apply(trigger(at, 't'));
  await expect.poll(() => dataOf(at, 'log')).toEqual({ [at]: ' t' });
  await cluster.apply(admitted('ur-late', 'mutate', at, made, 'jo'));
  await drained();
  expect(await dataOf(at, 'log')).toEqual({ [at]: ' t' });
});

test("a tenant's policy whose output kygraph may not list leaves nothing behind, and no problem for others", async () => {
  const at = 'secretive';
  const secretive = copying(at, at, { kind: 'Secret', synchronize: true, data: {} });
  const [, stored] = await cluster.applyAll([
    namespace(at),
    { ...secretive, kind: 'Policy', metadata: { name: at, namespace: at } },
  ]);
  const progress = async () => JSON.stringify(await cluster.admin.get('/api/v1/namespaces/kyverno/configmaps'));
  await expect.poll(progress).toContain(stored.metadata.uid);
  await cluster.delete(stored);
  await expect.poll(progress).not.toContain(stored.metadata.uid);
  await expect.poll(async () => (await kygraph.loop('controller/trigger')).cache.problem).toBeNull();
});
