import type { LoopState } from '../../resolvers/manager/control-loops.js';
import {
  type Expiry,
  expiryId,
  isTtlLoopState,
  listExpiries,
  listTtlLoops,
  subscribeToExpiries,
  type TtlLoopState,
} from '../../resolvers/ttl/expiries.js';
import { expiryProblem, writerCanDelete } from '../../resolvers/ttl/expiry-blockers.js';
import { cancelExpiries, mayRelabel, postponeExpiries } from '../../resolvers/ttl/mutations.js';
import { builder } from '../builder.js';
import { connectionType, pageArgs } from '../common/connection.js';
import { eventTypes, snapshotArg } from '../common/events.js';
import { resultType, targetFields } from '../common/mutation-result.js';
import { NodeInterface } from '../common/node.js';
import { ProblemType } from '../common/problem.js';
import { Resource, ResourceFilter, ResourceTypeType } from '../common/resources.js';
import { LOOP_INTERFACES } from '../manager/control-loops.js';

export const ExpiryState = builder.enumType('ExpiryState', {
  values: {
    SCHEDULED: {},
    OVERDUE: { description: 'Its time has passed, and it is still there.' },
    TERMINATING: { description: 'Its deletion has begun.' },
    INVALID: { description: 'The label cannot be read, so it deletes nothing.' },
    AMBIGUOUS: {
      description:
        'Kyverno misreads the label: `1.5d` becomes five days. Kyverno deletes by that reading, and kygraph does not.',
    },
  },
});

export const ExpiringResource = builder.objectRef<Expiry>('ExpiringResource').implement({
  description: 'An object with the label `cleanup.kyverno.io/ttl`.',
  interfaces: [NodeInterface],
  isTypeOf: (value) => 'ttl' in (value as object),
  fields: (t) => ({
    id: t.id({ resolve: expiryId }),
    resource: t.field({ type: Resource, resolve: (expiry) => expiry }),
    ttl: t.exposeString('ttl', { description: "The label's text." }),
    expiresAt: t.expose('expiresAt', {
      type: 'DateTime',
      nullable: true,
      description: "By Kyverno's reading of the label, if it has one.",
    }),
    state: t.expose('state', { type: ExpiryState }),
    problem: t.field({
      type: ProblemType,
      nullable: true,
      description: 'What is wrong with the label, or what keeps the object from being deleted.',
      resolve: (expiry, _, context) => expiryProblem(context, expiry),
    }),
    viewerCanPostpone: t.boolean({
      description: 'Whether the caller may patch the object, which postponing and cancelling both need.',
      resolve: (expiry, _, context) => mayRelabel(context, expiry),
    }),
  }),
});

const Filter = builder.inputType('ExpiringResourceFilter', {
  fields: (t) => ({
    resource: t.field({ type: ResourceFilter }),
    states: t.field({ type: [ExpiryState] }),
    expiresBefore: t.field({ type: 'DateTime' }),
    expiresFrom: t.field({ type: 'DateTime', description: 'Due at this time or later.' }),
  }),
});

const ExpiryConnection = connectionType<Expiry>('ExpiringResource', ExpiringResource);

const TtlController = builder.objectRef<TtlLoopState>('TtlController').implement({
  description: 'Follows the labelled objects of one resource, in whichever version the cluster prefers.',
  interfaces: LOOP_INTERFACES,
  isTypeOf: (value) => isTtlLoopState(value as LoopState),
  fields: (t) => ({
    resourceType: t.field({ type: ResourceTypeType, resolve: ({ loop }) => loop.type }),
    writerCanDelete: t.boolean({
      nullable: true,
      description:
        'Whether the present writer has the rights to expire this type. Null if there is no writer, or it cannot be told.',
      resolve: ({ loop }, _, context) => writerCanDelete(context, loop.type),
    }),
    expiringResources: t.field({
      type: ExpiryConnection,
      nullable: true,
      args: { filter: t.arg({ type: Filter }), ...pageArgs(t.arg) },
      resolve: ({ loop }, args, context) => listExpiries(context, args.filter, args, loop),
    }),
  }),
});

const TtlControllerConnection = connectionType<TtlLoopState>('TtlController', TtlController);
const { Batch } = eventTypes<Expiry>('ExpiringResource', ExpiringResource);

builder.queryFields((t) => ({
  ttlControllers: t.field({
    type: TtlControllerConnection,
    nullable: true,
    description: 'By name.',
    args: pageArgs(t.arg),
    resolve: (_, args, context) => listTtlLoops(context, args),
  }),
  expiringResources: t.field({
    type: ExpiryConnection,
    nullable: true,
    description: 'In order of expiry. Those with invalid labels come last.',
    args: { filter: t.arg({ type: Filter }), ...pageArgs(t.arg) },
    resolve: (_, args, context) => listExpiries(context, args.filter, args),
  }),
}));

builder.subscriptionField('expiringResourceEvents', (t) =>
  t.field({
    type: Batch,
    args: { filter: t.arg({ type: Filter }), snapshot: snapshotArg(t.arg) },
    subscribe: (_, { filter, snapshot }, context) => subscribeToExpiries(context, filter, snapshot),
    resolve: (batch) => batch,
  }),
);

const payload = resultType<Expiry>('ExpiringResource', ExpiringResource);
const CancelInput = builder.inputType('CancelExpiriesInput', { fields: targetFields });
const PostponeInput = builder.inputType('PostponeExpiriesInput', {
  fields: (t) => ({
    ...targetFields(t),
    until: t.field({
      type: 'DateTime',
      required: true,
      description: 'In the future, and no earlier than the present expiry.',
    }),
  }),
});

builder.mutationFields((t) => ({
  postponeExpiries: t.field({
    type: payload('PostponeExpiriesPayload'),
    nullable: true,
    description: "Writes a later time into the TTL label with the caller's rights, so Kyverno follows it too.",
    args: { input: t.arg({ type: PostponeInput, required: true }) },
    resolve: (_, { input }, context) => postponeExpiries(context, input),
  }),
  cancelExpiries: t.field({
    type: payload('CancelExpiriesPayload'),
    nullable: true,
    description: "Takes the TTL label off with the caller's rights, so Kyverno follows it too.",
    args: { input: t.arg({ type: CancelInput, required: true }) },
    resolve: (_, { input }, context) => cancelExpiries(context, input),
  }),
}));
