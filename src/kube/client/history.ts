import { asRecord, asRecords, type JsonRecord } from '../../runtime/json.js';
import { ApiError } from '../errors.js';
import { type Identity, identityOf } from '../object.js';
import { apiVersionOf, pathOf, type ResourceType } from '../resource-type.js';
import type { KubeReader } from './client.js';
import { LineSplitter } from './framing.js';
import { parseJson } from './http.js';

/* The API server remembers the last few minutes of changes, which tells what happened while nobody was watching. */

type Scope = Partial<Pick<Identity, 'namespace' | 'name'>>;

/** The objects as they were at a version. Undefined if the server no longer knows. */
export async function objectsAsOf(
  reader: KubeReader,
  type: ResourceType,
  { namespace, name }: Scope,
  version: string,
  signal: AbortSignal,
): Promise<JsonRecord[] | undefined> {
  const fieldSelector = name && `metadata.name=${name.replace(/[\\,=]/g, '\\$&')}`;
  const query = { fieldSelector, resourceVersion: version, resourceVersionMatch: 'Exact' };
  try {
    const { items } = await reader.get(pathOf(type, { namespace }), { query, signal });
    return asRecords(items).map((item) => ({ apiVersion: apiVersionOf(type), kind: type.kind, ...item }));
  } catch (error) {
    // A version from another etcd can lie in the future, which is answered with 504.
    if (error instanceof ApiError && ![401, 429, 502, 503].includes(error.status)) return undefined;
    throw error;
  }
}

/** The object as it was at a version: null if it did not exist, and undefined if the server no longer knows. */
export async function objectAsOf(
  reader: KubeReader,
  type: ResourceType,
  identity: Identity,
  version: string,
  signal: AbortSignal,
): Promise<JsonRecord | null | undefined> {
  const objects = await objectsAsOf(reader, type, identity, version, signal);
  return objects && (objects.find((object) => identityOf(object).uid === identity.uid) ?? null);
}

/**
 * Visits as many of the events since a version as the server gives in `seconds`. It never throws, and is false if the
 * server could not go back so far.
 */
export async function replay(
  reader: KubeReader,
  { type, namespace }: { readonly type: ResourceType; readonly namespace?: string },
  version: string,
  visit: (object: JsonRecord, isDeleted: boolean) => void,
  signal: AbortSignal,
  seconds = 1,
): Promise<boolean> {
  try {
    const query = { watch: 'true', resourceVersion: version, timeoutSeconds: String(seconds) };
    const response = await reader.open(pathOf(type, { namespace }), {
      query,
      signal,
      answerTimeoutMs: 5000,
      idleTimeoutMs: 5000,
    });
    const lines = new LineSplitter();
    for await (const chunk of response.body) {
      for (const line of lines.push(chunk)) {
        const event = asRecord(parseJson(line));
        if (signal.aborted || event.type === 'ERROR') return false;
        visit(asRecord(event.object), event.type === 'DELETED');
      }
    }
    return true;
  } catch {
    return false;
  }
}
