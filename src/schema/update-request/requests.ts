import { ifVisible } from '../../resolvers/policy-cache/policies.js';
import { cancelRequests, requeueRequests } from '../../resolvers/update-request/mutations.js';
import {
  causeOfRequest,
  endingOf,
  findRequest,
  listRequests,
  listTriggers,
  type NumberedTrigger,
  requestId,
  requestProblem,
  type ResourceReference,
  subscribeToRequests,
  type UpdateRequest,
} from '../../resolvers/update-request/requests.js';
import { mayChange } from '../../resolvers/update-request/rights.js';
import { builder } from '../builder.js';
import { connectionType, pageArgs } from '../common/connection.js';
import { eventTypes, snapshotArg } from '../common/events.js';
import { flag, resultType, targetFields } from '../common/mutation-result.js';
import { NodeInterface } from '../common/node.js';
import { ProblemType } from '../common/problem.js';
import { Policy } from '../policy-cache/policies.js';
import { CauseKind, RequestCause } from './cause.js';

export const RequestType = builder.enumType('UpdateRequestType', {
  values: ['GENERATE', 'MUTATE', 'CEL_GENERATE', 'CEL_MUTATE', 'UNKNOWN'] as const,
});

export const RequestState = builder.enumType('UpdateRequestState', {
  values: {
    UNSET: { description: 'It has no status, and so nothing will process it until it is requeued.' },
    PENDING: {},
    FAILED: {
      description: 'Lasts a moment before going back to PENDING. `minRetryCount` finds the requests that keep failing.',
    },
    COMPLETED: {},
    SKIPPED: {},
    UNKNOWN: {},
  },
});

export const Reference = builder.objectRef<ResourceReference>('ResourceReference').implement({
  description: 'Names an object. Any part may be missing, and so may the object.',
  fields: (t) => ({
    apiVersion: t.exposeString('apiVersion', { nullable: true }),
    kind: t.exposeString('kind', { nullable: true }),
    namespace: t.exposeString('namespace', { nullable: true }),
    name: t.exposeString('name', { nullable: true }),
    uid: t.exposeString('uid', { nullable: true }),
  }),
});

const Trigger = builder.objectRef<NumberedTrigger>('UpdateRequestTrigger').implement({
  fields: (t) => ({
    rule: t.exposeString('rule', { nullable: true }),
    resource: t.expose('resource', { type: Reference }),
  }),
});

const TriggerConnection = connectionType<NumberedTrigger>('UpdateRequestTrigger', Trigger);

const Ending = builder.enumType('UpdateRequestEnding', {
  description: 'How a request that is gone ended.',
  values: {
    COMPLETED: { description: 'It was completed or skipped.' },
    ABANDONED: { description: 'Its last attempt had failed. Nothing tries again.' },
    REMOVED: { description: 'It was deleted before any attempt had ended.' },
  },
});

export const Request = builder.objectRef<UpdateRequest>('UpdateRequest').implement({
  description:
    'Background work that a policy has asked for. The admission request inside it is neither kept nor shown.',
  interfaces: [NodeInterface],
  isTypeOf: (value) => 'policyKey' in (value as object),
  fields: (t) => ({
    id: t.id({ resolve: requestId }),
    name: t.exposeString('name'),
    type: t.expose('type', { type: RequestType }),
    state: t.expose('state', { type: RequestState }),
    message: t.exposeString('message', { nullable: true }),
    retryCount: t.exposeInt('retryCount'),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
    deletedAt: t.expose('deletedAt', {
      type: 'DateTime',
      nullable: true,
      description: 'When this replica saw the request go. It remembers the last 1,000, until it restarts.',
    }),
    ending: t.field({ type: Ending, nullable: true, description: 'Null until it is gone.', resolve: endingOf }),
    heldBy: t.exposeStringList('heldBy', {
      description: 'It has been deleted, and stays until these finalizers are removed.',
    }),
    policyKey: t.exposeString('policyKey', {
      description: 'The policy as the request names it: `name` or `namespace/name`.',
    }),
    policy: t.field({
      type: Policy,
      nullable: true,
      description: 'Null if there is no such policy that the caller may see.',
      resolve: (request, _, context) => ifVisible(context, context.service.controllers.updateRequest.policyOf(request)),
    }),
    triggers: t.field({
      type: TriggerConnection,
      nullable: true,
      description: 'The objects that set the policy off.',
      args: pageArgs(t.arg),
      resolve: (request, args, context) => listTriggers(context, request, args),
    }),
    generatedResources: t.expose('generatedResources', { type: [Reference] }),
    deletesDownstream: t.boolean({
      nullable: true,
      description:
        'Whether processing it deletes what it generated, because it says so or its classic generate policy is gone. ' +
        'Null while the policy cache cannot tell.',
      resolve: (request, _, { service }) => service.controllers.updateRequest.deletesDownstream(request),
    }),
    cause: t.field({
      type: RequestCause,
      description: 'Why it is still there; for one in the history, as it last stood.',
      resolve: (request, _, context) => causeOfRequest(context, request),
    }),
    viewerCanRequeue: t.boolean({
      description: 'Whether the caller may requeue it.',
      resolve: (request, _, context) => request.deletedAt === undefined && mayChange(context, 'REQUEUE'),
    }),
    viewerCanCancel: t.boolean({
      description: 'Whether the caller may cancel it.',
      resolve: (request, _, context) => request.deletedAt === undefined && mayChange(context, 'CANCEL'),
    }),
    problem: t.field({
      type: ProblemType,
      nullable: true,
      description: 'Why the request will not be processed as it is.',
      resolve: (request, _, { service }) => requestProblem(service, request),
    }),
  }),
});

export const RequestFilter = builder.inputType('UpdateRequestFilter', {
  fields: (t) => ({
    types: t.field({ type: [RequestType] }),
    states: t.field({ type: [RequestState] }),
    policyKeys: t.stringList(),
    policySearch: t.stringList({
      description: "Terms as in `ResourceSearch`, except that a policy's whole key means that policy alone.",
    }),
    minRetryCount: t.int(),
    createdBefore: t.field({ type: 'DateTime' }),
    createdAfter: t.field({ type: 'DateTime', description: 'Created later than this.' }),
    minAgeSeconds: t.int({ description: 'At least this old when the operation starts.' }),
    causeTypes: t.field({ type: [CauseKind], description: 'By the `type` of their cause.' }),
    causeKeys: t.stringList({ description: 'By the `key` of their cause.' }),
    includeDeleted: flag(
      t,
      'Take in the history. A subscription then reports a deletion as MODIFIED, with `deletedAt` set.',
    ),
  }),
});

const RequestConnection = connectionType<UpdateRequest>('UpdateRequest', Request);
const { Batch } = eventTypes<UpdateRequest>('UpdateRequest', Request);

builder.queryFields((t) => ({
  updateRequest: t.field({
    type: Request,
    nullable: true,
    description: 'A deleted request is found for as long as the history has it.',
    args: { name: t.arg.string({ required: true }) },
    resolve: (_, { name }, context) => findRequest(context, name),
  }),
  updateRequests: t.field({
    type: RequestConnection,
    nullable: true,
    description: 'In order of creation.',
    args: { filter: t.arg({ type: RequestFilter }), ...pageArgs(t.arg) },
    resolve: (_, args, context) => listRequests(context, args.filter, args),
  }),
}));

builder.subscriptionField('updateRequestEvents', (t) =>
  t.field({
    type: Batch,
    args: { filter: t.arg({ type: RequestFilter }), snapshot: snapshotArg(t.arg) },
    subscribe: (_, { filter, snapshot }, context) => subscribeToRequests(context, filter, snapshot),
    resolve: (batch) => batch,
  }),
);

const payload = resultType<UpdateRequest>('UpdateRequest', Request);
const CancelInput = builder.inputType('CancelUpdateRequestsInput', { fields: targetFields });
const RequeueInput = builder.inputType('RequeueUpdateRequestsInput', {
  fields: (t) => ({
    ...targetFields(t),
    allowDownstreamDeletion: flag(t, 'A request whose `deletesDownstream` is true or null is requeued only with this.'),
  }),
});

builder.mutationFields((t) => ({
  requeueUpdateRequests: t.field({
    type: payload('RequeueUpdateRequestsPayload'),
    nullable: true,
    description: "Sets these to Pending with no retries counted, using the caller's rights. Kyverno takes them up too.",
    args: { input: t.arg({ type: RequeueInput, required: true }) },
    resolve: (_, { input }, context) => requeueRequests(context, input),
  }),
  cancelUpdateRequests: t.field({
    type: payload('CancelUpdateRequestsPayload'),
    nullable: true,
    description:
      "Deletes these with the caller's rights. It does not interrupt processing, or keep Kyverno from filing more.",
    args: { input: t.arg({ type: CancelInput, required: true }) },
    resolve: (_, { input }, context) => cancelRequests(context, input),
  }),
}));
