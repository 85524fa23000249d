import { type ReactNode, useState } from 'react';
import { ask, present } from '../../api/request.js';
import { usePaged } from '../../api/use-paged.js';
import { type ReportRowFragment, ReportsDocument, type StaleReportFilter } from '../../operations.generated.js';
import { listOf, useRoute } from '../../shell/route.js';
import { Badge } from '../../ui/badge.js';
import { Dialog, useOverlay } from '../../ui/dialog.js';
import { ChoiceFilter, choicesOf, Filters, TextFilter } from '../../ui/filters.js';
import { Card, Facts, Heading } from '../../ui/layout.js';
import { Empty, Notice } from '../../ui/states.js';
import { type Column, PagedTable } from '../../ui/table.js';
import { Moment } from '../../ui/time.js';
import { countOf, nameOf, wordsOf } from '../../ui/words.js';

const REASONS = choicesOf(['RESOURCE_GONE', 'RESOURCE_CHANGED', 'HASH_DIFFERS', 'SCAN_OVERDUE', 'CANNOT_TELL']);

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
  const { namespace, reason } = useRoute().params;
  const show = useOverlay();
  const [scan, setScan] = useState<{ examinedCount: number; problems: readonly { message: string }[] }>();
  const filter: StaleReportFilter = { namespaces: listOf(namespace), reasons: listOf(reason) };
  const list = usePaged(
    filter,
    async (link, page) => {
      const answer = present((await ask(link, ReportsDocument, { ...page, filter })).list);
      setScan(answer);
      return answer;
    },
    // Each answer lists the cluster's reports.
    { everyMs: 60_000 },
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
        tools={scan && <span className="muted small">{countOf(scan.examinedCount, 'report')} examined</span>}
      >
        <Filters params={['namespace', 'reason']}>
          <TextFilter param="namespace" label="Namespace" />
          <ChoiceFilter param="reason" label="Reason" choices={REASONS} />
        </Filters>
        <PagedTable
          label="Stale reports"
          list={list}
          columns={COLUMNS}
          onOpen={(row) => show(<Report row={row} onClose={() => show(undefined)} />)}
          empty={
            <Empty
              title={(namespace ?? reason) ? 'No stale report matches these filters' : 'No report is out of date'}
              mayBeHidden
            />
          }
        />
      </Card>
    </>
  );
}

function Report({ row, onClose }: { row: ReportRowFragment; onClose: () => void }): ReactNode {
  const { report, reasons, explanation, reportedAt, changedAt } = row;
  return (
    <Dialog kind={report.type.kind} title={nameOf(report)} onClose={onClose}>
      <Notice tone="warn">{explanation}</Notice>
      <Facts
        of={{
          About: row.subject && subjectOf(row),
          Reasons: reasons.map(wordsOf).join(', '),
          Reported: reportedAt && <Moment at={reportedAt} />,
          'Last changed': changedAt && <Moment at={changedAt} />,
        }}
      />
    </Dialog>
  );
}
