import type { Assessment, StaleReport } from '../../controllers/reports/assessment.js';
import { REPORT_TYPES } from '../../controllers/reports/report.js';
import type { StaleReason } from '../../controllers/reports/staleness.js';
import { isNamespaceName } from '../../kube/object.js';
import { comparePositions, type Page, type PageArgs, paginateArray } from '../common/connection.js';
import type { Context } from '../common/context.js';
import { codedError } from '../common/errors.js';
import { type Maybe, nameSearch, oneOf } from '../common/filter.js';
import { type Visibility, visibilityOf } from '../common/visibility.js';

export type { StaleReport };

export interface StaleReportFilter {
  readonly namespaces?: Maybe<readonly string[]>;
  readonly namespaceSearch?: Maybe<readonly string[]>;
  readonly names?: Maybe<readonly string[]>;
  readonly reasons?: Maybe<readonly StaleReason[]>;
}

export interface StaleReportPage extends Page<StaleReport>, Omit<Assessment, 'stale'> {}

const FORMAT = { list: 'reports', shape: { namespace: '', name: '', uid: '' } };
const NOTHING: Assessment = { stale: [], examinedCount: 0, renewingCount: 0, problems: [] };

/** One namespace is read on its own, and not at all for a caller who could see none of it. */
async function assessFor(
  { service, viewer }: Context,
  filter: Maybe<StaleReportFilter>,
  intervalMs: number | undefined,
): Promise<Assessment> {
  const [first, ...others] = filter?.namespaces ?? [];
  const namespace = first && others.length === 0 ? first : undefined;
  if (namespace) {
    if (!isNamespaceName(namespace)) throw codedError('BAD_USER_INPUT', '`namespaces` holds an invalid name.');
    if ((await viewer.visible(REPORT_TYPES, (type) => ({ type, namespace }))).length === 0) return NOTHING;
  }
  return service.controllers.reports.assess({
    namespace,
    intervalMs,
    visible: (items, scopeOf) => viewer.visible(items, scopeOf),
    wantsNamespace: oneOf(filter?.namespaces),
    wantsReason: oneOf(filter?.reasons),
  });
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
  const { discovery } = context.service.controllers.cluster;
  if (!discovery.catalog) throw codedError('NOT_SYNCED', 'Discovery has not finished.');
  const intervalMs = scanIntervalSeconds ? scanIntervalSeconds * 1000 : undefined;
  const { stale, ...rest } = await assessFor(context, filter, intervalMs);
  const compare = comparePositions(FORMAT);
  const positionOf = ({ report: { namespace, name, uid } }: StaleReport): typeof FORMAT.shape => ({
    namespace,
    name,
    uid,
  });
  const [isNamed, isFound] = [oneOf(filter?.names), nameSearch({ namespaces: filter?.namespaceSearch })];
  const sorted = stale
    .filter(({ report }) => isNamed(report.name) && isFound(report))
    .sort((a, b) => compare(positionOf(a), positionOf(b)));
  const extents = REPORT_TYPES.flatMap((resource) => discovery.catalog?.find(resource) ?? []).map((type) => ({
    type,
    namespaced: type.namespaced,
    namespaces: filter?.namespaces,
  }));
  const visibility = (): Promise<Visibility> => visibilityOf(context.viewer, extents);
  // A reading is remembered for a while, and may be from before the cluster went out of reach.
  const synced =
    rest.problems.every(({ code }) => code === 'TYPE_NOT_SERVED') && discovery.status.current.state === 'SYNCED';
  return { ...paginateArray(args, sorted, { format: FORMAT, positionOf, synced, visibility }), ...rest };
}
