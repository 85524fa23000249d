import { matchesLabels, parseLabelSelector } from '../../../kube/label-selector.js';
import { type GroupResource, resourceName } from '../../../kube/resource-type.js';
import type { Snapshot } from '../../object-cache/object-cache.js';

const ANY_NAME = '*';

/** What each trigger's output was last worked out from, so that a change reaches only the triggers that read it. */
export class Dependencies {
  /** By place, then by label selector: trigger uids. */
  readonly #readers = new Map<string, Map<string, Set<string>>>();
  readonly #reads = new Map<string, [place: string, selector: string][]>();

  /** Without a name, it is a list. The object need not exist. */
  add(uid: string, type: GroupResource, namespace: string, name = ANY_NAME, selector = ''): void {
    const place = `${resourceName(type)}/${namespace}/${name}`;
    const selectors = this.#readers.get(place) ?? new Map<string, Set<string>>();
    const readers = selectors.get(selector) ?? new Set();
    if (readers.has(uid)) return;
    this.#readers.set(place, selectors.set(selector, readers.add(uid)));
    const reads = this.#reads.get(uid) ?? [];
    reads.push([place, selector]);
    this.#reads.set(uid, reads);
  }

  forget(uid: string): void {
    for (const [place, selector] of this.#reads.get(uid) ?? []) {
      const selectors = this.#readers.get(place);
      selectors?.get(selector)?.delete(uid);
      if (selectors?.get(selector)?.size === 0) selectors.delete(selector);
      if (selectors?.size === 0) this.#readers.delete(place);
    }
    this.#reads.delete(uid);
  }

  *readersOf(
    type: GroupResource,
    { namespace, name, labels }: Pick<Snapshot, 'namespace' | 'name' | 'labels'>,
  ): Iterable<string> {
    for (const place of new Set([`${namespace}/${name}`, `${namespace}/${ANY_NAME}`, `/${ANY_NAME}`])) {
      for (const [selector, readers] of this.#readers.get(`${resourceName(type)}/${place}`) ?? [])
        if (matchesLabels(parseLabelSelector(selector), labels)) yield* readers;
    }
  }
}
