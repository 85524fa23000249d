import { annotationsOf } from '../../kube/object.js';
import type { Environment } from '../environment.js';
import { SCORED_ANNOTATION } from '../policy/policy.js';
import { validateAdmissionPolicy } from './admission-policy.js';
import { familyOf, type PolicyBundle } from './bundle.js';
import type { Candidate } from './candidate.js';
import { validateClassic } from './classic-policy.js';
import { cannotTell, type RuleResult } from './outcome.js';
import { validateCelPolicy } from './validating-policy.js';

const VALIDATORS = {
  classic: validateClassic,
  Validating: validateCelPolicy,
  ImageValidating: validateCelPolicy,
  admission: validateAdmissionPolicy,
};

/** A longer one is cut, since it is kept for every object that has it. */
const LONGEST_MESSAGE = 8192;

/**
 * What a policy of any kind decides about an object. `environment.reader` must already be confined to the policy's reach.
 * It throws `LimitError` if the budget runs out.
 */
export async function validate(
  environment: Environment,
  bundle: PolicyBundle,
  candidate: Candidate,
): Promise<RuleResult[]> {
  const { policy } = bundle;
  const family = familyOf(policy) ?? '';
  if (!Object.hasOwn(VALIDATORS, family)) return [];
  if (environment.policyNamespace && environment.policyNamespace !== candidate.namespace) return [];
  const results = await VALIDATORS[family as keyof typeof VALIDATORS](environment, bundle, candidate);
  const isScored = annotationsOf(policy)[SCORED_ANNOTATION] !== 'false';
  return results.map((result) => {
    const outcome = result.outcome === 'FAIL' && !isScored ? 'WARN' : result.outcome;
    const message =
      result.message.length > LONGEST_MESSAGE
        ? `${result.message.slice(0, LONGEST_MESSAGE)} (cut short)`
        : result.message;
    return outcome === result.outcome && message === result.message ? result : { ...result, outcome, message };
  });
}

/** Stands for all the rules of a policy that could not be evaluated. Whether they enforce is not known either. */
export const unevaluated = (reason: string): RuleResult => ({ rule: '', enforced: false, ...cannotTell(reason) });
