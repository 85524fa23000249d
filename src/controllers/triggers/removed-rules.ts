import { namedTypes } from '../../engine/cel/named-types.js';
import { findRule } from '../../engine/classic/applicability.js';
import { outputTypes } from '../../engine/classic/generate.js';
import { type BackgroundRule, readBackgroundRules } from '../../engine/policy/background-rule.js';
import { POLICY_KINDS } from '../../engine/policy/policy.js';
import { readPolicy } from '../../engine/policy/read-policy.js';
import { objectsAsOf, replay } from '../../kube/client/history.js';
import type { Cluster } from '../../kube/cluster.js';
import type { Catalog } from '../../kube/discovery/catalog.js';
import type { ResourceType } from '../../kube/resource-type.js';
import { asRecord, type JsonRecord } from '../../runtime/json.js';
import { type Header, progressId } from './progress/format.js';
import { typeName } from './progress/type-name.js';

/** The types that a generating rule names for its output. */
export function namedOutputTypes(catalog: Catalog, policy: JsonRecord, backgroundRule: BackgroundRule): ResourceType[] {
  return backgroundRule.requestType === 'generate'
    ? outputTypes(catalog, asRecord(findRule(policy, backgroundRule.rule)?.generate))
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
      for (const backgroundRule of readBackgroundRules(policy).filter(({ generates }) => generates)) {
        const { requestType, policyKey, rule, removal } = backgroundRule;
        const name = { requestType, policyKey, rule, policyUid: policy.uid };
        const types = namedOutputTypes(catalog, object, backgroundRule).map(typeName);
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
    await replay(reader, { type }, version, visit, signal);
  });
  await Promise.all(reads);
  return headers;
}
