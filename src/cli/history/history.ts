import { timeOf } from '../../formats/time-text.js';
import { type Api, given } from '../api/api.js';
import { type ObjectName, parseObjects } from '../api/objects.js';
import * as ops from '../api/operations.generated.js';
import { reconnecting } from '../commands/watch.js';
import { type Exit, EXIT } from '../exit.js';
import { inNamespace, referenceName } from '../output/names.js';
import type { Column } from '../output/table.js';
import { number, state } from '../output/text.js';
import type { CsvRow, Session } from '../session.js';

export interface HistoryFlags {
  readonly since?: number;
  readonly until?: number;
  readonly policy?: string[];
  readonly type?: string[];
  readonly limit?: number;
  readonly follow?: boolean;
}

type Event = ops.CliHistoryEventFragment;
type Answer = NonNullable<ops.HistoryQuery['history']>;

export type Past = Answer & { readonly isCut: boolean };

const PAGE = 500;
const USUAL_LIMIT = 100;

const COLUMNS: readonly Column<Event>[] = [
  { title: 'TIME', cell: (event) => timeOf(event.at) },
  {
    title: 'EVENT'.padEnd('exception-created'.length),
    cell: ({ type }) => state(type, { GAP: 'warn', DELETED: 'bad', DENIED: 'bad' }),
  },
  {
    title: 'OBJECT',
    cell: ({ resource }) => (resource ? inNamespace(referenceName(resource), resource.namespace) : undefined),
  },
  { title: 'POLICY', wide: true, cell: ({ policyName }) => policyName ?? undefined },
  { title: 'ACTOR', cell: ({ actor }) => actor ?? undefined },
  { title: 'SUMMARY', cell: ({ summary, inferred }) => (inferred ? `${summary} (inferred)` : summary) },
];

const CSV_HEADING = ['at', 'type', 'kind', 'namespace', 'name', 'policy', 'actor', 'inferred', 'summary'];

const csvOf = ({ at: time, type, resource, findingCode, policyName, actor, inferred, summary }: Event): CsvRow => [
  time,
  type,
  resource?.kind,
  resource?.namespace,
  resource?.name ?? findingCode,
  policyName,
  actor,
  String(inferred),
  summary,
];

export const aboutObjectNamed = ({ type, name }: ObjectName, { namespace }: Api): ops.HistoryFilter => ({
  kinds: [type],
  names: [name],
  namespaces: [namespace, ''],
});

/** The newest `limit`, oldest first. The rest of the answer is the first page's. */
export async function readHistory(api: Api, filter: ops.HistoryFilter, limit: number): Promise<Past> {
  const read = async (after: string | null, left: number): Promise<Answer> =>
    given((await api.ask(ops.HistoryDocument, { filter, after, first: Math.min(PAGE, left) })).history);
  const first = await read(null, limit);
  const nodes = [...first.nodes];
  let { pageInfo } = first;
  while (pageInfo.hasNextPage && nodes.length < limit) {
    const page = await read(pageInfo.endCursor, limit - nodes.length);
    nodes.push(...page.nodes);
    pageInfo = page.pageInfo;
  }
  return { ...first, nodes: nodes.reverse(), isCut: pageInfo.hasNextPage };
}

export function printEvents(session: Session, events: readonly Event[]): void {
  session.out.table(COLUMNS, events);
}

export function tellLimits(session: Session, { keptSince, problems, visibility }: Answer, since = -Infinity): void {
  if (since < Date.parse(keptSince)) session.note(`History begins at ${timeOf(keptSince)}.`);
  for (const { message } of problems) session.warn(message);
  session.noteHidden(visibility, 'events');
}

export async function history(session: Session, words: readonly string[], flags: HistoryFlags): Promise<Exit> {
  const { out, format } = session;
  const { since, until, follow, limit = since === undefined ? USUAL_LIMIT : Infinity } = flags;
  const [object] = parseObjects(words);
  if (follow) session.follows();
  const api = await session.connect([]);
  const { namespace, output } = session.flags;
  const iso = (time: number | undefined): string | undefined =>
    time === undefined ? undefined : new Date(time).toISOString();
  const filter = {
    ...(object ? aboutObjectNamed(object, api) : { namespaces: namespace ? [namespace] : undefined }),
    ...{ types: flags.type, policyNames: flags.policy, since: iso(since), until: iso(until) },
  };
  const answer = await readHistory(api, filter, limit);
  const print = async (events: readonly Event[]): Promise<void> => {
    if (output === 'csv') session.csv(CSV_HEADING, events.map(csvOf));
    else if (format) for (const event of events) await session.event(event);
    else session.rows({ columns: COLUMNS, order: (event) => Date.parse(event.at) }, events);
    await out.drained();
  };
  const { nodes: items, synced, keptSince, problems, isCut } = answer;
  if (format && !follow) await session.answer({ items, hasOlder: isCut, synced, keptSince, problems }, () => undefined);
  else await print(items);
  if (items.length === 0 && !isCut) session.note('No such event is recorded.');
  if (isCut && limit > 0) session.note(`These are the newest ${number(limit)}. --since or --limit gives more.`);
  tellLimits(session, answer, isCut ? Infinity : since);
  if (!follow) return synced ? EXIT.ok : EXIT.incomplete;

  let after = answer.headCursor;
  for await (const { historyEvents } of reconnecting(session, () =>
    api.follow(ops.HistoryEventsDocument, { filter, after }),
  )) {
    after = historyEvents.at(-1)?.cursor ?? after;
    await print(historyEvents);
  }
  return EXIT.ok;
}
