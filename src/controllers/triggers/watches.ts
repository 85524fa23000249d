import { childController, onAbort } from '../../kube/abort.js';
import type { Cluster } from '../../kube/cluster.js';
import { Emitter } from '../../kube/emitter.js';
import { type ResourceType, versionedName } from '../../kube/resource-type.js';
import { type Detail, Mirror, type Snapshot } from '../mirror.js';
import type { Origin, OwnWrites } from '../update-request/own-writes.js';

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
  readonly mirror: Mirror;
  readonly observed: Emitter<Observation>;
}

interface Share extends Watched {
  readonly lifetime: AbortController;
  users: number;
}

const NAMESPACES = 'namespaces.v1';

/** One watch for each type, however many rules use it for triggers, sources or output. */
export class Watches {
  readonly #shares = new Map<string, Share>();

  constructor(
    private readonly cluster: Cluster,
    /** The policy cache runs this one. */
    readonly namespaces: Mirror,
    private readonly ownWrites: OwnWrites,
    /** kygraph's own bookkeeping sets nothing off. */
    private readonly isBookkeeping: (type: ResourceType, object: Snapshot) => boolean,
  ) {}

  /** The type's watch, if it is running and current. */
  current(type: ResourceType): Mirror | undefined {
    const name = versionedName(type);
    const mirror = name === NAMESPACES ? this.namespaces : this.#shares.get(name)?.mirror;
    return mirror?.isSynced ? mirror : undefined;
  }

  *objectsOf({ type, mirror }: Watched): Iterable<Snapshot> {
    for (const object of mirror.values()) if (!this.isBookkeeping(type, object)) yield object;
  }

  /** Watches the type until `signal` has fired for every user. */
  acquire(type: ResourceType, detail: Detail, signal: AbortSignal): Watched {
    const name = versionedName(type);
    const share = this.#shares.get(name) ?? this.#open(type, detail);
    this.#shares.set(name, share);
    share.users++;
    share.mirror.require(detail);
    onAbort(signal, () => {
      if (--share.users > 0) return;
      share.lifetime.abort();
      this.#shares.delete(name);
    });
    return share;
  }

  #open(type: ResourceType, detail: Detail): Share {
    const lifetime = childController();
    const mirror = versionedName(type) === NAMESPACES ? this.namespaces : new Mirror(this.cluster, type, detail);
    const observed = new Emitter<Observation>();
    mirror.changes.on((change) => {
      const object = change.value;
      const old = change.type === 'MODIFIED' ? change.previous : undefined;
      const isThere = change.type === 'ADDED' || change.type === 'MODIFIED';
      const wasTerminating = isThere ? old?.isTerminating : object.isTerminating;
      if (this.isBookkeeping(type, object) || (old && wasTerminating)) return;
      const leaves = !isThere || object.isTerminating;
      const operation = wasTerminating ? 'FINALISE' : leaves ? 'DELETE' : old ? 'UPDATE' : 'CREATE';
      this.ownWrites.attribute(type, object, leaves ? undefined : object.version, (origin) =>
        observed.emit({ operation, object, old, origin }),
      );
    }, lifetime.signal);
    if (mirror !== this.namespaces) void mirror.run(lifetime.signal);
    return { type, mirror, observed, lifetime, users: 0 };
  }
}
