import { given } from '../api/api.js';
import * as ops from '../api/operations.generated.js';
import { EXIT, type Exit, UsageError } from '../exit.js';
import type { Column } from '../output/table.js';
import { number, toned } from '../output/text.js';
import type { Finish, Session } from '../session.js';
import { type Difference, differencesAmong, type Stock } from './differences.js';

interface Line extends Omit<Difference, 'variants'> {
  readonly variant: Difference['variants'][number];
  readonly isUsual: boolean;
}

const COLUMNS: readonly Column<Line>[] = [
  { title: 'KIND', cell: ({ subject }) => subject?.kind ?? 'Kyverno' },
  { title: 'GROUP', wide: true, cell: ({ subject }) => subject?.group },
  { title: 'NAME', cell: ({ subject }) => subject && [subject.namespace, subject.name].filter(Boolean).join('/') },
  { title: 'DIFFERS-IN', cell: ({ aspect }) => aspect },
  { title: 'VALUE', cell: ({ variant, isUsual }) => toned(isUsual ? undefined : 'warn', variant.value) },
  { title: 'CLUSTERS', cell: ({ variant }) => variant.clusters.join(', ') },
];

const compare: Finish<Stock['inventory']> = async (whole, parts, unanswered) => {
  const stocks = parts.map(({ cluster = '', part }) => ({ cluster, inventory: part }));
  const items = differencesAmong(stocks);
  const clusters = [
    ...stocks.map(({ cluster, inventory: { kyvernoVersion, gaps } }) => ({
      name: cluster,
      error: null,
      kyvernoVersion,
      gaps,
    })),
    ...unanswered.map(({ cluster, message }) => ({ name: cluster, error: message })),
  ];
  if (clusters.length < 2) throw new UsageError('there is only one cluster, so there is nothing to compare');
  const isComplete = unanswered.length === 0 && stocks.every(({ inventory }) => inventory.gaps.length === 0);
  await whole.answer({ items, clusters }, () => {
    const lines = items.flatMap(({ variants, ...about }) =>
      variants.map((variant, index) => ({ ...about, variant, isUsual: index === 0 })),
    );
    whole.out.table(COLUMNS, lines);
    if (items.length > 0) return;
    whole.out.line(
      isComplete
        ? toned(
            'good',
            `The ${number(stocks.length)} clusters have the same policies, exceptions and version of Kyverno.`,
          )
        : toned('warn', 'No difference was found, but not everything could be compared.'),
    );
  });
  return items.length > 0 ? EXIT.trouble : isComplete ? EXIT.ok : EXIT.incomplete;
};

export async function diffPolicies(session: Session): Promise<Exit> {
  const api = await session.connect(['POLICY_CACHE']);
  const inventory = given((await api.ask(ops.InventoryDocument, {})).inventory);
  for (const { message } of inventory.gaps) session.warn(message);
  return session.combine(inventory, compare);
}
