import type { ArgBuilder, ArgumentRef, ObjectRef, OutputType } from '@pothos/core';
import { MAX_PAGE_SIZE, type Page } from '../../resolvers/common/connection.js';
import { builder, type Types } from '../builder.js';
import { VISIBILITY } from './visibility.js';

const PageInfo = builder.objectRef<Page<unknown>>('PageInfo').implement({
  description: 'A cursor works on any replica. Pages are read at different moments, so together they are no snapshot.',
  fields: (t) => ({
    hasNextPage: t.exposeBoolean('hasNextPage'),
    hasPreviousPage: t.boolean({ resolve: (page) => page.hasPreviousPage() }),
    startCursor: t.string({
      nullable: true,
      resolve: (page) => (page.nodes.length > 0 ? page.cursorOf(page.nodes[0]) : null),
    }),
    endCursor: t.string({
      nullable: true,
      resolve: (page) => (page.nodes.length > 0 ? page.cursorOf(page.nodes.at(-1)) : null),
    }),
  }),
});

const Connection = builder.interfaceRef<Page<unknown>>('Connection').implement({
  description: 'One page of a list.',
  fields: (t) => ({
    pageInfo: t.field({ type: PageInfo, resolve: (page) => page }),
    totalCount: t.int({ description: 'Of what matches and the caller may see.', resolve: (page) => page.totalCount() }),
    synced: t.exposeBoolean('synced', { description: 'When false, something missing from this list may still exist.' }),
    visibility: t.field({ ...VISIBILITY, resolve: (page) => page.visibility() }),
  }),
});

/** Defines `NAMEConnection` and `NAMEEdge`. `nodeOf` is for a page whose items only carry the node. */
export function connectionType<T>(
  name: string,
  node: OutputType<Types>,
  nodeOf?: (item: T) => unknown,
): ObjectRef<Types, Page<T>> {
  const Edge = builder.objectRef<{ page: Page<T>; item: T }>(`${name}Edge`).implement({
    fields: (t) => ({
      cursor: t.string({ resolve: ({ page, item }) => page.cursorOf(item) }),
      node: t.field({ type: node, resolve: ({ item }) => (nodeOf ? nodeOf(item) : item) as never }),
    }),
  });
  return builder.objectRef<Page<T>>(`${name}Connection`).implement({
    interfaces: [Connection],
    fields: (t) => ({
      nodes: t.field({ type: [node], resolve: ({ nodes }) => (nodeOf ? nodes.map(nodeOf) : nodes) }),
      edges: t.field({ type: [Edge], resolve: (page) => page.nodes.map((item) => ({ page, item })) }),
    }),
  });
}

export function pageArgs(arg: ArgBuilder<Types>): {
  first: ArgumentRef<Types, number>;
  after: ArgumentRef<Types, string | null | undefined>;
} {
  return {
    first: arg.int({ required: true, defaultValue: 100, description: `From 0 to ${MAX_PAGE_SIZE}.` }),
    after: arg.string(),
  };
}
