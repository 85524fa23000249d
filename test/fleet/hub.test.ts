import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../src/sandbox/control-plane.js';
import { certificatesFor } from '../support/findings.js';
import {
  ARN,
  clientAt,
  CLUSTERS,
  inertPolicy,
  membersFile,
  policyNames,
  rowsOf,
  startThreeClusters,
  tokenReviewsAt,
} from '../support/fleet.js';
import { startKygraph } from '../support/kygraph.js';
import { answerJson, listen } from '../support/loopback.js';
import { rule } from '../support/objects.js';
import * as ops from '../support/operations.generated.js';
import { useShell } from '../support/shell.js';

let fleet, alpha, beta, gamma, members, hub, folder, ann, bob, listed;
const shell = useShell();

beforeAll(async () => {
  ({ alpha, beta, gamma } = fleet = await startThreeClusters());
  folder = alpha.plane.folder;
  [ann, bob] = [await alpha.user('ann'), await beta.user('bob')];
  await alpha.grant(ann, [rule(['list', 'watch'], ['clusterpolicies'], 'kyverno.io')]);
  const { ca, cert, key } = certificatesFor(30);
  for (const [name, text] of Object.entries({ 'member.crt': cert, 'member.key': key, 'ca.pem': ca }))
    writeFileSync(join(folder, name), text);
  const tls = ['--tls-cert', join(folder, 'member.crt'), '--tls-key', join(folder, 'member.key')];
  members = await Promise.all(
    fleet.all.map((cluster) =>
      startKygraph(cluster.proxy.kubeconfig, ['--auth', 'token', ...(cluster === beta ? tls : [])], {
        waitUntilReady: cluster !== beta,
      }),
    ),
  );
  listed = fleet.all.map(({ name }, index) => ({ name, url: members[index].url, certificateAuthority: 'ca.pem' }));
  hub = await startKygraph(undefined, ['--members', membersFile(folder, listed), '--auth', 'token']);
});
afterAll(async () => {
  await Promise.all([hub, ...(members ?? [])].map((each) => each?.stop('SIGKILL')));
  await fleet?.stop();
});

/** The same members, each with its administrator's token in a file. */
const withTokens = () =>
  membersFile(
    folder,
    listed.map((member, index) => {
      writeFileSync(join(folder, `token-${index}`), `${fleet.all[index].plane.token}\r\n`);
      return { ...member, tokenFile: `token-${index}` };
    }),
  );

async function startHub(entries, flags = []) {
  const started = await startKygraph(undefined, ['--members', entries, ...flags]);
  onTestFinished(() => started.stop());
  return started;
}

test('each member authorises the caller itself, and no other sees the token', async () => {
  expect(await policyNames(clientAt(hub, alpha, ann.token))).toEqual(['only-alpha']);
  const { data, errors } = await clientAt(hub, alpha, ann.token).send(CLUSTERS);
  expect(data.clusters.map(({ name, current, reachable, findings }) => [name, current, reachable, !!findings])).toEqual(
    [
      ['alpha', true, true, true],
      [ARN, false, true, false],
      ['gamma', false, true, false],
    ],
  );
  expect(errors.map(({ message }) => message)).toContain(
    'Ask at /clusters/gamma/graphql, with a token of that cluster.',
  );
  expect([beta, gamma].map(tokenReviewsAt)).toEqual([0, 0]);

  expect(await policyNames(clientAt(hub, beta, bob.token))).toEqual([]);
  for (const [client, document] of [
    [clientAt(hub, beta, ann.token), ops.PolicyListDocument],
    [clientAt(hub, alpha), ops.PolicyListDocument],
    [clientAt(hub, alpha, 'made-up'), CLUSTERS],
    [hub.as(ann.token), CLUSTERS],
  ])
    expect(await client.send(document)).toMatchObject({
      status: 401,
      errors: [{ extensions: { code: 'UNAUTHENTICATED' } }],
    });
});

test.each(['ws', 'sse'])('subscriptions pass through, by %s', async (transport) => {
  const feeds = [alpha, beta].map((cluster) =>
    clientAt(hub, cluster, cluster.plane.token).subscribe(ops.PolicyEventsDocument, {}, transport),
  );
  await expect.poll(() => feeds.every(({ synced }) => synced)).toBe(true);
  const made = await beta.apply(inertPolicy('new'));
  await expect.poll(() => feeds[1].names()).toEqual(['new', 'only-beta']);
  await beta.delete(made);
  await expect.poll(() => feeds[1].history('new')).toEqual(['ADDED', 'DELETED']);
  expect(feeds[0].events.map(({ node }) => node.name)).toEqual(['only-alpha']);
  for (const feed of feeds) feed.close();
  await expect.poll(() => members[0].metric('kygraph_subscribers')).toBe(0);
});

test('a change, and a body too large to be looked into, reach the member that is named', async () => {
  const client = clientAt(hub, gamma, gamma.plane.token);
  const input = { ids: ['controller/policy-cache'], reason: 'through a hub' };
  const padded = `${ops.RequeueLoopsDocument}\n#${'é'.repeat(20_000)}`;
  expect((await client.mutate(padded, input)).outcome).toBe('ACCEPTED');
  await expect
    .poll(() => members.map(({ output }) => output.stderr.includes('through a hub')))
    .toEqual([false, false, true]);
});

test("without --auth a hub and a command use each member's own token file, and with it that is refused", async () => {
  const own = await startHub(withTokens());
  expect(await policyNames(clientAt(own, beta))).toEqual(['only-beta']);
  expect((await own.field(CLUSTERS)).map(({ findings }) => Array.isArray(findings.nodes))).toEqual([true, true, true]);
  expect((await own.send(ops.PolicyListDocument)).errors[0].message).toContain('This hub has only `clusters` here');
  for (const where of [`--members ${withTokens()}`, `--server ${own.url} --all-contexts`]) {
    const { stdout, code } = await shell.run(`kygraph get policies ${where}`);
    expect([code, ...rowsOf(stdout).map((row) => row[3])]).toEqual([0, 'only-alpha', 'only-beta', 'only-gamma']);
  }
  expect((await shell.run(`kygraph diff policies --server ${own.url}`)).code).toBe(3);
  expect(await shell.run(`kygraph serve --members ${withTokens()} --auth token`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('every caller could then use'),
  });
});

test('a member gets no cookie, and cannot serve a page, set a cookie or redirect', async () => {
  const heard = [];
  const mock = await listen(({ headers, url }, response) => {
    heard.push(headers);
    const cookie = { 'set-cookie': 'planted=1' };
    if (url.startsWith('/page/')) response.writeHead(200, { 'content-type': 'text/html' }).end('<script></script>');
    else if (url.startsWith('/moved/')) response.writeHead(307, { location: members[0].url }).end();
    else answerJson(response, 200, { data: { __typename: 'Query' } }, cookie);
  });
  onTestFinished(mock.close);
  const entries = ['page', 'moved', 'plain'].map((name) => ({ name, url: `${mock.url}/${name}` }));
  const own = await startHub(membersFile(folder, entries));
  const ask = (name) => fetch(`${own.url}/clusters/${name}/graphql?query={__typename}`, { headers: { cookie: 'a=b' } });
  const answers = await Promise.all(entries.map(({ name }) => ask(name)));
  expect(answers.map(({ status, headers }) => [status, headers.get('set-cookie')])).toEqual([
    [503, null],
    [503, null],
    [200, null],
  ]);
  expect(heard.map(({ cookie }) => cookie)).toEqual([undefined, undefined, undefined]);
  expect((await own.field(CLUSTERS)).map(({ reachable }) => reachable)).toEqual([false, false, false]);
});

test('a hub that others can reach does not share a member that trusts everyone, and a circle ends', async () => {
  const port = await freePort();
  const circle = { name: 'circle', url: `http://127.0.0.1:${port}/clusters/circle` };
  const trusting = await startKygraph(gamma.kubeconfig, [
    '--members',
    membersFile(folder, [circle]),
    '--cluster-name',
    'own',
    '--port',
    `${port}`,
  ]);
  onTestFinished(() => trusting.stop());
  expect(await policyNames(trusting)).toEqual(['only-gamma']);
  expect((await clientAt(trusting, circle).send('{ __typename }')).errors[0].message).toContain('in a circle');
  const open = { name: 'open', url: trusting.url };
  const shared = await startHub(membersFile(folder, [open]), ['--auth', 'token']);
  for (const document of [ops.PolicyListDocument, CLUSTERS])
    expect(await clientAt(shared, open, 'anything').errorCode(document)).toBe('FORBIDDEN');
});

test('a member that is paused, or whose cluster is dead, holds nobody up and is not healthy', async () => {
  const own = await startHub(withTokens());
  const feed = clientAt(own, alpha).subscribe(ops.PolicyEventsDocument);
  await beta.plane.killApiServer();
  members[2].child.kill('SIGSTOP');
  const waiting = clientAt(own, gamma).send(ops.PolicyListDocument);
  const states = async () =>
    (await own.send(CLUSTERS)).data.clusters.map(({ reachable, findings }) => [reachable, !!findings]);
  await expect.poll(states).toEqual([
    [true, true],
    [false, false],
    [false, false],
  ]);
  expect((await waiting).errors[0].extensions.code).toBe('UNAVAILABLE');
  const { stdout, code } = await shell.run(`kygraph status --server ${own.url} --all-contexts`);
  expect(rowsOf(stdout).map((row) => row.slice(0, 2))).toEqual([
    [ARN, 'unreachable'],
    ['gamma', 'unreachable'],
    ['alpha', 'ok'],
  ]);
  expect(code).toBe(4);

  members[2].child.kill('SIGCONT');
  await expect.poll(async () => (await states())[2]).toEqual([true, true]);
  expect(feed.names()).toEqual(['only-alpha']);
  await members[0].stop('SIGKILL');
  await expect.poll(() => feed.ended).toBe(true);
  const problem = async () => (await own.send(CLUSTERS)).data.clusters[0].problem?.message;
  await expect.poll(problem).toContain('Its kygraph cannot be reached');
});
