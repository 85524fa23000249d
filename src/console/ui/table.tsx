import { useVirtualizer } from '@tanstack/react-virtual';
import {
  type CSSProperties,
  type KeyboardEvent,
  type ReactNode,
  useEffect,
  useId,
  useMemo,
  useRef,
  useState,
} from 'react';
import type { Paged } from '../api/use-paged.js';
import { Empty, Show, Unsynced } from './states.js';
import { Hidden, PartlyHidden } from './visibility.js';
import { numberOf } from './words.js';

export interface Column<T> {
  readonly title: string;
  /** A share of the free width, or a CSS length. */
  readonly width: number | string;
  /** Left out on a narrow screen. */
  readonly optional?: boolean;
  readonly cell: (row: T) => ReactNode;
  /** A second line on a narrow screen, for what tells rows apart when other columns are left out. */
  readonly detail?: (row: T) => string | undefined;
}

interface TableProps<T> {
  readonly label: string;
  readonly columns: readonly Column<T>[];
  readonly rows: readonly { readonly cursor: string; readonly node: T }[];
  readonly total?: number;
  readonly onOpen?: (row: T) => void;
  readonly onView?: (first: number, last: number) => void;
}

const ROW_HEIGHT = 38;
const STEPS: Readonly<Record<string, number>> = {
  ArrowDown: 1,
  j: 1,
  ArrowUp: -1,
  k: -1,
  PageDown: 10,
  PageUp: -10,
  End: Infinity,
  Home: -Infinity,
};

function templateOf<T>(columns: readonly Column<T>[]): string {
  return columns.map(({ width }) => (typeof width === 'number' ? `minmax(0, ${width}fr)` : width)).join(' ');
}

/** Draws only the rows in view. It is one tab stop, and the selection stays with its row as others come and go. */
export function Table<T>({ label, columns, rows, total = rows.length, onOpen, onView }: TableProps<T>): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const id = useId();
  const [selected, setSelected] = useState<string>();
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 8,
  });
  const items = virtualizer.getVirtualItems();
  const { startIndex = 0, endIndex = 0 } = virtualizer.range ?? {};
  useEffect(() => onView?.(startIndex, endIndex), [startIndex, endIndex, rows]);
  const known = useMemo(() => rows.findIndex(({ cursor }) => cursor === selected), [rows, selected]);
  const active = known < 0 ? startIndex : known;

  const onKeyDown = (event: KeyboardEvent): void => {
    const step = STEPS[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey || (step === undefined && event.key !== 'Enter')) return;
    event.preventDefault();

    const index = Math.max(0, Math.min(rows.length - 1, active + (step ?? 0)));
    const row = rows[index];
    setSelected(row?.cursor);
    virtualizer.scrollToIndex(index);
    if (row && step === undefined) onOpen?.(row.node);
  };
  const style = { '--wide': templateOf(columns), '--narrow': templateOf(columns.filter(({ optional }) => !optional)) };

  return (
    <div
      className={onOpen ? 'table opens' : 'table'}
      style={style as CSSProperties}
      role="grid"
      tabIndex={0}
      aria-label={label}
      aria-rowcount={total + 1}
      aria-activedescendant={`${id}-${active}`}
      onKeyDown={onKeyDown}
    >
      <div className="head" role="row" aria-rowindex={1}>
        {columns.map(({ title, optional }) => (
          <div key={title} role="columnheader" className={optional ? 'optional' : undefined}>
            {title}
          </div>
        ))}
      </div>
      <div className="scroller" ref={scroller} role="rowgroup" tabIndex={-1}>
        <div role="presentation" style={{ height: virtualizer.getTotalSize() }}>
          {items.map(({ index, start }) => {
            const row = rows[index];
            return (
              row && (
                <div
                  key={row.cursor}
                  id={`${id}-${index}`}
                  role="row"
                  aria-rowindex={index + 2}
                  aria-selected={index === active}
                  style={{ height: ROW_HEIGHT, top: start }}
                  onClick={() => {
                    setSelected(row.cursor);
                    // Selecting a name to copy it is not a wish to open it.
                    if (getSelection()?.isCollapsed !== false) onOpen?.(row.node);
                  }}
                >
                  {columns.map(({ title, optional, cell, detail }) => {
                    const content = cell(row.node);
                    return (
                      <div
                        key={title}
                        role="gridcell"
                        className={optional ? 'optional' : undefined}
                        data-detail={detail?.(row.node)}
                        title={typeof content === 'string' ? content : undefined}
                      >
                        {content}
                      </div>
                    );
                  })}
                </div>
              )
            );
          })}
        </div>
      </div>
      <p className="foot muted small" aria-hidden>
        {numberOf(Math.min(total, startIndex + 1))}–{numberOf(Math.min(total, endIndex + 1))} of {numberOf(total)}
      </p>
    </div>
  );
}

/** A list from the server, with its loading, failed, stale, hidden and empty states. */
export function PagedTable<T>({
  list,
  empty,
  ...rest
}: Pick<TableProps<T>, 'label' | 'columns' | 'onOpen'> & { list: Paged<T>; empty: ReactNode }): ReactNode {
  const what = rest.label.toLowerCase();
  return (
    <Show of={list}>
      {({ edges, total, synced, visibility }) =>
        visibility === 'NONE' ? (
          <Hidden what={what} />
        ) : (
          <>
            <Unsynced synced={synced} />
            <PartlyHidden visibility={visibility} what={what} />
            {edges.length > 0 ? (
              <Table {...rest} rows={edges} total={total} onView={list.onView} />
            ) : visibility === 'FULL' && synced ? (
              empty
            ) : (
              <Empty title={synced ? 'None that you may see' : 'None that kygraph knows of'} />
            )}
          </>
        )
      }
    </Show>
  );
}
