import { asNumber, asRecord, asRecords, asText, asTime, at, hasFields, type JsonRecord } from '../../kube/json.js';
import { type Identity, identityOf } from '../../kube/object.js';
import { apiVersionOf, type GroupResource, type ResourceType } from '../../kube/resource-type.js';
import { readReference, type ResourceReference } from '../update-request/update-request.js';

const EPHEMERAL_GROUP = 'reports.kyverno.io';
const YEAR_10000 = Date.UTC(10_000, 0);

export const REPORT_TYPES: readonly GroupResource[] = [
  { group: 'wgpolicyk8s.io', resource: 'policyreports' },
  { group: 'wgpolicyk8s.io', resource: 'clusterpolicyreports' },
  { group: 'openreports.io', resource: 'reports' },
  { group: 'openreports.io', resource: 'clusterreports' },
  { group: EPHEMERAL_GROUP, resource: 'ephemeralreports' },
  { group: EPHEMERAL_GROUP, resource: 'clusterephemeralreports' },
];

/** What a report says about one resource. */
export interface Claim {
  readonly subject: ResourceReference | undefined;
  /** Of the oldest result, since results are renewed one by one. */
  readonly reportedAt: number | undefined;
  /** The resource's hash at the time. Only a background scan's ephemeral report has one. */
  readonly hash?: string | undefined;
}

/** All that is kept of a report. */
export interface Report extends Identity {
  readonly type: ResourceType;
  readonly claims: readonly Claim[];
}

function timeOf(result: JsonRecord): number | undefined {
  const time = (asNumber(at(result, 'timestamp', 'seconds')) ?? 0) * 1000;
  return time > 0 && time < YEAR_10000 ? time : undefined;
}

function earlier(a: number | undefined, b: number | undefined): number | undefined {
  return a === undefined || b === undefined ? (a ?? b) : Math.min(a, b);
}

/** Kyverno gives each report one `scope`. Other engines, and Kyverno before 1.11, name resources in each result. */
function readClaims(object: JsonRecord): Claim[] {
  const scope = hasFields(object.scope) ? readReference(object.scope) : undefined;
  const claims = new Map<string, Claim>();
  for (const result of asRecords(object.results)) {
    const named = asRecords(result.resources).map(readReference);
    for (const subject of named.length > 0 ? named : [scope]) {
      const key = JSON.stringify(subject ?? null);
      claims.set(key, { subject, reportedAt: earlier(claims.get(key)?.reportedAt, timeOf(result)) });
    }
  }
  return claims.size === 0 && scope ? [{ subject: scope, reportedAt: undefined }] : [...claims.values()];
}

function readEphemeralClaim(object: JsonRecord): Claim {
  const metadata = asRecord(object.metadata);
  const text = (within: string, key: string): string | undefined =>
    asText(at(metadata, within, `audit.kyverno.io/resource.${key}`));
  const owner = readReference(asRecords(metadata.ownerReferences)[0] ?? at(object, 'spec', 'owner'));
  const version = text('labels', 'version');
  const subject = {
    apiVersion: version ? apiVersionOf({ group: text('labels', 'group') ?? '', version }) : owner.apiVersion,
    kind: text('labels', 'kind') ?? owner.kind,
    namespace: text('annotations', 'namespace') ?? asText(metadata.namespace),
    name: text('annotations', 'name') ?? owner.name,
    uid: text('labels', 'uid') ?? owner.uid,
  };
  const results = asRecords(at(object, 'spec', 'results'));
  const reportedAt = results.map(timeOf).reduce(earlier, asTime(metadata.creationTimestamp));
  return { subject, reportedAt, hash: text('labels', 'hash') };
}

export function readReport(type: ResourceType, object: JsonRecord): Report {
  const { namespace, name, uid } = identityOf(object);
  const claims = type.group === EPHEMERAL_GROUP ? [readEphemeralClaim(object)] : readClaims(object);
  return { type, namespace, name, uid, claims };
}
