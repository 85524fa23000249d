import { given } from '../api/api.js';
import * as ops from '../api/operations.generated.js';
import { type Exit, EXIT } from '../exit.js';
import type { Column } from '../output/table.js';
import { state, toned, word } from '../output/text.js';
import type { Session } from '../session.js';
import { describeDifference } from './compare.js';
import { isOffline, labelOfNamed, refusalLine, type SelectionFlags, selectionInput } from './selection.js';

type Answer = NonNullable<ops.MigrationsQuery['migrations']>;
type Item = Answer['items'][number];

const TONES = { TWIN_AGREES: 'good', TWIN_DIFFERS: 'bad', TWIN_UNPROVEN: 'warn', NEEDS_PERSON: 'warn' } as const;

const stepsLeft = ({ steps }: Item): Item['steps'] => steps.filter(({ done }) => !done);

const COLUMNS: readonly Column<Item>[] = [
  { title: 'KIND', cell: ({ kind }) => kind },
  { title: 'NAME', cell: ({ namespace, name }) => (namespace ? `${namespace}/${name}` : name) },
  { title: 'STATE', cell: (item) => state(item.state, TONES) },
  {
    title: 'STEPS-LEFT',
    cell: (item) =>
      stepsLeft(item)
        .map(({ step }) => word(step))
        .join(','),
  },
];

async function askCluster(session: Session, words: readonly string[], flags: SelectionFlags): Promise<Answer> {
  const input = await selectionInput(session, words, flags);
  const api = await session.connect(['POLICY_CACHE', 'GLOBAL_CONTEXT']);
  return given((await api.ask(ops.MigrationsDocument, { input: { ...input, namespace: api.namespace } })).migrations);
}

async function describe(session: Session, item: Item): Promise<void> {
  const { out } = session;
  const { twins, refusals, comparison, notes } = item;
  const remarks = [
    ...(twins.length === 0
      ? refusals.map(refusalLine)
      : stepsLeft(item).map(({ step, advice }) => `${word(step)}: ${advice}`)),
    ...(out.wide ? notes : []),
    ...(comparison?.notes ?? []),
  ];
  if (remarks.length === 0) return;
  out.lines(['', toned('strong', labelOfNamed(item))]);
  for (const remark of remarks) out.paragraph(remark, true);
  for (const difference of comparison?.differences.slice(0, 1) ?? []) await describeDifference(session, difference);
}

export async function migrationStatus(
  session: Session,
  words: readonly string[],
  flags: SelectionFlags,
): Promise<Exit> {
  const answer = isOffline(session, words, flags)
    ? await (await import('./offline.js')).migrationsOffline(session, flags.filename ?? [])
    : await askCluster(session, words, flags);
  const { items, gaps } = answer;
  if (session.format) await session.answer(answer, () => undefined);
  else if (items.length === 0) session.note('There is no classic policy, cleanup policy or exception.');
  else {
    session.rows({ columns: COLUMNS }, items);
    for (const item of items) await describe(session, item);
    if (items.some((item) => item.state === 'TWIN_AGREES'))
      session.note('That a twin agrees is evidence, and no proof.');
  }
  for (const gap of gaps) session.warn(gap);
  if (items.some((item) => item.state === 'TWIN_DIFFERS')) return EXIT.trouble;
  return gaps.length > 0 || items.some((item) => item.state === 'TWIN_UNPROVEN') ? EXIT.incomplete : EXIT.ok;
}
