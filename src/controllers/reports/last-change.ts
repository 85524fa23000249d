import type { Clock } from '../../kube/clock.js';
import { asRecord, asRecords, asTime, at, type JsonRecord } from '../../kube/json.js';
import type { ResourceType } from '../../kube/resource-type.js';
import type { ResourceHashController } from '../resource-hash/controller.js';
import { type HashWatcher, hashWatcherId } from '../resource-hash/watcher.js';

/** Whether a manager holds any field that goes into the hash. */
function holdsHashedFields({ fieldsV1, subresource }: JsonRecord): boolean {
  if (subresource === 'status') return false;
  const { 'f:metadata': metadata, ...rest } = asRecord(fieldsV1);
  return (
    ['f:labels', 'f:annotations'].some((key) => at(metadata, key) !== undefined) ||
    Object.keys(rest).some((key) => key !== 'f:status')
  );
}

/** The last real change that the object itself records. The API server does not stamp the mere removal of a field. */
export function recordedChange(object: JsonRecord): number | undefined {
  const managers = asRecords(at(object, 'metadata', 'managedFields'));
  if (managers.length === 0) return undefined;
  const times = managers.filter(holdsHashedFields).map(({ time }) => asTime(time) ?? 0);
  return Math.max(asTime(at(object, 'metadata', 'creationTimestamp')) ?? 0, ...times);
}

/** What the hash watchers know of an object. */
export interface Observation {
  /** Undefined unless the object is being hashed in that version. */
  readonly hash: string | undefined;
  /** When its hash was last seen to change. */
  readonly changedAt: number | undefined;
  /** No change since this time can have been missed. */
  readonly watchedSince: number;
}

/** Notes when hashes change. It holds a number for each object that has changed, and reads nothing. */
export class ChangeObserver {
  readonly #changedAt = new Map<string, number>();

  constructor(
    private readonly hashes: ResourceHashController,
    clock: Clock,
    lifetime: AbortSignal,
  ) {
    hashes.changes.on(({ type, value }) => {
      // A difference that is found on catching up came about at some unknown time before.
      if (type === 'MODIFIED' && this.#syncedWatcher(value.type)) this.#changedAt.set(value.uid, clock.now());
      else if (type !== 'ADDED' && type !== 'MODIFIED') this.#changedAt.delete(value.uid);
    }, lifetime);
  }

  of(type: ResourceType, uid: string): Observation {
    const watcher = this.#syncedWatcher(type);
    const hash = watcher?.hashes.get(uid)?.hash;
    const watchedSince = watcher && hash ? watcher.status.current.since : Infinity;
    return { hash, changedAt: this.#changedAt.get(uid), watchedSince };
  }

  #syncedWatcher(type: ResourceType): HashWatcher | undefined {
    const id = hashWatcherId(type);
    return this.hashes.watchers.find(({ loop }) => loop.id === id && loop.status.current.state === 'SYNCED')?.loop;
  }
}
