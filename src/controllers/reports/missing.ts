import pMap, { pMapSkip } from 'p-map';
import { LimitError } from '../../engine/limits.js';
import type { PolicyDefinition } from '../../engine/policy/policy.js';
import { qualifiedName } from '../../kube/object.js';
import type { Problem } from '../../kube/problem.js';
import type { ResourceType } from '../../kube/resource-type.js';
import { TimeSlice } from '../../runtime/time-slice.js';
import { NotCurrentError } from '../manager/not-current.js';
import type { Coverage } from './coverage.js';
import { EPHEMERAL_GROUP, type Report } from './report.js';
import type { LiveSubject, ReportSnapshot } from './snapshot.js';
import { type Lag, SKEW_MS } from './staleness.js';

/** A resource that lacks the result of a policy which covers it. */
export interface Omission {
  readonly type: ResourceType;
  readonly subject: LiveSubject;
  /** Undefined if it has no report at all. */
  readonly report: Report | undefined;
  readonly lag: Lag;
}

export interface Omissions {
  readonly found: readonly Omission[];
  /** Each with the namespace that alone is concerned, if there is one. */
  readonly problems: readonly { readonly problem: Problem; readonly namespace: string | undefined }[];
}

const MAX_SEARCH_MS = 10_000;
const SUBJECTS_AT_ONCE = 64;
const TOO_COSTLY: Problem = {
  code: 'TOO_LARGE',
  message: 'A policy reaches its evaluation limit, so its missing results were not looked for.',
};
const CUT_SHORT: Problem = {
  code: 'TOO_LARGE',
  message: 'The search for resources without a report ran out of time. Ask about one namespace.',
};

/** A scan runs every policy, so one that is older than a report's last scan has had its say there. */
function unheard(policies: readonly PolicyDefinition[], report: Report | undefined): readonly PolicyDefinition[] {
  const results = report?.claims[0]?.results ?? [];
  const scannedAt = Math.max(0, ...results.map(({ origin, time = 0 }) => (origin.renewal === 'scan' ? time : 0)));
  return policies.filter(
    (policy) =>
      policy.revision.edited.time - SKEW_MS > scannedAt &&
      !results.some(({ origin }) => origin.policy !== 'gone' && origin.policy?.uid === policy.uid),
  );
}

export async function findOmissions(
  snapshot: ReportSnapshot,
  coverage: Coverage,
  isFiltered: (type: ResourceType, subject: LiveSubject) => boolean,
  signal: AbortSignal,
): Promise<Omissions> {
  const { scope } = snapshot;
  const found: Omission[] = [];
  const problems: Omissions['problems'][number][] = [];
  // Kyverno names a report after its resource's uid.
  const reports = new Map(
    snapshot.reports.filter(({ type }) => type.group !== EPHEMERAL_GROUP).map((report) => [report.name, report]),
  );
  const slice = new TimeSlice(signal);
  const passedOver = new Set<string>();
  const passOver = ({ namespace }: PolicyDefinition, error: unknown): false => {
    if (!(error instanceof NotCurrentError || error instanceof LimitError)) throw error;
    if (!passedOver.has(namespace)) problems.push({ problem: TOO_COSTLY, namespace: namespace || undefined });
    passedOver.add(namespace);
    return false;
  };
  let leftMs = MAX_SEARCH_MS;
  for (const [type, all] of coverage.byType) {
    const policies = all.filter(({ namespace }) => !scope || (type.namespaced && [scope, ''].includes(namespace)));
    if (policies.length === 0) continue;
    const subjects = await snapshot.subjects(type);
    if ('code' in subjects) {
      const homes = new Set(policies.map(({ namespace }) => namespace));
      const problem = { ...subjects, message: `${subjects.message} Missing reports of that type were not looked for.` };
      for (const namespace of homes.has('') ? [undefined] : homes) problems.push({ problem, namespace });
      continue;
    }
    const deadline = performance.now() + leftMs;
    const search = async (subject: LiveSubject): Promise<Omission | typeof pMapSkip> => {
      const report = reports.get(subject.uid);
      // The policy that has waited longest tells since when.
      const candidates = unheard(policies, report).toSorted((a, b) => a.revision.edited.time - b.revision.edited.time);
      for (const policy of candidates) {
        if (performance.now() > deadline) break;
        if (!(await coverage.covers(policy, type, subject).catch((error: unknown) => passOver(policy, error))))
          continue;
        const why = report
          ? 'It has no result of a policy that covers the resource.'
          : 'The resource has no report, though a policy that is scanned in the background covers it.';
        const since = Math.max(policy.revision.edited.time, subject.recordedChange ?? subject.createdAt);
        return {
          type,
          subject,
          report,
          lag: { reason: 'RESULT_MISSING', why, since, policyKeys: [qualifiedName(policy)] },
        };
      }
      if (slice.isOver) await slice.next();
      return pMapSkip;
    };
    const wanted = [...subjects.all].filter((subject) => !subject.isTerminating && !isFiltered(type, subject));
    for (const omission of await pMap(wanted, search, { concurrency: SUBJECTS_AT_ONCE })) found.push(omission);
    if (performance.now() > deadline)
      return { found, problems: [...problems, { problem: CUT_SHORT, namespace: undefined }] };
    leftMs = deadline - performance.now();
  }
  return { found, problems };
}
