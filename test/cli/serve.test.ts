import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startCluster } from '../support/cluster.js';
import { startKygraph } from '../support/kygraph.js';
import { listen } from '../support/loopback.js';
import { expiring } from '../support/objects.js';
import * as ops from '../support/operations.generated.js';
import { launch } from '../support/process.js';
import { startProxy } from '../support/proxy.js';
import { rawSocket } from '../support/raw-http.js';

let cluster, website, closed;
beforeAll(async () => {
  cluster = await startCluster();
  website = await listen((_, response) => response.end('<html>'));
  closed = await listen(() => undefined);
  closed.close();
});
afterAll(async () => {
  website.close();
  await cluster.stop();
});

const serve = (...flags) => ['serve', '--port', '0', '--kubeconfig', cluster.kubeconfig, ...flags];
const using = (config) => serve('--kubeconfig', cluster.kubeconfigFor(config));

test.each([
  ['no kubeconfig', () => ['serve'], /no kubeconfig at .*kygraph demo/],
  ['a missing kubeconfig', () => serve('--kubeconfig', 'absent'), /cannot read kubeconfig absent: no such file/],
  ['an unknown context', () => serve('--context', 'prod'), /no context named "prod" .*it has: kygraph-sandbox/],
  [
    'an unreachable server',
    () => using({ server: closed.url }),
    /cannot use the API server at .*connection was refused/,
  ],
  ['a server that is no API server', () => using({ server: website.url }), /cannot use the API server at .*not JSON/],
  ['rejected credentials', () => using({ user: { token: 'wrong' } }), /does not accept these credentials/],
  [
    'a missing plugin',
    () => using({ user: { exec: { command: 'absent-plugin' } } }),
    /absent-plugin could not be opened/,
  ],
  ['a port in use', () => serve('--port', `${website.port}`), /the port is in use/],
  ['a port in use for the demo', () => ['demo', '--port', `${website.port}`], /the port is in use/],
  ['a port that is no number', () => serve('--port', '4k'), /--port.*0 to 65535/],
  ['a mistyped flag', () => serve('--hash-secret'), /unknown option '--hash-secret'.*--hash-secrets/],
  ['a mistyped command', () => ['srve'], /unknown command 'srve'.*serve/],
  ['a public address without --auth', () => serve('--host', '0.0.0.0'), /needs --auth token/],
  ['half of TLS', () => serve('--tls-cert', 'a'), /go together/],
  [
    'a key that is none',
    () => serve('--tls-cert', cluster.plane.caFile, '--tls-key', cluster.kubeconfig),
    /not a PEM certificate and its key/,
  ],
  ['a prefix that is no URL', () => serve('--allow-service', 'inventory'), /--allow-service "inventory" must be/],
  ['a wildcard origin', () => serve('--allow-origin', '*'), /--allow-origin/],
  ['a bad variable', () => serve(), /KYGRAPH_HASH_SECRETS="perhaps" is invalid/, { KYGRAPH_HASH_SECRETS: 'perhaps' }],
  [
    'a Pod without --auth',
    () => serve(),
    /inside a cluster kygraph needs --auth token/,
    { KUBERNETES_SERVICE_HOST: '127.0.0.1' },
  ],
])('%s gives one clear line and a non-zero exit', async (_, args, message, env = {}) => {
  const { code, stdout, stderr } = await launch(args(), { env: { HOME: cluster.plane.folder, ...env } }).exited;
  expect(stderr).toMatch(/^kygraph: [^\n]+\n$/);
  expect(stderr).toMatch(message);
  expect([code, stdout]).toEqual([1, '']);
  expect(existsSync(join(cluster.plane.folder, '.cache'))).toBe(false);
});

test('variables stand in for flags, and a flag wins', async () => {
  const env = {
    KYGRAPH_AUTH: 'token',
    KYGRAPH_KUBECONFIG: 'absent',
    KYGRAPH_HASH_SECRETS: 'false',
    KYGRAPH_PORT: 'tcp://127.0.0.1:80',
  };
  const kygraph = await startKygraph(cluster.kubeconfig, [], { env });
  onTestFinished(() => kygraph.stop());
  expect(await kygraph.errorCode(ops.ServiceDocument)).toBe('UNAUTHENTICATED');
});

test('SIGTERM lets a mutation finish, tells subscribers why they end, and exits cleanly', async () => {
  const proxy = await startProxy(cluster);
  onTestFinished(proxy.close);
  await cluster.apply(expiring('draining', '1h'));
  const kygraph = await startKygraph(proxy.kubeconfig);
  const socket = await rawSocket(kygraph.url);
  const stream = kygraph.subscribe(ops.StatusEventsDocument, {}, 'sse');
  await expect.poll(() => stream.synced).toBe(true);
  let release;
  proxy.inject(
    ({ method }) => method === 'PATCH',
    (_, forward) => (release = forward),
  );
  const [{ id }] = await kygraph.all(ops.ExpiryListDocument);
  const mutation = kygraph.mutate(ops.CancelExpiriesDocument, { ids: [id] });
  await expect.poll(() => release).toBeDefined();

  kygraph.child.kill('SIGTERM');
  expect(await socket.closed).toBe(1001);
  await expect.poll(() => stream.errors).toMatchObject([{ extensions: { code: 'UNAVAILABLE' } }]);
  release();
  expect((await mutation).outcome).toBe('ACCEPTED');
  expect((await kygraph.exited).code).toBe(0);
  expect(kygraph.logs().map(({ msg }) => msg)).toEqual(
    expect.arrayContaining(['listening', 'ready', 'audit', 'shutting down']),
  );
});

test('SIGTERM does not wait for ever on a client that has stopped reading', async () => {
  const kygraph = await startKygraph(cluster.kubeconfig);
  const socket = await rawSocket(kygraph.url);
  socket.pause();
  expect((await kygraph.stop()).code).toBe(0);
  socket.terminate();
});
