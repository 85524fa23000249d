import { hash, randomBytes } from 'node:crypto';
import * as z from 'zod/mini';
import { annotationsOf } from '../../kube/object.js';
import { asText, asTime, type JsonRecord } from '../../runtime/json.js';
import { readStored } from '../../runtime/stored-json.js';
import type { Stop } from '../manager/loop-commands.js';

export const STATE_CONFIG_MAP = 'kygraph-state';
export const STATE_VERSION = 1;

/** Tells replicas that a stop was resumed, and did not just go missing. It is no part of `data`, which stays version 1. */
export const RESUMES_ANNOTATION = 'kygraph.dev/resumes';
export const MAX_RESUMES = 2000;

const VERSION_KEY = 'version';
const LONGEST_KEY = 253;

const TIME = z.pipe(z.transform(asTime), z.number());
const RECORD = z.strictObject({
  id: z.string(),
  stop: z.optional(
    z.object({
      requestedAt: TIME,
      reason: z.string(),
      requestedBy: z.optional(z.unknown()),
      acknowledged: z.optional(z.unknown()),
    }),
  ),
  requeue: z.optional(z.object({ token: z.string().check(z.minLength(1)), requestedAt: TIME })),
});

export interface Requeue {
  /** A replica requeues the loop when this changes. */
  readonly token: string;
  readonly requestedAt: number;
}

export interface LoopRecord {
  readonly id: string;
  readonly stop: Stop | undefined;
  readonly requeue: Requeue | undefined;
}

export type StoredState =
  | { readonly records: ReadonlyMap<string, LoopRecord>; readonly fault?: undefined }
  | {
      readonly records?: undefined;
      readonly fault: { readonly code: 'UNSUPPORTED' | 'INVALID_SPEC'; readonly why: string };
    };

/** A key cannot hold a slash, and no loop ID has an underscore. */
export function keyOf(loopId: string): string {
  const key = loopId.replaceAll('/', '_');
  return key.length <= LONGEST_KEY && /^[\w.-]+$/.test(key) ? key : `sha256_${hash('sha256', loopId)}`;
}

/** Reads a ConfigMap's `data`. One record that cannot be read spoils the whole, since it may be a stop. */
export function decodeState(data: JsonRecord): StoredState {
  const { [VERSION_KEY]: version, ...values } = data;
  if (Object.keys(data).length === 0) return { records: new Map() };
  if (version !== String(STATE_VERSION)) {
    const newer = Number(version) > STATE_VERSION;
    const why = newer
      ? `it has format version ${Number(version)}, and this release knows only ${STATE_VERSION}`
      : 'it has no valid version';
    return { fault: { code: newer ? 'UNSUPPORTED' : 'INVALID_SPEC', why } };
  }
  const records = new Map<string, LoopRecord>();
  for (const [key, text] of Object.entries(values)) {
    const record = decodeRecord(text);
    if (!record || keyOf(record.id) !== key)
      return { fault: { code: 'INVALID_SPEC', why: `its key ${key} is not a loop's record` } };
    records.set(record.id, record);
  }
  return { records };
}

function decodeRecord(text: unknown): LoopRecord | undefined {
  const record = readStored(RECORD, text);
  if (!record) return undefined;
  const { id, stop, requeue } = record;
  return {
    id,
    stop: stop && {
      ...stop,
      loopId: id,
      requestedBy: asText(stop.requestedBy),
      acknowledged: stop.acknowledged === true,
    },
    requeue,
  };
}

export function encodeState(records: Iterable<LoopRecord>): Record<string, string> {
  const data: Record<string, string> = { [VERSION_KEY]: String(STATE_VERSION) };
  for (const { id, stop, requeue } of records) {
    if (!stop && !requeue) continue;
    data[keyOf(id)] = JSON.stringify({
      id,
      stop: stop && {
        requestedAt: new Date(stop.requestedAt).toISOString(),
        requestedBy: stop.requestedBy,
        reason: stop.reason,
        acknowledged: stop.acknowledged,
      },
      requeue: requeue && { token: requeue.token, requestedAt: new Date(requeue.requestedAt).toISOString() },
    });
  }
  return data;
}

/** Oldest first. */
export function decodeResumes(configMap: JsonRecord): string[] {
  return asText(annotationsOf(configMap)[RESUMES_ANNOTATION])?.split(' ') ?? [];
}

export const encodeResumes = (resumes: readonly string[]): string => resumes.slice(-MAX_RESUMES).join(' ');

const digestOf = ({ loopId, requestedAt }: Stop): string =>
  hash('sha256', `${loopId} ${new Date(requestedAt).toISOString()}`).slice(0, 16);

/** Names the stop, and differs from any earlier resume of it. */
export const newResume = (stop: Stop): string => `${digestOf(stop)}.${randomBytes(4).toString('hex')}`;

export function isResumeOf(stop: Stop): (resume: string) => boolean {
  const prefix = `${digestOf(stop)}.`;
  return (resume) => resume.startsWith(prefix);
}
