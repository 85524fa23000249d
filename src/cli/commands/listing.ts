import type { Api } from '../api/api.js';
import { findObject, notFound, parseObjects } from '../api/objects.js';
import type { ControllerType, EventType, Visibility } from '../api/operations.generated.js';
import type { Gathered } from '../api/pages.js';
import type { Column } from '../output/table.js';
import type { Session } from '../session.js';

export interface ListFlags {
  readonly headers: boolean;
  readonly limit?: number;
  readonly watchOnly?: boolean;
}

export interface Selection<F> {
  readonly flags: F;
  /** Undefined for all. */
  readonly names: string[] | undefined;
  /** Undefined for all. The empty string takes in what is cluster-scoped. */
  readonly namespaces: string[] | undefined;
}

export interface ListEvent<N> {
  readonly type: EventType;
  readonly node: N;
}

export interface Batch<N> {
  readonly reset: boolean;
  readonly synced: boolean;
  readonly visibility: Visibility;
  readonly events: readonly ListEvent<N>[];
}

export interface Name {
  readonly name?: string | null;
  readonly kind?: string | null;
}

/** One type of thing that `get` and `watch` show. `F` is the shape of the flags that filter it. */
export interface Listing<N, F> {
  readonly plural: string;
  /** Whether its items are, or are about, objects that `-n`, `-A` and `TYPE/NAME` can select. */
  readonly namespaced: boolean;
  /** It does not hold every object, so one that exists and is not in it is no failure. */
  readonly holdsOnlyFaults?: boolean;
  readonly needs: (names: readonly string[]) => readonly ControllerType[];
  readonly columns: readonly Column<N>[];
  /** What an item can be asked for by. */
  readonly namesOf: (item: N) => readonly Name[];
  /** It may give more than the names select. */
  readonly read: (api: Api, selection: Selection<F>, limit?: number) => Promise<Gathered<N> & { notes?: string[] }>;
  readonly follow?: (api: Api, selection: Selection<F>, snapshot: boolean) => AsyncIterable<{ batch: Batch<N> }>;
}

export interface Wanted<N> {
  /** As it was typed. */
  readonly word: string;
  /** It was looked up in the cluster, and is there. */
  readonly exists: boolean;
  readonly is: (item: N) => boolean;
}

/** Connects, and works out what the words and flags select. No `wanted` means everything. */
export async function select<N, F>(
  session: Session,
  listing: Listing<N, F>,
  words: readonly string[],
  flags: F,
): Promise<{ api: Api; selection: Selection<F>; wanted: Wanted<N>[] }> {
  const api = await session.connect(listing.needs(words));
  const named = await Promise.all(
    words.map(async (word) => {
      const [object] = listing.namespaced && word.includes('/') ? parseObjects([word]) : [];
      if (!object) return { word, name: word, kind: undefined };
      const found = await findObject(api, object);
      // One fault of a report is that its object is gone.
      if (!found && !listing.holdsOnlyFaults) throw notFound(object, api);
      return { word, name: object.name, kind: found?.type.kind };
    }),
  );
  const wanted = named.map(({ word, name, kind }) => ({
    word,
    exists: kind !== undefined,
    is: (item: N) => listing.namesOf(item).some((own) => own.name === name && (!kind || own.kind === kind)),
  }));
  const names = named.length > 0 ? named.map(({ name }) => name) : undefined;
  const namespaces = session.flags.allNamespaces ? undefined : [api.namespace, ''];
  return { api, selection: { flags, names, namespaces }, wanted };
}

export const isWanted = <N>(wanted: readonly Wanted<N>[], item: N): boolean =>
  wanted.length === 0 || wanted.some(({ is }) => is(item));
