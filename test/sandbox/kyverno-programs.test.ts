import { chmodSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { EXAMPLE_CRDS } from '../../src/sandbox/examples.js';
import { readChart } from '../../src/sandbox/kyverno/chart.js';
import { ensureKyverno, findKyverno } from '../../src/sandbox/kyverno/programs.js';

const PROGRAMS = ['kyverno', 'background-controller', 'reports-controller', 'cleanup-controller', 'kubectl-kyverno'];
const SUM = 'h1:/MkgFii3/VlQfKR1JpC9tVwNNVNQTt2S4U6qCsafsTU=';
const crd = (name) =>
  `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: ${name}}}`;
let home, env;

function write(path, text = '') {
  mkdirSync(dirname(join(home, path)), { recursive: true });
  writeFileSync(join(home, path), text);
  return join(home, path);
}
const script = (path, text = '') => chmodSync(write(path, `#!/bin/sh\nPATH=/usr/bin:/bin\n${text}`), 0o755);
const cached = () => readdirSync(join(home, '.cache/kygraph'));

/** Stand-ins that leave what the real programs would. */
function tools(folder, { sum = SUM, beforeBuild = '' } = {}) {
  script(
    `${folder}/go`,
    `case $1 in
      mod) echo '${JSON.stringify({ Dir: join(home, 'module'), Sum: sum })}' ;;
      build) ${beforeBuild}
        while [ "$1" != -o ]; do shift; done
        for name in ${PROGRAMS.join(' ')}; do touch $2$name; chmod +x $2$name; done ;;
    esac`,
  );
  script(`${folder}/helm`, `[ $1 = version ] || { ! grep -q dependencies $3/Chart.yaml && cat $3/templates/*; }`);
}

beforeEach(() => {
  home = mkdtempSync(join(tmpdir(), 'kygraph-test-'));
  env = { HOME: home, PATH: join(home, 'path'), XDG_CACHE_HOME: join(home, '.cache') };
  write('module/charts/kyverno/Chart.yaml', 'name: kyverno\ndependencies: [{name: kyverno-api}]');
  write('module/charts/kyverno/templates/crd.yaml', crd('policies.kyverno.io'));
  write('module/config/crds/policies.kyverno.io/one.yaml', crd('mutatingpolicies.policies.kyverno.io'));
});
afterEach(() => rmSync(home, { recursive: true }));

test('Kyverno is built once, and its chart gets the CRDs of its remote dependency', async () => {
  tools('path');
  const programs = await ensureKyverno({ env });
  expect(readChart(programs.chart, EXAMPLE_CRDS).map(({ object }) => object.metadata.name)).toEqual([
    'policies.kyverno.io',
    'mutatingpolicies.policies.kyverno.io',
  ]);
  expect(await ensureKyverno({ env: { ...env, PATH: '' } })).toEqual(programs);
});

test('two installs at once leave one whole folder', async () => {
  tools('path');
  const [first, second] = await Promise.all([ensureKyverno({ env }), ensureKyverno({ env })]);
  expect(first).toEqual(second);
  expect(cached()).toEqual(['kyverno-v1.19.1']);
});

test('an interrupted build leaves nothing', async () => {
  tools('path', { beforeBuild: `echo yes > ${write('building')}; exec sleep 60` });
  const interrupt = new AbortController();
  const install = ensureKyverno({ env, signal: interrupt.signal });
  await expect.poll(() => readFileSync(join(home, 'building'), 'utf8')).toBe('yes\n');
  interrupt.abort();
  await expect(install).rejects.toThrow(/aborted/);
  expect(cached()).toEqual([]);
});

test('a module with another checksum is not built', async () => {
  tools('path', { sum: 'h1:other' });
  await expect(ensureKyverno({ env })).rejects.toThrow(/does not match its pinned checksum/);
  expect(findKyverno(env)).toBeUndefined();
});

test.each([
  ['go', /needs Go 1\.26\.6 or later, but go is not on PATH.*micromamba.*KYVERNO_DIR/],
  ['helm', /needs helm, but helm is not on PATH.*micromamba.*KYVERNO_DIR/],
])('a missing %s is named', async (name, message) => {
  tools('path');
  rmSync(join(home, 'path', name));
  await expect(ensureKyverno({ env })).rejects.toThrow(message);
});

test("conda-forge's tools stand in for one that is too old and one that is missing", async () => {
  tools('conda');
  script('path/go', 'echo "go.mod requires go >= 1.26.6" >&2; exit 1');
  script('path/micromamba', `mkdir -p $4 && cp -r ${home}/conda $4/bin`);
  const lines = [];
  await ensureKyverno({ env, progress: (line) => lines.push(line) });
  expect(lines.join('\n')).toMatch(/Go .* from conda-forge.*requires go >= 1.26.6.*\n.*helm from conda-forge/);
  expect(cached()).toEqual(['kyverno-v1.19.1']);
});

test('KYVERNO_DIR saves the install, and what it lacks is named', async () => {
  const given = { ...env, KYVERNO_DIR: join(home, 'ready') };
  for (const name of PROGRAMS.slice(1)) script(`ready/${name}`);
  await expect(ensureKyverno({ env: given })).rejects.toThrow(/KYVERNO_DIR .* has no usable kyverno, chart\.yaml;/);
  script('ready/kyverno');
  write('ready/chart.yaml');
  expect((await ensureKyverno({ env: given })).admission).toBe(join(home, 'ready/kyverno'));
});

test('a chart without the policies.kyverno.io CRDs takes the spare ones, and keeps its own', () => {
  const chart = readChart(write('chart.yaml', crd('policies.kyverno.io')), EXAMPLE_CRDS);
  const named = (name) => chart.filter(({ object }) => object.metadata.name === name).map(({ origin }) => origin);
  expect(named('policies.kyverno.io')).toEqual([`${home}/chart.yaml:1`]);
  expect(named('generatingpolicies.policies.kyverno.io')).toHaveLength(1);
});
