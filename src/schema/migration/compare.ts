import type { FieldRef } from '@pothos/core';
import { AGREEMENTS, type ComparisonReport, type DifferenceReport, SOURCES } from '../../engine/compare/comparison.js';
import { VERDICTS } from '../../engine/compare/trial.js';
import { comparePolicies } from '../../resolvers/migration/compare.js';
import { builder, type Types } from '../builder.js';
import { ObjectInput } from '../common/object-input.js';
import { AdmissionOperation } from '../policy-cache/policy-matches.js';

const PolicySource = builder.inputType('PolicySourceInput', {
  description:
    'One of the two fields. Exceptions and bindings in the cluster count too, as far as the caller may list them.',
  fields: (t) => ({
    manifests: t.field({ type: ['JSON'], description: 'Policies, with any exceptions and bindings.' }),
    stored: t.field({ type: ObjectInput, description: 'A policy in the cluster.' }),
  }),
});

const Input = builder.inputType('ComparisonInput', {
  fields: (t) => ({
    old: t.field({ type: PolicySource, required: true }),
    new: t.field({ type: PolicySource, required: true }),
    objects: t.field({ type: ['JSON'], description: 'Manifests to try as well.' }),
    namespace: t.string({ description: 'For whatever is namespaced and names none. By default `default`.' }),
  }),
});

const Source = builder.enumType('ObjectSource', {
  description: 'Made from the fields that the rules name, given by the caller, or listed from the cluster.',
  values: SOURCES,
});

const Tried = builder.objectRef<ComparisonReport['tried'][number]>('ObjectsTried').implement({
  fields: (t) => ({
    source: t.expose('source', { type: Source }),
    total: t.exposeInt('total'),
    bothFail: t.exposeInt('bothFail'),
    differing: t.exposeInt('differing', { description: 'The search among derived objects ends at the first.' }),
    unknown: t.exposeInt('unknown'),
  }),
});

const Verdict = builder.enumType('PolicyVerdict', {
  description: 'An error counts as a failure, unless the failure policy is `Ignore`.',
  values: VERDICTS,
});

const Decision = builder.objectRef<DifferenceReport['old']>('PolicyDecision').implement({
  fields: (t) => ({
    verdict: t.expose('verdict', { type: Verdict }),
    message: t.exposeString('message', { description: 'Empty for a pass.' }),
  }),
});

const Mutation = builder.objectRef<DifferenceReport['changes'][number]>('MutationDifference').implement({
  description: 'A field as each side leaves it. A value is null if it is absent, or if the object is in the cluster.',
  fields: (t) => ({
    path: t.exposeString('path'),
    old: t.expose('old', { type: 'JSON', nullable: true }),
    new: t.expose('new', { type: 'JSON', nullable: true }),
  }),
});

const Difference = builder.objectRef<DifferenceReport>('PolicyDifference').implement({
  fields: (t) => {
    const json = (field: 'object' | 'oldObject' | 'namespaceObject' | 'user', description: string): FieldRef<Types> =>
      t.expose(field, { type: 'JSON', nullable: true, description });
    return {
      source: t.expose('source', { type: Source }),
      operation: t.expose('operation', { type: AdmissionOperation }),
      kind: t.exposeString('kind'),
      namespace: t.exposeString('namespace', { nullable: true }),
      name: t.exposeString('name'),
      object: json('object', 'Of a derived object, without its defaults.'),
      oldObject: json('oldObject', 'What an update replaces, if that is another object.'),
      namespaceObject: json('namespaceObject', "Its Namespace's metadata, if that matters."),
      user: json('user', 'The requester, if that matters.'),
      old: t.expose('old', { type: Decision }),
      new: t.expose('new', { type: Decision }),
      changes: t.expose('changes', { type: [Mutation], description: 'The first 20.' }),
    };
  },
});

const Agreement = builder.enumType('Agreement', {
  description: '`AGREE` is evidence and no proof. With `UNKNOWN` no difference was found, but there are gaps.',
  values: AGREEMENTS,
});

export const PolicyComparison = builder.objectRef<ComparisonReport>('PolicyComparison').implement({
  fields: (t) => ({
    agreement: t.expose('agreement', { type: Agreement }),
    differences: t.expose('differences', { type: [Difference], description: 'The smallest from each source.' }),
    tried: t.expose('tried', { type: [Tried] }),
    fields: t.exposeStringList('fields', { description: 'What was varied in the derived requests of the first type.' }),
    gaps: t.exposeStringList('gaps', { description: 'Why a difference could have been missed.' }),
    notes: t.exposeStringList('notes'),
  }),
});

builder.queryField('comparePolicies', (t) =>
  t.field({
    type: PolicyComparison,
    nullable: true,
    description:
      'Whether two sets of policies decide, mutate, generate and delete alike, whatever their failure actions. It needs `evaluate` on `drafts.kygraph.dev`. Nothing is written.',
    args: { input: t.arg({ type: Input, required: true }) },
    resolve: (_, { input }, context) => comparePolicies(context, input),
  }),
);
