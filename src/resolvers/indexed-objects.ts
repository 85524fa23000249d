import type { NamespaceIndexReader } from '../kube/namespace-index.js';
import type { Identity } from '../kube/object.js';
import { compareText } from '../kube/sorted-set.js';
import { countOf } from './filter.js';

/** Part of an index: some of its namespaces and, if given, only some names in each. Both lists are sorted. */
export interface IndexSlice<T extends Identity> {
  readonly index: NamespaceIndexReader<T>;
  readonly namespaces: readonly string[];
  readonly names?: readonly string[] | undefined;
}

export function sortedUnique(items: readonly string[]): string[] {
  return [...new Set(items)].sort(compareText);
}

/** In order of namespace, name and uid, starting just past `start`. */
export function* objectsAfter<T extends Identity>(
  { index, namespaces, names }: IndexSlice<T>,
  start?: Identity,
): Iterable<T> {
  for (const namespace of namespaces) {
    if (start && namespace < start.namespace) continue;
    const from = namespace === start?.namespace ? start : undefined;
    const bucket = index.in(namespace);
    if (!bucket) continue;
    if (!names) yield* bucket.after(from);
    else if (bucket.size < names.length) {
      for (const object of bucket.after(from)) if (includesSorted(names, object.name)) yield object;
    } else {
      for (const name of names) {
        const object = index.named(namespace, name);
        if (object && (!from || name > from.name || (name === from.name && object.uid > from.uid))) yield object;
      }
    }
  }
}

export function countObjects<T extends Identity>(slice: IndexSlice<T>): number {
  if (slice.names) return countOf(objectsAfter(slice));
  return slice.namespaces.reduce((sum, namespace) => sum + (slice.index.in(namespace)?.size ?? 0), 0);
}

function includesSorted(sorted: readonly string[], wanted: string): boolean {
  let low = 0;
  for (let high = sorted.length; low < high;) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] ?? '') < wanted) low = middle + 1;
    else high = middle;
  }
  return sorted[low] === wanted;
}
