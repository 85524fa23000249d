import { isAborted } from '../../runtime/abort.js';
import { sleep, systemClock } from '../../runtime/clock.js';
import { SetupError } from '../../runtime/errors.js';
import { type Api, ApiFailure, given } from '../api/api.js';
import * as ops from '../api/operations.generated.js';
import { type ChangeFlags, inFlagTerms } from '../commands/change.js';
import { EXIT, type Exit, UsageError } from '../exit.js';
import type { RequestFlags } from '../grammar/filters.js';
import { confirm } from '../output/confirm.js';
import type { Printer } from '../output/printer.js';
import { Progress } from '../output/progress.js';
import { count, number, toned } from '../output/text.js';
import { duration } from '../output/time.js';
import type { Session } from '../session.js';
import { POLICY_COUNTS } from '../update-request/explain-backlog.js';
import { requestFilter } from '../update-request/list.js';

export interface BulkFlags extends ChangeFlags, RequestFlags {
  readonly limit?: number;
  readonly rate: number;
  readonly yes?: boolean;
  readonly allowDownstreamDeletion?: boolean;
}

type Run = ops.CliRunFragment;

export const WORDS = {
  REQUEUE: { verb: 'Requeue', done: 'requeued' },
  CANCEL: { verb: 'Delete', done: 'deleted' },
} as const;

const POLL_MS = 200;
/** How long a run's progress may be out of reach before the command gives up on it. */
const PATIENCE_MS = 30_000;
const NAMES_SHOWN = 3;
const ONE_REPLICA = 'A preview or a run lives in one replica, for a limited time.';

const requests = (amount: number): string => count(amount, 'update request');

function runOf({ payload }: ops.StartRunMutation): Run {
  const { run, error } = given(payload);
  if (error) throw new SetupError(`${error.message}${error.code === 'NOT_FOUND' ? ` ${ONE_REPLICA}` : ''}`);
  return given(run);
}

function showPreview(printer: Printer, run: Run, rate: number): void {
  const { action, matched, withheld, total, byPolicy, sample } = run;
  const others = total - byPolicy.reduce((sum, policy) => sum + policy.count, 0);
  printer.table(POLICY_COUNTS, byPolicy);
  if (others > 0) printer.line(`and ${number(others)} of other policies`);
  if (total > 0) printer.line();
  const oldest = sample.slice(0, NAMES_SHOWN).map(({ name }) => name);
  printer.facts({
    Matched: requests(matched),
    Withheld:
      withheld > 0
        ? toned('warn', `${number(withheld)} that could delete what they generated; see --allow-downstream-deletion`)
        : undefined,
    [`To ${WORDS[action].verb.toLowerCase()}`]:
      total > 0 ? `${number(total)}, in about ${duration(Math.ceil(total / rate))} at ${rate} a second` : 'none',
    Oldest: oldest.join(', '),
  });
}

/** Polls, since unlike a stream that stays on the connection, and so with the replica, that holds the run. */
async function follow(session: Session, api: Api, started: Run): Promise<Run> {
  const progress = new Progress(session.err, started.total);
  let run = started;
  let heardAt = performance.now();
  try {
    while (run.state === 'RUNNING') {
      progress.show(run.done, run.failed);
      await sleep(systemClock, POLL_MS, session.interrupted);
      try {
        const { bulkRun } = await api.ask(ops.RunDocument, { id: run.id });
        if (!bulkRun) throw new ApiFailure(`the server does not know the run. ${ONE_REPLICA}`, 'UNAVAILABLE');
        [run, heardAt] = [bulkRun, performance.now()];
      } catch (error) {
        if (isAborted(session.interrupted)) return await cancel(session, api, run);
        if (error instanceof ApiFailure && error.isPassing && performance.now() - heardAt < PATIENCE_MS) continue;
        session.warn(`run ${run.id} had done ${number(run.done)} of ${number(run.total)}, and may be going on.`);
        throw error;
      }
    }
    return run;
  } finally {
    progress.clear();
  }
}

async function cancel(session: Session, api: Api, { id, done }: Run): Promise<Run> {
  try {
    return runOf(await api.change(ops.CancelRunDocument, { input: { id } }));
  } catch (error) {
    session.warn(`run ${id} could not be cancelled, and may be going on. It had done ${number(done)}.`);
    throw error;
  }
}

function showOutcome(session: Session, run: Run): void {
  const { action, changed, skipped, failed, total, done, failures } = run;
  const parts = [
    `${requests(changed)} ${WORDS[action].done}`,
    ...(skipped > 0 ? [`${number(skipped)} skipped`] : []),
    ...(failed > 0 ? [`${number(failed)} failed`] : []),
    ...(done < total ? [`${number(total - done)} left untouched`] : []),
  ];
  session.out.line(`${run.state === 'CANCELLED' ? 'Stopped: ' : ''}${parts.join(', ')}.`);
  for (const { name, error } of failures) session.warn(`${name}: ${inFlagTerms(error.message)}`);
}

/** Previews, asks, and then acts on what was previewed and on nothing else. Ctrl-C cancels the run. */
export async function runInBulk(session: Session, api: Api, action: ops.BulkAction, flags: BulkFlags): Promise<Exit> {
  const { limit, allowDownstreamDeletion, rate, reason, dryRun, yes } = flags;
  const { err, interrupted } = session;
  const input = { action, filter: requestFilter(flags), limit, allowDownstreamDeletion };
  const preview = runOf(await api.ask(ops.PreviewRunDocument, { input }));
  const { id, total } = preview;
  // A preview that is left behind only expires.
  const discard = (): Promise<unknown> => api.change(ops.CancelRunDocument, { input: { id } }).catch(() => undefined);

  if (dryRun || total === 0) {
    await session.answer(preview, () => showPreview(session.out, preview, rate));
    session.note(dryRun ? 'Nothing was changed (dry run).' : 'There is nothing to do.');
    await discard();
    return EXIT.ok;
  }
  // Beside the question, so that it is seen even when the outcome goes to a file.
  showPreview(err, preview, rate);
  err.line();
  if (!yes && !process.stdin.isTTY) {
    await discard();
    throw new UsageError('nothing was changed: there is no terminal to ask on. Add --yes to go ahead.');
  }
  if (
    isAborted(interrupted) ||
    !(yes ?? (await confirm(err, `${WORDS[action].verb} ${requests(total)}?`, interrupted)))
  ) {
    await discard();
    err.line('Nothing was changed.');
    return EXIT.failed;
  }

  const started = runOf(await api.change(ops.StartRunDocument, { input: { id, ratePerSecond: rate, reason } }));
  const run = await follow(session, api, started);
  await session.answer(run, () => showOutcome(session, run));
  if (run.error) throw new SetupError(`the run gave up: ${run.error.message}`);
  return run.state === 'COMPLETED' && run.failed === 0 ? EXIT.ok : EXIT.failed;
}
