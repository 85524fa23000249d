import { generateFor } from '../../engine/cel/generate.js';
import { typesNamedIn } from '../../engine/cel/named-types.js';
import { enterRule, findRule } from '../../engine/classic/applicability.js';
import { generateOutputs, outputTypes } from '../../engine/classic/generate.js';
import { substitute } from '../../engine/classic/variables.js';
import { confine } from '../../engine/confined-reader.js';
import { Draft } from '../../engine/draft.js';
import { dutyApplies } from '../../engine/duty-match.js';
import type { Duty } from '../../engine/duty.js';
import { findType } from '../../engine/lookup.js';
import type { Output } from '../../engine/output.js';
import type { Maker } from '../../engine/ownership.js';
import { PolicyError } from '../../engine/plan.js';
import type { PolicyRole } from '../../engine/policy-role.js';
import { type PolicyDefinition, policyObject } from '../../engine/policy.js';
import type { EngineReader } from '../../engine/reader.js';
import type { Trigger } from '../../engine/trigger.js';
import { textAt } from '../../engine/values/record.js';
import type { Catalog } from '../../kube/catalog.js';
import { asRecord, asText, type JsonRecord } from '../../kube/json.js';
import { identityOf } from '../../kube/object.js';
import type { ResourceType } from '../../kube/resource-type.js';

/** As much as can be told of an output that the rule fails to make. */
export interface Place {
  readonly type: ResourceType | undefined;
  readonly namespace: string | undefined;
  readonly name: string | undefined;
}

/** Undefined if the rule does not apply. */
export type Outcome = readonly Output[] | { readonly failure: PolicyError; readonly place: Place } | undefined;

/** Those that the rule's text names. */
export function typesMadeBy({ spec }: PolicyDefinition, { requestType, rule }: Duty, catalog: Catalog): ResourceType[] {
  if (requestType === 'generate')
    return [...new Set(outputTypes(catalog, asRecord(findRule({ spec }, rule)?.generate)))];
  const { asKind, asObject, lookedUp } = typesNamedIn(catalog, spec);
  return asObject.length > 0 && lookedUp.length === 0 ? asObject : [...new Set([...asKind, ...lookedUp])];
}

/** What one classic rule or GeneratingPolicy asks for, trigger by trigger. */
export class RuleOutputs {
  readonly maker: Maker;
  readonly object: JsonRecord;
  readonly types: readonly ResourceType[];
  readonly #rule: JsonRecord | undefined;

  constructor(
    readonly policy: PolicyDefinition,
    readonly duty: Duty,
    readonly reader: EngineReader,
    private readonly role: PolicyRole | undefined,
  ) {
    this.object = policyObject(policy);
    this.#rule = duty.requestType === 'generate' ? findRule(this.object, duty.rule) : undefined;
    this.maker = { namespace: policy.namespace, name: policy.name, rule: this.#rule && duty.rule };
    this.types = typesMadeBy(policy, duty, reader.catalog);
  }

  /** `now` stands in for the clock. It throws if the cluster cannot be read, or the rule is beyond kygraph. */
  async of(trigger: Trigger, now?: number): Promise<Outcome> {
    const { object, duty, policy } = this;
    const home = policy.namespace;
    const source = now === undefined ? this.reader : { ...this.reader, now: () => now };
    const draft = new Draft(home ? confine(source, home, this.role) : source, home);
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
        const generation = await generateFor({ reader: draft.reader, home, budget: draft.budget() }, object, trigger);
        return generation.result === 'generated' ? generation.outputs : undefined;
      }
      if (policy.spec.applyRules === 'One' && !(await dutyApplies(source, object, duty, trigger))) return undefined;
      const scope = await enterRule(draft, object, rule, trigger);
      if (!scope) return undefined;
      const generate = asRecord(rule.generate);
      place = async () => {
        const field = (key: string): Promise<string | undefined> =>
          substitute(scope, textAt(generate, key)).then(asText, () => undefined);
        const type = findType(source.catalog, (await field('apiVersion')) ?? '', (await field('kind')) ?? '');
        return {
          type: type ?? this.types[0],
          namespace: (await field('namespace')) ?? asText(home),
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
