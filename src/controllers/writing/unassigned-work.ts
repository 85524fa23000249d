import { dutiesOfPolicy } from '../../engine/duty.js';
import type { Problem } from '../../kube/problem.js';
import type { KyvernoPresence } from '../kyverno-presence.js';
import type { ControllerType } from '../loop.js';
import type { PolicyCacheController } from '../policy-cache/controller.js';
import type { Writers } from './writers.js';

const REMEDY = 'Run with --reconcile update-requests,triggers.';

/** The part of the background controller's work that is left to nobody, when kygraph has taken over only the rest. */
export function unassignedWork(
  controller: ControllerType,
  writers: Writers,
  kyverno: KyvernoPresence,
  policyCache: PolicyCacheController,
): Problem | undefined {
  if (!writers.reconciles(controller) || !kyverno.hasLeft(controller)) return undefined;
  if (controller === 'TRIGGER' && !writers.reconciles('UPDATE_REQUEST'))
    return { code: 'DISABLED', message: `Nothing processes the update requests that triggers file. ${REMEDY}` };
  if (controller !== 'UPDATE_REQUEST' || writers.reconciles('TRIGGER')) return undefined;
  const duties = [...policyCache.policies.values()].flatMap(({ definition }) => dutiesOfPolicy(definition));
  const undone = [
    !kyverno.hasWebhook && duties.length > 0 && 'files requests for what happens to triggers',
    duties.some(({ coversExisting, listsTargets }) => coversExisting || listsTargets) &&
      'applies policies to existing objects',
    duties.some(({ synchronizes }) => synchronizes) &&
      'updates or cleans up output when its policy is edited or deleted',
  ].filter((part) => part !== false);
  return undone.length > 0
    ? { code: 'DISABLED', message: `Nothing ${undone.join(', and nothing ')}. ${REMEDY}` }
    : undefined;
}
