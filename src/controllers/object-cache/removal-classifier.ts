import { findLive, listObjects } from '../../kube/client/list.js';
import type { Cluster } from '../../kube/cluster.js';
import { hasStatus } from '../../kube/errors.js';
import { type Identity, identityOf } from '../../kube/object.js';
import { resourceName, type ResourceType } from '../../kube/resource-type.js';
import { WorkQueue } from '../../runtime/queues/work-queue.js';

type RemovalKind = 'DELETED' | 'EXCLUDED';

/** Past this many at once, one list of the type is cheaper than a look at each. */
const MAX_SINGLE_LOOKS = 20;

/**
 * A watch that selects on a label reports a lost label exactly as it reports a deletion.
 * This tells them apart by looking whether the object is still there.
 */
export class RemovalClassifier<T extends Identity & { readonly type: ResourceType; readonly key: string }> {
  /** By resource name, then by key. */
  readonly #pending = new Map<string, Map<string, T>>();
  /** By key: whether kygraph's own deletion went through. */
  readonly #expected = new Map<string, Promise<boolean>>();
  readonly #queue: WorkQueue;

  constructor(
    private readonly cluster: Cluster,
    private readonly conclude: (departed: T, verdict: RemovalKind) => void,
  ) {
    this.#queue = new WorkQueue({
      clock: cluster.clock,
      workers: 4,
      maxAttempts: 2,
      backoff: { firstMs: 500, longestMs: 500 },
      handle: (resource, signal) => this.#look(resource, signal),
      // All that is then certain is that the object no longer matches.
      onGiveUp: (resource) => {
        for (const departed of this.#pending.get(resource)?.values() ?? []) this.#settle(departed, 'EXCLUDED');
      },
    });
  }

  get depth(): number {
    return this.#queue.depth;
  }

  run(signal: AbortSignal): Promise<void> {
    return this.#queue.run(signal);
  }

  add(departed: T): void {
    const resource = resourceName(departed.type);
    this.#pending.set(resource, (this.#pending.get(resource) ?? new Map<string, T>()).set(departed.key, departed));
    void (this.#expected.get(departed.key) ?? Promise.resolve(false)).then((deleted) => {
      if (deleted) this.#settle(departed, 'DELETED');
      else this.#queue.add(resource);
    });
  }

  expect(key: string, deleted: Promise<boolean>): void {
    this.#expected.set(key, deleted);
  }

  forget(key: string): void {
    this.#expected.delete(key);
  }

  /** The object has its label back. */
  cancel(departed: T): void {
    const resource = resourceName(departed.type);
    const pending = this.#pending.get(resource);
    pending?.delete(departed.key);
    if (pending?.size === 0) this.#pending.delete(resource);
  }

  async #look(resource: string, signal: AbortSignal): Promise<void> {
    const batch = [...(this.#pending.get(resource)?.values() ?? [])];
    const [first] = batch;
    if (!first) return;
    const { reader } = this.cluster;
    const collection = { type: first.type, metadataOnly: true };
    const present = new Set<string>();
    try {
      if (batch.length <= MAX_SINGLE_LOOKS) {
        const found = await Promise.all(batch.map((departed) => findLive(reader, collection, departed, signal)));
        for (const object of found) if (object) present.add(identityOf(object).uid);
      } else {
        const namespace = batch.every((departed) => departed.namespace === first.namespace)
          ? first.namespace
          : undefined;
        await listObjects(
          reader,
          { ...collection, namespace },
          (object) => present.add(identityOf(object).uid),
          signal,
        );
      }
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
    }
    for (const departed of batch) this.#settle(departed, present.has(departed.uid) ? 'EXCLUDED' : 'DELETED');
  }

  #settle(departed: T, verdict: RemovalKind): void {
    if (this.#pending.get(resourceName(departed.type))?.get(departed.key) !== departed) return;
    this.cancel(departed);
    this.conclude(departed, verdict);
  }
}
