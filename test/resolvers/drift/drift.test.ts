import { setTimeout as delay } from 'node:timers/promises';
import { beforeAll, expect, test } from 'vitest';
import { celGenerating, filed, generating } from '../../support/background.js';
import { eventually } from '../../support/eventually.js';
import { DRIFT, findingsOf, REGENERATE } from '../../support/findings.js';
import { useKygraph } from '../../support/fixture.js';
import { startKygraph } from '../../support/kygraph.js';
import { configMap, namespace, rule } from '../../support/objects.js';
import { launch } from '../../support/process.js';

const SETTLED_MS = 6100;
const only = (label) => ({
  any: [{ resources: { kinds: ['Namespace'], selector: { matchLabels: { [label]: 'yes' } } } }],
});
const making = (name, generate = {}, more = {}) => generating(name, { generate, match: only(name), ...more });
const wanting = (name, ...policies) => namespace(name, Object.fromEntries(policies.map((one) => [one, 'yes'])));
const inCel = celGenerating('in-cel');
inCel.spec.matchConstraints.objectSelector = { matchLabels: { 'in-cel': 'yes' } };
inCel.spec.evaluation = { synchronize: { enabled: true } };

const POLICIES = [
  making('synced', { synchronize: true }),
  making('loose'),
  making('cloned', { data: undefined, synchronize: true, clone: { namespace: 'default', name: 'absent' } }),
  making('timed', {
    synchronize: true,
    data: { data: { at: '{{ time_now_utc() }}', chance: "{{ random('[a-z]{20}') }}" } },
  }),
  making('secret', { kind: 'Secret', synchronize: true, data: { stringData: { password: 'hunter2' } } }),
  making('doomed'),
  inCel,
];

const world = useKygraph({ objects: [wanting('older', 'synced', 'loose')], flags: () => ['--auth', 'token'] });
let admin;
const drift = (filter = {}, client = admin) => client.field(DRIFT, { filter });
const of = async (policy, more = {}) => (await drift({ policyNames: [policy], ...more })).nodes;
const lines = (nodes) => nodes.map(({ state, resource }) => `${state} ${resource.namespace}/${resource.name}`);
const requests = async () =>
  (await world.cluster.admin.get('/apis/kyverno.io/v2/namespaces/kyverno/updaterequests')).items;

/** Has a kygraph that writes carry out every request that is filed. */
async function processRequests() {
  const writer = await startKygraph(world.cluster.kubeconfig, ['--reconcile', 'update-requests']);
  await eventually(async () => expect(await requests()).toEqual([]));
  await writer.stop();
}

beforeAll(async () => {
  const { cluster } = world;
  admin = world.kygraph.as(cluster.plane.token);
  await cluster.applyAll([namespace('kyverno'), ...POLICIES]);
  // So that the policies are older by a whole second, and their outputs are being watched.
  await delay(1500);
  const names = POLICIES.map(({ metadata }) => metadata.name).filter((name) => name !== 'cloned');
  const [served, edited] = await cluster.applyAll(['served', 'edited'].map((name) => wanting(name, ...names)));
  await cluster.applyAll([
    wanting('skipped', 'synced', 'loose', 'cloned', 'in-cel'),
    wanting('taken', 'synced'),
    configMap('synced', { namespace: 'taken' }),
  ]);
  await cluster.applyAll(
    names.map((name) => filed(name, name === 'in-cel' ? 'cel-generate' : 'generate', name, [served, edited])),
  );
  await processRequests();
  for (const name of ['synced', 'loose', 'in-cel'])
    await cluster.patch(configMap(name, { namespace: 'edited' }), { data: { for: 'me' } });
  await cluster.patch(
    { ...configMap('secret', { namespace: 'edited' }), kind: 'Secret' },
    { stringData: { password: 'letmein' } },
  );
  await cluster.delete(configMap('loose', { namespace: 'served' }));
  await cluster.delete(POLICIES[5]);
  await delay(SETTLED_MS);
});

test.each(['synced', 'in-cel'])(
  '%s output is missing or different, but not for an older trigger or a name that is taken',
  async (name) => {
    const nodes = await of(name);
    expect(lines(nodes)).toEqual([`DIFFERENT edited/${name}`, `MISSING skipped/${name}`]);
    expect(nodes[0].changes).toEqual([{ path: '/data/for', before: 'me', after: 'edited' }]);
    expect(nodes[1].trigger).toEqual({ kind: 'Namespace', name: 'skipped' });
  },
);

test('unsynchronised output that was never made is missing, and what someone edited or deleted is not', async () => {
  expect(lines(await of('loose', { includeUncertain: true }))).toEqual(['MISSING skipped/loose']);
  expect((await of('loose'))[0].uncertain).toBe(false);
});

test('a kygraph that was not there to see it says that it cannot tell, and lists those only when asked', async () => {
  const get = (...flags) =>
    launch(['get', 'drift', '-A', '--policy', 'loose', '--kubeconfig', world.cluster.kubeconfig, ...flags]).exited;
  expect(await get()).toMatchObject({
    code: 0,
    stdout: '',
    stderr: expect.stringContaining('2 more objects are absent'),
  });
  expect((await get('--uncertain')).stdout).toMatch(
    /served +configmap\/loose +uncertain.*\nskipped +configmap\/loose +uncertain/,
  );
});

test('a missing clone source is the cause, and regenerating is refused until it is there', async () => {
  const [node] = await of('cloned');
  expect(node).toMatchObject({
    state: 'MISSING',
    resource: { namespace: 'skipped', name: 'cloned' },
    cause: expect.stringContaining('default/absent was not found'),
  });
  expect((await admin.mutate(REGENERATE, { ids: [node.id] })).error.code).toBe('INVALID_STATE');
});

test('a value from the clock or from chance is no drift', async () => {
  expect(await of('timed')).toEqual([]);
});

test("a Secret's values are never shown", async () => {
  expect((await of('secret'))[0].changes).toEqual([{ path: '/data/password', before: '(hidden)', after: '(hidden)' }]);
});

test('output of a policy that is gone is orphaned, and regenerate deletes nothing', async () => {
  const nodes = await of('doomed');
  expect(lines(nodes)).toEqual(['ORPHANED edited/doomed', 'ORPHANED served/doomed']);
  expect(nodes[0].cause).toBe('Its policy is gone.');
  expect((await admin.mutate(REGENERATE, { ids: [nodes[0].id] })).outcome).toBe('REJECTED');
  expect(await world.cluster.exists(configMap('doomed', { namespace: 'edited' }))).toBe(true);
});

test('it is paged', async () => {
  const { nodes, totalCount } = await drift();
  expect(totalCount).toBe(9);
  expect(await admin.all(DRIFT, { first: 2 })).toEqual(nodes);
});

test("a tenant sees its namespace's drift without what the policy says, and may not regenerate", async () => {
  const user = await world.cluster.user('tenant', 'edited');
  await world.cluster.grant(user, [rule(['list'], ['configmaps'])], 'edited');
  const tenant = world.kygraph.as(user.token);
  const seen = await drift({}, tenant);
  expect(lines(seen.nodes)).toEqual(['ORPHANED edited/doomed', 'DIFFERENT edited/in-cel', 'DIFFERENT edited/synced']);
  expect(seen.visibility).toBe('PARTIAL');
  expect(seen.nodes[2].changes).toEqual([{ path: '/data/for', before: 'me', after: '(hidden)' }]);
  const [hidden] = await of('loose');
  expect((await tenant.mutate(REGENERATE, { ids: [hidden.id] })).error.code).toBe('NOT_FOUND');
  expect((await tenant.mutate(REGENERATE, { ids: [seen.nodes[2].id] })).error.code).toBe('FORBIDDEN');
  expect(await requests()).toEqual([]);
});

test('explain tells what made an object, and what its trigger set off or should have', async () => {
  const explain = async (...words) =>
    (await launch(['explain', ...words, '--server', world.kygraph.url, '--token', world.cluster.plane.token]).exited)
      .stdout;
  const output = await explain('cm/synced', '-n', 'edited');
  expect(output).toMatch(/Made by\n +clusterpolicy\/synced, rule r, for namespace\/edited\.\n +It is synchronised/);
  expect(output).toMatch(/Will be deleted by\n +It is synchronised, and goes with its trigger, Namespace edited\./);
  expect(await explain('ns/served')).toMatch(/Set off\n(.*\n)* +configmap\/in-cel in served, by in-cel\n/);
  expect(await explain('ns/skipped')).toMatch(
    /configmap\/cloned in skipped is missing, by cloned, rule r\. The rule fails/,
  );
});

test('it is a finding for each policy, and regenerate mends it after a dry run that files nothing', async () => {
  const { next } = await findingsOf(() => admin).named('output-missing', /^1 object that synced should have generated/);
  expect(next).toBe('regenerate --policy synced -n skipped');
  const run = (...flags) =>
    launch([
      'regenerate',
      '-A',
      '--policy',
      'synced,in-cel,loose',
      '--server',
      world.kygraph.url,
      '--token',
      world.cluster.plane.token,
      ...flags,
    ]).exited;
  expect((await run('--dry-run')).stdout).toContain('configmap/synced in skipped requested (dry run)');
  expect((await run()).code).toBe(2);
  expect(await requests()).toEqual([]);

  expect((await run('--yes')).code).toBe(0);
  expect((await requests()).map(({ status }) => status.state)).toEqual(Array(5).fill('Pending'));
  await expect.poll(async () => (await of('loose'))[0].cause).toMatch(/is waiting/);
  expect((await admin.mutate(REGENERATE, { ids: [(await of('loose'))[0].id] })).outcome).toBe('UNCHANGED');
  await processRequests();
  await expect.poll(async () => (await drift({ policyNames: ['synced', 'in-cel', 'loose'] })).nodes).toEqual([]);
  expect((await world.cluster.get(configMap('synced', { namespace: 'edited' }))).data.for).toBe('edited');
  expect(await world.cluster.exists(configMap('loose', { namespace: 'served' }))).toBe(false);
});
