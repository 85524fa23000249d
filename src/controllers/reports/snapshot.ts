import { authorshipOf } from '../../engine/policy/authorship.js';
import { listReadable } from '../../kube/cache/confinement.js';
import { objectAsOf } from '../../kube/client/history.js';
import type { Collection } from '../../kube/client/list.js';
import type { Cluster } from '../../kube/cluster.js';
import { annotationsOf, type Identity, identityOf, labelsOf, resourceVersionOf } from '../../kube/object.js';
import { attemptOn, type Problem, problemOf } from '../../kube/problem.js';
import { resourceName, type ResourceType } from '../../kube/resource-type.js';
import { asTime, at, type JsonRecord } from '../../runtime/json.js';
import { hashObject } from '../resource-hash/hash.js';
import { lastStampedWrite, recordedChange } from './last-change.js';
import type { OriginOf } from './renewal.js';
import { readReport, type Report, REPORT_TYPES } from './report.js';

export interface LiveSubject extends Identity {
  readonly version: string;
  readonly createdAt: number;
  readonly recordedChange: number | undefined;
  readonly lastStampedWrite: number;
  readonly isScaled: boolean;
  readonly isTerminating: boolean;
  readonly labels: JsonRecord;
  readonly annotations: JsonRecord;
}

/** The objects of one type. */
export interface Subjects {
  readonly all: readonly LiveSubject[];
  /** A uid, if given, decides, but is looked for only in that namespace. */
  readonly find: (namespace: string, name: string, uid?: string) => LiveSubject | undefined;
}

/** Each comparison with an earlier version costs two reads. */
const MAX_COMPARISONS = 100;
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

function readSubject(object: JsonRecord): LiveSubject {
  return {
    ...identityOf(object),
    version: resourceVersionOf(object) ?? '',
    createdAt: asTime(at(object, 'metadata', 'creationTimestamp')) ?? 0,
    recordedChange: recordedChange(object),
    lastStampedWrite: lastStampedWrite(object),
    isScaled: authorshipOf(object).isScaled,
    isTerminating: Boolean(at(object, 'metadata', 'deletionTimestamp')),
    labels: labelsOf(object),
    annotations: { ...annotationsOf(object), ...(annotationsOf(object)[LAST_APPLIED] ? { [LAST_APPLIED]: '' } : {}) },
  };
}

/** The reports of one namespace or of all, and whatever is then read to judge them, each thing once. */
export class ReportSnapshot {
  readonly reports: Report[] = [];
  /** What kept reports from being read. */
  readonly problems: Problem[] = [];
  readonly takenAt: number;
  readonly served: readonly ResourceType[];
  readonly #subjects = new Map<string, Promise<Subjects | Problem>>();
  readonly #survivors = new Map<ResourceType, Promise<Subjects | Problem>>();
  readonly #comparisons = new Map<string, Promise<boolean | undefined>>();

  private constructor(
    private readonly cluster: Cluster,
    readonly scope: string | undefined,
    private readonly signal: AbortSignal,
  ) {
    this.takenAt = cluster.clock.now();
    this.served = REPORT_TYPES.flatMap((resource) => cluster.discovery.catalog?.find(resource) ?? []);
  }

  static async take(
    cluster: Cluster,
    scope: string | undefined,
    originOf: OriginOf,
    signal: AbortSignal,
  ): Promise<ReportSnapshot> {
    const snapshot = new ReportSnapshot(cluster, scope, signal);
    const { reports, problems, served } = snapshot;
    const { catalog } = cluster.discovery;
    const failures = await Promise.all(
      served
        .filter(({ namespaced }) => namespaced || scope === undefined)
        .filter((type) => cluster.confinement?.placesOf(type)?.length !== 0)
        .map((type) =>
          snapshot.#list({ type, namespace: scope }, (object) => reports.push(readReport(type, object, originOf))),
        ),
    );
    problems.push(...failures.flatMap((failure) => failure ?? []));
    for (const group of new Set(REPORT_TYPES.map((type) => type.group)))
      if (!catalog || catalog.isUnavailable(group))
        problems.push({ code: 'UNREACHABLE', message: `Discovery has no answer for ${group}.` });
    return snapshot;
  }

  /** Read after the reports, so that a resource that is missing here is not merely newer than this list. */
  subjects(type: ResourceType): Promise<Subjects | Problem> {
    const key = resourceName(type);
    const list = this.#subjects.get(key) ?? this.#readSubjects(type);
    this.#subjects.set(key, list);
    return list;
  }

  /** Whether a report has gone since it was listed, as it does a moment after its resource. */
  async hasGone({ type, namespace, name, uid }: Report): Promise<boolean> {
    const list = this.#survivors.get(type) ?? this.#readSubjects(type);
    this.#survivors.set(type, list);
    const survivors = await list;
    return 'find' in survivors && !survivors.find(namespace, name, uid);
  }

  /** Whether the resource had another hash at that version. Undefined if the API server no longer remembers. */
  differsFrom(type: ResourceType, live: LiveSubject, version: string): Promise<boolean | undefined> {
    const key = `${live.uid} ${version}`;
    const known = this.#comparisons.get(key);
    if (known || this.#comparisons.size >= MAX_COMPARISONS) return known ?? Promise.resolve(undefined);
    const compare = async (): Promise<boolean | undefined> => {
      const then = await objectAsOf(this.cluster.reader, type, live, version, this.signal);
      const now = then && (await objectAsOf(this.cluster.reader, type, live, live.version, this.signal));
      return then && now ? hashObject(then) !== hashObject(now) : undefined;
    };
    const comparison = compare().catch(() => undefined);
    this.#comparisons.set(key, comparison);
    return comparison;
  }

  async #readSubjects(type: ResourceType): Promise<Subjects | Problem> {
    const all: LiveSubject[] = [];
    const found = new Map<string, LiveSubject>();
    const namespace = type.namespaced ? this.scope : undefined;
    const failure = await this.#list({ type, namespace, metadataOnly: true }, (object) => {
      const subject = readSubject(object);
      all.push(subject);
      found.set(`${subject.namespace} uid ${subject.uid}`, subject);
      found.set(`${subject.namespace} name ${subject.name}`, subject);
    });
    const find: Subjects['find'] = (within, name, uid) =>
      found.get(uid ? `${within} uid ${uid}` : `${within} name ${name}`);
    return failure ?? { all, find };
  }

  #list(collection: Collection, visit: (object: JsonRecord) => void): Promise<Problem | undefined> {
    return listReadable(this.cluster, collection, visit, this.signal).then(
      () => undefined,
      (error: unknown) => problemOf(error, attemptOn('list', collection.type, collection.namespace)),
    );
  }
}
