import { expect, test } from 'vitest';
import { filed } from '../../support/background.js';
import { costlyPolicy, NINE_MATCHES, trigger, unsupportedPolicy } from '../../support/careless-tenant.js';
import { inParallel } from '../../support/cluster.js';
import { useKygraph } from '../../support/fixture.js';
import { configMap, namespace } from '../../support/objects.js';
import { populate, WRITER_FLAGS } from '../../support/shared-cluster.js';

const REQUESTS = '/apis/kyverno.io/v2/namespaces/kyverno/updaterequests';
const world = useKygraph({
  flags: () => WRITER_FLAGS,
  prepare: async (world) => Object.assign(world, await populate(world.cluster, 0)),
});
const admin = () => world.kygraph.as(world.cluster.plane.token);
const requestsOf = async (policy) =>
  (await world.cluster.admin.get(REQUESTS)).items.filter(({ spec }) => spec.policy === policy);

async function expectBystanderIsServed(name) {
  await world.cluster.apply(trigger('bystander', name));
  await expect.poll(() => world.cluster.exists(configMap(`made-${name}`, { namespace: 'bystander' }))).toBe(true);
}

test('rules that cannot run file nothing, and their policy says why', async () => {
  const { cluster } = world;
  await cluster.applyAll([namespace('cannot'), unsupportedPolicy('cannot')]);
  await inParallel(100, (index) => cluster.apply(trigger('cannot', `t${index}`)));
  const problems = async () =>
    (await admin().field('{ policies(filter: { names: ["unsupported"] }) { nodes { problems { code message } } } }'))
      .nodes[0].problems;
  await expect.poll(problems).toHaveLength(10);
  expect((await problems())[0]).toEqual({
    code: 'UNSUPPORTED',
    message: expect.stringMatching(/^Rule "r0" is not run .*imageRegistry/),
  });
  await expect.poll(() => world.kygraph.metric('kygraph_queue_depth{queue="triggers"}')).toBe(0);
  expect(await requestsOf('cannot/unsupported')).toEqual([]);
  await expectBystanderIsServed('first');
});

test("a namespace's requests from the webhook that cannot run are left alone only up to its share", async () => {
  const { cluster } = world;
  await cluster.apply(namespace('flood'));
  const target = await cluster.apply(trigger('flood', 'target'));
  await cluster.apply(unsupportedPolicy('flood'));
  await inParallel(130, (index) =>
    cluster.apply(filed(`ur-${index}`, 'mutate', 'flood/unsupported', [target], { rule: 'r0' })),
  );
  await expect.poll(async () => (await requestsOf('flood/unsupported')).length).toBe(100);
  await expect.poll(() => world.kygraph.metric('kygraph_queue_depth{queue="update-requests"}')).toBe(0);
  expect(await requestsOf('flood/unsupported')).toHaveLength(100);
  await expectBystanderIsServed('second');
});

test('a rule that keeps reaching its limit has a finding, which its tenant sees and an edit ends', async () => {
  const { cluster, kygraph, tenant, bystander } = world;
  const costly = costlyPolicy('careless');
  costly.spec.rules.length = 1;
  await inParallel(20, (index) => cluster.apply(trigger('careless', `t${index}`)));
  await cluster.apply(costly);
  const codes = async ({ token }) =>
    (await kygraph.as(token).field('{ findings { nodes { code } } }')).nodes.map(({ code }) => code);
  await expectBystanderIsServed('third');
  await expect.poll(() => codes(tenant), { timeout: 90_000, interval: 500 }).toContain('policy-too-costly');
  expect(await codes(bystander)).not.toContain('policy-too-costly');

  const answers = await kygraph.as(tenant.token).query(NINE_MATCHES, { manifest: trigger('careless', 'asked') });
  const rules = Object.values(answers).flatMap((answer) => answer.rules);
  expect(rules.map(({ result }) => result)).toEqual(Array(9).fill('UNKNOWN'));
  expect(rules.map(({ reason }) => reason).join()).toContain('keeps reaching its evaluation limit');

  costly.spec.rules[0].celPreconditions[0].expression = 'true';
  await cluster.apply(costly);
  await expect.poll(() => codes(tenant)).not.toContain('policy-too-costly');
  await expect.poll(() => cluster.exists(configMap('r0-t7', { namespace: 'careless' }))).toBe(true);
});
