import sortedBtree from 'sorted-btree';
import type { Change } from './store.js';

const BTree = sortedBtree.default;

export type Compare<T> = (a: T, b: T) => number;

/** By UTF-16 code unit, which unlike a locale's order is the same on every replica. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** The items of a sorted array from the first for which `isBefore` is false, which is found by halving. */
export function* skipWhile<T>(sorted: readonly T[], isBefore: (item: T) => boolean): Iterable<T> {
  let low = 0;
  for (let high = sorted.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (isBefore(sorted[middle] as T)) low = middle + 1;
    else high = middle;
  }
  for (; low < sorted.length; low++) yield sorted[low] as T;
}

export interface SortedReader<T extends Key, Key = T> {
  readonly size: number;
  /** In order, starting just past `key` if one is given. Do not change the set while iterating. */
  after(key?: Key): Iterable<T>;
}

/** Values in the order of the `Key` fields that they carry. */
export class SortedSet<T extends Key, Key = T> implements SortedReader<T, Key> {
  readonly #tree: InstanceType<typeof BTree<Key, undefined>>;

  constructor(private readonly compare: Compare<Key>) {
    this.#tree = new BTree<Key, undefined>(undefined, compare);
  }

  get size(): number {
    return this.#tree.size;
  }

  add(value: T): void {
    // The tree also swaps the key of an entry that compares equal.
    this.#tree.set(value, undefined);
  }

  delete(key: Key): void {
    this.#tree.delete(key);
  }

  /** Mirrors one change of a store. */
  apply(change: Change<T>): void {
    if (change.type === 'MODIFIED' && this.compare(change.previous, change.value) !== 0) this.delete(change.previous);
    if (change.type === 'ADDED' || change.type === 'MODIFIED') this.add(change.value);
    else this.delete(change.value);
  }

  *after(key?: Key): Iterable<T> {
    for (const value of this.#tree.keys(key)) {
      if (key === undefined || this.compare(value, key) > 0) yield value as T;
    }
  }
}
