import { childController } from '../runtime/abort.js';
import { ApiFailure } from './api/api.js';
import { EXIT, type Exit } from './exit.js';
import { isFleet } from './fleet/selection.js';
import type { ClientFlags } from './grammar/client-flags.js';
import { Session } from './session.js';

/** Runs a client command, and turns however it ends into an exit code. */
export async function runSession(
  flags: ClientFlags,
  interrupted: AbortSignal,
  command: (session: Session) => Promise<Exit>,
): Promise<Exit> {
  const ended = childController(interrupted);
  // The reader has gone, as `head` does.
  process.stdout.once('error', () => ended.abort());
  const session = new Session(flags, ended.signal);
  let exit: Exit = EXIT.ok;
  try {
    exit = await (isFleet(flags) ? (await import('./fleet/run.js')).runOnFleet(session, command) : command(session));
  } catch (error) {
    if (!ended.signal.aborted) exit = session.fail(error);
    if (error instanceof ApiFailure && error.code === 'NOT_SYNCED') await session.tellDoubts();
  } finally {
    session.close();
  }
  return interrupted.aborted ? EXIT.interrupted : exit;
}
