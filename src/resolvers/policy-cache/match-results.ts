import type { MatchVerdict } from '../../engine/match/verdict.js';
import { type Maybe, oneOf } from '../common/filter.js';
import { badInput } from '../common/object-input.js';

/** In the order that they are listed. */
export const MATCH_RESULTS = ['APPLIES', 'UNKNOWN', 'DOES_NOT_APPLY'] as const;

export type MatchResult = (typeof MATCH_RESULTS)[number];

export interface ResultArgs {
  readonly results?: Maybe<readonly MatchResult[]>;
  readonly first: number;
}

export const MAX_RESULTS = 1000;

const RESULT_OF = { matched: 'APPLIES', unknown: 'UNKNOWN', unmatched: 'DOES_NOT_APPLY' } as const;

export const resultOf = ({ result }: MatchVerdict): MatchResult => RESULT_OF[result];

/** A verdict's reason as a sentence. */
export function reasonOf(verdict: MatchVerdict): string | undefined {
  if (verdict.result === 'matched') return undefined;
  return `${verdict.reason.replace(/^[a-z]+\b(?![.[])/, (word) => word.charAt(0).toUpperCase() + word.slice(1))}.`;
}

export function countOf(items: readonly { readonly result: MatchResult }[], result: MatchResult): number {
  return items.filter((item) => item.result === result).length;
}

export function pickResults<T extends { readonly result: MatchResult }>(
  items: readonly T[],
  { results, first }: ResultArgs,
): T[] {
  if (first < 0 || first > MAX_RESULTS) throw badInput(`\`first\` must be from 0 to ${MAX_RESULTS}.`);
  return MATCH_RESULTS.filter(oneOf(results))
    .flatMap((result) => items.filter((item) => item.result === result))
    .slice(0, first);
}
