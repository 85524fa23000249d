import { setImmediate as nextTurn } from 'node:timers/promises';
import type { StatusReader } from '../../kube/cache/cache-status.js';
import type { Change } from '../../kube/cache/store.js';
import { resourceName } from '../../kube/resource-type.js';
import { childController, isAborted, onAbort } from '../../runtime/abort.js';
import { type Cancel, type Clock, sleep } from '../../runtime/clock.js';
import { WakeUp } from '../../runtime/wake-up.js';
import type { Context } from '../common/context.js';
import { hasCode } from '../common/errors.js';
import type { Scope, Viewer } from '../common/viewer.js';
import type { Visibility } from '../common/visibility.js';
import { type FeedEvent, PendingChanges } from './pending-changes.js';

export interface FeedSink<T> {
  /** Any change of the underlying cache. The feed applies the filter. */
  readonly change: (change: Change<T>) => void;
  /** `synced` may have changed. */
  readonly poke: () => void;
  /** What the filter matches has changed for a reason other than a change of the nodes. */
  readonly restart: () => void;
}

export interface FeedSource<T> {
  /** At least every node that matches. */
  readonly values?: () => Iterable<T>;
  /** In place of `values`: just the nodes that match at this moment, however much later they are taken. */
  readonly snapshot?: () => Iterable<T>;
  readonly matches: (node: T) => boolean;
  readonly keyOf: (node: T) => string;
  readonly scopeOf: (node: T) => Scope | undefined;
  readonly synced: () => boolean;
  readonly visibility: () => Promise<Visibility>;
  /** The status of the cache that holds a node, which tells its first load from a node that is new. */
  readonly statusOf?: (node: T) => StatusReader | undefined;
  readonly listen: (sink: FeedSink<T>, signal: AbortSignal) => void;
  readonly same?: (a: T, b: T) => boolean;
  /** True when a node that has stopped matching did so because the object is gone. */
  readonly isDeleted?: (node: T) => boolean;
}

export interface EventBatch<T> {
  readonly reset: boolean;
  readonly synced: boolean;
  readonly visibility: () => Promise<Visibility>;
  readonly events: readonly FeedEvent<T>[];
}

/** True if both tell the same story, and neither was made before a change that the other knows of. */
export function isSameBatch<T>(a: EventBatch<T>, b: EventBatch<T>): boolean {
  if (a.reset !== b.reset || a.synced !== b.synced || a.events.length !== b.events.length) return false;
  return a.events.every(({ cause, type, node, previous }, index) => {
    const other = b.events[index];
    return cause && cause === other?.cause && type === other.type && node === other.node && previous === other.previous;
  });
}

export interface FeedOptions {
  readonly snapshot: boolean;
  readonly viewer: Viewer;
  readonly clock: Clock;
  readonly closed: AbortSignal;
  /** The feed is in this set for as long as it listens. */
  readonly open: Set<unknown>;
}

export const MAX_BATCH_EVENTS = 500;
export const MAX_PENDING_CHANGES = 10_000;
/** Many subscriptions divide this among them. */
const MAX_PENDING_IN_ALL = 1_000_000;
/** With decisions remembered for at most 20 s, a revoked right stops the data within 30 s. */
const RECHECK_MS = 5000;
const REVIEW_RETRY_MS = 2000;

/**
 * One subscription. Nothing is produced until the subscriber asks for it, so one that stops reading holds
 * at most `MAX_PENDING_CHANGES` references and delays nobody. It is not a generator, whose `return` would
 * have to wait for the next event. `next` must not be called again before it has resolved.
 */
export class Feed<T> implements AsyncIterableIterator<EventBatch<T>> {
  readonly #open: AbortController;
  readonly #pending: PendingChanges<T>;
  #listening = false;
  #saidWhy = false;
  /** While set, changes are ignored: the next batch starts again from the cache. */
  #mustRestart = true;
  #owesReset = false;
  /** What is left of the snapshot: its next node, and then the others. */
  #snapshot: { readonly next: T; readonly rest: Iterator<T> } | undefined;
  /** Taken, but not yet authorised. */
  #held: readonly FeedEvent<T>[] = [];
  /** Without a snapshot, one node from each type and namespace that a first load has brought. */
  readonly #loaded = new Map<string, T>();
  #toldSynced = false;
  #toldVisibility: Visibility = 'PARTIAL';
  #recheckDue = false;
  #cancelRecheck: Cancel | undefined;
  readonly #wakeUp = new WakeUp();

  constructor(
    private readonly source: FeedSource<T>,
    private readonly options: FeedOptions,
  ) {
    this.#open = childController(options.closed);
    this.#pending = new PendingChanges(source.same);
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  async next(): Promise<IteratorResult<EventBatch<T>, undefined>> {
    const { signal } = this.#open;
    while (!isAborted(signal)) {
      try {
        const batch = await this.#nextBatch();
        if (batch && !isAborted(signal)) return { done: false, value: batch };
        // Closing wakes it too, so that each event need not add and remove a listener.
        if (!this.#hasWork()) await this.#wakeUp.wait();
        await nextTurn();
      } catch (error) {
        if (!hasCode(error, 'UNAVAILABLE')) return this.throw(error);
        // Access cannot be reviewed, most likely in an outage. Say so, send no data, and keep everything for later.
        if (this.#toldSynced || this.#owesReset) return { done: false, value: this.#send([], false) };
        await sleep(this.options.clock, REVIEW_RETRY_MS, signal);
      }
    }
    const reason: unknown = this.options.closed.reason;
    if (hasCode(reason, 'UNAVAILABLE') && !this.#saidWhy) {
      this.#saidWhy = true;
      throw reason;
    }
    return { done: true, value: undefined };
  }

  return(): Promise<IteratorResult<EventBatch<T>, undefined>> {
    this.#open.abort();
    return Promise.resolve({ done: true, value: undefined });
  }

  async throw(error: unknown): Promise<never> {
    await this.return();
    throw error;
  }

  async #nextBatch(): Promise<EventBatch<T> | undefined> {
    const { source, options } = this;
    if (this.#recheckDue) {
      if (await options.viewer.accessChanged()) this.#restartLater();
      this.#scheduleRecheck();
    }
    if (this.#mustRestart) this.#restart();
    if (this.#loaded.size > 0) await this.#resetAfterLoad();
    if (this.#held.length === 0) this.#held = this.#take();
    const events = await options.viewer.visible(this.#held, ({ node }) => source.scopeOf(node));
    this.#held = [];

    // Once behind, the subscriber is synced again only when it has been sent all that it missed.
    const caughtUp = !this.#mustRestart && !this.#snapshot && (this.#toldSynced || this.#pending.size === 0);
    const synced = caughtUp && source.synced();
    return events.length > 0 || this.#owesReset || synced !== this.#toldSynced ? this.#send(events, synced) : undefined;
  }

  /** Only for nodes that the subscriber may see, since a reset would otherwise tell them that hidden ones exist. */
  async #resetAfterLoad(): Promise<void> {
    const loaded = new Map(this.#loaded);
    const seen = await this.options.viewer.visible([...loaded.values()], this.source.scopeOf);
    for (const scope of loaded.keys()) this.#loaded.delete(scope);
    this.#owesReset ||= seen.length > 0;
  }

  #send(events: readonly FeedEvent<T>[], synced: boolean): EventBatch<T> {
    const reset = this.#owesReset;
    this.#owesReset = false;
    this.#toldSynced = synced;
    return { reset, synced, events, visibility: this.#visibility };
  }

  /** While access cannot be reviewed the last answer stands, so that the batch which tells of the outage gets through. */
  readonly #visibility = async (): Promise<Visibility> => {
    try {
      this.#toldVisibility = await this.source.visibility();
    } catch (error) {
      if (!hasCode(error, 'UNAVAILABLE')) throw error;
    }
    return this.#toldVisibility;
  };

  #take(): FeedEvent<T>[] {
    const events: FeedEvent<T>[] = [];
    while (this.#snapshot && events.length < MAX_BATCH_EVENTS) {
      events.push({ type: 'ADDED', node: this.#snapshot.next });
      this.#advance(this.#snapshot.rest);
    }
    return events.length > 0 ? events : this.#pending.take(MAX_BATCH_EVENTS);
  }

  #advance(rest: Iterator<T>): void {
    const step = rest.next();
    this.#snapshot = step.done ? undefined : { next: step.value, rest };
  }

  #hasWork(): boolean {
    return (
      this.#mustRestart ||
      this.#loaded.size > 0 ||
      this.#recheckDue ||
      this.#snapshot !== undefined ||
      this.#pending.size > 0 ||
      this.source.synced() !== this.#toldSynced
    );
  }

  /** Takes the snapshot and resumes listening in the same tick, so that no change falls between the two. */
  #restart(): void {
    if (!this.#listening) this.#listen();
    this.#mustRestart = false;
    this.#owesReset = true;
    this.#held = [];
    const { snapshot, values, matches } = this.source;
    if (this.options.snapshot)
      this.#advance((snapshot?.() ?? [...(values?.() ?? [])].filter(matches))[Symbol.iterator]());
  }

  readonly #restartLater = (): void => {
    this.#mustRestart = true;
    this.#pending.clear();
    this.#snapshot = undefined;
    this.#wakeUp.wake();
  };

  #listen(): void {
    const { signal } = this.#open;
    this.#listening = true;
    this.options.open.add(this);
    this.source.listen({ change: this.#onChange, poke: this.#wakeUp.wake, restart: this.#restartLater }, signal);
    if (!this.options.viewer.unrestricted) this.#scheduleRecheck();
    onAbort(signal, () => {
      this.options.open.delete(this);
      this.#cancelRecheck?.();
      this.#restartLater();
    });
  }

  #scheduleRecheck(): void {
    this.#recheckDue = false;
    if (isAborted(this.#open.signal)) return;
    this.#cancelRecheck = this.options.clock.after(RECHECK_MS, () => {
      this.#recheckDue = true;
      this.#wakeUp.wake();
    });
  }

  readonly #onChange = (change: Change<T>): void => {
    const seen = this.#mustRestart ? undefined : this.#throughFilter(change);
    if (!seen) return;
    if (!this.options.snapshot && this.#isFirstLoad(seen)) {
      const scope = this.source.scopeOf(seen.value);
      this.#loaded.set(scope ? `${resourceName(scope.type)} ${scope.namespace}` : '', seen.value);
    } else this.#pending.add(this.source.keyOf(seen.value), seen, change);
    const room = Math.min(MAX_PENDING_CHANGES, Math.max(MAX_BATCH_EVENTS, MAX_PENDING_IN_ALL / this.options.open.size));
    if (this.#pending.size > room) this.#restartLater();
    this.#wakeUp.wake();
  };

  #isFirstLoad({ type, value }: Change<T>): boolean {
    const state = type === 'ADDED' && this.source.statusOf?.(value)?.current.state;
    return state === 'LOADING' || state === 'FAILED';
  }

  /** The change as it looks to someone who sees only what matches. */
  #throughFilter(change: Change<T>): Change<T> | undefined {
    const { matches, isDeleted } = this.source;
    const { value } = change;
    if (change.type !== 'MODIFIED') return matches(value) ? change : undefined;
    if (matches(value)) return matches(change.previous) ? change : { type: 'ADDED', value };
    if (!matches(change.previous)) return undefined;
    return isDeleted?.(value) ? { type: 'DELETED', value } : { type: 'EXCLUDED', value: change.previous };
  }
}

export function openFeed<T>({ service, viewer, closed }: Context, snapshot: boolean, source: FeedSource<T>): Feed<T> {
  viewer.subscribe();
  return new Feed(source, {
    snapshot,
    viewer,
    closed: closed('subscription'),
    clock: service.controllers.cluster.clock,
    open: service.feeds,
  });
}
