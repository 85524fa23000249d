import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { useKygraph } from '../../support/fixture.js';
import { startKygraph } from '../../support/kygraph.js';
import { rawRequest, rawSocket } from '../../support/raw-http.js';

const UI = 'https://ui.example';
const world = useKygraph({ flags: () => ['--allow-origin', UI] });

test.each([
  [{}, 200],
  [{ host: 'localhost:8080' }, 200],
  [{ host: '[::1]:4000' }, 200],
  [{ host: 'localhost:8080', origin: 'http://localhost:8080' }, 200],
  [{ origin: UI }, 200],
  [{ host: 'rebound.example' }, 403],
  [{ host: 'rebound.example', origin: 'http://rebound.example' }, 403],
  [{ host: '127.0.0.1.rebound.example' }, 403],
  [{ host: 'localhost:8080', origin: 'http://localhost:9090' }, 403],
  [{ origin: `${UI}.org` }, 403],
  [{ origin: 'null' }, 403],
])('a request or an upgrade with %j gets %i', async (headers, status) => {
  const { url } = world.kygraph;
  expect((await rawRequest(`${url}/graphql?query={__typename}`, { headers })).status).toBe(status);
  const socket = await rawSocket(url, { headers });
  expect(typeof socket === 'number' ? socket : (socket.close(), 200)).toBe(status);
});

test('an allowed origin passes the preflight, and another gets no CORS header', async () => {
  const preflight = (origin) => rawRequest(`${world.kygraph.url}/graphql`, { method: 'OPTIONS', headers: { origin } });
  expect((await preflight(UI)).headers).toMatchObject({
    'access-control-allow-origin': UI,
    'access-control-allow-headers': expect.stringContaining('authorization'),
  });
  expect((await preflight('https://other.example')).headers).not.toHaveProperty('access-control-allow-origin');
});

test('with TLS and tokens, any host name will do', async () => {
  const { plane, kubeconfig } = world.cluster;
  const flags = ['--auth', 'token', '--tls-cert', plane.caFile, '--tls-key', join(plane.folder, 'apiserver.key')];
  const secure = await startKygraph(kubeconfig, flags, { waitUntilReady: false });
  onTestFinished(() => secure.stop());
  const headers = { host: 'kygraph.example', authorization: `Bearer ${plane.token}` };
  const options = { ca: readFileSync(plane.caFile), servername: 'kubernetes', headers };
  expect((await rawRequest(`${secure.url}/graphql?query={service{viewerName}}`, options)).text).toContain('"admin"');
  expect(secure.url).toMatch(/^https:/);
  (await rawSocket(secure.url, options)).close();
});
