import { generateLabel, labelValue } from '../../engine/plan/ownership.js';
import { authorshipOf } from '../../engine/policy/authorship.js';
import { backgroundRulesOf } from '../../engine/policy/background-rule.js';
import type { PolicyDefinition } from '../../engine/policy/policy.js';
import type { Catalog } from '../../kube/discovery/catalog.js';
import { identityOf } from '../../kube/object.js';
import { apiVersionOf, type ResourceType, supports } from '../../kube/resource-type.js';
import { asRecords, asText, at, type JsonRecord } from '../../runtime/json.js';
import type { PolicyCacheController } from '../policy-cache/controller.js';
import type { Drift } from './drift.js';
import { SETTLE_MS } from './rule-scan.js';
import type { DriftSnapshot } from './snapshot.js';

/** Nothing generates these, or they carry the labels of an object that was generated. */
const NEVER_OUTPUT = /^(events|leases|endpoints|endpointslices|updaterequests|\w*reports|nodes|controllerrevisions)$/;

/** A policy that is gone no longer says what it made, so any type may hold its output. */
export const searchedTypes = (catalog: Catalog): ResourceType[] =>
  catalog.preferred().filter((type) => supports(type, 'list', 'create') && !NEVER_OUTPUT.test(type.resource));

/** Finds output whose labels name a policy, a rule or a trigger that is gone. */
export class OrphanSearch {
  /** By the name as a label has it. */
  readonly #policies = new Map<string, PolicyDefinition[]>();

  constructor(
    private readonly policyCache: PolicyCacheController,
    private readonly catalog: Catalog,
    private readonly snapshot: DriftSnapshot,
  ) {
    for (const { definition } of policyCache.policies.values()) {
      const key = labelValue(definition.name);
      this.#policies.set(key, [...(this.#policies.get(key) ?? []), definition]);
    }
  }

  /** It throws if the type, or that of a trigger, cannot be listed. */
  async search(type: ResourceType, found: Drift[]): Promise<void> {
    const { snapshot, catalog } = this;
    for (const output of (await snapshot.outputs(type, false)).byName.values()) {
      const label = (name: string): string => generateLabel(output, name);
      const triggerType = catalog.ofKind(label('trigger-kind')).find(({ group }) => group === label('trigger-group'));
      const uid = label('trigger-uid');
      const generatedBy = this.#makerOf(output);
      const needsTrigger = generatedBy === 'present' && uid !== '';
      const isTriggerGone = needsTrigger && (!triggerType || !(await snapshot.objects(triggerType, false)).has(uid));
      const gone = generatedBy === 'policy' || generatedBy === 'rule' ? generatedBy : isTriggerGone && 'trigger';
      if (!gone || !this.#stands(output)) continue;
      const identity = identityOf(output);
      const namespace = label('trigger-namespace');
      found.push({
        state: 'ORPHANED',
        resource: {
          ...identity,
          apiVersion: apiVersionOf(type),
          kind: type.kind,
          namespace: asText(identity.namespace),
        },
        scope: { type, namespace: identity.namespace },
        policyName: label('policy-name'),
        rule: asText(label('rule-name')),
        trigger: triggerType && {
          apiVersion: apiVersionOf(triggerType),
          kind: triggerType.kind,
          namespace,
          name: asText(label('trigger-name')),
          uid,
        },
        changes: [],
        since: undefined,
        cause: `Its ${gone} is gone.`,
      });
    }
  }

  #stands(output: JsonRecord): boolean {
    const { deletionTimestamp, ownerReferences } = at(output, 'metadata') as JsonRecord;
    const isCopy = asRecords(ownerReferences).some(({ controller }) => controller === true);
    return !deletionTimestamp && !isCopy && this.snapshot.takenAt - authorshipOf(output).createdAt >= SETTLE_MS;
  }

  /** What is gone. `unknown` also stands for a rule that a deletion sets off, whose trigger is meant to be gone. */
  #makerOf(output: JsonRecord): 'policy' | 'rule' | 'present' | 'unknown' {
    const [rule, policyNamespace] = [generateLabel(output, 'rule-name'), generateLabel(output, 'policy-namespace')];
    const kinds = rule
      ? [policyNamespace ? 'Policy' : 'ClusterPolicy']
      : ['GeneratingPolicy', 'NamespacedGeneratingPolicy'];
    const homes = rule ? [policyNamespace] : ['', identityOf(output).namespace];
    const policies = (this.#policies.get(generateLabel(output, 'policy-name')) ?? []).filter(
      ({ policyKind, namespace }) => kinds.includes(policyKind.kind) && homes.includes(namespace),
    );
    if (policies.length === 0) return this.policyCache.isSynced(kinds) ? 'policy' : 'unknown';
    const backgroundRule = policies
      .flatMap(backgroundRulesOf)
      .find((one) => one.generates && labelValue(one.rule) === rule);
    return !backgroundRule ? 'rule' : backgroundRule.actsOnDelete ? 'unknown' : 'present';
  }
}
