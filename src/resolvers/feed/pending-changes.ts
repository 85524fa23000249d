import type { Change, Removal } from '../../kube/cache/store.js';

export interface FeedEvent<T> {
  readonly type: 'ADDED' | 'MODIFIED' | Removal;
  readonly node: T;
  /** For MODIFIED, the node as this subscriber last had it. */
  readonly previous?: T;
  /** The cache's last announcement about the node, which is one object for all subscribers. A snapshot has none. */
  readonly cause?: Change<T>;
}

interface Entry<T> {
  /** What the subscriber holds: undefined if it does not have the node. */
  readonly known: T | undefined;
  latest: Change<T>;
  cause: Change<T>;
}

/** One subscriber's unsent changes, merged so that each node has at most one. */
export class PendingChanges<T> {
  readonly #entries = new Map<string, Entry<T>>();

  constructor(
    /** True of two values that the subscriber could not tell apart. */
    private readonly same: (a: T, b: T) => boolean = () => false,
  ) {}

  get size(): number {
    return this.#entries.size;
  }

  /** `change` is how `cause` looks to this subscriber. */
  add(key: string, change: Change<T>, cause: Change<T>): void {
    const entry = this.#entries.get(key);
    if (!entry) {
      const known = change.type === 'ADDED' ? undefined : change.type === 'MODIFIED' ? change.previous : change.value;
      this.#entries.set(key, { known, latest: change, cause });
    } else if (entry.known === undefined && change.type !== 'ADDED' && change.type !== 'MODIFIED')
      this.#entries.delete(key);
    else Object.assign(entry, { latest: change, cause });
  }

  clear(): void {
    this.#entries.clear();
  }

  /** Up to `limit` events, oldest first. */
  take(limit: number): FeedEvent<T>[] {
    const events: FeedEvent<T>[] = [];
    for (const [key, { known, latest, cause }] of this.#entries) {
      if (events.length >= limit) break;
      this.#entries.delete(key);
      const { type, value: node } = latest;
      if (type !== 'ADDED' && type !== 'MODIFIED') events.push({ type, node, cause });
      else if (known === undefined) events.push({ type: 'ADDED', node, cause });
      else if (!this.same(known, node)) events.push({ type: 'MODIFIED', node, previous: known, cause });
    }
    return events;
  }
}
