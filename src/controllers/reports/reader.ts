import { LRUCache } from 'lru-cache';
import type { Cluster } from '../../kube/cluster.js';
import { asTime, at, type JsonRecord } from '../../kube/json.js';
import { type Collection, listObjects } from '../../kube/list.js';
import { identityOf } from '../../kube/object.js';
import { attemptOn, notServed, type Problem, problemOf } from '../../kube/problem.js';
import { resourceName, type ResourceType } from '../../kube/resource-type.js';
import type { PolicyCacheController } from '../policy-cache/controller.js';
import type { ResourceHashController } from '../resource-hash/controller.js';
import { ChangeObserver, recordedChange } from './last-change.js';
import { renewalsBy } from './renewal.js';
import { readReport, type Report, REPORT_TYPES } from './report.js';

export interface LiveSubject {
  readonly uid: string;
  readonly createdAt: number;
  readonly recordedChange: number | undefined;
}

/** The objects of one type. A uid, if given, decides, but is looked for only in that namespace. */
export type Subjects =
  { readonly find: (namespace: string, name: string, uid?: string) => LiveSubject | undefined } | Problem;

export interface ReportSnapshot {
  readonly reports: readonly Report[];
  readonly problems: readonly Problem[];
  readonly complete: boolean;
  /** Read after the reports, so that a resource that is missing here is not merely newer than this list. */
  readonly subjects: (type: ResourceType, namespace: string) => Promise<Subjects>;
}

/** Long enough for a client to turn pages, and to keep callers from costing the API server a list each. */
const REMEMBERED_MS = 15_000;
const EVERYWHERE = '*';

/** Reads reports and their resources when asked, and soon forgets them. It watches nothing. */
export class ReportReader {
  readonly changes: ChangeObserver;
  readonly #snapshots: LRUCache<string, ReportSnapshot>;

  constructor(
    private readonly cluster: Cluster,
    hashes: ResourceHashController,
    private readonly policies: PolicyCacheController,
    private readonly lifetime: AbortSignal,
  ) {
    this.changes = new ChangeObserver(hashes, cluster.clock, lifetime);
    this.#snapshots = new LRUCache({
      max: 100,
      ttl: REMEMBERED_MS,
      ttlAutopurge: true,
      ignoreFetchAbort: true,
      fetchMethod: (scope) => this.#read(scope === EVERYWHERE ? undefined : scope),
    });
  }

  /** Without a namespace, of the whole cluster. */
  snapshot(namespace?: string): Promise<ReportSnapshot> {
    return this.#snapshots.forceFetch(namespace ?? EVERYWHERE);
  }

  async #read(scope: string | undefined): Promise<ReportSnapshot> {
    const { catalog } = this.cluster.discovery;
    const served = REPORT_TYPES.flatMap((resource) => catalog?.find(resource) ?? []);
    const reports: Report[] = [];
    const renewalOf = renewalsBy(this.policies);
    const failures = await Promise.all(
      served
        .filter(({ namespaced }) => namespaced || scope === undefined)
        .map((type) =>
          this.#list({ type, namespace: scope }, (object) => reports.push(readReport(type, object, renewalOf))),
        ),
    );
    const unknown = [...new Set(REPORT_TYPES.map(({ group }) => group))]
      .filter((group) => !catalog || catalog.isUnavailable(group))
      .map((group): Problem => ({ code: 'UNREACHABLE', message: `Discovery has no answer for ${group}.` }));
    const problems = [...failures.flatMap((failure) => failure ?? []), ...unknown];

    const lists = new Map<string, Promise<Subjects>>();
    const subjects = (type: ResourceType, within: string): Promise<Subjects> => {
      const namespace = within === scope ? scope : undefined;
      const key = `${resourceName(type)} ${namespace ?? ''}`;
      let list = lists.get(key);
      if (!list) lists.set(key, (list = this.#readSubjects(type, namespace)));
      return list;
    };
    const complete = problems.length === 0;
    if (complete && served.length === 0) problems.push(notServed('any type of policy report'));
    return { reports, problems, complete, subjects };
  }

  async #readSubjects(type: ResourceType, namespace: string | undefined): Promise<Subjects> {
    const found = new Map<string, LiveSubject>();
    const failure = await this.#list({ type, namespace, metadataOnly: true }, (object) => {
      const { namespace: within, name, uid } = identityOf(object);
      const createdAt = asTime(at(object, 'metadata', 'creationTimestamp')) ?? 0;
      const subject = { uid, createdAt, recordedChange: recordedChange(object) };
      found.set(`${within} uid ${uid}`, subject).set(`${within} name ${name}`, subject);
    });
    return (
      failure ?? { find: (within, name, uid) => found.get(uid ? `${within} uid ${uid}` : `${within} name ${name}`) }
    );
  }

  #list(collection: Collection, visit: (object: JsonRecord) => void): Promise<Problem | undefined> {
    return listObjects(this.cluster.reader, collection, visit, this.lifetime).then(
      () => undefined,
      (error: unknown) => problemOf(error, attemptOn('list', collection.type, collection.namespace)),
    );
  }
}
