import { countOf, pickResults, reasonOf } from '../../resolvers/policy-cache/match-results.js';
import type { DeletingPreview, SelectedObject } from '../../resolvers/ttl/deleting-preview.js';
import { type ObjectLabelPreview, previewTtl, type TtlPreview } from '../../resolvers/ttl/ttl-preview.js';
import { builder } from '../builder.js';
import { ObjectInput } from '../common/object-input.js';
import { ProblemType } from '../common/problem.js';
import { Resource } from '../common/resources.js';
import { FIRST_ARG, MatchResult, RESULTS_ARG } from '../policy-cache/match-result.js';

const TtlReading = builder.enumType('TtlReading', {
  description: "How Kyverno reads a TTL label's value.",
  values: {
    DURATION: { description: "A time after the object's creation." },
    INSTANT: { description: 'A date or a time, in UTC.' },
    AMBIGUOUS: { description: 'A duration, but not the one that a person would read: `1.5d` becomes five days.' },
    INVALID: { description: 'It cannot be read, or a label cannot hold it.' },
    ABSENT: { description: 'No value was given, and the object has no label.' },
  },
});

const LabelPreview = builder.objectRef<ObjectLabelPreview>('TtlLabelPreview').implement({
  description: 'What a value of the label means. `explainExpiry` says whether anything would act on it.',
  fields: (t) => ({
    value: t.exposeString('value', { nullable: true, description: "The value given, or else the object's own." }),
    reading: t.expose('reading', { type: TtlReading, description: 'What sort of value it is.' }),
    meaning: t.exposeString('meaning', { description: 'In a sentence or two.' }),
    seconds: t.exposeFloat('seconds', { nullable: true, description: 'For a duration, as Kyverno reads it.' }),
    expiresAt: t.expose('expiresAt', {
      type: 'DateTime',
      nullable: true,
      description: "By Kyverno's reading. Null if nothing would be deleted.",
    }),
    due: t.exposeBoolean('due', { description: 'The time has passed, so the label would delete the object at once.' }),
    resource: t.expose('resource', { type: Resource, nullable: true, description: 'The object, if one was given.' }),
  }),
});

const Selected = builder.objectRef<SelectedObject>('SelectedObject').implement({
  description: 'An object that a deleting or cleanup policy selects, or may select.',
  fields: (t) => ({
    cursor: t.exposeString('cursor', { description: 'Give it as `after` for the objects that follow.' }),
    resource: t.field({ type: Resource, description: 'The object.', resolve: (object) => object }),
    createdAt: t.expose('createdAt', { type: 'DateTime', nullable: true, description: 'When it was created.' }),
    result: t.expose('result', { type: MatchResult, description: 'APPLIES if a run now would delete it.' }),
    reason: t.string({
      nullable: true,
      description: 'What spares it, or what is not known. Null when it would be deleted.',
      resolve: ({ verdict }) => reasonOf(verdict),
    }),
  }),
});

const PolicyPreview = builder.objectRef<DeletingPreview>('DeletingPolicyPreview').implement({
  description: 'When a deleting policy runs next, and what a run now would delete, of what the caller may list.',
  fields: (t) => ({
    kind: t.string({
      description: '`DeletingPolicy`, `NamespacedDeletingPolicy`, `ClusterCleanupPolicy` or `CleanupPolicy`.',
      resolve: ({ policy }) => policy.policyKind.kind,
    }),
    namespace: t.string({
      nullable: true,
      description: 'Null for a cluster-wide policy.',
      resolve: ({ policy }) => policy.namespace || null,
    }),
    name: t.string({ description: "The policy's name.", resolve: ({ policy }) => policy.name }),
    schedule: t.exposeString('schedule', { description: 'As written. It is read in UTC.' }),
    lastRunAt: t.expose('lastRunAt', { type: 'DateTime', nullable: true, description: 'Null if it has never run.' }),
    nextRunAt: t.expose('nextRunAt', {
      type: 'DateTime',
      nullable: true,
      description: 'In the past if a run is overdue. Null if the schedule gives no time: see `problems`.',
    }),
    examinedCount: t.exposeInt('examinedCount', { description: 'Objects that were looked at, at most 10,000.' }),
    selectedCount: t.int({
      description: 'Objects that it would delete.',
      resolve: ({ objects }) => countOf(objects, 'APPLIES'),
    }),
    unknownCount: t.int({
      description: 'Objects for which that cannot be told.',
      resolve: ({ objects }) => countOf(objects, 'UNKNOWN'),
    }),
    complete: t.exposeBoolean('complete', {
      description: 'False if it may select more than is counted: see `problems`.',
    }),
    objects: t.field({
      type: [Selected],
      description: 'APPLIES, then UNKNOWN, then those that a condition, an exception or a resource filter spares.',
      args: {
        results: t.arg({ type: [MatchResult], description: RESULTS_ARG }),
        first: t.arg.int({ required: true, defaultValue: 100, description: FIRST_ARG }),
        after: t.arg.string({ description: "An object's `cursor`. Each page is a new look at the cluster." }),
      },
      resolve: ({ objects }, { after, ...args }) =>
        pickResults(
          objects.filter(({ cursor }) => cursor > (after ?? '')),
          args,
        ),
    }),
    problems: t.expose('problems', {
      type: [ProblemType],
      description: 'What is wrong with the policy, what keeps it from running, and what the preview leaves out.',
    }),
  }),
});

const Preview = builder.objectRef<TtlPreview>('TtlPreview').implement({
  description: 'One of the two is set.',
  fields: (t) => ({
    label: t.expose('label', { type: LabelPreview, nullable: true, description: 'For `value` and `object`.' }),
    policy: t.expose('policy', {
      type: PolicyPreview,
      nullable: true,
      description: 'For `policy` and `policyManifest`.',
    }),
  }),
});

const Input = builder.inputType('PreviewTtlInput', {
  description: 'Give `value`, `object` or both; or else `policy` or `policyManifest` alone.',
  fields: (t) => ({
    value: t.string({
      description: "A value for `cleanup.kyverno.io/ttl`. Without it, the object's own label is read.",
    }),
    object: t.field({ type: ObjectInput, description: 'Durations count from its creation. Without it, from now.' }),
    policy: t.field({ type: ObjectInput, description: 'A stored deleting or cleanup policy.' }),
    policyManifest: t.field({
      type: 'JSON',
      description:
        'One that is not stored yet. Its conditions need `evaluate` on `drafts.kygraph.dev`, and without that are UNKNOWN.',
    }),
  }),
});

builder.queryField('previewTtl', (t) =>
  t.field({
    type: Preview,
    nullable: true,
    description:
      'What a TTL label or a deleting policy would delete, and when. It deletes nothing. ' +
      'Null if `object` or `policy` is missing or hidden.',
    args: { input: t.arg({ type: Input, required: true, description: 'What to preview.' }) },
    resolve: (_, { input }, context) => previewTtl(context, input),
  }),
);
