import { expect, onTestFinished, test } from 'vitest';
import { untilInForce } from '../../src/sandbox/kyverno/readiness.js';
import { generating } from '../support/background.js';
import { editAsUser, eventsOf, untilRecording, useStoreFiles } from '../support/history.js';
import { startKygraph } from '../support/kygraph.js';
import { celPolicy, configMap, expiring, namespace, policy, rule } from '../support/objects.js';
import { needsLabel } from '../support/results.js';
import { aggregate, startKyvernoCluster } from './support.js';

const newFile = useStoreFiles();
const [ADMISSION, BACKGROUND, CLEANUP] = ['admission', 'background', 'cleanup'].map(
  (name) => `kyverno-${name}-controller`,
);
const on = (kind, name) => ({ any: [{ resources: { kinds: [kind], names: [name] } }] });

test(
  'what Kyverno does is recorded once by two replicas, with its policy and actor',
  { timeout: 400_000 },
  async () => {
    const flags = { cleanup: ['--ttlReconciliationInterval=2s'] };
    const cluster = await startKyvernoCluster({ controllers: ['admission', 'background', 'cleanup'], flags });
    onTestFinished(() => cluster.stop());
    const labels = ['admission', 'background', 'cleanup'].map((to) => `rbac.kyverno.io/aggregate-to-${to}-controller`);
    await aggregate(cluster, 'maps', [rule(['*'], ['configmaps'])], labels);
    const file = newFile();
    const replicas = await Promise.all([0, 1].map(() => startKygraph(cluster.kubeconfig, ['--history', file])));
    onTestFinished(() => Promise.all(replicas.map((replica) => replica.stop())));
    await untilRecording(replicas[0]);

    const inShop = (name, more?) => configMap(name, { namespace: 'shop', ...more });
    const welcome = generating('welcome', {
      match: on('ConfigMap', 'trigger'),
      generate: { synchronize: true, namespace: 'shop' },
    });
    const policies = [
      welcome,
      generating('broken', {
        match: on('ConfigMap', 'unlucky'),
        generate: { namespace: 'shop', data: undefined, clone: { namespace: 'strict', name: 'absent' } },
      }),
      policy('stamp', [
        {
          name: 'r',
          match: on('ConfigMap', 'release'),
          mutate: {
            targets: [{ apiVersion: 'v1', kind: 'ConfigMap', namespace: 'shop', name: 'ledger' }],
            patchStrategicMerge: { data: { seen: 'yes' } },
          },
        },
      ]),
      needsLabel('team', ['ConfigMap'], 'team', { namespace: 'strict', action: 'Enforce' }),
    ];
    const sweep = celPolicy('DeletingPolicy', 'sweep', ['configmaps'], {
      schedule: '* * * * *',
      conditions: [{ name: 'scrap', expression: "object.metadata.name == 'scrap'" }],
    });
    const tidy = {
      ...{ apiVersion: 'kyverno.io/v2', kind: 'ClusterCleanupPolicy', metadata: { name: 'tidy' } },
      spec: { schedule: '* * * * *', match: on('ConfigMap', 'litter') },
    };
    await cluster.applyAll([
      namespace('shop'),
      namespace('strict'),
      ...['scrap', 'litter', 'bystander'].map((name) => inShop(name)),
    ]);
    await cluster.admin.create('/api/v1/namespaces/shop/configmaps', inShop('ledger', { data: { seen: 'no' } }), {
      query: { fieldManager: 'kubectl-create' },
    });
    await cluster.applyAll([...policies, sweep, tidy]);
    for (const each of policies) await untilInForce(cluster.admin, cluster.loader, each);

    const story = async (name, replica = replicas[1]) =>
      (await eventsOf(replica, { kinds: ['ConfigMap'], names: [name] })).map(
        ({ type, policyName, actor, inferred }) => [type, policyName, actor, inferred],
      );
    const expected = {
      welcome: [['GENERATED', 'welcome', BACKGROUND, true]],
      unlucky: [
        ['REQUEST_FAILED', 'broken', BACKGROUND, false],
        ['REQUEST_ABANDONED', 'broken', BACKGROUND, true],
      ],
      ledger: [['CHANGED', 'stamp', BACKGROUND, true]],
      refused: [['DENIED', 'team', ADMISSION, false]],
      brief: [['DELETED', null, CLEANUP, true]],
      scrap: [['DELETED', 'sweep', CLEANUP, true]],
      bystander: [],
      litter: [['DELETED', 'tidy', CLEANUP, true]],
    };
    await cluster.applyAll([
      ...['trigger', 'unlucky', 'release'].map((name) => inShop(name)),
      expiring('brief', '2s', { namespace: 'shop' }),
    ]);
    await expect(
      cluster.admin.create('/api/v1/namespaces/strict/configmaps', configMap('refused', { namespace: 'strict' })),
    ).rejects.toThrow();
    await expect.poll(() => story('welcome')).toEqual(expected.welcome);
    await editAsUser(cluster, inShop('welcome'), { for: 'edited' });
    expected.welcome.push(['CHANGED', 'welcome', BACKGROUND, true]);
    await expect.poll(() => story('welcome')).toEqual(expected.welcome);
    await cluster.delete(inShop('trigger'));
    expected.welcome.push(['DELETED', 'welcome', BACKGROUND, true]);

    await expect.poll(() => cluster.exists(inShop('scrap')), { timeout: 70_000 }).toBe(false);
    await cluster.delete(inShop('bystander'));
    const stories = async (replica) =>
      Object.fromEntries(
        await Promise.all(Object.keys(expected).map(async (name) => [name, await story(name, replica)])),
      );
    await expect.poll(() => stories(replicas[1]), { timeout: 20_000, interval: 1000 }).toEqual(expected);
    await replicas[1].stop();
    expect(await stories(replicas[0])).toEqual(expected);
    const created = await eventsOf(replicas[0], { types: ['POLICY_CREATED', 'POLICY_CHANGED'] });
    expect(created.map(({ policyName }) => policyName).sort()).toEqual([
      'broken',
      'stamp',
      'sweep',
      'team',
      'tidy',
      'welcome',
    ]);
  },
);
