import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { EXAMPLE_CRDS } from '../src/sandbox/examples.js';
import { installChart } from '../test/support/chart.js';
import { startCluster } from '../test/support/cluster.js';
import { startKygraph } from '../test/support/kygraph.js';
import { namespace } from '../test/support/objects.js';
import * as ops from '../test/support/operations.generated.js';
import { KNOWN_FAILURES } from './known-failures.js';
import { KUBE_CONTROLLERS, openLane } from './lane.js';
import { runStep, until } from './steps.js';

/** The chart's values for doing all of the background controller's work. The cases count on exceptions being on. */
export const TAKEOVER = { reconcile: ['update-requests', 'triggers'], exceptionNamespace: '*' };
export const TRIGGERED = ['generate', 'mutate-existing', 'cel-generate', 'cel-mutate-existing'];
/** A case that is known to fail is given only long enough to show that it no longer does. */
const KNOWN_PATIENCE_MS = 3000;

/** A cluster with no Kyverno, and a kygraph that has the rights which its chart gives it for these values. */
async function startWithChart(crds, values, kubeControllers) {
  const cluster = await startCluster({ crds: [crds] });
  try {
    await cluster.apply(namespace('kyverno'));
    cluster.plane.startControllers(kubeControllers);
    const kygraph = await startWriter(await installChart(cluster, values));
    return { cluster, kygraph, stop: () => kygraph.stop().then(cluster.stop) };
  } catch (error) {
    await cluster.stop();
    throw error;
  }
}

/** Starts the kygraph that `installChart` has described, and resolves once it writes. */
export async function startWriter({ kubeconfig, flags }) {
  const kygraph = await startKygraph(kubeconfig, flags);
  try {
    await until(async () => (await kygraph.field(ops.ServiceDocument)).leader, 'kygraph did not become the writer');
    return kygraph;
  } catch (error) {
    await kygraph.stop();
    throw error;
  }
}

async function startLane(crds, { quick }) {
  const { cluster, kygraph, stop } = await startWithChart(crds, TAKEOVER, KUBE_CONTROLLERS);
  const lane = await openLane(cluster, { quick }).catch((error) => stop().then(() => Promise.reject(error)));
  return { ...lane, stop, logs: kygraph.logs };
}

/** TTL cases name no policy, so they cannot get in each other's way. Those that need `rbac` may delete nothing. */
async function runTogether(cases, crds, restricted) {
  if (cases.length === 0) return [];
  const values = { reconcile: ['ttl'], ...(restricted && { rbac: { ttl: [] } }) };
  const { cluster, stop } = await startWithChart(crds, values, ['clusterrole-aggregation']);
  try {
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
    await stop();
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

export function readCases(dir) {
  const root = join(dir, 'cluster');
  return (existsSync(root) ? readdirSync(root) : [])
    .filter((name) => existsSync(join(root, name, 'case.yaml')))
    .map((name) => ({ ...parse(readFileSync(join(root, name, 'case.yaml'), 'utf8')), name, folder: join(root, name) }));
}

/**
 * Runs the `cluster` cases of the corpus in `dir` against real kygraph processes. The runner files no request.
 * `wanted` picks cases by area and name, and `every` takes every nth of those in each area.
 */
export async function runCluster(dir, { wanted = () => true, every = 1, lanes = 1, ...options } = {}) {
  const all = readCases(dir).filter(({ area, name }) => wanted(`cluster/${area}`, name));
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
