import type { Controllers } from '../../controllers/manager/controllers.js';
import type { Expiry } from '../../controllers/ttl/expiry.js';
import { ttlLoopId } from '../../controllers/ttl/loop.js';
import { labelProblem } from '../../controllers/ttl/reasons.js';
import { forbidden, type Problem } from '../../kube/problem.js';
import { type GroupResource, resourceName } from '../../kube/resource-type.js';
import type { Context } from '../common/context.js';
import type { Maybe } from '../common/filter.js';

export async function writerCanDelete(
  { service: { controllers } }: Context,
  type: GroupResource,
): Promise<Maybe<boolean>> {
  const writer = controllers.writers.of('TTL');
  if (writer === 'THIS_SERVICE') return controllers.ttl.permissions.allows('delete', type);
  const rights = writer === 'KYVERNO' ? await controllers.kyvernoRights.on(type) : undefined;
  return rights && rights.missingVerbs.length === 0;
}

/** What is wrong with the label, or else what stands between the object and its deletion. */
export async function expiryProblem({ service: { controllers } }: Context, expiry: Expiry): Promise<Maybe<Problem>> {
  const { state, type } = expiry;
  const writer = controllers.writers.of('TTL');
  if (state === 'INVALID' || state === 'TERMINATING') return expiry.problem;
  const rights = writer === 'KYVERNO' ? await controllers.kyvernoRights.on(type) : undefined;
  if (rights && rights.missingVerbs.length > 0) {
    const message = `Kyverno will not delete it: ${rights.account} may not ${rights.missingVerbs.join(' or ')} ${resourceName(type)}.`;
    return expiry.problem
      ? { ...expiry.problem, message: `${expiry.problem.message} ${message}` }
      : { code: 'SERVICE_FORBIDDEN', message };
  }
  if (state === 'AMBIGUOUS') return labelProblem(expiry, writer);
  const loopProblem = controllers.supervisor.states.get(ttlLoopId(type))?.cache.problem;
  if (loopProblem?.code === 'SERVICE_FORBIDDEN') return loopProblem;
  if (state === 'SCHEDULED' || writer === 'KYVERNO') return null;
  if (controllers.writers.reconciles('TTL')) return whyWeHaveNot(controllers, expiry);
  return writer === 'NONE'
    ? {
        code: 'DISABLED',
        message:
          "Nothing is deleting expired objects: Kyverno's cleanup controller is not running, and kygraph only observes.",
      }
    : {
        code: 'UNKNOWN',
        message: "kygraph only observes, and cannot tell whether Kyverno's cleanup controller is running.",
      };
}

function whyWeHaveNot(controllers: Controllers, expiry: Expiry): Maybe<Problem> {
  const { type } = expiry;
  const blocker =
    controllers.writers.whyNot({ id: ttlLoopId(type), controller: 'TTL' }) ?? controllers.deleter?.problemOf(expiry);
  if (blocker || controllers.writers.isLeader) return blocker;
  // Another replica makes the attempts, with the same rights.
  return controllers.ttl.permissions.allows('delete', type) === false
    ? forbidden({ verb: 'delete', target: resourceName(type) })
    : null;
}
