import { identityOf, qualifiedName } from '../../kube/object.js';
import type { ResourceType } from '../../kube/resource-type.js';
import { asRecord, at, hasFields, type JsonRecord } from '../../runtime/json.js';
import { requireType } from '../lookup.js';
import type { EngineReader } from '../reader.js';
import { admittedObject, isAbout, type Reference, referenceTo, type Trigger } from '../trigger.js';
import { textAt } from '../values/record.js';
import { PolicyError, TriggerGoneError } from './plan.js';
import type { RequestDetails } from './request.js';

/** The live object, unless another has taken its name. A reference made from labels has a uid and no name. */
export async function readReferenced(reader: EngineReader, reference: Reference): Promise<JsonRecord | undefined> {
  const type = requireType(reader.catalog, reference.apiVersion, reference.kind);
  const namespace = type.namespaced ? reference.namespace : '';
  const { name, uid } = reference;
  const found = name ? [await reader.get(type, namespace, name)] : uid ? await reader.list(type, { namespace }) : [];
  return found.find((object) => object && (!uid || identityOf(object).uid === uid));
}

function describe(reference: Reference): string {
  const name = reference.name || `with uid ${reference.uid}`;
  return `the trigger ${reference.kind} ${qualifiedName({ namespace: reference.namespace, name })}`;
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
export async function resolveTrigger(
  reader: EngineReader,
  request: RequestDetails,
  given: Reference,
): Promise<Trigger> {
  const { admission: recorded, requester, operation: stated } = request;
  const named = [given, request.top.trigger].find(({ name, uid }) => name || uid);
  const reference = named ?? referenceTo(admittedObject(recorded));
  if (!reference.kind) throw new PolicyError('the request names no trigger');
  const subresource = textAt(recorded, 'subResource');
  const live = async (): Promise<JsonRecord> => {
    const object = await readReferenced(reader, reference);
    if (!object) throw new TriggerGoneError(`${describe(reference)} was not found`);
    return object;
  };
  const typeOf = ({ apiVersion, kind }: Reference): ResourceType => requireType(reader.catalog, apiVersion, kind);

  if (!subresource && !isAbout(recorded, reference)) {
    const operation = hasFields(recorded) ? 'CREATE' : stated || 'CREATE';
    const isFromOutput = request.type === 'generate' && !reference.name && !requester;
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
  const mutates = request.type === 'mutate' || request.type === 'cel-mutate';
  let object = admittedObject(recorded);
  if (operation === 'DELETE') {
    if (!mutates) await confirmDeletion(reader, object);
  } else if (!subresource && !(request.type === 'mutate' && operation === 'UPDATE')) object = await live();
  const resource = { group: textAt(recorded, 'resource', 'group'), resource: textAt(recorded, 'resource', 'resource') };
  return {
    type: reader.catalog.find(resource, textAt(recorded, 'resource', 'version')) ?? typeOf(referenceTo(object)),
    subresource,
    operation,
    object,
    oldObject: hasFields(recorded.oldObject) ? asRecord(recorded.oldObject) : undefined,
    requester,
    admissionRequest: recorded,
  };
}
