import { namedTypes } from '../../engine/cel/named-types.js';
import { findRule } from '../../engine/classic/applicability.js';
import { outputTypes } from '../../engine/classic/generate.js';
import { dutiesOf, type Duty } from '../../engine/duty.js';
import { POLICY_KINDS } from '../../engine/policy.js';
import { readPolicy } from '../../engine/read-policy.js';
import type { Catalog } from '../../kube/catalog.js';
import type { Cluster } from '../../kube/cluster.js';
import { objectsAsOf, replay } from '../../kube/history.js';
import { asRecord, type JsonRecord } from '../../kube/json.js';
import type { ResourceType } from '../../kube/resource-type.js';
import { type Header, progressId } from './progress-format.js';
import { typeName } from './type-name.js';

/** The types that a generating rule names for its output. */
export function namedOutputTypes(catalog: Catalog, policy: JsonRecord, duty: Duty): ResourceType[] {
  return duty.requestType === 'generate'
    ? outputTypes(catalog, asRecord(findRule(policy, duty.rule)?.generate))
    : namedTypes(catalog, asRecord(policy.spec));
}

/**
 * The synchronising rules that Kyverno had when it last renewed its Lease, or that came after, each as it last was and by
 * `progressId`. One that went before kygraph took over has output that nobody has cleaned up.
 */
export async function rulesSince(
  { reader, discovery: { catalog } }: Cluster,
  version: string,
  signal: AbortSignal,
): Promise<Map<string, Header>> {
  const headers = new Map<string, Header>();
  const kinds = POLICY_KINDS.filter(({ family }) => family === 'classic' || family === 'Generating');
  const reads = kinds.map(async (kind) => {
    const type = catalog?.find(kind, 'v1') ?? catalog?.find(kind);
    if (!catalog || !type) return;
    const visit = (object: JsonRecord): void => {
      const policy = readPolicy(kind, object);
      const { generation, created: since, edited } = policy.revision;
      for (const duty of dutiesOf(policy).filter(({ generates }) => generates)) {
        const { requestType, policyKey, rule, removal } = duty;
        const name = { requestType, policyKey, rule, policyUid: policy.uid };
        const types = namedOutputTypes(catalog, object, duty).map(typeName);
        headers.set(progressId(name), {
          ...name,
          generation,
          policyVersion: edited.version,
          since,
          removal,
          outputTypes: types,
        });
      }
    };
    for (const object of (await objectsAsOf(reader, type, {}, version, signal)) ?? []) visit(object);
    await replay(reader, type, version, visit, signal);
  });
  await Promise.all(reads);
  return headers;
}
