import { writeJson } from '../../formats/json-text.js';
import { identityOf, SERVER_METADATA } from '../../kube/object.js';
import { asRecord, type JsonRecord } from '../../runtime/json.js';
import { isSameWhenStored } from '../convergence/convergence.js';
import { checkSize } from '../limits.js';
import { describeObject } from '../lookup.js';
import type { EngineReader, TargetObject } from '../reader.js';
import { without } from '../values/record.js';
import { applicationOf, isApplied, withApplication } from './applied-requests.js';
import type { PlanBuilder } from './plan-builder.js';
import { PolicyError, UnsupportedError } from './plan.js';
import type { RequestDetails } from './request.js';

const LATER_MS = 90_061_000;

/** `reader` tells the time. */
export type Mutation = (object: JsonRecord, reader: EngineReader) => Promise<JsonRecord>;

const identify = (object: JsonRecord): string => writeJson([object.apiVersion, object.kind, identityOf(object)]);

const lessServerMetadata = (object: JsonRecord): JsonRecord => ({
  ...object,
  metadata: without(asRecord(object.metadata), ...SERVER_METADATA),
});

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
  builder: PlanBuilder,
  request: RequestDetails,
  target: TargetObject,
  mutate: Mutation,
): Promise<void> {
  const { reader } = builder;
  const { type, subresource, object: before } = target;
  const application = applicationOf(request);
  if (isApplied(before, application)) return;
  const pending = builder.pending(type, before);
  if (pending?.action === 'update' && (pending.subresource ?? '') !== subresource) {
    throw new UnsupportedError('mutating an object and its subresource in one request is not supported');
  }

  const object = checkSize(await mutate(pending?.action === 'update' ? pending.object : before, reader));
  if (identify(object) !== identify(before)) {
    throw new PolicyError(`the mutation changes the identity of ${describeObject(type, before)}`);
  }
  if (isSameWhenStored(type, object, before)) return void builder.withdraw(type, before);

  const isSettled = await mutate(object, { ...reader, now: () => reader.now() + LATER_MS }).then(
    (again) => isSameWhenStored(type, again, object),
    (error: unknown) => {
      if (error instanceof PolicyError) return false;
      throw error;
    },
  );
  const write = { action: 'update', type, before, ...(subresource ? { subresource } : {}) } as const;
  if (isSettled) return builder.write({ ...write, object });

  const isResult = (earlier: JsonRecord, later: JsonRecord): Promise<boolean> =>
    mutate(earlier, reader).then(
      (result) => isSameWhenStored(type, lessServerMetadata(result), lessServerMetadata(later)),
      (error: unknown) => {
        if (error instanceof PolicyError) return false;
        throw error;
      },
    );
  if (builder.requestAnnotations?.mayBeRepeat || (await reader.wasApplied?.(target, isResult)))
    return void builder.note(`${describeObject(type, before)} may have had this mutation already, and is left alone.`);
  const recorded = application.request ? await withApplication(object, application, reader.isUnfinished) : object;
  builder.write({ ...write, object: recorded, isOnce: true });
}
