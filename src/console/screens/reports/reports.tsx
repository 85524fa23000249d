import { type ReactNode, useState } from 'react';
import { ask, present } from '../../api/request.js';
import { useAnswer } from '../../api/use-loaded.js';
import { usePaged } from '../../api/use-paged.js';
import { type ReportRowFragment, ReportsDocument } from '../../operations.generated.js';
import { choicesIn, listOf, setParams, useRoute } from '../../shell/route.js';
import { AsOf } from '../../ui/as-of.js';
import { Badge } from '../../ui/badge.js';
import { Drawer } from '../../ui/dialog.js';
import { ChoiceFilter, choicesOf, Filters, TextFilter } from '../../ui/filters.js';
import { Card, Facts, Heading } from '../../ui/layout.js';
import { Empty, Notice, Show, Unsynced } from '../../ui/states.js';
import { type Column, PagedTable } from '../../ui/table.js';
import { Moment } from '../../ui/time.js';
import { countOf, nameOf, wordsOf } from '../../ui/words.js';

const REASONS = choicesOf([
  'RESOURCE_GONE',
  'POLICY_GONE',
  'RESULT_DIFFERS',
  'POLICY_CHANGED',
  'RESULT_MISSING',
  'RESOURCE_CHANGED',
  'HASH_DIFFERS',
  'SCAN_OVERDUE',
  'CANNOT_TELL',
]);

/** Each answer lists the cluster's reports, and kygraph remembers that list for 15 s. */
const REFRESH = { everyMs: 20_000 };

const subjectOf = ({ subject, report }: ReportRowFragment): string =>
  subject ? `${subject.kind ?? ''} ${nameOf(subject)}` : nameOf(report);

const COLUMNS: Column<ReportRowFragment>[] = [
  { title: 'About', width: 1, cell: subjectOf },
  {
    title: 'Reason',
    width: '9rem',
    cell: ({ reasons: [reason = 'CANNOT_TELL'] }) => (
      <Badge tone={reason === 'CANNOT_TELL' ? 'plain' : 'warn'}>{wordsOf(reason)}</Badge>
    ),
  },
  { title: 'Explanation', width: 2, optional: true, cell: ({ explanation }) => explanation },
];

export function Reports(): ReactNode {
  const { namespace, reason, report } = useRoute().params;
  const [scan, setScan] = useState<{ examinedCount: number; problems: readonly { message: string }[] }>();
  const list = usePaged(
    [namespace ?? null, reason ?? null],
    async (link, page) => {
      const filter = { namespaceSearch: listOf(namespace), reasons: choicesIn(reason, REASONS) };
      const answer = present((await ask(link, ReportsDocument, { ...page, filter })).list);
      setScan(answer);
      return answer;
    },
    REFRESH,
  );
  return (
    <>
      <Heading title="Reports" about="Policy reports that are out of date, or may be." />
      {scan?.problems.map(({ message }) => (
        <Notice key={message} tone="info">
          {message}
        </Notice>
      ))}
      <Card
        title="Stale reports"
        tools={
          scan && (
            <span className="muted small">
              {countOf(scan.examinedCount, 'report')} examined · <AsOf loaded={list} />
            </span>
          )
        }
      >
        <Filters params={['namespace', 'reason']}>
          <TextFilter param="namespace" label="Namespace" />
          <ChoiceFilter param="reason" label="Reason" choices={REASONS} />
        </Filters>
        <PagedTable
          label="Stale reports"
          list={list}
          columns={COLUMNS}
          onOpen={(row) => setParams({ report: nameOf(row.report) })}
          empty={
            <Empty
              title={(namespace ?? reason) ? 'No stale report matches these filters' : 'No report is out of date'}
            />
          }
        />
      </Card>
      {report && <ReportDrawer key={report} qualifiedName={report} />}
    </>
  );
}

function ReportDrawer({ qualifiedName }: { qualifiedName: string }): ReactNode {
  const [name = '', namespace = ''] = qualifiedName.split('/').reverse();
  const filter = { namespaces: [namespace], names: [name] };
  const loaded = useAnswer(ReportsDocument, { filter, first: 10 }, REFRESH);
  const rows = loaded.data?.list?.edges ?? [];
  return (
    <Drawer param="report" kind={rows[0]?.node.report.type.kind ?? 'Report'} title={qualifiedName}>
      <Show of={loaded}>
        {({ list }) => (
          <>
            <Unsynced synced={list?.synced ?? false} />
            {rows.map(({ cursor, node }) => (
              <Report key={cursor} row={node} />
            ))}
            {rows.length === 0 && (
              <Empty title="It is not among the stale reports" mayBeHidden>
                It may have been renewed or deleted.
              </Empty>
            )}
          </>
        )}
      </Show>
    </Drawer>
  );
}

function Report({ row }: { row: ReportRowFragment }): ReactNode {
  const { reasons, explanation, reportedAt, changedAt } = row;
  return (
    <>
      <Notice tone="warn">{explanation}</Notice>
      <Facts
        of={{
          About: row.subject && subjectOf(row),
          Reasons: reasons.map(wordsOf).join(', '),
          Reported: reportedAt && <Moment at={reportedAt} />,
          'Last changed': changedAt && <Moment at={changedAt} />,
        }}
      />
    </>
  );
}
