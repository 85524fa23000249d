import { beforeAll, describe, expect, test, vi } from 'vitest';
import { celGenerating, filed, generating, reference } from '../../support/background.js';
import { inParallel } from '../../support/cluster.js';
import { useKygraph } from '../../support/fixture.js';
import { startKygraph } from '../../support/kygraph.js';
import { answerJson } from '../../support/loopback.js';
import { configMap, hashing, lease, namespace, pod, request, rule } from '../../support/objects.js';
import * as ops from '../../support/operations.generated.js';
import { status } from '../../support/proxy.js';
import { ephemeralReport, report, reportCrds, result } from '../../support/reports.js';

const ACCOUNT = 'system:serviceaccount:kyverno:kyverno-background-controller';
const shop = namespace('shop');
const pending = (name, policy, options = {}) => filed(name, 'generate', policy, [shop], options);
const failing = (name, policy, message) => pending(name, policy, { status: { retryCount: 2, message } });
const stateless = (name, policy) => ({ ...pending(name, policy), status: undefined });
const noClaims = (within) =>
  `rule r failed: persistentvolumeclaims is forbidden: User "${ACCOUNT}" cannot create resource "persistentvolumeclaims" in API group "" in the namespace "${within}"`;

const world = useKygraph({
  proxied: true,
  flags: () => ['--auth', 'token'],
  objects: [
    ...reportCrds(),
    hashing('maps', 'ConfigMap'),
    shop,
    ...['claims', 'copies', 'bulk'].map((name) => generating(name)),
    configMap('kyverno', { namespace: 'kyverno', data: { updateRequestThreshold: '12' } }),
    ...['a', 'b', 'c'].map((within) => failing(`ur-claim-${within}`, 'claims', noClaims(within))),
    ...['a', 'b'].map((name) => stateless(`ur-unset-${name}`, 'claims')),
    failing(
      'ur-source',
      'copies',
      'rule r failed: source resource v1/Secret/shop/pull not found: secrets "pull" not found',
    ),
    failing('ur-denied', 'copies', 'rule r failed: admission webhook "quota.example" denied the request: no'),
    failing('ur-trigger', 'copies', 'the trigger Namespace old was not found'),
    pending('ur-orphan', 'retired'),
    pending('ur-waiting', 'copies'),
  ],
});
const clients = {};
const users = {};
const onRequests = (verbs, resources = ['updaterequests', 'updaterequests/status']) => [
  rule(verbs, resources, 'kyverno.io'),
];

beforeAll(async () => {
  const { cluster, kygraph } = world;
  const rights = { oncall: ['list', 'patch', 'delete'], reader: ['list'], blind: ['delete'], leaver: ['list'] };
  for (const [name, verbs] of Object.entries(rights)) {
    users[name] = await cluster.user(name);
    await cluster.grant(users[name], onRequests(verbs), 'kyverno');
    clients[name] = kygraph.as(users[name].token);
  }
  clients.admin = kygraph.as(cluster.plane.token);
});

const summary = (client = clients.oncall) => client.field(ops.BacklogSummaryDocument);
const page = (filter, more = {}) => clients.oncall.field(ops.BacklogPageDocument, { filter, ...more });
const names = async (filter) => (await page(filter)).nodes.map(({ name }) => name).sort();
const preview = async (action, filter, more = {}, client = clients.oncall) =>
  (await client.field(ops.BacklogPreviewDocument, { input: { action, filter, ...more } })).run;
const start = (id, more = {}, client = clients.oncall) =>
  client.field(ops.BacklogStartDocument, { input: { id, ratePerSecond: 1000, ...more } });

/** Everything that the subscription sends, once it has ended. */
async function progress(id, client = clients.oncall, transport = 'ws') {
  const seen = [];
  const operation = { query: String(ops.BacklogProgressDocument), variables: { id } };
  for await (const { data } of client.transports[transport].iterate(operation)) seen.push(data.bulkRunProgress);
  return seen;
}

async function carryOut({ id }, client = clients.oncall) {
  expect((await start(id, { reason: 'clearing up' }, client)).error).toBeNull();
  return (await progress(id, client)).at(-1);
}

/** Files requests of the policy `bulk`, and waits until they are its only ones. */
async function fileBulk(prefix, count, make = pending) {
  await inParallel(count, (index) => world.cluster.apply(make(`${prefix}-${index}`, 'bulk')));
  await expect.poll(async () => (await page({ policyKeys: ['bulk'] })).totalCount).toBe(count);
  return { policyKeys: ['bulk'] };
}

describe('the summary', () => {
  test('counts by policy, type, state and cause, and names the permission that is missing', async () => {
    const found = await summary();
    expect(found).toMatchObject({
      synced: true,
      total: 10,
      policyCount: 3,
      causeCount: 7,
      byPolicy: [
        { policyKey: 'claims', count: 5 },
        { policyKey: 'copies', count: 4 },
        { policyKey: 'retired', count: 1 },
      ],
      byType: [{ type: 'GENERATE', count: 10 }],
      byState: [
        { state: 'PENDING', count: 8 },
        { state: 'UNSET', count: 2 },
      ],
      oldestCreatedAt: (await page({})).nodes[0].createdAt,
    });
    expect(found.byCause.map(({ cause, count, example }) => [cause.type, count, example.name])).toEqual([
      ['MISSING_PERMISSION', 3, 'ur-claim-a'],
      ['NO_STATUS', 2, 'ur-unset-a'],
      ['ADMISSION_DENIED', 1, 'ur-denied'],
      ['MISSING_POLICY', 1, 'ur-orphan'],
      ['MISSING_SOURCE', 1, 'ur-source'],
      ['MISSING_TRIGGER', 1, 'ur-trigger'],
      ['WAITING', 1, 'ur-waiting'],
    ]);
    expect(found.byCause[0]).toMatchObject({
      policyKeys: ['claims'],
      cause: { permission: { account: ACCOUNT, verb: 'create', resource: 'persistentvolumeclaims' } },
    });
    expect(found.history.length).toBeGreaterThan(25);
    expect(found.history.at(-1)).toMatchObject({ total: 10, estimated: false });
  });

  test('warns as the threshold nears, and shows growth while the writer is dead', async () => {
    const { cluster } = world;
    expect((await summary()).threshold).toMatchObject({ limit: 12, assumed: false, remaining: 2, level: 'NEAR' });
    await cluster.apply(lease('kyverno-background-controller'));
    await expect.poll(async () => (await summary()).writer).toBe('KYVERNO');
    await cluster.delete(lease('kyverno-background-controller'));
    const filter = await fileBulk('ur-growing', 6);
    await expect.poll(summary).toMatchObject({
      writer: 'NONE',
      growthPerMinute: expect.toSatisfy((growth) => growth > 0),
      threshold: { remaining: -4, level: 'REACHED', reachedAt: null },
    });
    expect((await summary()).byPolicy[0]).toEqual({ policyKey: 'bulk', count: 6 });
    await carryOut(await preview('CANCEL', filter));
    await expect.poll(async () => (await summary()).total).toBe(10);
  });

  test('is empty for whoever may not list requests', async () => {
    const found = await summary(clients.blind);
    expect(found).toMatchObject({ total: 0, oldestCreatedAt: null, growthPerMinute: 0, byPolicy: [], byCause: [] });
    expect(found.threshold).toMatchObject({ limit: 1000, assumed: true });
    expect(found.history.filter(({ total }) => total > 0)).toEqual([]);
    expect(await summary(clients.reader)).toMatchObject({ total: 10, viewerCanRequeue: false, viewerCanCancel: false });
    expect(await summary()).toMatchObject({ viewerCanRequeue: true, viewerCanCancel: true });
  });

  test('lists and subscriptions select by cause and age, and follow a policy that comes back', async () => {
    const { key } = (await summary()).byCause[0].cause;
    expect(await names({ causeKeys: [key] })).toEqual(['ur-claim-a', 'ur-claim-b', 'ur-claim-c']);
    expect(await names({ causeTypes: ['MISSING_SOURCE', 'WAITING'], minAgeSeconds: 0 })).toEqual([
      'ur-source',
      'ur-waiting',
    ]);
    expect(await page({ minAgeSeconds: 3600 })).toMatchObject({ totalCount: 0, nodes: [] });
    expect(await clients.oncall.errorCode(ops.BacklogPageDocument, { filter: { minAgeSeconds: -1 } })).toBe(
      'BAD_USER_INPUT',
    );

    const feed = clients.admin.subscribe(ops.RequestEventsDocument, { filter: { causeTypes: ['MISSING_POLICY'] } });
    await expect.poll(feed.names).toEqual(['ur-orphan']);
    const restored = await world.cluster.apply(generating('retired'));
    await expect.poll(feed.names).toEqual([]);
    await world.cluster.delete(restored);
    await expect.poll(feed.names).toEqual(['ur-orphan']);
    expect(feed.violations).toEqual([]);
    feed.close();
  });
});

describe('a bulk run', () => {
  test('purges by age, policy and state, and touches only what was previewed and still matches', async () => {
    const { cluster, kygraph } = world;
    const ofPolicy = await fileBulk('ur-purge', 6, stateless);
    const run = await preview('CANCEL', { ...ofPolicy, states: ['UNSET'], createdBefore: '2999-01-01T00:00:00Z' });
    expect(run).toMatchObject({ state: 'PREVIEWED', total: 6, done: 0, byPolicy: [{ policyKey: 'bulk', count: 6 }] });
    expect((await preview('CANCEL', { ...ofPolicy, minAgeSeconds: 3600 })).total).toBe(0);
    expect(await preview('CANCEL', ofPolicy, { limit: 2 })).toMatchObject({ matched: 6, total: 2 });

    await cluster.delete(request('ur-purge-0'));
    await cluster.apply(stateless('ur-purge-0', 'bulk'));
    await cluster.patch(request('ur-purge-1'), { status: { state: 'Pending' } }, 'status');
    await cluster.apply(stateless('ur-purge-late', 'bulk'));
    await expect.poll(() => names(ofPolicy)).toContain('ur-purge-late');

    expect(await carryOut(run)).toMatchObject({ state: 'COMPLETED', changed: 4, skipped: 2, failed: 0 });
    await expect.poll(() => names(ofPolicy)).toEqual(['ur-purge-0', 'ur-purge-1', 'ur-purge-late']);
    expect((await start(run.id)).error.code).toBe('INVALID_STATE');
    const logged = () => kygraph.logs().find((line) => line.run === run.id && line.state);
    await expect.poll(logged).toMatchObject({ user: users.oncall.name, reason: 'clearing up', changed: 4 });
    expect(logged().targets).toContainEqual({ target: 'updaterequests ur-purge-2', outcome: 'ACCEPTED' });
    await carryOut(await preview('CANCEL', ofPolicy));
  });

  test('requeues what has no status, and holds back what would delete downstream', async () => {
    const filter = { causeTypes: ['NO_STATUS', 'MISSING_POLICY'] };
    expect(await preview('REQUEUE', filter, { allowDownstreamDeletion: true })).toMatchObject({
      withheld: 0,
      total: 3,
    });
    const run = await preview('REQUEUE', filter);
    expect(run).toMatchObject({ matched: 3, withheld: 1, total: 2 });
    expect(await carryOut(run)).toMatchObject({ state: 'COMPLETED', changed: 2 });
    expect((await world.cluster.get(request('ur-unset-a'))).status.state).toBe('Pending');
    expect((await world.cluster.get(request('ur-orphan'))).metadata.annotations).toBeUndefined();
  });

  test('does not requeue a request whose policy went after the preview', async () => {
    const run = await preview('REQUEUE', { policyKeys: ['copies'] });
    await world.cluster.delete(generating('copies'));
    const { changed, failures } = await carryOut(run);
    expect([changed, ...failures.map(({ error }) => error.code)]).toEqual([
      0,
      ...Array(4).fill('WOULD_DELETE_DOWNSTREAM'),
    ]);
  });

  test("can be cancelled, is the caller's alone, and is the caller's only one", async () => {
    const filter = await fileBulk('ur-slow', 40);
    const [run, second] = [await preview('CANCEL', filter), await preview('CANCEL', filter)];
    const { admin, oncall } = clients;
    expect(await start(run.id, {}, admin)).toEqual({ run: null, error: { code: 'NOT_FOUND' } });
    expect(await admin.field(ops.BacklogRunDocument, { id: run.id })).toBeNull();
    expect(await progress(run.id, admin)).toEqual([]);

    const watching = progress(run.id, oncall, 'sse');
    await start(run.id, { ratePerSecond: 1 });
    expect((await start(second.id)).error.code).toBe('INVALID_STATE');
    expect((await admin.field(ops.BacklogCancelDocument, { input: { id: run.id } })).error.code).toBe('NOT_FOUND');
    await expect.poll(async () => (await oncall.field(ops.BacklogRunDocument, { id: run.id })).done).toBeGreaterThan(0);
    const stopped = (await oncall.field(ops.BacklogCancelDocument, { input: { id: run.id } })).run;
    expect(stopped.state).toBe('CANCELLED');
    expect((await watching).at(-1)).toEqual(stopped);
    const { items } = await world.cluster.admin.get('/apis/kyverno.io/v2/namespaces/kyverno/updaterequests');
    expect(items.filter(({ spec }) => spec.policy === 'bulk')).toHaveLength(40 - stopped.changed);
    expect(await carryOut(second)).toMatchObject({ changed: 40 - stopped.changed, skipped: stopped.changed });
  });

  test("writes with the caller's rights, and gives up when they are gone", async () => {
    const { cluster } = world;
    const filter = await fileBulk('ur-kept', 40);
    const binding = await cluster.grant(users.leaver, onRequests(['delete']), 'kyverno');
    const resourceAttributes = {
      verb: 'delete',
      group: 'kyverno.io',
      resource: 'updaterequests',
      namespace: 'kyverno',
    };
    const review = () => cluster.admin.review('SubjectAccessReview', { user: users.leaver.name, resourceAttributes });
    await expect.poll(review).toMatchObject({ allowed: true });
    const run = await preview('CANCEL', filter, {}, clients.leaver);
    await cluster.delete(binding);
    await expect.poll(review).toMatchObject({ allowed: false });
    const ended = await carryOut(run, clients.leaver);
    expect(ended).toMatchObject({ state: 'FAILED', changed: 0, error: { code: 'FORBIDDEN' } });
    expect(ended.failed).toBeLessThan(40);
    expect(await carryOut(await preview('CANCEL', filter))).toMatchObject({ changed: 40 });
  });

  test('waits and tries again when the API server throttles it', async () => {
    const filter = await fileBulk('ur-throttled', 3);
    const throttle = (response) => answerJson(response, 429, status(429));
    const fault = world.proxy.inject(({ method }) => method === 'DELETE', throttle, 2);
    expect(await carryOut(await preview('CANCEL', filter))).toMatchObject({ changed: 3, failed: 0 });
    expect(fault.hits).toBe(2);
  });

  test('changes nothing while the cache that it checks each request against is stale', async () => {
    const filter = await fileBulk('ur-unseen', 3);
    const run = await preview('CANCEL', filter);
    const isWatch = ({ watch, path }) => watch && path.endsWith('/updaterequests');
    const state = async () => (await clients.admin.loop('controller/update-request')).cache.state;
    world.proxy.inject(isWatch, (response) => answerJson(response, 503, status(503)));
    for (const { response } of world.proxy.watches('/updaterequests')) response.destroy();
    await expect.poll(state).toBe('STALE');
    const { changed, failures } = await carryOut(run);
    expect([changed, ...failures.map(({ error }) => error.code)]).toEqual([0, ...Array(3).fill('UNAVAILABLE')]);
    world.proxy.restore();
    await expect.poll(state).toBe('SYNCED');
    expect(await carryOut(await preview('CANCEL', filter))).toMatchObject({ changed: 3 });
  });

  test('refuses a caller without the right, and bad input', async () => {
    const code = (client, input) =>
      client.errorCode(ops.BacklogPreviewDocument, { input: { action: 'CANCEL', filter: {}, ...input } });
    expect(await code(clients.reader)).toBe('FORBIDDEN');
    expect(await code(clients.blind, { action: 'REQUEUE' })).toBe('FORBIDDEN');
    expect(await code(clients.blind)).toBe('FORBIDDEN');
    expect(await code(clients.oncall, { limit: 0 })).toBe('BAD_USER_INPUT');
    expect(await code(clients.oncall, { filter: { includeDeleted: true } })).toBe('BAD_USER_INPUT');
    const input = { id: 'any', ratePerSecond: 0 };
    expect(await clients.oncall.errorCode(ops.BacklogStartDocument, { input })).toBe('BAD_USER_INPUT');
  });
});

test('synchronising again and again leaves the output in place, and a loop shows in the summary and the history', async () => {
  const { cluster } = world;
  const policy = celGenerating('looping');
  policy.spec.evaluation = { synchronize: { enabled: true } };
  const [trigger] = await cluster.applyAll([namespace('looping'), policy]);
  const output = configMap('looping', { namespace: 'looping' });
  const history = { policyKeys: ['looping'], includeDeleted: true };
  const round = async (name, entry) => {
    await cluster.apply(filed(name, 'cel-generate', 'looping', [trigger], { entry }));
    await expect.poll(() => cluster.exists(request(name))).toBe(false);
  };
  const writer = await startKygraph(cluster.kubeconfig, ['--reconcile', 'update-requests']);
  try {
    await round('ur-first', {});
    const { uid } = (await cluster.get(output)).metadata;
    for (let count = 0; count < 5; count++) await round(`ur-sync-${count}`, { synchronize: true });
    expect((await cluster.get(output)).metadata.uid).toBe(uid);
  } finally {
    await writer.stop();
  }
  const loop = async () => (await summary()).byCause.find(({ cause }) => cause.type === 'CREATE_DELETE_LOOP');
  await expect.poll(loop).toMatchObject({ count: 0, policyKeys: ['looping'], example: { name: 'ur-sync-4' } });
  expect((await page(history)).totalCount).toBe(6);
  expect(await names({ ...history, causeTypes: ['CREATE_DELETE_LOOP'] })).toEqual(['ur-sync-4']);
});

describe('staleReports', () => {
  const ask = (variables = {}, client = clients.admin) => client.field(ops.BacklogReportsDocument, variables);
  const reasons = ({ nodes }) => Object.fromEntries(nodes.map(({ report, reasons }) => [report.name, reasons.join()]));
  const inShop = { namespace: 'shop' };
  const PATIENCE = { timeout: 30_000 };
  const EIGHT_DAYS = 8 * 86_400;

  beforeAll(async () => {
    const { cluster } = world;
    const [fixed, steady, reborn, worker, elsewhere, home] = await cluster.applyAll([
      ...['fixed', 'steady', 'reborn'].map((name) => configMap(name, inShop)),
      pod('worker', 'shop'),
      configMap('elsewhere'),
      shop,
    ]);
    const hashOf = async ({ metadata: { uid } }) => (await clients.admin.field(ops.HashDocument, { uid }))?.hash;
    await vi.waitUntil(() => hashOf(elsewhere), PATIENCE);
    const before = await hashOf(fixed);
    await cluster.patch(fixed, { data: { team: 'web' } });
    await vi.waitUntil(async () => (await hashOf(fixed)) !== before, PATIENCE);
    await cluster.delete(reborn);
    await cluster.apply(configMap('reborn', inShop));
    const unmanaged = await cluster.patch(await cluster.apply(pod('unmanaged', 'shop')), {
      metadata: { managedFields: [{}] },
    });
    const perPolicy = [steady, reborn].map((subject) => ({ ...result(), resources: [reference(subject)] }));
    await cluster.applyAll([
      report('current', steady),
      report('eight-days', fixed, { results: [result(), result(EIGHT_DAYS)] }),
      report('changed', worker, { results: [result(600)], open: true }),
      report('replaced', reborn),
      report('undated', steady, { results: [{ policy: 'check' }] }),
      report('unmanaged', unmanaged),
      report('prying', elsewhere, inShop),
      report('cluster-wide', home, { results: [result(EIGHT_DAYS)], open: true }),
      { ...report('per-policy', steady, { results: perPolicy }), scope: undefined },
      ephemeralReport('same-hash', steady, await hashOf(steady)),
      ephemeralReport('old-hash', fixed, before),
      ephemeralReport('unhashed', worker, before),
    ]);
    // A reading is remembered for 15 s, and the scan for findings may have just taken one.
    await vi.waitUntil(async () => (await ask()).examinedCount === 12, { ...PATIENCE, interval: 500 });
  });

  test('watches no report', () => {
    const reads = world.proxy.requests.filter(({ path }) => path.endsWith('reports'));
    // The TTL controller follows every type, but only what carries its label.
    expect(reads.filter(({ query, watch }) => watch && !query.has('labelSelector'))).toEqual([]);
  });

  test('flags what is older than a change or a scan, gone, or hashed otherwise, and says when it cannot tell', async () => {
    const found = await ask();
    expect(found).toMatchObject({ synced: true, problems: [], examinedCount: 12, totalCount: 10 });
    expect(reasons(found)).toEqual({
      'cluster-wide': 'RESOURCE_CHANGED,SCAN_OVERDUE',
      'eight-days': 'RESOURCE_CHANGED,SCAN_OVERDUE',
      changed: 'RESOURCE_CHANGED',
      replaced: 'RESOURCE_GONE',
      'per-policy': 'RESOURCE_GONE',
      'old-hash': 'HASH_DIFFERS',
      prying: 'CANNOT_TELL',
      undated: 'CANNOT_TELL',
      unmanaged: 'CANNOT_TELL',
      unhashed: 'CANNOT_TELL',
    });
    expect(await clients.admin.all(ops.BacklogReportsDocument, { first: 2 })).toEqual(found.nodes);
    const overdue = await ask({
      scanIntervalSeconds: 500,
      filter: { namespaces: ['shop'], reasons: ['SCAN_OVERDUE'] },
    });
    expect(Object.keys(reasons(overdue))).toEqual(['changed', 'eight-days']);
  });

  test('shows a tenant its own reports, and nothing of a resource that it may not list', async () => {
    const user = await world.cluster.user('tenant');
    await world.cluster.grant(
      user,
      [rule(['list'], ['policyreports'], 'wgpolicyk8s.io'), rule(['list'], ['configmaps'])],
      'shop',
    );
    const found = await ask({}, world.kygraph.as(user.token));
    expect(found.examinedCount).toBe(7);
    expect(Object.keys(reasons(found))).toEqual([
      'eight-days',
      'per-policy',
      'prying',
      'replaced',
      'undated',
      'unmanaged',
    ]);
    expect(found.nodes[2]).toMatchObject({
      reasons: ['CANNOT_TELL'],
      changedAt: null,
      explanation: expect.stringContaining('in another namespace'),
    });
    expect(found.nodes[5].explanation).toContain('may not list pods');
    expect(await ask({ filter: { namespaces: ['shop'] } }, clients.reader)).toMatchObject({
      examinedCount: 0,
      nodes: [],
    });
  });

  test('names what it could not read, and does not take it for gone', async () => {
    await world.cluster.apply(report('unread', pod('any')));
    const refuse = (response) => answerJson(response, 403, status(403));
    world.proxy.inject(({ path }) => /default\/(pods|ephemeralreports)$/.test(path), refuse);
    const found = await ask({ filter: { namespaces: ['default'] } });
    expect(found).toMatchObject({
      synced: false,
      problems: [{ code: 'SERVICE_FORBIDDEN', message: expect.stringContaining('list ephemeralreports') }],
      nodes: [{ reasons: ['CANNOT_TELL'], explanation: 'kygraph may not list pods in namespace default.' }],
    });
  });
});
