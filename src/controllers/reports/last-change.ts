import { LRUCache } from 'lru-cache';
import type { PolicyDefinition } from '../../engine/policy/policy.js';
import { qualifiedName } from '../../kube/object.js';
import type { ResourceType } from '../../kube/resource-type.js';
import type { Clock } from '../../runtime/clock.js';
import { asRecord, asRecords, asTime, at, type JsonRecord } from '../../runtime/json.js';
import type { PolicyCacheController } from '../policy-cache/controller.js';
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

/** The last write of any kind that the object records. */
export function lastStampedWrite(object: JsonRecord): number {
  return Math.max(0, ...asRecords(at(object, 'metadata', 'managedFields')).map(({ time }) => asTime(time) ?? 0));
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

/** Notes when hashes and policies change. It holds a number for each that has changed, and reads nothing. */
export class ChangeObserver {
  readonly startedAt: number;
  readonly #changedAt = new Map<string, number>();
  /** By a resource's uid. */
  readonly #deletedAt = new LRUCache<string, number>({ max: 10_000 });
  /** By a policy's name, which is all that a result has of it. */
  readonly #policyChangedAt = new LRUCache<string, number>({ max: 10_000 });
  /** By a policy's uid: the generation that was seen to come. */
  readonly #edits = new Map<string, number>();

  constructor(
    private readonly hashes: ResourceHashController,
    { policies }: PolicyCacheController,
    clock: Clock,
    lifetime: AbortSignal,
  ) {
    this.startedAt = clock.now();
    hashes.changes.on(({ type, value }) => {
      // A difference that is found on catching up came about at some unknown time before.
      if (type === 'MODIFIED' && this.#syncedWatcher(value.type)) this.#changedAt.set(value.uid, clock.now());
      else if (type !== 'ADDED' && type !== 'MODIFIED') this.#changedAt.delete(value.uid);
      if (type === 'DELETED') this.#deletedAt.set(value.uid, clock.now());
    }, lifetime);
    policies.changes.on((change) => {
      const { definition } = change.value;
      const { generation } = definition.revision;
      if (change.type === 'ADDED') return;
      if (change.type !== 'MODIFIED') this.#edits.delete(definition.uid);
      else if (change.previous.definition.revision.generation === generation) return;
      else this.#edits.set(definition.uid, generation);
      this.#policyChangedAt.set(qualifiedName(definition), clock.now());
    }, lifetime);
  }

  deletedAt(uid: string): number | undefined {
    return this.#deletedAt.get(uid);
  }

  /** When a policy of this name was last seen to be edited or deleted. */
  policyChangedAt(policyKey: string): number | undefined {
    return this.#policyChangedAt.get(policyKey);
  }

  /** If so, the version in its revision is that of the edit itself. */
  sawEditOf({ uid, revision }: PolicyDefinition): boolean {
    return this.#edits.get(uid) === revision.generation;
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
