import { readJson, writeJson } from '../../formats/json-text.js';
import { ApiError, errorMessage } from '../../kube/errors.js';
import { asRecord } from '../../runtime/json.js';
import type { Share } from '../../runtime/queues/fair-queue.js';
import { LimitError } from '../limits.js';
import { PolicyError, UnsupportedError } from '../plan/plan.js';
import type { JobName } from './jobs.js';

/* What the main thread and an evaluation thread say to each other. A message is an array of these, in order. */

/**
 * A value as text. One that keeps coming, such as a policy, is sent once with a number and then by that number alone, so
 * that the thread parses and compiles it once.
 */
export type Wire = string | number | readonly [id: number, text: string];

/** A job's input that is JSON already. The job gets it parsed, and the main thread need never do that. */
export class JsonText {
  constructor(readonly text: string) {}
}

/** Text, and no structured clone: a value that is nested too deeply would lose a whole message, and not one job. */
export const toText = (value: unknown): string => (value === undefined ? '' : writeJson(value));
export const fromText = (text: string): unknown => (text === '' ? undefined : readJson(text));

export interface WireError {
  readonly tag: keyof typeof TAGGED | 'unexpected';
  readonly message: string;
  readonly status?: number | undefined;
  readonly stack?: string | undefined;
  /** Set if a read threw it. The main thread then has the error itself under this number. */
  readonly origin?: number | undefined;
}

export type Reply = { readonly value: Wire } | { readonly error: WireError };

/** The members of an `EngineReader` that the main thread answers. */
export type ReadName = 'get' | 'list' | 'call' | 'globalContext' | 'openApi' | 'exceptions' | OptionalRead;
export const OPTIONAL_READS = ['policyRole', 'clusterRoleRules', 'wasApplied', 'isUnfinished'] as const;
type OptionalRead = (typeof OPTIONAL_READS)[number];

/** The texts of objects, by `placeOf`. */
export type KnownObjects = ReadonlyMap<string, string>;

export interface Start {
  readonly kind: 'start';
  readonly job: number;
  readonly name: JobName;
  readonly share: Share;
  readonly input: Readonly<Record<string, Wire>>;
  /** Undefined for a job that reads nothing. */
  readonly reader: ReaderState | undefined;
  /** The microseconds that are left to all the jobs of one answer. */
  readonly allowance: Int32Array | undefined;
}

/** What an `EngineReader` gives at once. */
export interface ReaderState {
  readonly catalog: Wire;
  readonly config: Reply;
  readonly now: number;
  readonly presumesOutputIsNew: boolean | undefined;
  /** Answers that come with the job, each of which saves a trip. */
  readonly exceptions: Reply | undefined;
  readonly objects: KnownObjects | undefined;
  /** The optional members that it has. */
  readonly members: readonly string[];
}

export type ToThread =
  | Start
  | { readonly kind: 'answer'; readonly job: number; readonly read: number; readonly reply: Reply }
  /** `wasApplied` calls its `isResult`. */
  | { readonly kind: 'ask'; readonly job: number; readonly read: number; readonly ask: number; readonly args: string }
  | { readonly kind: 'cancel'; readonly job: number }
  | { readonly kind: 'forget'; readonly id: number };

export interface Read {
  readonly kind: 'read';
  readonly job: number;
  readonly read: number;
  readonly name: ReadName;
  readonly isOfTargets: boolean;
  /** An object with the keys 0, 1 and so on, since an array would turn undefined into null. */
  readonly args: string;
}

export interface Done {
  readonly kind: 'done';
  readonly job: number;
  readonly reply: Reply;
  /** The longest that it held the thread at a stretch. */
  readonly longestMs: number;
  readonly hasReachedLimit: boolean;
}

export type FromThread =
  | Read
  | Done
  | { readonly kind: 'reply'; readonly job: number; readonly ask: number; readonly reply: Reply }
  /** It, or another job of its owner's, ran past a quick thread's turn. It has to start again elsewhere. */
  | { readonly kind: 'overran'; readonly job: number };

export interface ThreadData {
  /** How long one job may hold the thread at a stretch. */
  readonly turnMs: number;
  /** Whether a job that passes that is given back. If not, it has passed a limit. */
  readonly isQuick: boolean;
  /** The job whose turn it is, or 0, and then a count of turns. The main thread reads them to find one that hangs. */
  readonly progress: Int32Array;
}

/** The classes that the engine and its callers tell apart, each before its parent. */
const TAGGED = { limit: LimitError, policy: PolicyError, unsupported: UnsupportedError };

export function encodeError(error: unknown, origin?: number): WireError {
  const tag = (Object.keys(TAGGED) as (keyof typeof TAGGED)[]).find((key) => error instanceof TAGGED[key]);
  const message = errorMessage(error);
  if (tag) return { tag, message, origin };
  if (error instanceof RangeError) return { tag: 'limit', message: 'a value is too large or nested too deeply' };
  const status = error instanceof ApiError ? error.status : undefined;
  return { tag: 'unexpected', message, status, origin, stack: error instanceof Error ? error.stack : undefined };
}

export function decodeError({ tag, message, status, stack }: WireError): Error {
  if (tag !== 'unexpected') return new TAGGED[tag](message);
  return status === undefined ? Object.assign(new Error(message), { stack }) : new ApiError(status);
}

/** A job's output with each of its `failures` converted. */
export function withFailures(output: unknown, convert: (failure: never) => unknown): unknown {
  const { failures } = asRecord(output);
  return Array.isArray(failures) ? { ...asRecord(output), failures: (failures as never[]).map(convert) } : output;
}
