import type { ReactNode } from 'react';
import { ask } from '../../api/request.js';
import { usePaged } from '../../api/use-paged.js';
import { EntriesDocument, type EntryRowFragment, LoopChangesDocument } from '../../operations.generated.js';
import { setParams, useRoute } from '../../shell/route.js';
import { LoopBadge } from '../../ui/badge.js';
import { Card, Heading } from '../../ui/layout.js';
import { Empty } from '../../ui/states.js';
import { type Column, PagedTable } from '../../ui/table.js';
import { When } from '../../ui/time.js';
import { EntryDrawer, sourceOf } from './entry-drawer.js';

const COLUMNS: Column<EntryRowFragment>[] = [
  { title: 'Name', width: 1, cell: ({ name }) => name },
  { title: 'State', width: '5.5rem', cell: (entry) => <LoopBadge loop={entry} /> },
  {
    title: 'Data age',
    width: '4.5rem',
    cell: ({ data, viewerCanReadData }) =>
      data ? (
        <When at={data.refreshedAt} bare />
      ) : (
        <span className="muted">{viewerCanReadData ? 'No data' : 'Hidden'}</span>
      ),
  },
  { title: 'Source', width: 1.5, optional: true, cell: sourceOf },
  { title: 'Problem', width: 2, optional: true, cell: ({ cache }) => cache.problem?.message },
];

export function Entries(): ReactNode {
  const { entry } = useRoute().params;
  const list = usePaged('entries', async (link, page) => (await ask(link, EntriesDocument, page)).list, {
    everyMs: 5000,
    changes: LoopChangesDocument,
  });
  return (
    <>
      <Heading title="Context" about="Global context entries, with the data that kygraph holds for each." />
      <Card title="Entries">
        <PagedTable
          label="Context entries"
          list={list}
          columns={COLUMNS}
          onOpen={({ name }) => setParams({ entry: name })}
          empty={<Empty title="There are no context entries">Each GlobalContextEntry shows here.</Empty>}
        />
      </Card>
      {entry && <EntryDrawer key={entry} name={entry} />}
    </>
  );
}
