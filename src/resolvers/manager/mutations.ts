import { STOP_EFFECT } from '../../controllers/manager/loop.js';
import type { LoopState } from '../../controllers/manager/supervisor.js';
import { ownUserName } from '../../kube/access/subject-review.js';
import type { Context } from '../common/context.js';
import {
  mutateEach,
  type MutationInput,
  type Mutator,
  notFound,
  type Payload,
  Rejection,
  type TargetResult,
} from '../common/mutation.js';
import { type Caller, KYGRAPH_GROUP } from '../common/viewer.js';
import { findLoop, mayControl } from './control-loops.js';

export interface StopInput extends MutationInput {
  readonly reason: string;
  readonly acceptKyvernoContinues: boolean;
}

function mutateLoops(
  context: Context,
  input: MutationInput,
  verb: 'stop' | 'requeue',
  mutator: Pick<Mutator<LoopState>, 'name' | 'needsReason' | 'whenMissing' | 'details'>,
  /** Checks the target, and gives the order to record, or nothing if it is already in force. */
  decide: (target: LoopState) => (() => Promise<void>) | undefined,
): Promise<Payload<LoopState>> {
  const current = (state: LoopState): LoopState =>
    context.service.controllers.supervisor.states.get(state.loop.id) ?? state;
  let caughtUp: Promise<void> | undefined;
  return mutateEach(context, input, {
    ...mutator,
    find: (id) => findLoop(context, id),
    describe: ({ loop }) => loop.id,
    apply: async (target) => {
      if (!(await mayControl(context, verb, target.loop.id))) {
        throw new Rejection('FORBIDDEN', `You need the verb ${verb} on controlloops.${KYGRAPH_GROUP}.`);
      }
      await (caughtUp ??= context.service.controllers.commands.catchUp?.());
      const record = decide(current(target));
      if (!input.dryRun) await record?.();
      return { outcome: record ? 'ACCEPTED' : 'UNCHANGED', node: current(target) };
    },
  });
}

export function requeueLoops(context: Context, input: MutationInput): Promise<Payload<LoopState>> {
  return mutateLoops(context, input, 'requeue', { name: 'requeueControlLoops' }, ({ loop, stop }) => {
    if (stop && STOP_EFFECT[loop.controller] === 'drops-data') {
      throw new Rejection('INVALID_STATE', `${stop.loopId} is stopped. Resume it instead.`);
    }
    return () => context.service.controllers.commands.requeue(loop.id);
  });
}

/** Without authentication, callers act as the kubeconfig's user. A stop must not fail for want of that name. */
async function nameOf({ name, client }: Caller): Promise<string> {
  return name ?? (await ownUserName(client).catch(() => undefined)) ?? "the kubeconfig's user";
}

export function stopLoops(context: Context, input: StopInput): Promise<Payload<LoopState>> {
  const { controllers } = context.service;
  const { reason, acceptKyvernoContinues } = input;
  const mutator = { name: 'stopControlLoops', needsReason: true, details: { acceptKyvernoContinues } };
  let who: Promise<string> | undefined;
  return mutateLoops(context, input, 'stop', mutator, ({ loop }) => {
    const effect = STOP_EFFECT[loop.controller];
    if (effect === 'refused')
      throw new Rejection('NOT_STOPPABLE', 'The policy cache cannot be stopped: the other controllers read it.');
    if (controllers.commands.stopOn(loop.id)) return undefined;
    const writer = controllers.writers.of(loop.controller);
    if (effect === 'halts-writes' && (writer === 'KYVERNO' || writer === 'UNKNOWN') && !acceptKyvernoContinues) {
      const fact = writer === 'KYVERNO' ? 'Kyverno is doing this work' : 'Kyverno may be doing this work';
      throw new Rejection(
        'KYVERNO_CONTINUES',
        `${fact}, and a stop does not reach it. Set acceptKyvernoContinues to stop kygraph's loop anyway.`,
      );
    }
    const requestedAt = controllers.cluster.clock.now();
    // A hash or result watcher writes nothing, so there is nothing for a leader to finish.
    const acknowledged = loop.controller === 'RESOURCE_HASH' || loop.controller === 'RESULT';
    const stop = { loopId: loop.id, requestedAt, reason, acknowledged };
    return async () =>
      controllers.commands.stop({ ...stop, requestedBy: await (who ??= nameOf(context.viewer.caller)) });
  });
}

export function resumeLoops(context: Context, input: MutationInput): Promise<Payload<LoopState>> {
  const { commands, supervisor } = context.service.controllers;
  // A stop outlives its loop, and must be possible to lift meanwhile.
  const whenMissing = async (id: string): Promise<TargetResult<LoopState>> => {
    if (supervisor.states.get(id) || !commands.stopOn(id) || !(await mayControl(context, 'stop', id))) throw notFound();
    if (!input.dryRun) await commands.resume(id);
    return { outcome: 'ACCEPTED', node: null };
  };
  return mutateLoops(context, input, 'stop', { name: 'resumeControlLoops', whenMissing }, ({ loop, stop }) => {
    if (stop && stop.loopId !== loop.id)
      throw new Rejection('INVALID_STATE', `The stop is on ${stop.loopId}. Resume that instead.`);
    return stop && (() => commands.resume(loop.id));
  });
}
