import type { ReactNode } from 'react';
import { ask } from '../../api/request.js';
import { usePaged } from '../../api/use-paged.js';
import { PoliciesDocument, PolicyChangesDocument, type PolicyRowFragment } from '../../operations.generated.js';
import { setParams, useRoute } from '../../shell/route.js';
import { Filters } from '../../ui/filters.js';
import { Card, Heading } from '../../ui/layout.js';
import { RESOURCE_PARAMS, resourceFilterOf, ResourceFilters } from '../../ui/resource-filters.js';
import { Empty } from '../../ui/states.js';
import { type Column, PagedTable } from '../../ui/table.js';
import { nameOf, wordsOf } from '../../ui/words.js';
import { MatchBox } from './match-box.js';
import { PolicyBadge, PolicyDrawer } from './policy-drawer.js';

const COLUMNS: Column<PolicyRowFragment>[] = [
  { title: 'Name', width: 2, cell: nameOf, detail: ({ kind }) => kind },
  { title: 'Kind', width: 1.5, optional: true, cell: ({ kind }) => kind },
  { title: 'Does', width: 2, optional: true, cell: ({ types }) => types.map(wordsOf).join(', ') },
  { title: 'State', width: '7rem', cell: (policy) => <PolicyBadge policy={policy} /> },
];

export function Policies(): ReactNode {
  const { params } = useRoute();
  const filter = resourceFilterOf(params);
  const list = usePaged(filter, async (link, page) => (await ask(link, PoliciesDocument, { ...page, filter })).list, {
    changes: PolicyChangesDocument,
  });
  const filtered = RESOURCE_PARAMS.some((param) => params[param]);
  return (
    <>
      <Heading title="Policies" about="Classic and CEL policies, and the rules that apply to an object." />
      <MatchBox />
      <Card title="All policies">
        <Filters params={RESOURCE_PARAMS}>
          <ResourceFilters />
        </Filters>
        <PagedTable
          label="Policies"
          list={list}
          columns={COLUMNS}
          onOpen={({ id }) => setParams({ policy: id })}
          empty={<Empty title={filtered ? 'No policy matches these filters' : 'There are no policies'} />}
        />
      </Card>
      {params.policy && <PolicyDrawer key={params.policy} id={params.policy} />}
    </>
  );
}
