import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { Discovery } from '../src/kube/discovery.js';
import { systemClock } from '../src/kube/clock.js';
import { hasStatus } from '../src/kube/errors.js';
import { pathOf, supports } from '../src/kube/resource-type.js';
import { RetryBudget } from '../src/kube/retry-budget.js';
import { startCluster } from '../test/support/cluster.js';
import { startKygraph } from '../test/support/kygraph.js';
import { namespace } from '../test/support/objects.js';
import * as ops from '../test/support/operations.generated.js';
import { runStep, unlessMissing, until } from './steps.js';

const CONTROLLERS = ['namespace', 'garbagecollector', 'serviceaccount', 'root-ca-cert-publisher'];
const REQUESTS = '/apis/kyverno.io/v2/namespaces/kyverno/updaterequests';
const BUILT_IN_NAMESPACES = ['default', 'kube-node-lease', 'kube-public', 'kube-system', 'kyverno'];
/** What the controllers put in every namespace. */
const FURNITURE = ['configmaps/kube-root-ca.crt', 'serviceaccounts/default'];
const ALWAYS_SWEPT = ['Namespace', 'ConfigMap', 'Secret', 'ServiceAccount'];
const CALM_MS = 300;

/**
 * A cluster and a kygraph that run one case after another. A policy reaches the whole cluster, so cases cannot share one
 * at the same time. Between them the cluster is put back as it was.
 */
export async function startLane(crds, { quick }) {
  const cluster = await startCluster({ crds: [crds] });
  const { admin } = cluster;
  const discovery = new Discovery(admin, systemClock, new RetryBudget(systemClock));
  let kygraph;
  const stop = async () => {
    await kygraph?.stop();
    await cluster.stop();
  };

  /** They are triggers too, and must not race with the case's own. */
  async function furnished(name) {
    for (const path of FURNITURE)
      await until(() => admin.get(`/api/v1/namespaces/${name}/${path}`).catch(unlessMissing), `${name} has no ${path}`);
  }

  const list = async (type) => (await admin.get(pathOf(type))).items;
  const remove = (type, { metadata }) =>
    admin
      .delete(pathOf(type, metadata), { gracePeriodSeconds: 0, propagationPolicy: 'Background' })
      .catch(unlessMissing);

  /** The kinds that a case's files name anywhere: all that it or its policies can make. */
  async function typesOf(folder) {
    await discovery.refresh(new AbortController().signal);
    const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    const text = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8')).join('\n');
    const words = new Set([...text.match(/\w+/g), ...ALWAYS_SWEPT]);
    return discovery.catalog
      .preferred()
      .filter((type) => supports(type, 'list', 'delete') && (words.has(type.kind) || words.has(type.resource)))
      .filter(({ kind }) => !['CustomResourceDefinition', 'Lease', 'UpdateRequest'].includes(kind));
  }

  const isBookkeeping = ({ metadata }) => metadata.namespace === 'kyverno' && metadata.name.startsWith('kygraph-');
  const progressLeft = async () =>
    (await admin.get('/api/v1/namespaces/kyverno/configmaps')).items.filter(isBookkeeping).length;
  const requests = async () => (await admin.get(REQUESTS)).items;

  async function reset(before) {
    const isPolicy = ({ group, kind }) => group.endsWith('kyverno.io') && kind.endsWith('Policy');
    for (const type of [...before.keys()].filter(isPolicy))
      for (const item of await list(type)) await remove(type, item);
    await until(async () => {
      // One that is failing would take a quarter of a minute to be given up on.
      for (const { metadata, status } of await requests())
        if (status?.retryCount) await admin.delete(`${REQUESTS}/${metadata.name}`).catch(unlessMissing);
      return (await progressLeft()) + (await requests()).length === 0;
    }, 'kygraph did not finish with the policies');

    const [namespaces] = [...before.keys()].filter(({ kind }) => kind === 'Namespace');
    const added = (await list(namespaces)).filter(({ metadata }) => !before.get(namespaces).has(metadata.uid));
    const finalize = ({ metadata: { name } }) => {
      const path = pathOf(namespaces, { name, subresource: 'finalize' });
      return admin.update(path, { ...namespace(name), spec: { finalizers: [] } }).catch(unlessMissing);
    };
    // Without its finalizer, a namespace is left alone by the namespace controller. That would take five seconds to
    // start, and could then be emptying the next case's namespace of the same name.
    for (const item of added) {
      await finalize(item);
      await remove(namespaces, item).catch((error) => hasStatus(error, 409) || Promise.reject(error));
    }
    for (const [type, originals] of before) {
      for (const item of await list(type)) {
        const original = originals.get(item.metadata.uid);
        if (original) await restore(type, item, original);
        else if (type !== namespaces) {
          if (item.metadata.finalizers)
            await admin.patch(pathOf(type, item.metadata), { metadata: { finalizers: null } });
          await remove(type, item);
        }
      }
    }
    for (const item of added) await finalize(item);
    await until(async () => (await list(namespaces)).length === before.get(namespaces).size, 'a namespace did not go');
    for (const name of BUILT_IN_NAMESPACES) await furnished(name);
  }

  async function restore(type, item, original) {
    const content = ({ metadata: { labels, annotations }, data }) => ({ labels, annotations, data });
    if (isDeepStrictEqual(content(item), content(original))) return;
    const metadata = { ...original.metadata, resourceVersion: undefined, managedFields: undefined };
    await admin.update(pathOf(type, item.metadata), { ...original, metadata });
  }

  /** Ends a wait early, once there has been no request for a moment. */
  async function untilCalm(ms) {
    const deadline = Date.now() + ms;
    for (let since = Date.now(); Date.now() < Math.min(deadline, since + CALM_MS); await delay(CALM_MS / 3)) {
      const isBusy = ({ status }) => !status?.retryCount;
      if ((await requests()).some(isBusy)) since = Date.now();
    }
  }

  let cases = 0;
  /** Resolves to why the case failed, if it did. It throws if the lane can no longer be used. */
  async function run({ name, folder, steps }, patienceMs) {
    const before = new Map();
    for (const type of await typesOf(folder))
      before.set(type, new Map((await list(type)).map((item) => [item.metadata.uid, item])));
    const options = { folder, name, namespace: `case-${cases++}`, prepare: furnished, patienceMs };
    let failure;
    try {
      await admin.create('/api/v1/namespaces', namespace(options.namespace));
      await furnished(options.namespace);
      for (const step of steps) await runStep(cluster, step, { ...options, ...(quick && { wait: untilCalm }) });
    } catch (error) {
      failure = error.detail?.() ?? error.message;
    }
    // A case may have brought a CRD.
    for (const type of await typesOf(folder)) if (!before.has(type)) before.set(type, new Map());
    await reset(before);
    return failure;
  }

  try {
    await cluster.apply(namespace('kyverno'));
    cluster.plane.startControllers(CONTROLLERS);
    kygraph = await startKygraph(cluster.kubeconfig, ['--reconcile', 'update-requests,triggers']);
    await until(async () => (await kygraph.field(ops.ServiceDocument)).leader, 'kygraph did not become the writer');
    for (const name of BUILT_IN_NAMESPACES) await furnished(name);
  } catch (error) {
    await stop();
    throw error;
  }
  return { run, stop, logs: () => kygraph.logs() };
}
