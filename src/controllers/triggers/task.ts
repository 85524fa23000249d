import type { Moment } from '../../engine/policy/authorship.js';
import type { ResourceType } from '../../kube/resource-type.js';
import type { Cancel, Clock } from '../../runtime/clock.js';
import type { Snapshot } from '../object-cache/object-cache.js';

interface EventSubject {
  readonly type: ResourceType;
  readonly object: Snapshot;
}

/** A write that a watch reported. */
export interface WatchedEvent extends EventSubject {
  readonly operation: 'CREATE' | 'UPDATE' | 'DELETE';
  readonly old?: Snapshot | undefined;
  /** kygraph made it. */
  readonly isOwn: boolean;
  /** When it was reported. */
  readonly time: number;
}

export type Rerun = 'inputs' | 'scan';

/** An object that was found in a list. What has happened to it since `since` has to be worked out. */
export interface ListedEvent extends EventSubject {
  readonly operation: 'FOUND';
  readonly since: Moment;
  /** `since` is only just past, so kygraph was there all along. */
  readonly isLive: boolean;
  /** Nothing was missed. It is run for again because what the rule reads has changed, or in the periodic scan. */
  readonly rerun?: Rerun | undefined;
}

export type ObjectEvent = WatchedEvent | ListedEvent;

/** Why a trigger is to be looked at. With no events, it is only to be compared with its output. */
export interface Task {
  /** Oldest first. */
  readonly events: readonly ObjectEvent[];
  /** See `RequestAnnotations.depth`. */
  readonly depth: number;
  /** Someone changed its output. */
  readonly drifted: boolean;
  readonly failures: number;
}

/** Beyond this many waiting for one trigger, updates are merged. */
const MAX_EVENTS = 16;
const REVIEW: Task = { events: [], depth: 0, drifted: false, failures: 0 };

function merge(earlier: Task, later: Task): Task {
  const events = [...earlier.events];
  for (const event of later.events) {
    const last = events.at(-1);
    if (last?.operation === 'FOUND' && last.rerun && event.operation === 'FOUND' && event.rerun)
      events[events.length - 1] = last.rerun === 'scan' ? { ...event, rerun: 'scan' } : event;
    else if (events.length < MAX_EVENTS || last?.operation !== 'UPDATE' || event.operation !== 'UPDATE')
      events.push(event);
    else events[events.length - 1] = { ...event, old: last.old, isOwn: last.isOwn && event.isOwn };
  }
  return {
    events,
    depth: Math.min(earlier.depth, later.depth),
    drifted: earlier.drifted || later.drifted,
    failures: earlier.failures,
  };
}

/** One rule's triggers that wait to be looked at, by uid. Nothing is dropped, and each waits at most once. */
export class Agenda {
  readonly #tasks = new Map<string, Task>();
  readonly #ready = new Set<string>();
  readonly #delayed = new Map<string, Cancel>();
  readonly #reminders = new Map<string, Cancel>();

  constructor(
    private readonly clock: Clock,
    private readonly wake: () => void,
    private readonly signal: AbortSignal,
  ) {
    signal.addEventListener('abort', () => {
      for (const cancel of [...this.#delayed.values(), ...this.#reminders.values()]) cancel();
    });
  }

  get size(): number {
    return this.#tasks.size;
  }

  get hasReady(): boolean {
    return this.#ready.size > 0;
  }

  add(uid: string, task: Partial<Task> = {}, delayMs = 0): void {
    const waiting = this.#tasks.get(uid);
    this.#tasks.set(uid, waiting ? merge(waiting, { ...REVIEW, ...task }) : { ...REVIEW, ...task });
    this.#schedule(uid, this.#ready.has(uid) ? 0 : delayMs);
  }

  /** Returns a task that was taken, ahead of whatever has come since. */
  putBack(uid: string, task: Task, delayMs = 0): void {
    const since = this.#tasks.get(uid);
    this.#tasks.set(uid, since ? merge(task, since) : task);
    this.#schedule(uid, delayMs);
  }

  /** Adds a review later, without holding up what comes meanwhile. */
  remind(uid: string, delayMs: number): void {
    if (this.#reminders.has(uid) || this.signal.aborted) return;
    const fire = (): void => {
      this.#reminders.delete(uid);
      this.add(uid);
    };
    this.#reminders.set(uid, this.clock.after(delayMs, fire));
  }

  /** A trigger that was passed over as busy no longer is. */
  unblock(uid: string): void {
    if (this.#tasks.has(uid)) this.#schedule(uid, 0);
  }

  take(most: number, isBusy: (uid: string) => boolean): [string, Task][] {
    const taken: [string, Task][] = [];
    for (const uid of this.#ready) {
      if (taken.length >= most) break;
      this.#ready.delete(uid);
      const task = this.#tasks.get(uid);
      if (!task || isBusy(uid)) continue;
      this.#tasks.delete(uid);
      taken.push([uid, task]);
    }
    return taken;
  }

  /** Takes every task, whether it is ready or not. */
  drain(): [string, Task][] {
    const tasks = [...this.#tasks];
    this.#tasks.clear();
    return tasks;
  }

  #schedule(uid: string, delayMs: number): void {
    if (this.#delayed.has(uid) || this.signal.aborted) return;
    if (delayMs <= 0) {
      this.#ready.add(uid);
      return this.wake();
    }
    this.#ready.delete(uid);
    const fire = (): void => {
      this.#delayed.delete(uid);
      this.unblock(uid);
    };
    this.#delayed.set(uid, this.clock.after(delayMs, fire));
  }
}
