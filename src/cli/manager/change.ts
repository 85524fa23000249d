import { isAborted } from '../../runtime/abort.js';
import { sleep, systemClock } from '../../runtime/clock.js';
import type { Api } from '../api/api.js';
import { ownerOf } from '../api/loops.js';
import * as ops from '../api/operations.generated.js';
import { changeEach, type ChangeFlags } from '../commands/change.js';
import { EXIT, type Exit, UsageError } from '../exit.js';
import type { Session } from '../session.js';

export interface StopFlags extends ChangeFlags {
  readonly reason: string;
  readonly acceptKyvernoContinues?: boolean;
}

/** Long enough for the Lease of a leader that has died to lapse. */
const ACKNOWLEDGE_MS = 20_000;
const POLL_MS = 200;

export const NO_LOOPS_HERE =
  'loops run in a kygraph server, so without one there is nothing to stop, resume or requeue. ' +
  'Give --server, or the --state-namespace in which its replicas store their stops.';

function connect(session: Session, ids: readonly string[]): Promise<Api> {
  const owners = ids.map((id) => {
    const owner = ownerOf(id);
    if (owner) return owner;
    throw new UsageError(
      `"${id}" is no loop's ID. "kygraph get loops" lists them: controller/ttl, context/NAME and so on.`,
    );
  });
  if (!session.reachesLoops) throw new UsageError(NO_LOOPS_HERE);
  if (session.isLocal) {
    if (owners.includes('TRIGGER')) throw new UsageError('trigger loops exist only in a server, so give --server');
    session.note(
      `This reaches only replicas that store their stops in the namespace ${session.flags.stateNamespace ?? ''}.`,
    );
  }
  return session.connect(owners);
}

async function isAcknowledged({ interrupted }: Session, api: Api, id: string, deadline: number): Promise<boolean> {
  for (;;) {
    const { node } = await api.ask(ops.LoopDocument, { id });
    if (node && 'stop' in node && node.stop?.acknowledged) return true;
    if (performance.now() > deadline || isAborted(interrupted)) return false;
    await sleep(systemClock, POLL_MS, interrupted);
  }
}

export async function stopLoops(session: Session, ids: readonly string[], flags: StopFlags): Promise<Exit> {
  const { reason, dryRun, acceptKyvernoContinues } = flags;
  const api = await connect(session, ids);
  const exit = await changeEach(session, ids, flags, (id) => ({
    name: id,
    done: 'stopped',
    send: () => api.change(ops.StopLoopsDocument, { input: { ids: [id], reason, dryRun, acceptKyvernoContinues } }),
  }));
  if (exit !== EXIT.ok || dryRun) return exit;

  // Whoever stops deletions goes on to rely on there being none.
  const deadline = performance.now() + ACKNOWLEDGE_MS;
  session.err.transient('Waiting for writes under way to end ...');
  for (const id of ids) {
    if (await isAcknowledged(session, api, id, deadline)) continue;
    session.warn(`the stop of ${id} is recorded but not yet acknowledged, so a write may still be under way.`);
    return EXIT.incomplete;
  }
  session.err.transient('');
  return exit;
}

export async function resumeLoops(session: Session, ids: readonly string[], flags: ChangeFlags): Promise<Exit> {
  const { reason, dryRun } = flags;
  const api = await connect(session, ids);
  return changeEach(session, ids, flags, (id) => ({
    name: id,
    done: 'resumed',
    send: () => api.change(ops.ResumeLoopsDocument, { input: { ids: [id], reason, dryRun } }),
  }));
}

export async function requeueLoops(session: Session, ids: readonly string[], flags: ChangeFlags): Promise<Exit> {
  const { reason, dryRun } = flags;
  const api = await connect(session, ids);
  return changeEach(session, ids, flags, (id) => ({
    name: id,
    done: 'requeued',
    send: () => api.change(ops.RequeueLoopsDocument, { input: { ids: [id], reason, dryRun } }),
  }));
}
