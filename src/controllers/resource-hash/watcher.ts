import type { StatusReader } from '../../kube/cache/cache-status.js';
import { IndexedStore } from '../../kube/cache/indexed-store.js';
import type { NamespaceIndexReader } from '../../kube/cache/namespace-index.js';
import type { Change, StoreReader } from '../../kube/cache/store.js';
import { type Decoded, watch } from '../../kube/cache/watch.js';
import type { Cluster } from '../../kube/cluster.js';
import { type Identity, identityOf } from '../../kube/object.js';
import type { Problem } from '../../kube/problem.js';
import { apiVersionOf, type ResourceType, versionedName } from '../../kube/resource-type.js';
import { untilAborted } from '../../runtime/abort.js';
import type { JsonRecord } from '../../runtime/json.js';
import type { Loop } from '../manager/loop.js';
import { ByteHasher } from './byte-hasher.js';
import { parseExactJson } from './exact-json.js';
import { hashObject } from './hash.js';

/** All that is kept of an object. */
export interface ResourceHash extends Identity {
  readonly type: ResourceType;
  readonly hash: string;
}

export function hashWatcherId(type: ResourceType): string {
  return `hash/${versionedName(type)}`;
}

/** The hashes of one version of one resource, across the cluster. */
export class HashWatcher implements Loop {
  readonly controller = 'RESOURCE_HASH';
  readonly role = 'child';
  readonly id: string;
  readonly name: string;
  readonly #store: IndexedStore<ResourceHash>;

  constructor(
    private readonly cluster: Cluster,
    readonly type: ResourceType,
    /** Why this type is listed but not watched. */
    readonly skipped: Problem | undefined,
    onChange: (change: Change<ResourceHash>) => void,
  ) {
    this.id = hashWatcherId(type);
    this.name = versionedName(type);
    this.#store = new IndexedStore(cluster.clock, (a, b) => a.hash === b.hash);
    // This listener needs no end of its own: it goes when the store does.
    this.#store.changes.on(onChange, new AbortController().signal);
  }

  get status(): StatusReader {
    return this.#store.status;
  }

  /** By uid. */
  get hashes(): StoreReader<ResourceHash> {
    return this.#store;
  }

  get index(): NamespaceIndexReader<ResourceHash> {
    return this.#store.index;
  }

  run(signal: AbortSignal): Promise<void> {
    const { type, skipped } = this;
    if (skipped) {
      this.#store.report({ state: 'IDLE', problem: skipped });
      return untilAborted(signal);
    }
    let lastNamespace = '';
    const keep = ({ namespace, name, uid }: Identity, hash: string): ResourceHash => {
      // A list comes in order of namespace, so its objects can share one copy of the name.
      if (namespace !== lastNamespace) lastNamespace = namespace;
      return { type, namespace: lastNamespace, name, uid, hash };
    };
    const decode = (object: JsonRecord): ResourceHash => keep(identityOf(object), hashObject(object));
    const hasher = new ByteHasher(apiVersionOf(type), type.kind);
    const skim = (bytes: Buffer): Decoded<ResourceHash> | undefined => {
      const hashed = hasher.hash(bytes);
      return hashed && { uid: hashed.uid, version: hashed.resourceVersion, value: keep(hashed, hashed.hash) };
    };
    return watch(this.cluster, { type, parse: parseExactJson, decode, skim, writer: this.#store }, signal);
  }

  release(): void {
    this.#store.drop('STOPPED');
  }
}
