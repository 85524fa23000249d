import { useRef } from 'react';
import type { Visibility } from '../operations.generated.js';
import type { Link } from './link.js';
import { present } from './request.js';
import { type Loaded, type LoadOptions, useLoaded } from './use-loaded.js';

export interface Edge<T> {
  readonly cursor: string;
  readonly node: T;
}

interface Page<T> {
  readonly edges: readonly Edge<T>[];
  readonly totalCount: number;
  readonly synced: boolean;
  readonly visibility: Visibility;
  readonly pageInfo: { readonly hasNextPage: boolean };
}

/** The start of a list, as far as it has been scrolled. */
export interface Rows<T> {
  readonly edges: readonly Edge<T>[];
  readonly total: number;
  readonly synced: boolean;
  readonly visibility: Visibility;
  readonly more: boolean;
  /** The rows that the last request brought. The others are read again when they come into view. */
  readonly fresh: readonly [from: number, to: number];
}

export interface Paged<T> extends Loaded<Rows<T>> {
  readonly onView: (first: number, last: number) => void;
}

const MARGIN = 40;
const WINDOW = 150;
const LARGEST_PAGE = 500;

/** Puts a page in at `start`. What followed it is kept if it can be joined on without a gap or a repeat. */
function splice<T>(old: Rows<T> | undefined, start: number, page: Page<T>): Rows<T> {
  const { edges, totalCount: total, synced, visibility, pageInfo } = page;
  const known = old?.edges ?? [];
  const lastCursor = edges.at(-1)?.cursor;
  const join = pageInfo.hasNextPage ? known.findIndex(({ cursor }) => cursor === lastCursor) : -1;
  const tail = join < 0 ? [] : known.slice(join + 1);
  const all = known.slice(0, start).concat(edges, tail);
  return { edges: all, total, synced, visibility, more: pageInfo.hasNextPage, fresh: [start, start + edges.length] };
}

/** A list of any length. Only the rows around the viewport are ever asked for, so a refresh costs the same at any size. */
export function usePaged<T>(
  key: unknown,
  fetchPage: (link: Link, page: { first: number; after: string | null }) => Promise<Page<T> | null>,
  options?: LoadOptions,
): Paged<T> {
  const view = useRef({ first: 0, last: 0 });
  const loaded = useLoaded<Rows<T>>(
    key,
    async (link, old) => {
      const known = old?.edges ?? [];
      const start = Math.max(0, Math.min(view.current.first, known.length) - MARGIN);
      const first = old?.more && view.current.last + MARGIN >= known.length ? LARGEST_PAGE : WINDOW;
      const page = present(await fetchPage(link, { first, after: known[start - 1]?.cursor ?? null }));
      if (start + page.edges.length <= page.totalCount || page.edges.length > MARGIN) return splice(old, start, page);
      // Rows above have gone, and too few are left here to fill the view.
      return splice(undefined, 0, present(await fetchPage(link, { first: WINDOW, after: null })));
    },
    options,
  );
  const onView = (first: number, last: number): void => {
    view.current = { first, last };
    if (!loaded.data || loaded.error !== undefined) return;
    const { fresh, more } = loaded.data;
    if (first < fresh[0] || (more && last + MARGIN / 2 >= fresh[1])) loaded.refresh();
  };
  return { ...loaded, onView };
}
