import type { ReactNode } from 'react';
import type { ResourceSearch } from '../operations.generated.js';
import { listOf, type Params } from '../shell/route.js';
import { TextFilter } from './filters.js';

export const RESOURCE_PARAMS = ['namespace', 'kind', 'name'];

export function resourceFilterOf({ namespace, kind, name }: Params): { search: ResourceSearch } {
  return { search: { namespaces: listOf(namespace), kinds: listOf(kind), names: listOf(name) } };
}

export function ResourceFilters(): ReactNode {
  return (
    <>
      <TextFilter param="namespace" label="Namespace" />
      <TextFilter param="kind" label="Kind" />
      <TextFilter param="name" label="Name" />
    </>
  );
}
