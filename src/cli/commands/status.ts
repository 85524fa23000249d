import { given } from '../api/api.js';
import { ALL_CONTROLLERS, loopsOf, ownerOf } from '../api/loops.js';
import * as ops from '../api/operations.generated.js';
import { gather } from '../api/pages.js';
import { EXIT, type Exit } from '../exit.js';
import { loopState } from '../lists/loops.js';
import { count, toned, word } from '../output/text.js';
import { age } from '../output/time.js';
import type { Session } from '../session.js';
import { WRITERS } from './explain-backlog.js';
import { backlogFindings, expiryFindings, type Finding, loopFindings, policyFindings } from './findings.js';

/** A writer takes a moment to get to an object that has just expired. */
const OVERDUE_GRACE_MS = 60_000;

function printFindings({ out }: Session, findings: readonly Finding[]): void {
  if (findings.length === 0) out.line(toned('good', 'Nothing needs attention.'));
  else out.line(toned('bad', `${count(findings.length, 'thing needs', 'things need')} attention`));
  for (const [index, { summary, next }] of findings.entries()) {
    if (next !== findings[index - 1]?.next) out.line();
    out.paragraph(summary, true);
    if (next !== findings[index + 1]?.next) out.line(toned('faint', `   ${next}`));
  }
  out.line();
}

export async function status(session: Session): Promise<Exit> {
  // Hashing reads most of a cluster, and this process's own hashes would say nothing about that cluster's health.
  const types = ALL_CONTROLLERS.filter((type) => !session.isLocal || type !== 'RESOURCE_HASH');
  const api = await session.connect(types);
  const [answer, loops, policies] = await Promise.all([
    api.ask(ops.StatusDocument, { overdueBefore: new Date(Date.now() - OVERDUE_GRACE_MS).toISOString() }),
    loopsOf(api, types),
    gather(async (page) => (await api.ask(ops.PoliciesDocument, page)).policies),
  ]);
  const { service, controllers } = answer;
  const backlog = given(answer.backlog);
  const findings = [
    ...loopFindings(loops.items),
    ...backlogFindings(backlog),
    ...expiryFindings(answer),
    ...policyFindings(policies.items),
  ].map(({ summary, next }) => ({ summary, next: session.suggest(next) }));

  const children = (type: ops.ControllerType): number =>
    loops.items.filter(({ id }) => ownerOf(id) === type).length - 1;
  const holdings: Record<ops.ControllerType, string> = {
    GLOBAL_CONTEXT: count(children('GLOBAL_CONTEXT'), 'entry', 'entries'),
    POLICY_CACHE: count(policies.totalCount, 'policy', 'policies'),
    RESOURCE_HASH: count(children('RESOURCE_HASH'), 'type'),
    TTL: count(given(answer.expiries).totalCount, 'expiring object'),
    UPDATE_REQUEST: count(backlog.total, 'request'),
    TRIGGER: count(children('TRIGGER'), 'policy', 'policies'),
  };
  await session.answer({ findings, controllers, service }, () => {
    printFindings(session, findings);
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
    if (service.missingTypes.length > 0) session.note(`The cluster does not serve ${service.missingTypes.join(', ')}.`);
    if (controllers.some(({ type, writer }) => writer === 'NONE' && (type === 'TTL' || type === 'UPDATE_REQUEST')))
      session.noteUnseenWriter();
    if (!session.isLocal) {
      const viewer = service.viewerName ? `, as far as ${service.viewerName} may see` : '';
      session.note(`From kygraph ${service.version} on ${service.replica}${viewer}.`);
    }
  });
  return findings.length > 0 ? EXIT.trouble : EXIT.ok;
}
