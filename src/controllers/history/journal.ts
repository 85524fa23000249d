import { randomUUID } from 'node:crypto';
import { type Entry, gapEvent, type NewEvent, type Retention, type Standing } from '../../history/event.js';
import type { HistoryLocation } from '../../history/location.js';
import { StoreThread } from '../../history/store-thread.js';
import type { Presence } from '../../history/writes.js';
import type { Cluster } from '../../kube/cluster.js';
import { errorMessage } from '../../kube/errors.js';
import { childController, isAborted, onAbort } from '../../runtime/abort.js';
import { sleep } from '../../runtime/clock.js';
import { Emitter } from '../../runtime/emitter.js';
import { backoffMs } from '../../runtime/retry.js';
import { WakeUp } from '../../runtime/wake-up.js';

/** One family of standings, as the caches have it. */
export interface StandingSource {
  readonly family: string;
  /** The parts of which nothing can be said. Undefined while it is too early to say anything. */
  unknownParts(): readonly string[] | undefined;
  all(): Iterable<Standing>;
}

const MAX_WAITING = 20_000;
/** Standings can be had again from the caches, so they leave most of the room to events. */
const MAX_WAITING_STANDINGS = 5000;
const BATCH = 500;
const GATHER_MS = 250;
const HEARTBEAT_MS = 5000;
const PRUNE_MS = 10_000;
const BACKOFF = { firstMs: 500, longestMs: 10_000 };
/** What is only deduced waits this long: for more evidence, and for whoever witnessed it to record it first. */
const HOLD_MS = 2000;
const LEAVING_MS = 2000;

/** Takes events to the store. It never makes its callers wait, and keeps a bounded number while the store is away. */
export class Journal {
  /** Gives the number of the last event in the store, after each write. */
  readonly written = new Emitter<number>();
  /** A round of writes has ended, well or not. */
  readonly tried = new Emitter();
  /** Why the last write failed, and since when they have. */
  trouble: { readonly why: string; readonly since: number } | undefined;
  /** The time in which events have had to be dropped. */
  lost: { readonly since: number; until: number } | undefined;
  readonly #store: StoreThread;
  readonly #id = randomUUID();
  readonly #waiting: Entry[] = [];
  readonly #held: { readonly heldAt: number; readonly conclude: () => NewEvent | undefined }[] = [];
  readonly #sources: StandingSource[] = [];
  /** The store has these families as the caches do, but for what is waiting. */
  readonly #inStep = new Set<string>();
  readonly #wakeUp = new WakeUp();
  readonly #running: AbortController;
  #isKeeper = false;
  #watchingSince: number | undefined;
  #prunedAt = -Infinity;

  constructor(
    private readonly cluster: Pick<Cluster, 'clock' | 'log'>,
    location: HistoryLocation,
    private readonly retention: Retention,
    lifetime: AbortSignal,
  ) {
    this.#store = new StoreThread({ location, writes: true });
    this.#running = childController(lifetime);
    onAbort(lifetime, () => this.#store.close());
  }

  get depth(): number {
    return this.#waiting.length + this.#held.length;
  }

  /** Time in which no replica is watching becomes a gap. */
  setWatching(isWatching: boolean): void {
    if (isWatching === (this.#watchingSince !== undefined)) return;
    this.#watchingSince = isWatching ? this.cluster.clock.now() : undefined;
    this.#wakeUp.wake();
  }

  record(event: NewEvent): void {
    if (this.#hasRoom()) this.#waiting.push({ event });
  }

  /** `conclude` is called a little later. */
  deduce(conclude: () => NewEvent | undefined): void {
    if (this.#hasRoom()) this.#held.push({ heldAt: this.cluster.clock.now(), conclude });
  }

  addSource(source: StandingSource): void {
    this.#sources.push(source);
  }

  /** A standing has begun, changed or ended. `entry` is not called if the family is to be gone over anyway. */
  update(family: string, entry: () => Entry): void {
    if (this.#waiting.length >= MAX_WAITING_STANDINGS) this.goOver(family);
    if (this.#inStep.has(family)) this.#waiting.push(entry());
    this.#wakeUp.wake();
  }

  /** Compares the whole family with the store, as soon as its source can say. */
  goOver(family: string): void {
    this.#inStep.delete(family);
    this.#wakeUp.wake();
  }

  async run(): Promise<void> {
    const { clock, log } = this.cluster;
    const { signal } = this.#running;
    for (let failures = 0; !isAborted(signal);) {
      try {
        await this.#write();
        for (const source of this.#sources) await this.#bringInStep(source);
        if (this.trouble) log.info({}, 'history is being recorded again');
        [this.trouble, failures] = [undefined, 0];
        this.tried.emit();
        await this.#wakeUp.wait(signal, { clock, ms: this.depth > 0 ? 2 * GATHER_MS : HEARTBEAT_MS });
        await sleep(clock, GATHER_MS, signal);
      } catch (error) {
        const why = errorMessage(error);
        // Another replica may have kept the standings meanwhile.
        this.#inStep.clear();
        if (why !== this.trouble?.why && !isAborted(signal)) log.warn({}, `History cannot be recorded: ${why}.`);
        this.trouble = { why, since: this.trouble?.since ?? clock.now() };
        this.tried.emit();
        await sleep(clock, backoffMs(BACKOFF, ++failures), signal);
      }
    }
  }

  /** Hands in what is left, if the store takes it soon. */
  async leave(running: Promise<void>): Promise<void> {
    this.#running.abort();
    const patience = childController();
    const last = running.then(() => this.#write(true)).catch(() => undefined);
    await Promise.race([last, sleep(this.cluster.clock, LEAVING_MS, patience.signal)]);
    patience.abort();
  }

  #hasRoom(): boolean {
    this.#wakeUp.wake();
    if (this.depth < MAX_WAITING) return true;
    const now = this.cluster.clock.now();
    (this.lost ??= { since: now, until: now }).until = now;
    return false;
  }

  async #write(isLeaving = false): Promise<void> {
    const { clock } = this.cluster;
    const [now, since] = [clock.now(), this.#watchingSince];
    // First, since a store that is full may then have room.
    if (now - this.#prunedAt >= PRUNE_MS && !isLeaving) {
      while (await this.#store.call('prune', this.retention, now));
      this.#prunedAt = now;
    }
    const young = isLeaving ? -1 : this.#held.findIndex(({ heldAt }) => now - heldAt < HOLD_MS);
    for (const { conclude } of this.#held.splice(0, young === -1 ? Infinity : young)) {
      const event = conclude();
      if (event) this.#waiting.push({ event });
    }
    const until = Math.min(this.#held[0]?.heldAt ?? now, this.lost?.since ?? now);
    let left = this.#waiting.length;
    do {
      const batch = this.#waiting.slice(0, Math.min(left, BATCH));
      left -= batch.length;
      const watched = since === undefined ? undefined : { since, until: left === 0 ? Math.max(since, until) : since };
      await this.#append(batch, { watched, isLeaving: isLeaving && left === 0 && !this.lost });
      this.#waiting.splice(0, batch.length);
    } while (left > 0);
    if (!this.lost) return;
    const gap = gapEvent(
      randomUUID(),
      this.lost.since,
      this.lost.until,
      'The store did not keep up, so events are missing',
    );
    this.lost = undefined;
    this.#waiting.unshift({ event: gap });
    await this.#write(isLeaving);
  }

  async #append(entries: readonly Entry[], more: Partial<Presence>): Promise<void> {
    const presence = { replica: this.#id, now: this.cluster.clock.now(), ...more };
    const { head, keeps } = await this.#store.call('append', entries, presence);
    this.#isKeeper = keeps !== undefined;
    if (keeps?.isNew ?? true) this.#inStep.clear();
    this.written.emit(head);
  }

  async #bringInStep(source: StandingSource): Promise<void> {
    const { family } = source;
    const unknownParts = this.#isKeeper && !this.#inStep.has(family) && source.unknownParts();
    if (!unknownParts) return;
    const [pass, since] = [randomUUID(), this.#watchingSince];
    const watched = since === undefined ? undefined : { since, until: since };
    const isWanted = (): boolean => this.#inStep.has(family) && !isAborted(this.#running.signal);
    this.#inStep.add(family);
    const batch: Entry[] = [];
    for (const standing of source.all()) {
      if (batch.push({ standing, pass }) === BATCH) await this.#append(batch.splice(0), { watched });
      if (!isWanted()) return;
    }
    await this.#append(batch, { watched });
    const presence = { replica: this.#id, now: this.cluster.clock.now() };
    while (isWanted() && (await this.#store.call('sweep', { family, pass, unknownParts }, presence)));
    this.#wakeUp.wake();
  }
}
