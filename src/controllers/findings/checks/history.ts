import { describeLocation } from '../../../history/location.js';
import type { Inspection } from '../inspection.js';
import type { RecordedHistory } from '../sources.js';

const GRACE_MS = 10_000;

export function checkHistory(inspection: Inspection, history: RecordedHistory | undefined): void {
  const trouble = history?.journal?.trouble;
  if (!history || !trouble) return;
  const fate = history.journal.lost ? 'Events are being lost' : 'Events wait in memory, as many as fit';
  inspection.report({
    id: 'history-not-recorded',
    graceMs: GRACE_MS,
    evidence: [{ audiences: ['operators'], since: trouble.since }],
    describe: () => ({
      code: 'history-not-recorded',
      summary: `History cannot be written to ${describeLocation(history.location)}: ${trouble.why}. ${fate}.`,
      remedy:
        'Bring the store back, or make room for it. Move a damaged file aside, with its -wal and -shm files, and kygraph starts a new one. A store of a newer format needs the newer kygraph.',
    }),
  });
}
