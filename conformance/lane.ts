import { setTimeout as delay } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { RetryBudget } from '../src/kube/client/retry-budget.js';
import { Discovery } from '../src/kube/discovery/discovery.js';
import { hasStatus } from '../src/kube/errors.js';
import { pathOf, supports } from '../src/kube/resource-type.js';
import { systemClock } from '../src/runtime/clock.js';
import { aggregate } from '../test/support/chart.js';
import { namespace } from '../test/support/objects.js';
import { additionsToEdit, isKyvernos, namedIn, rightsFor } from './kinds.js';
import { objectsOfCase, runStep, unlessMissing, until } from './steps.js';

/** What a lane's kube-controller-manager must run. */
export const KUBE_CONTROLLERS = [
  'namespace',
  'garbagecollector',
  'serviceaccount',
  'root-ca-cert-publisher',
  'clusterrole-aggregation',
];
const REQUESTS = '/apis/kyverno.io/v2/namespaces/kyverno/updaterequests';
const BUILT_IN_NAMESPACES = ['default', 'kube-node-lease', 'kube-public', 'kube-system', 'kyverno', 'kygraph'];
/** What the controllers put in every namespace. */
const FURNITURE = ['configmaps/kube-root-ca.crt', 'serviceaccounts/default'];
const ALWAYS_SWEPT = ['Namespace', 'ConfigMap', 'Secret', 'ServiceAccount'];
const TO_EDIT = 'rbac.authorization.k8s.io/aggregate-to-edit';
const CALM_MS = 300;

export const isPolicy = (object) => isKyvernos(object) && object.kind.endsWith('Policy');
export const isBookkeeping = ({ metadata }) => metadata.namespace === 'kygraph' && metadata.name.startsWith('kygraph-');

/**
 * Runs one case after another on a cluster that has kygraph's chart. A policy reaches the whole cluster, so cases cannot
 * share one at the same time. Between them the cluster is put back as it was.
 *
 * `untilInForce` waits for a policy that a step has written, and `untilNoPolicies` for the last to be out of force.
 */
export async function openLane(cluster, { quick = false, untilInForce, untilNoPolicies } = {}) {
  const { admin } = cluster;
  const discovery = new Discovery(admin, systemClock, new RetryBudget(systemClock));
  const refresh = () => discovery.refresh(new AbortController().signal);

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

  /** The kinds that a case's objects name anywhere: all that it or its policies can make. */
  function typesOf(objects) {
    const isNamed = namedIn([objects, ALWAYS_SWEPT]);
    return discovery.catalog
      .preferred()
      .filter((type) => supports(type, 'list', 'delete') && isNamed(type))
      .filter(({ kind }) => !['CustomResourceDefinition', 'Lease', 'UpdateRequest'].includes(kind));
  }

  const progressLeft = async () =>
    (await admin.get('/api/v1/namespaces/kygraph/configmaps')).items.filter(({ metadata }) =>
      metadata.name.startsWith('kygraph-triggers-'),
    ).length;
  const requests = async () => (await admin.get(REQUESTS)).items;

  async function reset(before) {
    const isPolicyType = ({ group, kind }) => isPolicy({ apiVersion: `${group}/`, kind });
    for (const type of [...before.keys()].filter(isPolicyType))
      for (const item of await list(type)) await remove(type, item);
    await untilNoPolicies?.();
    await until(async () => {
      // One that is failing would take a quarter of a minute to be given up on.
      for (const { metadata, status } of await requests())
        if (status?.retryCount) await admin.delete(`${REQUESTS}/${metadata.name}`).catch(unlessMissing);
      return (await progressLeft()) + (await requests()).length === 0;
    }, 'the work of the policies was not finished');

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
        if (isBookkeeping(item)) continue;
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
  async function untilCalm(ms, calmMs = CALM_MS) {
    const deadline = Date.now() + ms;
    for (let since = Date.now(); Date.now() < Math.min(deadline, since + calmMs); await delay(CALM_MS / 3)) {
      const isBusy = ({ status }) => !status?.retryCount;
      if ((await requests()).some(isBusy)) since = Date.now();
    }
  }

  let cases = 0;
  /** Grants the case's rights and makes its namespace. `finish` throws if the lane can no longer be used. */
  async function begin(item, home = `case-${cases++}`) {
    const objects = objectsOfCase(item);
    await aggregate(cluster, 'conformance:case', rightsFor(objects, discovery.catalog));
    await aggregate(cluster, 'conformance:edit', additionsToEdit(objects, discovery.catalog), [TO_EDIT]);
    const before = new Map();
    for (const type of typesOf(objects))
      before.set(type, new Map((await list(type)).map((found) => [found.metadata.uid, found])));
    /** What the steps wrote, as it was stored. */
    const written = [];
    async function changed(object) {
      written.push(object);
      if (object.kind === 'Namespace') await furnished(object.metadata.name);
      if (isPolicy(object)) await untilInForce?.(object);
      if (object.kind !== 'CustomResourceDefinition') return;
      await refresh();
      const known = new Set([...before.keys()].map((type) => pathOf(type)));
      for (const type of typesOf(objects)) if (!known.has(pathOf(type))) before.set(type, new Map());
    }
    const options = { folder: item.folder, name: item.name, namespace: home, changed };
    await changed(await admin.create('/api/v1/namespaces', namespace(home)));
    return {
      before,
      written,
      step: (step, patienceMs) => runStep(cluster, step, { ...options, patienceMs, ...(quick && { wait: untilCalm }) }),
      finish: () => reset(before),
    };
  }

  /** Resolves to why the case failed, if it did. It throws if the lane can no longer be used. */
  async function run(item, patienceMs) {
    const running = await begin(item);
    let failure;
    try {
      for (const step of item.steps) await running.step(step, patienceMs);
    } catch (error) {
      failure = error.detail?.() ?? error.message;
    }
    await running.finish();
    return failure;
  }

  await refresh();
  for (const name of BUILT_IN_NAMESPACES) await furnished(name);
  return { begin, run, untilCalm, list };
}
