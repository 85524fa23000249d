import type { Moment } from '../../../engine/policy/authorship.js';
import { type Removal, REMOVALS, REQUEST_TYPES, type RuleRef } from '../../../engine/policy/background-rule.js';
import { hexDigest } from '../../../engine/values/text.js';
import { writeJson } from '../../../formats/json-text.js';
import { asRecord, asStrings, isRecord, type JsonRecord } from '../../../runtime/json.js';

export const PROGRESS_VERSION = 1;
export const PROGRESS_LABELS = { 'app.kubernetes.io/name': 'kygraph', 'app.kubernetes.io/component': 'triggers' };

/** What is known of a rule, and has to outlast it. */
export interface Header extends RuleRef {
  readonly policyUid: string;
  readonly generation: number;
  /** The policy's resource version at that generation. */
  readonly policyVersion: string;
  /** What happened up to here is not this rule's business, or has been dealt with. */
  readonly since: Moment;
  readonly removal: Removal;
  /** As `apiVersion/Kind`. */
  readonly outputTypes: readonly string[];
  /** The last generation for which all targets were mutated. */
  readonly swept?: number | undefined;
  /** The resource version of the background controller's Lease when kygraph last took the rule over from it. */
  readonly takenOver?: string | undefined;
  /** See `specDigest`. */
  readonly spec?: string | undefined;
}

/** A trigger that a rule has dealt with. */
export interface Entry {
  /** As `apiVersion/Kind`. */
  readonly type: string;
  readonly namespace: string;
  readonly name: string;
  /** The last resource version dealt with, and its `Snapshot.digest`. */
  readonly version: string;
  readonly digest?: string | undefined;
  /** Of the policy. */
  readonly generation: number;
  /** A digest of the names of the output that was asked for. */
  readonly outputs?: string | undefined;
  /** The rule applies to the object as it stands, and not only to something that happened to it. */
  readonly stands?: true | undefined;
  /** Someone else's object stood in the output's place, and must not be taken over. */
  readonly spares?: true | undefined;
  /** Its last request was given up on. */
  readonly failed?: true | undefined;
  /** Labels and annotations, for a rule that acts on a deletion which nobody may be there to see. */
  readonly metadata?: JsonRecord | undefined;
}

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

/** Tells a policy that was deleted and made again as it was from another of the same name. */
export const specDigest = (policy: JsonRecord): string => hexDigest('sha256', writeJson(policy.spec)).slice(0, 12);

export const pageName = (header: Header, index: number): string => `kygraph-triggers-${progressId(header)}-${index}`;

export function encodePage({ index, header, entries }: Page): Record<string, string> {
  return {
    version: String(PROGRESS_VERSION),
    page: String(index),
    rule: JSON.stringify(header),
    triggers: JSON.stringify(Object.fromEntries(entries)),
  };
}

const has = (record: JsonRecord, type: 'string' | 'number', ...keys: string[]): boolean =>
  keys.every((key) => typeof record[key] === type);

function isHeader(value: unknown): value is Header {
  const header = asRecord(value);
  return (
    has(header, 'string', 'policyKey', 'rule', 'policyUid', 'policyVersion') &&
    has(header, 'number', 'generation') &&
    has(asRecord(header.since), 'number', 'time') &&
    has(asRecord(header.since), 'string', 'version') &&
    REQUEST_TYPES.some((type) => type === header.requestType) &&
    REMOVALS.some((removal) => removal === header.removal) &&
    Array.isArray(header.outputTypes) &&
    asStrings(header.outputTypes).length === header.outputTypes.length
  );
}

function isEntry(value: unknown): value is Entry {
  const entry = asRecord(value);
  return has(entry, 'string', 'type', 'namespace', 'name', 'version') && has(entry, 'number', 'generation');
}

function parse(text: unknown): unknown {
  try {
    return JSON.parse(String(text));
  } catch {
    return undefined;
  }
}

/** On a request: its trigger's entry as JSON, or `null` for none. A crash may have kept it from reaching its page. */
export const ENTRY_ANNOTATION = 'kygraph.dev/trigger-progress';

/** Undefined if the text is not such an annotation's. */
export function decodeEntry(text: unknown): Entry | null | undefined {
  const value = parse(text);
  return value === null || isEntry(value) ? value : undefined;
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
  const [header, triggers] = [parse(data.rule), parse(data.triggers)];
  if (!/^\d{1,6}$/.test(String(data.page))) throw new ProgressFormatError('its key page is not a number');
  if (!isHeader(header)) throw new ProgressFormatError('its key rule does not describe a rule');
  const listed = Object.entries(asRecord(triggers));
  const entries = listed.filter((pair): pair is [string, Entry] => isEntry(pair[1]));
  if (!isRecord(triggers) || entries.length < listed.length)
    throw new ProgressFormatError('its key triggers does not list triggers');
  return { index: Number(data.page), header, entries: new Map(entries) };
}
