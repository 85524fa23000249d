import { kindMatcher, nameMatcher, termMatcher } from '../../formats/search-terms.js';
import type { Catalog } from '../../kube/discovery/catalog.js';
import type { Identity } from '../../kube/object.js';
import type { ResourceType } from '../../kube/resource-type.js';
import { codedError } from './errors.js';

/** GraphQL gives null for an explicit null and undefined for an omission. Both mean the same here. */
export type Maybe<T> = T | null | undefined;

export interface ResourceTypeInput {
  readonly group: string;
  readonly version?: Maybe<string>;
  readonly resource: string;
}

/** Text as a person types it, where the rest of a filter is exact. */
export interface ResourceSearch {
  readonly kinds?: Maybe<readonly string[]>;
  readonly namespaces?: Maybe<readonly string[]>;
  readonly names?: Maybe<readonly string[]>;
}

export interface ResourceFilter {
  readonly search?: Maybe<ResourceSearch>;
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

/** Each term is tried on each object, so there must be few. */
export const MAX_SEARCH_TERMS = 20;

export function checkTerms(terms: Maybe<readonly string[]>): Maybe<readonly string[]> {
  if (terms && terms.length > MAX_SEARCH_TERMS)
    throw codedError('BAD_USER_INPUT', `A search takes at most ${MAX_SEARCH_TERMS} terms in each field.`);
  return terms;
}

export function kindSearch(search: Maybe<ResourceSearch>, catalog: Catalog | undefined): (kind: string) => boolean {
  return kindMatcher(checkTerms(search?.kinds), (term) => catalog?.resolve(term)?.kind);
}

export function nameSearch(search: Maybe<ResourceSearch>): (object: Omit<Identity, 'uid'>) => boolean {
  const namespace = termMatcher(checkTerms(search?.namespaces));
  const name = nameMatcher(checkTerms(search?.names));
  return (object) => namespace(object.namespace) && name(object);
}

export function asksForTypes(filter: Maybe<ResourceFilter>): boolean {
  return Boolean(filter?.types ?? filter?.kinds ?? filter?.search?.kinds);
}

export function typeMatcher(filter: Maybe<ResourceFilter>, catalog?: Catalog): (type: ResourceType) => boolean {
  const [isNamed, isFound] = [oneOf(filter?.kinds), kindSearch(filter?.search, catalog)];
  const kind = (value: string): boolean => isNamed(value) && isFound(value);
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

export function resourceMatcher(
  filter: Maybe<ResourceFilter>,
  catalog?: Catalog,
): (object: Identity & { type: ResourceType }) => boolean {
  const type = typeMatcher(filter, catalog);
  const namespace = oneOf(filter?.namespaces);
  const name = oneOf(filter?.names);
  const isFound = nameSearch(filter?.search);
  return (object) => namespace(object.namespace) && name(object.name) && type(object.type) && isFound(object);
}

export function* where<T>(items: Iterable<T>, matches: (item: T) => boolean): Iterable<T> {
  for (const item of items) if (matches(item)) yield item;
}

export function countOf(items: Iterable<unknown>): number {
  let count = 0;
  for (const iterator = items[Symbol.iterator](); !iterator.next().done;) count++;
  return count;
}
