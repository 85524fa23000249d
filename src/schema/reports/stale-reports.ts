import { listStaleReports, type StaleReport, type StaleReportPage } from '../../resolvers/reports/stale-reports.js';
import { builder } from '../builder.js';
import { connectionType, pageArgs } from '../common/connection.js';
import { ProblemType } from '../common/problem.js';
import { Resource } from '../common/resources.js';
import { Reference } from '../update-request/requests.js';

const Reason = builder.enumType('StaleReportReason', {
  description: 'Why a report is listed.',
  values: {
    RESOURCE_GONE: { description: 'Its resource no longer exists.' },
    POLICY_GONE: { description: 'It has a result of a policy or rule that no longer exists.' },
    RESULT_DIFFERS: { description: 'It disagrees with what the policies decide now. Other reasons then tell why.' },
    POLICY_CHANGED: { description: 'A result is older than the last edit of its policy.' },
    RESULT_MISSING: { description: 'A scanned policy covers the resource, which has no result of it, or no report.' },
    HASH_DIFFERS: { description: "It is an ephemeral report, and its hash is not the resource's present one." },
    RESOURCE_CHANGED: { description: 'A result is older than the last change of what goes into the hash.' },
    SCAN_OVERDUE: { description: 'A result is older than the scan interval.' },
    CANNOT_TELL: { description: 'It is known neither to be stale nor to be current. This reason comes alone.' },
  },
});

const Stale = builder.objectRef<StaleReport>('StaleReport').implement({
  description: 'A report that is out of date, or may be. One about several resources is shown by the worst of them.',
  fields: (t) => ({
    report: t.expose('report', {
      type: Resource,
      description: 'The report itself. If there is none, the one that Kyverno would write, with an empty `uid`.',
    }),
    subject: t.expose('subject', { type: Reference, nullable: true, description: 'What it is about.' }),
    reasons: t.expose('reasons', { type: [Reason], description: 'Never empty; gravest first.' }),
    explanation: t.exposeString('explanation', { description: 'The reasons in words, and what could not be checked.' }),
    reportedAt: t.expose('reportedAt', { type: 'DateTime', nullable: true, description: "Its oldest result's time." }),
    since: t.expose('since', {
      type: 'DateTime',
      nullable: true,
      description: 'When it fell behind, if that is known.',
    }),
    changedAt: t.expose('changedAt', {
      type: 'DateTime',
      nullable: true,
      description: "The resource's last real change, if that is known.",
    }),
  }),
});

const Connection = connectionType<StaleReport>('StaleReport', Stale);

builder.objectFields(Connection, (t) => ({
  examinedCount: t.int({
    description: 'How many reports the caller may see in those namespaces, stale or not.',
    resolve: (page) => (page as StaleReportPage).examinedCount,
  }),
  renewingCount: t.int({
    description:
      'How many more are behind a recent change, and not listed because Kyverno still has time to renew them.',
    resolve: (page) => (page as StaleReportPage).renewingCount,
  }),
  problems: t.field({
    type: [ProblemType],
    description: 'What could not be read, or that the cluster serves no type of report.',
    resolve: (page) => (page as StaleReportPage).problems,
  }),
}));

const Filter = builder.inputType('StaleReportFilter', {
  fields: (t) => ({
    namespaces: t.stringList({ description: 'The empty string matches cluster-scoped reports.' }),
    namespaceSearch: t.stringList({ description: 'Terms as in `ResourceSearch`.' }),
    names: t.stringList({ description: 'Of reports.' }),
    reasons: t.field({ type: [Reason], description: 'Any one of these.' }),
  }),
});

builder.queryField('staleReports', (t) =>
  t.field({
    type: Connection,
    nullable: true,
    description:
      'Policy reports and ephemeral reports that are out of date, in order of namespace and name. ' +
      'They are listed from the API server when asked for, and remembered for 15 s.',
    args: {
      filter: t.arg({ type: Filter }),
      scanIntervalSeconds: t.arg.int({
        description: "By default the `backgroundScanInterval` of Kyverno's reports controller.",
      }),
      ...pageArgs(t.arg),
    },
    resolve: (_, args, context) => listStaleReports(context, args),
  }),
);
