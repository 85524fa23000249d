import { LRUCache } from 'lru-cache';
import type { Write } from '../../engine/plan/plan.js';
import { hexDigest } from '../../engine/values/text.js';
import { writeJson } from '../../formats/json-text.js';
import type { KubeWriter } from '../../kube/client/client.js';
import { hasStatus } from '../../kube/errors.js';
import { identityOf, resourceVersionOf } from '../../kube/object.js';
import { attemptOn } from '../../kube/problem.js';
import { pathOf } from '../../kube/resource-type.js';
import { asRecord, type JsonRecord } from '../../runtime/json.js';
import { APPLY_MANAGER, FIELD_MANAGER } from './background-account.js';
import { isTransient, trying } from './failure.js';

/** Makes one write by calling `send`, with the headers of whoever it is made as. */
export type Sender = (
  write: Write,
  send: (headers: Readonly<Record<string, string>>) => Promise<JsonRecord>,
) => Promise<void>;

function send(writer: KubeWriter, write: Write, headers: Readonly<Record<string, string>>): Promise<JsonRecord> {
  const named = { headers, query: { fieldManager: FIELD_MANAGER } };
  const apply = {
    headers: { ...headers, 'content-type': 'application/apply-patch+yaml' },
    query: { fieldManager: APPLY_MANAGER, force: 'true' },
  };
  const { type } = write;
  const { namespace, name, uid } = identityOf(write.action === 'create' ? write.object : write.before);
  const as = (verb: string, request: Promise<JsonRecord>): Promise<JsonRecord> =>
    trying(attemptOn(verb, type, namespace), request);
  const path = pathOf(type, {
    namespace,
    name,
    subresource: write.action === 'update' ? write.subresource : undefined,
  });
  if (write.action === 'create') {
    return write.serverSideApply
      ? as('patch', writer.patch(path, write.object, apply))
      : as('create', writer.create(pathOf(type, { namespace }), write.object, named));
  }
  const preconditions = { uid, resourceVersion: resourceVersionOf(write.before) };
  if (write.action === 'delete') return as('delete', writer.delete(path, { preconditions }, { headers }));
  const object = { ...write.object, metadata: { ...asRecord(write.object.metadata), ...preconditions } };
  return write.serverSideApply
    ? as('patch', writer.patch(path, object, apply))
    : as('update', writer.update(path, object, named));
}

/**
 * Digests of the updates that the server answered without storing anything, because admission or pruning undid them.
 * Admission still saw them, so repeating one could have a webhook file the next request for it, without end.
 */
const ineffective = new LRUCache<string, true>({ max: 20_000, ttl: 600_000 });

function digestOf({ before, object, subresource }: Write & { action: 'update' }): string {
  const version = [identityOf(before).uid, resourceVersionOf(before), subresource];
  return hexDigest('sha256', writeJson([version, object]));
}

async function sendAndLearn(
  writer: KubeWriter,
  write: Write,
  headers: Readonly<Record<string, string>>,
): Promise<JsonRecord> {
  const answer = await send(writer, write, headers);
  if (write.action === 'update' && resourceVersionOf(answer) === resourceVersionOf(write.before))
    ineffective.set(digestOf(write), true);
  return answer;
}

export interface Applied {
  readonly failures: readonly unknown[];
  /** An object changed, came or went after it was read, so the plan is out of date. */
  readonly outdated: boolean;
}

/** Makes the writes in order. One that is refused does not hold up the rest; the cluster's own trouble is thrown. */
export async function applyWrites(writer: KubeWriter, writes: readonly Write[], sender: Sender): Promise<Applied> {
  const failures: unknown[] = [];
  let outdated = false;
  for (const write of writes) {
    if (write.action === 'update' && ineffective.size > 0 && ineffective.has(digestOf(write))) continue;
    try {
      await sender(write, (headers) => sendAndLearn(writer, write, headers));
    } catch (error) {
      if (isTransient(error)) throw error;
      if (write.action === 'delete' && hasStatus(error, 404)) continue;
      outdated ||= hasStatus(error, 409) || (write.action === 'update' && hasStatus(error, 404));
      failures.push(error);
    }
  }
  return { failures, outdated };
}
