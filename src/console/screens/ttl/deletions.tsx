import type { ReactNode, SyntheticEvent } from 'react';
import { ask } from '../../api/request.js';
import { usePaged } from '../../api/use-paged.js';
import { ExpiriesDocument, ExpiryChangesDocument, type ExpiryRowFragment } from '../../operations.generated.js';
import { choicesIn, setParams, useRoute } from '../../shell/route.js';
import { Clipped } from '../../ui/clipped.js';
import { ChoiceFilter, Filters } from '../../ui/filters.js';
import { Card, Heading } from '../../ui/layout.js';
import { objectOf, valuesOf } from '../../ui/object-name.js';
import { RESOURCE_PARAMS, resourceFilterOf, ResourceFilters } from '../../ui/resource-filters.js';
import { Empty, Notice } from '../../ui/states.js';
import { type Column, PagedTable } from '../../ui/table.js';
import { When } from '../../ui/time.js';
import { nameOf } from '../../ui/words.js';
import { useHealth } from '../overview/health.js';
import { DraftPreview } from './draft-preview.js';
import { ExpiryBadge, ExpiryDrawer } from './expiry-drawer.js';
import { instantIn, STATES, Timeline } from './timeline.js';

const PARAMS = [...RESOURCE_PARAMS, 'state', 'after', 'within'];

const COLUMNS: Column<ExpiryRowFragment>[] = [
  { title: 'Expires', width: '5.75rem', cell: ({ expiresAt }) => (expiresAt ? <When at={expiresAt} /> : 'Never') },
  {
    title: 'Object',
    width: 3,
    cell: ({ resource }) => <Clipped text={nameOf(resource)} />,
    detail: ({ resource }) => resource.type.kind,
  },
  { title: 'Kind', width: 1.3, optional: true, cell: ({ resource }) => resource.type.kind },
  { title: 'Label', width: 1.3, optional: true, cell: ({ ttl }) => <code title={ttl}>{ttl}</code> },
  { title: 'State', width: '5.75rem', cell: ({ state }) => <ExpiryBadge state={state} /> },
  { title: 'Problem', width: 3, optional: true, cell: ({ problem }) => problem?.message },
];

export function Deletions(): ReactNode {
  const { params } = useRoute();
  const { state, after, within, object } = params;
  const list = usePaged(
    PARAMS.map((param) => params[param]),
    async (link, page) => {
      const period = { expiresFrom: after && instantIn(after), expiresBefore: within && instantIn(within) };
      return (
        await ask(link, ExpiriesDocument, {
          ...page,
          filter: { resource: resourceFilterOf(params), states: choicesIn(state, STATES), ...period },
        })
      ).list;
    },
    { changes: ExpiryChangesDocument },
  );
  const writer = useHealth().data?.controllers.find(({ type }) => type === 'TTL')?.writer;
  const filtered = PARAMS.some((param) => params[param]);
  const open = ({ resource }: ExpiryRowFragment): void =>
    setParams({ object: `${objectOf(resource).type}/${resource.name}`, in: resource.namespace ?? undefined });
  return (
    <>
      <Heading title="Deletions" about="Objects with a TTL label, soonest first." />
      {writer === 'NONE' && (
        <Notice tone="info">
          Nobody is deleting expired objects now. Whatever is due goes as soon as a writer starts.
        </Notice>
      )}
      <Timeline />
      <Card title="Objects">
        <Filters params={PARAMS}>
          <ResourceFilters />
          <ChoiceFilter param="state" label="State" choices={STATES} />
          {after && <ChoiceFilter param="after" label="Due after" choices={{}} />}
          {within && <ChoiceFilter param="within" label="Due within" choices={{}} />}
        </Filters>
        <PagedTable
          label="Expiring objects"
          list={list}
          columns={COLUMNS}
          onOpen={open}
          empty={
            <Empty title={filtered ? 'No object matches these filters' : 'No object has a TTL label'}>
              Objects show here when they have the label <code>cleanup.kyverno.io/ttl</code>. What a deleting or cleanup
              policy would delete is shown with the policy.
            </Empty>
          }
        />
      </Card>
      <Card title="Why is this still here?">
        <Question />
      </Card>
      <DraftPreview />
      {object && <ExpiryDrawer key={`${params.in ?? ''} ${object}`} object={object} namespace={params.in} />}
    </>
  );
}

function Question(): ReactNode {
  const submit = (event: SyntheticEvent<HTMLFormElement>): void => {
    event.preventDefault();
    setParams(valuesOf(event.currentTarget));
  };
  return (
    <form className="fields" onSubmit={submit}>
      <label className="field wide">
        Any object, labelled or not <input name="object" required placeholder="cm/scratch" spellCheck={false} />
      </label>
      <label className="field">
        In namespace <input name="in" placeholder="default" spellCheck={false} />
      </label>
      <button>Explain</button>
    </form>
  );
}
