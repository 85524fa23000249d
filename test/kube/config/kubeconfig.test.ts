import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { loadClusterConfig } from '../../../src/kube/config/kubeconfig.js';

const folder = mkdtempSync(join(tmpdir(), 'kygraph-test-'));
afterAll(() => rmSync(folder, { recursive: true }));
function file(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}
const config = (name, server) => `current-context: ${name}
contexts: [{name: ${name}, context: {cluster: shared, user: ${name}}}]
clusters: [{name: shared, cluster: {server: "${server}", certificate-authority: ca.crt}}]
users: [{name: ${name}, user: {tokenFile: token, exec: {command: ./plugin}}}]
`;
const withCluster = (fields) => config('a', 'https://127.0.0.1').replace('ca.crt', `ca.crt, ${fields}`);
const withUser = (fields) => config('a', 'https://127.0.0.1').replace('exec: {command: ./plugin}', fields);

test('credentials do not cross a network over plain HTTP', () => {
  const load = (server) => loadClusterConfig({ kubeconfig: file('plain', config('a', server)) });
  expect(load('http://127.0.0.1:8001').tokenFile).toBeDefined();
  expect([load('http://api.invalid').tokenFile, load('http://api.invalid').exec]).toEqual([undefined, undefined]);
});

test("in a Pod the namespace is POD_NAMESPACE, or else the service account's", () => {
  file('namespace', 'shop');
  const env = { KUBECONFIG: 'absent', KUBERNETES_SERVICE_HOST: '127.0.0.1', KYGRAPH_SERVICE_ACCOUNT_DIR: folder };
  expect(loadClusterConfig({}, env).namespace).toBe('shop');
  expect(loadClusterConfig({}, { ...env, POD_NAMESPACE: 'web' }).namespace).toBe('web');
});

test('several files merge as for kubectl: the first to define a name wins, and missing ones are passed over', () => {
  const paths = [
    join(folder, 'absent'),
    file('a', config('a', 'https://127.0.0.1:1')),
    file('b', config('b', 'https://127.0.0.1:2')),
  ];
  expect(loadClusterConfig({ context: 'b' }, { KUBECONFIG: paths.join(delimiter) }).cluster.server).toBe(
    'https://127.0.0.1:1',
  );
});

test('paths are relative to the file, which may be UTF-16 with CRLF', () => {
  const kubeconfig = file(
    'windows',
    Buffer.from(`\ufeff${config('a', '127.0.0.1:1')}`.replaceAll('\n', '\r\n'), 'utf16le'),
  );
  expect(loadClusterConfig({ kubeconfig })).toMatchObject({
    cluster: { server: 'https://127.0.0.1:1', caFile: join(folder, 'ca.crt') },
    exec: { command: join(folder, 'plugin') },
    tokenFile: join(folder, 'token'),
  });
});

test.each([
  ['', /sets no current context/],
  ['just text', /is not a kubeconfig/],
  ['users:\n- user: {token: "SECRET\n', /^(?!.*SECRET).*:\d: the kubeconfig is not valid YAML$/],
  ['users:\n\t- user: {token: SECRET}\n', /^(?!.*SECRET).*:2: YAML is indented with spaces/],
  [config('a', 'ftp://127.0.0.1'), /has no valid server URL/],
  [config('a', 'https://127.0.0.1').replace('user: a', 'user: b'), /no user named "b".*it has: a/],
  [withCluster('proxy-url: "ftp://jo:SECRET@p"'), /^proxy-url of cluster "shared" in \S+ is not an http(?!.*SECRET)/],
  [withCluster('insecure-skip-tls-verify: "true"'), /^insecure-skip-tls-verify of .* must be true or false/],
  [withCluster('insecure-skip-tls-verify: yes'), /^insecure-skip-tls-verify of .* cannot go with a certificate/],
  [withUser('password: 1234'), /^password of user "a" in \S+ must be text; quote a number or a boolean$/],
  [withUser('as-groups: [viewers]'), /^as-groups of .* needs "as"/],
  [withUser('as: jo, as-groups: viewers'), /^as-groups of .* must be a list/],
  [withUser('as: jo, as-user-extra: {scopes: read}'), /^as-user-extra.scopes of .* must be a list/],
  [withUser('exec: {args: [a]}'), /^exec.command of .* is missing/],
  [withUser('exec: {command: a, env: [{name: A, value: 1}]}'), /^exec.env\[0\].value of .* must be text/],
  [withUser('exec: {command: a, interactiveMode: never}'), /^exec.interactiveMode of .* must be one of Never/],
])('a bad file is explained (%#)', (content, message) => {
  expect(() => loadClusterConfig({ kubeconfig: file('bad', content) })).toThrow(message);
});
