import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { memoryReader } from '../../../conformance/memory-reader.js';
import { applyWrites } from '../../../src/controllers/update-request/apply-plan.js';
import { planRequest } from '../../../src/engine/plan/plan-request.js';
import { readRequest } from '../../../src/engine/plan/request.js';
import { without } from '../../../src/engine/values/record.js';
import { Catalog } from '../../../src/kube/discovery/catalog.js';
import { hasStatus } from '../../../src/kube/errors.js';
import { apiVersionOf, pathOf } from '../../../src/kube/resource-type.js';
import { startCluster } from '../../support/cluster.js';
import { celPolicy, classicPolicy, request, summary } from '../support.js';

const properties = { size: { type: 'integer', default: 1 }, note: { type: 'string' } };
const widgets = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'widgets.example.com' },
  spec: {
    group: 'example.com',
    scope: 'Namespaced',
    names: { kind: 'Widget', plural: 'widgets' },
    versions: [
      {
        ...{ name: 'v1', served: true, storage: true },
        schema: { openAPIV3Schema: { type: 'object', properties: { spec: { type: 'object', properties } } } },
      },
    ],
  },
};

let cluster;
beforeAll(async () => {
  cluster = await startCluster({ crds: [] });
  await cluster.admin.create('/apis/apiextensions.k8s.io/v1/customresourcedefinitions', widgets);
  await vi.waitFor(() => cluster.admin.get('/openapi/v3/apis/example.com/v1'), { timeout: 60_000 });
});
afterAll(() => cluster?.stop());

const get = (type, namespace, name) =>
  cluster.admin
    .get(pathOf(type, { namespace, name }))
    .catch((error) => (hasStatus(error, 404) ? undefined : Promise.reject(error)));

let count = 0;

/** One synchronised output on the real server, and ways to write it. */
async function outputOf(apiVersion, kind, { useServerSideApply = false } = {}) {
  const { admin, loader } = cluster;
  const [namespaces, type] = [await loader.typeOf('v1', 'Namespace'), await loader.typeOf(apiVersion, kind)];
  const openApi = (of) => admin.get(`/openapi/v3/apis/${apiVersionOf(of)}`);
  const reader = memoryReader(new Catalog([namespaces, type]), [], { get, openApi });
  const trigger = await get(namespaces, '', 'default');
  // Pods stay clear of the quotas and limits that other tests make.
  const [name, namespace] = [`out-${++count}`, kind === 'Pod' ? 'kube-public' : type.namespaced ? 'default' : ''];
  const path = pathOf(type, { namespace, name });
  const plan = async (requestType, policy) => {
    const spec = { ...policy.spec, useServerSideApply };
    const result = await planRequest(readRequest(request(requestType, trigger)), { ...policy, spec }, reader);
    expect(result.failures).toEqual([]);
    return result;
  };
  const planRule = (content) =>
    plan('generate', classicPolicy({ generate: { apiVersion, kind, name, namespace, synchronize: true, ...content } }));
  const planCel = (data) => {
    const value = JSON.stringify({ ...data, apiVersion, kind, metadata: { ...data.metadata, name, namespace } });
    return plan('cel-generate', celPolicy('Generating', { generate: [{ template: { value } }] }));
  };
  const carryOut = async ({ writes }) => {
    expect((await applyWrites(admin, writes, (_, send) => send({}))).failures).toEqual([]);
    return writes.map(({ action }) => action);
  };
  return {
    ...{ name, path, planRule, planCel, carryOut },
    sync: async (data) => carryOut(await planRule({ data })),
    read: () => admin.get(path),
    edit: (patch, manager = 'kubectl-edit') => admin.patch(`${path}?fieldManager=${manager}`, patch),
    createAs: (manager, object) => admin.create(`${pathOf(type, { namespace })}?fieldManager=${manager}`, object),
  };
}

const labels = { app: 'a' };
const container = {
  name: 'a',
  image: 'a',
  env: [
    { name: 'E', value: '' },
    { name: 'F', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } },
    { name: 'G', valueFrom: { resourceFieldRef: { resource: 'limits.cpu' } } },
  ],
  ports: [{ containerPort: 80 }],
  resources: { limits: { cpu: 0.5 } },
  readinessProbe: { httpGet: { port: 80 } },
  livenessProbe: { grpc: { port: 81 } },
  tty: false,
};
const volumes = [
  { name: 'a' },
  { name: 'b', configMap: { name: 'b' } },
  { name: 'c', hostPath: { path: '/c' } },
  { name: 'd', projected: { sources: [{ serviceAccountToken: { path: 'd' } }] } },
];
const pod = (spec = {}, inContainer = {}) => ({
  ...{ containers: [{ ...container, ...inContainer }], initContainers: [{ name: 'b', image: 'b:1' }] },
  ...{ volumes, imagePullSecrets: [], ...spec },
});
const workload = (spec = {}, podSpec = pod()) => ({
  spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: podSpec }, ...spec },
});
const job = (spec = {}) => ({ spec: { template: { spec: pod({ restartPolicy: 'Never' }) }, ...spec } });
const service = (spec = {}) => ({ spec: { selector: labels, ports: [{ port: 80 }], ...spec } });
const claim = { spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1024Mi' } } } };
const scaler = { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'a' }, maxReplicas: 5 };
const binding = { roleRef: { kind: 'Role', name: 'a' }, subjects: [{ kind: 'User', name: 'a' }] };
const admitted = [{ apiGroups: ['none.example.com'], apiVersions: ['v1'], operations: ['CREATE'], resources: ['x'] }];
const webhook = {
  ...{ name: 'a.example.com', admissionReviewVersions: ['v1'], sideEffects: 'None', rules: admitted },
  clientConfig: { service: { namespace: 'default', name: 'a' } },
};
const peer = { podSelector: { matchLabels: labels } };
const ingress = (from) => ({ spec: { ingress: [{ from: [from], ports: [{ port: 80 }] }] } });

test.each([
  ['v1', 'Secret', { stringData: { a: 'b' } }, { data: { extra: 'YQ==' } }],
  ['v1', 'Service', service(), { spec: { externalIPs: ['192.0.2.1'] } }],
  ['v1', 'ResourceQuota', { spec: { hard: { cpu: 4, memory: '1024Mi' } } }, { spec: { hard: { pods: '1' } } }],
  ['v1', 'LimitRange', { spec: { limits: [{ type: 'Container', max: { cpu: 1 } }] } }, { spec: { limits: [] } }],
  ['v1', 'Namespace', {}, { metadata: { labels: { 'pod-security.kubernetes.io/enforce': 'privileged' } } }],
  ['apps/v1', 'Deployment', workload(), { spec: { paused: true } }],
  ['networking.k8s.io/v1', 'NetworkPolicy', { spec: { podSelector: {}, egress: [] } }, { spec: { ingress: [{}] } }],
])('a synchronised %s %s settles on a real server, and again after an edit', async (apiVersion, kind, data, edit) => {
  const output = await outputOf(apiVersion, kind);
  expect([await output.sync(data), await output.sync(data)]).toEqual([['create'], []]);
  await output.edit(edit);
  expect([await output.sync(data), await output.sync(data)]).toEqual([['update'], []]);
});

const enforced = { 'pod-security.kubernetes.io/enforce': 'privileged' };
const owner = { apiVersion: 'v1', kind: 'Node', name: 'a', uid: 'a' };

/** What the rule says at first, and then. */
const DROPS = [
  ['v1/Namespace', 'a label under kubernetes.io', { metadata: { labels: enforced } }, {}],
  ['v1/ConfigMap', 'an annotation under k8s.io', { metadata: { annotations: { 'a.k8s.io/b': 'c' } } }, {}],
  ['v1/ConfigMap', 'an empty label', { metadata: { labels: { a: '' } } }, {}],
  ['v1/ConfigMap', 'an empty key', { data: { a: '', b: 'c' } }, { data: { b: 'c' } }],
  ['v1/ConfigMap', 'a finalizer', { metadata: { finalizers: ['example.com/a'] } }, {}],
  ['v1/ConfigMap', 'an owner', { metadata: { ownerReferences: [owner] } }, {}],
  ['v1/Secret', 'a key of stringData', { stringData: { a: 'a', b: 'b' } }, { stringData: { b: 'b' } }],
  ['v1/ServiceAccount', 'a flag', { automountServiceAccountToken: false }, {}],
  ['v1/Service', 'its affinity', service({ sessionAffinity: 'ClientIP' }), service()],
  ['v1/Service', 'its type', service({ type: 'LoadBalancer' }), service()],
  ['v1/Service', 'a target port', service({ ports: [{ port: 80, targetPort: 81 }] }), service()],
  ['v1/Pod', 'a label', { metadata: { labels }, spec: pod({ volumes: [] }) }, { spec: pod({ volumes: [] }) }],
  ['v1/PersistentVolumeClaim', 'a label', { metadata: { labels }, ...claim }, claim],
  [
    'v1/LimitRange',
    'a default',
    { spec: { limits: [{ type: 'Container', max: { cpu: 2 }, default: { cpu: 1 } }] } },
    { spec: { limits: [{ type: 'Container', max: { cpu: 2 } }] } },
  ],
  ['apps/v1/Deployment', 'its history limit', workload({ revisionHistoryLimit: 3 }), workload()],
  ['apps/v1/Deployment', 'its strategy', workload({ strategy: { type: 'Recreate' } }), workload()],
  ['apps/v1/Deployment', 'a pull policy', workload({}, pod({}, { imagePullPolicy: 'Never' })), workload()],
  ['apps/v1/Deployment', 'a privilege', workload({}, pod({}, { securityContext: { privileged: true } })), workload()],
  ['apps/v1/DaemonSet', 'a user', workload({}, pod({ securityContext: { runAsUser: 0 } })), workload()],
  [
    'apps/v1/StatefulSet',
    'its replicas',
    workload({ replicas: 3, volumeClaimTemplates: [{ metadata: { name: 'e' }, ...claim }] }),
    workload({ volumeClaimTemplates: [{ metadata: { name: 'e' }, ...claim }] }),
  ],
  ['batch/v1/Job', 'its lifetime', job({ ttlSecondsAfterFinished: 5 }), job()],
  [
    'batch/v1/CronJob',
    'a suspension',
    { spec: { schedule: '@daily', jobTemplate: job(), suspend: true } },
    { spec: { schedule: '@daily', jobTemplate: job() } },
  ],
  [
    'autoscaling/v2/HorizontalPodAutoscaler',
    'a window',
    { spec: { ...scaler, behavior: { scaleUp: { stabilizationWindowSeconds: 9 } } } },
    { spec: { ...scaler, behavior: {} } },
  ],
  [
    'networking.k8s.io/v1/NetworkPolicy',
    'an empty selector',
    ingress({ ...peer, namespaceSelector: {} }),
    ingress(peer),
  ],
  ['networking.k8s.io/v1/NetworkPolicy', 'its types', { spec: { policyTypes: ['Egress'] } }, { spec: {} }],
  ['policy/v1/PodDisruptionBudget', 'its selector', { spec: { selector: {} } }, { spec: {} }],
  ['rbac.authorization.k8s.io/v1/RoleBinding', 'a label', { metadata: { labels }, ...binding }, binding],
  [
    'admissionregistration.k8s.io/v1/MutatingWebhookConfiguration',
    'its failure policy',
    { webhooks: [{ ...webhook, failurePolicy: 'Ignore' }] },
    { webhooks: [webhook] },
  ],
  ['example.com/v1/Widget', 'a field', { spec: { note: 'a' } }, { spec: {} }],
  ['example.com/v1/Widget', 'a field with a default', { spec: { size: 2, note: 'a' } }, { spec: { note: 'a' } }],
] as const;

/** Less what differs between any two objects. */
function contentOf({ metadata, ...rest }) {
  const { labels, annotations = {}, finalizers, ownerReferences } = metadata;
  const own = without(annotations, 'deprecated.daemonset.template.generation');
  const content = { ...without(rest, 'status'), labels, annotations: own, finalizers, ownerReferences };
  const text = JSON.stringify(content).replaceAll(metadata.name, 'NAME').replaceAll(metadata.uid, 'UID');
  return JSON.parse(text.replace(/\d+\.\d+\.\d+\.\d+/g, 'IP'));
}

describe.each([
  ['a classic rule that kygraph ran', 'kygraph'],
  ['a classic rule that Kyverno ran', 'background-controller'],
  ['a GeneratingPolicy that Kyverno ran', 'background-controller'],
  ['a rule with server-side apply', ''],
])('the output of %s', (generatedBy, manager) => {
  test.each(DROPS)('as a %s, loses %s that is no longer said, and then rests', async (name, _, first, then) => {
    const slash = name.lastIndexOf('/');
    const make = () => outputOf(name.slice(0, slash), name.slice(slash + 1), { useServerSideApply: !manager });
    const planOf = (output, data) =>
      generatedBy.includes('Generating') ? output.planCel(data) : output.planRule({ data });
    const [output, fresh] = [await make(), await make()];
    const sync = async (data) => output.carryOut(await planOf(output, data));
    if (manager) await output.createAs(manager, (await planOf(output, first)).writes[0].object);
    else await sync(first);
    expect([await sync(first), await sync(then), await sync(then)]).toEqual([[], ['update'], []]);
    await fresh.carryOut(await planOf(fresh, then));
    expect(contentOf(await output.read())).toEqual(contentOf(await fresh.read()));
  });
});

test('a dropped service account goes under both of its names', async () => {
  const output = await outputOf('apps/v1', 'Deployment');
  const first = workload({}, pod({ serviceAccountName: 'a' }));
  expect([await output.sync(first), await output.sync(first)]).toEqual([['create'], []]);
  expect([await output.sync(workload()), await output.sync(workload())]).toEqual([['update'], []]);
  expect(JSON.stringify((await output.read()).spec)).not.toMatch(/"serviceAccount(Name)?"/);
});

test("what the control plane adds, a scale, and a controller's finalizer stay without a write, and through one", async () => {
  const output = await outputOf('apps/v1', 'Deployment');
  await output.sync({ metadata: { annotations: { mine: 'a' } }, ...workload() });
  await output.edit({ metadata: { annotations: { revision: '1' } } }, 'kube-controller-manager');
  await output.edit({ metadata: { finalizers: ['example.com/backup'] } }, 'backup');
  await cluster.admin.patch(`${output.path}/scale`, { spec: { replicas: 4 } });
  expect(await output.sync({ metadata: { annotations: { mine: 'a' } }, ...workload() })).toEqual([]);
  expect([await output.sync(workload()), await output.sync(workload())]).toEqual([['update'], []]);
  const { metadata, spec } = await output.read();
  expect([metadata.annotations, metadata.finalizers, spec.replicas]).toEqual([
    { revision: '1' },
    ['example.com/backup'],
    4,
  ]);
});

test('a server-side apply keeps what others added, except in a list that is replaced whole', async () => {
  const account = await outputOf('v1', 'ServiceAccount', { useServerSideApply: true });
  await account.sync({ secrets: [{ name: 'mine' }] });
  await account.edit({ metadata: { labels }, secrets: [{ name: 'theirs' }, { name: 'mine' }] });
  expect(await account.sync({ secrets: [{ name: 'mine' }] })).toEqual([]);
  expect([await account.sync({}), await account.sync({})]).toEqual([['update'], []]);
  expect(await account.read()).toMatchObject({ metadata: { labels }, secrets: [{ name: 'theirs' }] });

  const policy = await outputOf('networking.k8s.io/v1', 'NetworkPolicy', { useServerSideApply: true });
  await policy.sync(ingress(peer));
  await policy.edit({ spec: { ingress: [...ingress(peer).spec.ingress, {}] } });
  expect([await policy.sync(ingress(peer)), await policy.sync(ingress(peer))]).toEqual([['update'], []]);
});

test('a clone loses the labels that its source loses, and both carry the label that Kyverno watches for', async () => {
  const output = await outputOf('v1', 'Secret');
  const shared = { 'a.k8s.io/b': 'c', 'kubernetes.io/d': 'e' };
  await output.createAs('kubectl', { metadata: { name: 'source', labels: shared } });
  const sync = async () => output.carryOut(await output.planRule({ clone: { namespace: 'default', name: 'source' } }));
  const sourcePath = '/api/v1/namespaces/default/secrets/source';
  expect([await sync(), await sync()]).toEqual([['update', 'create'], []]);
  expect((await output.read()).metadata.labels).toMatchObject(shared);
  const { metadata } = await cluster.admin.patch(sourcePath, {
    metadata: { labels: { 'a.k8s.io/b': null, 'kubernetes.io/d': null } },
  });
  expect([await sync(), await sync()]).toEqual([['update'], []]);
  expect(metadata.labels).toEqual({ 'generate.kyverno.io/clone-source': '' });
  const origin = {
    ...{ 'clone-source': '', 'policy-name': 'p', 'policy-namespace': '', 'rule-name': 'r' },
    ...{ 'source-group': '', 'source-version': 'v1', 'source-kind': 'Secret', 'source-namespace': 'default' },
    ...{ 'trigger-group': '', 'trigger-version': 'v1', 'trigger-kind': 'Namespace', 'trigger-namespace': '' },
    ...{ 'source-uid': metadata.uid, 'trigger-uid': expect.any(String) },
  };
  expect((await output.read()).metadata.labels).toEqual({
    'app.kubernetes.io/managed-by': 'kyverno',
    ...Object.fromEntries(Object.entries(origin).map(([key, value]) => [`generate.kyverno.io/${key}`, value])),
  });
});

test.each([false, true])('a rule with no data makes its object and never updates it (apply: %s)', async (applies) => {
  const output = await outputOf('v1', 'ServiceAccount', { useServerSideApply: applies });
  expect(await output.sync(undefined)).toEqual(['create']);
  await output.edit({ metadata: { labels }, imagePullSecrets: [{ name: 'registry' }] }, 'operator');
  expect([await output.sync(undefined), await output.sync(null)]).toEqual([[], []]);
  await cluster.admin.delete(output.path);
  await output.createAs('kubectl', { metadata: { name: output.name } });
  expect(await output.planRule({})).toMatchObject({ writes: [], obstacles: [] });
  await cluster.admin.delete(output.path);
  expect(await output.sync(undefined)).toEqual(['create']);
});

test('an update that the server undoes is sent once', async () => {
  const output = await outputOf('example.com/v1', 'Widget');
  const data = { spec: { pruned: true } };
  await output.sync(data);
  let sent = 0;
  for (let round = 0; round < 3; round++) {
    const plan = await output.planRule({ data });
    expect(summary(plan)).toEqual([`update ${output.name}`]);
    await applyWrites(cluster.admin, plan.writes, (_, send) => (sent++, send()));
  }
  expect(sent).toBe(1);
});
