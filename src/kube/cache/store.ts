import type { Clock } from '../../runtime/clock.js';
import { Emitter, type Listenable } from '../../runtime/emitter.js';
import { isSameData } from '../../runtime/json.js';
import type { Problem } from '../problem.js';
import { type Health, StatusCell, type StatusReader } from './cache-status.js';

/** Why a value left: it is gone, it is no longer watched, or it no longer matches a selector. */
export type Removal = 'DELETED' | 'STOPPED' | 'EXCLUDED';

export type Change<T> =
  | { readonly type: 'ADDED'; readonly value: T }
  | { readonly type: 'MODIFIED'; readonly value: T; readonly previous: T }
  | { readonly type: Removal; readonly value: T };

export interface StoreReader<T> {
  readonly size: number;
  /** A full load has been swapped in and not dropped since. This is what tells "empty" from "not loaded". */
  readonly loaded: boolean;
  readonly status: StatusReader;
  /** Emitted in the same tick as the change, and never for a value equal to the one held. */
  readonly changes: Listenable<Change<T>>;
  get(key: string): T | undefined;
  values(): IterableIterator<T>;
}

/** A full load on its way in. Nothing shows until `commit`, so one that fails is simply let go. */
export interface Load<T> {
  /** Gives the value that this one replaces in the load, if a key comes twice. */
  add(key: string, value: T): T | undefined;
  /** As `replace`. */
  commit(): void;
}

export interface StoreWriter<T> {
  put(key: string, value: T): void;
  remove(key: string, why: Removal): void;
  beginLoad(): Load<T>;
  /** Swaps in a full load and reports only the differences, removals first. */
  replace(values: ReadonlyMap<string, T>): void;
  /** Forgets everything, so that the store is no longer loaded. */
  drop(why: Removal): void;
  report(health: Health): void;
  /** The source is not being followed right now: STALE if there is data, otherwise FAILED or LOADING. */
  interrupt(problem?: Problem): void;
}

/** Immutable values by key, usually a uid. Hand out `StoreReader` to consumers and `StoreWriter` to one producer. */
export class Store<T> implements StoreReader<T>, StoreWriter<T> {
  readonly status: StatusCell;
  readonly changes = new Emitter<Change<T>>();
  readonly #values = new Map<string, T>();
  #loaded = false;

  constructor(
    clock: Clock,
    private readonly equals: (a: T, b: T) => boolean = isSameData,
  ) {
    this.status = new StatusCell(clock);
  }

  get size(): number {
    return this.#values.size;
  }

  get loaded(): boolean {
    return this.#loaded;
  }

  get(key: string): T | undefined {
    return this.#values.get(key);
  }

  values(): IterableIterator<T> {
    return this.#values.values();
  }

  put(key: string, value: T): void {
    const previous = this.#values.get(key);
    if (previous !== undefined && this.equals(previous, value)) return;
    this.#values.set(key, value);
    this.changes.emit(previous === undefined ? { type: 'ADDED', value } : { type: 'MODIFIED', value, previous });
  }

  /** Announces a value again, because something that is shown with it has changed. */
  touch(key: string): void {
    const value = this.#values.get(key);
    if (value !== undefined) this.changes.emit({ type: 'MODIFIED', value, previous: value });
  }

  remove(key: string, why: Removal): void {
    const value = this.#values.get(key);
    if (value === undefined) return;
    this.#values.delete(key);
    this.changes.emit({ type: why, value });
  }

  beginLoad(): Load<T> {
    const values = new Map<string, T>();
    return {
      add(key, value) {
        const previous = values.get(key);
        values.set(key, value);
        return previous;
      },
      commit: () => this.replace(values),
    };
  }

  replace(values: ReadonlyMap<string, T>): void {
    this.#loaded = true;
    for (const key of this.#values.keys()) if (!values.has(key)) this.remove(key, 'DELETED');
    for (const [key, value] of values) this.put(key, value);
  }

  drop(why: Removal): void {
    this.#loaded = false;
    for (const key of this.#values.keys()) this.remove(key, why);
  }

  report(health: Health): void {
    this.status.set(health);
  }

  interrupt(problem?: Problem): void {
    this.status.set({ state: this.#loaded ? 'STALE' : problem ? 'FAILED' : 'LOADING', problem });
  }
}
