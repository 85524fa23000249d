import type { HistoryType } from '../formats/history-types.js';
import { timeOf } from '../formats/time-text.js';

/** Besides these two, a scope is `RESOURCE/GROUP/NAMESPACE`: whoever may list that type there. */
export const EVERYONE = 'everyone';
export const OPERATORS = 'operators';

/** No field may hold a value from an object's body or a rule's message, since either can be a Secret's. */
export interface NewEvent {
  /** The same on each replica that sees it, so that it is recorded once. */
  readonly key: string;
  readonly at: number;
  readonly type: HistoryType;
  readonly scope: string;
  readonly apiVersion?: string | undefined;
  readonly kind?: string | undefined;
  readonly namespace?: string | undefined;
  /** Of the object or, with no `kind`, the finding's code. */
  readonly name?: string | undefined;
  readonly uid?: string | undefined;
  readonly policy?: string | undefined;
  readonly actor?: string | undefined;
  readonly inferred: boolean;
  readonly summary: string;
  /** When a gap began. It ended `at`. */
  readonly since?: number | undefined;
}

export interface StoredEvent extends Omit<NewEvent, 'key'> {
  /** Counts up without holes, in the order of the commits. */
  readonly seq: number;
}

/** Something that lasts, such as a failing result. The store knows which stand, so a restart tells of none again. */
export interface Standing {
  readonly id: string;
  readonly family: string;
  /** The part of its family that one cache answers for. */
  readonly part: string;
  /** `beginning` is recorded again when this changes. */
  readonly version: string;
  readonly beginning: NewEvent;
  /** It cannot be told just now whether it stands, so the store keeps what it has. */
  readonly isUnknown?: boolean;
  /** What is recorded if it is found to be over. */
  readonly ending: Pick<NewEvent, 'type' | 'summary'>;
}

export type Entry =
  | { readonly event: NewEvent }
  /** `pass` marks it as seen in one going-over of its family. */
  | { readonly standing: Standing; readonly pass?: string }
  | { readonly ended: string; readonly event: NewEvent };

export interface EventFilter {
  readonly types?: readonly string[] | undefined;
  readonly kinds?: readonly string[] | undefined;
  readonly namespaces?: readonly string[] | undefined;
  readonly names?: readonly string[] | undefined;
  readonly policies?: readonly string[] | undefined;
  readonly scopes?: readonly string[] | undefined;
  readonly since?: number | undefined;
  readonly until?: number | undefined;
}

export interface Retention {
  readonly maxAgeMs: number;
  readonly maxBytes: number;
}

export interface StoreState {
  /** Tells this store's cursors from another's. */
  readonly id: string;
  readonly head: number;
  /** Events up to this one have been dropped. */
  readonly prunedThrough: number;
  /** Nothing is known of earlier times. */
  readonly keptSince: number;
  /** Undefined if nobody ever has. */
  readonly watchedUntil: number | undefined;
}

export function gapEvent(key: string, since: number, at: number, why: string): NewEvent {
  const [from, to] = [since, at].map(timeOf);
  return { key, at, since, type: 'GAP', scope: EVERYONE, inferred: false, summary: `${why} from ${from} to ${to}.` };
}
