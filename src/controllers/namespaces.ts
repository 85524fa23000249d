import type { NamespaceFacts } from '../engine/failure-action.js';
import type { StatusReader } from '../kube/cache-status.js';
import type { Cluster } from '../kube/cluster.js';
import { Emitter } from '../kube/emitter.js';
import { follow } from '../kube/follow.js';
import type { JsonRecord } from '../kube/json.js';
import { identityOf, labelsOf } from '../kube/object.js';
import { Store } from '../kube/store.js';

/** Every namespace's labels, for selectors. */
export class Namespaces {
  /** Emits the name of a namespace that came, went or was relabelled. */
  readonly changed = new Emitter<string>();
  readonly #store: Store<NamespaceFacts>;
  readonly #byName = new Map<string, NamespaceFacts>();

  constructor(
    private readonly cluster: Cluster,
    lifetime: AbortSignal,
  ) {
    this.#store = new Store(cluster.clock);
    this.#store.changes.on(({ type, value }) => {
      if (type === 'ADDED' || type === 'MODIFIED') this.#byName.set(value.name, value);
      else this.#byName.delete(value.name);
      this.changed.emit(value.name);
    }, lifetime);
  }

  get status(): StatusReader {
    return this.#store.status;
  }

  /** A namespace that does not exist is given the one label that it would be created with. */
  factsOf(name: string): NamespaceFacts {
    return this.#byName.get(name) ?? { name, labels: { 'kubernetes.io/metadata.name': name } };
  }

  run(signal: AbortSignal): Promise<void> {
    const decode = (object: JsonRecord): NamespaceFacts => ({
      name: identityOf(object).name,
      labels: labelsOf(object),
    });
    const resource = { group: '', resource: 'namespaces' };
    return follow(
      this.cluster,
      { resource, metadataOnly: true, decode, writer: this.#store, whenMissing: 'failed' },
      signal,
    );
  }
}
