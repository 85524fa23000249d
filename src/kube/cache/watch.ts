import { isAborted, untilAborted } from '../../runtime/abort.js';
import type { Cancel, Clock } from '../../runtime/clock.js';
import type { Emitter } from '../../runtime/emitter.js';
import { asNumber, asRecord, isRecord, type JsonRecord } from '../../runtime/json.js';
import type { KubeReader } from '../client/client.js';
import { splitEvent } from '../client/framing.js';
import { parseJson } from '../client/http.js';
import { type Collection, collectionRequest, listItems, parseItem, presentVersion } from '../client/list.js';
import type { RetryBudget } from '../client/retry-budget.js';
import {
  ApiError,
  ConnectionError,
  hasStatus,
  isStorageInitializing,
  isVersionLost,
  MalformedResponseError,
} from '../errors.js';
import { identityOf, resourceVersionOf } from '../object.js';
import { attemptOn, problemOf } from '../problem.js';
import { pathOf, type ResourceType } from '../resource-type.js';
import type { ListTurns } from './list-turns.js';
import type { StoreWriter } from './store.js';
import type { StreamEnd, StreamListener, WatchStreams } from './watch-streams.js';

export interface Decoded<T> {
  readonly uid: string;
  readonly version: string | undefined;
  readonly value: T;
}

export interface WatchOptions<T> extends Collection {
  /** Trims an object to what is kept. It should describe a malformed object, not throw. */
  readonly decode: (object: JsonRecord) => T;
  /**
   * A short cut from an object's bytes to what parsing and `decode` would give. It may decline any object, and must decline
   * bytes that are not exactly one.
   */
  readonly skim?: (bytes: Buffer) => Decoded<T> | undefined;
  /** Receives values by uid. */
  readonly writer: StoreWriter<T>;
  /** Each load is empty, and only says that changes may have been missed. The writer lists for itself. */
  readonly onlyChanges?: boolean;
  /** Is shown the last state of each object that the watch reports as deleted, unless `skim` takes it. */
  readonly deleted?: (object: JsonRecord) => void;
  /** Without the right to watch, list again on each retry. Only for collections that are small. */
  readonly pollWhenForbidden?: boolean;
}

export interface WatchEnvironment {
  readonly reader: KubeReader;
  readonly clock: Clock;
  readonly budget: RetryBudget;
  readonly streams: WatchStreams;
  /** Told of each list that replaces earlier data. */
  readonly relisted: Emitter<ResourceType>;
  /** Set for a command that asks one question and ends. Its lists take turns, and what is empty is not watched. */
  readonly oneQuestion?: ListTurns | undefined;
}

type Verb = 'list' | 'watch';

type State =
  /** The store keeps what it had until the whole list has arrived. */
  | { readonly name: 'listing' }
  /** The store holds the collection as of `version`, and follows it from there. */
  | { readonly name: 'watching'; readonly version: string }
  /** The collection was empty when it was listed, which is enough for `oneQuestion`. */
  | { readonly name: 'finished' }
  /** The store is marked as not current. `next` is entered after a wait. */
  | { readonly name: 'backing-off'; readonly verb: Verb; readonly error: unknown; readonly next: State };

const LISTING: State = { name: 'listing' };

/**
 * Each watch asks the server to end it after 40 to 50 s. A healthy socket is therefore never silent for 55 s,
 * whatever lies between. Bookmarks cannot serve as the heartbeat: they are optional, and a minute apart.
 */
const WATCH_SECONDS = { least: 40, spread: 10 };
const SILENCE_MS = 55_000;
const ANSWER_TIMEOUT_MS = 15_000;
/** How long a watch that ended cleanly may take to reopen before the store counts as stale. */
const REOPEN_GRACE_MS = 1500;
/** A watch that follows a failure must last this long to count, since errors arrive inside a 200. */
const SETTLE_MS = 250;
/** A watch that lasts this long wipes out earlier failures. */
const STABLE_MS = 5000;
/** After this many errors inside the stream, the version being resumed from is suspect. */
const STREAM_ERRORS_BEFORE_RELIST = 3;
/** A server that is filling its watch cache is asked this many times, about a second apart, before that counts as a failure. */
const TRIES_WHILE_INITIALIZING = 5;

/** Keeps `options.writer` equal to a collection. It outlasts every failure, and ends only when `signal` fires. */
export async function watch<T>(env: WatchEnvironment, options: WatchOptions<T>, signal: AbortSignal): Promise<void> {
  await new Watcher(env, options, signal).run();
}

class Watcher<T> {
  #failures = 0;
  #streamErrors = 0;
  #hasListed = false;
  #hasOpened = false;
  /** A pending change of status: to stale after the grace period, or to synced after settling. */
  #cancelVerdict: Cancel | undefined;

  constructor(
    private readonly env: WatchEnvironment,
    private readonly options: WatchOptions<T>,
    private readonly signal: AbortSignal,
  ) {}

  async run(): Promise<void> {
    if (isAborted(this.signal)) return;
    this.options.writer.interrupt();
    let state = LISTING;
    while (!isAborted(this.signal)) state = await this.#step(state);
    this.#cancelVerdict?.();
  }

  #step(state: State): Promise<State> {
    switch (state.name) {
      case 'listing':
        return this.env.oneQuestion?.take(() => this.#list()) ?? this.#list();
      case 'watching':
        return this.#watch(state.version);
      case 'finished':
        this.#verdict(0, () => this.options.writer.report({ state: 'SYNCED' }));
        return untilAborted(this.signal).then(() => state);
      case 'backing-off':
        return this.#backOff(state.verb, state.error).then(() => state.next);
    }
  }

  async #list(): Promise<State> {
    // It may have waited for its turn, and the store may have a new writer by now.
    if (isAborted(this.signal)) return LISTING;
    const { skim, writer, type } = this.options;
    const load = writer.beginLoad();
    let isEmpty = !this.options.onlyChanges;
    try {
      const trySkim = (bytes: Buffer): boolean => {
        isEmpty = false;
        const skimmed = skim?.(bytes);
        if (skimmed) load.add(skimmed.uid, skimmed.value);
        return skimmed !== undefined;
      };
      const visit = (item: Buffer): void => {
        if (trySkim(item)) return;
        const object = parseItem(this.options, item);
        load.add(identityOf(object).uid, this.options.decode(object));
      };
      const visitor = { visit, tryGuess: skim && trySkim };
      const version = await (this.options.onlyChanges
        ? presentVersion(this.env.reader, this.options, this.signal)
        : listItems(this.env.reader, this.options, visitor, this.signal));
      if (version === undefined) throw new MalformedResponseError('the list has no resource version');
      this.signal.throwIfAborted();
      load.commit();
      if (this.#hasListed) this.env.relisted.emit(type);
      this.#hasListed = true;
      this.#streamErrors = 0;
      return isEmpty && this.env.oneQuestion ? { name: 'finished' } : { name: 'watching', version };
    } catch (error) {
      return { name: 'backing-off', verb: 'list', error, next: LISTING };
    }
  }

  async #watch(from: string): Promise<State> {
    const { clock, reader, budget, streams } = this.env;
    const { type, namespace, writer } = this.options;
    const path = pathOf(type, { namespace });
    const { query, headers } = collectionRequest(this.options, 'PartialObjectMetadata');
    const timeoutSeconds = String(WATCH_SECONDS.least + Math.floor(Math.random() * WATCH_SECONDS.spread));
    let version = from;
    let openedAt: number | undefined;
    const listener: StreamListener = {
      from,
      open: (resourceVersion, signal) =>
        reader.open(path, {
          query: { ...query, watch: 'true', allowWatchBookmarks: 'true', resourceVersion, timeoutSeconds },
          headers,
          signal,
          answerTimeoutMs: ANSWER_TIMEOUT_MS,
          idleTimeoutMs: SILENCE_MS,
        }),
      opened: () => {
        openedAt = clock.now();
        this.#hasOpened = true;
        this.#verdict(this.#failures > 0 ? SETTLE_MS : 0, () => {
          writer.report({ state: 'SYNCED' });
        });
      },
      event: (line) => {
        version = this.#apply(line) ?? version;
      },
    };
    let end: StreamEnd;
    try {
      end = await streams.listen(JSON.stringify([path, query, headers]), listener, this.signal);
    } catch (error) {
      if (openedAt !== undefined) this.#forgiveIfStable(openedAt);
      const next: State = this.#needsList(error, openedAt !== undefined) ? LISTING : { name: 'watching', version };
      return { name: 'backing-off', verb: 'watch', error, next };
    }

    const next: State = { name: 'watching', version };
    if (openedAt === undefined) return next;
    if (!this.#forgiveIfStable(openedAt) && end === 'ended') {
      return {
        name: 'backing-off',
        verb: 'watch',
        error: new ConnectionError('the server ended the watch', true),
        next,
      };
    }
    this.#verdict(REOPEN_GRACE_MS, () => {
      writer.interrupt(this.#problem('watch', new ConnectionError('the watch has not reopened yet', true)));
    });
    // A server that shuts down ends every watch at once, well before its time.
    if (end === 'ended' && clock.now() - openedAt < (WATCH_SECONDS.least - 5) * 1000) await budget.turn(this.signal);
    return next;
  }

  /** Applies one event, and gives the version to resume from. */
  #apply(line: Buffer): string | undefined {
    const { skim, writer, parse } = this.options;
    const change = skim && splitEvent(line);
    const skimmed = change && skim(change.object);
    if (skimmed) {
      if (change.type === 'DELETED') writer.remove(skimmed.uid, 'DELETED');
      else writer.put(skimmed.uid, skimmed.value);
      return skimmed.version;
    }
    const { type, object } = asRecord(parseJson(line, parse));
    if (!isRecord(object)) throw new MalformedResponseError('a watch event has no object');
    if (type === 'ADDED' || type === 'MODIFIED') writer.put(identityOf(object).uid, this.options.decode(object));
    else if (type === 'DELETED') {
      this.options.deleted?.(object);
      writer.remove(identityOf(object).uid, 'DELETED');
    } else if (type === 'ERROR') throw new ApiError(asNumber(object.code) ?? 500, object);
    else if (type !== 'BOOKMARK') throw new MalformedResponseError('a watch event has an unknown type');
    return resourceVersionOf(object);
  }

  #needsList(error: unknown, wasOpen: boolean): boolean {
    if (error instanceof ConnectionError) return false;
    // A type that went away and came back shares no history with its earlier self.
    if (isVersionLost(error) || hasStatus(error, 404)) return true;
    if (hasStatus(error, 403)) return this.options.pollWhenForbidden ?? false;
    if (error instanceof ApiError) return wasOpen && ++this.#streamErrors >= STREAM_ERRORS_BEFORE_RELIST;
    return wasOpen;
  }

  #forgiveIfStable(openedAt: number): boolean {
    const stable = this.env.clock.now() - openedAt >= STABLE_MS;
    if (stable) this.#failures = this.#streamErrors = 0;
    return stable;
  }

  async #backOff(verb: Verb, error: unknown): Promise<void> {
    const isStillLoading =
      !this.#hasOpened && isStorageInitializing(error) && this.#failures < TRIES_WHILE_INITIALIZING;
    if (!isStillLoading)
      this.#verdict(0, () => {
        this.options.writer.interrupt(this.#problem(verb, error));
      });
    await this.env.budget.wait(error, ++this.#failures, this.signal);
  }

  #problem(verb: Verb, error: unknown): ReturnType<typeof problemOf> {
    const { type, namespace } = this.options;
    return problemOf(error, attemptOn(verb, type, namespace));
  }

  /** Replaces the pending verdict. Nothing is reported after the signal, when the store may have a new writer. */
  #verdict(delayMs: number, report: () => void): void {
    this.#cancelVerdict?.();
    const guarded = (): void => {
      if (!isAborted(this.signal)) report();
    };
    if (delayMs === 0) guarded();
    else this.#cancelVerdict = this.env.clock.after(delayMs, guarded);
  }
}
