import { hasStatus } from '../../kube/errors.js';
import { LimitError } from '../limits.js';
import type { MatchVerdict } from '../match/verdict.js';
import { PolicyError, UnsupportedError } from '../plan/plan.js';

export const OUTCOMES = ['PASS', 'FAIL', 'WARN', 'ERROR', 'SKIP', 'UNKNOWN'] as const;

export type Outcome = (typeof OUTCOMES)[number];

export interface Decision {
  readonly outcome: Outcome;
  /** Kyverno's, but for `UNKNOWN` and the cause of an `ERROR`. */
  readonly message: string;
  /** Where a pattern or a Pod Security control failed. */
  readonly path?: string | undefined;
}

/** What one validating rule decides about one object. */
export interface RuleResult extends Decision {
  /** Empty for a CEL policy. */
  readonly rule: string;
  /** Whether a failure would be denied at admission. */
  readonly enforced: boolean;
}

export const isViolation = ({ outcome }: Pick<Decision, 'outcome'>): boolean =>
  outcome === 'FAIL' || outcome === 'WARN' || outcome === 'ERROR';

export const denies = (result: RuleResult): boolean => result.enforced && isViolation(result);

export const cannotTell = (reason: string): Decision => ({ outcome: 'UNKNOWN', message: `Cannot tell: ${reason}.` });

/** Whether Kyverno would fail here too. A limit, or something unsupported, is kygraph's own. */
export const isPolicyFault = (error: unknown): error is Error =>
  (error instanceof PolicyError && !(error instanceof LimitError)) || hasStatus(error, 404);

/** `step` is Kyverno's name for what it was doing. It throws again whatever is not the policy's fault. */
export function erred(step: string, error: unknown): Decision {
  if (!isPolicyFault(error)) throw error;
  const cause = error instanceof PolicyError ? error.message : 'the server could not find the requested resource';
  return { outcome: 'ERROR', message: `${step}: ${cause}` };
}

/** A limit is left to the caller, who may try again with a larger budget. */
export function undecided(error: unknown): Decision {
  return error instanceof UnsupportedError ? cannotTell(error.message) : erred('failed to evaluate the policy', error);
}

/** Whether something applies. It throws `UnsupportedError` if that is not known. */
export function isSo(verdict: MatchVerdict): boolean {
  if (verdict.result === 'unknown') throw verdict.error ?? new UnsupportedError(verdict.reason);
  return verdict.result === 'matched';
}
