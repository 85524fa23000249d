import { setTimeout as delay } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { parseYaml } from '../../src/engine/values/text.js';
import { pathOf } from '../../src/kube/resource-type.js';
import { untilInForce } from '../../src/sandbox/kyverno/readiness.js';
import { aggregate } from '../support/chart.js';
import { EXCEPTION, goodMap, goodPod, SHOP_CONTEXT, SHOP_POLICIES, VALIDATING } from '../support/classic-shop.js';
import { eventually } from '../support/eventually.js';
import { configMap, namespace, rule } from '../support/objects.js';
import { useShell } from '../support/shell.js';
import { EXCEPTIONS_ON, startKyvernoCluster } from './support.js';

const { run } = useShell();

test('25 policies are migrated by the guide under steady traffic', { timeout: 900_000 }, async () => {
  const unthrottled = ['--clientRateLimitQPS=200', '--clientRateLimitBurst=200', '--admissionReports=false'];
  const flags = { ...EXCEPTIONS_ON, admission: [...EXCEPTIONS_ON.admission, ...unthrottled] };
  const cluster = await startKyvernoCluster({ controllers: ['admission', 'background', 'cleanup'], flags });
  onTestFinished(() => cluster.stop());
  const labels = ['admission', 'background', 'cleanup'].map((to) => `rbac.kyverno.io/aggregate-to-${to}-controller`);
  await aggregate(cluster, 'shop', [rule(['*'], ['configmaps', 'serviceaccounts'])], labels);
  const [old, locked] = [goodMap('old', { labels: { tier: 'tin' } }), goodMap('vault', { labels: { locked: 'yes' } })];
  await cluster.applyAll([
    ...SHOP_CONTEXT,
    old,
    locked,
    configMap('release', { namespace: 'platform', data: { version: '0' } }),
  ]);
  await cluster.applyAll([...SHOP_POLICIES, EXCEPTION]);
  expect(SHOP_POLICIES).toHaveLength(25);
  for (const each of SHOP_POLICIES) await untilInForce(cluster.admin, cluster.loader, each);

  const pathTo = async ({ apiVersion, kind, metadata }, name?) =>
    pathOf(await cluster.loader.typeOf(apiVersion, kind), { namespace: metadata.namespace, name });
  const tried = (work) => work.catch((error) => ({ refusal: error.detail?.() ?? error.message }));
  const create = async (object) => tried(cluster.admin.create(await pathTo(object), object, { dryRun: true }));
  const bad = VALIDATING.flatMap(([{ metadata }, ...objects]) =>
    objects.map((object) => ({ by: metadata.name, object })),
  );
  const [wrongs, outputs, tenants] = [[], new Map(), []];
  const generated = async () =>
    (await cluster.admin.get('/api/v1/configmaps')).items.filter(({ metadata }) =>
      metadata.namespace.startsWith('tenant-'),
    );

  /** One of each sort of request. It gives what went wrong. */
  async function round(turn) {
    const { by, object } = bad[turn % bad.length];
    const [map, pod, denied, excepted, updated, deleted] = [
      await create(goodMap(`good-${turn}`)),
      await create(goodPod(`good-${turn}`)),
      await create(object),
      await create(configMap(`legacy-${turn}`, { namespace: 'shop' })),
      await tried(cluster.admin.patch(await pathTo(old, 'old'), { data: { turn: String(turn) } }, { dryRun: true })),
      await tried(cluster.admin.delete(await pathTo(locked, 'vault'), {}, { dryRun: true })),
    ];
    const [container] = pod.spec?.containers ?? [];
    const checks = {
      [`a good ConfigMap is let in and stamped ${map.refusal}`]: map.metadata?.annotations?.stamped === 'yes',
      [`a good Pod is let in and mutated once ${pod.refusal}`]:
        container?.env?.length === 1 && container.imagePullPolicy === 'Always',
      [`${by} denies a ${object.kind} ${denied.refusal}`]: denied.refusal?.includes(by),
      [`an exception holds ${excepted.refusal}`]: !excepted.refusal,
      [`an object that already fails can be updated ${updated.refusal}`]: !updated.refusal,
      [`a locked object cannot be deleted ${deleted.refusal}`]: deleted.refusal?.includes('locked'),
    };
    return Object.keys(checks).filter((what) => !checks[what]);
  }
  const wholeCycle = async () => {
    for (const turn of bad.keys()) expect(await round(turn)).toEqual([]);
  };
  await eventually(wholeCycle);

  let [phase, turns, isRunning] = ['before', 0, true];
  const traffic = (async () => {
    for (; isRunning; turns++, await delay(250)) {
      wrongs.push(...(await round(turns)).map((what) => `${phase}: not so that ${what}`));
      if (turns % 20 > 0) continue;
      tenants.push((await cluster.apply(namespace(`tenant-${turns}`))).metadata.name);
      for (const { metadata } of await generated()) outputs.set(metadata.uid, `${metadata.namespace}/${metadata.name}`);
    }
  })();
  onTestFinished(() => void (isRunning = false));

  const kygraph = (line) => run(`kygraph migrate ${line}`, { KUBECONFIG: cluster.kubeconfig });
  const status = async () => JSON.parse((await kygraph('status -o json')).stdout).items;
  const stepsLeft = (items) =>
    [...new Set(items.flatMap(({ steps }) => steps.filter(({ done }) => !done).map(({ step }) => step)))].sort();
  const applyTwins = async (flag) => {
    const { code, stdout, stderr } = await kygraph(`convert ${flag}`);
    expect(code, stderr).toBe(0);
    const twins = parseYaml(stdout);
    await cluster.applyAll(twins);
    for (const each of twins.filter(({ kind }) => /(Validating|Mutating)Policy$/.test(kind)))
      await untilInForce(cluster.admin, cluster.loader, each);
  };
  await expect.poll(() => outputs.size).toBeGreaterThanOrEqual(3);
  expect((await status()).map(({ state }) => state)).toEqual(Array(26).fill('CONVERTIBLE'));

  phase = 'twins in Audit';
  await applyTwins('--audit');
  const compared = await status();
  expect(compared.filter(({ state }) => state !== 'TWIN_AGREES')).toEqual([]);
  expect(stepsLeft(compared)).toEqual(['ENFORCE', 'KEEP_OUTPUT', 'REMOVE']);

  phase = 'twins enforcing';
  await applyTwins('');
  for (const each of SHOP_POLICIES.filter(({ spec }) => spec.rules?.[0].generate?.synchronize)) {
    const [first] = each.spec.rules;
    await cluster.patch(each, {
      spec: { rules: [{ ...first, generate: { ...first.generate, orphanDownstreamOnPolicyDelete: true } }] },
    });
  }
  expect(stepsLeft(await status())).toEqual(['REMOVE']);

  phase = 'removing';
  for (const each of [...SHOP_POLICIES, EXCEPTION]) await cluster.delete(each);
  expect(await status()).toEqual([]);

  phase = 'after';
  const [scrap, lastTurn] = [
    await cluster.apply(goodMap('scrap', { labels: { scrap: 'yes' } })),
    turns + 2 * bad.length,
  ];
  await expect.poll(() => turns).toBeGreaterThan(lastTurn);
  isRunning = false;
  await traffic;
  expect(wrongs).toEqual([]);
  await expect.poll(async () => (await generated()).length).toBe(3 * tenants.length);
  const left = new Set((await generated()).map(({ metadata }) => metadata.uid));
  expect(
    [...outputs].filter(([uid]) => !left.has(uid)),
    'output that was deleted',
  ).toEqual([]);

  // The twins alone now do the rest.
  const dataOf = async (name, at) => (await cluster.get(configMap(name, { namespace: at }))).data;
  await cluster.patch(configMap('release', { namespace: 'platform' }), { data: { version: '2' } });
  await expect.poll(() => dataOf('ledger', 'platform')).toEqual({ last: '2' });
  const [first] = tenants;
  await cluster.patch(configMap('notes', { namespace: first }), { data: { text: 'edited' } });
  await cluster.patch(configMap('welcome', { namespace: first }), { data: { to: 'edited' } });
  await cluster.patch(namespace(first), { metadata: { labels: { touched: 'yes' } } });
  await expect
    .poll(() => dataOf('welcome', first), { message: "the classic policy's output is taken over" })
    .toEqual({ to: first });
  await expect.poll(() => cluster.exists(scrap)).toBe(false);
  expect(await dataOf('notes', first), 'output that is not synchronised keeps its edit').toEqual({ text: 'edited' });
  expect(await cluster.exists(old)).toBe(true);
  console.log(`${turns} rounds of six requests, and ${left.size} generated objects`);
});
