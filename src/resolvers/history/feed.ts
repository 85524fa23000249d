import { childController, isAborted, onAbort } from '../../runtime/abort.js';
import { WakeUp } from '../../runtime/wake-up.js';
import type { Context } from '../common/context.js';
import { hasCode } from '../common/errors.js';
import type { Maybe } from '../common/filter.js';
import { MAX_BATCH_EVENTS } from '../feed/feed.js';
import { anotherStore, checkNotAgedOut, cursorOfEvent, placeOfCursor } from './cursor.js';
import {
  eventFilterOf,
  fromStore,
  type HistoryEvent,
  type HistoryFilter,
  historyOf,
  readStore,
  scopesSeen,
} from './history.js';

/** For what other replicas record. */
const POLL_MS = 1000;
const RECHECK_MS = 5000;

/** It holds only a position, so a subscriber that stops reading costs nothing and misses nothing. */
export async function followHistory(
  context: Context,
  given: Maybe<HistoryFilter>,
  after: Maybe<string>,
): Promise<AsyncIterableIterator<HistoryEvent[]>> {
  const { service, viewer } = context;
  const { clock } = service.controllers.cluster;
  const [{ reader, journal }, filter] = [historyOf(context), eventFilterOf(context, given)];
  viewer.subscribe();
  const start = await readStore(context, 'state');
  let position = typeof after === 'string' ? placeOfCursor(after, start).seq : start.head;
  const closed = context.closed('subscription');
  const [open, wakeUp] = [childController(closed), new WakeUp()];
  let [head, checkedAt] = [start.head, clock.monotonic()];
  journal?.written.on((written) => {
    if (written > head) wakeUp.wake();
    head = Math.max(head, written);
  }, open.signal);
  service.feeds.add(open);
  onAbort(open.signal, () => service.feeds.delete(open));

  async function take(): Promise<HistoryEvent[]> {
    if (clock.monotonic() - checkedAt >= RECHECK_MS) {
      await viewer.accessChanged();
      checkedAt = clock.monotonic();
    }
    if (position >= head) {
      const recent = await fromStore(context, reader.recentState());
      if (recent.id !== start.id) throw anotherStore();
      head = Math.max(head, recent.head);
      if (position >= head) return [];
    }
    const through = Math.min(head, position + MAX_BATCH_EVENTS);
    const [events, state] = await readStore(context, 'range', filter, position, through);
    if (state.id !== start.id || state.head < through) throw anotherStore();
    checkNotAgedOut(position, state);
    const seen = new Set(await scopesSeen(context, [...new Set(events.map(({ scope }) => scope))]));
    position = through;
    return events
      .filter(({ scope }) => seen.has(scope))
      .map((event) => ({ ...event, cursor: cursorOfEvent(state, event) }));
  }

  async function* batches(): AsyncGenerator<HistoryEvent[], undefined> {
    try {
      yield [];
      while (!isAborted(open.signal)) {
        // While the store or the access reviews are away, it waits where it is.
        const events = await take().catch((error: unknown) =>
          hasCode(error, 'UNAVAILABLE') ? undefined : Promise.reject(error as Error),
        );
        if (events?.length) yield events;
        else if (!events || position >= head) await wakeUp.wait(open.signal, { clock, ms: POLL_MS });
      }
      if (hasCode(closed.reason, 'UNAVAILABLE')) throw closed.reason;
    } finally {
      open.abort();
    }
  }
  const generator = batches();
  // A generator's own `return` would wait for its next event.
  const end = (): Promise<IteratorResult<HistoryEvent[]>> => {
    open.abort();
    return generator.return(undefined);
  };
  const iterator: AsyncIterableIterator<HistoryEvent[]> = {
    next: () => generator.next(),
    return: end,
    [Symbol.asyncIterator]: () => iterator,
  };
  return iterator;
}
