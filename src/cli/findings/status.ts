import { given } from '../api/api.js';
import { ALL_CONTROLLERS, loopsOf, ownerOf } from '../api/loops.js';
import * as ops from '../api/operations.generated.js';
import { EXIT, type Exit } from '../exit.js';
import { loopState } from '../manager/list.js';
import { count, number, type Tone, toned, word } from '../output/text.js';
import { age, relative } from '../output/time.js';
import type { Session } from '../session.js';
import { WRITERS } from '../update-request/explain-backlog.js';

type Findings = NonNullable<ops.StatusQuery['findings']>;

const TONES: Readonly<Record<ops.Severity, Tone>> = { CRITICAL: 'bad', WARNING: 'warn', INFO: 'faint' };

export const needsAttention = ({ severity }: ops.CliFindingFragment): boolean => severity !== 'INFO';

function printFinding(session: Session, finding: ops.CliFindingFragment): void {
  const { out } = session;
  const { severity, code, summary, remedy, since, sinceRecorded, next } = finding;
  const when =
    since && sinceRecorded
      ? `, began ${relative(since)}`
      : since && !session.isLocal
        ? `, first seen ${relative(since)}`
        : '';
  out.lines(['', [toned(TONES[severity], severity), ' ', toned('strong', code), when]]);
  out.paragraph(summary, true);
  if (!needsAttention(finding) && !out.wide) return;
  const [advice = '', ...blocks] = remedy?.split('\n\n') ?? [];
  if (advice) out.paragraph(advice, true);
  // Unwrapped, and all by the same indent, so that they can be pasted.
  const lines = [...blocks.flatMap((block) => block.split('\n')), ...(next ? [session.suggest(next)] : [])];
  out.lines(lines.map((line) => toned('faint', `   ${line}`)));
}

function printFindings(session: Session, { nodes, unchecked, visibility }: Findings): void {
  const { out } = session;
  const { length } = nodes.filter(needsAttention);
  const scope = visibility === 'FULL' ? '' : ' among what you may see';
  if (length > 0) out.line(toned('bad', `${count(length, 'thing needs', 'things need')} attention${scope}`));
  else if (unchecked.length > 0)
    out.line(toned('warn', `Nothing was found${scope}, but not everything could be checked.`));
  else out.line(toned('good', `Nothing needs attention${scope}.`));
  for (const finding of nodes) printFinding(session, finding);
  if (unchecked.length > 0) out.lines(['', toned('warn', 'NOT CHECKED')]);
  for (const { message } of unchecked) out.paragraph(message, true);
  out.line();
}

/** Hashes and results take reading most of a cluster, and this process's own would say nothing about that cluster's health. */
export const controllersForStatus = ({ isLocal }: Session): ops.ControllerType[] =>
  ALL_CONTROLLERS.filter((type) => !isLocal || (type !== 'RESOURCE_HASH' && type !== 'RESULT'));

export async function status(session: Session): Promise<Exit> {
  const types = controllersForStatus(session);
  const api = await session.connect(types, { asksOnce: true });
  const [answer, loops] = await Promise.all([api.ask(ops.StatusDocument, {}), loopsOf(api, types)]);
  const { service, controllers } = answer;
  const findings = given(answer.findings);
  const backlog = given(answer.backlog);

  const children = (type: ops.ControllerType): number =>
    loops.items.filter(({ id }) => ownerOf(id) === type).length - 1;
  const holdings: Record<ops.ControllerType, string> = {
    GLOBAL_CONTEXT: count(children('GLOBAL_CONTEXT'), 'entry', 'entries'),
    POLICY_CACHE: count(given(answer.policies).totalCount, 'policy', 'policies'),
    RESOURCE_HASH: count(children('RESOURCE_HASH'), 'type'),
    RESULT: count(children('RESULT'), 'type'),
    TTL: count(given(answer.expiries).totalCount, 'expiring object'),
    UPDATE_REQUEST: backlog.visibility === 'FULL' ? count(backlog.total, 'request') : 'hidden from you',
    TRIGGER: count(children('TRIGGER'), 'policy', 'policies'),
  };
  const { nodes, unchecked, visibility } = findings;
  const suggested = nodes.map((finding) => ({ ...finding, next: finding.next && session.suggest(finding.next) }));
  await session.answer({ findings: suggested, unchecked, visibility, controllers, service }, () => {
    printFindings(session, findings);
    // A user who may read only some namespaces has nothing to learn from the caches of this one command.
    if (session.isLocal && service.viewerName) return;
    session.out.table(
      [
        { title: 'CONTROLLER', cell: ({ id }) => id },
        { title: 'STATE', cell: loopState },
        { title: 'SINCE', cell: ({ cache }) => age(cache.since), wide: true },
        { title: 'MODE', cell: ({ mode }) => word(mode), wide: true },
        { title: 'WRITER', cell: ({ writer }) => WRITERS[writer] },
        { title: 'HOLDS', cell: ({ type }) => holdings[type] },
      ],
      controllers,
    );
    if (controllers.some(({ type, writer }) => writer === 'NONE' && (type === 'TTL' || type === 'UPDATE_REQUEST')))
      session.noteUnseenWriter();
    if (!session.isLocal) {
      const viewer = service.viewerName ? `, as far as ${service.viewerName} may see` : '';
      session.note(`From kygraph ${service.version} on ${service.replica}${viewer}.`);
    }
  });
  const [own] = answer.clusters.filter(({ current }) => current);
  if (own && answer.clusters.length > 1)
    session.note(
      `This is ${own.name} alone, of ${number(answer.clusters.length)} clusters. --all-contexts asks them all.`,
    );
  return nodes.some(needsAttention) ? EXIT.trouble : unchecked.length > 0 ? EXIT.incomplete : EXIT.ok;
}
