import { hash } from 'node:crypto';
import type { HistoryType } from '../formats/history-types.js';
import type { NewEvent, StoredEvent } from './event.js';
import type { EventRow } from './tables.js';

const LONGEST_NAME = 512;
const LONGEST_SUMMARY = 4000;
/** What a row takes besides its texts, with its indexes, in SQLite. */
const ROW_BYTES = 230;

/** PostgreSQL refuses a NUL, and a long entry in an index. Either would fail a whole batch, time after time. */
export const storable = (text: string, longest = LONGEST_NAME): string =>
  Buffer.from(text.slice(0, longest).replaceAll('\0', '\uFFFD')).toString();

export const keyDigest = (key: string): string => hash('sha256', key, 'base64url').slice(0, 22);

export type UnnumberedRow = Omit<EventRow, 'seq' | 'total_bytes'>;

export function rowOf(event: NewEvent): UnnumberedRow {
  const text = (value: string | undefined): string | null => (value ? storable(value) : null);
  return {
    key: keyDigest(event.key),
    at: Math.round(event.at),
    type: event.type,
    scope: storable(event.scope),
    api_version: text(event.apiVersion),
    kind: text(event.kind),
    namespace: text(event.namespace) ?? '',
    name: text(event.name),
    uid: text(event.uid),
    policy: text(event.policy),
    actor: text(event.actor),
    inferred: Number(event.inferred),
    summary: storable(event.summary, LONGEST_SUMMARY),
    since: event.since === undefined ? null : Math.round(event.since),
  };
}

export function bytesOf(row: UnnumberedRow): number {
  const { scope, api_version, kind, namespace, name, uid, policy, actor, summary } = row;
  const indexed = [namespace, name, policy];
  return (
    ROW_BYTES + Buffer.byteLength([scope, api_version, kind, uid, actor, summary, ...indexed, ...indexed].join(''))
  );
}

export function eventOf(row: EventRow): StoredEvent {
  return {
    seq: row.seq,
    at: row.at,
    type: row.type as HistoryType,
    scope: row.scope,
    apiVersion: row.api_version ?? undefined,
    kind: row.kind ?? undefined,
    namespace: row.namespace || undefined,
    name: row.name ?? undefined,
    uid: row.uid ?? undefined,
    policy: row.policy ?? undefined,
    actor: row.actor ?? undefined,
    inferred: row.inferred === 1,
    summary: row.summary,
    since: row.since ?? undefined,
  };
}
