import { given } from './api.js';
import type { CliPageFragment, Visibility } from './operations.generated.js';

export type Page<N> = CliPageFragment & { readonly nodes: readonly N[] };

export interface Gathered<N> {
  readonly items: readonly N[];
  /** Of all that match, even if `items` stops short. */
  readonly totalCount: number;
  readonly synced: boolean;
  readonly visibility: Visibility;
}

const PAGE_SIZE = 500;

/** Reads a connection to its end, or until there are `limit` items. */
export async function gather<N>(
  read: (page: { first: number; after: string | null }) => Promise<Page<N> | null>,
  limit = Infinity,
): Promise<Gathered<N>> {
  const items: N[] = [];
  let synced = true;
  for (let after: string | null = null; ;) {
    const page: Page<N> = given(await read({ first: Math.min(PAGE_SIZE, limit - items.length), after }));
    items.push(...page.nodes);
    synced &&= page.synced;
    after = page.pageInfo.endCursor;
    const { visibility } = page;
    if (!page.pageInfo.hasNextPage) return { items, totalCount: items.length, synced, visibility };
    if (items.length >= limit) return { items, totalCount: page.totalCount, synced, visibility };
  }
}
