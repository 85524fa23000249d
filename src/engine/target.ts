import { writeJson } from '../formats/json-text.js';
import type { JsonRecord } from '../kube/json.js';
import { annotationsOf, identityOf } from '../kube/object.js';
import { isSameWhenStored } from './convergence.js';
import type { Draft } from './draft.js';
import type { Target } from './kind-selector.js';
import { checkSize } from './limits.js';
import { describeObject } from './lookup.js';
import { PolicyError, UnsupportedError } from './plan.js';
import type { EngineReader } from './reader.js';
import { textAt, withValueAt } from './values/record.js';

export const APPLIED_ANNOTATION = 'kygraph.dev/applied-requests';
/** Several times the default number of workers, each of which may have written when a crash comes. */
const REMEMBERED_REQUESTS = 32;
const LATER_MS = 90_061_000;

/** An existing object to mutate. */
export interface TargetObject extends Target {
  readonly object: JsonRecord;
}

/** `reader` tells the time. */
export type Mutation = (object: JsonRecord, reader: EngineReader) => Promise<JsonRecord>;

const identify = (object: JsonRecord): string => writeJson([object.apiVersion, object.kind, identityOf(object)]);

/** A subresource such as `scale` is an object of its own. `status` is the whole object, which is at hand. */
export async function readTarget(reader: EngineReader, target: TargetObject): Promise<TargetObject | undefined> {
  if (target.subresource === '' || target.subresource === 'status') return target;
  const { namespace, name } = identityOf(target.object);
  const object = await reader.get(target.type, namespace, name, target.subresource);
  return object && { ...target, object };
}

/**
 * Plans one target's update. A mutation that would change its own result, such as one that appends to a list or
 * writes the time, also records the request on the object, so that a retry does not apply it twice.
 */
export async function stageMutation(
  draft: Draft,
  request: JsonRecord,
  target: TargetObject,
  mutate: Mutation,
): Promise<void> {
  const { reader } = draft;
  const { type, subresource, object: before } = target;
  // kygraph names a request after its event, so one that is filed again after a crash counts as the same.
  const requestId = (!draft.hints && textAt(request, 'metadata', 'uid')) || textAt(request, 'metadata', 'name');
  const applied = textAt(annotationsOf(before), APPLIED_ANNOTATION).split(',').filter(Boolean);
  if (applied.includes(requestId)) return;
  const pending = draft.pending(type, before);
  if (pending?.action === 'update' && (pending.subresource ?? '') !== subresource) {
    throw new UnsupportedError('mutating an object and its subresource in one request is not supported');
  }

  let object = checkSize(await mutate(pending?.action === 'update' ? pending.object : before, reader));
  if (identify(object) !== identify(before)) {
    throw new PolicyError(`the mutation changes the identity of ${describeObject(type, before)}`);
  }
  if (isSameWhenStored(type, object, before)) return void draft.withdraw(type, before);

  const isSettled = await mutate(object, { ...reader, now: () => reader.now() + LATER_MS }).then(
    (again) => isSameWhenStored(type, again, object),
    (error: unknown) => {
      if (error instanceof PolicyError) return false;
      throw error;
    },
  );
  if (!isSettled && draft.hints?.mayBeRepeat)
    return void draft.note(`${describeObject(type, before)} may have had this mutation already, and is left alone.`);
  if (!isSettled && requestId) {
    const requests = [...applied, requestId].slice(-REMEMBERED_REQUESTS).join();
    object = withValueAt(object, ['metadata', 'annotations', APPLIED_ANNOTATION], requests);
  }
  draft.write({ action: 'update', type, before, object, ...(subresource ? { subresource } : {}) });
}
