import { GRAVITIES, type Gravity, gravityOf } from '../../formats/gravity.js';
import { ApiFailure, given } from '../api/api.js';
import * as ops from '../api/operations.generated.js';
import { type Exit, EXIT } from '../exit.js';
import { controllersForStatus, needsAttention } from '../findings/status.js';
import type { Column } from '../output/table.js';
import { number, sentence, type Tone, toned } from '../output/text.js';
import type { RowLayout, Session } from '../session.js';

interface Standing {
  readonly state: Gravity;
  readonly findings: readonly ops.CliFindingFragment[];
  readonly unchecked: readonly ops.CliProblemFragment[];
  readonly visibility: ops.Visibility;
  /** Why there are no findings. */
  readonly error: string | null;
}

const TONES: Readonly<Record<Gravity, Tone>> = {
  critical: 'bad',
  unreachable: 'bad',
  warning: 'warn',
  unchecked: 'warn',
  ok: 'good',
};

const countOf = ({ findings }: Standing, wanted: ops.Severity): number =>
  findings.filter(({ severity }) => severity === wanted).length;

const counted = (title: ops.Severity): Column<Standing> => ({
  title,
  cell: (standing) => (standing.error === null ? number(countOf(standing, title)) : undefined),
});

function summaryOf({ state, findings, unchecked, visibility, error }: Standing): string {
  const [gravest, ...others] = findings.filter(needsAttention);
  if (gravest) return `${gravest.code}: ${gravest.summary}${others.length > 0 ? ` (and ${others.length} more)` : ''}`;
  if (state === 'ok') return `Nothing needs attention${visibility === 'FULL' ? '' : ' among what you may see'}.`;
  return error ?? `Not checked: ${unchecked[0]?.message ?? 'its caches are loading or out of date.'}`;
}

const LAYOUT: RowLayout<Standing> = {
  columns: [
    { title: 'STATE'.padEnd('unreachable'.length), cell: ({ state }) => toned(TONES[state], state) },
    counted('CRITICAL'),
    counted('WARNING'),
    { title: 'UNCHECKED', cell: ({ unchecked, error }) => (error === null ? number(unchecked.length) : undefined) },
    {
      title: 'CODES',
      wide: true,
      cell: ({ findings }) => [...new Set(findings.map(({ code }) => code))].join(',') || undefined,
    },
    { title: 'GRAVEST', cell: summaryOf },
  ],
  // Among clusters in one state, more findings come first.
  order: (standing) =>
    GRAVITIES.indexOf(standing.state) + 1 / (2 + 1000 * countOf(standing, 'CRITICAL') + countOf(standing, 'WARNING')),
};

async function standingOf(session: Session): Promise<Standing> {
  try {
    const api = await session.connect(controllersForStatus(session), { asksOnce: true });
    const found = given((await api.ask(ops.FleetStatusDocument, {})).findings);
    const findings = found.nodes.map((each) => ({ ...each, next: each.next && session.suggest(each.next) }));
    const { unchecked, visibility } = found;
    return { state: gravityOf(true, found), findings, unchecked, visibility, error: null };
  } catch (error) {
    if (!(error instanceof ApiFailure) || session.interrupted.aborted) throw error;
    const state = gravityOf(!['UNREACHABLE', 'UNAVAILABLE'].includes(error.code ?? ''), undefined);
    return { state, findings: [], unchecked: [], visibility: 'NONE', error: sentence(error.message) };
  }
}

/** `status` for one of several clusters, which is one row. */
export async function statusRow(session: Session): Promise<Exit> {
  const standing = await standingOf(session);
  session.isUnanswered = standing.error !== null;
  const hint = ({ state, error }: Standing): string | undefined =>
    state === 'ok' || error !== null
      ? undefined
      : `For the rest, and what to do, ask one cluster: ${session.suggest('status')}`;
  await session.answer(standing, () => session.rows({ ...LAYOUT, hint }, [standing]));
  return standing.findings.some(needsAttention) ? EXIT.trouble : standing.state === 'ok' ? EXIT.ok : EXIT.incomplete;
}
