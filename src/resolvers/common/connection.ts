import { type Compare, skipWhile } from '../../kube/cache/sorted-set.js';
import { type CursorFormat, decodeCursor, encodeCursor, type Position } from './cursor.js';
import { codedError } from './errors.js';
import type { Visibility } from './visibility.js';

export const MAX_PAGE_SIZE = 500;

export interface PageArgs {
  readonly first: number;
  readonly after?: string | null | undefined;
}

/** An ordered list that has already been authorised and filtered. */
export interface Listing<T, P extends Position> {
  readonly format: CursorFormat<P>;
  readonly positionOf: (item: T) => P;
  readonly after: (position: P | undefined) => Iterable<T>;
  readonly count: () => number;
  readonly synced: boolean;
  /** `visibilityOf` the types that it is drawn from, or `fullyVisible` if no right narrows it. */
  readonly visibility: () => Promise<Visibility>;
}

/** Whatever costs more than the page itself is worked out only if it is asked for. */
export interface Page<T> {
  readonly nodes: readonly T[];
  readonly synced: boolean;
  readonly visibility: () => Promise<Visibility>;
  readonly hasNextPage: boolean;
  hasPreviousPage(): boolean;
  totalCount(): number | Promise<number>;
  cursorOf(item: T): string;
}

export function checkFirst(first: number): void {
  if (first < 0 || first > MAX_PAGE_SIZE)
    throw codedError('BAD_USER_INPUT', `\`first\` must be from 0 to ${MAX_PAGE_SIZE}.`);
}

/** For a list that has a `first` and no later pages. */
export function firstOf<T>(items: readonly T[], first: number): T[] {
  checkFirst(first);
  return items.slice(0, first);
}

export function paginate<T, P extends Position>({ first, after }: PageArgs, listing: Listing<T, P>): Page<T> {
  checkFirst(first);
  const start = typeof after === 'string' ? decodeCursor(listing.format, after) : undefined;
  const taken: T[] = [];
  for (const item of listing.after(start)) if (taken.push(item) > first) break;
  const cursorOf = (item: T): string => encodeCursor(listing.format, listing.positionOf(item));
  let count: number | undefined;
  return {
    nodes: taken.slice(0, first),
    synced: listing.synced,
    visibility: listing.visibility,
    hasNextPage: taken.length > first,
    hasPreviousPage: () => {
      const [head] = start ? listing.after(undefined) : [];
      return head !== undefined && (taken[0] === undefined || cursorOf(head) !== cursorOf(taken[0]));
    },
    totalCount: () => (count ??= listing.count()),
    cursorOf,
  };
}

/** Orders positions field by field. */
export function comparePositions<P extends Position>({ shape }: CursorFormat<P>): Compare<P> {
  const fields = Object.keys(shape);
  return (a, b) => {
    const field = fields.find((name) => a[name] !== b[name]);
    return field === undefined ? 0 : (a[field] ?? '') < (b[field] ?? '') ? -1 : 1;
  };
}

/** A page of `items`, which must be in the order of their positions. */
export function paginateArray<T, P extends Position>(
  args: PageArgs,
  items: readonly T[],
  listing: Pick<Listing<T, P>, 'format' | 'positionOf' | 'synced' | 'visibility'>,
): Page<T> {
  const compare = comparePositions(listing.format);
  const after = (position: P | undefined): Iterable<T> =>
    position ? skipWhile(items, (item) => compare(listing.positionOf(item), position) <= 0) : items;
  return paginate(args, { ...listing, after, count: () => items.length });
}
