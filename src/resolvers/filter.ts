import type { Identity } from '../kube/object.js';
import type { ResourceType } from '../kube/resource-type.js';

/** GraphQL gives null for an explicit null and undefined for an omission. Both mean the same here. */
export type Maybe<T> = T | null | undefined;

export interface ResourceTypeInput {
  readonly group: string;
  readonly version?: Maybe<string>;
  readonly resource: string;
}

export interface ResourceFilter {
  readonly types?: Maybe<readonly ResourceTypeInput[]>;
  readonly kinds?: Maybe<readonly string[]>;
  readonly namespaces?: Maybe<readonly string[]>;
  readonly names?: Maybe<readonly string[]>;
}

/** An absent list allows every value, and an empty one none. */
export function oneOf<T>(list: Maybe<readonly T[]>): (value: T) => boolean {
  if (!list) return () => true;
  const allowed = new Set(list);
  return (value) => allowed.has(value);
}

export function typeMatcher(filter: Maybe<ResourceFilter>): (type: ResourceType) => boolean {
  const kind = oneOf(filter?.kinds);
  const named = oneOf(filter?.types?.map(({ group, version, resource }) => `${group}/${version ?? '*'}/${resource}`));
  const verdicts = new WeakMap<ResourceType, boolean>();
  return (type) => {
    let verdict = verdicts.get(type);
    if (verdict === undefined) {
      verdict =
        kind(type.kind) && [type.version, '*'].some((version) => named(`${type.group}/${version}/${type.resource}`));
      verdicts.set(type, verdict);
    }
    return verdict;
  };
}

export function resourceMatcher(filter: Maybe<ResourceFilter>): (object: Identity & { type: ResourceType }) => boolean {
  const type = typeMatcher(filter);
  const namespace = oneOf(filter?.namespaces);
  const name = oneOf(filter?.names);
  return (object) => namespace(object.namespace) && name(object.name) && type(object.type);
}

export function* where<T>(items: Iterable<T>, matches: (item: T) => boolean): Iterable<T> {
  for (const item of items) if (matches(item)) yield item;
}

export function countOf(items: Iterable<unknown>): number {
  let count = 0;
  for (const iterator = items[Symbol.iterator](); !iterator.next().done;) count++;
  return count;
}
