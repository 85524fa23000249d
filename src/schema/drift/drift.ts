import { type DriftPage, type IdentifiedDrift, listDrift } from '../../resolvers/drift/drift.js';
import { regenerate } from '../../resolvers/drift/regenerate.js';
import { builder } from '../builder.js';
import { connectionType, pageArgs } from '../common/connection.js';
import { resultType, targetFields } from '../common/mutation-result.js';
import { ProblemType } from '../common/problem.js';
import { Change } from '../update-request/plan.js';
import { Reference } from '../update-request/requests.js';

const DriftState = builder.enumType('DriftState', {
  description: 'How an object is out of line.',
  values: {
    MISSING: { description: 'A rule should have made it, and it is not there.' },
    DIFFERENT: { description: 'It is synchronised, and differs from what its rule would make.' },
    ORPHANED: { description: 'Its labels name a policy, rule or trigger that is gone.' },
  },
});

export const DriftType = builder.objectRef<IdentifiedDrift>('Drift').implement({
  description: 'An object that is not as a generate rule would have it. Whoever may list its type there sees it.',
  fields: (t) => ({
    id: t.exposeID('id', { description: 'The same on every replica.' }),
    state: t.expose('state', { type: DriftState }),
    resource: t.expose('resource', {
      type: Reference,
      description: 'It has no name if the rule fails before it gives one.',
    }),
    policyKind: t.string({
      nullable: true,
      description: 'Null for an orphan.',
      resolve: ({ policy }) => policy?.policyKind.kind,
    }),
    policyName: t.exposeString('policyName'),
    rule: t.exposeString('rule', { nullable: true, description: 'Null for a GeneratingPolicy.' }),
    trigger: t.field({
      type: Reference,
      nullable: true,
      description: 'Null if the caller may not know of it.',
      resolve: ({ trigger }) =>
        trigger && {
          apiVersion: trigger.apiVersion,
          kind: trigger.kind,
          namespace: trigger.namespace === '' ? undefined : trigger.namespace,
          name: trigger.name,
          uid: trigger.uid,
        },
    }),
    changes: t.expose('changes', {
      type: [Change],
      description: 'For DIFFERENT: `before` is what is there, and `after` what the rule would make.',
    }),
    cause: t.exposeString('cause', {
      nullable: true,
      description: 'Why, where that is known: a missing right, a missing clone source, a discarded request.',
    }),
    since: t.expose('since', {
      type: 'DateTime',
      nullable: true,
      description: 'When the rule should have acted. Null for an orphan.',
    }),
    uncertain: t.boolean({
      description: 'It is absent, and nothing shows whether it should have been made or someone deleted it.',
      resolve: ({ isUncertain }) => isUncertain ?? false,
    }),
  }),
});

const Connection = connectionType<IdentifiedDrift>('Drift', DriftType);

builder.objectFields(Connection, (t) => ({
  uncertainCount: t.int({
    description: 'How many that match are `uncertain`. They are listed only with `includeUncertain`.',
    resolve: (page) => (page as DriftPage).uncertainCount,
  }),
  problems: t.field({
    type: [ProblemType],
    description: 'What could not be looked at.',
    resolve: (page) => (page as DriftPage).problems,
  }),
  checkedAt: t.field({
    type: 'DateTime',
    description: 'When the cluster was listed.',
    resolve: (page) => (page as DriftPage).checkedAt,
  }),
}));

const Filter = builder.inputType('DriftFilter', {
  fields: (t) => ({
    states: t.field({ type: [DriftState], description: 'Without ORPHANED, fewer types have to be listed.' }),
    policyNames: t.stringList({ description: 'Each a name, or `namespace/name`.' }),
    namespaces: t.stringList({ description: 'Of the object. The empty string matches cluster-scoped ones.' }),
    ids: t.idList(),
    search: t.stringList({
      description: 'Terms as in `ResourceSearch`, for the kind, `namespace/name` or the policy.',
    }),
    includeUncertain: t.boolean(),
  }),
});

builder.queryField('drift', (t) =>
  t.field({
    type: Connection,
    nullable: true,
    description:
      'Generated objects that are missing, different or orphaned, in order of namespace, kind and name. ' +
      'Triggers and outputs are listed from the API server when asked for. What changed in the last 5 s is left out.',
    args: { filter: t.arg({ type: Filter }), ...pageArgs(t.arg) },
    resolve: (_, args, context) => listDrift(context, args),
  }),
);

const Payload = resultType<IdentifiedDrift>('Drift', DriftType)('RegeneratePayload');
const Input = builder.inputType('RegenerateInput', { fields: targetFields });

builder.mutationField('regenerate', (t) =>
  t.field({
    type: Payload,
    nullable: true,
    description: 'Files update requests, as the caller, for whoever processes them. It deletes nothing.',
    args: { input: t.arg({ type: Input, required: true }) },
    resolve: (_, { input }, context) => regenerate(context, input),
  }),
);
