import type { ReactNode } from 'react';
import { LoopActions } from '../../actions/loop-actions.js';
import { useAnswer } from '../../api/use-loaded.js';
import {
  type ControllerType,
  LoopChangesDocument,
  type LoopDetailFragment,
  type LoopFragment,
  OneLoopDocument,
} from '../../operations.generated.js';
import { hrefWith, setParams } from '../../shell/route.js';
import { LoopBadge, WRITERS } from '../../ui/badge.js';
import { Drawer } from '../../ui/dialog.js';
import { Facts, Part } from '../../ui/layout.js';
import { Empty, Notice, Show } from '../../ui/states.js';
import { type Column, Table } from '../../ui/table.js';
import { Moment, When } from '../../ui/time.js';
import { wordsOf } from '../../ui/words.js';
import { useHealth } from './health.js';

export function LoopDrawer({ id }: { id: string }): ReactNode {
  const loaded = useAnswer(OneLoopDocument, { id }, { changes: LoopChangesDocument });
  return (
    <Drawer param="loop" kind="Control loop" title={id}>
      <Show of={loaded}>
        {({ node }) =>
          node && 'cache' in node ? (
            <>
              <LoopStatus
                loop={node}
                facts={
                  node.__typename === 'Controller' ? { Mode: wordsOf(node.mode), Writer: WRITERS[node.writer] } : {}
                }
              />
              {node.__typename === 'TtlController' && node.writerCanDelete === false && (
                <Notice tone="warn">The writer lacks a right that it needs to expire this type.</Notice>
              )}
              {node.__typename === 'Controller' && <Children type={node.type} />}
            </>
          ) : (
            <Empty title="There is no such loop" mayBeHidden />
          )
        }
      </Show>
    </Drawer>
  );
}

export function LoopStatus({ loop, facts }: { loop: LoopDetailFragment; facts: Record<string, ReactNode> }): ReactNode {
  const { id, cache, stop } = loop;
  return (
    <>
      {cache.problem && (
        <Notice tone={cache.state === 'FAILED' ? 'bad' : cache.state === 'STALE' ? 'warn' : 'info'}>
          {cache.problem.message}
        </Notice>
      )}
      <Facts
        of={{
          State: <LoopBadge loop={loop} />,
          Since: <Moment at={stop?.requestedAt ?? cache.since} />,
          'Stopped with': stop && stop.loop.id !== id && <a href={hrefWith({ loop: stop.loop.id })}>{stop.loop.id}</a>,
          'Stopped by': stop?.requestedBy,
          Reason: stop?.reason,
          Acknowledged: stop && (stop.acknowledged ? 'Yes' : 'Not yet: a write may still be under way'),
          ...facts,
        }}
      />
      <LoopActions loop={loop} />
    </>
  );
}

const COLUMNS: Column<LoopFragment>[] = [
  { title: 'Name', width: 1, cell: ({ name }) => name },
  { title: 'State', width: '6.5rem', cell: (loop) => <LoopBadge loop={loop} /> },
  {
    title: 'For',
    width: '5rem',
    optional: true,
    cell: ({ cache, stop }) => <When at={stop?.requestedAt ?? cache.since} bare />,
  },
];

const rankOf = ({ cache, stop }: LoopFragment): number =>
  cache.state === 'FAILED' ? 3 : cache.state === 'STALE' || stop ? 2 : cache.state === 'LOADING' ? 1 : 0;

function Children({ type }: { type: ControllerType }): ReactNode {
  const loops = useHealth().data?.loops[type];
  if (!loops?.length) return null;
  const rows = loops.toSorted((a, b) => rankOf(b) - rankOf(a)).map((node) => ({ cursor: node.id, node }));
  return (
    <Part title="Loops">
      <Table label="Loops" columns={COLUMNS} rows={rows} onOpen={({ id }) => setParams({ loop: id })} />
    </Part>
  );
}
