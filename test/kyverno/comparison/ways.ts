import { startWriter, TAKEOVER } from '../../../conformance/cluster.js';
import { KUBE_CONTROLLERS, openLane } from '../../../conformance/lane.js';
import { until } from '../../../conformance/steps.js';
import { untilInForce } from '../../../src/sandbox/kyverno/readiness.js';
import { isCrd } from '../../../src/sandbox/manifests.js';
import { startCluster } from '../../support/cluster.js';
import { namespace } from '../../support/objects.js';
import { EXCEPTIONS_ON, installChart, kyvernoChart, startKyvernoCluster } from '../support.js';

/** The way that the others are compared with. */
export const REFERENCE = 'Kyverno';
export const ALONE = 'kygraph alone';
export const BEHIND = 'kygraph behind the webhook';

const RESOURCE_WEBHOOKS = ['mutating', 'validating'].map(
  (type) => `/apis/admissionregistration.k8s.io/v1/${type}webhookconfigurations/kyverno-resource-${type}-webhook-cfg`,
);

const withKyverno = () =>
  startKyvernoCluster({ controllers: [], flags: EXCEPTIONS_ON, kubeControllers: KUBE_CONTROLLERS });

async function withCrdsOnly() {
  const crds = (await kyvernoChart()).filter(isCrd);
  const cluster = await startCluster({ crds: [] });
  await cluster.loader.load(crds);
  await cluster.apply(namespace('kyverno'));
  cluster.plane.startControllers(KUBE_CONTROLLERS);
  return cluster;
}

const webhookWaits = (cluster) => ({
  untilInForce: (policy) => untilInForce(cluster.admin, cluster.loader, policy),
  // Otherwise the next case's policy of the same name could be called ready before the webhook has its kinds.
  async untilNoPolicies() {
    for (const path of RESOURCE_WEBHOOKS)
      await until(async () => !(await cluster.admin.get(path)).webhooks, `${path} still has webhooks`);
  },
});

const SET_UPS = {
  [REFERENCE]: { start: withKyverno, controllers: ['admission', 'background'] },
  [ALONE]: { start: withCrdsOnly, values: TAKEOVER },
  // Here kygraph must learn from Kyverno's Deployments that exceptions are on.
  [BEHIND]: { start: withKyverno, controllers: ['admission'], values: { reconcile: TAKEOVER.reconcile } },
};

/**
 * A cluster on which the work of Kyverno's background controller is done in this way, and a lane to run cases on it.
 * The cases' `crds` come first, since Kyverno takes minutes to learn of a kind that arrives later.
 */
export async function startWay(name, crds) {
  const { start, controllers = [], values } = SET_UPS[name];
  const cluster = await start();
  let kygraph;
  const stop = async () => {
    await kygraph?.stop();
    await cluster.stop();
  };
  try {
    await cluster.applyAll(crds);
    await Promise.all(controllers.map((controller) => cluster.kyverno[controller].start()));
    // Where kygraph does not run it is installed all the same, so that every cluster has the same namespaces.
    const installed = await installChart(cluster, values);
    if (values) kygraph = await startWriter(installed);
    const lane = await openLane(cluster, { quick: true, ...(cluster.kyverno && webhookWaits(cluster)) });
    return { name, cluster, kygraph, lane, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
