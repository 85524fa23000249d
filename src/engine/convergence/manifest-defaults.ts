import { labelsOf } from '../../kube/object.js';
import type { ResourceType } from '../../kube/resource-type.js';
import { asRecord, asRecords, at, hasFields, isRecord, type JsonRecord } from '../../runtime/json.js';
import type { Path } from '../reads.js';
import { without, withValueAt } from '../values/record.js';
import { textOf } from '../values/text.js';
import { ANY_VALUE, builtInDefaults, isBuiltIn } from './built-in-defaults.js';
import type { Schema } from './open-api.js';

/** A manifest as admission would be given it, as far as that can be told without sending it. */
export interface DefaultedManifest {
  readonly object: JsonRecord;
  /** The fields that the API server may yet set or add to. A list's items have the list's path. */
  readonly unsetFields: readonly Path[];
}

function fillBuiltIn(given: unknown, fallback: unknown, path: string, root: JsonRecord): unknown {
  // Go cannot tell an empty string from none.
  const value = (given === '' ? undefined : given) ?? fallback ?? given;
  if (Array.isArray(value)) return value.map((item) => fillBuiltIn(item, undefined, path, root));
  if (!isRecord(value)) return value === ANY_VALUE ? undefined : value;
  const inherited = path.endsWith('.selector') ? {} : asRecord(fallback);
  const own = builtInDefaults(path, value, root);
  // Not every kind has a spec.
  const defaults = { ...inherited, ...(value === root ? without(own, 'spec') : own) };
  const fields = [...new Set([...Object.keys(value), ...Object.keys(defaults)])].map(
    (key) => [key, fillBuiltIn(at(value, key), at(defaults, key), `${path}.${key}`, root)] as const,
  );
  return Object.fromEntries(fields.filter(([, field]) => field !== undefined));
}

/** What the API server derives from one field for another. */
function withDerived({ kind }: ResourceType, object: JsonRecord): JsonRecord {
  if (kind === 'Secret' && isRecord(object.stringData)) {
    const encoded = Object.entries(object.stringData).map(([key, text]) => [
      key,
      Buffer.from(textOf(text)).toString('base64'),
    ]);
    return {
      ...without(object, 'stringData'),
      data: { ...asRecord(object.data), ...Object.fromEntries(encoded) } as JsonRecord,
    };
  }
  const inherited = labelsOf(asRecord(at(object, 'spec', 'template')));
  return ['Job', 'ReplicationController'].includes(kind) && hasFields(inherited) && !hasFields(labelsOf(object))
    ? withValueAt(object, ['metadata', 'labels'], inherited)
    : object;
}

function fillCustom(given: unknown, schema: Schema): unknown {
  const value = given ?? (given === null && schema.isNullable ? null : (schema.default ?? given));
  if (Array.isArray(value)) return value.map((item) => fillCustom(item, schema.items()));
  if (!isRecord(value) || !schema.isKnown) return value;
  const fields = [...new Set([...Object.keys(value), ...schema.fieldNames])].map(
    (key) => [key, fillCustom(at(value, key), schema.field(key))] as const,
  );
  return Object.fromEntries(fields.filter(([, field]) => field !== undefined));
}

const inContainers = (...fields: string[]): string[] =>
  ['containers', 'initContainers'].flatMap((list) => fields.map((field) => `spec.${list}.${field}`));
const JOB_LABELS = ['controller-uid', 'job-name'].flatMap((name) => [name, `batch.kubernetes.io/${name}`]);

/** By kind: what is allocated, or taken from the cluster's own defaults, unless the manifest has it. */
const SET_IF_ABSENT: Readonly<Record<string, readonly string[]>> = {
  Pod: [
    ...['serviceAccountName', 'serviceAccount', 'imagePullSecrets'].map((field) => `spec.${field}`),
    ...['priority', 'priorityClassName', 'preemptionPolicy'].map((field) => `spec.${field}`),
    ...inContainers(...['limits', 'requests'].flatMap((list) => [`resources.${list}.cpu`, `resources.${list}.memory`])),
  ],
  Service: ['clusterIP', 'clusterIPs', 'ipFamilies', 'ipFamilyPolicy', 'ports.nodePort', 'healthCheckNodePort'].map(
    (field) => `spec.${field}`,
  ),
  PersistentVolumeClaim: ['spec.storageClassName', 'spec.dataSource', 'spec.dataSourceRef', 'metadata.finalizers'],
  PersistentVolume: ['metadata.finalizers'],
  Ingress: ['spec.ingressClassName'],
  Job: ['spec.selector'],
  Namespace: ['spec.finalizers'],
  Node: ['spec.taints'],
  CertificateSigningRequest: ['spec.username', 'spec.uid', 'spec.groups', 'spec.extra'],
};
const METADATA = ['name', 'uid', 'creationTimestamp', 'generation', 'resourceVersion', 'managedFields'];

function isAbsent(value: unknown, path: Path): boolean {
  const [key, ...rest] = path;
  if (Array.isArray(value) && key !== undefined) return value.some((item) => isAbsent(item, path));
  if (key === undefined) return (value ?? '') === '';
  const isEmptyList = key === 'initContainers' && asRecords(at(value, key)).length === 0;
  return !isEmptyList && isAbsent(at(value, key), rest);
}

/** The lists and maps that admission plugins add to, whatever they hold. */
function addedTo({ kind }: ResourceType, object: JsonRecord): Path[] {
  if (kind === 'Job')
    return [['metadata'], ['spec', 'template', 'metadata']].flatMap((holder) =>
      JOB_LABELS.map((label) => [...holder, 'labels', label]),
    );
  if (kind !== 'Pod') return [];
  const { automountServiceAccountToken, runtimeClassName } = asRecord(object.spec);
  return [
    'spec.tolerations',
    ...(automountServiceAccountToken === false ? [] : ['spec.volumes', ...inContainers('volumeMounts')]),
    ...(runtimeClassName ? ['spec.overhead', 'spec.nodeSelector'] : []),
  ].map((path) => path.split('.'));
}

/** `schema` is needed only for a type that is not built in. Without it, any of its fields may have a default. */
export function withDefaults(type: ResourceType, manifest: JsonRecord, schema: Schema): DefaultedManifest {
  const builtIn = isBuiltIn(type);
  const given = builtIn ? withDerived(type, manifest) : manifest;
  const object = builtIn
    ? asRecord(fillBuiltIn(given, undefined, type.kind, given))
    : { ...asRecord(fillCustom(without(given, 'metadata'), schema)), metadata: given.metadata };
  const optional = [...METADATA.map((field) => `metadata.${field}`), ...((builtIn && SET_IF_ABSENT[type.kind]) || [])];
  const unsetFields = [
    ...optional.map((path) => path.split('.')).filter((path) => isAbsent(object, path)),
    ...(type.subresources.includes('status') ? [['status']] : []),
    ...(builtIn ? addedTo(type, object) : schema.isKnown ? [] : [['spec']]),
  ];
  return { object, unsetFields };
}
