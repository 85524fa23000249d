import { setTimeout as delay } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { hasStatus } from '../../../src/kube/errors.js';
import progressV1 from '../../fixtures/trigger-progress-v1.json' with { type: 'json' };
import { seeded } from '../../support/chaos.js';
import { inParallel, startCluster } from '../../support/cluster.js';
import { eventually } from '../../support/eventually.js';
import { startKygraph } from '../../support/kygraph.js';
import { configMap, lease, namespace, request, rule } from '../../support/objects.js';
import * as ops from '../../support/operations.generated.js';
import { celCopying, copying, insisting, logging, triggersIn } from '../../support/trigger-policies.js';

const REQUESTS = '/apis/kyverno.io/v2/namespaces/kyverno/updaterequests';
let cluster, kygraph;

const unlessMissing = (error) => (hasStatus(error, 404) ? undefined : Promise.reject(error));
const trigger = (namespace, name, value = 'a', picked = 'yes') =>
  configMap(name, { namespace, labels: { trigger: picked }, data: { value } });
const mapsIn = async (namespace) => (await cluster.admin.get(`/api/v1/namespaces/${namespace}/configmaps`)).items;
const dataOf = async (namespace, name) =>
  (await cluster.get(configMap(name, { namespace })).catch(unlessMissing))?.data;
const requests = async () => (await cluster.admin.get(REQUESTS)).items;
const loops = () => kygraph.all(ops.TriggerLoopListDocument);
const loopOf = async (name) => (await loops()).find(({ policy }) => policy?.name === name);

async function start(options = {}) {
  const flags = ['--reconcile', 'update-requests,triggers', '--auth', 'token'];
  const started = await startKygraph(cluster.kubeconfig, flags, options);
  kygraph = { ...started, ...started.as(cluster.plane.token) };
}

/** The next process need not wait for the Lease to lapse. */
async function kill() {
  await kygraph.stop('SIGKILL');
  await cluster.delete(lease('kygraph')).catch(unlessMissing);
}

/** Until the policy's loop has loaded and has nothing left to look at, and its requests are done. */
async function settled(name) {
  await eventually(async () =>
    expect(await loopOf(name)).toMatchObject({ cache: { state: 'SYNCED' }, waitingCount: 0 }),
  );
  await eventually(async () => expect((await requests()).filter(({ spec }) => spec.policy === name)).toEqual([]));
}

/** Deletes the cluster-wide policies, and waits until their output has been dealt with. */
async function retireAll() {
  await cluster.admin.delete('/apis/kyverno.io/v1/clusterpolicies');
  await cluster.admin.delete('/apis/policies.kyverno.io/v1/generatingpolicies');
  await expect.poll(async () => JSON.stringify(await mapsIn('kyverno'))).not.toContain('kygraph-triggers');
  await expect.poll(requests).toEqual([]);
}

/** Once the policies have a trigger on record, keeps them from saving more, so that their requests stay held. */
async function freezeProgress(names, triggerName) {
  const pages = async () =>
    (await mapsIn('kyverno')).filter(
      ({ data }) => data?.triggers?.includes(`"${triggerName}"`) && names.includes(JSON.parse(data.rule).policyKey),
    );
  await expect.poll(pages).toHaveLength(names.length);
  const saved = (await pages()).map(({ metadata: { name, labels }, data }) =>
    configMap(name, { namespace: 'kyverno', labels, data }),
  );
  for (const page of saved) await cluster.patch(page, { immutable: true });
  return async () => {
    for (const page of saved) await cluster.delete(page).then(() => cluster.apply(page));
  };
}

/** Events of one type are handled in order, so once a later trigger has its output, the earlier ones have been seen. */
let markers = 0;
async function afterMarker(name, namespace) {
  const marker = await cluster.apply(trigger(namespace, `marker-${markers++}`));
  await eventually(async () => expect(await dataOf(namespace, `${name}-${marker.metadata.name}`)).toBeDefined());
  await settled(name);
}

beforeAll(async () => {
  cluster = await startCluster();
  await cluster.applyAll([
    namespace('kyverno'),
    configMap('kyverno', { namespace: 'kyverno', data: { resourceFilters: '[ConfigMap,*,filtered]' } }),
  ]);
  await start();
});
afterAll(async () => {
  await kygraph?.stop();
  await cluster?.stop();
});

describe.concurrent('while it runs', () => {
  test('existing triggers are covered 100 to a request, less the filtered', async ({ expect }) => {
    await cluster.apply(trigger('many', 'filtered'));
    await inParallel(130, (index) =>
      cluster.admin.create('/api/v1/namespaces/many/configmaps', trigger('many', `t${index}`)),
    );
    // A trigger that the shared watch reports later than the policy goes into a later request.
    await cluster.apply(copying('caught-up', 'caught-up'));
    await afterMarker('caught-up', 'caught-up');
    await cluster.apply(copying('many', 'many', { generateExisting: true }));
    await expect.poll(async () => (await mapsIn('many')).length).toBe(2 * 130 + 1);
    await settled('many');
    const { nodes } = await kygraph.field(
      '{ updateRequests(first: 500, filter: { includeDeleted: true }) { nodes { policyKey triggers(first: 1) { totalCount } } } }',
    );
    const sizes = nodes.filter(({ policyKey }) => policyKey === 'many').map(({ triggers }) => triggers.totalCount);
    expect(sizes.sort((a, b) => a - b)).toEqual([30, 100]);
  });

  test('a rule that needs the requester is reported and never run', async ({ expect }) => {
    const exclude = { any: [{ clusterRoles: ['cluster-admin'] }] };
    await cluster.applyAll([copying('who', 'who', { rule: { exclude } }), copying('anyone', 'who')]);
    await afterMarker('anyone', 'who');
    expect((await loopOf('who')).policy.problems).toEqual([
      { code: 'UNSUPPORTED', message: expect.stringContaining("requester's identity") },
    ]);
    expect((await mapsIn('who')).filter(({ metadata }) => metadata.name.startsWith('who-'))).toEqual([]);
  });

  test('a tenant sees only the loops of the policies that it may list', async ({ expect }) => {
    const within = (namespace) => ({
      ...copying('own', namespace),
      kind: 'Policy',
      metadata: { name: 'own', namespace },
    });
    await cluster.applyAll([within('mine'), within('theirs')]);
    const tenant = await cluster.user('tenant');
    await cluster.grant(tenant, [rule(['list'], ['policies'], 'kyverno.io')], 'mine');
    await expect.poll(async () => (await loops()).filter(({ policy }) => policy?.name === 'own')).toHaveLength(2);
    await expect
      .poll(() => kygraph.as(tenant.token).field(ops.TriggerLoopListDocument))
      .toMatchObject({ totalCount: 1, nodes: [{ id: expect.stringContaining('mine') }] });
    for (const namespace of ['mine', 'theirs']) await cluster.delete(within(namespace));
  });

  test('a stopped loop files nothing, and catches up when it is resumed', async ({ expect }) => {
    await cluster.apply(copying('paused', 'paused'));
    await settled('paused');
    const ids = ['trigger/clusterpolicies/paused'];
    await kygraph.mutate(ops.StopLoopsDocument, { ids, reason: 'test' });
    await expect.poll(async () => (await kygraph.loop(ids[0])).stop.acknowledged).toBe(true);
    await cluster.applyAll([copying('witness', 'paused'), trigger('paused', 't')]);
    await afterMarker('witness', 'paused');
    expect(await dataOf('paused', 'paused-t')).toBeUndefined();
    await kygraph.mutate(ops.ResumeLoopsDocument, { ids });
    await expect.poll(() => dataOf('paused', 'paused-t')).toBeDefined();
  });

  test('two mutations that undo each other come to an end, and are reported', async ({ expect }) => {
    await cluster.applyAll([insisting('left', 'duel', 'left'), insisting('right', 'duel', 'right')]);
    await Promise.all([settled('left'), settled('right')]);
    const target = await cluster.apply(trigger('duel', 't', 'left'));
    const reported = async () =>
      JSON.stringify([await loopOf('left'), await loopOf('right')].map(({ policy }) => policy));
    await expect.poll(reported, { timeout: 60_000 }).toContain('that chain was ended');
    const { metadata } = await cluster.get(target);
    await Promise.all([settled('left'), settled('right')]);
    expect((await cluster.get(target)).metadata.resourceVersion).toBe(metadata.resourceVersion);
  });

  test('of two policies that want one object, the second is told so', async ({ expect }) => {
    const wanting = (name) =>
      copying(name, 'rivals', { name: 'prize', edition: name, synchronize: true, generateExisting: true });
    await cluster.applyAll([trigger('rivals', 't'), wanting('first')]);
    await expect.poll(() => dataOf('rivals', 'prize')).toBeDefined();
    await cluster.apply(wanting('second'));
    await expect
      .poll(async () => (await loopOf('second'))?.cache.problem?.message)
      .toContain('conflicts with the policy first');
    expect((await dataOf('rivals', 'prize')).edition).toBe('first');
  });

  test('output that is stripped of its labels is restored, and a tug of war over it is slowed down', async ({
    expect,
  }) => {
    await cluster.applyAll([copying('tug', 'tug', { synchronize: true }), trigger('tug', 't')]);
    const restored = () => expect.poll(() => dataOf('tug', 'tug-t')).toEqual({ value: 'a', edition: '1' });
    await restored();
    const reported = async () => (await loopOf('tug')).cache.problem?.message;
    // Ten rounds are free. One is not counted if work that was already under way happens to undo it.
    let rounds = 0;
    for (; rounds < 14 && !(await reported()); rounds++) {
      await cluster.apply(configMap('tug-t', { namespace: 'tug', data: { value: 'mine' } }));
      await restored();
    }
    expect(await reported()).toContain('slowed down');
    expect(rounds).toBeGreaterThanOrEqual(10);
  });

  test('an edited rule lets go of the output that it no longer names, and can take it back', async ({ expect }) => {
    const at = 'renamed';
    const naming = (name) => copying(at, at, { synchronize: true, generateExisting: true, name });
    const makerOf = async (name) => {
      const found = await cluster.get(configMap(name, { namespace: at })).catch(unlessMissing);
      return found ? (found.metadata.labels['generate.kyverno.io/policy-name'] ?? 'nobody') : 'missing';
    };
    const makers = () => Promise.all(['first', 'second'].map(makerOf));
    await cluster.applyAll([trigger(at, 'one'), naming('first')]);
    await expect.poll(makers).toEqual([at, 'missing']);
    await cluster.apply(naming('second'));
    await expect.poll(makers).toEqual(['nobody', at]);
    await cluster.apply(naming('first'));
    await expect.poll(makers).toEqual([at, 'nobody']);
    await cluster.delete(naming('first'));
    await expect.poll(makers).toEqual(['missing', 'nobody']);
  });

  test('output that changes by itself, or is a trigger itself, sets off no more work', async ({ expect }) => {
    const data = { metadata: { labels: { trigger: 'yes' } }, data: { value: "{{ random('[a-z]{12}') }}" } };
    await cluster.applyAll([copying('echo', 'echo', { synchronize: true, data }), trigger('echo', 't')]);
    await afterMarker('echo', 'echo');
    const before = await dataOf('echo', 'echo-t');
    await afterMarker('echo', 'echo');
    expect(await dataOf('echo', 'echo-t')).toEqual(before);
    expect(await dataOf('echo', 'echo-echo-t')).toBeUndefined();
  });

  test('a rule whose request was given up on is tried again when it is requeued', async ({ expect }) => {
    const clone = { namespace: 'late', name: 'source' };
    await cluster.applyAll([copying('late', 'late', { clone }), trigger('late', 't')]);
    const failing = async () =>
      (await requests()).find(({ spec, status }) => spec.policy === 'late' && status?.retryCount);
    await expect.poll(failing).toBeDefined();
    await cluster.patch(await failing(), { status: { state: 'Failed', retryCount: 5 } }, 'status');
    await expect.poll(async () => (await loopOf('late')).cache.problem?.message).toContain('was not found');
    await cluster.apply(configMap('source', { namespace: 'late', data: { value: 'here' } }));
    await kygraph.mutate(ops.RequeueLoopsDocument, { ids: ['trigger/clusterpolicies/late'] });
    await expect.poll(() => dataOf('late', 'late-t')).toEqual({ value: 'here' });
    await expect.poll(async () => (await loopOf('late')).cache.problem).toBeNull();
  });
});

test('it stands down while Kyverno is alive', async ({ onTestFinished }) => {
  await retireAll();
  await cluster.apply(copying('standby', 'standby'));
  const held = await cluster.apply(lease('kyverno-background-controller'));
  onTestFinished(() => cluster.delete(held).catch(unlessMissing));
  await expect.poll(async () => (await loopOf('standby'))?.cache.state).toBe('IDLE');
  await cluster.apply(trigger('standby', 't'));
  expect((await kygraph.loop('controller/trigger')).writer).toBe('KYVERNO');
  expect([await dataOf('standby', 'standby-t'), await requests()]).toEqual([undefined, []]);
  await cluster.delete(held);
  await expect.poll(() => dataOf('standby', 'standby-t')).toBeDefined();
});

test('a backlog makes filing wait, and drops nothing', async () => {
  await inParallel(1000, (index) => cluster.admin.create(REQUESTS, request(`ur-${index}`)));
  await expect.poll(() => kygraph.metric('kygraph_cache_objects{controller="update-request"}')).toBe(1000);
  await cluster.apply(trigger('standby', 'waiting'));
  await expect.poll(async () => (await loopOf('standby')).cache.problem?.message).toContain('Filing waits');
  expect(await dataOf('standby', 'standby-waiting')).toBeUndefined();
  await cluster.admin.delete(REQUESTS);
  await expect.poll(() => dataOf('standby', 'standby-waiting')).toBeDefined();
});

test('an outage is caught up, once progress of an unknown version is out of the way', async () => {
  const at = 'outage';
  const data = { gone: 'log:' };
  const sparing = (orphanDownstreamOnPolicyDelete) =>
    copying('orphans', at, { synchronize: true, orphanDownstreamOnPolicyDelete });
  await cluster.applyAll([trigger(at, 'older'), configMap('log', { namespace: at, data })]);
  await cluster.applyAll([copying('once', at), copying('doomed', at, { synchronize: true }), sparing(false)]);
  await cluster.applyAll([logging('gone', at, ['DELETE']), trigger(at, 'kept'), trigger(at, 'lost')]);
  for (const name of ['once', 'doomed', 'orphans']) await afterMarker(name, at);
  await settled('gone');
  await kill();

  await cluster.delete(configMap('once-kept', { namespace: at }));
  await cluster.delete(trigger(at, 'lost'));
  await cluster.delete(copying('doomed', at));
  await cluster.delete(await cluster.apply(sparing(true)));
  await cluster.applyAll([trigger(at, 'kept', 'b'), trigger(at, 'newer')]);
  const future = await cluster.apply({ ...progressV1, data: { ...progressV1.data, version: '2' } });
  await start();
  await expect
    .poll(async () => (await kygraph.loop('controller/trigger')).cache.problem)
    .toMatchObject({ code: 'UNSUPPORTED', message: expect.stringContaining('format version 2') });
  expect(await dataOf(at, 'once-newer')).toBeUndefined();

  // The fixture's policy is gone, so once it can be read its output is deleted.
  const labels = {
    'app.kubernetes.io/managed-by': 'kyverno',
    'generate.kyverno.io/policy-name': 'quota',
    'generate.kyverno.io/rule-name': 'default-quota',
    'generate.kyverno.io/trigger-uid': Object.keys(JSON.parse(progressV1.data.triggers))[0],
  };
  const inherited = await cluster.apply(configMap('quota', { namespace: at, labels }));
  await cluster.apply(progressV1);
  await expect
    .poll(async () => [await cluster.exists(inherited), await cluster.exists(future)])
    .toEqual([false, false]);
  await afterMarker('once', at);
  const names = async () =>
    (await mapsIn(at)).map(({ metadata }) => metadata.name).filter((name) => /-(older|kept|lost|newer)$/.test(name));
  await expect.poll(names).toEqual(['once-lost', 'once-newer', 'orphans-kept', 'orphans-lost']);
  await expect.poll(() => dataOf(at, 'log')).toEqual({ gone: 'log: lost' });
});

test('an event that was filed but not yet recorded at a crash is filed once, though its trigger has changed', async () => {
  const at = 'unrecorded';
  const names = ['made', 'went'];
  await cluster.apply(configMap('log', { namespace: at, data: { made: 'log:', went: 'log:' } }));
  await cluster.applyAll([logging('made', at, ['CREATE']), logging('went', at, ['DELETE']), trigger(at, 'old')]);
  await expect.poll(() => dataOf(at, 'log')).toMatchObject({ made: 'log: old' });
  const thaw = await freezeProgress(names, 'old');

  await cluster.apply(trigger(at, 'new'));
  await cluster.delete(trigger(at, 'old'));
  await expect.poll(async () => (await requests()).filter(({ status }) => !status)).toHaveLength(2);
  await kill();
  await cluster.apply(trigger(at, 'new', 'edited'));
  await thaw();
  await start();
  for (const name of names) await settled(name);

  const last = await cluster.apply(trigger(at, 'last'));
  await expect.poll(() => dataOf(at, 'log')).toMatchObject({ made: expect.stringContaining('last') });
  await cluster.delete(last);
  await expect.poll(() => dataOf(at, 'log')).toMatchObject({ went: expect.stringContaining('last') });
  for (const name of names) await settled(name);
  const logs = Object.values(await dataOf(at, 'log')).map((log) => log.split(' ').slice(1).sort());
  expect(logs).toEqual([
    ['last', 'new', 'old'],
    ['last', 'old'],
  ]);
  const { nodes } = await kygraph.field('{ updateRequests(filter: { includeDeleted: true }) { nodes { policyKey } } }');
  expect(
    nodes
      .map(({ policyKey }) => policyKey)
      .filter((key) => names.includes(key))
      .sort(),
  ).toEqual(['made', 'made', 'went', 'went']);
});

test('a policy that is made again answers for the output of the one before, and for its unrecorded work', async () => {
  const at = 'heir';
  const heir = () => copying('heir', at, { synchronize: true });
  await cluster.applyAll([heir(), copying('steady', at, { synchronize: true })]);
  await cluster.applyAll([trigger(at, 'stays'), trigger(at, 'goes')]);
  for (const name of ['heir', 'steady']) await afterMarker(name, at);
  const thaw = await freezeProgress(['heir', 'steady'], 'goes');
  await cluster.apply(trigger(at, 'unrecorded'));
  await expect.poll(async () => (await requests()).filter(({ status }) => !status)).toHaveLength(2);
  await kill();
  await thaw();
  await cluster.delete(trigger(at, 'goes'));
  await cluster.delete(heir());
  await cluster.apply(heir());
  await start();
  await expect.poll(() => dataOf(at, 'heir-goes')).toBeUndefined();
  await expect.poll(() => dataOf(at, 'steady-unrecorded')).toBeDefined();
  expect(await dataOf(at, 'heir-stays')).toBeDefined();
  await expect.poll(() => dataOf(at, 'heir-unrecorded')).toBeDefined();
  await cluster.delete(heir());
  await expect.poll(() => dataOf(at, 'heir-stays')).toBeUndefined();
});

test.for((process.env.SEEDS ?? '1').split(',').map(Number))(
  'killed at random moments, it ends with the right output and harms nothing else (seed %i)',
  { timeout: 300_000 },
  async (seed) => {
    const { below, pick } = seeded(seed);
    const at = `chaos-${seed}`;
    const place = (name, data) => configMap(name, { namespace: at, data });
    const makers = {
      data: (edition) => copying('data', at, { edition, synchronize: true, generateExisting: true }),
      cel: (edition) => celCopying('cel', at, { edition }),
    };
    const editions = { data: '1', cel: '1' };
    const triggers = new Map();
    const [born, unwanted] = [new Set(), new Set()];
    let source = 'a';

    await retireAll();
    // Two stand where output would go, and one wears a policy's labels.
    const lookalike = {
      'app.kubernetes.io/managed-by': 'kyverno',
      'generate.kyverno.io/policy-name': 'cel',
      'generate.kyverno.io/trigger-uid': 'none',
    };
    const bystanders = await cluster.applyAll([
      place('data-t0', { mine: 'yes' }),
      place('cel-t1', { mine: 'yes' }),
      configMap('lookalike', { namespace: at, labels: lookalike }),
    ]);
    const isBystander = (name) => bystanders.some(({ metadata }) => metadata.name === name);
    await cluster.applyAll([place('source', { value: source }), place('log', { born: 'log:' })]);
    await cluster.applyAll([
      ...Object.values(makers).map((make) => make('1')),
      copying('clone', at, { synchronize: true, clone: { namespace: at, name: 'source' } }),
      copying('once', at, { rule: { match: triggersIn(at) } }),
      logging('born', at, ['CREATE']),
    ]);

    const put = async (name, state) => {
      triggers.set(name, state);
      await cluster.apply(trigger(at, name, state.value, state.picked));
    };
    const create = async () => {
      const name = `t${born.size}`;
      born.add(name);
      await put(name, { value: 'a', picked: 'yes' });
    };
    const some = (act) => () => triggers.size > 0 && act(pick([...triggers.keys()]));
    const outputOf = (name) => `${pick(['data', 'cel', 'clone'])}-${name}`;
    const changes = [
      create,
      create,
      some((name) => put(name, { ...triggers.get(name), value: `v${below(100)}` })),
      some((name) => put(name, { ...triggers.get(name), picked: pick(['yes', 'no']), wavered: true })),
      some(async (name) => triggers.delete(name) && cluster.delete(trigger(at, name))),
      () => cluster.patch(place('source'), { data: { value: (source = `s${below(100)}`) } }),
      async () => {
        const name = pick(['data', 'cel']);
        const before = editions[name];
        editions[name] = before && below(3) === 0 ? undefined : `e${below(100)}`;
        await (editions[name] ? cluster.apply(makers[name](editions[name])) : cluster.delete(makers[name]()));
      },
      some(async (name) => {
        const output = place(outputOf(name));
        if (isBystander(output.metadata.name)) return;
        await (below(2) ? cluster.delete(output) : cluster.patch(output, { data: { value: 'drift' } })).catch(
          unlessMissing,
        );
      }),
      some(async (name) => {
        if (await cluster.delete(place(`once-${name}`)).catch(unlessMissing)) unwanted.add(name);
      }),
    ];

    for (let life = 0; life < 5; life++) {
      await expect.poll(async () => (await kygraph.field(ops.ServiceDocument)).leader).toBe(true);
      for (let count = 6 + below(14); count > 0; count--) {
        await pick(changes)();
        await delay(below(60));
      }
      await kill();
      for (let count = below(8); count > 0; count--) await pick(changes)();
      await start({ waitUntilReady: false });
    }

    const picked = [...triggers].filter(([, state]) => state.picked === 'yes');
    const expected = picked.flatMap(([name, { value }]) => [
      ...Object.entries(editions).flatMap(([generatedBy, edition]) =>
        edition ? [[`${generatedBy}-${name}`, { value, edition }]] : [],
      ),
      [`clone-${name}`, { value: source }],
    ]);
    const synchronised = async () =>
      (await mapsIn(at))
        .map(({ metadata, data }) => [metadata.name, data])
        .filter(([name]) => /^(data|cel|clone)-/.test(name));
    const made = (pairs) => Object.fromEntries(pairs.filter(([name]) => !isBystander(name)));
    await expect.poll(async () => made(await synchronised()), { timeout: 60_000 }).toEqual(made(expected));
    for (const name of ['once', 'born']) await settled(name);

    const steady = picked.filter(([, { wavered }]) => !wavered).map(([name]) => name);
    const logged = (await dataOf(at, 'log')).born.split(' ').slice(1);
    expect(logged).toEqual(expect.arrayContaining(steady));
    expect(logged).toEqual([...new Set(logged)]);
    for (const name of new Set([...steady, ...unwanted]))
      expect([name, await cluster.exists(place(`once-${name}`))]).toEqual([name, !unwanted.has(name)]);
    expect(await Promise.all(bystanders.map(cluster.get))).toEqual(bystanders);
    for (const [name, { value }] of triggers) expect(await dataOf(at, name)).toEqual({ value });
  },
);

test("removing Kyverno's CRDs, which deletes each policy, deletes no output", async () => {
  const at = 'uninstall';
  const { metadata } = await cluster.apply(celCopying('lasting', at));
  await afterMarker('lasting', at);
  const before = await mapsIn(at);
  await cluster.admin.delete(
    '/apis/apiextensions.k8s.io/v1/customresourcedefinitions/generatingpolicies.policies.kyverno.io',
  );
  await expect.poll(async () => JSON.stringify(await mapsIn('kyverno'))).not.toContain(metadata.uid);
  await expect.poll(requests).toEqual([]);
  expect(await mapsIn(at)).toEqual(before);
});
