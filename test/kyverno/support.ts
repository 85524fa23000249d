/*
 * A sandbox with a real Kyverno in it. Files named test/kyverno/*.test.ts run with `npm run test:kyverno [-- FILE]`.
 *
 *   const cluster = await startKyvernoCluster({ controllers: ['admission', 'background'], flags: EXCEPTIONS_ON });
 *   await aggregate(cluster, 'secrets', [rule(['*'], ['secrets'])]);  // more rights, for Kyverno and kygraph alike
 *   await applyPolicy(cluster, policy);                               // resolves once the webhook acts on it
 *
 *   const { kubeconfig, flags } = await installChart(cluster, { reconcile: ['update-requests', 'triggers'] });
 *   const kygraph = await startKygraph(kubeconfig, flags);            // as the chart's ServiceAccount
 *
 *   const { background } = cluster.kyverno;                           // also admission, reports and cleanup
 *   await background.scale(0);                                        // and scale(1), which waits until it leads
 *   background.pause();                                               // and resume()
 *   await background.kill();                                          // and start(); the Deployment stays at 1
 *   await background.setFlags(['--genWorkers=1']);                    // in the Deployment too; restarts it
 *   readFileSync(background.logFile, 'utf8');
 *   await cluster.stop();
 */
import { EXAMPLE_CRDS } from '../../src/sandbox/examples.js';
import { readChart } from '../../src/sandbox/kyverno/chart.js';
import { ensureKyverno } from '../../src/sandbox/kyverno/programs.js';
import { untilInForce } from '../../src/sandbox/kyverno/readiness.js';
import { CONTROLLER_NAMES, installRelease } from '../../src/sandbox/kyverno/release.js';
import { startCluster } from '../support/cluster.js';
import { hasShared, shared } from '../support/shared.js';

export { aggregate, installChart } from '../support/chart.js';

const EXCEPTIONS = ['--enablePolicyException=true', '--exceptionNamespace=*'];
export const EXCEPTIONS_ON = { admission: EXCEPTIONS, background: EXCEPTIONS, reports: EXCEPTIONS };

let chart;

/** The objects of Kyverno's chart, which take seconds to parse. */
export async function kyvernoChart() {
  const programs = await ensureKyverno();
  return (chart ??= readChart(programs.chart, hasShared ? shared('conformance/crds') : EXAMPLE_CRDS));
}

/**
 * As `startCluster`, with Kyverno's chart applied. Resolves once `controllers` are ready; the others are scaled to
 * zero. `flags` are by controller, and `kubeControllers` are more of kube-controller-manager's.
 */
export async function startKyvernoCluster({ controllers = CONTROLLER_NAMES, flags = {}, kubeControllers = [] } = {}) {
  const programs = await ensureKyverno();
  const chart = await kyvernoChart();
  const cluster = await startCluster({ crds: [] });
  let kyverno = {};
  const stop = async () => {
    await Promise.all(Object.values(kyverno).map((controller) => controller.close()));
    await cluster.stop();
  };
  try {
    cluster.plane.startControllers([...new Set(['clusterrole-aggregation', ...kubeControllers])]);
    kyverno = await installRelease({ plane: cluster.plane, loader: cluster.loader, programs, chart });
    for (const [name, given] of Object.entries(flags)) await kyverno[name].setFlags(given);
    await Promise.all(controllers.map((name) => kyverno[name].start()));
  } catch (error) {
    await stop();
    throw error;
  }
  return { ...cluster, kyverno, programs, stop };
}

export async function applyPolicy(cluster, policy) {
  await cluster.apply(policy);
  await untilInForce(cluster.admin, cluster.loader, policy);
}
