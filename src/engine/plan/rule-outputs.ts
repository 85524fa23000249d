import type { Catalog } from '../../kube/discovery/catalog.js';
import { identityOf } from '../../kube/object.js';
import type { ResourceType } from '../../kube/resource-type.js';
import { asRecord, asText, type JsonRecord } from '../../runtime/json.js';
import { generateFor } from '../cel/generate.js';
import { typesNamedIn } from '../cel/named-types.js';
import { enterRule, findRule } from '../classic/applicability.js';
import { generateOutputs, outputTypes } from '../classic/generate.js';
import type { Scope } from '../classic/scope.js';
import { substitute } from '../classic/variables.js';
import { confine } from '../confined-reader.js';
import { findType } from '../lookup.js';
import { backgroundRuleApplies } from '../match/background-rule.js';
import type { BackgroundRule } from '../policy/background-rule.js';
import { settingsOf } from '../policy/settings.js';
import type { EngineReader } from '../reader.js';
import type { Trigger } from '../trigger.js';
import { textAt } from '../values/record.js';
import type { Output } from './output.js';
import { PlanBuilder } from './plan-builder.js';
import { PolicyError } from './plan.js';

/** As much as can be told of an output that the rule fails to make. */
export interface Place {
  readonly type?: ResourceType | undefined;
  readonly namespace?: string | undefined;
  readonly name?: string | undefined;
}

/** A rule that does not apply has no outputs. */
export type RuleOutcome =
  { readonly outputs: readonly Output[] } | { readonly failures: readonly [PolicyError]; readonly place: Place };

/** Those that the rule's text names. */
export function typesMadeBy(spec: JsonRecord, { requestType, rule }: BackgroundRule, catalog: Catalog): ResourceType[] {
  if (requestType === 'generate')
    return [...new Set(outputTypes(catalog, asRecord(findRule({ spec }, rule)?.generate)))];
  const { asKind, asObject, lookedUp } = typesNamedIn(catalog, spec);
  return asObject.length > 0 && lookedUp.length === 0 ? [...asObject] : [...new Set([...asKind, ...lookedUp])];
}

async function placeIn(scope: Scope, generate: unknown, types: readonly ResourceType[]): Promise<Place> {
  const { reader, policyNamespace } = scope.environment;
  const field = (key: string): Promise<string | undefined> =>
    substitute(scope, textAt(generate, key)).then(asText, () => undefined);
  return {
    type: findType(reader.catalog, (await field('apiVersion')) ?? '', (await field('kind')) ?? '') ?? types[0],
    namespace: (await field('namespace')) ?? asText(policyNamespace),
    name: await field('name'),
  };
}

/** What a classic rule or a GeneratingPolicy asks for. It throws if the cluster cannot be read, or the rule is beyond kygraph. */
export async function ruleOutputs(
  source: EngineReader,
  policy: JsonRecord,
  backgroundRule: BackgroundRule,
  trigger: Trigger,
): Promise<RuleOutcome> {
  const { namespace: policyNamespace } = identityOf(policy);
  const reader = policyNamespace ? confine(source, policyNamespace, await source.policyRole?.()) : source;
  const builder = new PlanBuilder(reader, policyNamespace);
  const rule = backgroundRule.requestType === 'generate' ? findRule(policy, backgroundRule.rule) : undefined;
  let scope: Scope | undefined;
  try {
    if (!rule) {
      const { namespace, name } = identityOf(trigger.object);
      if (source.config().isFiltered(trigger.type, namespace, name)) return { outputs: [] };
      const generation = await generateFor({ reader, policyNamespace, budget: builder.budget() }, policy, trigger);
      return { outputs: generation.result === 'generated' ? generation.outputs : [] };
    }
    const { stopsAtFirstRule } = settingsOf(policy.spec);
    if (!stopsAtFirstRule || (await backgroundRuleApplies(source, policy, backgroundRule, trigger)))
      scope = await enterRule(builder, policy, rule, trigger);
    return { outputs: scope ? await generateOutputs(scope, asRecord(rule.generate)) : [] };
  } catch (error) {
    if (!(error instanceof PolicyError)) throw error;
    const types = typesMadeBy(asRecord(policy.spec), backgroundRule, source.catalog);
    const type = types.length === 1 ? types[0] : undefined;
    return { failures: [error], place: scope ? await placeIn(scope, rule?.generate, types) : { type } };
  }
}
