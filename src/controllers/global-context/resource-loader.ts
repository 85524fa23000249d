import type { StatusReader } from '../../kube/cache/cache-status.js';
import { follow } from '../../kube/cache/follow.js';
import { IndexedStore } from '../../kube/cache/indexed-store.js';
import type { NamespaceIndexReader } from '../../kube/cache/namespace-index.js';
import type { Cluster } from '../../kube/cluster.js';
import { type Identity, identityOf } from '../../kube/object.js';
import { Emitter } from '../../runtime/emitter.js';
import type { JsonRecord } from '../../runtime/json.js';
import type { ResourceSource } from './definition.js';
import type { Loader } from './loader.js';

export interface CachedObject extends Identity {
  readonly object: JsonRecord;
}

/** A `kubernetesResource` entry: whole objects, by watch. */
export class ResourceLoader implements Loader {
  readonly refreshed = new Emitter();
  readonly #store: IndexedStore<CachedObject>;
  #refreshedAt = 0;
  #value: readonly JsonRecord[] | undefined;

  constructor(
    private readonly cluster: Cluster,
    private readonly source: ResourceSource,
  ) {
    this.#store = new IndexedStore(cluster.clock);
    const { signal } = new AbortController();
    const stamp = (): void => {
      this.#refreshedAt = cluster.clock.now();
      this.refreshed.emit();
    };
    this.#store.changes.on(() => {
      this.#value = undefined;
      stamp();
    }, signal);
    this.#store.status.changed.on(() => {
      if (this.status.current.state === 'SYNCED' || (this.#store.loaded && this.#refreshedAt === 0)) stamp();
    }, signal);
  }

  get status(): StatusReader {
    return this.#store.status;
  }

  get refreshedAt(): number | undefined {
    return this.#store.loaded && this.#refreshedAt > 0 ? this.#refreshedAt : undefined;
  }

  get index(): NamespaceIndexReader<CachedObject> {
    return this.#store.index;
  }

  /** In order of namespace and name, so that every replica gives the same array. */
  value(): readonly JsonRecord[] {
    return (this.#value ??= this.#store.index
      .namespaces()
      .flatMap((namespace) => Array.from(this.#store.index.in(namespace)?.after() ?? [], ({ object }) => object)));
  }

  run(signal: AbortSignal): Promise<void> {
    const { source } = this;
    const decode = (object: JsonRecord): CachedObject => ({ ...identityOf(object), object });
    const selection = { resource: source, version: source.version, namespace: source.namespace };
    return follow(this.cluster, { ...selection, decode, writer: this.#store, whenMissing: 'failed' }, signal);
  }

  drop(): void {
    this.#store.drop('STOPPED');
    this.#refreshedAt = 0;
  }
}
