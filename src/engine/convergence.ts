import { asRecord, asRecords, at, hasFields, isRecord, type JsonRecord } from '../kube/json.js';
import type { ResourceType } from '../kube/resource-type.js';
import { Schema, schemaOf } from './open-api.js';
import { CLONE_SOURCE, GENERATE_PREFIX } from './ownership.js';
import type { EngineReader } from './reader.js';
import { compareQuantities } from './values/quantity.js';
import { textAt, without, withValueAt } from './values/record.js';
import { textOf } from './values/text.js';

/*
 * The API server does not store what it is sent: it fills in defaults, drops empty values and respells quantities.
 * This tells those differences, which no write would remove, from real ones.
 */

const OPEN_MAPS = new Set(['data', 'binaryData', 'labels', 'annotations', 'matchLabels', 'nodeSelector', 'hard']);
const QUANTITY_MAPS = new Set(['hard', 'limits', 'requests', 'max', 'min', 'default', 'defaultRequest', 'capacity']);
/** Flags and counts of built-in types that are not stored when false or zero. */
const DROPPED_WHEN_ZERO =
  /^(host(Network|PID|IPC|Port)|readOnly|stdin(Once)?|tty|paused|(minReady|initialDelay)Seconds|nodePort|publishNotReadyAddresses|globalDefault|unschedulable)$/;
/** The built-in kinds that get few defaults, and those defaults. Any other extra field of theirs is drift. */
const ALL_DEFAULTS = new Map([
  ['ConfigMap', []],
  ['Secret', ['type']],
  ['NetworkPolicy', ['policyTypes', 'protocol']],
  ['ResourceQuota', []],
  ['PodDisruptionBudget', []],
  ['Ingress', ['ingressClassName']],
  ['Role', []],
  ['ClusterRole', []],
  ['RoleBinding', ['apiGroup']],
  ['ClusterRoleBinding', ['apiGroup']],
]);

interface Place {
  readonly key: string;
  readonly schema: Schema;
  /** What the field managers that matter own here, in the form of `fieldsV1`. */
  readonly owned: readonly unknown[];
}

interface Rules {
  readonly builtIn: boolean;
  /** Whether a field that is stored, and not wanted, has to go. */
  isDrift(parent: Place, field: Place): boolean;
}

const isBuiltIn = ({ group }: ResourceType): boolean =>
  !group.includes('.') || (group.endsWith('.k8s.io') && !/^(gateway|snapshot|autoscaling)\./.test(group));

const isEmpty = (value: unknown): boolean =>
  value === null || value === '' || (typeof value === 'object' && Object.keys(value).length === 0);

function enter({ schema, owned }: Place, key: string): Place {
  return { key, schema: schema.field(key), owned: owned.map((fields) => at(fields, `f:${key}`)).filter(Boolean) };
}

function isDropped(parent: Place, key: string, value: unknown, { builtIn }: Rules): boolean {
  if (value === null) return true;
  if (OPEN_MAPS.has(parent.key) || !(builtIn || parent.key === 'metadata')) return false;
  if (value === false || value === 0) return DROPPED_WHEN_ZERO.test(key);
  return isEmpty(value) && (!isRecord(value) || OPEN_MAPS.has(key) || QUANTITY_MAPS.has(key));
}

/** `stored` itself if nothing has to change, or else the wanted value with whatever the server added kept. */
function converge(wanted: unknown, stored: unknown, place: Place, rules: Rules): unknown {
  if (Array.isArray(wanted) && Array.isArray(stored)) {
    const item = { key: '', schema: place.schema.items(), owned: [] };
    const same =
      wanted.length === stored.length &&
      wanted.every((value, i) => converge(value, stored[i], item, rules) === stored[i]);
    return same ? stored : wanted;
  }
  if (!isRecord(wanted) || !isRecord(stored)) return wanted;
  const result = new Map(Object.entries(stored));
  let changed = false;
  for (const key of new Set([...Object.keys(wanted), ...result.keys()])) {
    const field = enter(place, key);
    const old = result.get(key);
    let value: unknown = at(wanted, key) ?? (OPEN_MAPS.has(key) && hasFields(old) ? {} : null);
    if (value === null || (value === '' && isDropped(place, key, value, rules))) {
      value = old !== undefined && !isEmpty(old) && rules.isDrift(place, field) ? undefined : old;
    } else if ((old ?? null) === null && isDropped(place, key, value, rules)) value = old;
    else if (QUANTITY_MAPS.has(place.key) && compareQuantities(textOf(value), old) === 0) value = old;
    else value = converge(value, old, field, rules);
    if (value === old) continue;
    changed = true;
    if (value === undefined) result.delete(key);
    else result.set(key, value);
  }
  return changed ? Object.fromEntries(result) : stored;
}

/** A Secret's `stringData` is stored as `data`. */
function asStored(type: ResourceType, object: JsonRecord): JsonRecord {
  if (type.group !== '' || type.kind !== 'Secret' || !isRecord(object.stringData)) return object;
  const encoded = Object.entries(object.stringData).map(
    ([key, value]) => [key, Buffer.from(textOf(value)).toString('base64')] as const,
  );
  return { ...without(object, 'stringData'), data: { ...asRecord(object.data), ...Object.fromEntries(encoded) } };
}

/** Whether writing a mutated copy would leave the stored object as it is. */
export function isSameWhenStored(type: ResourceType, mutated: JsonRecord, stored: JsonRecord): boolean {
  const root = { key: '', schema: Schema.UNKNOWN, owned: [] };
  const emptied = (a: unknown, b: unknown): boolean =>
    isRecord(a) && isRecord(b) && Object.keys(b).some((key) => !Object.hasOwn(a, key) || emptied(a[key], b[key]));
  const wanted = asStored(type, mutated);
  // Removing an empty field is a change too.
  return (
    !emptied(wanted, stored) &&
    converge(wanted, stored, root, { builtIn: isBuiltIn(type), isDrift: () => true }) === stored
  );
}

const isClusterMaintained = (key: string): boolean =>
  key === CLONE_SOURCE ||
  key === 'controller-uid' ||
  key === 'job-name' ||
  (/(^|\.)(kubernetes|k8s)\.io\//.test(key) && !key.startsWith('app.'));

/** The stored object brought in line with a policy's output, or undefined if it is in line already. */
export async function convergeOutput(
  reader: EngineReader,
  type: ResourceType,
  wanted: JsonRecord,
  stored: JsonRecord,
  serverSideApply: boolean,
): Promise<JsonRecord | undefined> {
  const builtIn = isBuiltIn(type);
  const schema = builtIn || serverSideApply ? Schema.UNKNOWN : await schemaOf(reader, type);
  const defaults: string[] | undefined = builtIn && !stored.aggregationRule ? ALL_DEFAULTS.get(type.kind) : undefined;
  const isOurs = (entry: JsonRecord): boolean =>
    at(entry, 'fieldsV1', 'f:metadata', 'f:labels', `f:${GENERATE_PREFIX}policy-name`) !== undefined;
  // An apply removes only what it set before. An update undoes what others added, except the control plane.
  const managers = asRecords(at(stored, 'metadata', 'managedFields')).filter((entry) =>
    serverSideApply
      ? isOurs(entry) && entry.operation === 'Apply'
      : !isOurs(entry) && !entry.subresource && !textAt(entry, 'manager').startsWith('kube-'),
  );
  const isDrift = (parent: Place, field: Place): boolean => {
    if (parent.key === 'metadata' || (parent === root && field.key === 'status')) return false;
    if (serverSideApply) return field.owned.length > 0;
    if (OPEN_MAPS.has(parent.key)) return !isClusterMaintained(field.key);
    if (defaults) return !defaults.includes(field.key);
    return schema.isKnown ? field.schema.default === undefined : field.owned.length > 0;
  };
  const root: Place = { key: '', schema, owned: managers.map((entry) => entry.fieldsV1) };
  // Controllers add finalizers of their own.
  const finalizers = [wanted, stored].flatMap((object) => at(object, 'metadata', 'finalizers') ?? []);
  const held = at(stored, 'metadata', 'finalizers') ?? [];
  const target = withValueAt(
    asStored(type, wanted),
    ['metadata', 'finalizers'],
    [...new Set([held, finalizers].flat())],
  );
  const result = converge(target, stored, root, { builtIn, isDrift });
  return result === stored ? undefined : asRecord(result);
}
