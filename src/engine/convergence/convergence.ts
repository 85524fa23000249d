import { labelsOf, SERVER_METADATA } from '../../kube/object.js';
import type { ResourceType } from '../../kube/resource-type.js';
import { asArray, asRecord, at, isRecord, isSameData, type JsonRecord } from '../../runtime/json.js';
import { CLONE_SOURCE, GENERATE_PREFIX } from '../plan/ownership.js';
import { isBackgroundManager } from '../policy/authorship.js';
import type { EngineReader } from '../reader.js';
import { compareQuantities } from '../values/quantity.js';
import { without } from '../values/record.js';
import { textOf } from '../values/text.js';
import { ANY_VALUE, builtInDefaults, isBuiltIn } from './built-in-defaults.js';
import { FieldOwners } from './field-owners.js';
import { Schema, schemaOf } from './open-api.js';

/*
 * The API server does not store what it is sent: it fills in defaults, drops empty values and respells quantities, and
 * admission and the control plane add to it. This tells those differences, which no write would remove, from real ones.
 */

const OPEN_MAPS = new Set(['data', 'binaryData', 'labels', 'annotations', 'matchLabels', 'nodeSelector', 'hard']);
const QUANTITY_MAPS = new Set(['hard', 'limits', 'requests', 'max', 'min', 'default', 'defaultRequest', 'capacity']);
/** Flags and counts of built-in types that are not stored when false or zero. */
const DROPPED_WHEN_ZERO =
  /^(host(Network|PID|IPC|Port)|readOnly|stdin(Once)?|tty|paused|(minReady|initialDelay)Seconds|nodePort|publishNotReadyAddresses|globalDefault|unschedulable)$/;

interface Place {
  /** The kind, then each field's name. */
  readonly path: string;
  readonly key: string;
  /** The key of the object that holds this field. */
  readonly parent: string;
  readonly schema: Schema;
  /** A field that is stored and not wanted has to go only if these wrote it. */
  readonly owners: FieldOwners;
  /** What the server puts here if nothing is given. */
  readonly fallback: unknown;
}

interface Subject {
  readonly builtIn: boolean;
  /** The whole wanted object. */
  readonly root: JsonRecord;
}

const isEmpty = (value: unknown): boolean =>
  value === null || value === '' || (typeof value === 'object' && Object.keys(value).length === 0);

function isDropped({ parent, key }: Place, value: unknown, { builtIn }: Subject): boolean {
  if (value === null) return true;
  if (OPEN_MAPS.has(parent) || !(builtIn || parent === 'metadata')) return false;
  if (value === false || value === 0) return DROPPED_WHEN_ZERO.test(key);
  return isEmpty(value) && (!isRecord(value) || OPEN_MAPS.has(key) || QUANTITY_MAPS.has(key));
}

/** What may stay of a stored field that is not wanted, or undefined if nothing may. */
function remainder(stored: unknown, place: Place, subject: Subject): unknown {
  const { owners, fallback, key } = place;
  if (stored === undefined || !owners.isWritten || fallback === ANY_VALUE) return stored;
  // Go writes null for some fields that are not set.
  if (stored === null) return subject.builtIn || place.parent === 'metadata' ? null : undefined;
  if (isRecord(stored) && (isRecord(fallback) || OPEN_MAPS.has(key))) {
    const rest = converge({}, stored, place, subject);
    return isEmpty(rest) && (rest !== stored || fallback === undefined) ? undefined : rest;
  }
  // Without a default, only a list whose items are all someone else's stays.
  if (fallback === undefined && isEmpty(stored)) return undefined;
  return converge(fallback ?? [], stored, place, subject) === stored ? stored : undefined;
}

/** The wanted items must be stored in their order, among none but those that may stay. */
function convergeList(wanted: readonly unknown[], stored: readonly unknown[], place: Place, subject: Subject): unknown {
  const schema = place.schema.items();
  let found = 0;
  for (const value of stored) {
    const item = { ...place, key: '', parent: '', schema, owners: place.owners.item(value), fallback: undefined };
    if (found < wanted.length && converge(wanted[found], value, item, subject) === value) found++;
    else if (item.owners.isWritten) return wanted;
  }
  return found === wanted.length ? stored : wanted;
}

function convergeRecord(wanted: JsonRecord, stored: JsonRecord, place: Place, subject: Subject): JsonRecord {
  const defaults = {
    ...asRecord(place.fallback),
    ...(subject.builtIn && builtInDefaults(place.path, wanted, subject.root)),
  };
  const result = new Map(Object.entries(stored));
  let changed = false;
  for (const key of new Set([...Object.keys(wanted), ...result.keys()])) {
    const old = result.get(key);
    if (at(wanted, key) === old) continue;
    const given = at(wanted, key) ?? null;
    const schema = place.schema.field(key);
    const field = {
      path: `${place.path}.${key}`,
      key,
      parent: place.key,
      schema,
      owners: place.owners.field(key),
      fallback: at(defaults, key) ?? (given === null ? schema.default : undefined),
    };
    const isUnsaid =
      isDropped(field, given, subject) &&
      (given === null || given === '' || (old ?? null) === null || (isEmpty(given) && field.fallback !== undefined));
    const value = isUnsaid ? remainder(old, field, subject) : converge(given, old, field, subject);
    if (value === old) continue;
    changed = true;
    if (value === undefined) result.delete(key);
    else result.set(key, value);
  }
  return changed ? Object.fromEntries(result) : stored;
}

/** `stored` itself if nothing has to change, or else the wanted value with whatever may stay. */
function converge(wanted: unknown, stored: unknown, place: Place, subject: Subject): unknown {
  if (Array.isArray(wanted) && Array.isArray(stored)) return convergeList(wanted, stored, place, subject);
  if (isRecord(wanted) && isRecord(stored)) return convergeRecord(wanted, stored, place, subject);
  return QUANTITY_MAPS.has(place.parent) && compareQuantities(textOf(wanted), stored) === 0 ? stored : wanted;
}

function convergeObject(
  type: ResourceType,
  wanted: JsonRecord,
  stored: JsonRecord,
  { schema, owners }: Pick<Place, 'schema' | 'owners'>,
): JsonRecord {
  const root = { path: type.kind, key: '', parent: '', schema, owners, fallback: undefined };
  return convergeRecord(wanted, stored, root, { builtIn: isBuiltIn(type), root: wanted });
}

/** A Secret's `stringData` is stored as `data`. */
export function asStored(type: ResourceType, object: JsonRecord): JsonRecord {
  if (type.group !== '' || type.kind !== 'Secret' || !isRecord(object.stringData)) return object;
  const encoded = Object.entries(object.stringData).map(
    ([key, value]) => [key, Buffer.from(textOf(value)).toString('base64')] as const,
  );
  return { ...without(object, 'stringData'), data: { ...asRecord(object.data), ...Object.fromEntries(encoded) } };
}

/** Whether writing a mutated copy would leave the stored object as it is. */
export function isSameWhenStored(type: ResourceType, mutated: JsonRecord, stored: JsonRecord): boolean {
  const everything = { schema: Schema.UNKNOWN, owners: FieldOwners.ALL };
  return convergeObject(type, asStored(type, mutated), stored, everything) === stored;
}

/** The output with those parts of the stored object that are not the rule's to say. */
function withStoredParts(output: JsonRecord, stored: JsonRecord, rule: FieldOwners): JsonRecord {
  const [metadata, old] = [asRecord(output.metadata), asRecord(stored.metadata)];
  const asked = asArray(metadata.finalizers);
  const finalizers = rule.field('metadata').field('finalizers');
  // Taking a controller's finalizer away would let the object go before that controller has cleaned up.
  const held = asArray(old.finalizers).filter((name) => asked.includes(name) || !finalizers.item(name).isWritten);
  const isSource = at(labelsOf(stored), CLONE_SOURCE) !== undefined;
  return {
    ...output,
    status: stored.status,
    metadata: {
      ...metadata,
      ...Object.fromEntries(SERVER_METADATA.map((key) => [key, old[key]])),
      labels: { ...labelsOf(output), ...(isSource && { [CLONE_SOURCE]: '' }) },
      finalizers: [...new Set([...held, ...asked])],
    },
  };
}

function hasSameFields(a: JsonRecord, b: JsonRecord, except: readonly string[]): boolean {
  for (const key in b) if (!Object.hasOwn(a, key) && !except.includes(key)) return false;
  for (const key in a) if (!except.includes(key) && !isSameData(a[key], at(b, key))) return false;
  return true;
}

/** The usual case, which needs no defaults and no owners to decide. */
const isStoredVerbatim = (output: JsonRecord, stored: JsonRecord): boolean =>
  hasSameFields(output, stored, ['metadata', 'status']) &&
  hasSameFields(asRecord(output.metadata), asRecord(stored.metadata), SERVER_METADATA);

const isRulesApply = (entry: JsonRecord): boolean =>
  entry.operation === 'Apply' &&
  at(entry, 'fieldsV1', 'f:metadata', 'f:labels', `f:${GENERATE_PREFIX}policy-name`) !== undefined;

/**
 * The stored object brought in line with a policy's output, or undefined if it is in line already. As in Kyverno, an
 * apply removes only what the rule applied before, and an update also undoes what others added.
 */
export async function convergeOutput(
  reader: EngineReader,
  type: ResourceType,
  output: JsonRecord,
  stored: JsonRecord,
  serverSideApply: boolean,
): Promise<JsonRecord | undefined> {
  if (isStoredVerbatim(output, stored)) return undefined;
  const schema = isBuiltIn(type) ? Schema.UNKNOWN : await schemaOf(reader, type);
  const rule = FieldOwners.of(stored, serverSideApply ? isRulesApply : isBackgroundManager);
  const isTracked = asArray(at(stored, 'metadata', 'managedFields')).length > 0;
  const anyone = isTracked ? FieldOwners.of(stored, () => true) : FieldOwners.ALL;
  const wanted = withStoredParts(asStored(type, output), stored, rule);
  const result = convergeObject(type, wanted, stored, { schema, owners: serverSideApply ? rule : anyone });
  return result === stored ? undefined : result;
}
