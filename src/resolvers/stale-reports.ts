import type { ReportSnapshot } from '../controllers/reports/reader.js';
import { type Claim, type Report, REPORT_TYPES } from '../controllers/reports/report.js';
import {
  allowedAgeMs,
  type Evidence,
  judge,
  type Judgement,
  STALE_REASONS,
  type StaleReason,
} from '../controllers/reports/staleness.js';
import type { Catalog } from '../kube/catalog.js';
import type { Problem } from '../kube/problem.js';
import { resourceName, type ResourceType, supports } from '../kube/resource-type.js';
import { comparePositions, type Page, type PageArgs, paginateArray } from './connection.js';
import type { Context } from './context.js';
import { codedError } from './errors.js';
import { type Maybe, nameSearch, oneOf } from './filter.js';
import { type Visibility, visibilityOf } from './visibility.js';

export interface StaleReportFilter {
  readonly namespaces?: Maybe<readonly string[]>;
  readonly namespaceSearch?: Maybe<readonly string[]>;
  readonly names?: Maybe<readonly string[]>;
  readonly reasons?: Maybe<readonly StaleReason[]>;
}

/** The times and the subject are those of the report's gravest claim. */
export interface StaleReport extends Judgement, Claim {
  readonly report: Report;
}

export interface StaleReportPage extends Page<StaleReport> {
  readonly examinedCount: number;
  readonly problems: readonly Problem[];
}

/** Where a claim's resource would be. */
interface Place {
  readonly claim: Claim;
  readonly type: ResourceType;
  readonly namespace: string;
}

const FORMAT = { list: 'reports', shape: { namespace: '', name: '', uid: '' } };
const NAMESPACE_NAME = /^[a-z\d][a-z\d-]{0,62}$/;
const NOTHING_TO_READ = {
  reports: [],
  problems: [],
  complete: true,
  subjects: () => Promise.resolve({ find: () => undefined }),
};

const unknown = (why: string): Evidence => ({ is: 'unknown', why });
const rank = ({ reasons: [gravest = 'CANNOT_TELL'] }: Judgement): number => STALE_REASONS.indexOf(gravest);

function locate(catalog: Catalog, report: Report, claim: Claim): Place | Evidence {
  const { apiVersion, kind, namespace, name, uid } = claim.subject ?? {};
  if (!apiVersion || !kind || !(name ?? uid)) return unknown('It does not say which resource it is about.');
  const group = apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
  const type = catalog.findKind(apiVersion, kind) ?? catalog.ofKind(kind).find((other) => other.group === group);
  if (!type) return unknown("The cluster does not serve its resource's kind.");
  if (!supports(type, 'list')) return unknown(`${type.kind} cannot be listed.`);
  const within = type.namespaced ? (namespace ?? report.namespace) : '';
  if (type.namespaced && !within) return unknown("It does not name its resource's namespace.");
  // Whoever writes reports in one namespace must not have kygraph review and list any number of others.
  if (within && report.namespace && within !== report.namespace)
    return unknown('It names a resource in another namespace.');
  return { claim, type, namespace: within };
}

/** Anyone who can write a report can make it name any object, so nothing is told of one that the caller may not list. */
async function gather(
  context: Context,
  snapshot: ReportSnapshot,
  reports: readonly Report[],
): Promise<Map<Claim, Evidence>> {
  const { service, viewer } = context;
  const { catalog } = service.controllers.cluster.discovery;
  if (!catalog) throw codedError('NOT_SYNCED', 'Discovery has not finished.');
  const evidence = new Map<Claim, Evidence>();
  const places: Place[] = [];
  for (const report of reports) {
    for (const claim of report.claims) {
      const found = locate(catalog, report, claim);
      if ('is' in found) evidence.set(claim, found);
      else places.push(found);
    }
  }
  const seen = new Set(await viewer.visible(places, (place) => place));
  for (const place of places) {
    const { claim, type, namespace } = place;
    if (!seen.has(place)) {
      evidence.set(claim, unknown(`You may not list ${resourceName(type)} there, so the resource was not looked at.`));
      continue;
    }
    const subjects = await snapshot.subjects(type, namespace);
    const { name = '', uid } = claim.subject ?? {};
    if ('code' in subjects) evidence.set(claim, unknown(subjects.message));
    else {
      const live = subjects.find(namespace, name, uid);
      const why =
        uid && subjects.find(namespace, name)
          ? 'The resource is gone, and another has its name.'
          : 'The resource is gone.';
      evidence.set(
        claim,
        live ? { is: 'present', live, observed: service.reports.changes.of(type, live.uid) } : { is: 'gone', why },
      );
    }
  }
  return evidence;
}

/** One namespace is read on its own, and not at all for a caller who could see none of it. */
async function snapshotFor(
  { service, viewer }: Context,
  namespaces: Maybe<readonly string[]>,
): Promise<ReportSnapshot> {
  const [namespace, ...others] = namespaces ?? [];
  if (!namespace || others.length > 0) return service.reports.snapshot();
  if (!NAMESPACE_NAME.test(namespace)) throw codedError('BAD_USER_INPUT', '`namespaces` holds an invalid name.');
  const seen = await viewer.visible(REPORT_TYPES, (type) => ({ type, namespace }));
  return seen.length > 0 ? service.reports.snapshot(namespace) : NOTHING_TO_READ;
}

export async function listStaleReports(
  context: Context,
  {
    filter,
    scanIntervalSeconds,
    ...args
  }: PageArgs & { filter?: Maybe<StaleReportFilter>; scanIntervalSeconds?: Maybe<number> },
): Promise<StaleReportPage> {
  if ((scanIntervalSeconds ?? 1) < 1) throw codedError('BAD_USER_INPUT', '`scanIntervalSeconds` must be at least 1.');
  const snapshot = await snapshotFor(context, filter?.namespaces);
  const inNamespace = oneOf(filter?.namespaces);
  const [isNamed, isFound] = [oneOf(filter?.names), nameSearch({ namespaces: filter?.namespaceSearch })];
  const wanted = snapshot.reports.filter(
    (report) => inNamespace(report.namespace) && isNamed(report.name) && isFound(report),
  );
  const reports = await context.viewer.visible(wanted, (report) => report);
  const evidence = await gather(context, snapshot, reports);

  const { cluster, installation } = context.service.controllers;
  // While the interval is not known, no result counts as overdue, and the page is not synced.
  const intervalMs = scanIntervalSeconds
    ? scanIntervalSeconds * 1000
    : installation.lastKnown?.scanIntervalMs('reports-controller');
  const unread = intervalMs === undefined ? installation.problem : undefined;
  const overdueBefore = intervalMs === undefined ? 0 : cluster.clock.now() - allowedAgeMs(intervalMs);
  const isWanted = oneOf(filter?.reasons);
  const stale = reports.flatMap((report): StaleReport[] => {
    const judged = report.claims
      .map((claim) => ({ report, ...claim, ...judge(claim, evidence.get(claim) as Evidence, overdueBefore) }))
      .filter(({ reasons }) => reasons.some(isWanted));
    return judged.sort((a, b) => rank(a) - rank(b)).slice(0, 1);
  });
  const compare = comparePositions(FORMAT);
  const positionOf = ({ report: { namespace, name, uid } }: StaleReport): typeof FORMAT.shape => ({
    namespace,
    name,
    uid,
  });
  stale.sort((a, b) => compare(positionOf(a), positionOf(b)));
  const extents = REPORT_TYPES.flatMap((resource) => cluster.discovery.catalog?.find(resource) ?? []).map((type) => ({
    type,
    namespaced: type.namespaced,
    namespaces: filter?.namespaces,
  }));
  const visibility = (): Promise<Visibility> => visibilityOf(context.viewer, extents);
  // A snapshot is remembered for a while, and may be from before the cluster went out of reach.
  const synced = snapshot.complete && !unread && cluster.discovery.status.current.state === 'SYNCED';
  const page = paginateArray(args, stale, { format: FORMAT, positionOf, synced, visibility });
  return { ...page, examinedCount: reports.length, problems: [...snapshot.problems, ...(unread ? [unread] : [])] };
}
