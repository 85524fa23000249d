import type { LoopState } from '../../resolvers/manager/control-loops.js';
import {
  isTriggerLoopState,
  listTriggerLoops,
  policyOfLoop,
  triggerCount,
  type TriggerLoopState,
} from '../../resolvers/triggers/triggers.js';
import { builder } from '../builder.js';
import { connectionType, pageArgs } from '../common/connection.js';
import { LOOP_INTERFACES } from '../manager/control-loops.js';
import { Policy } from '../policy-cache/policies.js';

const TriggerLoop = builder.objectRef<TriggerLoopState>('TriggerLoop').implement({
  description:
    "Files one policy's update requests from watches, and keeps its output in step. It is IDLE on a replica that is not the writer.",
  interfaces: LOOP_INTERFACES,
  isTypeOf: (value) => isTriggerLoopState(value as LoopState),
  fields: (t) => ({
    policy: t.field({
      type: Policy,
      nullable: true,
      description: 'Null once it has been deleted.',
      resolve: (state, _, context) => policyOfLoop(context, state),
    }),
    waitingCount: t.int({
      nullable: true,
      description: 'Objects that wait to be looked at, once for each rule. Null on a replica that is not the writer.',
      resolve: (state, _, context) => triggerCount(context, state, 'waiting'),
    }),
    recordedCount: t.int({
      nullable: true,
      description: 'Triggers in the stored progress, once for each rule. Null on a replica that is not the writer.',
      resolve: (state, _, context) => triggerCount(context, state, 'recorded'),
    }),
  }),
});

const TriggerLoopConnection = connectionType<TriggerLoopState>('TriggerLoop', TriggerLoop);

builder.queryField('triggerLoops', (t) =>
  t.field({
    type: TriggerLoopConnection,
    nullable: true,
    description:
      'By name: one for each policy that generates or mutates existing objects. None without `--reconcile triggers`.',
    args: pageArgs(t.arg),
    resolve: (_, args, context) => listTriggerLoops(context, args),
  }),
);
