import type { CacheStatus } from '../../kube/cache/cache-status.js';
import {
  CONTROLLER_TYPES,
  listControllers,
  type LoopState,
  mayControl,
  stopDetail,
  stoppedLoop,
  type StopView,
  subscribeToLoops,
} from '../../resolvers/manager/control-loops.js';
import { requeueLoops, resumeLoops, stopLoops } from '../../resolvers/manager/mutations.js';
import { builder } from '../builder.js';
import { eventTypes, snapshotArg } from '../common/events.js';
import { flag, resultType, targetFields } from '../common/mutation-result.js';
import { NodeInterface } from '../common/node.js';
import { ProblemType } from '../common/problem.js';

const CacheState = builder.enumType('CacheState', {
  values: {
    LOADING: { description: 'The first load is under way.' },
    SYNCED: { description: 'Current.' },
    STALE: { description: 'The data was complete once, and is served while kygraph tries to catch up.' },
    FAILED: { description: 'Nothing could be loaded. kygraph keeps trying, unless the spec must change first.' },
    IDLE: { description: 'Stopped or turned off: there is no data, and none is being fetched.' },
  },
});

export const CacheStatusType = builder.objectRef<CacheStatus>('CacheStatus').implement({
  fields: (t) => ({
    state: t.expose('state', { type: CacheState }),
    since: t.expose('since', { type: 'DateTime', description: 'When this state began.' }),
    problem: t.expose('problem', { type: ProblemType, nullable: true }),
  }),
});

export const ControlLoop = builder.interfaceRef<LoopState>('ControlLoop');
/** Fields are inherited in this order, so that `id` gets the resolver of ControlLoop. */
export const LOOP_INTERFACES = [NodeInterface, ControlLoop];
const Stop = builder.objectRef<StopView>('Stop');

ControlLoop.implement({
  description: 'The work that keeps one cache current. It can be requeued, and most can be stopped.',
  interfaces: [NodeInterface],
  fields: (t) => ({
    id: t.id({ resolve: ({ loop }) => loop.id }),
    name: t.string({ resolve: ({ loop }) => loop.name }),
    cache: t.expose('cache', { type: CacheStatusType, description: 'On the replica that answers.' }),
    stop: t.field({
      type: Stop,
      nullable: true,
      description: 'The stop on this loop or, failing that, on its controller.',
      resolve: (state) => state.stop && { stop: state.stop, shownOn: state },
    }),
    viewerCanRequeue: t.boolean({ resolve: ({ loop }, _, context) => mayControl(context, 'requeue', loop.id) }),
    viewerCanStop: t.boolean({
      description: 'The same right allows resuming.',
      resolve: ({ loop }, _, context) => loop.controller !== 'POLICY_CACHE' && mayControl(context, 'stop', loop.id),
    }),
  }),
});

Stop.implement({
  fields: (t) => ({
    loop: t.field({
      type: ControlLoop,
      description: 'Where the stop was placed.',
      resolve: (view, _, context) => stoppedLoop(context, view),
    }),
    requestedAt: t.field({ type: 'DateTime', resolve: ({ stop }) => stop.requestedAt }),
    requestedBy: t.string({
      nullable: true,
      description: "Without `--auth`, the kubeconfig's user. Shown only to those who may stop the loop.",
      resolve: (view, _, context) => stopDetail(context, view, 'requestedBy'),
    }),
    reason: t.string({
      nullable: true,
      description: 'Shown only to those who may stop the loop.',
      resolve: (view, _, context) => stopDetail(context, view, 'reason'),
    }),
    acknowledged: t.boolean({
      description: 'No replica has a write for this loop under way, and none will start one.',
      resolve: ({ stop }) => stop.acknowledged,
    }),
  }),
});

const ControllerType = builder.enumType('ControllerType', { values: CONTROLLER_TYPES });
const ControllerMode = builder.enumType('ControllerMode', { values: ['OBSERVE', 'RECONCILE'] as const });
export const Writer = builder.enumType('Writer', { values: ['THIS_SERVICE', 'KYVERNO', 'NONE', 'UNKNOWN'] as const });

const Controller = builder.objectRef<LoopState>('Controller').implement({
  description:
    'One of the five controllers, that of results, or with `--reconcile triggers` that of triggers. Its cache is what tells it which loops to run; each loop has a cache of its own.',
  interfaces: LOOP_INTERFACES,
  isTypeOf: (value) => (value as Partial<LoopState>).loop?.role === 'controller',
  fields: (t) => ({
    type: t.field({ type: ControllerType, resolve: ({ loop }) => loop.controller }),
    mode: t.field({
      type: ControllerMode,
      description: 'What it was started to do.',
      resolve: ({ loop }, _, { service }) =>
        service.controllers.writers.reconciles(loop.controller) ? 'RECONCILE' : 'OBSERVE',
    }),
    writer: t.field({
      type: Writer,
      description: 'Who is doing this job in the cluster now, going by Leases.',
      resolve: ({ loop }, _, { service }) => service.controllers.writers.of(loop.controller),
    }),
  }),
});

builder.queryField('controllers', (t) =>
  t.field({ type: [Controller], resolve: (_, __, context) => listControllers(context) }),
);

const ControlLoopFilter = builder.inputType('ControlLoopFilter', {
  fields: (t) => ({ ids: t.idList(), controllerTypes: t.field({ type: [ControllerType] }) }),
});
const { Batch } = eventTypes<LoopState>('Status', ControlLoop);

builder.subscriptionField('statusEvents', (t) =>
  t.field({
    type: Batch,
    description: 'Every control loop. `synced` is about the set of loops; how each one fares is in its `cache`.',
    args: { filter: t.arg({ type: ControlLoopFilter }), snapshot: snapshotArg(t.arg) },
    subscribe: (_, { filter, snapshot }, context) => subscribeToLoops(context, filter, snapshot),
    resolve: (batch) => batch,
  }),
);

const payload = resultType<LoopState>('ControlLoop', ControlLoop);
const RequeueInput = builder.inputType('RequeueControlLoopsInput', { fields: targetFields });
const ResumeInput = builder.inputType('ResumeControlLoopsInput', { fields: targetFields });
const StopInput = builder.inputType('StopControlLoopsInput', {
  fields: (t) => ({
    ...targetFields(t),
    reason: t.string({ required: true, description: 'Shown with the stop, and in the audit log.' }),
    acceptKyvernoContinues: flag(
      t,
      'A TTL, update request or trigger loop whose writer is KYVERNO or UNKNOWN is stopped only with this.',
    ),
  }),
});

builder.mutationFields((t) => ({
  requeueControlLoops: t.field({
    type: payload('RequeueControlLoopsPayload'),
    nullable: true,
    description: "Loads these caches afresh; a controller's loops go with it. Nothing happens to Kyverno's caches.",
    args: { input: t.arg({ type: RequeueInput, required: true }) },
    resolve: (_, { input }, context) => requeueLoops(context, input),
  }),
  stopControlLoops: t.field({
    type: payload('StopControlLoopsPayload'),
    nullable: true,
    description:
      "Stops kygraph's loops, never Kyverno's, until they are resumed. A context entry, hash watcher or result watcher drops its data. " +
      'A TTL, update request or trigger loop goes on watching and writes nothing.',
    args: { input: t.arg({ type: StopInput, required: true }) },
    resolve: (_, { input }, context) => stopLoops(context, input),
  }),
  resumeControlLoops: t.field({
    type: payload('ResumeControlLoopsPayload'),
    nullable: true,
    description: 'Lifts a stop. In RECONCILE mode a TTL loop then deletes whatever fell due meanwhile.',
    args: { input: t.arg({ type: ResumeInput, required: true }) },
    resolve: (_, { input }, context) => resumeLoops(context, input),
  }),
}));
