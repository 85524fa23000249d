import { given } from '../api/api.js';
import * as ops from '../api/operations.generated.js';
import { EXIT, type Exit } from '../exit.js';
import type { Column } from '../output/table.js';
import { count, number, shellWord, type Span, toned, word } from '../output/text.js';
import { age, relative } from '../output/time.js';
import type { Session } from '../session.js';
import { isFault } from './list.js';

export const WRITERS: Readonly<Record<ops.Writer, string>> = {
  KYVERNO: 'Kyverno',
  THIS_SERVICE: 'kygraph',
  NONE: 'none',
  UNKNOWN: 'unknown',
};

export const POLICY_COUNTS: readonly Column<ops.CliBacklogFragment['byPolicy'][number]>[] = [
  { title: 'POLICY', cell: ({ policyKey }) => policyKey },
  { title: 'REQUESTS', cell: (policy) => number(policy.count) },
  { title: 'OLDEST', cell: ({ oldestCreatedAt }) => age(oldestCreatedAt) },
];

function describeThreshold({ limit, assumed, level, remaining, reachedAt }: ops.CliBacklogFragment['threshold']): Span {
  const threshold = `${number(limit)}${assumed ? ' (assumed)' : ''}`;
  if (level === 'REACHED') return toned('bad', `${threshold} is reached, so Kyverno files no new requests`);
  const when = reachedAt ? `, reached ${relative(reachedAt)} at this rate` : '';
  return toned(level === 'NEAR' ? 'warn' : undefined, `${threshold} is ${number(remaining)} away${when}`);
}

function describe(session: Session, backlog: ops.CliBacklogFragment): void {
  const { out } = session;
  const { total, oldestCreatedAt, growthPerMinute, writer, byCause, byPolicy } = backlog;
  const growth = `${growthPerMinute > 0 ? '+' : ''}${number(Number(growthPerMinute.toFixed(1)) + 0)} a minute`;
  out.facts({
    Requests: number(total) + (oldestCreatedAt ? `, the oldest from ${relative(oldestCreatedAt)}` : ''),
    Growth: growth + (backlog.growthEstimated ? ' (estimated from creation times)' : ''),
    Threshold: describeThreshold(backlog.threshold),
    Writer:
      writer === 'NONE'
        ? toned(total > 0 ? 'bad' : undefined, 'none: nothing is processing requests')
        : WRITERS[writer],
    States: backlog.byState.map((each) => `${number(each.count)} ${word(each.state)}`).join(', '),
    Types: backlog.byType.map((each) => `${number(each.count)} ${word(each.type)}`).join(', '),
  });
  if (writer === 'NONE') session.noteUnseenWriter();
  for (const { cause, example, policyKeys, ...group } of byCause) {
    const oldest = group.oldestCreatedAt ? `, the oldest from ${relative(group.oldestCreatedAt)}` : '';
    const more =
      group.policyCount > policyKeys.length ? ` and ${number(group.policyCount - policyKeys.length)} more` : '';
    const title = toned(isFault(cause.type) ? 'warn' : 'strong', word(cause.type));
    out.lines(['', [title, `: ${count(group.count, 'request')} of ${policyKeys.join(', ')}${more}${oldest}`]]);
    out.paragraph(`${cause.explanation} ${cause.remedy}`, true);
    const commands = [
      ...(group.count > 0 ? [`get requests --cause-key ${shellWord(cause.key)}`] : []),
      ...(example && out.wide ? [`explain request ${shellWord(example.name)}`] : []),
    ];
    out.lines(commands.map((command) => toned('faint', `   ${session.suggest(command)}`)));
  }
  if (byPolicy.length > 0) out.line();
  out.table(POLICY_COUNTS, byPolicy);
  if (backlog.causeCount > byCause.length) session.note(`There are ${number(backlog.causeCount)} causes in all.`);
  if (backlog.policyCount > byPolicy.length) session.note(`There are ${number(backlog.policyCount)} policies in all.`);
  if (total > 0) session.note('"requeue requests" and "cancel requests" take the same filters as "get requests".');
}

export async function explainBacklog(session: Session): Promise<Exit> {
  const api = await session.connect(['UPDATE_REQUEST']);
  const backlog = given((await api.ask(ops.BacklogDocument, {})).updateRequestSummary);
  if (backlog.visibility !== 'FULL') {
    await session.answer(backlog, () => undefined);
    session.noteHidden('NONE', 'update requests');
    return EXIT.incomplete;
  }
  await session.answer(backlog, () => describe(session, backlog));
  return session.vouch(backlog.synced);
}
