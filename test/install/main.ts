// Builds the release files, and uses each in another folder as a user would. The git install takes the last commit.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parse } from 'yaml';
import { VERSION } from '../../src/cli/version.js';
import { findProgram } from '../../src/sandbox/binaries.js';
import { startCluster } from '../support/cluster.js';
import { startDemo } from '../support/demo.js';
import { startKygraph } from '../support/kygraph.js';
import * as ops from '../support/operations.generated.js';
import { leaseOf, recordedInstallation } from '../support/recorded-kyverno.js';

const scratch = mkdtempSync(join(tmpdir(), 'kygraph-install-'));
const release = join(scratch, 'release');
const run = (cwd, program, ...args) =>
  execFileSync(program, args, { cwd, stdio: ['ignore', 'pipe', 'inherit'] }).toString();

/** A folder with only these programs of the machine's. */
function pathWith(...programs) {
  const folder = mkdtempSync(join(scratch, 'bin-'));
  for (const name of programs) {
    const found = findProgram(name, process.env.PATH.split(delimiter));
    assert.ok(found, `${name} is not on PATH`);
    symlinkSync(found, join(folder, name));
  }
  return folder;
}

/** `status`, by itself and through kubectl, and kubectl's completion. */
function checkCommands({ kubeconfig }, ...folders) {
  const env = { PATH: folders.join(delimiter), HOME: scratch, KUBECONFIG: kubeconfig };
  const typed = (...words) => spawnSync(words[0], words.slice(1), { cwd: scratch, env, encoding: 'utf8' });
  for (const command of [['kygraph'], ['kubectl', 'kygraph']]) {
    const { status, stdout, stderr } = typed(...command, 'status');
    assert.match(stdout, /^CRITICAL admission-controller-down/m, stderr);
    assert.equal(status, 3);
    assert.match(typed(...command, 'status', '--help').stdout, new RegExp(`^Usage: ${command.join(' ')} status`));
  }
  const completed = (...words) => typed('kubectl', '__complete', 'kygraph', ...words).stdout;
  assert.match(completed('sta'), /^status\t.*\n:4\n$/);
  assert.equal(completed('status', '--context', ''), 'kygraph-sandbox\n:4\n');
}

async function checkConsole(url) {
  assert.match(await (await fetch(`${url}/graphql`, { headers: { accept: 'text/html' } })).text(), /query Overview/);
  assert.match(await (await fetch(url)).text(), /<div id="root"><\/div><script>.*Needs attention/s);
}

async function checkPackage(cluster, source, ...flags) {
  const project = mkdtempSync(join(scratch, 'project-'));
  writeFileSync(join(project, 'package.json'), '{}');
  run(project, 'npm', 'install', '--loglevel=error', ...flags, source);
  const bin = join(project, 'node_modules/.bin');
  checkCommands(cluster, bin, pathWith('node', 'kubectl'));
  const demo = await startDemo([], { main: join(bin, 'kygraph') });
  try {
    assert.ok((await demo.query(ops.OverviewDocument)).policies.totalCount > 0);
    await checkConsole(demo.url);
  } finally {
    assert.equal((await demo.stop()).code, 0);
  }
  console.log(`The commands and the demo work when installed from ${source}`);
}

async function checkArchive(cluster) {
  const [{ uri, sha256, bin }] = parse(readFileSync(join(release, 'kygraph.yaml'), 'utf8')).spec.platforms;
  const archive = join(release, uri.replace('https://downloads.example/', ''));
  assert.equal(hash('sha256', readFileSync(archive)), sha256);
  const [unpacked, links] = [join(scratch, 'with a space'), pathWith('dirname', 'readlink', 'kubectl')];
  mkdirSync(unpacked);
  assert.doesNotMatch(run(unpacked, 'tar', '-xvvzf', archive), /^[lh]/m);
  // As krew does.
  symlinkSync(join(unpacked, 'kygraph', bin), join(links, bin));
  checkCommands(cluster, links, join(unpacked, 'kygraph'));

  // These need the libraries that are not in the bundle.
  const lib = join(unpacked, 'kygraph/lib');
  const own = { node: join(lib, 'node'), main: join(lib, 'dist/cli/main.js') };
  const kygraph = await startKygraph(cluster.kubeconfig, ['--history', join(scratch, 'history.sqlite')], own);
  try {
    await checkConsole(kygraph.url);
    const { problems } = await kygraph.field('{ history { problems { message } } }');
    assert.deepEqual(problems, []);
  } finally {
    await kygraph.stop();
  }
  run(lib, own.node, '--input-type=module', '-e', "import 'pg'; import '@kubernetes/client-node/dist/config.js';");
  console.log('The commands work from the archive, with no Node on PATH');
}

let cluster;
try {
  run('.', 'npm', 'run', '--silent', 'release', '--', '--out', release, '--base-url', 'https://downloads.example');
  assert.equal(run(release, 'sha256sum', '--check', 'SHA256SUMS').match(/: OK$/gm).length, 4);
  assert.match(run(release, 'helm', 'template', `kygraph-chart-${VERSION}.tgz`), /^kind: Deployment$/m);
  cluster = await startCluster();
  await cluster.applyAll(recordedInstallation());
  await cluster.apply(leaseOf('admission', { seconds: 1, renewed: Date.now() - 3_600_000 }));
  await checkArchive(cluster);
  await checkPackage(cluster, join(release, `kygraph-${VERSION}.tgz`), '--ignore-scripts');
  await checkPackage(cluster, `git+${pathToFileURL('.')}`);
} finally {
  await cluster?.stop();
  rmSync(scratch, { recursive: true });
}
