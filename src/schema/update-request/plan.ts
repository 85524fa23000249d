import { type FieldChange, planFor, type PlannedWrite, type RequestPlan } from '../../resolvers/update-request/plan.js';
import { builder } from '../builder.js';
import { ProblemType } from '../common/problem.js';
import { Reference, Request } from './requests.js';

const Action = builder.enumType('PlannedAction', { values: ['CREATE', 'UPDATE', 'DELETE'] as const });

export const Change = builder.objectRef<FieldChange>('FieldChange').implement({
  description: "One field that would differ. A Secret's values and annotations are given as `(hidden)`.",
  fields: (t) => ({
    path: t.exposeString('path', { description: 'A JSON Pointer.' }),
    before: t.field({
      type: 'JSON',
      nullable: true,
      description: 'Null if the field is added.',
      resolve: ({ before }) => before,
    }),
    after: t.field({
      type: 'JSON',
      nullable: true,
      description: 'Null if the field is removed.',
      resolve: ({ after }) => after,
    }),
  }),
});

const Write = builder.objectRef<PlannedWrite>('PlannedWrite').implement({
  fields: (t) => ({
    action: t.expose('action', { type: Action }),
    resource: t.expose('resource', { type: Reference }),
    subresource: t.exposeString('subresource', { nullable: true }),
    changes: t.expose('changes', {
      type: [Change],
      description: 'Before any defaults and admission. A deletion has none.',
    }),
  }),
});

const Plan = builder.objectRef<RequestPlan>('UpdateRequestPlan').implement({
  fields: (t) => ({
    writes: t.expose('writes', { type: [Write], description: 'In the order in which they would be made.' }),
    problems: t.expose('problems', {
      type: [ProblemType],
      description:
        'What could not be planned, perhaps for want of your own rights. With any, `writes` may be incomplete.',
    }),
    notes: t.exposeStringList('notes', { description: 'What would be left alone on purpose, and why.' }),
  }),
});

builder.objectField(Request, 'plan', (t) =>
  t.field({
    type: Plan,
    nullable: true,
    description:
      "What kygraph would create, change or delete to process it now. It reads with the caller's rights and writes nothing. Null once the request is gone.",
    resolve: (request, _, context) => planFor(context, request),
  }),
);
