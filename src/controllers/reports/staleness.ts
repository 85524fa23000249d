import { listed } from '../../engine/match/verdict.js';
import { type Identity, isLaterVersion } from '../../kube/object.js';
import type { ResourceType } from '../../kube/resource-type.js';
import type { Allowance } from './allowance.js';
import type { ChangeObserver, Observation } from './last-change.js';
import type { Claim, Report } from './report.js';
import type { LiveSubject } from './snapshot.js';

/** Gravest first. */
export const STALE_REASONS = [
  'RESOURCE_GONE',
  'POLICY_GONE',
  'RESULT_DIFFERS',
  'POLICY_CHANGED',
  'RESULT_MISSING',
  'HASH_DIFFERS',
  'RESOURCE_CHANGED',
  'SCAN_OVERDUE',
  'CANNOT_TELL',
] as const;

export type StaleReason = (typeof STALE_REASONS)[number];

interface Present {
  readonly is: 'present';
  readonly type: ResourceType;
  readonly live: LiveSubject;
  readonly observed: Observation;
  /** What became of a write since the report that the resource has no time for. */
  readonly unstamped?: 'changed' | 'unknown' | undefined;
}

/** What could be found out about a claim's resource. */
export type Evidence =
  | { readonly is: 'unknown'; readonly why: string }
  | { readonly is: 'gone'; readonly why: string; readonly at: number | undefined }
  | Present;

/** One way in which a report is behind. */
export interface Lag {
  readonly reason: StaleReason;
  readonly why: string;
  /** When it fell behind, if that is known. */
  readonly since: number | undefined;
  readonly policyKeys?: readonly string[];
}

/** With no reasons, the claim is current as far as anything shows. */
export interface Judgement {
  readonly reasons: readonly StaleReason[];
  readonly explanation: string;
  readonly changedAt: number | undefined;
  readonly since: number | undefined;
  /** The policies that are gone, changed or lack a result. */
  readonly policyKeys: readonly string[];
  /** It is behind, and Kyverno still has time to catch up. */
  readonly isRenewing: boolean;
}

/** A report's results beside kygraph's own. */
export interface Comparison {
  /** How they differ, if they do. */
  readonly lags: readonly Lag[];
  /** The claim, less the results that were compared. */
  readonly rest: Claim;
}

export interface Standards {
  readonly now: number;
  /** Undefined if it is not known. */
  readonly intervalMs: number | undefined;
  readonly allowance: Pick<Allowance, 'isOver' | 'isUnattended'>;
  /** Undefined while results are off. */
  readonly comparer?:
    | {
        compare(
          claim: Claim,
          type: ResourceType,
          subject: Identity,
          changedAt: number | undefined,
        ): Comparison | undefined;
      }
    | undefined;
  readonly changes: Pick<ChangeObserver, 'policyChangedAt' | 'sawEditOf'>;
}

/** A result from admission is stamped before the change that it judges is stored, by up to a webhook's timeout. */
const ADMISSION_MS = 10_000;
/** Results are stamped by Kyverno's clock and policies by the API server's, each in whole seconds. */
export const SKEW_MS = 2000;
/** Kyverno starts a rescan only once the interval is over, and its queues then hold the result back for a while. */
const RESCAN_MS = 60_000;

const doubt = (why: string): Lag => ({ reason: 'CANNOT_TELL', why, since: undefined });

/** A watch that covers the whole time since the report is exact. Otherwise the object's own record has to serve. */
function lastChange({ live, observed }: Present, reportedAt = -Infinity): number | undefined {
  const { createdAt, recordedChange = createdAt } = live;
  if (observed.watchedSince <= reportedAt)
    return observed.changedAt ?? (recordedChange <= observed.watchedSince ? recordedChange : createdAt);
  if (observed.changedAt === undefined) return live.recordedChange;
  return Math.max(observed.changedAt, live.recordedChange ?? 0);
}

function resourceLags({ scannedAt, admittedAt, hash }: Claim, evidence: Present, changedAt?: number): Lag[] {
  const { live, observed, unstamped } = evidence;
  const changed = (since: number | undefined): Lag[] => [
    { reason: 'RESOURCE_CHANGED', why: 'The resource has changed since its oldest result.', since },
  ];
  if (hash && observed.hash) {
    const why = "It was made for another hash than the resource's present one.";
    return hash === observed.hash ? [] : [{ reason: 'HASH_DIFFERS', why, since: changedAt }];
  }
  if (changedAt === undefined) return [doubt('The resource keeps no record of when it changed.')];
  if (changedAt > (scannedAt ?? Infinity) + ADMISSION_MS) return changed(changedAt);
  // A scale, or a write to the status, changes the hash without passing the webhook.
  if (Math.min(changedAt, live.recordedChange ?? 0) > (admittedAt ?? Infinity) + ADMISSION_MS)
    return changed(live.recordedChange);
  if (unstamped === 'changed') return changed(undefined);
  if (unstamped) return [doubt('The resource may have been scaled or lost a field since, which leaves no time in it.')];
  return hash ? [doubt('The resource is not being hashed, so the hashes cannot be compared.')] : [];
}

function policyLags({ version }: Report, { results }: Claim, { allowance, changes }: Standards): Lag[] {
  /** For each reason: the policies, and when each changed. */
  const found = new Map<StaleReason, Map<string, number | undefined>>();
  const note = (reason: StaleReason, policyKey: string, since: number | undefined): void =>
    void found.set(reason, (found.get(reason) ?? new Map<string, number | undefined>()).set(policyKey, since));
  for (const { origin, time = Infinity } of results) {
    const { policy, policyKey, renewal } = origin;
    if (policy === 'gone') note('POLICY_GONE', policyKey, changes.policyChangedAt(policyKey));
    else if (policy && renewal === 'scan') {
      const { edited, generation } = policy.revision;
      const isWrittenSince = isLaterVersion(edited.version, version);
      // An edit that only removes a field leaves no time in the policy.
      if (isWrittenSince && changes.sawEditOf(policy))
        note('POLICY_CHANGED', policyKey, changes.policyChangedAt(policyKey));
      else if (time < edited.time - SKEW_MS || (isWrittenSince && time <= edited.time))
        note('POLICY_CHANGED', policyKey, edited.time);
      else if (isWrittenSince && generation > 1 && allowance.isUnattended) note('CANNOT_TELL', policyKey, undefined);
    }
  }
  return [...found].map(([reason, times]) => {
    const policyKeys = [...times.keys()].sort();
    const known = [...times.values()].filter((time) => time !== undefined);
    const why =
      reason === 'POLICY_GONE'
        ? `It has results of a policy or rule that no longer exists: ${listed(policyKeys)}.`
        : `Its results ${reason === 'POLICY_CHANGED' ? 'are' : 'may be'} older than the last edit of ${listed(policyKeys)}.`;
    return { reason, why, policyKeys, since: known.length === times.size ? Math.min(...known) : undefined };
  });
}

function ageLags({ reportedAt, scannedAt }: Claim, { now, intervalMs }: Standards): Lag[] {
  if (reportedAt === undefined) return [doubt('It has no result with a time.')];
  if (scannedAt === undefined || intervalMs === undefined) return [];
  const since = scannedAt + intervalMs;
  return now > since + Math.min(RESCAN_MS, intervalMs / 10)
    ? [{ reason: 'SCAN_OVERDUE', why: 'Its oldest result is older than the scan interval.', since }]
    : [];
}

/** What the lags come to, less those that Kyverno still has time to make up. */
export function weigh(lags: readonly Lag[], { allowance }: Standards, changedAt?: number): Judgement {
  const rank = ({ reason }: Lag): number => STALE_REASONS.indexOf(reason);
  const doubts = lags.filter(({ reason }) => reason === 'CANNOT_TELL');
  const due = lags
    .filter(({ reason, since }) => reason !== 'CANNOT_TELL' && allowance.isOver(since))
    .sort((a, b) => rank(a) - rank(b));
  const times = due.flatMap(({ since }) => (since ? [since] : []));
  return {
    reasons: due.length === 0 && doubts.length > 0 ? ['CANNOT_TELL'] : due.map(({ reason }) => reason),
    explanation: [...due, ...doubts].map(({ why }) => why).join(' '),
    changedAt,
    since: times.length > 0 ? Math.min(...times) : undefined,
    policyKeys: [...new Set(due.flatMap(({ policyKeys = [] }) => policyKeys))],
    isRenewing: due.length === 0 && lags.length > doubts.length,
  };
}

function timeLags(
  report: Report,
  claim: Claim,
  evidence: Evidence,
  standards: Standards,
  changedAt: number | undefined,
): Lag[] {
  const lags = policyLags(report, claim, standards);
  if (evidence.is === 'gone') lags.push({ reason: 'RESOURCE_GONE', why: evidence.why, since: evidence.at });
  else if (evidence.is === 'unknown') lags.push(doubt(evidence.why));
  else if (isRenewed(claim)) lags.push(...resourceLags(claim, evidence, changedAt));
  return [...lags, ...ageLags(claim, standards)];
}

/** A record of a mutation or a generation stays true whatever becomes of the resource. */
const isRenewed = (claim: Claim): boolean =>
  (claim.scannedAt ?? claim.admittedAt) !== undefined || claim.reportedAt === undefined;

/**
 * A result that kygraph has too is stale exactly if the two differ, and times then tell only why. Any other result is judged
 * by times. `more` is what has been found out elsewhere.
 */
export function judge(
  report: Report,
  claim: Claim,
  evidence: Evidence,
  standards: Standards,
  more: readonly Lag[] = [],
): Judgement {
  const isPresent = evidence.is === 'present';
  const changedAt = isPresent && isRenewed(claim) ? lastChange(evidence, claim.reportedAt) : undefined;
  const comparison = isPresent
    ? standards.comparer?.compare(claim, evidence.type, evidence.live, changedAt)
    : undefined;
  const byTimes = (part: Claim): Lag[] => timeLags(report, part, evidence, standards, changedAt);
  if (!comparison) return weigh([...more, ...byTimes(claim)], standards, changedAt);
  const { lags, rest } = comparison;
  const others = rest.results.length > 0 || rest.hasOthers ? byTimes(rest) : [];
  const differs = lags.some(({ since }) => standards.allowance.isOver(since));
  const causes = differs ? byTimes(claim).filter(({ reason }) => reason !== 'CANNOT_TELL') : others;
  return weigh([...more, ...lags, ...causes], standards, changedAt);
}
