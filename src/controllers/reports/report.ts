import { textAt } from '../../engine/values/record.js';
import { writeJson } from '../../formats/json-text.js';
import { type Identity, identityOf, resourceVersionOf } from '../../kube/object.js';
import { apiVersionOf, type GroupResource, type ResourceType } from '../../kube/resource-type.js';
import { asNumber, asRecord, asRecords, asText, asTime, at, hasFields, type JsonRecord } from '../../runtime/json.js';
import { readReference, type ResourceReference } from '../update-request/update-request.js';
import type { Origin, OriginOf, Renewal } from './renewal.js';

export const EPHEMERAL_GROUP = 'reports.kyverno.io';
const YEAR_10000 = Date.UTC(10_000, 0);

export const REPORT_TYPES: readonly GroupResource[] = [
  { group: 'wgpolicyk8s.io', resource: 'policyreports' },
  { group: 'wgpolicyk8s.io', resource: 'clusterpolicyreports' },
  { group: 'openreports.io', resource: 'reports' },
  { group: 'openreports.io', resource: 'clusterreports' },
  { group: EPHEMERAL_GROUP, resource: 'ephemeralreports' },
  { group: EPHEMERAL_GROUP, resource: 'clusterephemeralreports' },
];

interface ReportedResult {
  readonly origin: Origin;
  readonly time: number | undefined;
  readonly rule: string;
  /** In lower case. */
  readonly outcome: string;
}

/** What a report says about one resource. */
export interface Claim {
  readonly subject: ResourceReference | undefined;
  /** Of the oldest result, since results are renewed one by one. One that never is counts only if all are such. */
  readonly reportedAt: number | undefined;
  /** Of the oldest result that only an admission renews. */
  readonly admittedAt: number | undefined;
  /** Of the oldest result that each scan should renew. */
  readonly scannedAt: number | undefined;
  /** The results of Kyverno's own policies. */
  readonly results: readonly ReportedResult[];
  /** It has results of other engines too. */
  readonly hasOthers?: boolean;
  /** The resource's hash at the time. Only a background scan's ephemeral report has one. */
  readonly hash?: string | undefined;
}

/** All that is kept of a report. */
export interface Report extends Identity {
  readonly type: ResourceType;
  readonly version: string;
  readonly createdAt: number;
  /** The time of its newest result. */
  readonly writtenAt: number;
  /** The garbage collector deletes it with its resource. */
  readonly isOwned: boolean;
  readonly claims: readonly Claim[];
}

export function timeOf(result: JsonRecord): number | undefined {
  const time = (asNumber(at(result, 'timestamp', 'seconds')) ?? 0) * 1000;
  return time > 0 && time < YEAR_10000 ? time : undefined;
}

function earlier(a: number | undefined, b: number | undefined): number | undefined {
  return a === undefined || b === undefined ? (a ?? b) : Math.min(a, b);
}

function timesOf(results: readonly ReportedResult[]): Omit<Claim, 'subject'> {
  const oldest = (renewal: Renewal): number | undefined =>
    results.map(({ origin, time }) => (origin.renewal === renewal ? time : undefined)).reduce(earlier, undefined);
  const [admittedAt, scannedAt] = [oldest('admission'), oldest('scan')];
  return {
    reportedAt: earlier(admittedAt, scannedAt) ?? oldest('never'),
    admittedAt,
    scannedAt,
    results: results.filter(({ origin }) => origin.policy),
    hasOthers: results.some(({ origin }) => !origin.policy),
  };
}

/** The claim with only these of Kyverno's results. With other engines' results in it, its times stay. */
export function claimOf(claim: Claim, results: readonly ReportedResult[]): Claim {
  return claim.hasOthers ? { ...claim, results } : { ...claim, ...timesOf(results) };
}

/** Kyverno gives each report one `scope`. Other engines, and Kyverno before 1.11, name resources in each result. */
function readClaims(object: JsonRecord, originOf: OriginOf): Claim[] {
  const scope = hasFields(object.scope) ? readReference(object.scope) : undefined;
  const claims = new Map<string, { subject: Claim['subject']; results: JsonRecord[] }>();
  for (const result of asRecords(object.results)) {
    const named = asRecords(result.resources).map(readReference);
    for (const subject of named.length > 0 ? named : [scope]) {
      const key = writeJson(subject ?? null);
      const claim = claims.get(key) ?? { subject, results: [] };
      claim.results.push(result);
      claims.set(key, claim);
    }
  }
  const found = claims.size === 0 && scope ? [{ subject: scope, results: [] }] : [...claims.values()];
  const read = (result: JsonRecord): ReportedResult => ({
    origin: originOf(result),
    time: timeOf(result),
    rule: textAt(result, 'rule'),
    outcome: textAt(result, 'result'),
  });
  return found.map(({ subject, results }) => ({ subject, ...timesOf(results.map(read)) }));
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
  // It is due to be merged and deleted at once, whatever its results are of.
  return {
    subject,
    reportedAt,
    admittedAt: undefined,
    scannedAt: reportedAt,
    results: [],
    hash: text('labels', 'hash'),
  };
}

export function readReport(type: ResourceType, object: JsonRecord, originOf: OriginOf): Report {
  const isEphemeral = type.group === EPHEMERAL_GROUP;
  const results = asRecords(isEphemeral ? at(object, 'spec', 'results') : object.results);
  return {
    type,
    ...identityOf(object),
    version: resourceVersionOf(object) ?? '',
    createdAt: asTime(at(object, 'metadata', 'creationTimestamp')) ?? 0,
    writtenAt: results.reduce((latest, result) => Math.max(latest, timeOf(result) ?? 0), 0),
    isOwned: asRecords(at(object, 'metadata', 'ownerReferences')).length > 0,
    claims: isEphemeral ? [readEphemeralClaim(object)] : readClaims(object, originOf),
  };
}
