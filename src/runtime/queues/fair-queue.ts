/** Whose work something is: its owner, and the part of the owner's that asks for it. */
export type Share = readonly [owner: string, part: string];

/** Moves a key to the end of its map's order, or takes it out. */
function rotate<V>(map: Map<string, V>, key: string, value: V, isEmpty: boolean): void {
  map.delete(key);
  if (!isEmpty) map.set(key, value);
}

/** Owners take turns, and so do the parts of each owner. One part's items come in order of arrival, each once. */
export class FairQueue<T> {
  readonly #owners = new Map<string, Map<string, Set<T>>>();

  add([owner, part]: Share, item: T): void {
    const parts = this.#owners.get(owner) ?? new Map<string, Set<T>>();
    this.#owners.set(owner, parts.set(part, (parts.get(part) ?? new Set()).add(item)));
  }

  delete([owner, part]: Share, item: T): void {
    const parts = this.#owners.get(owner);
    const items = parts?.get(part);
    if (!parts || !items?.delete(item) || items.size > 0) return;
    parts.delete(part);
    if (parts.size === 0) this.#owners.delete(owner);
  }

  /** An owner that may not go now keeps its place. */
  take(mayGo?: (owner: string) => boolean): T | undefined {
    for (const [owner, parts] of this.#owners) {
      if (mayGo && !mayGo(owner)) continue;
      for (const [part, items] of parts)
        for (const item of items) {
          items.delete(item);
          rotate(parts, part, items, items.size === 0);
          rotate(this.#owners, owner, parts, parts.size === 0);
          return item;
        }
    }
    return undefined;
  }
}
