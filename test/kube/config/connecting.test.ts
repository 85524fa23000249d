import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import https from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { rootCertificates } from 'node:tls';
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { parse, stringify } from 'yaml';
import { ApiCaller } from '../../../src/controllers/global-context/api-caller.js';
import { KubeClient } from '../../../src/kube/client/client.js';
import { readAll } from '../../../src/kube/client/http.js';
import { download } from '../../../src/kube/client/url-request.js';
import { ConfigCredentials } from '../../../src/kube/config/credentials.js';
import { loadClusterConfig } from '../../../src/kube/config/kubeconfig.js';
import { systemClock } from '../../../src/runtime/clock.js';
import { manualClock } from '../../support/clock.js';
import { startCluster } from '../../support/cluster.js';
import { processesMentioning } from '../../support/demo.js';
import { startForwardProxy, startSocksProxy } from '../../support/forward-proxy.js';
import { answerJson, listen } from '../../support/loopback.js';
import { launch } from '../../support/process.js';

let plane, pair;
beforeAll(async () => {
  ({ plane } = await startCluster({ crds: [] }));
  pair = { cert: readFileSync(plane.caFile, 'utf8'), key: readFileSync(join(plane.folder, 'apiserver.key'), 'utf8') };
});
afterAll(() => plane.stop());
afterEach(() => vi.unstubAllEnvs());

const base64 = (content) => Buffer.from(content).toString('base64');
const closing = (server) => (onTestFinished(server.close), server);
function file(content, mode = 0o600) {
  const path = join(plane.folder, randomUUID());
  writeFileSync(path, content, { mode });
  return path;
}
const kubeconfig = ({ cluster = {}, user = { token: plane.token } }) =>
  file(
    `# Mine\n${stringify({
      'current-context': 'c',
      contexts: [{ name: 'c', context: { cluster: 'prod', user: 'jo' } }],
      clusters: [
        {
          name: 'prod',
          cluster: { server: plane.server, 'certificate-authority-data': base64(pair.cert), ...cluster },
        },
      ],
      users: [{ name: 'jo', user }],
    })}`,
  );
function connect(path, clock = systemClock) {
  const config = loadClusterConfig({ kubeconfig: path });
  const credentials = closing({ it: new ConfigCredentials(config, clock), close: () => credentials.close() }).it;
  return { credentials, client: new KubeClient(config.cluster.server, credentials, clock) };
}
async function whoAmI(config) {
  const review = { apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' };
  const { client } = connect(kubeconfig(config));
  return (await client.create('/apis/authentication.k8s.io/v1/selfsubjectreviews', review)).status.userInfo;
}
const run = (config, env = {}) => launch(['query', '{ __typename }', '--kubeconfig', kubeconfig(config)], { env });

test('every impersonation field reaches the API server', async () => {
  const extra = { 'example.org/scopes (all)': ['read', 'écrire'] };
  const user = { token: plane.token, as: 'zoë-李', 'as-uid': '7', 'as-groups': ['a', 'b'], 'as-user-extra': extra };
  expect(await whoAmI({ user })).toEqual({
    username: 'zoë-李',
    uid: '7',
    groups: ['a', 'b', 'system:authenticated'],
    extra,
  });
});

test('a token stands in for a tokenFile that cannot be read, and wins over a plugin', async () => {
  const user = { token: plane.token, tokenFile: 'absent', exec: { command: 'absent-plugin' } };
  expect((await whoAmI({ user })).username).toBe('admin');
});

test('with no authority in the kubeconfig, SSL_CERT_FILE is trusted', async () => {
  const config = { cluster: { 'certificate-authority-data': undefined } };
  expect((await run(config).exited).stderr).toMatch(/cluster "prod" in \S+ has no certificate-authority/);
  expect(await run(config, { SSL_CERT_FILE: plane.caFile }).exited).toMatchObject({ code: 0 });
});

describe('a damaged field is named', () => {
  const otherKey = () =>
    generateKeyPairSync('ec', { namedCurve: 'prime256v1' }).privateKey.export({ type: 'sec1', format: 'pem' });
  const client = (cert, key) => ({
    user: { 'client-certificate-data': base64(cert), 'client-key-data': key && base64(key) },
  });
  const authority = (data) => ({ cluster: { 'certificate-authority-data': data } });
  const DAMAGED_AUTHORITY = /^certificate-authority-data of cluster "prod" in \S+ is damaged/;

  test.each([
    ['cut short', () => authority(base64(pair.cert).slice(0, 400)), DAMAGED_AUTHORITY],
    ['not in base64', () => authority(pair.cert), DAMAGED_AUTHORITY],
    ['redacted', () => authority('DATA+OMITTED'), DAMAGED_AUTHORITY],
    [
      'a file of something else',
      () => ({ cluster: { 'certificate-authority-data': undefined, 'certificate-authority': file('<html>') } }),
      /^certificate-authority \S+ of cluster "prod" in \S+ is damaged/,
    ],
    ['a certificate', () => client('junk', pair.key), /^client-certificate-data of user "jo" in \S+ is damaged/],
    ['a key', () => client(pair.cert, pair.key.slice(0, 200)), /^client-key-data of user "jo" in \S+ is damaged/],
    ['the key of another', () => client(pair.cert, otherKey()), /^client-key-data .* does not belong/],
    ['no key', () => client(pair.cert), /no client-key or client-key-data/],
    [
      'a wrapped token',
      () => ({ user: { token: 'SECRET\nSECRET' } }),
      /^token of user "jo" in \S+ is damaged(?!.*SEC)/,
    ],
    ['an empty token file', () => ({ user: { tokenFile: file('\n') } }), /^tokenFile \S+ of user "jo"/],
    ['an unknown provider', () => ({ user: { 'auth-provider': { name: 'odic' } } }), /auth-provider "odic" of user/],
  ])('%s', (_, config, message) => expect(whoAmI(config())).rejects.toThrow(message));

  test('the authority of another cluster', async () => {
    const { code, stderr } = await run(authority(base64(rootCertificates[0]))).exited;
    expect([code, stderr]).toEqual([
      1,
      expect.stringMatching(/not signed by the certificate-authority-data of cluster/),
    ]);
  });
});

describe('proxies', () => {
  // Only the proxy knows this name.
  const hidden = () => ({ server: `https://api.invalid:${plane.ports.apiServer}`, 'tls-server-name': 'kubernetes' });
  function useProxy(variable, url) {
    vi.stubEnv(variable, url);
    vi.stubEnv('NO_PROXY', 'other.invalid');
  }

  test('HTTPS_PROXY carries calls to the API server, with its login, over one tunnel', async () => {
    const proxy = closing(await startForwardProxy());
    useProxy('HTTPS_PROXY', proxy.url.replace('//', '//jo:p%40ss@'));
    const { client } = connect(kubeconfig({ cluster: hidden() }));
    for (const path of ['/api', '/apis']) expect((await client.get(path)).kind).toMatch(/^API/);
    expect(proxy.asked).toEqual([
      { method: 'CONNECT', url: `api.invalid:${plane.ports.apiServer}`, login: `Basic ${base64('jo:p@ss')}` },
    ]);
  });

  test('proxy-url wins, and may be SOCKS', async () => {
    const [proxy, socks] = [closing(await startForwardProxy()), closing(await startSocksProxy())];
    useProxy('HTTPS_PROXY', proxy.url);
    expect((await whoAmI({ cluster: { ...hidden(), 'proxy-url': socks.url } })).username).toBe('admin');
    expect([proxy.asked, socks.asked]).toEqual([[], ['api.invalid']]);
  });

  test('a proxy may speak TLS itself', async () => {
    const proxy = closing(await startForwardProxy({ server: https.createServer(pair) }));
    const env = { HTTPS_PROXY: `https://127.0.0.1:${proxy.port}`, NO_PROXY: 'x', SSL_CERT_FILE: plane.caFile };
    expect(await run({ cluster: hidden() }, env).exited).toMatchObject({ code: 0 });
  });

  test("the certificate is checked against the server's name, not the proxy's", async () => {
    const proxy = closing(await startForwardProxy());
    const cluster = { server: hidden().server, 'proxy-url': proxy.url };
    await expect(whoAmI({ cluster })).rejects.toThrow('ERR_TLS_CERT_ALTNAME_INVALID');
    expect((await whoAmI({ cluster: { 'proxy-url': proxy.url } })).username).toBe('admin');
  });

  test("a proxy's refusal is not taken for the API server's", async () => {
    const proxy = closing(await startForwardProxy({ refuse: 403 }));
    await expect(whoAmI({ cluster: { 'proxy-url': proxy.url } })).rejects.toThrow(
      `at the proxy 127.0.0.1:${proxy.port}, the tunnel was refused (403)`,
    );
  });

  test('a silent proxy holds a request no longer than its timeout', async () => {
    const proxy = closing(await startForwardProxy({ refuse: 'silence' }));
    const { client } = connect(kubeconfig({ cluster: { 'proxy-url': proxy.url } }));
    await expect(client.get('/api', { answerTimeoutMs: 100 })).rejects.toThrow('nothing arrived for 0.1 s');
  });

  test('a service call, a download and --server go by the variables too', async () => {
    const proxy = closing(await startForwardProxy());
    const site = closing(
      await listen(({ url }, response) =>
        url === '/moved' ? response.writeHead(302, { location: '/' }).end() : answerJson(response, 200, { data: {} }),
      ),
    );
    useProxy('HTTP_PROXY', proxy.url);
    const url = `http://site.invalid:${site.port}`;
    const caller = new ApiCaller(undefined, undefined, undefined, systemClock);
    const source = { method: 'GET', service: { url: `${url}/list` } };
    expect(await caller.call(source, new AbortController().signal)).toEqual({ data: {} });
    const { body } = await download(new URL(`${url}/moved`), {}, systemClock);
    expect(String(await readAll(body, 100))).toBe('{"data":{}}');
    expect((await launch(['query', '{ __typename }', '--server', url]).exited).code).toBe(0);
    expect(proxy.asked.map((asked) => asked.url)).toEqual(['/list', '/moved', '/', '/graphql'].map((at) => url + at));
  });
});

describe('a credential plugin', () => {
  const plugin = (script, more = {}) => ({
    exec: { apiVersion: 'client.authentication.k8s.io/v1', command: file(`#!/bin/sh\n${script}`, 0o700), ...more },
  });
  const answer = (status) => `cat <<'END'\n${JSON.stringify({ status })}\nEND`;

  test('shows its prompt while it waits, and what it says when it fails', async () => {
    const go = join(plane.folder, 'signed-in');
    const running = run({ user: plugin(`echo 'Enter ABCD' >&2; until [ -e ${go} ]; do sleep 0.1; done; exit 7`) });
    await expect.poll(() => running.output.stderr).toBe('Enter ABCD\n');
    writeFileSync(go, '');
    expect(await running.exited).toMatchObject({ code: 1, stderr: expect.stringContaining('with exit code 7') });
  });

  test('is told of the cluster, and gets its arguments and variables', async () => {
    const seen = file('');
    const extensions = [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'a' } }];
    const user = plugin(`echo "[$KUBERNETES_EXEC_INFO, $1, $TWO]" > ${seen}\n${answer({ token: plane.token })}`, {
      provideClusterInfo: true,
      interactiveMode: 'Never',
      args: ['1'],
      env: [{ name: 'TWO', value: '2' }],
    });
    const given = { 'tls-server-name': 'kubernetes', 'disable-compression': true };
    await whoAmI({ cluster: { ...given, extensions }, user });
    const cluster = { ...given, server: plane.server, config: { audience: 'a' } };
    const spec = { interactive: false, cluster: { ...cluster, 'certificate-authority-data': base64(pair.cert) } };
    expect(parse(readFileSync(seen, 'utf8'))).toEqual([
      { kind: 'ExecCredential', apiVersion: user.exec.apiVersion, spec },
      1,
      2,
    ]);
  });

  test('may give a client certificate', async () => {
    const server = https.createServer({ ...pair, ca: pair.cert, requestCert: true, rejectUnauthorized: false });
    const reply = ({ socket }, response) => answerJson(response, 200, socket.getPeerCertificate().subject);
    const { port } = closing(await listen(reply, server));
    const user = plugin(answer({ clientCertificateData: pair.cert, clientKeyData: pair.key }));
    const { client } = connect(kubeconfig({ cluster: { server: `https://127.0.0.1:${port}` }, user }));
    expect((await client.get('/')).CN).toContain('127.0.0.1');
  });

  test('is run again only when its token has expired', async () => {
    const [clock, runs] = [manualClock(0), file('')];
    const user = plugin(`printf x >> ${runs}\n${answer({ token: 't', expirationTimestamp: '1970-01-01T00:01:30Z' })}`);
    const { credentials } = connect(kubeconfig({ user }), clock);
    const counts = [];
    for (const wait of [0, 70_000, 21_000]) {
      await clock.advance(wait);
      await credentials.grant();
      counts.push(readFileSync(runs, 'utf8').length);
    }
    expect(counts).toEqual([1, 1, 2]);
  });

  const hanging = () => {
    const child = file('#!/bin/sh\nwhile :; do sleep 1; done', 0o700);
    return { user: plugin(`trap '' TERM; ${child}; true`), running: () => processesMentioning(child).length };
  };

  test('that times out is ended, with what it started', async () => {
    const [{ user, running }, clock] = [hanging(), manualClock()];
    const outcome = connect(kubeconfig({ user }), clock).credentials.grant().catch(String);
    await expect.poll(running).toBeGreaterThan(0);
    await clock.advance(30_000);
    expect(await outcome).toContain('gave no answer within 30 s, and was ended');
    await expect.poll(running).toBe(0);
  });

  test('does not outlive kygraph', async () => {
    const { user, running } = hanging();
    const kygraph = run({ user });
    await expect.poll(running).toBeGreaterThan(0);
    expect((await kygraph.stop()).code).toBe(130);
    await expect.poll(running).toBe(0);
  });

  test.each([
    [() => ({ exec: { command: 'absent-plugin', installHint: 'brew install\n  it' } }), /ENOENT\)\. brew install it$/],
    [() => plugin('true', { interactiveMode: 'Always' }), /standard input is not a terminal/],
    [() => plugin('echo SECRET'), /did not print an ExecCredential in JSON$/],
    [() => plugin(answer({})), /gave neither a token nor a certificate/],
  ])('that cannot serve says why (%#)', (user, message) => expect(whoAmI({ user: user() })).rejects.toThrow(message));
});

describe('auth-provider: oidc', () => {
  const jwt = (exp, id) => `e30.${Buffer.from(JSON.stringify({ exp, id })).toString('base64url')}.c2ln`;

  /** Takes each refresh token once, and the client's secret only in the form. */
  async function startIssuer(clock) {
    const issuer = { refreshes: 0 };
    const serve = async (request, response) => {
      if (request.url === '/realm/.well-known/openid-configuration')
        return answerJson(response, 200, { token_endpoint: `${issuer.url}/token` });
      const form = Object.fromEntries(new URLSearchParams(await text(request)));
      if (form.client_id !== 'cli' || form.client_secret !== 's&t') return answerJson(response, 401, {});
      if (form.grant_type !== 'refresh_token' || form.refresh_token !== `r${issuer.refreshes}`)
        return answerJson(response, 400, { error: 'invalid_grant' });
      issuer.token = jwt(clock.now() / 1000 + 300, ++issuer.refreshes);
      answerJson(response, 200, { id_token: issuer.token, refresh_token: `r${issuer.refreshes}` });
    };
    issuer.url = `https://127.0.0.1:${closing(await listen(serve, https.createServer(pair))).port}/realm`;
    const config = {
      'idp-issuer-url': issuer.url,
      'idp-certificate-authority-data': base64(pair.cert),
      'client-id': 'cli',
      'client-secret': 's&t',
      'id-token': jwt(1, 0),
      'refresh-token': 'r0',
    };
    return Object.assign(issuer, { path: kubeconfig({ user: { 'auth-provider': { name: 'oidc', config } } }) });
  }
  const sent = async ({ credentials }) => (await credentials.grant()).headers.Authorization;

  test('refreshes each time the token expires, and saves the new ones for kubectl', async () => {
    const clock = manualClock();
    const issuer = await startIssuer(clock);
    const user = connect(issuer.path, clock);
    for (const [wait, refreshes] of [
      [0, 1],
      [200_000, 1],
      [95_000, 2],
    ]) {
      await clock.advance(wait);
      expect([await sent(user), issuer.refreshes]).toEqual([`Bearer ${issuer.token}`, refreshes]);
    }
    const saved = readFileSync(issuer.path, 'utf8');
    const tokens = { 'id-token': issuer.token, 'refresh-token': 'r2', 'client-secret': 's&t' };
    expect(parse(saved).users[0].user['auth-provider'].config).toMatchObject(tokens);
    expect(saved).toMatch(/^# Mine\n/);
    expect([statSync(issuer.path).mode & 0o777, existsSync(`${issuer.path}.lock`)]).toEqual([0o600, false]);
  });

  test('takes up the tokens that another program saved', async () => {
    const clock = manualClock();
    const issuer = await startIssuer(clock);
    const [first, second] = [connect(issuer.path, clock), connect(issuer.path, clock)];
    expect([await sent(first), issuer.refreshes]).toEqual([await sent(second), 1]);
  });

  test('says when it is time to sign in again', async () => {
    const issuer = Object.assign(await startIssuer(systemClock), { refreshes: 5 });
    await expect(sent(connect(issuer.path))).rejects.toThrow(/id-token of user "jo".*sign in again/);
  });
});
