import type { NamespaceFacts } from '../engine/failure-action.js';
import type { StatusReader } from '../kube/cache-status.js';
import type { Cluster } from '../kube/cluster.js';
import { Emitter } from '../kube/emitter.js';
import { isSameData } from '../kube/json.js';
import { Mirror } from './mirror.js';

/** Every namespace's labels, for selectors. */
export class Namespaces {
  /** Emits the name of a namespace that came, went or was relabelled. */
  readonly changed = new Emitter<string>();
  /** Triggers share the watch. */
  readonly mirror: Mirror;

  constructor(cluster: Cluster, lifetime: AbortSignal) {
    this.mirror = new Mirror(cluster, { group: '', version: 'v1', resource: 'namespaces' }, 'metadata');
    this.mirror.changes.on((change) => {
      if (change.type !== 'MODIFIED' || !isSameData(change.previous.labels, change.value.labels))
        this.changed.emit(change.value.name);
    }, lifetime);
  }

  get status(): StatusReader {
    return this.mirror.status;
  }

  /** A namespace that does not exist is given the one label that it would be created with. */
  factsOf(name: string): NamespaceFacts {
    return { name, labels: this.mirror.named('', name)?.labels ?? { 'kubernetes.io/metadata.name': name } };
  }

  run(signal: AbortSignal): Promise<void> {
    return this.mirror.run(signal);
  }
}
