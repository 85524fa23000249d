import { getIntrospectionQuery } from 'graphql';
import { auditServer } from 'graphql-http';
import { describe, expect, onTestFinished, test } from 'vitest';
import { inParallel } from '../../support/cluster.js';
import { useKygraph } from '../../support/fixture.js';
import { startKygraph } from '../../support/kygraph.js';
import { configMap, hashing } from '../../support/objects.js';
import * as ops from '../../support/operations.generated.js';
import { rawRequest, rawSocket } from '../../support/raw-http.js';

const world = useKygraph({ objects: [hashing('maps', 'ConfigMap')] });
const times = (count, text) =>
  Array.from({ length: count }, (_, index) => text.replaceAll('#', index).replaceAll('%', index + 1)).join(' ');

async function limitedBy(...flags) {
  const kygraph = await startKygraph(world.cluster.kubeconfig, flags);
  onTestFinished(() => kygraph.stop());
  return kygraph;
}

test('the GraphQL-over-HTTP audit passes its MUST and SHOULD checks', async () => {
  const results = (await auditServer({ url: `${world.kygraph.url}/graphql` })).filter(({ name }) =>
    /^(MUST|SHOULD)/.test(name),
  );
  expect(results.length).toBeGreaterThan(30);
  expect(results.filter(({ status }) => status !== 'ok').map(({ name, reason }) => `${name}: ${reason}`)).toEqual([]);
});

test('standard introspection is within the limits', async () => {
  const query = getIntrospectionQuery({
    specifiedByUrl: true,
    directiveIsRepeatable: true,
    schemaDescription: true,
    inputValueDeprecation: true,
  });
  expect((await world.kygraph.field(query)).types.length).toBeGreaterThan(100);
});

describe.each(['http', 'ws', 'sse'])('over %s', (transport) => {
  async function firstError(query, variables?) {
    if (transport === 'http') return (await world.kygraph.send(query, variables)).errors[0];
    const feed = world.kygraph.subscribe(query, variables, transport);
    await expect.poll(() => feed.ended).toBe(true);
    return feed.errors[0];
  }

  test.each([
    ['tokens', `{ policies(filter: { names: [${times(6000, '"#"')}] }) { synced } }`, /5000 tokens/],
    ['nesting', `{ policies(filter: { names: ${'['.repeat(4900)} }) { synced } }`, /nested|tokens|Syntax/],
    ['depth', `{ controllers { ${times(11, 'stop { loop {')} id ${times(11, '} }')} } }`, /20 levels/],
    ['aliases', `{ ${times(101, 'a#: __typename')} }`, /100 aliases/],
    ['repeats', `{ ${times(201, '__typename')} }`, /200 times/],
    [
      'cost',
      'query($n: Int!) { hashWatchers(first: $n) { nodes { resourceHashes(first: $n) { nodes { id key hash resource { name } } } } } }',
      /could resolve/,
    ],
    [
      'cost, through fragments',
      `{ ...f0 } ${times(40, 'fragment f# on Query { ...f% ...f% }')} fragment f40 on Query { __typename }`,
      /could resolve/,
    ],
    [
      'cost, in a subscription',
      `subscription { statusEvents { events { node { ... on HashWatcher { resourceHashes(first: 500) { nodes { id key hash resource { name } } } } } } } }`,
      /could resolve/,
    ],
  ])('too much of %s is a coded error', async (limit, query, message) => {
    const { message: text, extensions } = await firstError(query, { n: 500 });
    expect(text).toMatch(message);
    expect(extensions.code).toMatch(limit === 'nesting' ? /TOO_LARGE|BAD_USER_INPUT/ : 'TOO_LARGE');
  });

  test.each([
    '{',
    '{ nothing }',
    'query($n: Int!) { policies(first: $n) { synced } }',
    'query a { __typename } query b { __typename }',
  ])('%s is bad input', async (query) => {
    expect((await firstError(query, { n: 'text' })).extensions.code).toBe('BAD_USER_INPUT');
  });
});

test('a body is limited with or without a declared length, and so is a socket message', async () => {
  const { kygraph } = world;
  const post = (body) =>
    rawRequest(`${kygraph.url}/graphql`, { method: 'POST', headers: { 'content-type': 'application/json' }, body });
  const query = `{ __typename }${' '.repeat(2 ** 20)}`;
  expect(await kygraph.send(query)).toMatchObject({ status: 413, errors: [{ extensions: { code: 'TOO_LARGE' } }] });
  expect((await post(JSON.stringify({ query }))).status).toBe(413);
  expect((await post('{"query":"{ __typename }"}')).text).toBe('{"data":{"__typename":"Query"}}');
  const socket = await rawSocket(kygraph.url);
  socket.send(JSON.stringify({ id: '1', type: 'subscribe', payload: { query } }));
  expect(await socket.closed).toBe(1009);
});

test('answers, subscriptions and sockets are limited, and a closed one makes room', async () => {
  const kygraph = await limitedBy('--max-response-bytes', '5000', '--max-subscriptions', '2', '--max-sockets', '2');
  expect(await kygraph.errorCode(ops.TtlLoopListDocument)).toBe('TOO_LARGE');
  const outcome = async (transport, variables = { snapshot: false }) => {
    const feed = kygraph.subscribe(ops.StatusEventsDocument, variables, transport);
    await expect.poll(() => feed.batches.length + feed.errors.length).toBeGreaterThan(0);
    return Object.assign(feed, { code: feed.errors[0]?.extensions.code });
  };
  const [large, second, third] = [await outcome('ws', {}), await outcome('ws'), await outcome('ws')];
  expect([large.code, second.code, third.code]).toEqual(['TOO_LARGE', undefined, 'RATE_LIMITED']);
  const stream = await outcome('sse');
  expect([stream.code, (await outcome('sse')).code, await rawSocket(kygraph.url)]).toEqual([
    undefined,
    'RATE_LIMITED',
    429,
  ]);
  stream.close();
  await expect.poll(() => kygraph.metric('kygraph_sockets')).toBe(1);
  expect((await outcome('sse')).code).toBeUndefined();
});

test("one caller's rate is limited, and another's is not touched", async () => {
  const kygraph = await limitedBy('--auth', 'token', '--rate-limit', '1');
  const [hasty, calm] = [kygraph.as(world.cluster.plane.token), kygraph.as((await world.cluster.user('calm')).token)];
  const answers = await Promise.all(Array.from({ length: 30 }, () => hasty.send(ops.ServiceDocument)));
  expect(answers.findLast(({ status }) => status === 429).errors[0].extensions.code).toBe('RATE_LIMITED');
  expect(answers.filter(({ status }) => status === 200).length).toBeGreaterThanOrEqual(2);
  expect((await calm.send(ops.ServiceDocument)).status).toBe(200);
});

test('subscribers that stop reading get merged changes later, and delay nobody', async () => {
  const { cluster, kygraph } = world;
  // Long aliases make each event about 90 KB, so that the sockets' buffers fill.
  const query = `subscription { resourceHashEvents(filter: { names: ["busy"] }) { events { node { hash ${times(90, `${'a'.repeat(1000)}#: key`)} } } } }`;
  const received = { ws: '', sse: '' };
  const socket = await rawSocket(kygraph.url);
  socket.on('message', (data) => (received.ws += data));
  socket.send(JSON.stringify({ id: '1', type: 'subscribe', payload: { query } }));
  const stream = await fetch(`${kygraph.url}/graphql`, {
    method: 'POST',
    headers: { accept: 'text/event-stream', 'content-type': 'application/json' },
    body: JSON.stringify({ query }),
  });
  const healthy = kygraph.subscribe(ops.HashEventsDocument, { filter: { names: ['busy'] } });
  await expect.poll(() => kygraph.metric('kygraph_subscribers')).toBe(3);
  socket.pause();

  const writes = 1000;
  const object = await cluster.apply(configMap('busy'));
  await inParallel(writes, (index) => cluster.patch(object, { data: { index: `${index}` } }), 1);
  const hash = async () => (await kygraph.field(ops.HashDocument, { uid: object.metadata.uid })).hash;
  await expect.poll(async () => healthy.last('busy').node.hash === (await hash())).toBe(true);
  const last = await hash();

  socket.resume();
  for await (const text of stream.body.pipeThrough(new TextDecoderStream())) {
    received.sse += text;
    if (received.sse.slice(-text.length - 40).includes(last)) break;
  }
  await expect.poll(() => received.ws.includes(last)).toBe(true);
  for (const text of Object.values(received))
    expect(text.split('"hash"').length).toBeLessThan(healthy.events.length / 2);
  socket.close();
  healthy.close();
  await expect.poll(() => kygraph.metric('kygraph_subscribers')).toBe(0);
});

test('metrics cover caches, loops, queues, subscribers, latency and TTL', async () => {
  const { metric } = world.kygraph;
  expect(await metric('kygraph_cache_objects{controller="policy-cache"}')).toBe(1);
  expect(await metric('kygraph_loops{controller="resource-hash",state="SYNCED"}')).toBe(2);
  expect(await metric('kygraph_queue_depth{queue="ttl-departures"}')).toBe(0);
  expect(await metric('kygraph_request_duration_seconds_count{operation="query"}')).toBeGreaterThan(0);
  expect(
    await metric(
      'kyverno_ttl_controller_info{resource_group="apps",resource_version="v1",resource_resource="deployments"}',
    ),
  ).toBe(1);
});
