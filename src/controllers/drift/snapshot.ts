import { GENERATE_PREFIX, generateLabel, MANAGED_BY } from '../../engine/plan/ownership.js';
import { UnsupportedError } from '../../engine/plan/plan.js';
import type { EngineReader } from '../../engine/reader.js';
import { writeJson } from '../../formats/json-text.js';
import { listReadable } from '../../kube/cache/confinement.js';
import { type Collection, findLive } from '../../kube/client/list.js';
import type { Cluster } from '../../kube/cluster.js';
import { identityOf, qualifiedName } from '../../kube/object.js';
import { attemptOn } from '../../kube/problem.js';
import { apiVersionOf, resourceName, type ResourceType, versionedName } from '../../kube/resource-type.js';
import { groupBy } from '../../runtime/group-by.js';
import type { JsonRecord } from '../../runtime/json.js';
import { Tally } from '../../runtime/tally.js';
import { trying } from '../update-request/failure.js';

export const OUTPUT_SELECTOR = `${MANAGED_BY}=kyverno,${GENERATE_PREFIX}policy-name`;
/** Rules that look something up for each trigger must not turn a scan into a flood. */
const MAX_LOOK_UPS = 1000;
/** Namespaced policies have as many again, of which one namespace may use this many. */
const MAX_LOOK_UPS_A_NAMESPACE = 100;

/** The objects of one list. */
export class Listed {
  readonly byName = new Map<string, JsonRecord>();
  #byTrigger: Map<string, JsonRecord[]> | undefined;
  #byNamespace: Map<string, JsonRecord[]> | undefined;
  #uids: Set<string> | undefined;

  named(namespace: string, name: string): JsonRecord | undefined {
    return this.byName.get(qualifiedName({ namespace, name }));
  }

  /** All of them, if the namespace is empty. */
  within(namespace: string): Iterable<JsonRecord> {
    if (!namespace) return this.byName.values();
    this.#byNamespace ??= groupBy(this.byName.values(), (object) => identityOf(object).namespace);
    return this.#byNamespace.get(namespace) ?? [];
  }

  has(uid: string): boolean {
    return (this.#uids ??= new Set(Array.from(this.byName.values(), (object) => identityOf(object).uid))).has(uid);
  }

  madeFor(triggerUid: string): readonly JsonRecord[] {
    this.#byTrigger ??= groupBy(this.byName.values(), (object) => generateLabel(object, 'trigger-uid'));
    return this.#byTrigger.get(triggerUid) ?? [];
  }
}

/** What one scan reads of the cluster, each thing once. It needs no verb but `list`. */
export class DriftSnapshot {
  readonly takenAt: number;
  readonly #lists = new Map<string, Promise<Listed>>();
  readonly #lookUps = new Map<string, Promise<unknown>>();
  /** By the namespace of the policy that made them. */
  readonly #lookUpsMade = new Tally();

  constructor(
    private readonly cluster: Cluster,
    private readonly signal: AbortSignal,
  ) {
    this.takenAt = cluster.clock.now();
  }

  objects(type: ResourceType, whole: boolean): Promise<Listed> {
    return this.#list({ type, metadataOnly: !whole });
  }

  /** Those that carry the labels of generated output. */
  outputs(type: ResourceType, whole: boolean): Promise<Listed> {
    return this.#list({ type, metadataOnly: !whole, labelSelector: OUTPUT_SELECTOR });
  }

  /** The reader for a policy of this namespace, or of none, with each look-up made once. */
  remembering(source: EngineReader, home: string): EngineReader {
    const { reader } = this.cluster;
    const lookUp = (type: ResourceType, namespace: string, name: string): Promise<JsonRecord | undefined> =>
      trying(attemptOn('list', type, namespace), findLive(reader, { type }, { namespace, name }, this.signal));
    return {
      ...source,
      get: async (type, namespace, name, subresource) =>
        resourceName(type) === 'namespaces' && !this.cluster.confinement
          ? (await this.objects(type, false)).named('', name)
          : this.#once(home, ['get', versionedName(type), namespace, name, subresource], () =>
              subresource ? source.get(type, namespace, name, subresource) : lookUp(type, namespace, name),
            ),
      list: (type, options) =>
        this.#once(home, ['list', versionedName(type), options], () => source.list(type, options)),
      call: (apiCall) => this.#once(home, ['call', apiCall], () => source.call(apiCall)),
    };
  }

  #once<T>(home: string, question: unknown[], read: () => Promise<T>): Promise<T> {
    const key = writeJson(question);
    const made = this.#lookUpsMade;
    if (!this.#lookUps.has(key)) {
      const isSpent = home
        ? made.of(home) >= MAX_LOOK_UPS_A_NAMESPACE || made.total - made.of('') >= MAX_LOOK_UPS
        : made.of('') >= MAX_LOOK_UPS;
      if (isSpent)
        return Promise.reject(
          new UnsupportedError(
            `a scan makes at most ${MAX_LOOK_UPS} look-ups, and ${MAX_LOOK_UPS_A_NAMESPACE} for one namespace's policies`,
          ),
        );
      made.add(home, 1);
    }
    const answer = (this.#lookUps.get(key) as Promise<T> | undefined) ?? read();
    this.#lookUps.set(key, answer);
    return answer;
  }

  #list(collection: Collection): Promise<Listed> {
    const { type, labelSelector, metadataOnly } = collection;
    const key = `${versionedName(type)} ${labelSelector ?? ''}`;
    const known = this.#lists.get(`${key} whole`) ?? (metadataOnly ? this.#lists.get(key) : undefined);
    if (known) return known;
    const listed = new Listed();
    const identity = { apiVersion: apiVersionOf(type), kind: type.kind };
    const keep = (object: JsonRecord): void =>
      void listed.byName.set(qualifiedName(identityOf(object)), Object.assign(object, identity));
    const list = trying(
      attemptOn('list', type, undefined),
      listReadable(this.cluster, collection, keep, this.signal),
    ).then(() => listed);
    // Whoever needs it awaits it later.
    list.catch(() => undefined);
    this.#lists.set(metadataOnly ? key : `${key} whole`, list);
    return list;
  }
}
