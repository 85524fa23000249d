import {
  explainObject,
  type ObjectReport,
  type ObjectStory,
  type Output,
  type ReportedResult,
} from '../../resolvers/object-story/object-story.js';
import type { Origin } from '../../resolvers/object-story/origin.js';
import type { Deletion } from '../../resolvers/ttl/deletions.js';
import { builder } from '../builder.js';
import { ObjectInput } from '../common/object-input.js';
import { Resource } from '../common/resources.js';
import { DriftType } from '../drift/drift.js';
import { Matches } from '../policy-cache/policy-matches.js';
import { ResultType } from '../results/results.js';
import { Explanation } from '../ttl/expiry-explanation.js';
import { Reference, Request } from '../update-request/requests.js';

const DeletionCause = builder.enumType('DeletionCause', {
  description: 'What deletes an object.',
  values: {
    TTL_LABEL: { description: 'Its own TTL label.' },
    DELETING_POLICY: { description: 'A DeletingPolicy or NamespacedDeletingPolicy.' },
    CLEANUP_POLICY: { description: 'A ClusterCleanupPolicy or CleanupPolicy.' },
    OWNER: { description: 'The garbage collector, once its owners are gone.' },
    NAMESPACE: { description: 'The deletion of its namespace. It is listed only if something will delete that.' },
    TRIGGER: { description: 'It is synchronised output, and goes with its trigger.' },
  },
});

const DeletionType = builder.objectRef<Deletion>('Deletion').implement({
  description: 'One thing that will delete an object, or may, if it stays as it is.',
  fields: (t) => ({
    cause: t.expose('cause', { type: DeletionCause }),
    by: t.expose('by', {
      type: Reference,
      nullable: true,
      description: 'The policy, or the object that it goes with.',
    }),
    at: t.expose('at', {
      type: 'DateTime',
      nullable: true,
      description: 'Null if nothing is known that will delete `by`.',
    }),
    certain: t.exposeBoolean('isCertain', {
      description: 'False if a condition cannot be evaluated, or it has other owners.',
    }),
    message: t.exposeString('message'),
  }),
});

const OriginType = builder.objectRef<Origin>('ObjectOrigin').implement({
  description: "What an object's labels say generated it. Whoever can write the object can write those.",
  fields: (t) => ({
    policyName: t.exposeString('policyName'),
    policy: t.expose('policy', { type: Reference, nullable: true, description: 'Null if it is gone or hidden.' }),
    rule: t.exposeString('rule', { nullable: true, description: 'Null for a GeneratingPolicy.' }),
    trigger: t.expose('trigger', {
      type: Reference,
      nullable: true,
      description: 'It has no name if it is gone or hidden.',
    }),
    source: t.expose('source', { type: Reference, nullable: true, description: 'What a classic rule cloned.' }),
    synchronized: t.exposeBoolean('synchronized', { nullable: true, description: 'Null with `policy`.' }),
  }),
});

const OutputType = builder.objectRef<Output>('GeneratedObject').implement({
  description: 'An object whose labels name another as its trigger.',
  fields: (t) => ({
    resource: t.expose('resource', { type: Reference }),
    policyName: t.exposeString('policyName'),
    rule: t.exposeString('rule', { nullable: true }),
  }),
});

const Result = builder.objectRef<ReportedResult>('ReportedResult').implement({
  description: 'One result, as a policy report has it.',
  fields: (t) => ({
    policy: t.exposeString('policy'),
    rule: t.exposeString('rule', { nullable: true }),
    result: t.exposeString('result', { description: '`pass`, `fail`, `warn`, `error` or `skip`.' }),
    message: t.exposeString('message', { nullable: true }),
    at: t.expose('at', { type: 'DateTime', nullable: true }),
  }),
});

const Report = builder.objectRef<ObjectReport>('ObjectReport').implement({
  description: "An object's policy report.",
  fields: (t) => ({
    results: t.expose('results', { type: [Result] }),
    staleness: t.exposeString('staleness', { nullable: true, description: 'Why it is out of date, or may be.' }),
  }),
});

const Story = builder.objectRef<ObjectStory>('ObjectExplanation').implement({
  description: 'What Kyverno did with an object, and what it will do. Each list has at most 100 items.',
  fields: (t) => ({
    resource: t.field({ type: Resource, resolve: (story) => story }),
    origin: t.expose('origin', { type: OriginType, nullable: true, description: 'Null if no rule generated it.' }),
    outputs: t.expose('outputs', {
      type: [OutputType],
      description: 'What was generated for it, of the types that policies name now.',
    }),
    requests: t.expose('requests', {
      type: [Request],
      description: 'Those that it set off, and that this replica remembers. Newest first.',
    }),
    drift: t.expose('drift', {
      type: [DriftType],
      description: 'Its own, and that of what it should have set off, the uncertain too.',
    }),
    matches: t.expose('matches', {
      type: Matches,
      nullable: true,
      description: 'As `matchPolicies` gives them for its creation.',
    }),
    results: t.expose('results', {
      type: [ResultType],
      description: 'What the background policies decide about it now, gravest first.',
    }),
    report: t.expose('report', {
      type: Report,
      nullable: true,
      description: 'Null if it has none, or that is hidden.',
    }),
    deletions: t.expose('deletions', { type: [DeletionType], description: 'Soonest first.' }),
    expiry: t.expose('expiry', { type: Explanation, description: 'As `explainExpiry` gives it.' }),
    gaps: t.exposeStringList('gaps', { description: 'What is hidden, could not be read, or is cut short.' }),
  }),
});

builder.queryField('explainObject', (t) =>
  t.field({
    type: Story,
    nullable: true,
    description: "An object's whole story, read with the caller's rights. Null if it is missing or hidden.",
    args: { object: t.arg({ type: ObjectInput, required: true }) },
    resolve: (_, { object }, context) => explainObject(context, object),
  }),
);
