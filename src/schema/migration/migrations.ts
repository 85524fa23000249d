import type { Conversion, RefusedPart } from '../../engine/convert/conversion.js';
import {
  type Migration,
  MIGRATION_STATES,
  MIGRATION_STEPS,
  type MigrationStep,
} from '../../engine/convert/migration.js';
import { convertPolicies, type Listed, migrations } from '../../resolvers/migration/migrations.js';
import { builder } from '../builder.js';
import { ObjectInput } from '../common/object-input.js';
import { PolicyComparison } from './compare.js';

const Input = builder.inputType('MigrationInput', {
  description:
    'At most one of `manifests` and `stored`. With neither, it means all in the cluster that the caller may list.',
  fields: (t) => ({
    manifests: t.field({ type: ['JSON'], description: 'Classic policies and exceptions, with any twins.' }),
    stored: t.field({
      type: [ObjectInput],
      description: 'Classic ones in the cluster. A policy brings its exceptions along.',
    }),
    namespace: t.string({ description: 'For whatever is namespaced and names none. By default `default`.' }),
  }),
});

const Refusal = builder.objectRef<RefusedPart>('ConversionRefusal').implement({
  description: 'A part that has no exact counterpart in CEL.',
  fields: (t) => ({
    rule: t.string({ nullable: true, resolve: ({ rule }) => rule || null }),
    construct: t.exposeString('construct', { description: 'As the policy has it.' }),
    reason: t.exposeString('reason'),
  }),
});

type Named = Pick<Conversion, 'kind' | 'namespace' | 'name'>;

const NamedPolicy = builder.interfaceRef<Named>('NamedPolicy').implement({
  description: 'A policy or an exception, in the cluster or not.',
  fields: (t) => ({
    kind: t.exposeString('kind'),
    namespace: t.string({ nullable: true, resolve: ({ namespace }) => namespace || null }),
    name: t.exposeString('name'),
  }),
});

const NOTES = 'What the maintainer of its twins should know.';

const PolicyConversion = builder.objectRef<Conversion>('PolicyConversion').implement({
  interfaces: [NamedPolicy],
  fields: (t) => ({
    manifests: t.field({
      type: ['JSON'],
      description: 'Its twins. There are none if anything is refused.',
      resolve: ({ manifests }) => manifests,
    }),
    refusals: t.expose('refusals', { type: [Refusal] }),
    notes: t.exposeStringList('notes', { description: NOTES }),
  }),
});

const Twin = builder.objectRef<Named>('PolicyTwin').implement({
  description:
    'A CEL policy or exception that has the annotation `kygraph.dev/converted-from`, or else the name of the classic one.',
  interfaces: [NamedPolicy],
});

const StepName = builder.enumType('MigrationStepName', { values: MIGRATION_STEPS });

const Step = builder.objectRef<MigrationStep>('MigrationStep').implement({
  fields: (t) => ({
    step: t.expose('step', { type: StepName }),
    done: t.exposeBoolean('done'),
    advice: t.exposeString('advice', { description: 'Empty once it is done.' }),
  }),
});

const State = builder.enumType('MigrationState', {
  description:
    '`TWIN_AGREES` is evidence and no proof. With `TWIN_UNPROVEN` no difference was found, but not all could be tried.',
  values: MIGRATION_STATES,
});

const PolicyMigration = builder.objectRef<Migration>('PolicyMigration').implement({
  interfaces: [NamedPolicy],
  fields: (t) => ({
    state: t.expose('state', { type: State }),
    refusals: t.expose('refusals', { type: [Refusal] }),
    notes: t.exposeStringList('notes', { description: NOTES }),
    twins: t.expose('twins', { type: [Twin] }),
    comparison: t.expose('comparison', {
      type: PolicyComparison,
      nullable: true,
      description: 'Of a policy with twins that can be compared.',
    }),
    steps: t.expose('steps', { type: [Step], description: 'Those of the cut-over that it needs, in order.' }),
  }),
});

const GAPS = 'Why there may be more, or why a twin or an exception may have been missed.';
const RIGHTS = 'It needs `evaluate` on `drafts.kygraph.dev`. Nothing is written.';

const Conversions = builder.objectRef<Listed<Conversion>>('PolicyConversions').implement({
  fields: (t) => ({
    items: t.expose('items', { type: [PolicyConversion] }),
    gaps: t.exposeStringList('gaps', { description: GAPS }),
  }),
});

const Migrations = builder.objectRef<Listed<Migration>>('PolicyMigrations').implement({
  fields: (t) => ({
    items: t.expose('items', { type: [PolicyMigration] }),
    gaps: t.exposeStringList('gaps', { description: GAPS }),
  }),
});

builder.queryFields((t) => ({
  convertPolicies: t.field({
    type: Conversions,
    nullable: true,
    description: `Classic policies, cleanup policies and exceptions in the CEL kinds. ${RIGHTS}`,
    args: {
      input: t.arg({ type: Input }),
      audit: t.arg.boolean({
        defaultValue: false,
        description: 'Validating twins only audit, whatever the classic rules do.',
      }),
    },
    resolve: (_, { input, audit }, context) => convertPolicies(context, input ?? {}, audit === true),
  }),
  migrations: t.field({
    type: Migrations,
    nullable: true,
    description: `How far each classic policy, cleanup policy and exception has come. Twins are compared as by \`comparePolicies\`. ${RIGHTS}`,
    args: { input: t.arg({ type: Input }) },
    resolve: (_, { input }, context) => migrations(context, input ?? {}),
  }),
}));
