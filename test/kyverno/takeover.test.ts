import { readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { hasStatus } from '../../src/kube/errors.js';
import { startKygraph } from '../support/kygraph.js';
import { celPolicy, configMap, lease, namespace, policy, rule } from '../support/objects.js';
import { celCopying, copying, logging, triggersIn } from '../support/trigger-policies.js';
import { aggregate, applyPolicy, installChart, startKyvernoCluster } from './support.js';

const REQUESTS = '/apis/kyverno.io/v2/namespaces/kyverno/updaterequests';
const SLOW = { timeout: 120_000 };
/** Longer than an event waits for the webhook to be heard from, so that kygraph has decided on each. */
const DECIDED_MS = 7000;
let cluster, chart, kygraph;

const unlessMissing = (error) => (hasStatus(error, 404) ? undefined : Promise.reject(error));
const trigger = (namespace, name) => configMap(name, { namespace, labels: { trigger: 'yes' }, data: { value: 'a' } });
const dataOf = async (namespace, name) =>
  (await cluster.get(configMap(name, { namespace })).catch(unlessMissing))?.data;
/** A webhook that is killed as it files leaves a request with no status, which nobody takes up. kygraph files another. */
const requestsFor = async (name) =>
  (await cluster.admin.get(REQUESTS)).items
    .filter(({ spec, status, metadata }) => spec.policy === name && (status || !metadata.generateName))
    .map(({ spec, status }) => ({ trigger: spec.resource?.name, ...status }));
const writerIs = (writer) =>
  vi.waitFor(async () => expect((await kygraph.loop('controller/update-request')).writer).toBe(writer), {
    ...SLOW,
    interval: 250,
  });
const create = (object, options?) =>
  cluster.admin.create(`/api/v1/namespaces/${object.metadata.namespace}/configmaps`, object, options);

async function start(values = {}) {
  chart = await installChart(cluster, { reconcile: ['update-requests', 'triggers'], ...values });
  kygraph = await startKygraph(chart.kubeconfig, chart.flags);
}

/** The next process need not wait for the Lease to lapse. */
async function killKygraph() {
  await kygraph.stop('SIGKILL');
  await cluster.delete({ ...lease(''), metadata: { name: 'kygraph', namespace: 'kygraph' } });
}

/** Nothing more is to come for the policy. */
async function atRest(name) {
  await delay(DECIDED_MS);
  await vi.waitFor(async () => expect(await requestsFor(name)).toEqual([]), { ...SLOW, interval: 250 });
}

/**
 * Creates two triggers a second, which is what the sandbox keeps up with, until `stop`. That gives the names of those that
 * the API server took.
 */
function steadyTraffic(at) {
  let isRunning = true;
  const running = (async () => {
    const names = [];
    for (let index = 0; isRunning; index++, await delay(500))
      await create(trigger(at, `t${index}`)).then(
        () => names.push(`t${index}`),
        (error) => (hasStatus(error, 500) ? undefined : Promise.reject(error)),
      );
    return names;
  })();
  return { stop: () => ((isRunning = false), running) };
}

async function underTraffic(at, disturb) {
  await cluster.apply(configMap('log', { namespace: at, data: { [at]: 'log' } }));
  await applyPolicy(cluster, copying(`${at}-copy`, at, { synchronize: true }));
  // A policy can be Ready before each of Kyverno's controllers has it, and a trigger in between gets no output.
  for (let probe = 0; !(await dataOf(at, `${at}-copy-probe${probe - 1}`)); probe++, await delay(2000)) {
    expect(probe).toBeLessThan(60);
    await create(trigger(at, `probe${probe}`));
  }
  await applyPolicy(cluster, logging(at, at, ['CREATE']));
  const logged = async () => (await dataOf(at, 'log'))[at].split(' ').slice(1);
  const progresses = async () => {
    const { length } = await logged();
    await expect.poll(async () => (await logged()).length, SLOW).toBeGreaterThan(length + 8);
  };
  const traffic = steadyTraffic(at);
  try {
    await progresses();
    await expect.poll(() => dataOf(at, `${at}-copy-t0`), SLOW).toBeDefined();
    await disturb(progresses);
    await progresses();
  } finally {
    await traffic.stop();
  }
  const names = await traffic.stop();
  await atRest(at).catch((error) => {
    const { running, logFile } = cluster.kyverno.background;
    const log = readFileSync(logFile, 'utf8').slice(-2000);
    throw new Error(`Kyverno's background controller ${running ? 'runs' : 'has ended'}: ${log}`, { cause: error });
  });
  expect((await logged()).sort()).toEqual(names.sort());
  const copies = async () =>
    (await cluster.admin.get(`/api/v1/namespaces/${at}/configmaps`)).items.flatMap(({ metadata }) =>
      metadata.name
        .split(`${at}-copy-`)
        .slice(1)
        .filter((name) => !name.startsWith('probe')),
    );
  await expect.poll(copies, SLOW).toEqual(names);
}

beforeAll(async () => {
  // With more workers, Kyverno's own appends to one object conflict until it gives some of them up.
  const flags = { background: ['--genWorkers=1'] };
  cluster = await startKyvernoCluster({ controllers: ['admission', 'background'], flags });
  await cluster.patch(configMap('kyverno', { namespace: 'kyverno' }), { data: { excludeUsernames: 'ci-bot' } });
  await start();
});
afterAll(async () => {
  await kygraph?.stop();
  await cluster?.stop();
});

describe('under steady traffic, each trigger is appended once', () => {
  test('through a takeover and a hand-back', () =>
    underTraffic('scaled', async (progresses) => {
      await cluster.kyverno.background.scale(0);
      await writerIs('THIS_SERVICE');
      await progresses();
      await cluster.kyverno.background.scale(1);
      await writerIs('KYVERNO');
    }));

  test("when Kyverno's background controller is killed, and then kygraph", () =>
    underTraffic('killed', async (progresses) => {
      await cluster.kyverno.background.kill();
      await writerIs('NONE');
      await cluster.kyverno.background.scale(0);
      await writerIs('THIS_SERVICE');
      for (let life = 0; life < 2; life++) {
        await progresses();
        await killKygraph();
        await start();
      }
      await progresses();
      await killKygraph();
      await cluster.kyverno.background.scale(1);
      await start();
    }));

  test('when the admission controller is killed, scaled to zero and brought back', () =>
    underTraffic('unhooked', async (progresses) => {
      const { admission, background } = cluster.kyverno;
      await background.scale(0);
      await writerIs('THIS_SERVICE');
      await admission.kill();
      await admission.start();
      await progresses();
      await admission.scale(0);
      for (const kind of ['validating', 'mutating'])
        await cluster.admin.delete(`/apis/admissionregistration.k8s.io/v1/${kind}webhookconfigurations`);
      await progresses();
      await admission.scale(1);
      await delay(15_000);
    }));
});

describe.for([
  ["as Kyverno's account", 'as-kyverno', {}],
  ['under its own name', 'as-itself', { rbac: { backgroundServiceAccount: '' } }],
])('behind the webhook, writing %s', ([, prefix, values]) => {
  beforeAll(async () => {
    await cluster.kyverno.background.scale(0);
    await kygraph.stop();
    await start(values);
    await writerIs('THIS_SERVICE');
  });

  test.concurrent('a rule that appends to its own trigger appends once', async ({ expect }) => {
    const at = `${prefix}-self`;
    const targets = [
      { apiVersion: 'v1', kind: 'ConfigMap', namespace: at, name: '{{ request.object.metadata.name }}' },
    ];
    const mutate = { targets, patchStrategicMerge: { data: { value: '{{ @ }}x' } } };
    await applyPolicy(cluster, policy(at, [{ name: 'r', match: triggersIn(at), mutate }]));
    await cluster.apply(trigger(at, 't'));
    await expect.poll(() => dataOf(at, 't'), SLOW).not.toEqual({ value: 'a' });
    await atRest(at);
    expect(await dataOf(at, 't')).toEqual({ value: 'ax' });
  });

  test.concurrent('output that is random is restored once, and then left alone', async ({ expect }) => {
    const at = `${prefix}-random`;
    await applyPolicy(
      cluster,
      copying(at, at, { synchronize: true, data: { data: { value: "{{ random('[a-z]{12}') }}" } } }),
    );
    await cluster.apply(trigger(at, 't'));
    await expect.poll(() => dataOf(at, `${at}-t`), SLOW).toBeDefined();
    await cluster.patch(configMap(`${at}-t`, { namespace: at }), { data: { value: 'edited' } });
    await expect.poll(() => dataOf(at, `${at}-t`), SLOW).not.toEqual({ value: 'edited' });
    await atRest(at);
    const restored = await dataOf(at, `${at}-t`);
    await atRest(at);
    expect(await dataOf(at, `${at}-t`)).toEqual(restored);
  });

  test.concurrent.for([
    ['classic', (at, edition) => copying(at, at, { edition, synchronize: true, generateExisting: true })],
    ['cel', (at, edition) => celCopying(at, at, { edition })],
  ])(
    'a %s policy covers existing and new triggers, follows an edit and is cleaned up',
    async ([family, make], { expect }) => {
      const at = `${prefix}-${family}`;
      const editions = () =>
        Promise.all(['old', 'new'].map(async (name) => (await dataOf(at, `${at}-${name}`))?.edition));
      await cluster.apply(trigger(at, 'old'));
      await applyPolicy(cluster, make(at, '1'));
      await cluster.apply(trigger(at, 'new'));
      await expect.poll(editions, SLOW).toEqual(['1', '1']);
      await cluster.apply(make(at, '2'));
      await expect.poll(editions, SLOW).toEqual(['2', '2']);
      await cluster.delete(make(at, '2'));
      await expect.poll(editions, SLOW).toEqual([undefined, undefined]);
      await atRest(at);
    },
  );

  test.concurrent("a user whom Kyverno's ConfigMap excludes sets nothing off", async ({ expect }) => {
    const at = `${prefix}-excluded`;
    await cluster.apply(namespace(at));
    await cluster.grant({ name: 'ci-bot' }, [rule(['create'], ['configmaps'])], at);
    await applyPolicy(cluster, copying(at, at));
    await create(trigger(at, 'person'));
    await expect.poll(() => dataOf(at, `${at}-person`), SLOW).toBeDefined();
    await create(trigger(at, 'robot'), { headers: { 'impersonate-user': 'ci-bot' } });
    await atRest(at);
    expect(await dataOf(at, `${at}-robot`)).toBeUndefined();
  });

  test.concurrent('a rule that asks who made the change is run, restored and cleaned up', async ({ expect }) => {
    const at = `${prefix}-who`;
    const output = configMap(`${at}-t`, { namespace: at });
    const asking = copying(at, at, {
      synchronize: true,
      rule: { exclude: { any: [{ subjects: [{ kind: 'User', name: 'nobody' }] }] } },
    });
    await applyPolicy(cluster, { ...asking, spec: { ...asking.spec, background: false } });
    await cluster.apply(trigger(at, 't'));
    await expect.poll(() => cluster.exists(output), SLOW).toBe(true);
    expect((await kygraph.loop(`trigger/clusterpolicies/${at}`)).cache.problem).toBeNull();
    await cluster.delete(output);
    await expect.poll(() => cluster.exists(output), SLOW).toBe(true);
    await cluster.delete(asking);
    await expect.poll(() => cluster.exists(output), SLOW).toBe(false);
  });
});

describe("with the chart's defaults", () => {
  beforeAll(async () => {
    await kygraph.stop();
    await start();
    await writerIs('THIS_SERVICE');
  });

  test.concurrent('the webhook does not mutate again what kygraph writes for a MutatingPolicy', async ({ expect }) => {
    const at = 'twice';
    const expression = '[JSONPatch{op: "replace", path: "/data/value", value: object.data.value + "x"}]';
    const appending = celPolicy('MutatingPolicy', at, ['configmaps'], {
      evaluation: { mutateExisting: { enabled: true } },
      mutations: [{ patchType: 'JSONPatch', jsonPatch: { expression } }],
    });
    appending.spec.matchConstraints.resourceRules[0].operations.push('UPDATE');
    appending.spec.matchConstraints.namespaceSelector = { matchLabels: { 'kubernetes.io/metadata.name': at } };
    await cluster.apply(namespace(at));
    await applyPolicy(cluster, appending);
    await atRest(at);
    await create(trigger(at, 't'));
    await atRest(at);
    // Once on its way in, and once as an existing object.
    expect(await dataOf(at, 't')).toEqual({ value: 'axx' });
  });

  test.concurrent(
    "kygraph has the rights of Kyverno's chart, of its extraResources, and of a role bound to its account",
    async ({ expect }) => {
      const at = 'rights';
      const background = { name: 'system:serviceaccount:kyverno:kyverno-background-controller' };
      const { labels } = (
        await cluster.admin.get('/apis/rbac.authorization.k8s.io/v1/clusterroles/kyverno:background-controller:core')
      ).metadata;
      const additional = {
        metadata: { name: 'kyverno:background-controller:additional', labels },
        rules: [
          rule(['*'], ['serviceaccounts']),
          { ...rule(['get'], ['roles']), apiGroups: ['rbac.authorization.k8s.io'] },
        ],
      };
      await cluster.apply({ apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', ...additional });
      await aggregate(
        cluster,
        'admission-reads-secrets',
        [rule(['get', 'list'], ['secrets'])],
        ['rbac.kyverno.io/aggregate-to-admission-controller'],
      );
      await cluster.grant(background, [rule(['*'], ['secrets'])]);
      const outputs = [
        ['rbac.authorization.k8s.io/v1', 'Role', { rules: [] }],
        ['v1', 'ServiceAccount', {}],
        ['v1', 'Secret', { type: 'Opaque' }],
      ];
      const rules = outputs.map(([apiVersion, kind, data]) => ({
        name: kind.toLowerCase(),
        match: triggersIn(at),
        generate: { apiVersion, kind, namespace: at, name: 'made', data },
      }));
      await applyPolicy(cluster, policy(at, rules));
      await cluster.apply(trigger(at, 't'));
      const made = () =>
        Promise.all(
          outputs.map(([apiVersion, kind]) =>
            cluster.exists({ apiVersion, kind, metadata: { namespace: at, name: 'made' } }),
          ),
        );
      await expect.poll(made, SLOW).toEqual([true, true, true]);
      const review = (group, resource) =>
        cluster.admin.review('SubjectAccessReview', {
          user: chart.account,
          resourceAttributes: { verb: 'create', group, resource },
        });
      expect([await review('rbac.authorization.k8s.io', 'roles'), await review('', 'serviceaccounts')]).toMatchObject([
        { allowed: true },
        { allowed: true },
      ]);
    },
  );
});
