import { randomUUID } from 'node:crypto';
import { type NewEvent, OPERATORS, type Standing } from '../../../history/event.js';
import type { Assessment, FindingMonitor } from '../../findings/monitor.js';
import { findingsFor } from '../../findings/view.js';
import { count } from '../../findings/wording.js';
import type { SourceContext } from '../context.js';

const FAMILY = 'findings';
/** The words of any other finding can quote a failure's message, which can quote a Secret. */
const QUOTES_NOTHING = /-controller-|^(webhook|kyverno|api-server|types|history)-|^(loop-stopped|missing-permission)$/;

/** In the words that an operator would get with no other right, since who reads it is not known yet. */
function standingsOf({ at: time, faults, unchecked }: Assessment): Map<string, Standing> {
  const words = new Map(
    findingsFor(faults, (audience) => typeof audience === 'string').map(({ id, summary }) => [id, summary]),
  );
  const doubt = unchecked.length > 0 ? ', though some checks could not be made' : '';
  return new Map(
    findingsFor(faults, () => true).map(({ id, code, severity, subjectCount }) => {
      const told = QUOTES_NOTHING.test(code) ? words.get(id) : undefined;
      const summary = `${severity}: ${told ?? `${code}${subjectCount > 0 ? `, about ${count(subjectCount, 'object')}` : ''}.`}`;
      const beginning: NewEvent = {
        key: randomUUID(),
        at: time,
        type: 'FINDING_RAISED',
        scope: OPERATORS,
        name: code,
        inferred: false,
        summary,
      };
      const ending = { type: 'FINDING_CLEARED', summary: `${code} is no longer found${doubt}.` } as const;
      return [id, { id, family: FAMILY, part: '', version: `${code} ${severity}`, beginning, ending }];
    }),
  );
}

export function recordFindings({ cluster, journal, lifetime }: SourceContext, findings: FindingMonitor): void {
  let known: ReadonlyMap<string, Standing> | undefined;
  findings.assessed.on(() => {
    const { latest } = findings;
    if (latest.isLoading) return;
    let now;
    try {
      now = standingsOf(latest);
    } catch (error) {
      return cluster.log.error({ error }, 'findings could not be worded for history');
    }
    for (const standing of now.values())
      if (known?.get(standing.id)?.version !== standing.version) journal.update(FAMILY, () => ({ standing }));
    for (const { id, beginning, ending } of known?.values() ?? []) {
      const event = {
        ...beginning,
        ...ending,
        key: randomUUID(),
        at: latest.at,
        inferred: latest.unchecked.length > 0,
      };
      if (!now.has(id)) journal.update(FAMILY, () => ({ ended: id, event }));
    }
    known = now;
  }, lifetime);
  journal.addSource({ family: FAMILY, unknownParts: () => known && [], all: () => known?.values() ?? [] });
}
