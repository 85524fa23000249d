import { type ReactNode, useState } from 'react';
import { writeJson } from '../../../formats/json-text.js';
import { ActionDialog } from '../../actions/action-dialog.js';
import { ask, mutate, present } from '../../api/request.js';
import { useAnswer } from '../../api/use-loaded.js';
import { usePaged } from '../../api/use-paged.js';
import { DriftDocument, type DriftRowFragment, RegenerateDocument } from '../../operations.generated.js';
import { choicesIn, listOf, setParams, useRoute } from '../../shell/route.js';
import { AsOf } from '../../ui/as-of.js';
import { Badge } from '../../ui/badge.js';
import { Clipped } from '../../ui/clipped.js';
import { Drawer, useOverlay } from '../../ui/dialog.js';
import { ChoiceFilter, choicesOf, Filters, TextFilter } from '../../ui/filters.js';
import { HistoryLink, paramsAbout } from '../../ui/history-link.js';
import { Card, Facts, Heading, Part } from '../../ui/layout.js';
import { Empty, Notice, Show, Unsynced } from '../../ui/states.js';
import { type Column, PagedTable } from '../../ui/table.js';
import { Moment } from '../../ui/time.js';
import { countOf, nameOf, wordsOf } from '../../ui/words.js';

const STATES = choicesOf(['MISSING', 'DIFFERENT', 'ORPHANED']);
const PARAMS = ['search', 'state', 'uncertain'];
const TONES = { MISSING: 'bad', DIFFERENT: 'warn', ORPHANED: 'plain' } as const;
/** Each answer lists triggers and outputs. */
const REFRESH = { everyMs: 20_000 };

const titleOf = ({ resource }: Pick<DriftRowFragment, 'resource'>): string =>
  `${resource.kind ?? 'Object'} ${nameOf(resource)}`;

function DriftBadge({ state, uncertain }: DriftRowFragment): ReactNode {
  return uncertain ? <Badge>Uncertain</Badge> : <Badge tone={TONES[state]}>{wordsOf(state)}</Badge>;
}

const COLUMNS: Column<DriftRowFragment>[] = [
  {
    title: 'Object',
    width: 2,
    cell: ({ resource }) => <Clipped text={nameOf(resource)} />,
    detail: ({ resource }) => resource.kind ?? '',
  },
  { title: 'Kind', width: 1, optional: true, cell: ({ resource }) => resource.kind },
  { title: 'State', width: '6rem', cell: (row) => <DriftBadge {...row} /> },
  { title: 'Policy', width: 1.5, optional: true, cell: ({ policyName }) => policyName },
  {
    title: 'Why',
    width: 3,
    optional: true,
    cell: ({ cause, changes }) => cause ?? changes.map(({ path }) => path).join(', '),
  },
];

export function Drift(): ReactNode {
  const { params } = useRoute();
  const { search, state, uncertain, drift } = params;
  const [scan, setScan] = useState<{ uncertainCount: number; problems: readonly { message: string }[] }>();
  const list = usePaged(
    PARAMS.map((param) => params[param] ?? null),
    async (link, page) => {
      const filter = { search: listOf(search), states: choicesIn(state, STATES), includeUncertain: Boolean(uncertain) };
      const answer = present((await ask(link, DriftDocument, { ...page, filter })).list);
      setScan(answer);
      return answer;
    },
    REFRESH,
  );
  return (
    <>
      <Heading title="Drift" about="Generated objects that are missing, different or orphaned." />
      {scan?.problems.map(({ message }) => (
        <Notice key={message} tone="info">
          {message}
        </Notice>
      ))}
      {!uncertain && scan !== undefined && scan.uncertainCount > 0 && (
        <Notice tone="info">
          {countOf(scan.uncertainCount, 'more object is', 'more objects are')} absent, and nothing shows whether on
          purpose.{' '}
          <button className="text" onClick={() => setParams({ uncertain: 'included' })}>
            Show them
          </button>
        </Notice>
      )}
      <Card title="Objects with drift" tools={<AsOf loaded={list} />}>
        <Filters params={PARAMS}>
          <TextFilter param="search" label="Object or policy" />
          <ChoiceFilter param="state" label="State" choices={STATES} />
          {uncertain && <ChoiceFilter param="uncertain" label="Uncertain" choices={{ included: 'Included' }} />}
        </Filters>
        <PagedTable
          label="Drift"
          list={list}
          columns={COLUMNS}
          onOpen={({ id }) => setParams({ drift: id })}
          empty={<Empty title={(search ?? state) ? 'No drift matches these filters' : 'No drift was found'} />}
        />
      </Card>
      {drift && <DriftDrawer key={drift} id={drift} />}
    </>
  );
}

function DriftDrawer({ id }: { id: string }): ReactNode {
  const loaded = useAnswer(
    DriftDocument,
    { filter: { ids: [id], includeUncertain: true }, first: 1 },
    { everyMs: 10_000 },
  );
  const row = loaded.data?.list?.edges[0]?.node;
  return (
    <Drawer param="drift" kind={row?.resource.kind ?? 'Drift'} title={row ? nameOf(row.resource) : 'Drift'}>
      <Show of={loaded}>
        {({ list }) => (
          <>
            <Unsynced synced={list?.synced ?? false} />
            {row ? <Details row={row} /> : <Empty title="It has no drift now" mayBeHidden />}
          </>
        )}
      </Show>
      {row && <HistoryLink about={paramsAbout(row.resource)} />}
    </Drawer>
  );
}

function Details({ row }: { row: DriftRowFragment }): ReactNode {
  const { id, state, cause, policyName, rule, trigger, since, changes } = row;
  const show = useOverlay();
  const dialog = (
    <ActionDialog
      verb="Regenerate"
      target={titleOf(row)}
      effect={`Files an update request for whoever processes them, which ${state === 'MISSING' ? 'makes the object' : 'undoes the differences'}. It deletes nothing.`}
      done="The request is filed."
      send={async (link, { dryRun, reason }) =>
        (await mutate(link, RegenerateDocument, { input: { ids: [id], dryRun, reason } })).payload
      }
    />
  );
  return (
    <>
      {cause && <Notice tone="warn">{cause}</Notice>}
      <Facts
        of={{
          State: <DriftBadge {...row} />,
          Policy: policyName,
          Rule: rule,
          Trigger: trigger && titleOf({ resource: trigger }),
          Since: since && <Moment at={since} />,
        }}
      />
      {changes.length > 0 && (
        <Part title="Differences">
          <ul className="items">
            {changes.map(({ path, before, after }) => (
              <li key={path}>
                <code>{path}</code> is <code>{before === null ? 'absent' : writeJson(before)}</code>, and should be{' '}
                <code>{after === null ? 'absent' : writeJson(after)}</code>
              </li>
            ))}
          </ul>
        </Part>
      )}
      {state !== 'ORPHANED' && (
        <div className="row">
          <button onClick={() => show(dialog)}>Regenerate…</button>
        </div>
      )}
    </>
  );
}
