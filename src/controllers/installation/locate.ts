import { isAllowed, serviceAccount } from '../../kube/access/subject-review.js';
import type { KubeReader } from '../../kube/client/client.js';
import { findLive, listObjects } from '../../kube/client/list.js';
import { hasStatus } from '../../kube/errors.js';
import { identityOf } from '../../kube/object.js';
import type { Problem } from '../../kube/problem.js';
import type { ResourceType } from '../../kube/resource-type.js';
import type { JsonRecord } from '../../runtime/json.js';
import { COMPONENT_LABEL, type KyvernoDeployment } from './deployment.js';

/** The namespace, and the ConfigMap's name, of a release called `kyverno`. */
export const USUAL_NAME = 'kyverno';

const coreType = (resource: string, kind: string, namespaced: boolean): ResourceType => ({
  ...{ group: '', version: 'v1', resource, kind, namespaced },
  ...{ verbs: ['list', 'watch'], subresources: [] },
});

export const CONFIG_MAP_TYPE = coreType('configmaps', 'ConfigMap', true);
const NAMESPACE_TYPE = coreType('namespaces', 'Namespace', false);
/** Each of Kyverno's controllers may do this across the cluster, and no tenant may. */
const PROOF = { verb: 'update', group: 'kyverno.io', resource: 'globalcontextentries' };

export type Location = { readonly namespace: string } | { readonly problem: Problem };

async function isKyverno(reader: KubeReader, { namespace, account }: KyvernoDeployment): Promise<boolean> {
  return isAllowed(reader, serviceAccount(namespace, account), PROOF);
}

/**
 * Kyverno's namespace. Any tenant can label a Deployment, so outside the usual namespace one counts only if its account
 * has Kyverno's rights, or if there is no other place where Kyverno could be.
 */
export async function locate(
  reader: KubeReader,
  deployments: readonly KyvernoDeployment[],
  signal: AbortSignal,
): Promise<Location> {
  const candidates = new Map(deployments.map((deployment) => [deployment.namespace, deployment]));
  if (candidates.size === 0 || candidates.has(USUAL_NAME)) return { namespace: USUAL_NAME };
  const [first = USUAL_NAME] = candidates.keys();
  const usual = { namespace: '', name: USUAL_NAME };
  if (candidates.size === 1 && !(await findLive(reader, { type: NAMESPACE_TYPE, metadataOnly: true }, usual, signal)))
    return { namespace: first };
  const proven: string[] = [];
  for (const [namespace, deployment] of candidates) if (await isKyverno(reader, deployment)) proven.push(namespace);
  if (proven.length <= 1) return { namespace: proven[0] ?? USUAL_NAME };
  const message = 'Kyverno is installed in more than one namespace. Name one with --kyverno-namespace.';
  return { problem: { code: 'INVALID_SPEC', message } };
}

/** The name of the ConfigMap that Helm keeps when Kyverno is uninstalled. */
export async function findKeptConfigMap(reader: KubeReader, namespace: string, signal: AbortSignal): Promise<string> {
  const names: string[] = [];
  const labelSelector = `${COMPONENT_LABEL}=config`;
  const visit = (object: JsonRecord): void => {
    if ('enableDefaultRegistryMutation' in Object(object.data)) names.push(identityOf(object).name);
  };
  await listObjects(reader, { type: CONFIG_MAP_TYPE, namespace, labelSelector }, visit, signal).catch(
    (error: unknown) => {
      // The least role that kygraph runs with may read only the ConfigMap of the usual name.
      if (!hasStatus(error, 403)) throw error;
    },
  );
  return names.includes(USUAL_NAME) ? USUAL_NAME : (names[0] ?? USUAL_NAME);
}
