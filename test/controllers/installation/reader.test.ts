import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { hasStatus } from '../../../src/kube/errors.js';
import { readManifests } from '../../../src/sandbox/manifests.js';
import { inParallel, startCluster } from '../../support/cluster.js';
import { eventually } from '../../support/eventually.js';
import { exceptionsIn, kyvernoConfig, kyvernoDeployment } from '../../support/installation.js';
import { startKygraph } from '../../support/kygraph.js';
import { configMap, expiring, lease, namespace, pod, policy, rule } from '../../support/objects.js';
import * as ops from '../../support/operations.generated.js';
import { copying, logging } from '../../support/trigger-policies.js';

/* Kyverno's release is `prod-kyverno`, in the namespace `policy`. None of its controllers runs. */

const RELEASE = { namespace: 'policy', release: 'prod-kyverno' };
const background = (options = {}) => kyvernoDeployment('background', { ...RELEASE, replicas: 0, ...options });
const cleanup = kyvernoDeployment('cleanup', RELEASE);
const config = kyvernoConfig(
  {
    resourceFilters: '[*/*,filtered,*] [other.example/v1/ConfigMap,*,*]',
    webhooks: JSON.stringify({
      namespaceSelector: { matchExpressions: [{ key: 'unhooked', operator: 'DoesNotExist' }] },
    }),
    excludeUsernames: 'ci-*',
  },
  RELEASE,
);
let cluster, kygraph;

const unlessMissing = (error) => (hasStatus(error, 404) ? undefined : Promise.reject(error));
const trigger = (namespace, name) => configMap(name, { namespace, labels: { trigger: 'yes' }, data: { value: 'a' } });
const dataOf = async (namespace, name) =>
  (await cluster.get(configMap(name, { namespace })).catch(unlessMissing))?.data;
const requestsFor = async (key) =>
  (await cluster.admin.get('/apis/kyverno.io/v2/updaterequests')).items.filter(({ spec }) => spec.policy === key);
const loopOf = async (name) =>
  (await kygraph.all(ops.TriggerLoopListDocument)).find(({ policy }) => policy?.name === name);
const problemOf = async (id, client = kygraph) => (await client.loop(id)).cache.problem?.message;
const input = (name) =>
  readManifests([new URL(`../../fixtures/inputs/${name}.yaml`, import.meta.url).pathname]).map(({ object }) => object);
const exception = (namespace, policyName) => ({
  apiVersion: 'kyverno.io/v2',
  kind: 'PolicyException',
  metadata: { namespace, name: policyName },
  spec: { exceptions: [{ policyName, ruleNames: ['*'] }], match: { any: [{ resources: { kinds: ['ConfigMap'] } }] } },
});
const matchOf = async (name, manifest, user?) => {
  const query =
    'query ($input: MatchPoliciesInput!) { matchPolicies(input: $input) { rules { policy { name } result cause } } }';
  const { rules } = await kygraph.field(query, { input: { manifest, user } });
  return rules
    .filter(({ policy }) => policy.name === name)
    .map(({ result, cause }) => [result, cause].join(' ').trim())
    .join();
};

async function settled(name) {
  await eventually(async () =>
    expect(await loopOf(name)).toMatchObject({ cache: { state: 'SYNCED' }, waitingCount: 0 }),
  );
  await eventually(async () => expect(await requestsFor(name)).toEqual([]));
}

beforeAll(async () => {
  cluster = await startCluster();
  // A tenant's look-alike, which would turn exceptions on everywhere.
  const decoy = kyvernoDeployment('admission', { namespace: 'a-tenant', args: exceptionsIn('*') });
  await cluster.applyAll([background({ args: exceptionsIn('kyverno') }), cleanup, config, decoy, namespace('kyverno')]);
  for (const name of ['background', 'cleanup']) {
    const account = { name: `system:serviceaccount:policy:kyverno-${name}-controller` };
    await cluster.grant(account, [rule(['update'], ['globalcontextentries'], 'kyverno.io')]);
  }
  await cluster.apply({
    ...lease('kyverno-cleanup-controller', { seconds: 12, renewed: Date.now() - 60_000 }),
    metadata: { name: 'kyverno-cleanup-controller', namespace: 'policy' },
  });
  const started = await startKygraph(cluster.kubeconfig, [
    '--reconcile',
    'ttl,update-requests,triggers',
    '--auth',
    'token',
  ]);
  kygraph = { ...started, ...started.as(cluster.plane.token) };
});
afterAll(async () => {
  await kygraph?.stop();
  await cluster?.stop();
});

describe.concurrent('with the installation as it stands', () => {
  test("the renamed ConfigMap's filters and webhook selector hold, for triggers and for match", async ({ expect }) => {
    const anywhere = { match: { any: [{ resources: { kinds: ['ConfigMap'], names: ['reach'] } }] } };
    await cluster.applyAll([namespace('unhooked', { unhooked: 'yes' }), namespace('filtered'), namespace('hooked')]);
    await cluster.apply(copying('reach', 'hooked', { name: 'from-{{ request.namespace }}', rule: anywhere }));
    for (const at of ['unhooked', 'filtered', 'hooked']) await cluster.apply(trigger(at, 'reach'));
    await expect.poll(() => dataOf('hooked', 'from-hooked')).toBeDefined();
    await settled('reach');
    expect([await dataOf('hooked', 'from-unhooked'), await dataOf('hooked', 'from-filtered')]).toEqual([
      undefined,
      undefined,
    ]);
    expect(await matchOf('reach', trigger('unhooked', 'reach'))).toBe('DOES_NOT_APPLY NAMESPACE_SELECTOR');
    expect(await matchOf('reach', trigger('filtered', 'reach'))).toBe('DOES_NOT_APPLY RESOURCE_FILTER');
    expect(await matchOf('reach', trigger('hooked', 'reach'), { username: 'ci-bot' })).toBe('DOES_NOT_APPLY USER');
    expect(await matchOf('reach', trigger('hooked', 'reach'), { username: 'jo' })).toBe('APPLIES');
  });

  test('the webhook selector does not keep a rule from existing objects', async ({ expect }) => {
    await cluster.applyAll([namespace('existing', { unhooked: 'yes' }), trigger('existing', 't')]);
    await cluster.apply(copying('existing', 'existing', { generateExisting: true }));
    await expect.poll(() => dataOf('existing', 'existing-t')).toBeDefined();
  });

  test("a tenant's exception switches nothing off", async ({ expect }) => {
    await cluster.applyAll([exception('a-tenant', 'firm'), copying('firm', 'firm'), trigger('firm', 't')]);
    await expect.poll(() => dataOf('firm', 'firm-t')).toBeDefined();
    expect(await matchOf('firm', trigger('firm', 't'))).toBe('APPLIES');
  });

  test('a rule that covers existing objects runs when an exception is lifted', async ({ expect }) => {
    const fence = (name) =>
      cluster.exists({
        apiVersion: 'networking.k8s.io/v1',
        kind: 'NetworkPolicy',
        metadata: { namespace: name, name: 'deny-ingress' },
      });
    const objects = input('exception-lifted');
    await cluster.applyAll(objects);
    await expect.poll(() => fence('fenced-c')).toBe(true);
    await settled('fence');
    expect(await fence('fenced-a')).toBe(false);
    const lifted = { spec: { match: { any: [{ resources: { namespaces: ['elsewhere'] } }] } } };
    await cluster.patch(
      objects.find(({ kind }) => kind === 'PolicyException'),
      lifted,
    );
    await expect.poll(() => fence('fenced-a')).toBe(true);
  });

  test("it runs when a namespace's labels or a ConfigMap that it read change, and appends no second time", async ({
    expect,
  }) => {
    const at = 'inputs';
    const context = [{ name: 'settings', configMap: { namespace: at, name: 'settings' } }];
    const match = {
      any: [
        { resources: { kinds: ['ConfigMap'], names: ['t'], namespaceSelector: { matchLabels: { inputs: 'on' } } } },
      ],
    };
    const mutating = (name, data) => ({
      ...{ name, match, context },
      mutate: {
        mutateExistingOnPolicyUpdate: true,
        targets: [{ apiVersion: 'v1', kind: 'ConfigMap', namespace: at, name }],
        patchStrategicMerge: { data },
      },
    });
    const place = (name, data) => configMap(name, { namespace: at, data });
    await cluster.applyAll([
      place('t'),
      place('settings', { colour: 'red' }),
      place('set', {}),
      place('append', { log: '' }),
    ]);
    await cluster.apply(
      policy(at, [
        mutating('set', { colour: '{{ settings.data.colour }}' }),
        mutating('append', { log: '{{ @ }}[{{ settings.data.colour }}]' }),
      ]),
    );
    await settled(at);
    await cluster.patch(namespace(at), { metadata: { labels: { inputs: 'on' } } });
    await expect
      .poll(async () => [await dataOf(at, 'set'), await dataOf(at, 'append')])
      .toEqual([{ colour: 'red' }, { log: '[red]' }]);
    await cluster.patch(place('settings'), { data: { colour: 'blue' } });
    await expect.poll(() => dataOf(at, 'set')).toEqual({ colour: 'blue' });
    await settled(at);
    expect(await dataOf(at, 'append')).toEqual({ log: '[red]' });
  });

  test("a write to a Pod's status sets off a rule about that subresource, and no rule about the Pod", async ({
    expect,
  }) => {
    const objects = input('status-trigger');
    const agent = { ...pod('agent-1', 'agents'), spec: { ...pod('').spec, nodeName: 'worker-1' } };
    const onUpdate = {
      match: { any: [{ resources: { kinds: ['Pod'], namespaces: ['agents'], operations: ['UPDATE'] } }] },
    };
    await cluster.applyAll([...objects, agent, copying('pod-update', 'agents', { data: {}, rule: onUpdate })]);
    await Promise.all([settled('lift-startup-taint'), settled('pod-update')]);
    await cluster.patch(agent, { status: { conditions: [{ type: 'Ready', status: 'True' }] } }, 'status');
    const taints = async () =>
      JSON.stringify((await cluster.get(objects.find(({ kind }) => kind === 'Node'))).spec.taints ?? []);
    await expect.poll(taints).not.toContain('agent-not-ready');
    expect((await loopOf('lift-startup-taint')).policy.problems).toEqual([]);
    await settled('pod-update');
    expect(await dataOf('agents', 'pod-update-agent-1')).toBeUndefined();
  });

  test("a tenant's Policy may not raise its own quota, and may do what the role edit may", async ({ expect }) => {
    const at = 'greedy';
    const quota = {
      apiVersion: 'v1',
      kind: 'ResourceQuota',
      metadata: { name: 'quota', namespace: at },
      spec: { hard: { pods: '2' } },
    };
    const [copy] = copying('copy', at).spec.rules;
    const mutate = {
      targets: [{ apiVersion: 'v1', kind: 'ResourceQuota', name: 'quota' }],
      patchStrategicMerge: { spec: { hard: { pods: '9999' } } },
    };
    await cluster.applyAll([
      quota,
      policy(at, [copy, { name: 'raise', match: copy.match, mutate }], { namespace: at }),
      trigger(at, 't'),
    ]);
    await expect.poll(() => dataOf(at, 'copy-t')).toBeDefined();
    await expect
      .poll(async () => JSON.stringify(await requestsFor(`${at}/${at}`)))
      .toContain('ClusterRole edit may, and that may not update resourcequotas');
    expect((await cluster.get(quota)).spec.hard.pods).toBe('2');
  });

  test.for(['loop', 'nothing'])(
    'a policy that is deleted and put back loses no trigger, with %s stopped',
    async (stopped, { expect }) => {
      const at = `replaced-${stopped}`;
      const policies = [copying(at, at), logging(`${at}-log`, at, ['CREATE'])];
      const ids = stopped === 'loop' ? policies.map(({ metadata }) => `trigger/clusterpolicies/${metadata.name}`) : [];
      await cluster.applyAll([configMap('log', { namespace: at, data: { [`${at}-log`]: 'log' } }), ...policies]);
      for (const { metadata } of policies) await settled(metadata.name);
      if (ids.length > 0) await kygraph.mutate(ops.StopLoopsDocument, { ids, reason: 'test' });
      await inParallel(40, (index) =>
        cluster.admin.create(`/api/v1/namespaces/${at}/configmaps`, trigger(at, `t${index}`)),
      );
      for (const one of policies) await cluster.delete(one);
      await expect.poll(() => loopOf(`${at}-log`)).toBeUndefined();
      await cluster.applyAll(policies);
      await expect.poll(() => loopOf(`${at}-log`)).toBeDefined();
      if (ids.length > 0) await kygraph.mutate(ops.ResumeLoopsDocument, { ids });
      const made = async () =>
        (await cluster.admin.get(`/api/v1/namespaces/${at}/configmaps`)).items.filter(({ metadata }) =>
          metadata.name.startsWith(at),
        );
      await expect.poll(made).toHaveLength(40);
      const logged = async () =>
        Object.values(await dataOf(at, 'log'))[0]
          .split(' ')
          .slice(1)
          .sort();
      await expect.poll(logged).toEqual(Array.from({ length: 40 }, (_, index) => `t${index}`).sort());
    },
  );

  test('a cleanup controller that is restarting keeps its job, until its Deployment is at zero', async ({ expect }) => {
    const overdue = await cluster.apply(expiring('overdue', '0s'));
    await expect
      .poll(() => problemOf('controller/ttl'))
      .toContain('takes over when the Deployment policy/kyverno-cleanup-controller');
    await expect
      .poll(
        async () =>
          (await kygraph.field('{ expiringResources(filter: { states: [OVERDUE] }) { totalCount } }')).totalCount,
      )
      .toBe(1);
    expect([(await kygraph.loop('controller/ttl')).writer, await cluster.exists(overdue)]).toEqual(['NONE', true]);
    await cluster.patch(cleanup, { spec: { replicas: 0 } });
    await expect.poll(() => cluster.exists(overdue)).toBe(false);
  });

  test("a cluster policy's trouble in a namespace is named only to those who may list update requests", async ({
    expect,
  }) => {
    const clone = { namespace: 'private', name: 'missing' };
    await cluster.applyAll([copying('nosy', 'nosy', { clone, synchronize: true }), trigger('nosy', 't')]);
    const tenant = await cluster.user('reader');
    await cluster.grant(tenant, [rule(['list'], ['clusterpolicies'], 'kyverno.io')]);
    await expect.poll(() => problemOf('trigger/clusterpolicies/nosy')).toContain('private/missing');
    const seen = await problemOf('trigger/clusterpolicies/nosy', kygraph.as(tenant.token));
    expect([seen.includes('fails for some triggers'), seen.includes('private')]).toEqual([true, false]);
  });
});

test('a controller that has been silent for five minutes has left', async () => {
  // Each time is earlier than the last, since a later one would count as a renewal.
  let origin = Date.now();
  const silent = (minutes) => ({
    spec: { holderIdentity: 'a-pod', renewTime: lease('', { renewed: --origin - minutes * 60_000 }).spec.renewTime },
  });
  const held = { ...lease(''), metadata: { name: 'kyverno-cleanup-controller', namespace: 'policy' } };
  const writer = async () => (await kygraph.loop('controller/ttl')).writer;
  await cluster.patch(cleanup, { spec: { replicas: 1 } });
  // The Lease must change after kygraph has seen the Deployment scaled up.
  await expect.poll(async () => (await cluster.patch(held, silent(4)), writer())).toBe('NONE');
  await cluster.patch(held, silent(6));
  await expect.poll(writer).toBe('THIS_SERVICE');
});

test('the periodic scan makes again what was deleted, at the interval of the background controller', async () => {
  await cluster.delete(configMap('existing-t', { namespace: 'existing' }));
  await cluster.apply(background({ env: { BACKGROUND_SCAN_INTERVAL: '2s' } }));
  await expect.poll(() => dataOf('existing', 'existing-t')).toBeDefined();
  expect(await dataOf('inputs', 'append')).toEqual({ log: '[red]' });
  await cluster.apply(background());
});

test("writes wait, and match is unknown, while Kyverno's ConfigMap is missing", async () => {
  await cluster.delete(config);
  await expect.poll(() => problemOf('controller/update-request')).toContain('policy/prod-kyverno does not exist');
  await cluster.apply(trigger('firm', 'waiting'));
  await expect.poll(() => problemOf('trigger/clusterpolicies/firm')).toBeDefined();
  expect(await matchOf('firm', trigger('firm', 't'))).toBe('UNKNOWN RESOURCE_FILTER');
  expect(await dataOf('firm', 'firm-waiting')).toBeUndefined();
  await cluster.apply(config);
  await expect.poll(() => dataOf('firm', 'firm-waiting')).toBeDefined();
});
