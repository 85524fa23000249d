import { type ReactNode, useEffect, useRef, useState } from 'react';
import { useFeed } from '../../api/use-feed.js';
import { useLinkState } from '../../api/use-link.js';
import type { Edge } from '../../api/use-paged.js';
import {
  type EventType,
  type HashEventFragment,
  HashEventsDocument,
  type ResourceFilter,
} from '../../operations.generated.js';
import { Badge, type Tone } from '../../ui/badge.js';
import { Empty, Notice, Unsynced } from '../../ui/states.js';
import { type Column, Table } from '../../ui/table.js';
import { countOf, nameOf, numberOf, wordsOf } from '../../ui/words.js';

/** Without an event, it marks a time when some may have been missed. */
interface Line {
  readonly at: number;
  readonly event?: HashEventFragment;
}

const MOST_LINES = 2000;
const DRAW_MS = 250;
const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });
const TONES: Record<EventType, Tone> = {
  ADDED: 'good',
  MODIFIED: 'info',
  DELETED: 'bad',
  EXCLUDED: 'plain',
  STOPPED: 'warn',
};

const COLUMNS: Column<Line>[] = [
  { title: 'Seen', width: '4.25rem', cell: ({ at }) => CLOCK.format(at) },
  {
    title: 'Event',
    width: '4.75rem',
    cell: ({ event }) => <Badge tone={event ? TONES[event.type] : 'warn'}>{event ? wordsOf(event.type) : 'Gap'}</Badge>,
  },
  {
    title: 'Object',
    width: 2,
    cell: ({ event }) => (event ? nameOf(event.node.resource) : 'Events may have been missed here'),
  },
  { title: 'Kind', width: 1, optional: true, cell: ({ event }) => event?.node.resource.type.kind },
  {
    title: 'Hash',
    width: '11rem',
    optional: true,
    cell: ({ event }) =>
      event && (
        <code title={event.node.hash}>
          {event.previousHash && <span className="muted">{event.previousHash.slice(0, 8)} → </span>}
          {event.node.hash.slice(0, 8)}
        </code>
      ),
  },
];

/** Changes from now on, newest first. A flood is gathered outside React, and drawn a few times a second. */
export function HashFeed({ filter }: { filter: ResourceFilter }): ReactNode {
  const { status } = useLinkState();
  const inbox = useRef({ lines: [] as Edge<Line>[], serial: 0, events: 0, begun: false });
  const [shown, setShown] = useState({ rows: [] as Edge<Line>[], serial: 0, events: 0 });
  const [held, setHeld] = useState(0);
  const [pressed, setPressed] = useState(false);
  const [scrolled, setScrolled] = useState(false);
  // Rows would otherwise slide away from someone who has scrolled down to read them.
  const paused = pressed || scrolled;
  const [synced, setSynced] = useState<boolean>();

  const error = useFeed(HashEventsDocument, { filter }, ({ resourceHashEvents: batch }) => {
    const box = inbox.current;
    const add = (event?: HashEventFragment): number =>
      box.lines.push({ cursor: String(box.serial++), node: { at: Date.now(), event } });
    if (batch.reset && box.begun) add();
    batch.events.forEach(add);
    box.begun = true;
    box.events += batch.events.length;
    if (box.lines.length > 2 * MOST_LINES) box.lines = box.lines.slice(-MOST_LINES);
    setSynced(batch.synced);
  });
  useEffect(() => {
    const timer = setInterval(() => {
      const { lines, serial, events } = inbox.current;
      setHeld(paused ? events - shown.events : 0);
      if (!paused && serial !== shown.serial) setShown({ rows: lines.slice(-MOST_LINES).reverse(), serial, events });
    }, DRAW_MS);
    return () => clearInterval(timer);
  }, [paused, shown]);

  const listening = status === 'live' && synced !== undefined && error === undefined;
  return (
    <>
      {error !== undefined && <Notice tone="bad">{error} Trying again…</Notice>}
      <Unsynced synced={synced ?? true} />
      <div className="spread">
        <p className="muted">
          <Badge tone={paused || !listening ? 'warn' : 'good'} dot>
            {!listening ? 'Not listening' : paused ? 'Paused' : 'Listening'}
          </Badge>{' '}
          {paused ? `${countOf(held, 'event')} since` : countOf(shown.events, 'event')}
          {shown.serial > MOST_LINES && `; the last ${numberOf(MOST_LINES)} are kept`}
        </p>
        {scrolled && !pressed ? (
          <span className="muted">Scroll to the top to continue</span>
        ) : (
          <button onClick={() => setPressed(!pressed)}>{pressed ? 'Continue' : 'Pause'}</button>
        )}
      </div>
      {shown.rows.length > 0 ? (
        <Table label="Hash events" columns={COLUMNS} rows={shown.rows} onView={(first) => setScrolled(first > 0)} />
      ) : (
        <Empty title="No changes yet" mayBeHidden>
          Changes show here from the moment this page opens.
        </Empty>
      )}
    </>
  );
}
