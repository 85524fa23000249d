import type { ReactNode } from 'react';
import { HISTORY_TYPES } from '../../../formats/history-types.js';
import { ask, present } from '../../api/request.js';
import { useLoaded } from '../../api/use-loaded.js';
import { usePaged } from '../../api/use-paged.js';
import {
  HistoryChangesDocument,
  HistoryChartDocument,
  type HistoryFilter,
  HistoryListDocument,
  type HistoryRowFragment,
} from '../../operations.generated.js';
import { choicesIn, listOf, secondsOf, setParams, useRoute } from '../../shell/route.js';
import { Badge, type Tone } from '../../ui/badge.js';
import { Clipped } from '../../ui/clipped.js';
import { ChoiceFilter, choicesOf, Filters, Tabs, TextFilter } from '../../ui/filters.js';
import { paramsAbout } from '../../ui/history-link.js';
import { Card, Heading } from '../../ui/layout.js';
import { Empty, Notice } from '../../ui/states.js';
import { type Column, PagedTable } from '../../ui/table.js';
import { When } from '../../ui/time.js';
import { nameOf, wordsOf } from '../../ui/words.js';
import { HistoryChart } from './history-chart.js';

const TYPES = choicesOf(HISTORY_TYPES);
const EXACT = 'Whole names, with commas between them.';

const toneOf = (type: string): Tone =>
  /GAP|FAIL|RAISED|ABANDONED/.test(type)
    ? 'warn'
    : /^(DELETED|DENIED)$/.test(type)
      ? 'bad'
      : type.endsWith('CLEARED')
        ? 'good'
        : 'plain';

const COLUMNS: Column<HistoryRowFragment>[] = [
  { title: 'When', width: '6rem', cell: ({ at }) => <When at={at} /> },
  { title: 'Event', width: '9.5rem', cell: ({ type }) => <Badge tone={toneOf(type)}>{wordsOf(type)}</Badge> },
  {
    title: 'Object',
    width: 1.4,
    optional: true,
    cell: ({ resource }) => resource && <Clipped text={`${resource.kind ?? ''} ${nameOf(resource)}`} />,
  },
  { title: 'Actor', width: 1, optional: true, cell: ({ actor }) => actor },
  {
    title: 'Summary',
    width: 2.5,
    cell: ({ summary, inferred }) => (inferred ? `Inferred: ${summary}` : summary),
  },
];

export function Timeline(): ReactNode {
  const { range = '1d', type, kind, namespace, name, policy } = useRoute().params;
  const key = [range, type, kind, namespace, name, policy].map((value) => value ?? null);
  const filterNow = (): HistoryFilter => ({
    since: new Date(Date.now() - secondsOf(range) * 1000).toISOString(),
    types: choicesIn(type, TYPES),
    kinds: listOf(kind),
    namespaces: listOf(namespace),
    names: listOf(name),
    policyNames: listOf(policy),
  });
  const list = usePaged(
    key,
    async (link, page) => (await ask(link, HistoryListDocument, { ...page, filter: filterNow() })).list,
    { changes: HistoryChangesDocument },
  );
  const chart = useLoaded(
    key,
    async (link) => {
      const filter = filterNow();
      const answer = await ask(link, HistoryChartDocument, { filter, gaps: { since: filter.since, types: ['GAP'] } });
      return { ...answer, history: present(answer.history) };
    },
    { revision: list.data?.total },
  );
  return (
    <>
      <Heading title="History" about="What happened, and who did it." />
      {chart.data?.history.problems.map(({ message }) => (
        <Notice key={message} tone="warn">
          {message}
        </Notice>
      ))}
      <Card
        title="Timeline"
        tools={<Tabs param="range" label="Range" choices={{ '1h': '1h', '': '1d', '7d': '7d', '30d': '30d' }} />}
      >
        {chart.data && <HistoryChart {...chart.data} />}
        <Filters params={['type', 'kind', 'namespace', 'name', 'policy']}>
          <ChoiceFilter param="type" label="Event" choices={TYPES} />
          {Object.entries({ kind: 'Kind', namespace: 'Namespace', name: 'Name', policy: 'Policy' }).map(
            ([param, label]) => (
              <TextFilter key={param} param={param} label={label} hint={EXACT} />
            ),
          )}
        </Filters>
        <PagedTable
          label="Events"
          list={list}
          columns={COLUMNS}
          onOpen={({ resource }) => {
            if (resource) setParams({ ...paramsAbout(resource), type: undefined, policy: undefined });
          }}
          empty={<Empty title="No such event is recorded in this time" />}
        />
      </Card>
    </>
  );
}
