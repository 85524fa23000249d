import { isPolicyObject } from '../../engine/validate/drafts.js';
import { SetupError } from '../../runtime/errors.js';
import { type Api, given } from '../api/api.js';
import * as ops from '../api/operations.generated.js';
import { gather } from '../api/pages.js';
import { type Exit, EXIT, UsageError } from '../exit.js';
import { manifestVariable, readManifestInputs } from '../input.js';
import type { Column } from '../output/table.js';
import { count, type Line, number, toned, word } from '../output/text.js';
import type { RowLayout, Session } from '../session.js';
import { ruleOf } from './list.js';

type Impact = ops.CliImpactFragment;
type Counts = Pick<Impact, 'brokenCount' | 'deniedCount' | 'fixedCount' | 'unknownCount'>;

/** Without `-o wide`, a table stops after this many rows. */
const ROWS = 30;

const COUNT_COLUMNS: readonly Column<Counts>[] = [
  { title: 'BROKEN', cell: ({ brokenCount }) => toned(brokenCount > 0 ? 'bad' : 'faint', number(brokenCount)) },
  { title: 'DENIED', cell: ({ deniedCount }) => toned(deniedCount > 0 ? 'bad' : 'faint', number(deniedCount)) },
  { title: 'FIXED', cell: ({ fixedCount }) => toned(fixedCount > 0 ? 'good' : 'faint', number(fixedCount)) },
  { title: 'UNKNOWN', cell: ({ unknownCount }) => toned(unknownCount > 0 ? 'warn' : 'faint', number(unknownCount)) },
];

const OF_A_CLUSTER: RowLayout<Impact> = {
  columns: [
    { title: 'OBJECTS', cell: ({ examinedCount }) => number(examinedCount) },
    ...COUNT_COLUMNS,
    { title: 'COMPLETE', cell: ({ complete }) => (complete ? 'yes' : toned('warn', 'no')) },
  ],
  order: ({ brokenCount }) => -brokenCount,
};

function headline(impact: Impact): Line {
  const { brokenCount, deniedCount, fixedCount, unknownCount, examinedCount } = impact;
  const denied = brokenCount > 0 ? ` (${number(deniedCount)} denied at the next change)` : '';
  return [
    toned('strong', `Of ${count(examinedCount, 'object')}: `),
    toned(brokenCount > 0 ? 'bad' : 'good', `${count(brokenCount, 'result')} would break${denied}`),
    `, ${number(fixedCount)} would be fixed`,
    unknownCount > 0 ? toned('warn', `, ${number(unknownCount)} cannot be told`) : '',
  ];
}

function describe(session: Session, impact: Impact): void {
  const { out } = session;
  if (session.cluster === undefined) out.line(headline(impact));
  else session.rows(OF_A_CLUSTER, [impact]);
  const section = <T>(columns: readonly Column<T>[], rows: readonly T[], total: number, plural: string): void => {
    if (rows.length === 0) return;
    const shown = rows.slice(0, out.wide ? undefined : ROWS);
    if (!out.isBlank) out.line();
    out.table(columns, shown);
    if (shown.length < total)
      session.note(
        `These are ${number(shown.length)} of ${number(total)} ${plural}. ${out.wide ? '-o json has every result' : '-o wide shows more'}.`,
      );
  };
  const namespace: Column<{ namespace: string | null }> = { title: 'NAMESPACE', cell: (row) => row.namespace };
  section<Impact['byNamespace'][number]>(
    [namespace, ...COUNT_COLUMNS],
    impact.byNamespace,
    impact.namespaceCount,
    'namespaces',
  );
  section<Impact['byWorkload'][number]>(
    [
      namespace,
      { title: 'WORKLOAD', cell: ({ kind, name }) => `${kind.toLowerCase()}/${name}` },
      ...COUNT_COLUMNS,
      {
        title: 'FOR-EXAMPLE',
        cell: ({ example }) => `${ruleOf(example)}: ${example.message ?? word(example.outcome)}`,
      },
    ],
    impact.byWorkload,
    impact.workloadCount,
    'workloads',
  );
}

/** Follows the scan to its end, and tells how far it has come. */
async function untilDone(session: Session, api: Api, input: ops.ImpactInput): Promise<Impact> {
  try {
    for await (const { impactEvents: impact } of api.follow(ops.ImpactEventsDocument, { input })) {
      if (impact.done) return impact;
      session.progress(
        `${count(impact.examinedCount, 'object')} so far: ${number(impact.brokenCount)} broken, ${number(impact.fixedCount)} fixed ...`,
      );
    }
  } finally {
    session.err.transient('');
  }
  throw new SetupError('the answer ended before the scan did');
}

export async function impact(session: Session, filenames: readonly string[] | undefined): Promise<Exit> {
  if (!filenames) throw new UsageError('give the policies or exceptions with -f: a file, a folder, or - for stdin');
  const manifests = await readManifestInputs(filenames, session.interrupted);
  const drafts = manifests.filter(({ object }) => isPolicyObject(object));
  for (const { origin, kind } of manifests.filter((manifest) => !drafts.includes(manifest)))
    session.warn(`${origin}: a ${kind} is no policy, exception or binding, so it is left out.`);
  if (drafts.length === 0) throw new SetupError('the files hold no policy, exception or binding');
  const api = await session.connect(['POLICY_CACHE', 'GLOBAL_CONTEXT']);
  const input = {
    manifests: drafts.map((draft) => manifestVariable(draft, session.flags.namespace)),
    namespace: api.namespace,
  };
  const answer = await untilDone(session, api, input);

  const listOf = async (effect: 'broken' | 'fixed' | 'unknown'): Promise<readonly ops.CliResultFragment[]> => {
    const later = { input, broken: false, fixed: false, unknown: false, [effect]: true };
    const { items } = await gather(async ({ after }) =>
      after
        ? (given((await api.ask(ops.ImpactPageDocument, { ...later, after })).impact)[effect] ?? null)
        : answer[effect],
    );
    return items;
  };
  const lists = session.format && {
    broken: await listOf('broken'),
    fixed: await listOf('fixed'),
    unknown: await listOf('unknown'),
  };
  await session.answer({ ...answer, ...lists }, () => describe(session, answer));
  for (const { message } of answer.problems) session.warn(message);
  if (!answer.complete) session.warn('this answer is incomplete.');
  return answer.brokenCount > 0
    ? EXIT.trouble
    : !answer.complete || answer.unknownCount > 0
      ? EXIT.incomplete
      : EXIT.ok;
}
