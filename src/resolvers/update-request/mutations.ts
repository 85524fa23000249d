import { randomUUID } from 'node:crypto';
import {
  readUpdateRequest,
  REQUEUE_ANNOTATION,
  type UpdateRequest,
} from '../../controllers/update-request/update-request.js';
import { resourceVersionOf } from '../../kube/object.js';
import { pathOf, type ResourceType } from '../../kube/resource-type.js';
import { asStrings, at } from '../../runtime/json.js';
import type { Context } from '../common/context.js';
import {
  mutateEach,
  type MutationInput,
  notFound,
  type Payload,
  Rejection,
  retryOnConflict,
  type TargetResult,
} from '../common/mutation.js';
import { findRequestById } from './requests.js';
import { requestWriterFor } from './rights.js';

export interface RequeueRequestsInput extends MutationInput {
  readonly allowDownstreamDeletion: boolean;
}

export const describeRequest = ({ name }: UpdateRequest): string => `updaterequests ${name}`;

function servedType({ service }: Context): ResourceType {
  const { type } = service.controllers.updateRequest;
  if (!type) throw notFound();
  return type;
}

export function requeueRequests(context: Context, input: RequeueRequestsInput): Promise<Payload<UpdateRequest>> {
  return mutateEach(context, input, {
    name: 'requeueUpdateRequests',
    details: { allowDownstreamDeletion: input.allowDownstreamDeletion },
    find: (id) => findRequestById(context, id),
    describe: describeRequest,
    apply: (target) => requeueRequest(context, target, input),
  });
}

type RequeueOptions = Pick<RequeueRequestsInput, 'dryRun' | 'allowDownstreamDeletion'>;

export function requeueRequest(
  context: Context,
  target: UpdateRequest,
  options: RequeueOptions,
): Promise<TargetResult<UpdateRequest>> {
  return retryOnConflict(() => requeue(context, target, options));
}

async function requeue(
  context: Context,
  target: UpdateRequest,
  input: RequeueOptions,
): Promise<TargetResult<UpdateRequest>> {
  const { dryRun, allowDownstreamDeletion } = input;
  const { liveReads, controllers } = context.service;
  if (target.deletedAt !== undefined)
    throw new Rejection('INVALID_STATE', 'The request has been deleted; only its record is left.');
  const type = servedType(context);
  const object = await liveReads.read(type, target);
  if (!object) throw notFound();
  const live = readUpdateRequest(object);
  if (!allowDownstreamDeletion) {
    const deletes = live.asksToDelete || (live.type === 'GENERATE' && !(await controllers.planner.policyExists(live)));
    if (deletes || controllers.updateRequest.deletesDownstream(live) === undefined) {
      const risk = deletes ? 'would delete' : 'might delete, since the policy cache is not synced,';
      throw new Rejection(
        'WOULD_DELETE_DOWNSTREAM',
        `Processing it ${risk} what it generated. Set allowDownstreamDeletion to go ahead.`,
      );
    }
  }

  const write = await requestWriterFor(context, 'REQUEUE');
  const bump = { metadata: { uid: live.uid, annotations: { [REQUEUE_ANNOTATION]: randomUUID() } } };
  const annotate = (asDryRun: boolean): Promise<unknown> =>
    write('patch updaterequests', asDryRun, (writer) => writer.patch(pathOf(type, live), bump, { dryRun: asDryRun }));
  // Tried first without effect, so that a caller with only one of the two rights changes nothing.
  await annotate(true);
  const reset = {
    metadata: { resourceVersion: resourceVersionOf(object) },
    status: { state: 'Pending', retryCount: 0 },
  };
  const written = await write('patch updaterequests/status', dryRun, (writer) =>
    writer.patch(pathOf(type, { ...live, subresource: 'status' }), reset, { dryRun }),
  );
  if (dryRun) return { outcome: 'ACCEPTED', node: live };
  try {
    await annotate(false);
  } catch (error) {
    // If the status changed, the writer is already awake, and may even have finished and deleted the request.
    if (resourceVersionOf(written) === resourceVersionOf(object)) throw error;
  }
  return { outcome: 'ACCEPTED', node: readUpdateRequest(written) };
}

export function cancelRequests(context: Context, input: MutationInput): Promise<Payload<UpdateRequest>> {
  return mutateEach(context, input, {
    name: 'cancelUpdateRequests',
    find: (id) => findRequestById(context, id),
    describe: describeRequest,
    apply: (target) => cancelRequest(context, target, input.dryRun),
  });
}

export async function cancelRequest(
  context: Context,
  target: UpdateRequest,
  dryRun: boolean,
): Promise<TargetResult<UpdateRequest>> {
  if (target.deletedAt !== undefined) return { outcome: 'UNCHANGED', node: target };
  const gone = { ...target, deletedAt: context.service.controllers.cluster.clock.now() };
  const path = pathOf(servedType(context), target);
  const write = await requestWriterFor(context, 'CANCEL');
  try {
    const answer = await write('delete updaterequests', dryRun, (writer) =>
      writer.delete(path, { preconditions: { uid: target.uid } }, { dryRun }),
    );
    const heldBy = asStrings(at(answer, 'metadata', 'finalizers'));
    return { outcome: 'ACCEPTED', node: dryRun ? target : heldBy.length > 0 ? { ...target, heldBy } : gone };
  } catch (error) {
    // A conflict means that the name now belongs to another request.
    if (!(error instanceof Rejection) || (error.code !== 'NOT_FOUND' && error.code !== 'CONFLICT')) throw error;
    return { outcome: 'UNCHANGED', node: gone };
  }
}
