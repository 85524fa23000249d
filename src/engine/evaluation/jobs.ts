import type { JsonRecord } from '../../runtime/json.js';
import { compareDerived, type Derived } from '../compare/derive.js';
import type { Pair } from '../compare/pair.js';
import { compareObjects } from '../compare/trial.js';
import type { Conversion, ConvertInput } from '../convert/conversion.js';
import { compileJmesPath, JmesPathError } from '../jmespath/compile.js';
import { backgroundRuleApplies, isAdmitted } from '../match/background-rule.js';
import { matchPolicy } from '../match/match-policy.js';
import type { MatchRequest } from '../match/match-request.js';
import { reportedRules } from '../match/report-coverage.js';
import type { RuleMatch } from '../match/rule-match.js';
import { planRequest } from '../plan/plan-request.js';
import type { Plan } from '../plan/plan.js';
import type { RequestDetails } from '../plan/request.js';
import { type RuleOutcome, ruleOutputs } from '../plan/rule-outputs.js';
import type { BackgroundRule } from '../policy/background-rule.js';
import type { PolicyDefinition } from '../policy/policy.js';
import type { EngineReader } from '../reader.js';
import type { Trigger } from '../trigger.js';
import type { PolicyBundle } from '../validate/bundle.js';
import { checkObject } from '../validate/check.js';
import { draftFault } from '../validate/drafts.js';
import { scanObjects } from '../validate/scan.js';

interface RuleAndTrigger {
  readonly policy: JsonRecord;
  readonly backgroundRule: BackgroundRule;
  readonly trigger: Trigger;
}

interface PolicyAndRequest {
  readonly definition: PolicyDefinition;
  readonly matchRequest: MatchRequest;
}

export type Projected = { readonly value: unknown } | { readonly fault: Pick<JmesPathError, 'reason' | 'message'> };

let converter:
  Promise<{ convertAll: (input: ConvertInput, reader: EngineReader) => Promise<Conversion[]> }> | undefined;

/** The converter holds the schemas of all built-in types, which a thread should not load before it needs them. */
const loadConverter = (): NonNullable<typeof converter> => (converter ??= import('../convert/convert.js'));

/** What must be over before a job's first turn. */
export const preparationOf = (name: JobName): Promise<unknown> | undefined =>
  name === 'convert' ? loadConverter() : undefined;

/**
 * Everything that runs a policy's expressions. A job takes and returns JSON, so that it can run in another thread. Only a
 * field `failures` of its output may hold errors. It waits for nothing but its reader, or it would go on outside any turn.
 */
export const JOBS = {
  applies: ({ policy, backgroundRule, trigger }: RuleAndTrigger, reader: EngineReader): Promise<boolean> =>
    backgroundRuleApplies(reader, policy, backgroundRule, trigger),

  isAdmitted: ({ policy, trigger }: RuleAndTrigger, reader: EngineReader): Promise<boolean> =>
    isAdmitted(reader, policy, trigger),

  outputs: ({ policy, backgroundRule, trigger }: RuleAndTrigger, reader: EngineReader): Promise<RuleOutcome> =>
    ruleOutputs(reader, policy, backgroundRule, trigger),

  plan: (
    { request, policy }: { readonly request: RequestDetails; readonly policy: JsonRecord | undefined },
    reader: EngineReader,
  ): Promise<Plan> => planRequest(request, policy, reader),

  match: async ({ definition, matchRequest }: PolicyAndRequest, reader: EngineReader): Promise<RuleMatch[]> =>
    (await matchPolicy(definition, matchRequest, reader)).map(({ verdict, ...match }) => ({
      ...match,
      verdict: verdict.result === 'matched' ? verdict : { ...verdict, error: undefined },
    })),

  reportedRules: ({ definition, matchRequest }: PolicyAndRequest, reader: EngineReader): Promise<string[]> =>
    reportedRules(definition, matchRequest, reader),

  scan: scanObjects,

  check: checkObject,

  compareObjects,

  compareDerived: (pair: Pair, reader: EngineReader): Promise<Derived> => compareDerived(pair, reader),

  convert: async (input: ConvertInput, reader: EngineReader): Promise<Conversion[]> =>
    (await loadConverter()).convertAll(input, reader),

  draftFault: ({ bundles }: { readonly bundles: readonly PolicyBundle[] }): { fault: string | undefined } => ({
    fault: bundles.map(({ policy }) => draftFault(policy)).find(Boolean),
  }),

  project: ({ expression, data }: { readonly expression: string; readonly data: unknown }): Projected => {
    try {
      return { value: compileJmesPath(expression)(data) };
    } catch (error) {
      if (!(error instanceof JmesPathError)) throw error;
      return { fault: { reason: error.reason, message: error.message } };
    }
  },
};

export type JobName = keyof typeof JOBS;
export type JobInput<N extends JobName> = Parameters<(typeof JOBS)[N]>[0];
export type JobOutput<N extends JobName> = Awaited<ReturnType<(typeof JOBS)[N]>>;
