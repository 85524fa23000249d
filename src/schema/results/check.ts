import { type Check, check } from '../../resolvers/results/check.js';
import { builder } from '../builder.js';
import { VISIBILITY } from '../common/visibility.js';
import { AdmissionOperation, RequesterInput } from '../policy-cache/policy-matches.js';
import { ResultType } from './results.js';

const Input = builder.inputType('CheckInput', {
  fields: (t) => ({
    manifest: t.field({ type: 'JSON', required: true }),
    namespace: t.string({ description: 'For a manifest that names none. By default `default`.' }),
    operation: t.field({
      type: AdmissionOperation,
      description: 'By default UPDATE if the object exists, and otherwise CREATE.',
    }),
    user: t.field({ type: RequesterInput, description: 'By default the caller. For anyone else there is no dry run.' }),
  }),
});

const CheckType = builder.objectRef<Check>('Check').implement({
  description: 'What admission would make of a manifest.',
  fields: (t) => ({
    accepted: t.exposeBoolean('accepted', {
      nullable: true,
      description: 'Whether admission would let it in. Null if that cannot be told.',
    }),
    operation: t.expose('operation', { type: AdmissionOperation }),
    namespace: t.string({
      nullable: true,
      description: 'Where it would be.',
      resolve: ({ namespace }) => namespace || null,
    }),
    results: t.expose('results', {
      type: [ResultType],
      description: 'Of a policy that the caller may not list, only a denial, as a dry run shows it.',
    }),
    dryRun: t.exposeBoolean('isDryRun', { description: 'Whether the API server was sent a dry run, as the caller.' }),
    denial: t.exposeString('denial', {
      nullable: true,
      description: "The API server's words, if it refused the dry run.",
    }),
    synced: t.exposeBoolean('synced', { description: 'False if the results may rest on old policies or exceptions.' }),
    visibility: t.expose('visibility', VISIBILITY),
    notes: t.exposeStringList('notes', { description: 'What is assumed, hidden or left out.' }),
  }),
});

builder.queryField('check', (t) =>
  t.field({
    type: CheckType,
    nullable: true,
    description: 'Would this manifest be let in, and if not, by which rule? Nothing is stored.',
    args: { input: t.arg({ type: Input, required: true }) },
    resolve: (_, { input }, context) => check(context, input),
  }),
);
