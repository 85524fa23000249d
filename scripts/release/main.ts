// Writes the release files to a folder, by default release/. See docs/reference/release.md.
import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { copyFileSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { VERSION } from '../../src/cli/version.js';
import { findProgram } from '../../src/sandbox/binaries.js';
import { buildArchive, whyNoArchive } from './archive.js';
import { krewManifest } from './krew.js';

function fail(message: string): never {
  console.error(message);
  process.exit(1);
}

const { values } = parseArgs({
  options: { out: { type: 'string', default: 'release' }, 'base-url': { type: 'string' } },
});
const { out, 'base-url': baseUrl } = values;
if (baseUrl !== undefined && !(URL.canParse(baseUrl) && baseUrl.startsWith('https://')))
  fail('--base-url takes the https URL of the folder that the files will be in.');
const helm = findProgram('helm', process.env.PATH?.split(delimiter) ?? []) ?? fail('helm is not on PATH.');
const obstacle = whyNoArchive();
if (obstacle) fail(obstacle);

const run = (program: string, ...args: string[]): void =>
  void execFileSync(program, args, { stdio: ['ignore', 'ignore', 'inherit'] });
const names = { npm: `kygraph-${VERSION}.tgz`, chart: `kygraph-chart-${VERSION}.tgz`, krew: 'kygraph.yaml' };
const scratch = mkdtempSync(join(tmpdir(), 'kygraph-release-'));
mkdirSync(out, { recursive: true });
try {
  run('npm', 'pack', '--loglevel=error', '--pack-destination', resolve(out));
  // Helm would give the chart the npm package's name.
  run(helm, 'package', 'charts/kygraph', '--version', VERSION, '--app-version', VERSION, '--destination', scratch);
  copyFileSync(join(scratch, names.npm), join(out, names.chart));
  await buildArchive(join(out, names.npm), scratch, out);
} finally {
  rmSync(scratch, { recursive: true });
}

const digestOf = (name: string): string => hash('sha256', readFileSync(join(out, name)));
// Those of other platforms count too, if they were built there and copied in.
const archives = readdirSync(out).flatMap((name) => {
  const [, version, os, arch] = /^kygraph-(.+)-(linux|darwin)-(\w+)\.tar\.gz$/.exec(name) ?? [];
  return version === VERSION ? { name, os, arch, sha256: digestOf(name) } : [];
});
writeFileSync(join(out, names.krew), krewManifest(archives, baseUrl));
const files = [...Object.values(names), ...archives.map(({ name }) => name)].sort();
writeFileSync(join(out, 'SHA256SUMS'), files.map((name) => `${digestOf(name)}  ${name}\n`).join(''));
for (const name of [...files, 'SHA256SUMS']) console.log(join(out, name));
