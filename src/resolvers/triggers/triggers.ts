import type { LoopState } from '../../controllers/manager/supervisor.js';
import type { CachedPolicy } from '../../controllers/policy-cache/cached-policy.js';
import { TriggerLoop } from '../../controllers/triggers/loop.js';
import type { Page, PageArgs } from '../common/connection.js';
import type { Context } from '../common/context.js';
import { pageOfLoops } from '../manager/control-loops.js';

export type TriggerLoopState = LoopState<TriggerLoop>;

export const isTriggerLoopState = (state: LoopState): state is TriggerLoopState => state.loop instanceof TriggerLoop;

export function listTriggerLoops(context: Context, args: PageArgs): Promise<Page<TriggerLoopState>> {
  return pageOfLoops(context, 'TRIGGER', context.service.controllers.triggers?.loops ?? [], args);
}

/** Whoever sees the loop may list its policy. */
export function policyOfLoop({ service }: Context, { loop }: TriggerLoopState): CachedPolicy | undefined {
  return service.controllers.policyCache.policies.get(loop.policyUid);
}

export function triggerCount(
  { service }: Context,
  { loop }: TriggerLoopState,
  which: 'waiting' | 'recorded',
): number | undefined {
  return service.controllers.triggers?.countsOf(loop)?.[which];
}
