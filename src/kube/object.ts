import { asRecord, asText, at, type JsonRecord } from '../runtime/json.js';

/** What names an object. `namespace` is empty for a cluster-scoped one. */
export interface Identity {
  readonly namespace: string;
  readonly name: string;
  readonly uid: string;
}

export function identityOf(object: JsonRecord): Identity {
  const metadata = asRecord(object.metadata);
  const namespace = asText(metadata.namespace) ?? '';
  const name = asText(metadata.name) ?? '';
  // Some aggregated APIs give no uid.
  return { namespace, name, uid: asText(metadata.uid) ?? `${namespace}/${name}` };
}

export function resourceVersionOf(object: unknown): string | undefined {
  return asText(at(object, 'metadata', 'resourceVersion'));
}

export const isCountedVersion = (version: string): boolean => /^\d+$/.test(version);

/** Resource versions count the writes to one etcd. Any that is not a number is neither later nor earlier. */
export function isLaterVersion(version: string, than: string): boolean {
  if (!isCountedVersion(version) || !isCountedVersion(than)) return false;
  return version.length === than.length ? version > than : version.length > than.length;
}

export function labelsOf(object: JsonRecord): JsonRecord {
  return asRecord(at(object, 'metadata', 'labels'));
}

export function annotationsOf(object: JsonRecord): JsonRecord {
  return asRecord(at(object, 'metadata', 'annotations'));
}

/** `namespace/name`, or `name` for a cluster-scoped object. */
export function qualifiedName({ namespace, name }: Pick<Identity, 'namespace' | 'name'>): string {
  return namespace ? `${namespace}/${name}` : name;
}

export function isNamespaceName(text: string): boolean {
  return /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/.test(text);
}

/** What the API server fills in, and a copy of an object leaves out. */
export const SERVER_METADATA: readonly string[] = [
  'uid',
  'resourceVersion',
  'generation',
  'creationTimestamp',
  'deletionTimestamp',
  'deletionGracePeriodSeconds',
  'managedFields',
  'selfLink',
];
