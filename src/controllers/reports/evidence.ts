import type { Catalog } from '../../kube/discovery/catalog.js';
import { isLaterVersion } from '../../kube/object.js';
import { type ResourceType, supports } from '../../kube/resource-type.js';
import type { ChangeObserver } from './last-change.js';
import type { Claim, Report } from './report.js';
import type { ReportSnapshot } from './snapshot.js';
import type { Evidence } from './staleness.js';

/** Where a claim's resource would be. */
export interface Place {
  readonly report: Report;
  readonly claim: Claim;
  readonly type: ResourceType;
  readonly namespace: string;
}

/** Results reach a report this long after they are stamped, at most. */
const MERGE_MS = 30_000;

export const unknown = (why: string): Evidence => ({ is: 'unknown', why });

export function locate(catalog: Catalog, report: Report, claim: Claim): Place | Evidence {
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
  return { report, claim, type, namespace: within };
}

/** Undefined if the report has itself gone meanwhile. See `Allowance` for `isUnattended`. */
export async function evidenceAt(
  { report, claim, type, namespace }: Place,
  snapshot: ReportSnapshot,
  changes: ChangeObserver,
  isUnattended: boolean,
): Promise<Evidence | undefined> {
  const subjects = await snapshot.subjects(type);
  if ('code' in subjects) return unknown(subjects.message);
  const { name = '', uid } = claim.subject ?? {};
  const live = subjects.find(namespace, name, uid);
  if (!live) {
    if (report.isOwned && (await snapshot.hasGone(report))) return undefined;
    const isReplaced = uid && subjects.find(namespace, name);
    const why = isReplaced ? 'The resource is gone, and another has its name.' : 'The resource is gone.';
    // Only the garbage collector is waited for, and it does not depend on the reports controller.
    return { is: 'gone', why, at: (report.isOwned ? changes.deletedAt(uid ?? '') : undefined) ?? 0 };
  }
  const observed = changes.of(type, live.uid);
  const present = { is: 'present', type, live, observed } as const;
  const { scannedAt = -Infinity } = claim;
  const isUnwatched = claim.scannedAt !== undefined && observed.watchedSince > scannedAt;
  if (!isUnwatched || !isLaterVersion(live.version, report.version) || claim.hash) return present;

  // The API server stamps neither a scale nor the removal of a field. A later write to the status can hide either.
  const isSuspect = live.isScaled || live.lastStampedWrite <= report.writtenAt + MERGE_MS;
  if (!isSuspect && !isUnattended) return present;
  const differs = await snapshot.differsFrom(type, live, report.version);
  if (differs !== undefined) return differs ? { ...present, unstamped: 'changed' } : present;
  return isSuspect && isUnattended ? { ...present, unstamped: 'unknown' } : present;
}
