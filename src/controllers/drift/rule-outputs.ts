import { UnsupportedError } from '../../engine/plan/plan.js';
import type { GeneratedBy } from '../../engine/plan/ownership.js';
import { type RuleOutcome, typesMadeBy } from '../../engine/plan/rule-outputs.js';
import type { BackgroundRule } from '../../engine/policy/background-rule.js';
import { type PolicyDefinition, policyObject } from '../../engine/policy/policy.js';
import type { EngineReader } from '../../engine/reader.js';
import type { Trigger } from '../../engine/trigger.js';
import type { ResourceType } from '../../kube/resource-type.js';
import type { Allowance, EvaluationPool } from '../evaluation/pool.js';

/** What one classic rule or GeneratingPolicy asks for, trigger by trigger. */
export class RuleOutputs {
  readonly generatedBy: GeneratedBy;
  readonly types: readonly ResourceType[];

  constructor(
    readonly policy: PolicyDefinition,
    readonly backgroundRule: BackgroundRule,
    readonly reader: EngineReader,
    private readonly evaluator: EvaluationPool,
    private readonly allowance: Allowance,
  ) {
    const { namespace, name, spec } = policy;
    this.generatedBy = {
      namespace,
      name,
      rule: backgroundRule.requestType === 'generate' ? backgroundRule.rule : undefined,
    };
    this.types = typesMadeBy(spec, backgroundRule, reader.catalog);
  }

  /** `now` stands in for the clock. It throws if the cluster cannot be read, or the rule is beyond kygraph. */
  async of(trigger: Trigger, now?: number): Promise<RuleOutcome> {
    const { policy, backgroundRule, allowance } = this;
    const reader = now === undefined ? this.reader : { ...this.reader, now: () => now };
    const input = { policy: policyObject(policy), backgroundRule, trigger };
    // A failure for want of time is the scan's, and not the rule's.
    return this.evaluator.run('outputs', input, reader, { allowance }).finally(() => {
      if (allowance.isSpent) throw new UnsupportedError('it takes too long for so many triggers');
    });
  }

  isAdmitted(trigger: Trigger): Promise<boolean> {
    const { policy, backgroundRule, reader } = this;
    return this.evaluator.run('isAdmitted', { policy: policyObject(policy), backgroundRule, trigger }, reader);
  }
}
