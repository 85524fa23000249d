import * as z from 'zod/mini';
import { REMOVALS, REQUEST_TYPES } from '../../../engine/policy/background-rule.js';
import { hexDigest } from '../../../engine/values/text.js';
import type { JsonRecord } from '../../../runtime/json.js';
import { readStored } from '../../../runtime/stored-json.js';

export const PROGRESS_VERSION = 1;
export const PROGRESS_LABELS = { 'app.kubernetes.io/name': 'kygraph', 'app.kubernetes.io/component': 'triggers' };

/** What is known of a rule, and has to outlast it. The first three fields are its `RuleRef`. */
const HEADER = z.object({
  requestType: z.enum(REQUEST_TYPES),
  policyKey: z.string(),
  rule: z.string(),
  policyUid: z.string(),
  generation: z.number(),
  /** The policy's resource version at that generation. */
  policyVersion: z.string(),
  /** What happened up to here is not this rule's business, or has been dealt with. */
  since: z.object({ time: z.number(), version: z.string() }),
  removal: z.enum(REMOVALS),
  /** As `apiVersion/Kind`. */
  outputTypes: z.array(z.string()),
  /** The last generation for which all targets were mutated. */
  swept: z.optional(z.number()),
  /** The resource version of the background controller's Lease when kygraph last took the rule over from it. */
  takenOver: z.optional(z.string()),
  /** See `specDigestOf`. */
  spec: z.optional(z.string()),
});

/** A trigger that a rule has dealt with. */
const ENTRY = z.object({
  /** As `apiVersion/Kind`. */
  type: z.string(),
  namespace: z.string(),
  name: z.string(),
  /** The last resource version dealt with, and its `Snapshot.digest`. */
  version: z.string(),
  digest: z.optional(z.string()),
  /** Of the policy. */
  generation: z.number(),
  /** The rule applies to the object as it stands, and not only to something that happened to it. */
  stands: z.optional(z.literal(true)),
  /** A digest of the names of the output that was asked for. */
  outputs: z.optional(z.string()),
  /** Someone else's object stood in the output's place, and must not be taken over. */
  spares: z.optional(z.literal(true)),
  /** Its last request was given up on. */
  failed: z.optional(z.literal(true)),
  /** Labels and annotations, for a rule that acts on a deletion which nobody may be there to see. */
  metadata: z.optional(z.record(z.string(), z.unknown())),
});
const ENTRIES = z.record(z.string(), ENTRY);

export type Header = Readonly<z.infer<typeof HEADER>>;
export type Entry = Readonly<z.infer<typeof ENTRY>>;

/** One ConfigMap's worth of a rule's progress. */
export interface Page {
  readonly index: number;
  /** Every page has it, and the first page's counts. */
  readonly header: Header;
  readonly entries: ReadonlyMap<string, Entry>;
}

/** The message completes "kygraph cannot read this ConfigMap: …". */
export class ProgressFormatError extends Error {
  constructor(
    message: string,
    readonly isNewer = false,
  ) {
    super(message);
  }
}

export function progressId({
  policyUid,
  requestType,
  rule,
}: Pick<Header, 'policyUid' | 'requestType' | 'rule'>): string {
  return hexDigest('sha256', `${policyUid} ${requestType} ${rule}`).slice(0, 20);
}

export const pageName = (header: Header, index: number): string => `kygraph-triggers-${progressId(header)}-${index}`;

export function encodePage({ index, header, entries }: Page): Record<string, string> {
  return {
    version: String(PROGRESS_VERSION),
    page: String(index),
    rule: JSON.stringify(header),
    triggers: JSON.stringify(Object.fromEntries(entries)),
  };
}

/** Undefined if the text is not the value of an `ENTRY_ANNOTATION`. */
export function decodeEntry(text: unknown): Entry | null | undefined {
  return readStored(z.nullable(ENTRY), text);
}

/** Reads a ConfigMap's `data`. Throws `ProgressFormatError`. */
export function decodePage(data: JsonRecord): Page {
  const version = Number(data.version);
  if (version > PROGRESS_VERSION)
    throw new ProgressFormatError(
      `it has format version ${version}, and this release knows only ${PROGRESS_VERSION}`,
      true,
    );
  if (version !== PROGRESS_VERSION) throw new ProgressFormatError('it has no valid version');
  const [header, triggers] = [readStored(HEADER, data.rule), readStored(ENTRIES, data.triggers)];
  if (!/^\d{1,6}$/.test(String(data.page))) throw new ProgressFormatError('its key page is not a number');
  if (!header) throw new ProgressFormatError('its key rule does not describe a rule');
  if (!triggers) throw new ProgressFormatError('its key triggers does not list triggers');
  return { index: Number(data.page), header, entries: new Map(Object.entries(triggers)) };
}
