import type { Identity } from '../object.js';
import { compareText, type SortedReader, SortedSet } from './sorted-set.js';
import type { Change } from './store.js';

type NameKey = Pick<Identity, 'name' | 'uid'>;

const byName = (a: NameKey, b: NameKey): number => compareText(a.name, b.name) || compareText(a.uid, b.uid);

export interface NamespaceIndexReader<T extends Identity> {
  /** The namespaces that hold anything, in order. The empty name stands for cluster scope. */
  namespaces(): readonly string[];
  /** Those that hold an object of this name, in no order. */
  namespacesWith(name: string): Iterable<string>;
  in(namespace: string): SortedReader<T, NameKey> | undefined;
  named(namespace: string, name: string): T | undefined;
}

/** A store's objects by namespace and then name, so that a page or a count never walks the whole store. */
export class NamespaceIndex<T extends Identity> implements NamespaceIndexReader<T> {
  readonly #buckets = new Map<string, SortedSet<T, NameKey>>();
  /** Most names are in one namespace, which is not worth a set. */
  readonly #homes = new Map<string, string | Set<string>>();
  #sorted: readonly string[] | undefined;

  readonly apply = (change: Change<T>): void => {
    const { namespace, name } = change.value;
    let bucket = this.#buckets.get(namespace);
    if (!bucket) {
      this.#buckets.set(namespace, (bucket = new SortedSet<T, NameKey>(byName)));
      this.#sorted = undefined;
    }
    bucket.apply(change);
    if (change.type === 'ADDED') this.#addHome(name, namespace);
    else if (change.type !== 'MODIFIED' && !this.named(namespace, name)) this.#removeHome(name, namespace);
    if (bucket.size === 0) {
      this.#buckets.delete(namespace);
      this.#sorted = undefined;
    }
  };

  namespaces(): readonly string[] {
    return (this.#sorted ??= [...this.#buckets.keys()].sort(compareText));
  }

  namespacesWith(name: string): Iterable<string> {
    const homes = this.#homes.get(name) ?? [];
    return typeof homes === 'string' ? [homes] : homes;
  }

  in(namespace: string): SortedReader<T, NameKey> | undefined {
    return this.#buckets.get(namespace);
  }

  named(namespace: string, name: string): T | undefined {
    const [first] = this.#buckets.get(namespace)?.after({ name, uid: '' }) ?? [];
    return first?.name === name ? first : undefined;
  }

  #addHome(name: string, namespace: string): void {
    const homes = this.#homes.get(name);
    if (homes === undefined) this.#homes.set(name, namespace);
    else if (typeof homes !== 'string') homes.add(namespace);
    else if (homes !== namespace) this.#homes.set(name, new Set([homes, namespace]));
  }

  #removeHome(name: string, namespace: string): void {
    const homes = this.#homes.get(name);
    if (typeof homes === 'object') homes.delete(namespace);
    if (typeof homes === 'object' ? homes.size === 0 : homes === namespace) this.#homes.delete(name);
  }
}
