import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { FINDINGS } from '../support/findings.js';
import { configMap, namespace, policy } from '../support/objects.js';
import { useWatchedKyverno } from './watched.js';

const world = useWatchedKyverno({ withExamples: true });
const { grave, named, cleared } = world;
const reports = () =>
  world.kygraph.field('{ staleReports { examinedCount synced nodes { reasons explanation subject { kind name } } } }');
const each = (work) => Promise.all(Object.values(world.cluster.kyverno).map(work));

/** Looks every two seconds while `work` runs, and gives all that was ever amiss. */
async function amissDuring(work) {
  const seen = new Set();
  let isDone = false;
  const working = work().finally(() => (isDone = true));
  while (!isDone) {
    for (const { code, summary } of await grave()) seen.add(`${code}: ${summary}`);
    for (const node of (await reports()).nodes) seen.add(JSON.stringify(node));
    await delay(2000);
  }
  await working;
  return [...seen];
}

test('a default install has no warning, nothing unchecked and no stale report', async () => {
  const reported = async () => {
    await expect.poll(async () => (await reports()).examinedCount).toBeGreaterThan(5);
    await delay(30_000);
  };
  expect(await amissDuring(reported)).toEqual([]);
  expect(await world.kygraph.field(FINDINGS)).toMatchObject({ unchecked: [], synced: true });
  expect(await world.cli('status')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^Nothing needs attention\./),
  });
});

test('nor has it during a rolling restart and rescans', async () => {
  const times = async () =>
    (await world.cluster.admin.get('/apis/wgpolicyk8s.io/v1alpha2/namespaces/shop/policyreports')).items.flatMap(
      ({ results }) =>
        results
          .filter(({ policy }) => policy === 'require-team-label')
          .map(({ timestamp }) => timestamp.seconds * 1000),
    );
  const restart = async () => {
    await each((controller) =>
      controller.setFlags(controller.name === 'reports' ? ['--backgroundScanInterval=30s'] : ['--v=2']),
    );
    const restartedAt = Date.now();
    await world.cluster.apply(namespace('after-restart'));
    await expect
      .poll(async () => Math.min(...(await times())), { timeout: 150_000 })
      .toBeGreaterThan(restartedAt + 25_000);
  };
  expect(await amissDuring(restart)).toEqual([]);
});

test('with all four controllers dead, each is named, with the reports that a tightened policy has left behind', async () => {
  const { cluster } = world;
  const stored = await cluster.get(policy('require-team-label'));
  await cluster.kyverno.reports.kill();
  stored.spec.rules[0].validate.pattern.metadata.labels.owner = '?*';
  stored.spec.rules[0].validate.failureActionOverrides = undefined;
  await cluster.patch(stored, { spec: { rules: stored.spec.rules } });
  await cluster.apply(configMap('unreported', { namespace: 'shop' }));
  await each((controller) => controller.kill());
  await expect(cluster.apply(namespace('refused'))).rejects.toThrow();

  const [admission] = await Promise.all([
    named('admission-controller-down', /These writes fail.* namespaces/),
    ...['background', 'cleanup', 'reports'].map((controller) => named(`${controller}-controller-down`)),
  ]);
  expect(admission.severity).toBe('CRITICAL');
  await named('reports-controller-down', /out of date.*no policy report|no policy report.*out of date/);
  expect((await reports()).nodes.flatMap(({ reasons }) => reasons)).toEqual(
    expect.arrayContaining(['POLICY_CHANGED', 'RESULT_MISSING']),
  );
  expect(await grave()).toHaveLength(4);
  expect((await world.cli('status')).code).toBe(3);

  await each((controller) => controller.start());
  await cleared(150_000);
});

test('a controller that keeps losing its Lease is restarting, until it is rolled out again', async () => {
  const { background } = world.cluster.kyverno;
  for (let round = 0; round < 3; round++) {
    await background.kill();
    await delay(16_000);
    await background.start();
  }
  await named('background-controller-restarting', /keeps restarting/);
  await background.setFlags(['--v=1']);
  await cleared();
});
