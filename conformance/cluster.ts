import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { parse } from 'yaml';
import { EXAMPLE_CRDS } from '../src/sandbox/examples.js';
import { startCluster } from '../test/support/cluster.js';
import { startKygraph } from '../test/support/kygraph.js';
import { namespace, rule } from '../test/support/objects.js';
import * as ops from '../test/support/operations.generated.js';
import { runStep } from './steps.js';

/** The areas that kygraph does as a black box, and what it must reconcile for each. */
const RECONCILED = { ttl: 'ttl' };

/** A case that needs `rbac` gets a kygraph that can see everything and change nothing but its own state. */
async function kubeconfigFor(cluster, restricted) {
  if (!restricted) return cluster.kubeconfig;
  const user = await cluster.user('kygraph', 'kyverno');
  await cluster.grant(user, [rule(['get', 'list', 'watch'], ['*'], '*')]);
  await cluster.grant(user, [rule(['create', 'update'], ['leases', 'configmaps'], '*')], 'kyverno');
  return cluster.kubeconfigFor({ user: { token: user.token } });
}

async function runTogether(cases, crds, restricted) {
  if (cases.length === 0) return [];
  const cluster = await startCluster({ crds: [crds] });
  let kygraph;
  try {
    await cluster.apply(namespace('kyverno'));
    const reconciled = [...new Set(cases.map(({ area }) => RECONCILED[area]))];
    kygraph = await startKygraph(await kubeconfigFor(cluster, restricted), ['--reconcile', reconciled.join()]);
    for (let tries = 0; !(await kygraph.field(ops.ServiceDocument)).leader; tries++) {
      if (tries === 300) throw new Error('kygraph did not become the writer');
      await delay(100);
    }
    return await Promise.all(
      cases.map(async ({ area, name, folder, steps, weak }, index) => {
        try {
          await cluster.apply(namespace(`case-${index}`));
          for (const step of steps) await runStep(cluster, step, folder, `case-${index}`);
          return { area, name, weak, outcome: 'passed' };
        } catch (error) {
          return { area, name, weak, outcome: 'failed', detail: error.detail?.() ?? error.message };
        }
      }),
    );
  } finally {
    await kygraph?.stop();
    await cluster.stop();
  }
}

/** Runs the `cluster` cases of the corpus in `dir` against a real kygraph process. Other areas count as unsupported. */
export async function runCluster(dir) {
  const root = join(dir, 'cluster');
  const cases = (existsSync(root) ? readdirSync(root) : [])
    .filter((name) => existsSync(join(root, name, 'case.yaml')))
    .map((name) => ({ ...parse(readFileSync(join(root, name, 'case.yaml'), 'utf8')), name, folder: join(root, name) }));
  const runnable = cases.filter(({ area }) => Object.hasOwn(RECONCILED, area));
  const crds = existsSync(join(dir, 'crds')) ? join(dir, 'crds') : EXAMPLE_CRDS;
  const results = await Promise.all(
    [false, true].map((restricted) =>
      runTogether(
        runnable.filter(({ needs = [] }) => needs.includes('rbac') === restricted),
        crds,
        restricted,
      ),
    ),
  );
  const rest = cases
    .filter((item) => !runnable.includes(item))
    .map(({ area, name, weak }) => ({ area, name, weak, outcome: 'unsupported' }));
  return [...results.flat(), ...rest].map((result) => ({ ...result, area: `cluster/${result.area}` }));
}
