import { describe, expect, onTestFinished, test } from 'vitest';
import { apiPathOf } from '../../../src/controllers/global-context/definition.js';
import { inParallel } from '../../support/cluster.js';
import { useKygraph } from '../../support/fixture.js';
import { startInProcess } from '../../support/in-process.js';
import { answerJson } from '../../support/loopback.js';
import { configMap, entry, expiring, hashing, request, rule, TTL } from '../../support/objects.js';
import * as ops from '../../support/operations.generated.js';
import { status } from '../../support/proxy.js';

const world = useKygraph({
  proxied: true,
  flags: () => ['--auth', 'token', '--log-level', 'debug'],
  objects: [
    hashing('maps', 'ConfigMap'),
    expiring('mine', '1h', { namespace: 'mine', data: { key: 'OBJECT-CONTENT' } }),
    request('ur-1', { policy: 'maps' }),
    entry('narrow', { kubernetesResource: { version: 'v1', resource: 'configmaps', namespace: 'mine' } }),
    entry('wide', { kubernetesResource: { version: 'v1', resource: 'configmaps' } }),
    entry('called', { apiCall: { urlPath: '/version' } }),
  ],
});
const tokens = [];
const reviews = (proxy = world.proxy) =>
  proxy.requests.filter(({ path }) => path.endsWith('/subjectaccessreviews')).length;
const READ_MAPS = [rule(['list', 'watch'], ['configmaps'])];

/** A new user with these rules, by namespace; the empty name is the whole cluster. */
async function userWith(rulesByNamespace, kygraph = world.kygraph) {
  const user = await world.cluster.user(`user-${crypto.randomUUID()}`);
  tokens.push(user.token);
  const bindings = [];
  for (const [namespace, rules] of Object.entries(rulesByNamespace))
    bindings.push(await world.cluster.grant(user, rules, namespace || undefined));
  return { ...user, ...kygraph.as(user.token), bindings };
}

test('a token that the cluster does not know is turned away on every transport', async () => {
  const stranger = world.kygraph.as('not-a-token');
  expect(await stranger.send(ops.ServiceDocument)).toMatchObject({
    status: 401,
    errors: [{ extensions: { code: 'UNAUTHENTICATED' } }],
  });
  for (const client of [stranger, world.kygraph]) {
    const feed = client.subscribe(ops.StatusEventsDocument);
    await expect.poll(() => feed.errors[0]?.code).toBe(4403);
  }
});

test("an entry's data needs a right over its whole source", async () => {
  const user = await userWith({ '': [rule(['list'], ['globalcontextentries'], 'kyverno.io')], mine: READ_MAPS });
  const readable = async ({ all }) =>
    (await all(ops.EntryListDocument)).filter((node) => node.viewerCanReadData).map(({ name }) => name);
  expect(await readable(user)).toEqual(['narrow']);
  expect((await user.field(ops.EntryDocument, { name: 'narrow' })).data.value).toHaveLength(1);
  for (const name of ['wide', 'called']) {
    expect(await user.send(ops.EntryDocument, { name })).toMatchObject({
      data: { globalContextEntry: { data: null } },
      errors: [{ extensions: { code: 'FORBIDDEN' } }],
    });
  }
  expect(
    await readable(
      await userWith({
        '': [rule(['list'], ['globalcontextentries'], 'kyverno.io'), rule(['get'], ['contextdata'], 'kygraph.dev')],
      }),
    ),
  ).toEqual(['called']);
});

test("an API call's data needs the right to read its path, as the API server would judge that", async () => {
  const { cluster, kygraph } = world;
  const paths = {
    own: '/api/v1/namespaces/mine/configmaps',
    one: '/api/v1/namespaces/mine/configmaps/mine',
    others: '/api/v1/configmaps',
    climbing: '/api/v1/namespaces/mine/configmaps/../secrets',
    encoded: '/api/v1/namespaces/mine%2Fsecrets',
    metrics: '/metrics',
    discovery: '/apis/apps/v1',
  };
  const projections = [{ name: 'kind', jmesPath: 'kind' }];
  const entries = await cluster.applyAll(
    Object.entries(paths).map(([name, urlPath]) => entry(name, { apiCall: { urlPath }, projections })),
  );
  onTestFinished(() => Promise.all(entries.map(cluster.delete)));
  const user = await userWith({
    '': [rule(['list'], ['globalcontextentries'], 'kyverno.io'), rule(['get'], ['contextdata'], 'kygraph.dev')],
    mine: READ_MAPS,
  });
  const direct = cluster.clientFor(user);
  const ask = (client, name) =>
    client.send(`{ globalContextEntry(name: "${name}") { viewerCanReadData data { value(projection: "kind") } } }`);
  await expect
    .poll(async () => (await ask(kygraph.as(cluster.plane.token), 'discovery')).data.globalContextEntry?.data)
    .toBeTruthy();
  const readable = [];
  for (const [name, path] of Object.entries(paths)) {
    const { data, errors } = await ask(user, name);
    const mayRead = await direct.get(apiPathOf(path).pathname).then(Boolean, () => false);
    expect([name, data.globalContextEntry.viewerCanReadData, errors?.[0].extensions.code]).toEqual([
      name,
      mayRead,
      mayRead ? undefined : 'FORBIDDEN',
    ]);
    if (mayRead) readable.push(name);
  }
  expect(readable).toEqual(['own', 'discovery']);
});

test("a right to kygraph's view of update requests does not open an entry that holds them whole", async () => {
  const { cluster } = world;
  const whole = await cluster.apply(
    entry('whole', { kubernetesResource: { group: 'kyverno.io', version: 'v2', resource: 'updaterequests' } }),
  );
  onTestFinished(() => cluster.delete(whole));
  const user = await userWith({ '': [rule(['list'], ['updaterequests', 'globalcontextentries'], 'kygraph.dev')] });
  expect(await user.field(ops.RequestDocument, { name: 'ur-1' })).toMatchObject({ name: 'ur-1' });
  await expect
    .poll(async () => (await user.send(ops.EntryDocument, { name: 'whole' })).errors?.[0].extensions.code)
    .toBe('FORBIDDEN');
});

test('a subscription needs watch as well as list', async () => {
  const user = await userWith({ mine: [rule(['list'], ['configmaps'])] });
  expect((await user.field(ops.HashListDocument)).totalCount).toBe(1);
  const feed = user.subscribe(ops.HashEventsDocument);
  await expect.poll(() => feed.synced).toBe(true);
  expect(feed.names()).toEqual([]);
  feed.close();
});

test('stopping is a right of its own, which can name a loop, and only its holders see who stopped and why', async () => {
  const operator = await userWith({
    '': [{ ...rule(['stop'], ['controlloops'], 'kygraph.dev'), resourceNames: ['ttl/pods'] }],
  });
  const { results } = await operator.field(ops.StopLoopsDocument, {
    input: { ids: ['ttl/pods', 'ttl/secrets'], reason: 'an incident' },
  });
  expect(results).toMatchObject([
    {
      outcome: 'ACCEPTED',
      node: {
        viewerCanStop: true,
        viewerCanRequeue: false,
        stop: { requestedBy: operator.name, reason: 'an incident' },
      },
    },
    { error: { code: 'FORBIDDEN' }, node: { viewerCanStop: false } },
  ]);
  expect((await (await userWith({})).loop('ttl/pods')).stop).toMatchObject({ requestedBy: null, reason: null });
  await expect
    .poll(() => world.kygraph.logs().filter(({ msg, user }) => msg === 'audit' && user === operator.name))
    .toMatchObject([
      {
        mutation: 'stopControlLoops',
        reason: 'an incident',
        dryRun: false,
        targets: [
          { target: 'ttl/pods', outcome: 'ACCEPTED' },
          { target: 'ttl/secrets', outcome: 'REJECTED', code: 'FORBIDDEN' },
        ],
      },
    ]);
});

test("a write is sent with the caller's token, so seeing is not enough", async () => {
  const { cluster, proxy } = world;
  const reader = await userWith({ mine: READ_MAPS });
  const [{ id }] = await reader.all(ops.ExpiryListDocument);
  for (const dryRun of [true, false]) {
    expect(await reader.mutate(ops.CancelExpiriesDocument, { ids: [id], dryRun })).toMatchObject({
      error: { code: 'FORBIDDEN' },
      node: { id },
    });
  }
  expect(proxy.requests.findLast(({ method }) => method === 'PATCH').headers.authorization).toBe(
    `Bearer ${reader.token}`,
  );
  expect((await cluster.get(configMap('mine', { namespace: 'mine' }))).metadata.labels[TTL]).toBe('1h');
});

test.each(['updaterequests', 'updaterequests/status'])(
  'a requeue by someone who may patch only %s changes nothing',
  async (resource) => {
    const user = await userWith({
      kyverno: [rule(['list'], ['updaterequests'], 'kyverno.io'), rule(['patch'], [resource], 'kyverno.io')],
    });
    const before = await world.cluster.get(request('ur-1'));
    const { id, policy } = await user.field(ops.RequestDocument, { name: 'ur-1' });
    expect(policy, 'a policy that the caller may not list').toBeNull();
    expect((await user.mutate(ops.RequeueRequestsDocument, { ids: [id] })).error.code).toBe('FORBIDDEN');
    expect((await user.mutate(ops.CancelRequestsDocument, { ids: [id] })).error.code).toBe('FORBIDDEN');
    expect(await world.cluster.get(request('ur-1'))).toEqual(before);
  },
);

test.each(['subjectaccessreviews', 'tokenreviews'])(
  'when %s fail the answer is UNAVAILABLE, never an empty list',
  async (resource) => {
    const user = await userWith({ mine: READ_MAPS });
    const fault = world.proxy.inject(
      ({ path }) => path.endsWith(`/${resource}`),
      (response) => answerJson(response, 500, status(500)),
    );
    onTestFinished(fault.lift);
    const { data, errors } = await user.send(ops.HashListDocument);
    expect([data?.resourceHashes ?? null, errors[0].extensions.code]).toEqual([null, 'UNAVAILABLE']);
    fault.lift();
    await expect.poll(async () => (await user.send(ops.HashListDocument)).data?.resourceHashes?.totalCount).toBe(1);
  },
);

describe.concurrent.for(['ws', 'sse'])('over %s', (transport) => {
  test('a right that is revoked stops the data, and one that is granted starts it', async ({ expect }) => {
    const [lost, gained] = [`lost-${transport}`, `gained-${transport}`];
    await world.cluster.applyAll([lost, gained].map((name) => configMap(name, { namespace: name })));
    const user = await userWith({ [lost]: READ_MAPS });
    const feed = user.subscribe(ops.HashEventsDocument, {}, transport);
    await expect.poll(feed.names).toEqual([lost]);
    await world.cluster.delete(user.bindings[0]);
    await world.cluster.grant(user, READ_MAPS, gained);
    await expect.poll(feed.names, { timeout: 30_000 }).toEqual([gained]);
    await world.cluster.applyAll([
      configMap('secret', { namespace: lost }),
      configMap('marker', { namespace: gained }),
    ]);
    await expect.poll(feed.names).toEqual([gained, 'marker']);
    expect(feed.history('secret')).toEqual([]);
    feed.close();
  });

  test('a token that is revoked ends the subscription', async ({ expect }) => {
    const user = await userWith({ mine: READ_MAPS });
    const feed = user.subscribe(ops.HashEventsDocument, {}, transport);
    await expect.poll(feed.names).toEqual(['mine']);
    await world.cluster.delete(user.account);
    await expect.poll(() => feed.ended, { timeout: 30_000 }).toBe(true);
    expect(feed.errors).toMatchObject([{ extensions: { code: 'UNAUTHENTICATED' } }]);
  });
});

test("a tenant's query over 1,000 namespaces is reviewed once, and after that costs only what may have changed", async () => {
  const { cluster } = world;
  await inParallel(1000, (index) => cluster.apply(configMap('one', { namespace: `wide-${index}` })));
  const kygraph = await startInProcess(cluster, ['--auth', 'token']);
  onTestFinished(() => kygraph.stop());
  const tenant = await userWith({ 'wide-7': READ_MAPS }, kygraph);
  const filter = { names: ['one'] };
  const count = async (client) => (await client.field(ops.HashListDocument, { filter })).totalCount;
  const costOf = async (client, expected) => {
    const before = reviews(kygraph.proxy);
    expect(await Promise.all([count(client), count(client)])).toEqual([expected, expected]);
    return reviews(kygraph.proxy) - before;
  };
  await expect.poll(() => count(kygraph.as(cluster.plane.token))).toBe(1000);
  expect(await costOf(await userWith({ '': READ_MAPS }, kygraph), 1000)).toBe(1);
  await kygraph.skip(3);
  expect(await costOf(tenant, 1)).toBeLessThan(1020);
  expect(await costOf(tenant, 1)).toBeLessThanOrEqual(2);
  await kygraph.skip(16);
  expect(await costOf(tenant, 1)).toBeLessThanOrEqual(2);
  await cluster.grant(tenant, READ_MAPS, 'wide-8');
  await expect.poll(() => count(tenant)).toBe(2);

  // Skipped time counts as silence on a watch, so each of the four is given something to say.
  await userWith({ '': READ_MAPS, mine: READ_MAPS }, kygraph);

  // A ClusterRole bears only on the namespaces where it is bound to the tenant.
  const RBAC = 'rbac.authorization.k8s.io';
  const role = { apiVersion: `${RBAC}/v1`, kind: 'ClusterRole', metadata: { name: 'growing' }, rules: [] };
  await cluster.applyAll([
    role,
    {
      apiVersion: `${RBAC}/v1`,
      kind: 'RoleBinding',
      metadata: { name: 'growing', namespace: 'wide-9' },
      roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: 'growing' },
      subjects: [{ apiGroup: RBAC, kind: 'Group', name: 'system:serviceaccounts' }],
    },
  ]);
  await kygraph.skip(16);
  expect(await costOf(tenant, 2)).toBeLessThanOrEqual(4);
  await cluster.apply({ ...role, rules: READ_MAPS });
  await kygraph.skip(16);
  expect(await costOf(tenant, 3)).toBeLessThanOrEqual(4);
  await cluster.delete(role);
});

test('no token and no content reaches the log, at any level', () => {
  const { output, logs } = world.kygraph;
  expect(logs().some(({ level }) => level === 'debug')).toBe(true);
  for (const secret of [...tokens, world.cluster.plane.token, 'not-a-token', 'OBJECT-CONTENT', 'REMOTE-TEXT']) {
    expect(output.stdout + output.stderr).not.toContain(secret);
  }
});
