import type { NamespaceFacts } from '../../engine/policy/failure-action.js';
import type { StatusReader } from '../../kube/cache/cache-status.js';
import type { Cluster } from '../../kube/cluster.js';
import { Emitter } from '../../runtime/emitter.js';
import { isSameData } from '../../runtime/json.js';
import { ObjectCache } from './object-cache.js';

/** Every namespace's labels, for selectors. */
export class Namespaces {
  /** Emits the name of a namespace that came, went or was relabelled. */
  readonly changed = new Emitter<string>();
  /** Triggers share the watch. */
  readonly cache: ObjectCache;

  constructor(cluster: Cluster, lifetime: AbortSignal) {
    this.cache = new ObjectCache(cluster, { group: '', version: 'v1', resource: 'namespaces' }, 'metadata');
    this.cache.changes.on((change) => {
      if (change.type !== 'MODIFIED' || !isSameData(change.previous.labels, change.value.labels))
        this.changed.emit(change.value.name);
    }, lifetime);
  }

  get status(): StatusReader {
    return this.cache.status;
  }

  /** A namespace that does not exist is given the one label that it would be created with. */
  factsOf(name: string): NamespaceFacts {
    return { name, labels: this.cache.named('', name)?.labels ?? { 'kubernetes.io/metadata.name': name } };
  }

  run(signal: AbortSignal): Promise<void> {
    return this.cache.run(signal);
  }
}
