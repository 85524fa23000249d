import type { ResourceType } from '../../../kube/resource-type.js';
import { asRecords, asStrings, asText, at, type JsonRecord } from '../../../runtime/json.js';
import { isBuiltIn } from '../../convergence/built-in-defaults.js';
import { BUILT_IN_SCHEMAS } from '../../convergence/built-in-types.generated.js';
import { Schema } from '../../convergence/open-api.js';
import { textOf } from '../../values/text.js';
import { type Field, type FieldType, fieldTypeOf, type Kind, WORD } from './field-type.js';

/* The types of objects: their schemas, and what Kubernetes' validation adds to those. */

const NAMES =
  /\.metadata\.(name|generateName|namespace|uid|labels\..*)$|\.(serviceAccountName|priorityClassName|runtimeClassName|nodeName)$|([cC]ontainers|volumes|volumeMounts)\[\]\.name$/;
const FILLED = /([cC]ontainers\[\]\.(name|image)|volumes\[\]\.name)$/;
/** RBAC objects may be called anything. */
const FREE_NAMES = /^rbac\.authorization\.k8s\.io:\.metadata\.(name|generateName)$/;
/** Go writes these as null when they are empty. */
const NULLABLE =
  /^rbac\.authorization\.k8s\.io:\.rules$|^discovery\.k8s\.io:\.(endpoints|ports)$|\.projected\.sources$|\.last\w+Time$/;

const KINDS: Readonly<Record<string, Kind>> = { 'int-or-string': 'scalar' };

/** Validation asks for more than the schemas of built-in types say. */
const isDemanded = (path: string): boolean =>
  /^(apps|batch):(\.spec|\.template|\.jobTemplate)+$|^pod:\.spec$|:\.metadata$|[cC]ontainers\[\]\.image$/.test(path);

function typeAt(schema: Schema, path: string): FieldType {
  const kind = KINDS[schema.type ?? ''] ?? ((schema.type ?? 'unknown') as Kind);
  const mergeKey = asText(schema.extension('patch-merge-key'));
  const isMerged = asText(schema.extension('patch-strategy'))?.includes('merge') === true;
  const isWord = schema.choices.length > 0 && schema.choices.every((choice) => /^[A-Za-z]\w+$/.test(textOf(choice)));
  return {
    kind,
    isName: isWord || (NAMES.test(path) && !FREE_NAMES.test(path)),
    isWord,
    isFilled: FILLED.test(path) || (kind === 'object' && schema.required.length > 0),
    mergeKeys: isMerged
      ? [...new Set(mergeKey ? [mergeKey, ...asStrings(schema.extension('list-map-keys'))] : [])]
      : undefined,
    granular:
      kind !== 'object' || schema.extension('map-type') === 'atomic' ? undefined : schema.isMap ? 'map' : 'struct',
    item: () => typeAt(schema.items(), `${path}[]`),
    field(key) {
      const [inner, innerPath] = [schema.field(key ?? ''), `${path}.${key ?? '*'}`];
      // A field that this type lacks may be another type's, among those that a rule matches.
      const isForeign =
        key !== undefined &&
        schema.fieldNames.length > 0 &&
        inner.type === undefined &&
        !schema.fieldNames.includes(key);
      return {
        type: isForeign ? { kind: 'null' } : typeAt(inner, innerPath),
        isRequired: schema.required.includes(key) || (!isForeign && isDemanded(innerPath)),
        isNullable: inner.isNullable || NULLABLE.test(innerPath),
      };
    },
  };
}

const builtIn = (name: string): Schema => new Schema(BUILT_IN_SCHEMAS, { $ref: name });

export function builtInSchemaOf(
  { group, kind }: Pick<ResourceType, 'group' | 'kind'>,
  version: string,
): Schema | undefined {
  const describes = (each: JsonRecord): boolean =>
    each.group === group && each.kind === kind && (version === '*' || each.version === version);
  const found = Object.values(BUILT_IN_SCHEMAS).filter((schema) =>
    asRecords(at(schema, 'x-kubernetes-group-version-kind')).some(describes),
  );
  return found.length > 0 ? new Schema(BUILT_IN_SCHEMAS, found.at(-1)) : undefined;
}

/** `certain` are the fields of its metadata that it always has where the rule sees it. */
export function objectType(group: string, kind: string, schema: Schema, certain: readonly string[]): FieldType {
  const prefix = group === '' && kind === 'Pod' ? 'pod:' : `${group}:`;
  const [body, metadata] = [typeAt(schema, prefix), typeAt(builtIn('meta.v1.ObjectMeta'), `${prefix}.metadata`)];
  const field = (key: string | undefined): Field => {
    const found = fieldTypeOf(metadata, key);
    return certain.includes(key ?? '') ? { type: { ...found.type, isFilled: true }, isRequired: true } : found;
  };
  return {
    kind: 'object',
    isFilled: true,
    granular: isBuiltIn({ group }) ? body.granular : undefined,
    field(key) {
      if (key === 'metadata') return { type: { ...metadata, field }, isRequired: true };
      if (key === 'kind' || key === 'apiVersion') return { type: WORD, isRequired: true };
      const found = fieldTypeOf(body, key);
      return key === 'spec' && isBuiltIn({ group }) && found.type.kind === 'object' && !/^(Namespace|Node)$/.test(kind)
        ? { ...found, isRequired: true }
        : found;
    },
  };
}

/** A Pod, or a controller's template for one. */
export function podType(): FieldType {
  const pod = typeAt(builtIn('core.v1.Pod'), 'pod:');
  return { ...pod, field: (key) => ({ ...fieldTypeOf(pod, key), isRequired: key === 'spec' }) };
}
