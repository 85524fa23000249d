import { errorMessage } from '../../kube/errors.js';
import { systemClock } from '../../runtime/clock.js';
import { groupBy } from '../../runtime/group-by.js';
import { asRecord, asRecords, isRecord } from '../../runtime/json.js';
import { ApiFailure } from '../api/api.js';
import { type Exit, EXIT, UsageError } from '../exit.js';
import { type Column, widthOf } from '../output/table.js';
import { count, number, toned } from '../output/text.js';
import type { Session } from '../session.js';
import { ClusterSession, type Row, type Together } from './cluster-session.js';
import { sourcesOf } from './sources.js';

/** After this long, what has been answered is printed, and slower clusters follow. */
const FIRST_PRINT_MS = 12_000;
/** Answers that come closer together than this are printed together, and so in order. */
const QUIET_MS = 2000;
const MAX_NAMED = 5;
const GRAVEST_FIRST: readonly Exit[] = [EXIT.usage, EXIT.trouble, EXIT.failed, EXIT.incomplete];

const namesOf = (sessions: readonly ClusterSession[]): string =>
  sessions
    .slice(0, MAX_NAMED)
    .map(({ cluster }) => cluster)
    .join(', ') + (sessions.length > MAX_NAMED ? ` and ${number(sessions.length - MAX_NAMED)} more` : '');

/** One table for all, then each cluster's own text, and then each note once. */
function print(whole: Session, sessions: readonly ClusterSession[], all: readonly { name: string }[]): void {
  const { out, err } = whole;
  err.transient('');
  const layout = sessions.find(({ said }) => said.layout)?.said.layout;
  const rows = sessions.flatMap(({ said }) => said.rows.splice(0)).sort((a, b) => a.order - b.order);
  // As wide as the longest, so that a cluster that comes later does not shift the table.
  const width = Math.max('CLUSTER'.length, ...all.map(({ name }) => widthOf(name)));
  const first: Column<Row> = {
    title: 'CLUSTER',
    cell: ({ cluster }) => cluster + ' '.repeat(width - widthOf(cluster)),
  };
  if (layout) whole.rows({ ...layout, columns: [first, ...layout.columns] }, rows);
  for (const { cluster, said } of sessions.filter(({ said }) => said.text.length > 0)) {
    out.lines([...(out.isBlank ? [] : ['']), toned('strong', `== ${cluster}`)]);
    out.relay(said.text.splice(0).join(''));
  }
  const notes = sessions.flatMap((session) =>
    [...new Set(session.said.notes.splice(0))].map((text) => ({ text, session })),
  );
  for (const [text, own] of groupBy(notes, ({ text }) => text)) {
    if (own.length < all.length) err.prompt(`${own.map(({ session }) => session.cluster).join(', ')}: `);
    err.relay(text);
  }
  const hint = rows.find((row) => row.hint !== undefined)?.hint;
  if (hint) whole.note(hint);
}

/** Lists become one list, and any other answers its items. The rest of each answer is beside its cluster's name. */
function dataOf(sessions: readonly ClusterSession[], failures: ReadonlyMap<ClusterSession, string>): unknown {
  const parts = sessions.map((session) => {
    const { cluster, data } = session;
    const { items, ...rest } = asRecord(data);
    const own = Array.isArray(items) ? asRecords(items) : isRecord(data) ? [data] : [];
    return {
      items: own.map((item) => ({ ...item, cluster })),
      about: { name: cluster, error: failures.get(session) ?? null, ...(Array.isArray(items) && rest) },
    };
  });
  return { items: parts.flatMap(({ items }) => items), clusters: parts.map(({ about }) => about) };
}

/** Runs a command that only reads on every chosen cluster at once. */
export async function runOnFleet(whole: Session, command: (session: Session) => Promise<Exit>): Promise<Exit> {
  const sources = await sourcesOf(whole);
  const together: Together = { whole, print: (some) => print(whole, some, sources) };
  const sessions = sources.map((source) => new ClusterSession(source, together));
  const waiting = new Set(sessions);
  const failures = new Map<ClusterSession, string>();
  const firstPrintAt = systemClock.monotonic() + FIRST_PRINT_MS;
  const printSoFar = (): void => {
    together.print(sessions.filter((session) => !waiting.has(session)));
    const slow = [...waiting].filter(({ said }) => !said.onAdded);
    if (slow.length > 0) whole.note(`Still waiting for ${namesOf(slow)} ...`);
  };
  let cancel = systemClock.after(FIRST_PRINT_MS, printSoFar);

  const run = async (session: ClusterSession): Promise<Exit> => {
    try {
      return await command(session);
    } catch (error) {
      if (error instanceof UsageError) throw error;
      const exit = session.fail(error);
      failures.set(session, errorMessage(error));
      if (!(error instanceof ApiFailure) || error.code === 'BAD_USER_INPUT') return exit;
      session.isUnanswered = true;
      return EXIT.incomplete;
    } finally {
      session.close();
      waiting.delete(session);
      cancel();
      cancel = systemClock.after(Math.max(QUIET_MS, firstPrintAt - systemClock.monotonic()), printSoFar);
    }
  };
  if (!whole.format) whole.err.transient(`Asking ${count(sessions.length, 'cluster')} ...`);
  const exits = await Promise.all(sessions.map(run)).finally(() => {
    cancel();
    whole.err.transient('');
  });

  const silent = sessions.filter(({ isUnanswered }) => isUnanswered);
  const finish = sessions.find(({ combined }) => combined)?.combined?.finish;
  if (finish) {
    const parts = sessions.flatMap(({ cluster, combined }) =>
      combined ? { cluster, part: combined.part as never } : [],
    );
    const unanswered = [...failures].map(([{ cluster }, message]) => ({ cluster, message }));
    exits.push(await finish(whole, parts, unanswered));
  } else if (whole.out.isBlank && !sessions.some(({ said }) => said.onAdded ?? said.text.length > 0))
    await whole.answer(dataOf(sessions, failures), () => undefined);
  together.print(sessions);
  if (silent.length > 0)
    whole.warn(`${number(silent.length)} of ${count(sessions.length, 'cluster')} gave no answer: ${namesOf(silent)}.`);
  return silent.length === sessions.length
    ? EXIT.failed
    : (GRAVEST_FIRST.find((exit) => exits.includes(exit)) ?? EXIT.ok);
}
