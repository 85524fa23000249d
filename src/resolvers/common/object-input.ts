import { isPathSegment } from '../../engine/confined-reader.js';
import { metadataFault, placedManifest } from '../../engine/convergence/manifest.js';
import { findLive } from '../../kube/client/list.js';
import type { Catalog } from '../../kube/discovery/catalog.js';
import { hasStatus } from '../../kube/errors.js';
import { identityOf, isNamespaceName } from '../../kube/object.js';
import { type Attempt, attemptOn, forbidden, problemOf } from '../../kube/problem.js';
import { apiVersionOf, pathOf, resourceName, type ResourceType, supports } from '../../kube/resource-type.js';
import { asText, isRecord, type JsonRecord, jsonSize } from '../../runtime/json.js';
import type { Context } from './context.js';
import { codedError } from './errors.js';
import type { Maybe } from './filter.js';

export interface ObjectInput {
  readonly type: string;
  readonly namespace?: Maybe<string>;
  readonly name: string;
}

export interface TypedObject {
  readonly type: ResourceType;
  readonly object: JsonRecord;
}

/** The API server would take no more. */
const LARGEST_MANIFEST = 3 * 2 ** 20;

export const badInput = (message: string): Error => codedError('BAD_USER_INPUT', message);
export const quoted = (text: string): string => JSON.stringify(text.slice(0, 100));

export function catalogOf({ service }: Context): Catalog {
  const { catalog } = service.controllers.cluster.discovery;
  if (!catalog) throw codedError('NOT_SYNCED', "The cluster's resource types have not been discovered yet.");
  return catalog;
}

function notServed({ service }: Context, what: string): Error {
  // It may have been installed a moment ago.
  service.controllers.cluster.discovery.hurry();
  return badInput(`The cluster does not serve ${what}.`);
}

function namespaceFor(type: ResourceType, given: Maybe<string>): string {
  if (!type.namespaced) return '';
  const namespace = asText(given) ?? 'default';
  if (!isNamespaceName(namespace)) throw badInput(`${quoted(namespace)} cannot be the name of a namespace.`);
  return namespace;
}

export function typeNamed(context: Context, text: string): ResourceType {
  const type = catalogOf(context).resolve(text);
  if (!type) throw notServed(context, `a type called ${quoted(text)}`);
  return type;
}

/** A read that failed is never taken for an object that is missing. */
export function unavailable(error: unknown, attempt: Attempt): Error {
  return codedError('UNAVAILABLE', problemOf(error, attempt).message);
}

/** Reads with the caller's own rights, either `get` or `list`. Undefined for the missing and the hidden alike. */
export async function readAsCaller(
  { viewer, closed }: Context,
  type: ResourceType,
  { namespace: given, name }: Omit<ObjectInput, 'type'>,
): Promise<JsonRecord | undefined> {
  const namespace = namespaceFor(type, given);
  if (!isPathSegment(name)) throw badInput(`${quoted(name)} cannot be the name of an object.`);
  if (!supports(type, 'get')) throw badInput(`Objects of ${resourceName(type)} are not stored, so none can be read.`);
  const { client } = viewer.caller;
  const attempt = attemptOn('get', type, namespace);
  try {
    const found = await client.get(pathOf(type, { namespace, name }), { signal: closed() }).catch((error: unknown) => {
      if (!hasStatus(error, 403) || !supports(type, 'list')) throw error;
      return findLive(client, { type }, { namespace, name }, closed());
    });
    return found && { ...found, apiVersion: apiVersionOf(type), kind: type.kind };
  } catch (error) {
    // Without authentication the rights are the caller's own kubeconfig's, and there is nobody to hide from.
    if (hasStatus(error, 403) && viewer.unrestricted) throw codedError('FORBIDDEN', forbidden(attempt).message);
    if (hasStatus(error, 403, 404)) return undefined;
    if (hasStatus(error, 400)) throw badInput(`${quoted(name)} cannot be the name of a ${type.kind}.`);
    throw unavailable(error, attempt);
  }
}

export async function readObject(context: Context, input: ObjectInput): Promise<TypedObject | undefined> {
  const type = typeNamed(context, input.type);
  const object = await readAsCaller(context, type, input);
  return object && { type, object };
}

/** Checks what matching relies on, and puts the object in its namespace as the API server would. */
export function readManifest(context: Context, manifest: unknown, defaultNamespace?: Maybe<string>): TypedObject {
  if (!isRecord(manifest)) throw badInput('A manifest is one object, given as JSON and not as text.');
  if (jsonSize(manifest, LARGEST_MANIFEST) > LARGEST_MANIFEST)
    throw badInput('The manifest is too large, or nested too deeply.');
  const [apiVersion, kind] = [asText(manifest.apiVersion), asText(manifest.kind)];
  if (!apiVersion || !kind) throw badInput('The manifest needs an apiVersion and a kind.');
  const type = catalogOf(context).findKind(apiVersion, kind);
  if (!type && Array.isArray(manifest.items)) throw badInput('The manifest is a list. Ask about each of its items.');
  if (!type) throw notServed(context, `the kind ${quoted(kind)} in ${quoted(apiVersion)}`);
  const fault = metadataFault(manifest);
  if (fault) throw badInput(fault);
  return {
    type,
    object: placedManifest(
      type,
      manifest,
      namespaceFor(type, asText(identityOf(manifest).namespace) ?? defaultNamespace),
    ),
  };
}
