import { createHash } from 'node:crypto';
import { chmodSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { create } from 'tar';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { cacheFolder, ensureBinaries } from '../../src/sandbox/binaries.js';
import { listen } from '../support/loopback.js';

let home, server, archive, downloads;

function programs(folder, scripts = { etcd: '', 'kube-apiserver': '' }) {
  mkdirSync(join(home, folder), { recursive: true });
  for (const [name, script] of Object.entries(scripts)) {
    writeFileSync(join(home, folder, name), `#!/bin/sh\n${script}`);
    chmodSync(join(home, folder, name), 0o755);
  }
  return join(home, folder);
}

beforeEach(async () => {
  home = mkdtempSync(join(tmpdir(), 'kygraph-test-'));
  programs('controller-tools/envtest');
  await create({ gzip: true, cwd: home, file: join(home, 'envtest.tar.gz') }, ['controller-tools/envtest']);
  const bytes = readFileSync(join(home, 'envtest.tar.gz'));
  downloads = [];
  server = await listen((request, response) => {
    downloads.push(request.url);
    if (request.url === '/missing') response.writeHead(404).end();
    else response.end(bytes);
  });
  archive = { url: `${server.url}/envtest.tar.gz`, sha512: createHash('sha512').update(bytes).digest('hex') };
});
afterEach(() => {
  server.close();
  rmSync(home, { recursive: true });
});

test('KUBEBUILDER_ASSETS comes before PATH, and either saves an install', async () => {
  const env = { HOME: home, PATH: programs('path') };
  expect((await ensureBinaries({ env, archive })).etcd).toBe(join(home, 'path/etcd'));
  expect((await ensureBinaries({ env: { ...env, KUBEBUILDER_ASSETS: programs('assets') }, archive })).etcd).toBe(
    join(home, 'assets/etcd'),
  );
  expect(downloads).toEqual([]);
});

test('without conda the archive is downloaded once, with progress, into the cache folder', async () => {
  const env = { HOME: home };
  const lines = [];
  const binaries = await ensureBinaries({ env, archive, progress: (line) => lines.push(line) });
  expect(binaries.apiServer).toBe(join(cacheFolder(env), 'envtest-v1.34.1/kube-apiserver'));
  expect(lines.at(-1)).toContain('100%');
  expect(await ensureBinaries({ env, archive })).toEqual(binaries);
  expect(downloads).toHaveLength(1);
});

test('an archive that does not match the pinned checksum is not installed', async () => {
  const env = { HOME: home, KYGRAPH_ENVTEST_MIRROR: server.url };
  await expect(ensureBinaries({ env })).rejects.toThrow(/does not match its pinned checksum/);
  expect(downloads).toEqual([expect.stringMatching(/^\/envtest-v1.34.1\/envtest-v1.34.1-\w+-\w+.tar.gz$/)]);
  expect(readdirSync(cacheFolder(env))).toEqual([]);
});

test('a failed download says what to do instead', async () => {
  const attempt = ensureBinaries({ env: { HOME: home }, archive: { ...archive, url: `${server.url}/missing` } });
  await expect(attempt).rejects.toThrow(/answered 404.*KUBEBUILDER_ASSETS/);
});

test('conda is asked for pinned conda-forge builds, and the archive is used if it fails', async () => {
  const PATH = programs('conda', { mamba: `echo "$@" > ${home}/asked; echo "nothing provides etcd" >&2; exit 1` });
  const lines = [];
  await ensureBinaries({ env: { HOME: home, PATH }, archive, progress: (line) => lines.push(line) });
  expect(readFileSync(join(home, 'asked'), 'utf8')).toContain(
    '--override-channels --channel conda-forge kubernetes-server=1.34.3 etcd=3.4.16',
  );
  expect(lines.join()).toContain('nothing provides etcd');
  expect(downloads).toHaveLength(1);
});
