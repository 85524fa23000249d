import { descriptionsOf } from '../../engine/policy/classic-rule.js';
import type { PolicyDefinition } from '../../engine/policy/policy.js';
import { resourceRulesOf } from '../../engine/policy/resource-rule.js';
import { settingsOf } from '../../engine/policy/settings.js';
import { textAt } from '../../engine/values/record.js';
import { asStrings, hasFields, type JsonRecord } from '../../runtime/json.js';
import type { PolicyCacheController } from '../policy-cache/controller.js';

/** When Kyverno replaces a result: at each scan and admission, only at admission, or never as a matter of course. */
export type Renewal = 'scan' | 'admission' | 'never';

/** What is behind a result. */
export interface Origin {
  readonly renewal: Renewal;
  /** `name` or `namespace/name`. */
  readonly policyKey: string;
  /** Undefined for another engine's result, and while the cache cannot tell. `gone` goes for a classic rule too. */
  readonly policy: PolicyDefinition | 'gone' | undefined;
}

export type OriginOf = (result: JsonRecord) => Origin;

/** By a result's `source`: the kind of a cluster-wide policy, then of a namespaced one. */
const KINDS = new Map([
  ['kyverno', ['ClusterPolicy', 'Policy']],
  ...['Validating', 'ImageValidating', 'Mutating', 'Generating'].map((family): [string, string[]] => [
    `Kyverno${family}Policy`,
    [`${family}Policy`, `Namespaced${family}Policy`],
  ]),
]);

/** A scan takes each object for a creation. No operations at all means every one. */
function renewalOn(operations: readonly string[], isScanned: boolean): Renewal {
  const hears = (operation: string): boolean =>
    operations.length === 0 || operations.includes(operation) || operations.includes('*');
  if (isScanned && hears('CREATE')) return 'scan';
  return hears('UPDATE') ? 'admission' : 'never';
}

/** The classic rule of this name, or the one that autogen made it from. */
export function authoredRule({ spec }: PolicyDefinition, name: string): JsonRecord | undefined {
  const { rules } = settingsOf(spec);
  const namesOf = (rule: JsonRecord): string[] =>
    ['autogen-', 'autogen-cronjob-'].map((prefix) => (prefix + textAt(rule, 'name')).slice(0, 63));
  return rules.find((rule) => rule.name === name) ?? rules.find((rule) => namesOf(rule).includes(name));
}

/** `rule` is only for a classic policy. */
export function renewalOf(policy: PolicyDefinition, rule: string): Renewal {
  const { spec, rules, policyKind, hasAdmissionPolicy } = policy;
  if (policyKind.family === 'classic') {
    if (!rules.some(({ name, reported }) => name === rule && reported)) return 'never';
    const operations = descriptionsOf(authoredRule(policy, rule)?.match)
      .filter(hasFields)
      .flatMap(({ operations: listed }) => (asStrings(listed).length > 0 ? asStrings(listed) : ['*']));
    return renewalOn(operations, settingsOf(spec).background && !hasAdmissionPolicy);
  }
  // The results of a mutation's targets are about objects that the policy does not match.
  if (!rules.some(({ reported }) => reported) || settingsOf(spec).hasTargets) return 'never';
  const isScanned = settingsOf(spec).background && !hasAdmissionPolicy;
  const operations = resourceRulesOf(spec).flatMap((resourceRule) => asStrings(resourceRule.operations));
  return policyKind.family === 'Mutating' && !isScanned ? 'never' : renewalOn(operations, isScanned);
}

/** `scans` is false if Kyverno's background scan is turned off. Each origin is worked out once. */
export function originsBy(policies: Pick<PolicyCacheController, 'named' | 'isSynced'>, scans: boolean): OriginOf {
  const look = (source: string, policyKey: string, rule: string, process: string): Origin => {
    const [name = '', namespace = ''] = policyKey.split('/').reverse();
    const kind = KINDS.get(source)?.[namespace ? 1 : 0];
    const found = kind ? policies.named(kind, namespace, name)?.definition : undefined;
    const policy = source !== 'kyverno' || found?.rules.some((own) => own.name === rule) ? found : undefined;
    const stated =
      source === 'KyvernoGeneratingPolicy' ? 'never' : process === 'admission review' ? 'admission' : 'scan';
    const renewal = policy ? renewalOf(policy, rule) : stated;
    return {
      renewal: renewal === 'scan' && kind && !scans ? 'admission' : renewal,
      policyKey,
      policy: policy ?? (kind && policies.isSynced([kind]) ? 'gone' : undefined),
    };
  };
  const known = new Map<string, Origin>();
  return (result) => {
    const [source, policyKey, rule] = [textAt(result, 'source'), textAt(result, 'policy'), textAt(result, 'rule')];
    const process = textAt(result, 'properties', 'process');
    const key = [source, policyKey, rule, process].join('\n');
    const origin = known.get(key) ?? look(source, policyKey, rule, process);
    known.set(key, origin);
    return origin;
  };
}
