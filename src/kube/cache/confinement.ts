import { asRecords, type JsonRecord } from '../../runtime/json.js';
import { rulesAllow } from '../access/rbac.js';
import type { Action } from '../access/subject-review.js';
import type { KubeReader } from '../client/client.js';
import { type Collection, listObjects } from '../client/list.js';
import { hasStatus } from '../errors.js';
import { identityOf } from '../object.js';
import type { GroupResource, ResourceType } from '../resource-type.js';

/** A rules review covers one namespace. In one that nobody binds roles in, only cluster-wide rules remain. */
export const UNBOUND_NAMESPACE = 'kygraph-no-such-namespace';
/** Each costs a review, and each that may be read costs a watch of every type. */
const MAX_REVIEWED = 200;
const MAX_NAMESPACES = 10;
const NAMESPACES = { group: '', version: 'v1', resource: 'namespaces', kind: 'Namespace' } as ResourceType;

/** The rights of a user who may read some namespaces and not the whole cluster, as they were at one moment. */
export class Confinement {
  private constructor(
    private readonly clusterRules: readonly JsonRecord[],
    private readonly rulesByNamespace: ReadonlyMap<string, readonly JsonRecord[]>,
  ) {}

  /** Undefined for any other user. With `searches`, every namespace that can be listed is tried besides `home`. */
  static async of(
    reader: KubeReader,
    home: string,
    searches: boolean,
    signal: AbortSignal,
  ): Promise<Confinement | undefined> {
    const resourceAttributes = { verb: 'list', group: '', resource: 'pods' };
    if ((await reader.review('SelfSubjectAccessReview', { resourceAttributes }, signal)).allowed) return undefined;
    const rulesIn = async (namespace: string): Promise<JsonRecord[]> =>
      asRecords((await reader.review('SelfSubjectRulesReview', { namespace }, signal)).resourceRules);
    const names = new Set([home]);
    if (searches)
      await listObjects(
        reader,
        { type: NAMESPACES, metadataOnly: true },
        (object) => names.add(identityOf(object).name),
        signal,
      ).catch((error: unknown) => {
        if (!hasStatus(error, 403)) throw error;
      });
    const clusterRules = await rulesIn(UNBOUND_NAMESPACE);
    const own = new Map<string, JsonRecord[]>();
    for (const namespace of [...names].slice(0, MAX_REVIEWED)) {
      const rules = await rulesIn(namespace);
      if (rules.length > clusterRules.length && own.set(namespace, rules).size === MAX_NAMESPACES) break;
    }
    return own.size > 0 ? new Confinement(clusterRules, own) : undefined;
  }

  get namespaces(): string[] {
    return [...this.rulesByNamespace.keys()];
  }

  allows(action: Action): boolean {
    return rulesAllow(this.rulesByNamespace.get(action.namespace ?? '') ?? this.clusterRules, action);
  }

  /** Where a type may be listed. Undefined if that is across the cluster. */
  placesOf({
    group,
    resource,
    namespaced = true,
  }: GroupResource & { readonly namespaced?: boolean }): string[] | undefined {
    const action = { verb: 'list', group, resource };
    if (this.allows(action)) return undefined;
    return namespaced ? this.namespaces.filter((namespace) => this.allows({ ...action, namespace })) : [];
  }
}

/** As `listObjects`. For a confined user, a list across the cluster is made of the namespaces that it may read. */
export async function listReadable(
  { reader, confinement }: { readonly reader: KubeReader; readonly confinement?: Confinement | undefined },
  collection: Collection,
  visit: (object: JsonRecord) => void,
  signal?: AbortSignal,
): Promise<void> {
  const places = collection.namespace ? undefined : confinement?.placesOf(collection.type);
  for (const namespace of places?.length ? places : [collection.namespace])
    await listObjects(reader, { ...collection, namespace }, visit, signal);
}
