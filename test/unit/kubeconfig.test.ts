import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { loadClusterConfig } from '../../src/kube/kubeconfig.js';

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
    user: { exec: { command: join(folder, 'plugin') } },
    tokenFile: join(folder, 'token'),
  });
});

test.each([
  ['', /sets no current context/],
  ['just text', /is not a kubeconfig/],
  ['users:\n- user: {token: "SECRET\n', /^(?!.*SECRET).*:\d: the kubeconfig is not valid YAML$/],
  [config('a', 'ftp://127.0.0.1'), /has no valid server URL/],
  [config('a', 'https://127.0.0.1').replace('user: a', 'user: b'), /no user named "b".*it has: a/],
])('a bad file is explained (%#)', (content, message) => {
  expect(() => loadClusterConfig({ kubeconfig: file('bad', content) })).toThrow(message);
});
