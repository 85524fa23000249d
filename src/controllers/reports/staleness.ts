import type { Observation } from './last-change.js';
import type { LiveSubject } from './reader.js';
import type { Claim } from './report.js';

/** Gravest first. */
export const STALE_REASONS = [
  'RESOURCE_GONE',
  'HASH_DIFFERS',
  'RESOURCE_CHANGED',
  'SCAN_OVERDUE',
  'CANNOT_TELL',
] as const;

export type StaleReason = (typeof STALE_REASONS)[number];

/** What could be found out about a claim's resource. */
export type Evidence =
  | { readonly is: 'unknown'; readonly why: string }
  | { readonly is: 'gone'; readonly why: string }
  | { readonly is: 'present'; readonly live: LiveSubject; readonly observed: Observation };

/** With no reasons, the claim is current as far as anything shows. */
export interface Judgement {
  readonly reasons: readonly StaleReason[];
  readonly explanation: string;
  readonly changedAt: number | undefined;
}

/** A result from admission is stamped before the change that it judges is stored, by up to a webhook's timeout. */
const ADMISSION_MS = 10_000;

/** Kyverno starts a rescan only once the interval is over, and its queues then hold the result back for a while. */
const RESCAN_MS = 60_000;

/** How old a result may get before its scan is overdue. */
export const allowedAgeMs = (intervalMs: number): number => intervalMs + Math.min(RESCAN_MS, intervalMs / 10);

/** A watch that covers the whole time since the report is exact. Otherwise the object's own record has to serve. */
function lastChange({ live, observed }: Evidence & { is: 'present' }, reportedAt = -Infinity): number | undefined {
  const { createdAt, recordedChange = createdAt } = live;
  if (observed.watchedSince <= reportedAt)
    return observed.changedAt ?? (recordedChange <= observed.watchedSince ? recordedChange : createdAt);
  if (observed.changedAt === undefined) return live.recordedChange;
  return Math.max(observed.changedAt, live.recordedChange ?? 0);
}

export function judge(
  { reportedAt, judgedAt, scannedAt, hash }: Claim,
  evidence: Evidence,
  overdueBefore: number,
): Judgement {
  const findings = new Map<StaleReason, string>();
  const doubts: string[] = [];
  let changedAt: number | undefined;
  if (evidence.is === 'gone') findings.set('RESOURCE_GONE', evidence.why);
  else if (evidence.is === 'unknown') doubts.push(evidence.why);
  // A record of a mutation or a generation stays true whatever becomes of the resource.
  else if (judgedAt !== undefined || reportedAt === undefined) {
    const ours = evidence.observed.hash;
    changedAt = lastChange(evidence, reportedAt);
    if (hash && ours) {
      if (hash !== ours) findings.set('HASH_DIFFERS', "It was made for another hash than the resource's present one.");
    } else if (changedAt === undefined) doubts.push('The resource keeps no record of when it changed.');
    else if (reportedAt !== undefined && changedAt > reportedAt + ADMISSION_MS)
      findings.set('RESOURCE_CHANGED', 'The resource has changed since its oldest result.');
    else if (hash) doubts.push('The resource is not being hashed, so the hashes cannot be compared.');
  }
  if (reportedAt === undefined) doubts.push('It has no result with a time.');
  else if (scannedAt !== undefined && scannedAt < overdueBefore)
    findings.set('SCAN_OVERDUE', 'Its oldest result is older than the scan interval.');
  return {
    reasons: findings.size === 0 && doubts.length > 0 ? ['CANNOT_TELL'] : [...findings.keys()],
    explanation: [...findings.values(), ...doubts].join(' '),
    changedAt,
  };
}
