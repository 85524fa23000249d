import { identityOf, qualifiedName } from '../kube/object.js';
import type { ResourceType } from '../kube/resource-type.js';
import { asRecord, asStrings, asText, at, hasFields, isRecord, type JsonRecord } from '../runtime/json.js';
import { requireType } from './lookup.js';
import { PolicyError, TriggerGoneError, UnsupportedError } from './plan/plan.js';
import type { EngineReader } from './reader.js';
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

export type Match =
  { readonly result: 'matched' } | { readonly result: 'unmatched' | 'unknown'; readonly reason: string };

export const MATCHED: Match = { result: 'matched' };
export const unmatched = (reason: string): Match => ({ result: 'unmatched', reason });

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

export function admissionRequestOf(spec: JsonRecord): JsonRecord {
  return asRecord(at(spec, 'context', 'admissionRequestInfo', 'admissionRequest'));
}

/** The object that the admission request is about. */
export function admittedObject(admission: JsonRecord): JsonRecord {
  return hasFields(admission.object) ? asRecord(admission.object) : asRecord(admission.oldObject);
}

/** An update request's way of naming an object. */
export function referenceTo(object: JsonRecord): JsonRecord {
  const [name, namespace, uid] = ['name', 'namespace', 'uid'].map((key) => textAt(object, 'metadata', key));
  return { apiVersion: object.apiVersion, kind: object.kind, name, namespace, uid };
}

/** A request to synchronise carries the admission of the output or the clone source, which is not the trigger's. */
export function isAbout(admission: JsonRecord, reference: JsonRecord): boolean {
  const admitted = referenceTo(admittedObject(admission));
  if (!admitted.kind) return false;
  if (reference.uid && admitted.uid) return reference.uid === admitted.uid;
  const agrees = (key: string): boolean => !reference[key] || !admitted[key] || reference[key] === admitted[key];
  return agrees('kind') && agrees('name') && (admitted.kind === 'Namespace' || agrees('namespace'));
}

function requesterOf(spec: JsonRecord): Requester | undefined {
  const recorded = asRecord(at(spec, 'context', 'userInfo'));
  const userInfo = [recorded.userInfo, admissionRequestOf(spec).userInfo].find(hasFields);
  const [roles, clusterRoles] = [asStrings(recorded.roles), asStrings(recorded.clusterRoles)];
  return userInfo || roles.length + clusterRoles.length > 0
    ? { userInfo: asRecord(userInfo), roles, clusterRoles }
    : undefined;
}

/** The live object, unless another has taken its name. A reference made from labels has a uid and no name. */
export async function readReferenced(reader: EngineReader, reference: JsonRecord): Promise<JsonRecord | undefined> {
  const type = requireType(reader.catalog, textAt(reference, 'apiVersion'), textAt(reference, 'kind'));
  const namespace = type.namespaced ? textAt(reference, 'namespace') : '';
  const [name, uid] = [asText(reference.name), asText(reference.uid)];
  const found = name ? [await reader.get(type, namespace, name)] : uid ? await reader.list(type, { namespace }) : [];
  return found.find((object) => object && (!uid || identityOf(object).uid === uid));
}

function describe(reference: JsonRecord): string {
  const name = textAt(reference, 'name') || `with uid ${textAt(reference, 'uid')}`;
  return `the trigger ${textAt(reference, 'kind')} ${qualifiedName({ namespace: textAt(reference, 'namespace'), name })}`;
}

/** Admission comes before the deletion itself, which may yet be refused. */
export async function confirmDeletion(reader: EngineReader, oldObject: JsonRecord): Promise<void> {
  const reference = referenceTo(oldObject);
  const live = await readReferenced(reader, reference);
  if (live && !at(live, 'metadata', 'deletionTimestamp')) {
    throw new PolicyError(`${describe(reference)} still exists, so its deletion may have been refused`);
  }
}

/** Finds the trigger that `given` names, in the cluster or in the request's own record of the admission. */
export async function resolveTrigger(reader: EngineReader, spec: JsonRecord, given: unknown): Promise<Trigger> {
  const recorded = admissionRequestOf(spec);
  const named = [given, spec.resource].filter(isRecord).find(({ name, uid }) => Boolean(name) || Boolean(uid));
  const reference = named ?? referenceTo(admittedObject(recorded));
  if (!reference.kind) throw new PolicyError('the request names no trigger');
  const subresource = textAt(recorded, 'subResource');
  const requester = requesterOf(spec);
  const stated = textAt(at(spec, 'context', 'admissionRequestInfo'), 'operation');
  const live = async (): Promise<JsonRecord> => {
    const object = await readReferenced(reader, reference);
    if (!object) throw new TriggerGoneError(`${describe(reference)} was not found`);
    return object;
  };
  const typeOf = (object: JsonRecord): ResourceType =>
    requireType(reader.catalog, textAt(object, 'apiVersion'), textAt(object, 'kind'));

  if (!subresource && !isAbout(recorded, reference)) {
    const operation = hasFields(recorded) ? 'CREATE' : stated || 'CREATE';
    const isFromOutput = spec.requestType === 'generate' && !reference.name && !requester;
    const nobody = isFromOutput ? { userInfo: {}, roles: [], clusterRoles: [] } : undefined;
    return {
      type: typeOf(reference),
      subresource,
      operation,
      object: await live(),
      requester: requester ?? nobody,
      isFromOutput,
    };
  }
  const operation = textAt(recorded, 'operation') || stated || 'CREATE';
  const mutates = spec.requestType === 'mutate' || spec.requestType === 'cel-mutate';
  let object = admittedObject(recorded);
  if (operation === 'DELETE') {
    if (!mutates) await confirmDeletion(reader, object);
  } else if (!subresource && !(spec.requestType === 'mutate' && operation === 'UPDATE')) object = await live();
  const resource = { group: textAt(recorded, 'resource', 'group'), resource: textAt(recorded, 'resource', 'resource') };
  return {
    type: reader.catalog.find(resource, textAt(recorded, 'resource', 'version')) ?? typeOf(object),
    subresource,
    operation,
    object,
    oldObject: hasFields(recorded.oldObject) ? asRecord(recorded.oldObject) : undefined,
    requester,
    admissionRequest: recorded,
  };
}
