import { afterAll, beforeAll, expect, test } from 'vitest';
import { memoryReader } from '../../conformance/memory-reader.js';
import { planRequest } from '../../src/engine/plan-request.js';
import { Catalog } from '../../src/kube/catalog.js';
import { hasStatus } from '../../src/kube/errors.js';
import { pathOf } from '../../src/kube/resource-type.js';
import { startCluster } from '../support/cluster.js';
import { classicPolicy, request, summary } from './support.js';

let cluster;
beforeAll(async () => {
  cluster = await startCluster({ crds: [] });
});
afterAll(() => cluster?.stop());

const get = (type, namespace, name) =>
  cluster.admin
    .get(pathOf(type, { namespace, name }))
    .catch((error) => (hasStatus(error, 404) ? undefined : Promise.reject(error)));

const labels = { app: 'a' };
const container = {
  name: 'a',
  image: 'a',
  env: [{ name: 'E', value: '' }],
  resources: { limits: { cpu: 0.5 } },
  tty: false,
};
const template = { metadata: { labels }, spec: { containers: [container], volumes: [] } };

test.each([
  ['v1', 'Secret', { stringData: { a: 'b' } }, { data: { extra: 'YQ==' } }],
  ['v1', 'Service', { spec: { selector: labels, ports: [{ port: 80 }] } }, { spec: { externalIPs: ['192.0.2.1'] } }],
  ['v1', 'ResourceQuota', { spec: { hard: { cpu: 4, memory: '1024Mi' } } }, { spec: { hard: { pods: '1' } } }],
  ['v1', 'LimitRange', { spec: { limits: [{ type: 'Container', max: { cpu: 1 } }] } }, { spec: { limits: [] } }],
  ['v1', 'Namespace', {}, { metadata: { labels } }],
  ['apps/v1', 'Deployment', { spec: { selector: { matchLabels: labels }, template } }, { spec: { paused: true } }],
  ['networking.k8s.io/v1', 'NetworkPolicy', { spec: { podSelector: {}, egress: [] } }, { spec: { ingress: [{}] } }],
])('a synchronised %s %s settles on a real server, and again after an edit', async (apiVersion, kind, data, edit) => {
  const { admin, loader } = cluster;
  const types = [await loader.typeOf('v1', 'Namespace'), await loader.typeOf(apiVersion, kind)];
  const reader = memoryReader(new Catalog(types), [], { get });
  const policy = classicPolicy({
    generate: { apiVersion, kind, name: 'out', namespace: 'default', synchronize: true, data },
  });
  const updateRequest = request('generate', await get(types[0], '', 'default'));
  const process = async () => {
    const plan = await planRequest(updateRequest, policy, reader);
    expect(plan.failures).toEqual([]);
    for (const { action, type, object } of plan.writes) {
      const { namespace, name } = object.metadata;
      if (action === 'create') await admin.create(pathOf(type, { namespace }), object);
      else await admin.update(pathOf(type, { namespace, name }), object);
    }
    return summary(plan);
  };

  expect([await process(), await process()]).toEqual([['create out'], []]);
  await admin.patch(
    `${pathOf(types[1], { namespace: types[1].namespaced ? 'default' : '', name: 'out' })}?fieldManager=kubectl-edit`,
    edit,
  );
  expect([await process(), await process()]).toEqual([['update out'], []]);
});

test('a server-side apply settles, and is repeated only for a field that the policy dropped', async () => {
  const { admin, loader } = cluster;
  const types = [await loader.typeOf('v1', 'Namespace'), await loader.typeOf('v1', 'ConfigMap')];
  const reader = memoryReader(new Catalog(types), [], { get });
  const updateRequest = request('generate', await get(types[0], '', 'default'));
  const plan = (data) => {
    const generate = {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      name: 'applied',
      namespace: 'default',
      synchronize: true,
      data: { data },
    };
    const policy = classicPolicy({ generate });
    return planRequest(updateRequest, { ...policy, spec: { ...policy.spec, useServerSideApply: true } }, reader);
  };
  const path = pathOf(types[1], { namespace: 'default', name: 'applied' });
  const [write] = (await plan({ a: '1', b: '2' })).writes;
  expect(write.serverSideApply).toBe(true);
  await admin.patch(`${path}?fieldManager=generate&force=true`, write.object, {
    headers: { 'content-type': 'application/apply-patch+yaml' },
  });
  await admin.patch(path, { data: { theirs: '3' } });
  expect(summary(await plan({ a: '1', b: '2' }))).toEqual([]);
  expect((await plan({ a: '1' })).writes.map(({ object }) => object.data)).toEqual([{ a: '1' }]);
});
