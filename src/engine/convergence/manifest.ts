import { resourceName, type ResourceType } from '../../kube/resource-type.js';
import { asRecord, asText, at, isRecord, type JsonRecord } from '../../runtime/json.js';
import { without, withValueAt } from '../values/record.js';

/** Where built-in workloads keep the metadata of the objects that they make. */
const TEMPLATES = [
  ['spec', 'template'],
  ['spec', 'jobTemplate'],
  ['spec', 'jobTemplate', 'spec', 'template'],
];

/** The API server reads a label or an annotation that has no value as the empty string. */
function withEmptyValues(type: ResourceType, manifest: JsonRecord): JsonRecord {
  let result = manifest;
  for (const holder of [[], ...(['', 'apps', 'batch'].includes(type.group) ? TEMPLATES : [])]) {
    for (const field of ['labels', 'annotations']) {
      const path = [...holder, 'metadata', field];
      const map = at(manifest, ...path);
      if (!isRecord(map)) continue;
      const entries = Object.entries(map).map(([key, value]) => [key, value ?? ''] as const);
      result = withValueAt(result, path, Object.fromEntries(entries));
    }
  }
  return result;
}

/** What the API server would refuse in the metadata that matching relies on. */
export function metadataFault(manifest: JsonRecord): string | undefined {
  if (!isRecord(manifest.metadata ?? {})) return "The manifest's metadata must be an object.";
  const metadata = asRecord(manifest.metadata);
  const notText = ['name', 'generateName', 'namespace'].find((field) => typeof (metadata[field] ?? '') !== 'string');
  if (notText) return `The manifest's metadata.${notText} must be a string.`;
  const notMap = ['labels', 'annotations'].find((field) => {
    const map = metadata[field] ?? {};
    return !isRecord(map) || Object.values(map).some((value) => typeof (value ?? '') !== 'string');
  });
  return notMap && `The manifest's metadata.${notMap} must map names to strings. Quote any number or boolean.`;
}

/** Puts a manifest in a namespace, if its type has them, as the API server would. */
export function placedManifest(type: ResourceType, manifest: JsonRecord, namespace: string): JsonRecord {
  const object = withEmptyValues(type, manifest);
  const metadata = asRecord(object.metadata);
  const isNamespace = resourceName(type) === 'namespaces' && asText(metadata.name);
  const placed = {
    ...without(metadata, 'namespace'),
    ...(type.namespaced ? { namespace } : {}),
    ...(isNamespace ? { labels: { ...asRecord(metadata.labels), 'kubernetes.io/metadata.name': metadata.name } } : {}),
  };
  return { ...object, metadata: placed };
}
