import { type ExpiryExplanation, explainExpiry, type Reason } from '../../resolvers/ttl/expiry-explanation.js';
import { builder } from '../builder.js';
import { ObjectInput } from '../common/object-input.js';
import { Resource } from '../common/resources.js';
import { ExpiringResource, ExpiryState } from './expiries.js';

const ReasonCode = builder.enumType('ExpiryReasonCode', {
  description: 'Why an object is still there.',
  values: {
    NO_LABEL: { description: 'It has no TTL label.' },
    ANNOTATION_NOT_LABEL: { description: 'The key is an annotation, which counts for nothing.' },
    MISPLACED_LABEL: { description: 'The label is on its Pod template, or under a key that only looks right.' },
    INVALID_VALUE: { description: 'The label cannot be read.' },
    AMBIGUOUS_VALUE: {
      description: 'Kyverno misreads the label, and deletes by its own reading. kygraph never deletes on it.',
    },
    TYPE_CANNOT_EXPIRE: { description: 'Its type cannot be listed, watched and deleted.' },
    MISSING_VERB: { description: "The writer's account lacks `list`, `watch` or `delete` on the type." },
    FINALIZER: { description: 'Its deletion is waiting for finalizers, or will.' },
    TERMINATING: { description: 'Its deletion has begun, and it is in its grace period.' },
    LOOP_STOPPED: { description: "kygraph's loop for the type, or its TTL controller, is stopped." },
    NO_WRITER: { description: 'Neither Kyverno nor kygraph is deleting expired objects.' },
    DELETE_FAILED: { description: "kygraph's last attempt to delete it failed. Only the leading replica knows." },
    NOT_YET_DUE: { description: 'Its time has not come.' },
    DUE: { description: 'Its time has passed, and nothing is known to be in the way.' },
    OTHER_DELETION: {
      description: 'Something else will delete it, or may: a policy, its owner, its trigger or its namespace.',
    },
    UNKNOWN: { description: 'Something that the answer rests on could not be read.' },
  },
});

const ExpiryReason = builder.objectRef<Reason>('ExpiryReason').implement({
  description: 'One thing that keeps an object, or that will once it is due.',
  fields: (t) => ({
    code: t.expose('code', { type: ReasonCode, description: 'For programs.' }),
    message: t.exposeString('message', { description: 'For people.' }),
    remedy: t.exposeString('remedy', { nullable: true, description: 'What to do about it, if anything.' }),
  }),
});

export const Explanation = builder.objectRef<ExpiryExplanation>('ExpiryExplanation').implement({
  description: 'Why an object has not been deleted, from a live read of it.',
  fields: (t) => ({
    resource: t.field({ type: Resource, description: 'The object.', resolve: (explanation) => explanation }),
    ttl: t.string({ nullable: true, description: "The label's text.", resolve: ({ expiry }) => expiry?.ttl }),
    expiresAt: t.field({
      type: 'DateTime',
      nullable: true,
      description: "By Kyverno's reading of the label, if it has one.",
      resolve: ({ expiry }) => expiry?.expiresAt,
    }),
    state: t.field({
      type: ExpiryState,
      nullable: true,
      description: 'Null without a label.',
      resolve: ({ expiry }) => expiry?.state,
    }),
    expiringResource: t.expose('expiry', {
      type: ExpiringResource,
      nullable: true,
      description: 'Its ID is the one to postpone or cancel. Null without a label.',
    }),
    reasons: t.expose('reasons', {
      type: [ExpiryReason],
      description: 'Never empty. The one that matters most comes first.',
    }),
  }),
});

builder.queryField('explainExpiry', (t) =>
  t.field({
    type: Explanation,
    nullable: true,
    description: 'Why an object has not been deleted. Null if it is missing or hidden.',
    args: {
      object: t.arg({ type: ObjectInput, required: true, description: 'Any object, with or without the label.' }),
    },
    resolve: (_, { object }, context) => explainExpiry(context, object),
  }),
);
