import { type Identity, identityOf } from '../kube/object.js';
import type { ResourceType } from '../kube/resource-type.js';
import { asRecord, hasFields, type JsonRecord } from '../runtime/json.js';
import { UnsupportedError } from './plan/plan.js';
import { textAt } from './values/record.js';

export interface Requester {
  /** `username`, `groups` and the rest, as in an admission request. */
  readonly userInfo: JsonRecord;
  readonly roles: readonly string[];
  readonly clusterRoles: readonly string[];
}

/** Something that happened to an object. */
export interface Trigger {
  readonly type: ResourceType;
  readonly subresource: string;
  readonly operation: string;
  /** For a deletion, the object as it last was. */
  readonly object: JsonRecord;
  readonly oldObject?: JsonRecord;
  /** Undefined when nobody knows who did it. */
  readonly requester?: Requester;
  /** Undefined when the event is simulated for an object that already exists. */
  readonly admissionRequest?: JsonRecord;
  /** It was named by the labels of its output, so the rule has applied to it, for a requester who is not on record. */
  readonly isFromOutput?: boolean;
}

export function unknownRequester(what: string): UnsupportedError {
  return new UnsupportedError(`${what} needs the requester's identity, which the request does not hold`);
}

/** The admission request that expressions see: the real one, or one made up from the event. */
export function requestOf(trigger: Trigger): JsonRecord {
  const { type, operation, object, oldObject, requester, subresource } = trigger;
  const { namespace, name } = identityOf(object);
  const { group, version, kind, resource } = type;
  return {
    kind: { group, version, kind },
    resource: { group, version, resource },
    name,
    // The API server counts a Namespace as being within itself.
    namespace: group === '' && resource === 'namespaces' ? name : namespace,
    operation,
    ...(subresource ? { subResource: subresource } : {}),
    userInfo: requester?.userInfo ?? {},
    dryRun: false,
    object: operation === 'DELETE' ? null : object,
    oldObject: oldObject ?? null,
    ...trigger.admissionRequest,
  };
}

/** The object that the admission request is about. */
export function admittedObject(admission: JsonRecord): JsonRecord {
  return hasFields(admission.object) ? asRecord(admission.object) : asRecord(admission.oldObject);
}

/** An update request's way of naming an object. A field that is not known is empty. */
export interface Reference extends Identity {
  readonly apiVersion: string;
  readonly kind: string;
}

export function referenceIn(fields: unknown): Reference {
  const field = (key: string): string => textAt(fields, key);
  const [apiVersion, kind, namespace, name] = [field('apiVersion'), field('kind'), field('namespace'), field('name')];
  return { apiVersion, kind, namespace, name, uid: field('uid') };
}

export function referenceTo({ apiVersion, kind, metadata }: JsonRecord): Reference {
  const { namespace, name, uid } = asRecord(metadata);
  return referenceIn({ apiVersion, kind, namespace, name, uid });
}

/** A request to synchronise carries the admission of the output or the clone source, which is not the trigger's. */
export function isAbout(admission: JsonRecord, reference: Reference): boolean {
  const admitted = referenceTo(admittedObject(admission));
  if (!admitted.kind) return false;
  if (reference.uid && admitted.uid) return reference.uid === admitted.uid;
  const agrees = (key: keyof Reference): boolean =>
    !reference[key] || !admitted[key] || reference[key] === admitted[key];
  return agrees('kind') && agrees('name') && (admitted.kind === 'Namespace' || agrees('namespace'));
}
