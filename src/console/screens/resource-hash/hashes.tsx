import type { ReactNode } from 'react';
import { ask } from '../../api/request.js';
import { usePaged } from '../../api/use-paged.js';
import { HashesDocument, type HashRowFragment, type ResourceFilter } from '../../operations.generated.js';
import { useRoute } from '../../shell/route.js';
import { Clipped } from '../../ui/clipped.js';
import { useOverlay } from '../../ui/dialog.js';
import { Filters, Tabs } from '../../ui/filters.js';
import { Card, Heading } from '../../ui/layout.js';
import { RESOURCE_PARAMS, resourceFilterOf, ResourceFilters } from '../../ui/resource-filters.js';
import { Empty } from '../../ui/states.js';
import { type Column, PagedTable } from '../../ui/table.js';
import { nameOf } from '../../ui/words.js';
import { HashDrawer } from './hash-drawer.js';
import { HashFeed } from './hash-feed.js';

const COLUMNS: Column<HashRowFragment>[] = [
  {
    title: 'Object',
    width: 2,
    cell: ({ resource }) => <Clipped text={nameOf(resource)} />,
    detail: ({ resource, hash }) => `${resource.type.kind} · ${hash.slice(0, 8)}`,
  },
  { title: 'Kind', width: 1, optional: true, cell: ({ resource }) => resource.type.kind },
  { title: 'Hash', width: 1.3, optional: true, cell: ({ hash }) => <code>{hash}</code> },
];

export function Hashes(): ReactNode {
  const { params } = useRoute();
  const filter = resourceFilterOf(params);
  const current = params.view === 'current';
  return (
    <>
      <Heading
        title="Hashes"
        about="Real changes to the resources that policies report on. A change of status is not one."
      >
        <Tabs param="view" label="View" choices={{ '': 'Live feed', current: 'Current hashes' }} />
      </Heading>
      <Card title={current ? 'Current hashes' : 'Live feed'}>
        <Filters params={RESOURCE_PARAMS}>
          <ResourceFilters />
        </Filters>
        {current ? <CurrentHashes filter={filter} /> : <HashFeed search={filter.search} />}
      </Card>
    </>
  );
}

function CurrentHashes({ filter }: { filter: ResourceFilter }): ReactNode {
  const list = usePaged(filter, async (link, page) => (await ask(link, HashesDocument, { ...page, filter })).list, {
    everyMs: 3000,
  });
  const show = useOverlay();
  const empty = <Empty title="No hashes here">Only the kinds that some policy reports on are hashed.</Empty>;
  return (
    <PagedTable
      label="Hashes"
      list={list}
      columns={COLUMNS}
      empty={empty}
      onOpen={(row) => show(<HashDrawer row={row} />)}
    />
  );
}
