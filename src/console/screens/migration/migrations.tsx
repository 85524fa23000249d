import type { ReactNode } from 'react';
import { useAnswer } from '../../api/use-loaded.js';
import {
  ConversionDocument,
  type MigrationRowFragment,
  MigrationsDocument,
  type MigrationState,
} from '../../operations.generated.js';
import { setParams, useRoute } from '../../shell/route.js';
import { AsOf } from '../../ui/as-of.js';
import { Badge, type Tone } from '../../ui/badge.js';
import { Clipped } from '../../ui/clipped.js';
import { Drawer } from '../../ui/dialog.js';
import { JsonView } from '../../ui/json-view.js';
import { Card, Facts, Heading, Part, Stat } from '../../ui/layout.js';
import { Empty, Notice, Show } from '../../ui/states.js';
import { type Column, Table } from '../../ui/table.js';
import { countOf, nameOf, numberOf, wordsOf } from '../../ui/words.js';
const STATES: Readonly<Record<MigrationState, { label: string; tone: Tone }>> = {
  CONVERTIBLE: { label: 'Convertible', tone: 'plain' },
  NEEDS_PERSON: { label: 'Needs a person', tone: 'warn' },
  TWIN_AGREES: { label: 'Twin agrees', tone: 'good' },
  TWIN_UNPROVEN: { label: 'Twin unproven', tone: 'info' },
  TWIN_DIFFERS: { label: 'Twin differs', tone: 'bad' },
};
/** Each answer compares every twin over the cluster's objects. */
const ONCE = { everyMs: Infinity };

const keyOf = (row: MigrationRowFragment): string => `${row.kind}/${nameOf(row)}`;

function StateBadge({ state }: MigrationRowFragment): ReactNode {
  return <Badge tone={STATES[state].tone}>{STATES[state].label}</Badge>;
}

const COLUMNS: Column<MigrationRowFragment>[] = [
  { title: 'Name', width: 2, cell: (row) => <Clipped text={nameOf(row)} />, detail: ({ kind }) => kind },
  { title: 'Kind', width: 1.2, optional: true, cell: ({ kind }) => kind },
  { title: 'State', width: '8.5rem', cell: (row) => <StateBadge {...row} /> },
  {
    title: 'Next',
    width: 3,
    optional: true,
    cell: ({ state, refusals: [refusal], steps }) =>
      state === 'NEEDS_PERSON' && refusal
        ? `${refusal.construct}: ${refusal.reason}`
        : steps.find(({ done }) => !done)?.advice,
  },
];

export function Migrations(): ReactNode {
  const { params } = useRoute();
  const loaded = useAnswer(MigrationsDocument, {}, ONCE);
  return (
    <>
      <Heading
        title="Migration"
        about="Classic policies and exceptions, and how far each has come towards the CEL kinds."
      >
        <button onClick={loaded.refresh}>Check again</button>
      </Heading>
      <Show of={loaded}>
        {({ migrations }) => {
          const { items = [], gaps = [] } = migrations ?? {};
          const open = items.find((row) => keyOf(row) === params.policy);
          return (
            <>
              {gaps.map((gap) => (
                <Notice key={gap} tone="warn">
                  {gap}
                </Notice>
              ))}
              <div className="stats">
                {Object.entries(STATES).map(([state, { label, tone }]) => {
                  const { length } = items.filter((row) => row.state === state);
                  return <Stat key={state} label={label} value={numberOf(length)} tone={length > 0 ? tone : 'plain'} />;
                })}
              </div>
              <Card title="Classic policies and exceptions" tools={<AsOf loaded={loaded} />}>
                {items.length === 0 ? (
                  <Empty title="There is nothing to migrate" mayBeHidden />
                ) : (
                  <Table
                    label="Migration"
                    columns={COLUMNS}
                    rows={items.map((node) => ({ cursor: keyOf(node), node }))}
                    onOpen={(row) => setParams({ policy: keyOf(row) })}
                  />
                )}
              </Card>
              {open && (
                <Drawer param="policy" kind={open.kind} title={nameOf(open)}>
                  <Details row={open} />
                </Drawer>
              )}
            </>
          );
        }}
      </Show>
    </>
  );
}

function Details({ row }: { row: MigrationRowFragment }): ReactNode {
  const { state, twins, refusals, steps, comparison, notes } = row;
  const [difference] = comparison?.differences ?? [];
  const tried = comparison?.tried.reduce((sum, { total }) => sum + total, 0);
  const decided = ({ verdict, message }: { verdict: string; message: string }): string =>
    `${wordsOf(verdict)}. ${message}`;
  return (
    <>
      <Facts
        of={{
          State: <StateBadge {...row} />,
          Twins: twins.map(({ kind, name }) => `${kind} ${name}`).join(', '),
          Tried: tried !== undefined && `${countOf(tried, 'object')}. Agreement is evidence, and no proof.`,
        }}
      />
      {state === 'NEEDS_PERSON' && (
        <Part title="Not converted">
          <ul className="items">
            {refusals.map(({ rule, construct, reason }, index) => (
              <li key={index}>
                {rule && `Rule ${rule}: `}
                <code>{construct}</code> {reason}
              </li>
            ))}
          </ul>
        </Part>
      )}
      {difference && (
        <Part title="Where they differ">
          <Facts
            of={{
              Request: `${wordsOf(difference.operation)} ${difference.kind} ${nameOf(difference)}`,
              Classic: decided(difference.old),
              Twin: decided(difference.new),
              Fields: difference.changes.map(({ path }) => path).join(', '),
            }}
          />
          {difference.object !== null && <JsonView name={difference.name} value={difference.object} />}
        </Part>
      )}
      <Part title="Cut-over">
        <ol className="items">
          {steps.map(({ step, done, advice }) => (
            <li key={step}>
              <Badge tone={done ? 'good' : 'plain'}>{wordsOf(step)}</Badge> {done ? 'Done.' : advice}
            </li>
          ))}
        </ol>
      </Part>
      {[...notes, ...(comparison?.notes ?? [])].map((note) => (
        <Notice key={note} tone="info">
          {note}
        </Notice>
      ))}
      {state === 'CONVERTIBLE' && <Twins row={row} />}
    </>
  );
}

function Twins({ row: { kind, namespace, name } }: { row: MigrationRowFragment }): ReactNode {
  const loaded = useAnswer(
    ConversionDocument,
    { stored: { type: `${kind.toLowerCase()}.kyverno.io`, namespace, name } },
    ONCE,
  );
  return (
    <Part title="Converted, in Audit">
      <Show of={loaded}>
        {({ convertPolicies }) => (
          <JsonView
            name={name}
            value={{
              apiVersion: 'v1',
              kind: 'List',
              items: convertPolicies?.items.flatMap(({ manifests }) => manifests),
            }}
          />
        )}
      </Show>
    </Part>
  );
}
