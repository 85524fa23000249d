import type { NamespaceIndexReader } from '../../kube/cache/namespace-index.js';
import { compareText, skipWhile } from '../../kube/cache/sorted-set.js';
import type { Identity } from '../../kube/object.js';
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

/** Those of the index that can hold a match for these sorted lists, in order. */
export function namespacesToSearch<T extends Identity>(
  index: NamespaceIndexReader<T>,
  namespaces: readonly string[] | null | undefined,
  names: readonly string[] | undefined,
): readonly string[] {
  if (namespaces) return namespaces.filter((namespace) => index.in(namespace));
  return names ? sortedUnique(names.flatMap((name) => [...index.namespacesWith(name)])) : index.namespaces();
}

/** In order of namespace, name and uid, starting just past `start`. */
export function* objectsAfter<T extends Identity>(
  { index, namespaces, names }: IndexSlice<T>,
  start?: Identity,
): Iterable<T> {
  for (const namespace of skipWhile(namespaces, (candidate) => start !== undefined && candidate < start.namespace)) {
    const past = namespace === start?.namespace ? start : undefined;
    const bucket = index.in(namespace);
    if (!bucket) continue;
    if (!names) yield* bucket.after(past);
    else if (bucket.size < names.length) {
      for (const object of bucket.after(past)) if (includesSorted(names, object.name)) yield object;
    } else {
      for (const name of names) {
        const object = index.named(namespace, name);
        if (object && (!past || name > past.name || (name === past.name && object.uid > past.uid))) yield object;
      }
    }
  }
}

export function countObjects<T extends Identity>(slice: IndexSlice<T>): number {
  if (slice.names) return countOf(objectsAfter(slice));
  return slice.namespaces.reduce((sum, namespace) => sum + (slice.index.in(namespace)?.size ?? 0), 0);
}

function includesSorted(sorted: readonly string[], wanted: string): boolean {
  const [first] = skipWhile(sorted, (item) => item < wanted);
  return first === wanted;
}
