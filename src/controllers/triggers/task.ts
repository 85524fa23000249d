import type { Moment } from '../../engine/policy/authorship.js';
import type { ResourceType } from '../../kube/resource-type.js';
import type { Share } from '../../runtime/queues/fair-queue.js';
import type { KeyedQueue } from '../../runtime/queues/keyed-queue.js';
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
/** Only compares the trigger with its output. */
export const REVIEW: Task = { events: [], depth: 0, drifted: false, failures: 0 };

export function mergeTasks(earlier: Task, later: Task): Task {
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

export const taskOf = (fields: Partial<Task>): Task => ({ ...REVIEW, ...fields });

/** The namespaces of a rule's triggers take turns, so that a flood in one does not hold up the rest. */
export const shareOfTask = (_uid: string, { events }: Task): Share => [events[0]?.object.namespace ?? '', ''];

/** One rule's triggers that wait to be looked at, by uid. */
export type TaskQueue = KeyedQueue<Task>;
