import type { FieldRef } from '@pothos/core';
import { firstOf } from '../../resolvers/common/connection.js';
import { type Effect, type Impact, ImpactRequest, type WorkloadImpact } from '../../resolvers/results/impact.js';
import { builder, type Types } from '../builder.js';
import { pageArgs } from '../common/connection.js';
import { ProblemType } from '../common/problem.js';
import { ResultConnection, ResultType } from './results.js';

const Input = builder.inputType('ImpactInput', {
  fields: (t) => ({
    manifests: t.field({
      type: ['JSON'],
      required: true,
      description: 'Policies, exceptions and bindings, each added or put in place of the one with its kind and name.',
    }),
    namespace: t.string({ description: 'For a manifest of a namespaced kind that names none. By default `default`.' }),
  }),
});

type Tally = Impact['counts'];

const Counts = builder.interfaceRef<Tally>('ImpactCounts').implement({
  description: 'Counts of results.',
  fields: (t) => ({
    brokenCount: t.exposeInt('broken'),
    deniedCount: t.exposeInt('denied', { description: 'Those of the broken that admission would deny.' }),
    fixedCount: t.exposeInt('fixed'),
    unknownCount: t.exposeInt('unknown'),
  }),
});

const OfNamespace = builder.objectRef<Impact['namespaces'][number]>('NamespaceImpact').implement({
  interfaces: [Counts],
  fields: (t) => ({ namespace: t.string({ nullable: true, resolve: ({ namespace }) => namespace || null }) }),
});

const OfWorkload = builder.objectRef<WorkloadImpact>('WorkloadImpact').implement({
  description:
    'An object that has no controller, together with what it made: a Deployment, its ReplicaSets and its Pods.',
  interfaces: [Counts],
  fields: (t) => ({
    namespace: t.string({ nullable: true, resolve: ({ namespace }) => namespace || null }),
    kind: t.exposeString('kind'),
    name: t.exposeString('name'),
    example: t.expose('example', {
      type: ResultType,
      description: 'One of its results, a broken one if there is any.',
    }),
  }),
});

const ImpactType = builder.objectRef<Pick<ImpactRequest, 'answer'>>('Impact').implement({
  description:
    'What drafts would change, among the objects that the caller may list. Later pages come from the same scan for two minutes.',
  fields: (t) => {
    const list = (effect: Effect, description: string): FieldRef<Types> =>
      t.field({
        type: ResultConnection,
        description,
        args: pageArgs(t.arg),
        resolve: async (request, args) => (await request.answer(Boolean(args.after))).page(effect, args),
      });
    const count = (field: keyof Tally, description?: string): FieldRef<Types> =>
      t.int({ description, resolve: async (request) => (await request.answer()).counts[field] });
    const firstArg = { first: pageArgs(t.arg).first };
    return {
      broken: list('broken', 'Failures that are new, or newly enforced.'),
      fixed: list('fixed', 'Present failures that would end.'),
      unknown: list('unknown', 'Results of which it cannot be told whether they break.'),
      brokenCount: count('broken'),
      deniedCount: count('denied', 'Those of the broken that admission would deny.'),
      fixedCount: count('fixed'),
      unknownCount: count('unknown'),
      byWorkload: t.field({
        type: [OfWorkload],
        description: 'Those with most broken results first.',
        args: firstArg,
        resolve: async (request, { first }) => firstOf((await request.answer()).workloads, first),
      }),
      byNamespace: t.field({
        type: [OfNamespace],
        description: 'Likewise.',
        args: firstArg,
        resolve: async (request, { first }) => firstOf((await request.answer()).namespaces, first),
      }),
      workloadCount: t.int({ resolve: async (request) => (await request.answer()).workloadCount }),
      namespaceCount: t.int({ resolve: async (request) => (await request.answer()).namespaces.length }),
      examinedCount: t.int({
        description: 'How many objects have been judged.',
        resolve: async (request) => (await request.answer()).scan.examinedCount,
      }),
      done: t.boolean({
        description: 'False only in an event that tells of progress.',
        resolve: async (request) => (await request.answer()).isDone,
      }),
      complete: t.boolean({
        description: 'Every object was judged, against present policies.',
        resolve: async (request) => (await request.answer()).isComplete,
      }),
      problems: t.field({
        type: [ProblemType],
        description: 'What was left out, and which drafts have no effect.',
        resolve: async (request) => (await request.answer()).allProblems,
      }),
    };
  },
});

builder.queryField('impact', (t) =>
  t.field({
    type: ImpactType,
    nullable: true,
    description:
      'What would change if these were applied. It needs `evaluate` on `drafts.kygraph.dev`. Nothing is written.',
    args: { input: t.arg({ type: Input, required: true }) },
    resolve: (_, { input }, context) => ImpactRequest.of(context, input),
  }),
);

builder.subscriptionField('impactEvents', (t) =>
  t.field({
    type: ImpactType,
    description:
      'As `impact`, with what has been found so far, four times a second. It ends after the event that is `done`.',
    args: { input: t.arg({ type: Input, required: true }) },
    subscribe: async (_, { input }, context) => (await ImpactRequest.of(context, input)).progress(),
    resolve: (event) => event,
  }),
);
