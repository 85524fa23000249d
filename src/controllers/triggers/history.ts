import type { KubeReader } from '../../kube/client.js';
import { ApiError } from '../../kube/errors.js';
import { LineSplitter } from '../../kube/framing.js';
import { parseJson } from '../../kube/http.js';
import { asRecord, asRecords, type JsonRecord } from '../../kube/json.js';
import { type Identity, identityOf } from '../../kube/object.js';
import { apiVersionOf, pathOf, type ResourceType } from '../../kube/resource-type.js';
import { isTransient } from '../update-request/failure.js';

/* The API server remembers the last few minutes. That closes the gap between a policy's arrival and its watch's start. */

/** The object as it was at a version: null if it did not exist, and undefined if the server no longer knows. */
export async function objectAsOf(
  reader: KubeReader,
  type: ResourceType,
  { namespace, name, uid }: Identity,
  version: string,
  signal: AbortSignal,
): Promise<JsonRecord | null | undefined> {
  const fieldSelector = `metadata.name=${name.replace(/[\\,=]/g, '\\$&')}`;
  const query = { fieldSelector, resourceVersion: version, resourceVersionMatch: 'Exact' };
  try {
    const { items } = await reader.get(pathOf(type, { namespace }), { query, signal });
    const object = asRecords(items).find((item) => identityOf(item).uid === uid);
    return object ? { apiVersion: apiVersionOf(type), kind: type.kind, ...object } : null;
  } catch (error) {
    // A version from another etcd can lie in the future, which is answered with 504.
    if (error instanceof ApiError && (error.status === 504 || !isTransient(error))) return undefined;
    throw error;
  }
}

/** Visits as many of the events since a version as the server can give within a second. It never throws. */
export async function replay(
  reader: KubeReader,
  type: ResourceType,
  version: string,
  visit: (object: JsonRecord, isDeleted: boolean) => void,
  signal: AbortSignal,
): Promise<void> {
  try {
    const query = { watch: 'true', resourceVersion: version, timeoutSeconds: '1' };
    const response = await reader.open(pathOf(type), { query, signal, answerTimeoutMs: 5000, idleTimeoutMs: 5000 });
    const lines = new LineSplitter();
    for await (const chunk of response.body) {
      for (const line of lines.push(chunk)) {
        const event = asRecord(parseJson(line));
        if (signal.aborted || event.type === 'ERROR') return;
        visit(asRecord(event.object), event.type === 'DELETED');
      }
    }
  } catch {
    // Whoever asked goes by what is there now.
  }
}
