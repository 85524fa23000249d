import { isAborted } from '../../runtime/abort.js';
import { sleep, systemClock } from '../../runtime/clock.js';
import { backoffMs } from '../../runtime/retry.js';
import { ApiFailure, given } from '../api/api.js';
import { EXIT, type Exit } from '../exit.js';
import type { Column } from '../output/table.js';
import { state } from '../output/text.js';
import type { Session } from '../session.js';
import { type Batch, isWanted, type ListEvent, type ListFlags, type Listing, select } from './listing.js';

const RECONNECT = { firstMs: 500, longestMs: 5000 };

function columnsOf<N>(columns: readonly Column<N>[]): Column<ListEvent<N>>[] {
  return [
    { title: 'TIME', cell: () => new Date().toTimeString().slice(0, 'hh:mm:ss'.length) },
    // As wide as the longest, so that the first change does not shift the table.
    { title: 'EVENT'.padEnd('modified'.length), cell: ({ type }) => state(type, { ADDED: 'good', DELETED: 'bad' }) },
    ...columns.map((column) => ({ ...column, cell: ({ node }: ListEvent<N>) => column.cell(node) })),
  ];
}

/** Once it has had an answer, it outlasts a lost connection. */
export async function* reconnecting<T>(session: Session, subscribe: () => AsyncIterable<T>): AsyncIterable<T> {
  const { interrupted } = session;
  let failures: number | undefined;
  while (!isAborted(interrupted)) {
    let why = 'the server ended the stream';
    try {
      for await (const result of subscribe()) {
        failures = 0;
        yield result;
      }
    } catch (error) {
      if (failures === undefined || !(error instanceof ApiFailure && error.isPassing)) throw error;
      why = error.message.replace(/\.$/, '');
    }
    if (isAborted(interrupted)) return;
    if (!failures) session.warn(`${why}. Reconnecting ...`);
    failures = (failures ?? 0) + 1;
    await sleep(systemClock, backoffMs(RECONNECT, failures), interrupted);
  }
}

export async function watch<N, F>(
  session: Session,
  listing: Listing<N, F>,
  words: readonly string[],
  flags: F & ListFlags,
): Promise<Exit> {
  const { out, format } = session;
  session.follows();
  const { api, selection, wanted } = await select(session, listing, words, flags);
  const layout = { columns: columnsOf(listing.columns), heading: flags.headers };
  let previous: Batch<N> | undefined;
  let isDoubted = false;

  for await (const { batch } of reconnecting(session, () => given(listing.follow)(api, selection, !flags.watchOnly))) {
    const events = batch.events.filter(({ node }) => isWanted(wanted, node));
    if (batch.reset && previous) {
      session.note(
        `Starting over. Changes may have been missed${flags.watchOnly ? '' : ', so here is the whole list'}.`,
      );
    }
    if (format) for (const event of events) await session.event(event);
    else session.rows(layout, events);
    if (batch.visibility !== previous?.visibility) session.noteHidden(batch.visibility, listing.plural);
    if (!previous && events.length === 0 && batch.visibility !== 'NONE') session.note(`Watching ${listing.plural} ...`);

    // A long list also comes unsynced until its last batch, which is no cause for a warning.
    if (!batch.synced && (previous?.synced ?? true)) isDoubted = await session.tellDoubts();
    if (batch.synced && isDoubted) session.note('Up to date again.');
    isDoubted &&= !batch.synced;
    previous = batch;
    await out.drained();
  }
  return EXIT.ok;
}
