import { backgroundRulesOf } from '../../engine/policy/background-rule.js';
import type { Problem } from '../../kube/problem.js';
import type { KyvernoPresence } from '../installation/presence.js';
import type { ControllerType } from '../manager/loop.js';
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
  const backgroundRules = [...policyCache.policies.values()].flatMap(({ definition }) => backgroundRulesOf(definition));
  const undone = [
    !kyverno.hasWebhook && backgroundRules.length > 0 && 'files requests for what happens to triggers',
    backgroundRules.some(({ coversExisting, listsTargets }) => coversExisting || listsTargets) &&
      'applies policies to existing objects',
    backgroundRules.some(({ synchronizes }) => synchronizes) &&
      'updates or cleans up output when its policy is edited or deleted',
  ].filter((part) => part !== false);
  return undone.length > 0
    ? { code: 'DISABLED', message: `Nothing ${undone.join(', and nothing ')}. ${REMEDY}` }
    : undefined;
}
