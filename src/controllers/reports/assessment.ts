import type { Catalog } from '../../kube/discovery/catalog.js';
import type { Identity } from '../../kube/object.js';
import type { Problem } from '../../kube/problem.js';
import { apiVersionOf, resourceName, type ResourceType } from '../../kube/resource-type.js';
import type { Allowance } from './allowance.js';
import { evidenceAt, locate, type Place, unknown } from './evidence.js';
import type { ChangeObserver } from './last-change.js';
import type { Omission, Omissions } from './missing.js';
import { type Claim, EPHEMERAL_GROUP } from './report.js';
import type { ReportSnapshot } from './snapshot.js';
import {
  type Evidence,
  judge,
  type Judgement,
  STALE_REASONS,
  type StaleReason,
  type Standards,
  weigh,
} from './staleness.js';

interface Scope {
  readonly type: ResourceType;
  readonly namespace: string;
}

/** Whom an assessment is for, and what is asked. */
export interface Audience {
  /** Those of the items whose type it may list in their namespace. */
  readonly visible: <T>(items: readonly T[], scopeOf: (item: T) => Scope) => Promise<readonly T[]>;
  readonly wantsNamespace: (namespace: string) => boolean;
  readonly wantsReason: (reason: StaleReason) => boolean;
}

/** The times and the subject are those of the report's gravest claim. */
export interface StaleReport extends Judgement, Pick<Claim, 'subject' | 'reportedAt'> {
  /** For a resource that has no report, the one that Kyverno would write, with an empty uid. */
  readonly report: Identity & { readonly type: ResourceType };
}

export interface Assessment {
  readonly stale: readonly StaleReport[];
  readonly examinedCount: number;
  /** Reports that are behind, and that Kyverno still has time to renew. */
  readonly renewingCount: number;
  /** With any but `TYPE_NOT_SERVED`, more may be stale. */
  readonly problems: readonly Problem[];
}

export interface Grounds extends Standards {
  readonly catalog: Catalog;
  readonly snapshot: ReportSnapshot;
  readonly omissions: Omissions;
  readonly allowance: Allowance;
  readonly changes: ChangeObserver;
}

const rank = ({ reasons: [gravest = 'CANNOT_TELL'] }: Judgement): number => STALE_REASONS.indexOf(gravest);

/** Anyone who can write a report can make it name any object, so nothing is told of one that may not be listed. */
async function gather(
  claims: readonly Pick<Place, 'report' | 'claim'>[],
  { catalog, snapshot, changes, allowance }: Grounds,
  { visible }: Audience,
): Promise<Map<Claim, Evidence | undefined>> {
  const evidence = new Map<Claim, Evidence | undefined>();
  const places: Place[] = [];
  for (const { report, claim } of claims) {
    const found = locate(catalog, report, claim);
    if ('is' in found) evidence.set(claim, found);
    else places.push(found);
  }
  const seen = new Set(await visible(places, (place) => place));
  for (const place of places) {
    evidence.set(
      place.claim,
      seen.has(place)
        ? await evidenceAt(place, snapshot, changes, allowance.isUnattended)
        : unknown(`You may not list ${resourceName(place.type)} there, so the resource was not looked at.`),
    );
  }
  return evidence;
}

/** The type that Kyverno writes its reports in, going by those that are there. */
function reportTypeFor({ served, reports }: ReportSnapshot, namespaced: boolean): ResourceType | undefined {
  const used = reports.find(({ type, isOwned }) => isOwned && type.group !== EPHEMERAL_GROUP)?.type.group;
  return served.find(
    ({ group, ...type }) => type.namespaced === namespaced && group !== EPHEMERAL_GROUP && group === (used ?? group),
  );
}

function unreported(omissions: readonly Omission[], grounds: Grounds): StaleReport[] {
  const types = [false, true].map((namespaced) => reportTypeFor(grounds.snapshot, namespaced));
  return omissions.flatMap(({ type, subject: { namespace, name, uid }, report, lag }) => {
    const reportType = types[Number(type.namespaced)];
    if (report || !reportType) return [];
    return {
      ...weigh([lag], grounds),
      report: { type: reportType, namespace, name: uid, uid: '' },
      subject: { apiVersion: apiVersionOf(type), kind: type.kind, namespace: namespace || undefined, name, uid },
      reportedAt: undefined,
    };
  });
}

export async function assess(grounds: Grounds, audience: Audience): Promise<Assessment> {
  const { snapshot, allowance, omissions } = grounds;
  const { visible, wantsNamespace, wantsReason } = audience;
  const reports = await visible(
    snapshot.reports.filter(({ namespace }) => wantsNamespace(namespace)),
    (report) => report,
  );
  const settled = reports.filter((report) => !allowance.isInTransit(report));
  const claims = settled.flatMap((report) => report.claims.map((claim) => ({ report, claim })));
  const evidence = await gather(claims, grounds, audience);
  const omitted = await visible(
    omissions.found.filter(({ subject }) => wantsNamespace(subject.namespace)),
    ({ type, subject: { namespace } }) => ({ type, namespace }),
  );
  const gaps = new Map(omitted.map(({ report, lag }) => [report, [lag]]));

  const judged = settled.map((report) =>
    report.claims.flatMap((claim): StaleReport[] => {
      const found = evidence.get(claim);
      const { subject, reportedAt } = claim;
      return found ? [{ report, subject, reportedAt, ...judge(report, claim, found, grounds, gaps.get(report)) }] : [];
    }),
  );
  for (const absent of await visible(unreported(omitted, grounds), ({ report }) => report)) judged.push([absent]);

  const type = reportTypeFor(snapshot, true);
  const local = omissions.problems.flatMap(({ problem, namespace }) =>
    namespace && type && wantsNamespace(namespace) ? [{ problem, namespace, type }] : [],
  );
  const general = omissions.problems.filter(({ namespace }) => !namespace);
  const unsearched = [...general, ...(await visible(local, (scope) => scope))].map(({ problem }) => problem);
  return {
    stale: judged.flatMap((parts) =>
      parts
        .filter(({ reasons }) => reasons.some(wantsReason))
        .sort((a, b) => rank(a) - rank(b))
        .slice(0, 1),
    ),
    examinedCount: reports.length,
    renewingCount: judged.filter((parts) => parts.some(({ isRenewing }) => isRenewing)).length,
    problems: [...snapshot.problems, ...new Set(unsearched)],
  };
}
