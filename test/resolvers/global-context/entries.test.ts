import { once } from 'node:events';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import WebSocket from 'ws';
import { inParallel } from '../../support/cluster.js';
import { useKygraph } from '../../support/fixture.js';
import { answerJson, listen } from '../../support/loopback.js';
import { configMap, crd, entry } from '../../support/objects.js';
import * as ops from '../../support/operations.generated.js';

const calls = [];
const routes = new Map();
let service;
beforeAll(async () => {
  service = await listen(async (request, response) => {
    const path = request.url.split('?')[0];
    calls.push({
      path,
      method: request.method,
      headers: request.headers,
      body: Buffer.concat(await request.toArray()).toString(),
    });
    (routes.get(path) ?? (() => answerJson(response, 200, { ok: true })))(response);
  });
});
afterAll(() => service.close());

const world = useKygraph({
  flags: () => ['--allow-service', `${service.url}/allowed`, '--allow-service', '/api/v1/namespaces/posted'],
});
const read = (name, projection?) => world.kygraph.field(ops.EntryDocument, { name, projection });
const watching = (namespace?) => ({ kubernetesResource: { version: 'v1', resource: 'configmaps', namespace } });
const callsTo = (path) => calls.filter((call) => call.path === path);
function calling(name, answer?, options = {}) {
  routes.set(`/allowed/${name}`, answer);
  return world.cluster.apply(
    entry(name, { apiCall: { service: { url: `${service.url}/allowed/${name}` }, ...options } }),
  );
}

test('an entry added while kygraph runs loads, follows its namespace, and projects', async () => {
  const { cluster } = world;
  const projections = [
    { name: 'names', jmesPath: '[].metadata.name' },
    { name: 'leak', jmesPath: '[0].constructor' },
  ];
  await cluster.apply(entry('maps', { ...watching('shop'), projections }));
  await expect
    .poll(() => read('maps'))
    .toMatchObject({ id: 'context/maps', cache: { state: 'SYNCED' }, data: { value: [] }, projections });
  const [first] = await cluster.applyAll([
    configMap('b', { namespace: 'shop' }),
    configMap('a', { namespace: 'shop' }),
    configMap('elsewhere'),
  ]);
  await expect.poll(async () => (await read('maps', 'names')).data.value).toEqual(['a', 'b']);
  expect((await read('maps')).data.value[1]).toEqual(first);
  expect((await read('maps', 'leak')).data.value).toBeNull();
  await cluster.delete(first);
  await expect.poll(async () => (await read('maps', 'names')).data.value).toEqual(['a']);
  expect(await world.kygraph.errorCode(ops.EntryDocument, { name: 'maps', projection: 'other' })).toBe(
    'BAD_USER_INPUT',
  );
});

test('a 64-bit integer is exact in an entry and its projections, over every transport', async () => {
  const { cluster, kygraph } = world;
  const projections = [{ name: 'p', jmesPath: 'ids[?@ > `9007199254740992`]' }];
  routes.set('/allowed/exact', (response) => response.end('{"ids": [9007199254740992, 9007199254740993]}'));
  await cluster.apply(entry('exact', { apiCall: { service: { url: `${service.url}/allowed/exact` } }, projections }));
  await expect.poll(async () => (await read('exact'))?.data).toBeTruthy();
  const query = '{ globalContextEntry(name: "exact") { data { all: value, some: value(projection: "p") } } }';
  const expected = '{"all":{"ids":[9007199254740992,9007199254740993]},"some":[9007199254740993]}';
  for (const accept of ['application/json', 'text/event-stream']) {
    const headers = { accept, 'content-type': 'application/json' };
    const response = await fetch(`${kygraph.url}/graphql`, {
      method: 'POST',
      headers,
      body: JSON.stringify({ query }),
    });
    expect(await response.text()).toContain(expected);
  }
  const socket = new WebSocket(`${kygraph.url.replace('http', 'ws')}/graphql`, 'graphql-transport-ws');
  onTestFinished(() => socket.close());
  await once(socket, 'open');
  socket.send('{"type":"connection_init"}');
  await once(socket, 'message');
  socket.send(JSON.stringify({ id: '1', type: 'subscribe', payload: { query } }));
  expect(String((await once(socket, 'message'))[0])).toContain(expected);
});

test('not loaded differs from empty', async () => {
  await world.cluster.apply(
    entry('gadgets', { kubernetesResource: { group: 'test.example', version: 'v1', resource: 'gadgets' } }),
  );
  await expect
    .poll(() => read('gadgets'))
    .toMatchObject({ data: null, cache: { state: 'FAILED', problem: { code: 'TYPE_NOT_SERVED' } } });
  await world.cluster.apply(crd('Gadget'));
  await expect
    .poll(() => read('gadgets'))
    .toMatchObject({ data: { value: [] }, cache: { state: 'SYNCED', problem: null } });
});

test('objects are paged and filtered by namespace and labels', async () => {
  await world.cluster.applyAll([
    ...['p', 'q', 'r'].map((name) => configMap(name, { namespace: 'paged', labels: { tier: name } })),
    entry('everywhere', watching()),
  ]);
  await expect.poll(async () => (await read('everywhere'))?.cache.state).toBe('SYNCED');
  const page = async (variables) =>
    (await world.kygraph.field(ops.EntryObjectsDocument, { name: 'everywhere', ...variables })).data.objects;
  const selection = { namespace: 'paged', labelSelector: 'tier in (p, r)', first: 1 };
  const first = await page(selection);
  expect(first).toMatchObject({ totalCount: 2, synced: true, nodes: [{ kind: 'ConfigMap', metadata: { name: 'p' } }] });
  expect(await page({ ...selection, after: first.pageInfo.endCursor })).toMatchObject({
    nodes: [{ metadata: { name: 'r' } }],
    pageInfo: { hasNextPage: false },
  });
  expect(await world.kygraph.errorCode(ops.EntryObjectsDocument, { name: 'everywhere', labelSelector: 'a in b' })).toBe(
    'BAD_USER_INPUT',
  );
});

test('a change of spec rebuilds the entry, a change of status does not, and a requeue fetches one entry alone', async () => {
  const { cluster, kygraph } = world;
  const object = await calling('rebuilt');
  await calling('bystander');
  const feed = kygraph.subscribe(ops.StatusEventsDocument, { filter: { ids: ['context/rebuilt'] } });
  await expect.poll(async () => (await read('bystander'))?.cache.state).toBe('SYNCED');
  await cluster.patch(object, { status: { lastRefreshTime: '2026-01-01T00:00:00Z' } }, 'status');
  await cluster.apply(entry('after-status', watching('shop')));
  await expect.poll(() => read('after-status')).not.toBeNull();
  expect(callsTo('/allowed/rebuilt')).toHaveLength(1);

  await kygraph.mutate(ops.RequeueLoopsDocument, { ids: ['context/rebuilt'] });
  await expect.poll(() => callsTo('/allowed/rebuilt')).toHaveLength(2);
  expect(callsTo('/allowed/bystander')).toHaveLength(1);

  await cluster.apply(entry('rebuilt', watching('nowhere')));
  await expect.poll(() => read('rebuilt')).toMatchObject({ source: { namespace: 'nowhere' }, data: { value: [] } });
  await cluster.delete(object);
  await expect.poll(() => feed.last('rebuilt').type).toBe('DELETED');
  expect(await read('rebuilt')).toBeNull();
  feed.close();
});

test('a stop drops the data, and a resume loads it again', async () => {
  await world.kygraph.mutate(ops.StopLoopsDocument, { ids: ['context/maps'], reason: 'test' });
  expect(await read('maps')).toMatchObject({ cache: { state: 'IDLE' }, data: null });
  await world.kygraph.mutate(ops.ResumeLoopsDocument, { ids: ['context/maps'] });
  await expect.poll(() => read('maps', 'names')).toMatchObject({ cache: { state: 'SYNCED' }, data: { value: ['a'] } });
});

test('an API server path is polled', async () => {
  const apiCall = { urlPath: '/api/v1/namespaces/polled/configmaps?limit=10', refreshInterval: '200ms' };
  await world.cluster.apply(entry('polled', { apiCall, projections: [{ name: 'count', jmesPath: 'length(items)' }] }));
  const source = { method: 'GET', target: '/api/v1/namespaces/polled/configmaps', refreshIntervalSeconds: 0.2 };
  await expect.poll(() => read('polled', 'count')).toMatchObject({ source, data: { value: 0 } });
  await world.cluster.apply(configMap('new', { namespace: 'polled' }));
  await expect.poll(async () => (await read('polled', 'count')).data.value).toBe(1);
  expect((await world.kygraph.field(ops.EntryObjectsDocument, { name: 'polled' })).data.objects).toBeNull();
});

test("a service gets the entry's headers and data, never kygraph's token, and the API shows neither", async () => {
  const url = `${service.url.replace('//', '//user:SECRET@')}/allowed/post?key=SECRET`;
  const apiCall = {
    method: 'POST',
    service: { url, headers: [{ key: 'X-Key', value: 'SECRET' }] },
    data: [{ key: 'a', value: ['SECRET'] }],
  };
  await world.cluster.apply(entry('post', { apiCall }));
  await expect
    .poll(() => read('post'))
    .toMatchObject({
      data: { value: { ok: true } },
      source: { target: `${service.url}/allowed/post`, refreshIntervalSeconds: 600 },
    });
  const [call] = callsTo('/allowed/post');
  expect(call).toMatchObject({ method: 'POST', body: '{"a":["SECRET"]}', headers: { 'x-key': 'SECRET' } });
  expect(JSON.stringify(call)).not.toContain(world.cluster.plane.token);
  expect(JSON.stringify(await read('post'))).not.toContain('SECRET');
});

test.each(['/other', '/allowed-too', '/allowed/../other', '/allowed/..%2Fother'])(
  'the service path %s is not called',
  async (path) => {
    const name = `refused-${crypto.randomUUID()}`;
    const before = calls.length;
    await world.cluster.apply(entry(name, { apiCall: { service: { url: service.url + path } } }));
    const problem = { code: 'DISABLED', message: expect.stringContaining('--allow-service') };
    await expect.poll(() => read(name)).toMatchObject({ data: null, cache: { state: 'IDLE', problem } });
    expect(calls).toHaveLength(before);
  },
);

test("a POST to the API server needs the flag, and even then does not act with kygraph's rights", async () => {
  const { cluster } = world;
  const post = (namespace) => ({
    apiCall: {
      method: 'POST',
      urlPath: `/api/v1/namespaces/${namespace}/configmaps`,
      data: [{ key: 'metadata', value: { name: 'written' } }],
    },
  });
  await cluster.applyAll([
    configMap('seed', { namespace: 'posted' }),
    entry('post-refused', post('default')),
    entry('post-allowed', post('posted')),
  ]);
  await expect.poll(async () => (await read('post-refused'))?.cache.problem?.code).toBe('DISABLED');
  await expect.poll(async () => (await read('post-allowed'))?.cache.problem?.code).toBe('SERVICE_FORBIDDEN');
  expect(await cluster.exists(configMap('written', { namespace: 'posted' }))).toBe(false);
});

test('retryLimit counts attempts in all', async () => {
  await calling('limited', (response) => answerJson(response, 500, {}), { retryLimit: 4 });
  await expect.poll(async () => (await read('limited'))?.cache.state).toBe('FAILED');
  expect(callsTo('/allowed/limited')).toHaveLength(4);
});

test('a failed refresh shows the error and the age of the data, and recovery clears it', async () => {
  let status = 200;
  const object = await calling('flaky', (response) => answerJson(response, status, { text: `REMOTE-${status}` }), {
    refreshInterval: '200ms',
  });
  await expect.poll(async () => (await read('flaky'))?.cache.state).toBe('SYNCED');
  status = 500;
  await expect.poll(async () => (await read('flaky')).cache.state).toBe('STALE');
  const stale = await read('flaky');
  expect(stale.data.value).toEqual({ text: 'REMOTE-200' });
  expect(stale.cache.problem).toEqual({ code: 'UNREACHABLE', message: expect.stringMatching(/answered 500\.$/) });
  expect(Date.parse(stale.data.refreshedAt)).toBeLessThan(Date.parse(stale.cache.since));
  status = 200;
  await expect.poll(async () => (await read('flaky')).cache).toMatchObject({ state: 'SYNCED', problem: null });
  await world.cluster.delete(object);
});

function pour(response) {
  const chunk = Buffer.alloc(65536, ' ');
  const more = () => response.destroyed || response.write(chunk, more);
  more();
}

function drip(response) {
  const timer = setInterval(() => response.write(' '), 500);
  response.on('close', () => clearInterval(timer));
}

test.concurrent.for([
  ['hangs', () => undefined, 'UNREACHABLE'],
  ['drips', drip, 'UNREACHABLE'],
  ['pours', pour, 'TOO_LARGE'],
  ['resets', (response) => response.destroy(), 'UNREACHABLE'],
  ['babbles', (response) => response.end('<html>REMOTE-TEXT'), 'UNKNOWN'],
  ['redirects', (response) => response.writeHead(302, { location: '/allowed/elsewhere' }).end(), 'UNREACHABLE'],
])('an endpoint that %s fails its own entry, and no other', async ([name, answer, code], { expect }) => {
  await calling(name, answer, { retryLimit: 1 });
  await expect
    .poll(() => read(name), { timeout: 60_000 })
    .toMatchObject({ data: null, cache: { state: 'FAILED', problem: { code } } });
  expect((await read(name)).cache.problem.message).not.toContain('REMOTE');
  expect((await read('maps')).cache.state).toBe('SYNCED');
  expect(callsTo('/allowed/elsewhere')).toEqual([]);
});

test.each([
  ['no source', {}],
  ['both sources', { ...watching(), apiCall: { urlPath: '/api' } }],
  ['no group', { kubernetesResource: { version: 'v2', resource: 'things' } }],
  [
    'a namespace for a cluster-scoped type',
    { kubernetesResource: { version: 'v1', resource: 'nodes', namespace: 'a' } },
  ],
  ['an interval in days', { apiCall: { urlPath: '/api', refreshInterval: '1d' } }],
  ['data without POST', { apiCall: { urlPath: '/api', data: [{ key: 'a', value: 1 }] } }],
  ['a URL that is none', { apiCall: { service: { url: 'file:///a' } } }],
])('an entry with %s carries a problem', async (_, spec) => {
  const name = `bad-${crypto.randomUUID()}`;
  await world.cluster.apply(entry(name, spec));
  await expect
    .poll(() => read(name))
    .toMatchObject({ data: null, cache: { state: 'FAILED', problem: { code: 'INVALID_SPEC' } } });
  expect((await world.kygraph.field(ops.EntryListDocument)).synced).toBe(true);
});

test('a broken projection is named, and the others still work', async () => {
  const projections = [
    { name: 'broken', jmesPath: '[?' },
    { name: 'fine', jmesPath: 'length(@)' },
  ];
  await world.cluster.apply(entry('half', { ...watching('shop'), projections }));
  const problem = { code: 'INVALID_SPEC', message: expect.stringContaining('"broken"') };
  await expect
    .poll(() => read('half', 'fine'))
    .toMatchObject({ cache: { state: 'SYNCED', problem }, data: { value: 1 } });
  expect(await world.kygraph.errorCode(ops.EntryDocument, { name: 'half', projection: 'broken' })).toBe('UNAVAILABLE');
});

test('a value that is too large fails instead of being cut short', async () => {
  await inParallel(
    10,
    (index) =>
      world.cluster.apply(configMap(`large-${index}`, { namespace: 'large', data: { text: 'x'.repeat(900_000) } })),
    2,
  );
  await world.cluster.apply(
    entry('large', { ...watching('large'), projections: [{ name: 'count', jmesPath: 'length(@)' }] }),
  );
  await expect.poll(async () => (await read('large', 'count'))?.data?.value).toBe(10);
  expect(await world.kygraph.errorCode(ops.EntryDocument, { name: 'large' })).toBe('TOO_LARGE');
});

test.each([
  ['doubles its input again and again', `[0].kind${'|[@,@]'.repeat(28)}|to_string(@)|length(@)`],
  ['doubles a string without end', `'a'${"|join('',[@,@])".repeat(40)}`],
])('a projection that %s fails, and the process lives', async (_, jmesPath) => {
  const name = `greedy-${crypto.randomUUID()}`;
  await world.cluster.apply(entry(name, { ...watching('shop'), projections: [{ name: 'p', jmesPath }] }));
  await expect.poll(() => world.kygraph.errorCode(ops.EntryDocument, { name, projection: 'p' })).toBe('UNAVAILABLE');
});

test('an entry with many attempts left shows its failure before they are spent', async () => {
  await calling('patient', (response) => answerJson(response, 500, {}), { retryLimit: 50 });
  await expect.poll(async () => (await read('patient'))?.cache.state).toBe('FAILED');
  expect(callsTo('/allowed/patient').length).toBeLessThan(10);
});
