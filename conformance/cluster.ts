import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { EXAMPLE_CRDS } from '../src/sandbox/examples.js';
import { startCluster } from '../test/support/cluster.js';
import { startKygraph } from '../test/support/kygraph.js';
import { namespace, rule } from '../test/support/objects.js';
import * as ops from '../test/support/operations.generated.js';
import { KNOWN_FAILURES } from './known-failures.js';
import { startLane } from './lane.js';
import { runStep, until } from './steps.js';

const TRIGGERED = ['generate', 'mutate-existing', 'cel-generate', 'cel-mutate-existing'];
/** A case that is known to fail is given only long enough to show that it no longer does. */
const KNOWN_PATIENCE_MS = 3000;

/** A case that needs `rbac` gets a kygraph that can see everything and change nothing but its own state. */
async function kubeconfigFor(cluster, restricted) {
  if (!restricted) return cluster.kubeconfig;
  const user = await cluster.user('kygraph', 'kyverno');
  await cluster.grant(user, [rule(['get', 'list', 'watch'], ['*'], '*')]);
  await cluster.grant(user, [rule(['create', 'update'], ['leases', 'configmaps'], '*')], 'kyverno');
  return cluster.kubeconfigFor({ user: { token: user.token } });
}

/** TTL cases name no policy, so they cannot get in each other's way. */
async function runTogether(cases, crds, restricted) {
  if (cases.length === 0) return [];
  const cluster = await startCluster({ crds: [crds] });
  let kygraph;
  try {
    await cluster.apply(namespace('kyverno'));
    kygraph = await startKygraph(await kubeconfigFor(cluster, restricted), ['--reconcile', 'ttl']);
    await until(async () => (await kygraph.field(ops.ServiceDocument)).leader, 'kygraph did not become the writer');
    return await Promise.all(
      cases.map(async ({ area, name, folder, steps, weak }, index) => {
        try {
          await cluster.apply(namespace(`case-${index}`));
          for (const step of steps) await runStep(cluster, step, { folder, name, namespace: `case-${index}` });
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

/** Each lane takes the next case, longest first. A lane that breaks is replaced, so one fault fails one case. */
async function runInLanes(cases, crds, { lanes, quick, onResult }) {
  const waits = ({ steps }) => steps.reduce((sum, { after = '0' }) => sum + parseFloat(after), 0);
  const waiting = cases.toSorted((a, b) => waits(b) - waits(a)).values();
  const results = [];
  const work = async () => {
    let lane;
    try {
      for (const item of waiting) {
        const { area, name, weak } = item;
        lane ??= await startLane(crds, { quick });
        const known = KNOWN_FAILURES.get(name);
        const logged = lane.logs().length;
        let detail;
        let logs = [];
        try {
          detail = await lane.run(item, known && KNOWN_PATIENCE_MS);
          logs = lane.logs().slice(logged);
        } catch (error) {
          detail = `afterwards: ${error.detail?.() ?? error.message}`;
          await lane.stop();
          lane = undefined;
        }
        const outcome = detail === undefined ? 'passed' : known ? 'unsupported' : 'failed';
        results.push({ area, name, weak, outcome, detail: detail && (known ?? detail) });
        onResult?.(results.at(-1), logs);
      }
    } finally {
      await lane?.stop();
    }
  };
  await Promise.all(Array.from({ length: lanes }, work));
  return results;
}

/**
 * Runs the `cluster` cases of the corpus in `dir` against real kygraph processes. The runner files no request.
 * `wanted` picks cases by area and name, and `every` takes every nth of those in each area.
 */
export async function runCluster(dir, { wanted = () => true, every = 1, lanes = 1, ...options } = {}) {
  const root = join(dir, 'cluster');
  const all = (existsSync(root) ? readdirSync(root) : [])
    .filter((name) => existsSync(join(root, name, 'case.yaml')))
    .map((name) => ({ ...parse(readFileSync(join(root, name, 'case.yaml'), 'utf8')), name, folder: join(root, name) }))
    .filter(({ area, name }) => wanted(`cluster/${area}`, name));
  const cases = all.filter((item) => all.filter(({ area }) => area === item.area).indexOf(item) % every === 0);
  const crds = existsSync(join(dir, 'crds')) ? join(dir, 'crds') : EXAMPLE_CRDS;
  const expiring = (restricted) =>
    cases.filter(({ area, needs = [] }) => area === 'ttl' && needs.includes('rbac') === restricted);
  const triggered = cases.filter(({ area }) => TRIGGERED.includes(area));
  const results = [
    ...(await Promise.all([false, true].map((restricted) => runTogether(expiring(restricted), crds, restricted)))),
    await runInLanes(triggered, crds, { lanes, ...options }),
    // These are about admission, and about a status that only Kyverno writes.
    cases
      .filter((item) => item.area !== 'ttl' && !triggered.includes(item))
      .map(({ area, name, weak }) => ({ area, name, weak, outcome: 'unsupported' })),
  ];
  return results.flat().map((result) => ({ ...result, area: `cluster/${result.area}` }));
}
