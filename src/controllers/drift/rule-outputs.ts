import { generateFor } from '../../engine/cel/generate.js';
import { typesNamedIn } from '../../engine/cel/named-types.js';
import { enterRule, findRule } from '../../engine/classic/applicability.js';
import { generateOutputs, outputTypes } from '../../engine/classic/generate.js';
import { substitute } from '../../engine/classic/variables.js';
import { confine } from '../../engine/confined-reader.js';
import { findType } from '../../engine/lookup.js';
import { backgroundRuleApplies } from '../../engine/match/background-rule.js';
import type { Output } from '../../engine/plan/output.js';
import type { GeneratedBy } from '../../engine/plan/ownership.js';
import { PlanBuilder } from '../../engine/plan/plan-builder.js';
import { PolicyError } from '../../engine/plan/plan.js';
import type { BackgroundRule } from '../../engine/policy/background-rule.js';
import { type PolicyDefinition, policyObject } from '../../engine/policy/policy.js';
import { settingsOf } from '../../engine/policy/settings.js';
import type { EngineReader, PolicyRole } from '../../engine/reader.js';
import type { Trigger } from '../../engine/trigger.js';
import { textAt } from '../../engine/values/record.js';
import type { Catalog } from '../../kube/discovery/catalog.js';
import { identityOf } from '../../kube/object.js';
import type { ResourceType } from '../../kube/resource-type.js';
import { asRecord, asText, type JsonRecord } from '../../runtime/json.js';

/** As much as can be told of an output that the rule fails to make. */
export interface Place {
  readonly type: ResourceType | undefined;
  readonly namespace: string | undefined;
  readonly name: string | undefined;
}

/** Undefined if the rule does not apply. */
export type Outcome = readonly Output[] | { readonly failure: PolicyError; readonly place: Place } | undefined;

/** Those that the rule's text names. */
export function typesMadeBy(
  { spec }: PolicyDefinition,
  { requestType, rule }: BackgroundRule,
  catalog: Catalog,
): ResourceType[] {
  if (requestType === 'generate')
    return [...new Set(outputTypes(catalog, asRecord(findRule({ spec }, rule)?.generate)))];
  const { asKind, asObject, lookedUp } = typesNamedIn(catalog, spec);
  return asObject.length > 0 && lookedUp.length === 0 ? [...asObject] : [...new Set([...asKind, ...lookedUp])];
}

/** What one classic rule or GeneratingPolicy asks for, trigger by trigger. */
export class RuleOutputs {
  readonly generatedBy: GeneratedBy;
  readonly object: JsonRecord;
  readonly types: readonly ResourceType[];
  readonly #rule: JsonRecord | undefined;

  constructor(
    readonly policy: PolicyDefinition,
    readonly backgroundRule: BackgroundRule,
    readonly reader: EngineReader,
    private readonly role: PolicyRole | undefined,
  ) {
    this.object = policyObject(policy);
    this.#rule = backgroundRule.requestType === 'generate' ? findRule(this.object, backgroundRule.rule) : undefined;
    this.generatedBy = { namespace: policy.namespace, name: policy.name, rule: this.#rule && backgroundRule.rule };
    this.types = typesMadeBy(policy, backgroundRule, reader.catalog);
  }

  /** `now` stands in for the clock. It throws if the cluster cannot be read, or the rule is beyond kygraph. */
  async of(trigger: Trigger, now?: number): Promise<Outcome> {
    const { object, backgroundRule, policy } = this;
    const policyNamespace = policy.namespace;
    const source = now === undefined ? this.reader : { ...this.reader, now: () => now };
    const builder = new PlanBuilder(
      policyNamespace ? confine(source, policyNamespace, this.role) : source,
      policyNamespace,
    );
    const rule = this.#rule;
    let place: () => Promise<Place> = () =>
      Promise.resolve({
        type: this.types.length === 1 ? this.types[0] : undefined,
        namespace: undefined,
        name: undefined,
      });
    try {
      if (!rule) {
        const { namespace, name } = identityOf(trigger.object);
        if (source.config().isFiltered(trigger.type, namespace, name)) return undefined;
        const generation = await generateFor(
          { reader: builder.reader, policyNamespace, budget: builder.budget() },
          object,
          trigger,
        );
        return generation.result === 'generated' ? generation.outputs : undefined;
      }
      if (
        settingsOf(policy.spec).stopsAtFirstRule &&
        !(await backgroundRuleApplies(source, object, backgroundRule, trigger))
      )
        return undefined;
      const scope = await enterRule(builder, object, rule, trigger);
      if (!scope) return undefined;
      const generate = asRecord(rule.generate);
      place = async () => {
        const field = (key: string): Promise<string | undefined> =>
          substitute(scope, textAt(generate, key)).then(asText, () => undefined);
        const type = findType(source.catalog, (await field('apiVersion')) ?? '', (await field('kind')) ?? '');
        return {
          type: type ?? this.types[0],
          namespace: (await field('namespace')) ?? asText(policyNamespace),
          name: await field('name'),
        };
      };
      return await generateOutputs(scope, generate);
    } catch (error) {
      if (!(error instanceof PolicyError)) throw error;
      return { failure: error, place: await place() };
    }
  }
}
