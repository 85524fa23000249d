import { SetupError } from '../../runtime/errors.js';
import { given } from '../api/api.js';
import * as ops from '../api/operations.generated.js';
import type { ChangeFlags } from '../commands/change.js';
import { isWanted, select } from '../commands/listing.js';
import { EXIT, type Exit, UsageError } from '../exit.js';
import type { DriftFlags } from '../grammar/filters.js';
import { confirm } from '../output/confirm.js';
import { inNamespace, referenceName } from '../output/names.js';
import { count } from '../output/text.js';
import type { Session } from '../session.js';
import { drift } from './list.js';

export interface RegenerateFlags extends ChangeFlags, DriftFlags {
  readonly all?: boolean;
  readonly yes?: boolean;
}

/** The most that one mutation takes. */
const BATCH = 100;

const nameOf = ({ resource }: ops.CliDriftFragment): string => inNamespace(referenceName(resource), resource.namespace);

/** Lists what is missing or different, asks unless the objects were named, and files requests for those alone. */
export async function regenerate(session: Session, words: readonly string[], flags: RegenerateFlags): Promise<Exit> {
  const { dryRun = false, reason, yes } = flags;
  const { err, interrupted } = session;
  if (words.length === 0 && !flags.policy && !flags.all && !dryRun)
    throw new UsageError('choose what to regenerate: by name, with --policy, or with --all');
  const chosen: DriftFlags = { ...flags, state: flags.state ?? ['MISSING', 'DIFFERENT'] };
  const { api, selection, wanted } = await select(session, drift, words, chosen);
  const read = await drift.read(api, selection);
  const items = read.items.filter((item) => isWanted(wanted, item));
  for (const note of read.notes ?? []) session.note(note);
  session.noteHidden(read.visibility, drift.plural);
  let exit = await session.vouch(read.synced);
  for (const { word } of wanted.filter(({ is }) => !items.some(is)))
    exit = session.fail(new SetupError(`${word} has no drift in namespace ${api.namespace}`));
  if (items.length === 0 && words.length === 0) session.note('There is nothing to do.');

  if (items.length > 0 && words.length === 0 && !dryRun && !yes) {
    err.table(drift.columns, items);
    err.line();
    if (!process.stdin.isTTY)
      throw new UsageError('nothing was changed: there is no terminal to ask on. Add --yes to go ahead.');
    if (!(await confirm(err, `File requests for ${count(items.length, 'object')}?`, interrupted))) {
      err.line('Nothing was changed.');
      return EXIT.failed;
    }
  }

  const results: (ops.CliOutcomeFragment & { target: string })[] = [];
  try {
    for (let start = 0; start < items.length; start += BATCH) {
      interrupted.throwIfAborted();
      const batch = items.slice(start, start + BATCH);
      const { payload } = await api.change(ops.RegenerateDocument, {
        input: { ids: batch.map(({ id }) => id), dryRun, reason },
      });
      for (const [index, { outcome, error }] of given(payload).results.entries()) {
        const target = nameOf(given(batch[index]));
        results.push({ target, outcome, error });
        if (error) exit = session.fail(new SetupError(error.message), target);
        else if (!session.format)
          session.out.line(
            `${target} ${outcome === 'ACCEPTED' ? 'requested' : 'has a request waiting'}${dryRun ? ' (dry run)' : ''}`,
          );
      }
    }
  } finally {
    // What was filed before a failure or Ctrl-C is told all the same.
    await session.answer({ dryRun, results }, () => undefined);
  }
  return exit;
}
