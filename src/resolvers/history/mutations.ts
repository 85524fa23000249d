import { randomUUID } from 'node:crypto';
import { textOf } from '../../engine/values/text.js';
import type { HistoryType } from '../../formats/history-types.js';
import { OPERATORS } from '../../history/event.js';
import { asRecords, type JsonRecord } from '../../runtime/json.js';
import type { Context } from '../common/context.js';

const TYPES = new Map<string, HistoryType>([
  ['stopControlLoops', 'LOOP_STOPPED'],
  ['resumeControlLoops', 'LOOP_RESUMED'],
]);
const TARGETS_NAMED = 10;

/** Records an audited mutation, if it changed anything or may have. Any caller could fill the store with refusals. */
export function recordMutation(
  { viewer, service }: Context,
  mutation: string,
  reason: string | null,
  details: JsonRecord,
): void {
  const { history, cluster } = service.controllers;
  const targets = asRecords(details.targets).filter(({ outcome }) => outcome === 'ACCEPTED' || outcome === 'UNKNOWN');
  const isOfRun = details.run !== undefined && details.targets === undefined && !details.code && !details.refused;
  if (details.dryRun || mutation === 'previewBulkRun' || (targets.length === 0 && !isOfRun)) return;
  const names = targets.map(({ target, outcome }) => `${textOf(target)}${outcome === 'UNKNOWN' ? ' (perhaps)' : ''}`);
  const more = names.length > TARGETS_NAMED ? ` and ${names.length - TARGETS_NAMED} more` : '';
  const what = isOfRun ? `the run ${textOf(details.run)}` : names.slice(0, TARGETS_NAMED).join(', ') + more;
  history?.journal?.record({
    key: randomUUID(),
    at: cluster.clock.now(),
    type: TYPES.get(mutation) ?? 'MUTATION',
    scope: OPERATORS,
    actor: viewer.caller.name,
    inferred: false,
    summary: `${mutation}: ${what}.${reason ? ` Reason: ${reason}` : ''}`,
  });
}
