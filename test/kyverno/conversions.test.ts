import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { OfflineCluster } from '../../src/engine/validate/offline.js';
import { parseYaml } from '../../src/engine/values/text.js';
import { writeJson } from '../../src/formats/json-text.js';
import { pathOf } from '../../src/kube/resource-type.js';
import { ensureKyverno } from '../../src/sandbox/kyverno/programs.js';
import { inParallel } from '../support/cluster.js';
import { classicLibrary } from '../support/library.js';
import { hasShared } from '../support/shared.js';
import { convert, crdsFor, deriveObjects } from '../support/twins.js';
import { startKyvernoCluster } from './support.js';

/* Kyverno judges what the converter makes of the library. EVERY=1 puts all policies to its CLI, and the default every eighth. */
const EVERY = Number(process.env.EVERY ?? 8);
const ONLY = new RegExp(process.env.CASES ?? '');
const MAX_DERIVED = 40;

async function converted() {
  const all = [];
  for (const each of classicLibrary().filter(({ policy }) => ONLY.test(policy.metadata.name))) {
    const [{ manifests }] = await convert([each.policy]);
    if (manifests.length > 0) all.push({ ...each, manifests });
  }
  return all;
}

test.skipIf(!hasShared)("Kyverno's API accepts every converted policy", async () => {
  const flags = { admission: ['--clientRateLimitQPS=1000', '--clientRateLimitBurst=1000'] };
  const cluster = await startKyvernoCluster({ controllers: ['admission'], flags });
  onTestFinished(() => cluster.stop());
  const create = async (manifest) => {
    const path = pathOf(
      await cluster.loader.typeOf(manifest.apiVersion, manifest.kind),
      manifest.metadata.namespace ? { namespace: 'default' } : {},
    );
    return cluster.admin.create(path, manifest, { dryRun: true, query: { fieldValidation: 'Strict' } }).then(
      () => 'accepted',
      (error) => error.detail(),
    );
  };
  const manifests = (await converted()).flatMap((each) => each.manifests);
  const validating = manifests.find(({ kind }) => kind === 'ValidatingPolicy');
  const broken = { ...validating, spec: { ...validating.spec, validations: [{ expression: "[1, 'a'].size() > 0" }] } };
  await expect.poll(() => create(broken), { message: 'the webhook checks types' }).toContain('denied the request');
  for (const manifest of manifests) expect.soft(await create(manifest), manifest.metadata.name).toBe('accepted');
  console.log(`${manifests.length} converted policies were put to Kyverno's API`);
});

/** What the CLI makes of each object: whether it fails, and the objects that are left or made. */
async function outcomesOf(cli, folder, policies, objects) {
  const documents = (all) => all.map((each) => writeJson(each)).join('\n---\n');
  writeFileSync(join(folder, 'policies.yaml'), documents(policies));
  writeFileSync(join(folder, 'objects.yaml'), documents(objects));
  writeFileSync(join(folder, 'out.yaml'), '');
  const flags = ['-r', 'objects.yaml', '-o', 'out.yaml', '-p', '--output-format', 'json', '--continue-on-fail'];
  const printed = await new Promise((resolve) =>
    execFile(
      cli,
      ['apply', 'policies.yaml', ...flags],
      { cwd: folder, maxBuffer: 2 ** 28, timeout: 120_000 },
      (_, stdout, stderr) => resolve(stdout + stderr),
    ),
  );
  const reports = (printed.match(/\{"kind":"\w*Report".*/g) ?? []).map((line) => JSON.parse(line));
  if (/^(Error|panic):/m.test(printed)) return printed;
  const nameOf = ({ kind, namespace, name }) => `${kind} ${namespace ?? ''}/${name}`;
  const left = new Map(objects.map((each) => [nameOf({ ...each, ...each.metadata }), each]));
  for (const object of parseYaml(readFileSync(join(folder, 'out.yaml'), 'utf8')).filter((each) => each?.metadata)) {
    const labels = Object.entries(object.metadata.labels ?? {}).filter(
      ([key]) => !/^generate\.kyverno|managed-by$/.test(key),
    );
    left.set(nameOf({ ...object, ...object.metadata }), {
      ...object,
      metadata: { ...object.metadata, labels: Object.fromEntries(labels) },
    });
  }
  for (const { result, resources } of reports.flatMap(({ results }) => results ?? []))
    if (['fail', 'warn', 'error'].includes(result)) left.set(nameOf(resources[0]), 'fails');
  return Object.fromEntries(Array.from(left, ([name, object]) => [name, withoutEmpty(object)]));
}

/** Without a cluster the CLI makes a plural of its own for a custom kind: `meshs`. */
const withGuessedPlurals = (manifests, crds) =>
  crds.reduce((all, { spec: { names } }) => {
    const guess = `${names.kind.toLowerCase().replace(/y$/, 'ie').replace(/s$/, 'se')}s`;
    return JSON.parse(JSON.stringify(all).replaceAll(`"${names.plural}"`, `"${guess}"`));
  }, manifests);

function withoutEmpty(value) {
  if (typeof value !== 'object' || value === null) return value ?? undefined;
  if (Array.isArray(value)) return value.map(withoutEmpty);
  const entries = Object.entries(value)
    .map(([key, inner]) => [key, withoutEmpty(inner)])
    .filter(([, inner]) => inner !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** A classic merge drops such items, which a twin keeps. */
const repeatsKey = (value) =>
  typeof value === 'object' &&
  value !== null &&
  (Object.values(value).some(repeatsKey) ||
    (Array.isArray(value) &&
      ['name', 'mountPath'].some((key) => {
        const keys = value.flatMap((item) => item?.[key] ?? []);
        return new Set(keys).size < keys.length;
      })));

/** The CLI has no cluster to read and no requester, and random values and times differ from run to run. */
const needsMoreThanFiles = ({ spec }) =>
  /request\.userInfo|\{\{\s*serviceAccountName|namespaceObject/.test(JSON.stringify(spec)) ||
  /"(apiCall|configMap|globalReference|targets)":\{?\[?\{?"(?!<)(urlPath|jmesPath|name|apiVersion|method)|random\(|time_now/.test(
    JSON.stringify(
      spec.rules.map(({ context, mutate, generate, validate }) => [
        context,
        mutate?.targets && { targets: mutate.targets },
        mutate,
        generate,
        validate?.foreach,
      ]),
    ),
  );

test.skipIf(!hasShared)(
  "Kyverno's CLI makes the same of each object, by the old policy and by the new",
  { timeout: 3_600_000 },
  async () => {
    const { cli } = await ensureKyverno();
    const chosen = (await converted())
      .filter(({ policy }) => !needsMoreThanFiles(policy))
      .filter((_, index) => index % EVERY === 0);
    const counts = { policies: 0, objects: 0, failing: 0 };
    await inParallel(
      chosen.length,
      async (index) => {
        const { policy, manifests, resources } = chosen[index];
        const crds = crdsFor(resources);
        const { difference, objects: derived } = await deriveObjects([policy], manifests, crds);
        expect.soft(difference, `kygraph, of ${policy.metadata.name}`).toBeUndefined();
        const cluster = new OfflineCluster(crds, [], 'default');
        const isMerging = JSON.stringify(policy.spec).includes('patchStrategicMerge');
        const seen = new Set();
        const step = Math.ceil(derived.length / MAX_DERIVED);
        const objects = [
          ...resources.map((each) => cluster.admitted(each)),
          ...derived.filter((object, place) => place % step === 0 && !(isMerging && repeatsKey(object))),
        ].map((object, place) => {
          const key = `${object.kind} ${object.metadata.name}`;
          const name = seen.has(key) ? `${object.metadata.name}-${place}` : object.metadata.name;
          seen.add(key);
          return {
            ...object,
            metadata: { ...object.metadata, name, namespace: object.metadata.namespace ?? 'default' },
          };
        });
        if (objects.length === 0) return;
        const folder = mkdtempSync(join(tmpdir(), 'kygraph-conversion-'));
        onTestFinished(() => rmSync(folder, { recursive: true }));
        const old = await outcomesOf(cli, folder, [policy], objects);
        expect.soft(old, `the CLI's answer for ${policy.metadata.name}`).toBeTypeOf('object');
        const now = await outcomesOf(cli, folder, withGuessedPlurals(manifests, crds), objects);
        expect.soft(now, policy.metadata.name).toEqual(old);
        counts.policies++;
        counts.objects += objects.length;
        counts.failing += Object.values(old).filter((each) => each === 'fails').length;
      },
      2,
    );
    console.log(
      `${counts.policies} policies and ${counts.objects} objects, of which ${counts.failing} fail, were put to Kyverno's CLI`,
    );
    expect(counts.failing).toBeGreaterThan(0);
  },
);
