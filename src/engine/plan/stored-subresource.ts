import { identityOf, resourceVersionOf } from '../../kube/object.js';
import type { ResourceType } from '../../kube/resource-type.js';
import { asRecord, asRecords, at, isSameData, type JsonRecord } from '../../runtime/json.js';
import { textAt, without } from '../values/record.js';

/* A write to some subresources is stored in the parent object, so a watch of the parent sees it. */

const STORED = ['status', 'ephemeralcontainers', 'resize', 'approval', 'finalize'];

/** A custom resource can keep its replicas anywhere, and discovery does not say where. */
const hasKnownScale = ({ group }: ResourceType): boolean => group === '' || group === 'apps';

export function isStoredInParent(type: ResourceType, subresource: string): boolean {
  return STORED.includes(subresource) || (subresource === 'scale' && hasKnownScale(type));
}

/** The subresource of a write that changed nothing but the status. */
export function statusSubresource(type: ResourceType, before: JsonRecord | undefined, after: JsonRecord): string {
  const decisions = (object: unknown): number =>
    asRecords(at(object, 'status', 'conditions')).filter(({ type }) => type === 'Approved' || type === 'Denied').length;
  return type.subresources.includes('approval') && before && decisions(after) > decisions(before)
    ? 'approval'
    : 'status';
}

/**
 * The subresource through which a write that changed more than the status was made, or empty for the object itself.
 * Each of these fields can be changed in no other way, but for the replicas, whose last writer `isScaled` tells.
 */
export function writtenSubresource(
  type: ResourceType,
  before: JsonRecord,
  after: JsonRecord,
  isScaled: boolean,
): string {
  const [old, spec] = [asRecord(before.spec), asRecord(after.spec)];
  const changes = (subresource: string, read: (version: JsonRecord) => unknown): boolean =>
    type.subresources.includes(subresource) && !isSameData(read(old), read(spec));
  const resources = ({ containers, initContainers }: JsonRecord): unknown =>
    [containers, initContainers].flatMap(asRecords).map((container) => container.resources);
  if (changes('ephemeralcontainers', (version) => version.ephemeralContainers)) return 'ephemeralcontainers';
  if (changes('resize', resources)) return 'resize';
  if (changes('binding', (version) => version.nodeName)) return 'binding';
  if (changes('finalize', (version) => version.finalizers)) return 'finalize';
  const isOnlyReplicas = isSameData(without(old, 'replicas'), without(spec, 'replicas'));
  return isScaled && hasKnownScale(type) && isOnlyReplicas && changes('scale', (version) => version.replicas)
    ? 'scale'
    : '';
}

/** What a webhook is sent of the object, for a write to this subresource. */
export function subresourceBody(subresource: string, object: JsonRecord): JsonRecord {
  if (subresource !== 'scale') return object;
  const creationTimestamp = textAt(object, 'metadata', 'creationTimestamp');
  return {
    apiVersion: 'autoscaling/v1',
    kind: 'Scale',
    metadata: { ...identityOf(object), resourceVersion: resourceVersionOf(object), creationTimestamp },
    // The API server leaves a zero out.
    spec: at(object, 'spec', 'replicas') ? { replicas: at(object, 'spec', 'replicas') } : {},
    status: { replicas: at(object, 'status', 'replicas') ?? 0 },
  };
}
