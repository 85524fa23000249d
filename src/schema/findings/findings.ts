import type { Findings } from '../../resolvers/findings/answer.js';
import { type Finding, listFindings, subscribeToFindings } from '../../resolvers/findings/findings.js';
import { builder } from '../builder.js';
import { ProblemType } from '../common/problem.js';
import { VISIBILITY } from '../common/visibility.js';
import { Reference } from '../update-request/requests.js';

const Severity = builder.enumType('Severity', {
  description: 'How grave a finding is.',
  values: {
    CRITICAL: { description: 'Writes to the cluster fail, or something is being lost, now.' },
    WARNING: { description: 'Kyverno is not doing what its policies say.' },
    INFO: { description: 'Worth knowing. It never makes `status` exit with 3.' },
  },
});

const FindingType = builder.objectRef<Finding>('Finding').implement({
  description: 'One cause that needs attention, however many objects it touches.',
  fields: (t) => ({
    id: t.exposeID('id', { description: 'It stays the same for as long as the finding lasts, on every replica.' }),
    code: t.exposeString('code', {
      description: 'Stable, and usable as a metric label, such as `admission-controller-down`.',
    }),
    severity: t.expose('severity', { type: Severity }),
    summary: t.exposeString('summary', { description: 'What is wrong, and what that does to users.' }),
    remedy: t.exposeString('remedy', {
      nullable: true,
      description: 'What to do: a paragraph and then, after an empty line, any commands or manifest.',
    }),
    manifest: t.exposeString('manifest', { nullable: true, description: 'The YAML in `remedy`, ready to apply.' }),
    next: t.exposeString('next', {
      nullable: true,
      description: 'The arguments of the `kygraph` command that says more, or puts it right.',
    }),
    since: t.expose('since', { type: 'DateTime', nullable: true, description: 'When it began, or was first seen.' }),
    sinceRecorded: t.exposeBoolean('isSinceRecorded', {
      description: 'False if `since` is only when this replica first saw it, so that it may be older.',
    }),
    subjects: t.expose('subjects', { type: [Reference], description: 'The first 20 objects that it touches.' }),
    subjectCount: t.exposeInt('subjectCount', { description: 'All that the caller may see.' }),
  }),
});

export const FindingsType = builder.objectRef<Findings>('Findings').implement({
  description: 'What is wrong with Kyverno, as far as the caller may know.',
  fields: (t) => ({
    nodes: t.expose('nodes', { type: [FindingType], description: 'Gravest first.' }),
    unchecked: t.expose('unchecked', {
      type: [ProblemType],
      description: 'Checks that could not be made, such as for a missing right. With any here, all may not be well.',
    }),
    synced: t.exposeBoolean('synced', {
      description: 'False while something that the checks read is loading or out of date.',
    }),
    visibility: t.expose('visibility', VISIBILITY),
  }),
});

builder.queryField('findings', (t) =>
  t.field({
    type: FindingsType,
    nullable: true,
    description: 'Is Kyverno working? Just after a start it waits a few seconds for first reads.',
    resolve: (_, __, context) => listFindings(context),
  }),
);

builder.subscriptionField('findingEvents', (t) =>
  t.field({
    type: FindingsType,
    description: 'The present findings, and again whenever they change.',
    subscribe: (_, __, context) => subscribeToFindings(context),
    resolve: (findings) => findings,
  }),
);
