import type { Cluster } from '../../kube/cluster.js';
import { type ResourceType, versionedName } from '../../kube/resource-type.js';
import { childController, onAbort } from '../../runtime/abort.js';
import { KeyedEmitter } from '../../runtime/keyed-emitter.js';
import type { Origin, OwnWrites } from '../update-request/own-writes.js';
import { type Detail, ObjectCache, type Snapshot } from './object-cache.js';

/** A write as an admission webhook would have seen it. A deletion counts from when it begins. */
export interface Observation {
  readonly operation: 'CREATE' | 'UPDATE' | 'DELETE' | 'FINALISE';
  readonly object: Snapshot;
  readonly old: Snapshot | undefined;
  /** Set if kygraph made the write. */
  readonly origin: Origin | undefined;
}

export interface Watched {
  readonly type: ResourceType;
  readonly cache: ObjectCache;
  /** By namespace. The empty key has the writes of all of them. */
  readonly observed: KeyedEmitter<Observation>;
}

interface Share extends Watched {
  readonly lifetime: AbortController;
  users: number;
}

const NAMESPACES = 'namespaces.v1';

/** One watch for each type, however many rules use it for triggers, sources or output. */
export class SharedCaches {
  readonly #shares = new Map<string, Share>();

  constructor(
    private readonly cluster: Cluster,
    /** The policy cache runs this one. */
    readonly namespaces: ObjectCache,
    private readonly ownWrites: OwnWrites,
    /** kygraph's own bookkeeping sets nothing off. */
    private readonly isBookkeeping: (type: ResourceType, object: Snapshot) => boolean,
  ) {}

  /** The type's watch, if it is running and current. */
  current(type: ResourceType): ObjectCache | undefined {
    const name = versionedName(type);
    const cache = name === NAMESPACES ? this.namespaces : this.#shares.get(name)?.cache;
    return cache?.isSynced ? cache : undefined;
  }

  *objectsOf({ type, cache }: Watched, namespace: string): Iterable<Snapshot> {
    for (const object of cache.values(namespace)) if (!this.isBookkeeping(type, object)) yield object;
  }

  /** Watches the type until `signal` has fired for every user. */
  acquire(type: ResourceType, detail: Detail, signal: AbortSignal): Watched {
    const name = versionedName(type);
    const share = this.#shares.get(name) ?? this.#open(type, detail);
    this.#shares.set(name, share);
    share.users++;
    share.cache.require(detail);
    onAbort(signal, () => {
      if (--share.users > 0) return;
      share.lifetime.abort();
      this.#shares.delete(name);
    });
    return share;
  }

  #open(type: ResourceType, detail: Detail): Share {
    const lifetime = childController();
    const cache = versionedName(type) === NAMESPACES ? this.namespaces : new ObjectCache(this.cluster, type, detail);
    const observed = new KeyedEmitter<Observation>();
    cache.changes.on((change) => {
      const object = change.value;
      const old = change.type === 'MODIFIED' ? change.previous : undefined;
      const isThere = change.type === 'ADDED' || change.type === 'MODIFIED';
      const wasTerminating = isThere ? old?.isTerminating : object.isTerminating;
      if (this.isBookkeeping(type, object) || (old && wasTerminating)) return;
      const leaves = !isThere || object.isTerminating;
      const operation = wasTerminating ? 'FINALISE' : leaves ? 'DELETE' : old ? 'UPDATE' : 'CREATE';
      this.ownWrites.attribute(type, object, leaves ? undefined : object.version, (origin) => {
        const observation: Observation = { operation, object, old, origin };
        observed.emit('', observation);
        if (object.namespace) observed.emit(object.namespace, observation);
      });
    }, lifetime.signal);
    if (cache !== this.namespaces) void cache.run(lifetime.signal);
    return { type, cache, observed, lifetime, users: 0 };
  }
}
