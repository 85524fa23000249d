import { readsOfSpec } from '../../engine/cel/reads.js';
import type { KyvernoConfig } from '../../engine/kyverno-config.js';
import { UnsupportedError } from '../../engine/plan/plan.js';
import { readsBody } from '../../engine/policy/background-rule.js';
import type { PolicyDefinition } from '../../engine/policy/policy.js';
import type { EngineReader } from '../../engine/reader.js';
import type { Catalog } from '../../kube/discovery/catalog.js';
import { apiVersionOf, type ResourceType, supports } from '../../kube/resource-type.js';
import { at, hasFields } from '../../runtime/json.js';
import type { EvaluationPool } from '../evaluation/pool.js';
import type { Reporting } from '../installation/deployment.js';
import type { Namespaces } from '../object-cache/namespaces.js';
import { type CachedPolicy, indexKey } from '../policy-cache/cached-policy.js';
import { authoredRule, renewalOf } from './renewal.js';
import type { LiveSubject } from './snapshot.js';

const RESULTS = ['pass', 'fail', 'warn', 'error', 'skip'];

/** Whether a scan leaves a result in a policy report, whatever the policy decides. */
export const reportsEveryScan = ({ scans, aggregates, ruleTypes, results }: Reporting): boolean =>
  scans && aggregates && ruleTypes.includes('validate') && RESULTS.every((result) => results.includes(result));

/** A `foreach` over an empty list gives no result. */
function alwaysReports(policy: PolicyDefinition, name: string): boolean {
  const validate = authoredRule(policy, name)?.validate;
  return hasFields(validate) && !at(validate, 'foreach') && renewalOf(policy, name) === 'scan';
}

/** Whether an object's metadata is enough to tell that a scan gives it a result of this policy. */
function isPredictable(policy: PolicyDefinition): boolean {
  const { spec, policyKind, rules } = policy;
  if (readsBody(readsOfSpec(spec.matchConditions, spec.webhookConfiguration))) return false;
  if (policyKind.family === 'classic') return rules.some(({ name }) => alwaysReports(policy, name));
  const readsVariables = JSON.stringify(spec.matchConditions ?? []).includes('variables');
  return policyKind.family === 'Validating' && !readsVariables && renewalOf(policy, '') === 'scan';
}

/** Which policies a background scan is sure to report on, for each resource. It reads only kygraph's caches. */
export class Coverage {
  readonly byType = new Map<ResourceType, PolicyDefinition[]>();
  readonly #reader: EngineReader;

  constructor(
    private readonly evaluator: EvaluationPool,
    policies: Iterable<CachedPolicy>,
    catalog: Catalog,
    namespaces: Namespaces,
    config: KyvernoConfig,
  ) {
    const scanned = [...policies].filter(({ definition }) => isPredictable(definition));
    for (const type of catalog.preferred()) {
      if (!supports(type, 'list', 'watch') || type.resource === 'events') continue;
      const covering = scanned
        .filter(({ reach, definition }) => reach.has(indexKey(type, '')) && (type.namespaced || !definition.namespace))
        .map(({ definition }) => definition);
      if (covering.length > 0) this.byType.set(type, covering);
    }
    const refuse = (): Promise<never> => Promise.reject(new UnsupportedError('it needs a look-up'));
    this.#reader = {
      catalog,
      get: (type, _, name) =>
        type.kind === 'Namespace' && namespaces.cache.isSynced
          ? Promise.resolve({ metadata: namespaces.factsOf(name) })
          : refuse(),
      ...{ list: refuse, call: refuse, globalContext: refuse, openApi: refuse },
      // An exception gives a result too.
      exceptions: () => Promise.resolve([]),
      config: () => config,
      now: Date.now,
    };
  }

  async covers(policy: PolicyDefinition, type: ResourceType, subject: LiveSubject): Promise<boolean> {
    const { namespace: policyNamespace, policyKind } = policy;
    const { namespace, name, uid, labels, annotations } = subject;
    if (policyNamespace && policyNamespace !== namespace) return false;
    const metadata = { name, uid, labels, annotations, ...(namespace && { namespace }) };
    const object = { apiVersion: apiVersionOf(type), kind: type.kind, metadata };
    const requester = { userInfo: {}, roles: [], clusterRoles: [] };
    const matchRequest = { type, subresource: '', operation: 'CREATE', object, requester };
    const rules = await this.evaluator.run('reportedRules', { definition: policy, matchRequest }, this.#reader);
    return rules.some((rule) => policyKind.family !== 'classic' || alwaysReports(policy, rule));
  }
}
