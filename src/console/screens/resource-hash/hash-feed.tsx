import { type ReactNode, use, useEffect, useMemo, useState } from 'react';
import { kindMatcher, nameMatcher, termMatcher } from '../../../formats/search-terms.js';
import { ask } from '../../api/request.js';
import { useLinkState } from '../../api/use-link.js';
import { useLoaded } from '../../api/use-loaded.js';
import { type EventType, KindsNamedDocument, type ResourceSearch } from '../../operations.generated.js';
import { OutageContext } from '../../shell/link-status.js';
import { Badge, type Tone } from '../../ui/badge.js';
import { Clipped } from '../../ui/clipped.js';
import { useOverlay } from '../../ui/dialog.js';
import { Empty, Notice, Unsynced } from '../../ui/states.js';
import { type Column, Table } from '../../ui/table.js';
import { fullTime } from '../../ui/time.js';
import { Hidden, PartlyHidden } from '../../ui/visibility.js';
import { countOf, nameOf, numberOf, wordsOf } from '../../ui/words.js';
import { HashDrawer } from './hash-drawer.js';
import { type Line, MAX_LINES } from './hash-log.js';
import { HashLogContext } from './hash-recorder.js';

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
  { title: 'Seen', width: '4.25rem', optional: true, cell: ({ at }) => CLOCK.format(at) },
  {
    title: 'Event',
    width: '4.75rem',
    cell: ({ event }) => <Badge tone={event ? TONES[event.type] : 'warn'}>{event ? wordsOf(event.type) : 'Gap'}</Badge>,
  },
  {
    title: 'Object',
    width: 2,
    cell: ({ event }) => (event ? <Clipped text={nameOf(event.node.resource)} /> : 'Events may have been missed here'),
    detail: ({ at, event }) =>
      [CLOCK.format(at), event?.node.resource.type.kind, event?.node.hash.slice(0, 8)].filter(Boolean).join(' · '),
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

/** As the server would search. A gap concerns every search. */
function useSearch(search: ResourceSearch): (line: Line) => boolean {
  const names = search.kinds ?? [];
  const { data: kinds } = useLoaded(
    names,
    async (link) => (names.length > 0 ? (await ask(link, KindsNamedDocument, { names })).service.kindsNamed : []),
    { everyMs: Infinity },
  );
  return useMemo(() => {
    const kind = kindMatcher(search.kinds, (term) => kinds?.[names.indexOf(term)] ?? undefined);
    const [namespace, name] = [termMatcher(search.namespaces), nameMatcher(search.names)];
    return ({ event }) => {
      const resource = event?.node.resource;
      return !resource || (kind(resource.type.kind) && namespace(resource.namespace ?? '') && name(resource));
    };
  }, [JSON.stringify(search), kinds]);
}

/** Changes since the first visit, newest first. A flood is drawn a few times a second. */
export function HashFeed({ search }: { search: ResourceSearch }): ReactNode {
  const { status } = useLinkState();
  const log = use(HashLogContext);
  const outage = use(OutageContext);
  const show = useOverlay();
  const isWanted = useSearch(search);
  const [pressed, setPressed] = useState(false);
  const [scrolled, setScrolled] = useState(false);
  // Rows would otherwise slide away from someone who has scrolled down to read them.
  const paused = pressed || scrolled;
  const [serial, setSerial] = useState(log.serial);
  const [state, setState] = useState(log.state);
  const [error, setError] = useState(log.error);
  const [lines, setLines] = useState<readonly Line[]>(() => [...log.lines]);
  useEffect(() => void (log.isWanted = isWanted), [isWanted]);
  useEffect(() => {
    const timer = setInterval(() => {
      setSerial(log.serial);
      setState(log.state);
      setError(log.error);
    }, DRAW_MS);
    return () => clearInterval(timer);
  }, []);
  useEffect(() => {
    if (!paused) setLines([...log.lines]);
  }, [serial, paused]);

  const matching = useMemo(() => lines.filter(isWanted), [lines, isWanted]);
  const rows = useMemo(
    () =>
      matching
        .slice(-MAX_LINES)
        .reverse()
        .map((node) => ({ cursor: String(node.serial), node })),
    [matching],
  );
  useEffect(() => setScrolled((was) => was && rows.length > 0), [rows]);
  const drawn = lines.at(-1)?.serial ?? 0;
  const counted = paused
    ? log.lines.filter((line) => line.serial > drawn && isWanted(line))
    : matching.slice(-MAX_LINES);
  const events = countOf(counted.filter(({ event }) => event).length, 'event');
  const { synced = true, visibility = 'FULL' } = state ?? {};
  const isDeaf = status !== 'live' || !state || error !== undefined || outage !== undefined || visibility === 'NONE';
  const doing = isDeaf
    ? 'Not listening'
    : paused
      ? 'Paused'
      : visibility === 'FULL'
        ? 'Listening'
        : 'Listening in part';
  const open = ({ at, event }: Line): void => {
    if (!event) return;
    const before = event.previousHash && <code>{event.previousHash}</code>;
    show(
      <HashDrawer row={event.node} facts={{ Event: wordsOf(event.type), Seen: fullTime(at), 'Hash before': before }} />,
    );
  };
  return (
    <>
      {error !== undefined && <Notice tone="bad">{error} Trying again…</Notice>}
      <Unsynced synced={synced} />
      {(visibility === 'PARTIAL' || rows.length > 0) && <PartlyHidden visibility={visibility} what="changes" />}
      <div className="spread">
        <p className="muted">
          <Badge tone={doing === 'Listening' ? 'good' : 'warn'} dot>
            {doing}
          </Badge>{' '}
          {paused ? `${events} since` : events}
          {(drawn > lines.length || matching.length > MAX_LINES) && `; the last ${numberOf(MAX_LINES)} are kept`}
        </p>
        {scrolled && !pressed ? (
          <span className="muted">Scroll to the top to continue</span>
        ) : (
          <button onClick={() => setPressed(!pressed)}>{pressed ? 'Continue' : 'Pause'}</button>
        )}
      </div>
      {rows.length > 0 ? (
        <Table
          label="Hash events"
          columns={COLUMNS}
          rows={rows}
          onOpen={open}
          onView={(first) => setScrolled(first > 0)}
        />
      ) : visibility === 'NONE' ? (
        <Hidden what="changes" />
      ) : (
        <Empty title={lines.length > 0 ? 'No change matches these filters' : 'No changes yet'}>
          Changes show here from the moment that this screen is first opened.
        </Empty>
      )}
    </>
  );
}
