import { hasStatus } from '../../kube/errors.js';
import { PolicyError, UnsupportedError } from '../plan/plan.js';

/** Roughly in the order that they are checked, so a later one is a nearer miss. */
export const MATCH_CAUSES = [
  'KIND',
  'SUBRESOURCE',
  'OPERATION',
  'NAME',
  'NAMESPACE',
  'ANNOTATIONS',
  'OBJECT_SELECTOR',
  'NAMESPACE_SELECTOR',
  'USER',
  'EXCLUDED',
  'EXCEPTION',
  'CONDITION',
  'IMAGE',
  'EARLIER_RULE',
  'RESOURCE_FILTER',
  'POLICY_INACTIVE',
  'INVALID_POLICY',
] as const;

export type MatchCause = (typeof MATCH_CAUSES)[number];

export interface Mismatch {
  readonly result: 'unmatched' | 'unknown';
  readonly cause: MatchCause;
  /** A clause. It quotes the policy, and never a value that an expression has read. */
  readonly reason: string;
  /** What kept it from being decided, for a caller that cannot go on without an answer. */
  readonly error?: Error;
}

/** Whether something applies, in three-valued logic. */
export type MatchVerdict = { readonly result: 'matched' } | Mismatch;

export type Step = () => MatchVerdict | Promise<MatchVerdict>;

export const YES: MatchVerdict = { result: 'matched' };
export const no = (cause: MatchCause, reason: string): Mismatch => ({ result: 'unmatched', cause, reason });
export const unknown = (cause: MatchCause, reason: string): Mismatch => ({ result: 'unknown', cause, reason });

const first = (verdicts: readonly MatchVerdict[], result: MatchVerdict['result']): MatchVerdict | undefined =>
  verdicts.find((verdict) => verdict.result === result);

export function every(verdicts: readonly MatchVerdict[]): MatchVerdict {
  return first(verdicts, 'unmatched') ?? first(verdicts, 'unknown') ?? YES;
}

/** If all say no, the nearest misses give the reason. Undefined if there are none at all. */
export function some(verdicts: readonly MatchVerdict[]): MatchVerdict | undefined {
  const open = first(verdicts, 'matched') ?? first(verdicts, 'unknown');
  if (open) return open;
  const misses = verdicts.filter((verdict) => verdict.result !== 'matched');
  const cause = MATCH_CAUSES.findLast((candidate) => misses.some((miss) => miss.cause === candidate));
  const reasons = new Set(misses.filter((miss) => miss.cause === cause).map(({ reason }) => reason));
  return cause && no(cause, [...reasons].join('; or '));
}

/** An evaluation that fails ends Kyverno's work on the rule, so nothing after it can outweigh it. */
export const hasFailed = (verdict: MatchVerdict): boolean =>
  verdict.result === 'unknown' && verdict.error !== undefined && !(verdict.error instanceof UnsupportedError);

/** `every`, taking no step after the one that decides. */
export async function inTurn(steps: readonly Step[]): Promise<MatchVerdict> {
  let open: MatchVerdict | undefined;
  for (const step of steps) {
    const verdict = await step();
    if (verdict.result === 'unmatched') return verdict;
    if (verdict.result === 'unknown') open ??= verdict;
    if (hasFailed(verdict)) break;
  }
  return open ?? YES;
}

/** Takes a step that may prove impossible. Trouble with the cluster is not a verdict, and passes through. */
export async function attempt(cause: MatchCause, step: Step): Promise<MatchVerdict> {
  try {
    return await step();
  } catch (error) {
    if (hasStatus(error, 404)) return { ...unknown(cause, 'something that it looks up was not found'), error };
    if (!(error instanceof PolicyError || error instanceof UnsupportedError)) throw error;
    return { ...unknown(cause, error.message), error };
  }
}

/** For the planner, to which an evaluation that cannot be made is a failure. */
export function orThrow(verdict: MatchVerdict): MatchVerdict {
  if (verdict.result === 'unknown' && verdict.error) throw verdict.error;
  return verdict;
}

const MAX_LISTED = 8;

/** Part of a policy's list, for a reason. */
export function listed(items: readonly string[]): string {
  const distinct = [...new Set(items)];
  const more = distinct.length > MAX_LISTED ? ` and ${distinct.length - MAX_LISTED} more` : '';
  return distinct.slice(0, MAX_LISTED).join(', ').slice(0, 500) + more;
}
