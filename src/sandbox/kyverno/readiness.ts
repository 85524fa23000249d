import { setTimeout as delay } from 'node:timers/promises';
import type { KubeReader } from '../../kube/client/client.js';
import { identityOf } from '../../kube/object.js';
import { pathOf } from '../../kube/resource-type.js';
import { SetupError } from '../../runtime/errors.js';
import { asArray, asRecord, asRecords, asText, at, isSameData, type JsonRecord } from '../../runtime/json.js';
import type { ManifestLoader } from '../loader.js';

const TIMEOUT_MS = 120_000;

async function until(holds: () => Promise<boolean>, failure: string, signal?: AbortSignal): Promise<void> {
  const deadline = Date.now() + TIMEOUT_MS;
  while (!(await holds())) {
    if (Date.now() > deadline) throw new SetupError(failure);
    await delay(100, undefined, { signal });
  }
}

function selects(role: JsonRecord, part: JsonRecord): boolean {
  return asRecords(at(role, 'aggregationRule', 'clusterRoleSelectors')).some(
    ({ matchLabels, matchExpressions }) =>
      !matchExpressions &&
      Object.entries(asRecord(matchLabels)).every(([key, value]) => at(part, 'metadata', 'labels', key) === value),
  );
}

const includes = (role: JsonRecord, part: JsonRecord): boolean =>
  asArray(part.rules).every((rule) => asArray(role.rules).some((held) => isSameData(held, rule)));

/** Resolves once each aggregated ClusterRole has the rules of those that it selects by `matchLabels`. */
export function untilAggregated(admin: KubeReader, signal?: AbortSignal): Promise<void> {
  const isAggregated = async (): Promise<boolean> => {
    const roles = asRecords((await admin.get('/apis/rbac.authorization.k8s.io/v1/clusterroles')).items);
    return roles.every((role) => roles.every((part) => !selects(role, part) || includes(role, part)));
  };
  return until(isAggregated, 'kube-controller-manager is not aggregating ClusterRoles', signal);
}

/** A CEL policy's own `ready` also depends on the reports controller's rights. */
function isInForce({ status }: JsonRecord): boolean {
  const has = (conditions: unknown, wanted: string): boolean =>
    asRecords(conditions).some(({ type, status: value }) => type === wanted && value === 'True');
  return (
    has(at(status, 'conditions'), 'Ready') || has(at(status, 'conditionStatus', 'conditions'), 'WebhookConfigured')
  );
}

/** Resolves once the admission controller says that its webhook acts on a policy. Some policies have no webhook. */
export async function untilInForce(
  admin: KubeReader,
  loader: ManifestLoader,
  policy: JsonRecord,
  signal?: AbortSignal,
): Promise<void> {
  const type = await loader.typeOf(asText(policy.apiVersion) ?? '', asText(policy.kind) ?? '');
  if (!type || /(Cleanup|Deleting)Policy$/.test(type.kind)) return;
  if ((at(policy, 'spec', 'evaluation', 'admission', 'enabled') ?? at(policy, 'spec', 'admission')) === false) return;
  const identity = identityOf(policy);
  const failure = `Kyverno did not make the ${type.kind} ${identity.name} ready`;
  await until(async () => isInForce(await admin.get(pathOf(type, identity))), failure, signal);
}
