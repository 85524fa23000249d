import { shellWord } from '../../../formats/shell.js';
import { aboutEntry, faultId } from '../finding.js';
import type { Inspection } from '../inspection.js';
import type { PolicyErrorEvent } from '../policy-error.js';
import type { RightsCheck } from '../rights/check.js';

/** Kyverno has an Event for each call that fails, so one interval and this long without any means that it has recovered. */
const MARGIN_MS = 20_000;

/** Entries that fail for kygraph as they would for Kyverno, and those whose calls Kyverno's Events show to fail. */
export function checkContextEntries(
  inspection: Inspection,
  events: readonly PolicyErrorEvent[],
  rights: RightsCheck,
): void {
  const { now, controllers } = inspection;
  const isCut = controllers.cluster.discovery.status.current.state !== 'SYNCED';
  for (const { loop, cache } of controllers.globalContext.entries) {
    const { name, uid, source } = loop.definition;
    if (cache.state === 'LOADING') inspection.waitFor('Global context entries');
    // What kygraph may not read or call says nothing of Kyverno.
    const isOwn = isCut || ['SERVICE_FORBIDDEN', 'DISABLED', 'UNSUPPORTED'].includes(cache.problem?.code ?? '');
    const problem = (cache.state === 'FAILED' || cache.state === 'STALE') && !isOwn ? cache.problem : undefined;
    const event =
      source?.kind === 'apiCall'
        ? events.find(
            ({ regarding, at, message }) =>
              regarding.uid === uid &&
              now - at < source.refreshMs + MARGIN_MS &&
              !/forbidden|permission denied/i.test(message),
          )
        : undefined;
    if (!problem && !event) continue;
    const about = aboutEntry(loop.definition);
    inspection.report({
      id: faultId('entry', name),
      evidence: [{ ...about, since: problem ? undefined : event?.at }],
      causedBy: rights.faultsOf(about),
      describe: () => ({
        code: 'context-entry-failing',
        // Kyverno's own message can hold the service's address with its credentials.
        summary: `The global context entry ${name} cannot be loaded, so rules that read it fail. ${problem?.message ?? "Kyverno's Events for it say why."}`,
        remedy: 'Correct the entry, or mend what it reads.',
        commands: problem ? [] : [`kubectl events -n default --for ${shellWord(`globalcontextentry/${name}`)}`],
        next: `get entries ${shellWord(name)}`,
      }),
    });
  }
}
