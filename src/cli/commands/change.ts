import { SetupError } from '../../runtime/errors.js';
import { ApiFailure, given } from '../api/api.js';
import type { CliOutcomeFragment } from '../api/operations.generated.js';
import { EXIT, type Exit } from '../exit.js';
import type { Session } from '../session.js';

export interface ChangeFlags {
  readonly dryRun?: boolean;
  readonly reason?: string;
}

type Result = CliOutcomeFragment & { readonly node?: { readonly heldBy: readonly string[] } | null };

export interface Change {
  /** The target, as it is shown. */
  readonly name: string;
  /** What completes "NAME …" if it is accepted. */
  readonly done: string;
  readonly send: () => Promise<{ readonly payload: { readonly results: readonly Result[] } | null }>;
}

/** The API's messages name its input fields, which are flags here. */
export const inFlagTerms = (message: string): string =>
  message
    .replace(/`?acceptKyvernoContinues`?/, '--accept-kyverno-continues')
    .replace(/`?allowDownstreamDeletion`?/, '--allow-downstream-deletion');

/** Makes one change for each named target, in order. One that is refused does not hold up the rest. */
export async function changeEach<T>(
  session: Session,
  targets: readonly T[],
  { dryRun = false }: ChangeFlags,
  prepare: (target: T) => Change | Promise<Change>,
): Promise<Exit> {
  const results: (CliOutcomeFragment & { target: string })[] = [];
  let exit: Exit = EXIT.ok;
  try {
    for (const target of targets) {
      session.interrupted.throwIfAborted();
      try {
        const { name, done, send } = await prepare(target);
        const { outcome, error, node } = given((await send()).payload?.results[0]);
        results.push({ target: name, outcome, error });
        if (error) exit = session.fail(new SetupError(inFlagTerms(error.message)), name);
        else if (node?.heldBy.length)
          session.warn(`${name} stays until its finalizers are removed: ${node.heldBy.join(', ')}.`);
        else if (!session.format)
          session.out.line(`${name} ${outcome === 'ACCEPTED' ? done : 'unchanged'}${dryRun ? ' (dry run)' : ''}`);
      } catch (error) {
        if (error instanceof ApiFailure && error.code !== 'BAD_USER_INPUT') throw error;
        exit = session.fail(error);
      }
    }
  } finally {
    // What was changed before a failure or Ctrl-C is told all the same.
    if (results.length > 0) await session.answer({ dryRun, results }, () => undefined);
  }
  return exit;
}
