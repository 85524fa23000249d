import type { Kysely } from 'kysely';

export interface EventRow {
  seq: number;
  /** A digest of the natural key. */
  key: string;
  at: number;
  type: string;
  scope: string;
  api_version: string | null;
  kind: string | null;
  namespace: string;
  name: string | null;
  uid: string | null;
  policy: string | null;
  actor: string | null;
  inferred: number;
  summary: string;
  since: number | null;
  /** The room that this row and all before it have taken. */
  total_bytes: number;
}

/** One row, whose lock each writer holds until it commits. So a reader never sees an event before an earlier one. */
export interface MetaRow {
  version: number;
  id: string;
  head: number;
  total_bytes: number;
  pruned_through: number;
  kept_since: number;
  watched_until: number | null;
  /** The one replica that keeps standings, and until when. */
  keeper: string;
  keeper_until: number;
}

export interface StandingRow {
  id: string;
  family: string;
  part: string;
  version: string;
  pass: string;
  /** A `NewEvent` in JSON. */
  ending: string;
}

export interface Tables {
  kygraph_meta: MetaRow;
  kygraph_events: EventRow;
  kygraph_standings: StandingRow;
  kygraph_scopes: { scope: string };
}

export type Database = Kysely<Tables>;
