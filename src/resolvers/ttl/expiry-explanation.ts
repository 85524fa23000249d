import type { Controllers } from '../../controllers/manager/controllers.js';
import { controllerId } from '../../controllers/manager/loop.js';
import { EXPIRY_VERBS } from '../../controllers/ttl/controller.js';
import { type Expiry, hasTtlLabel, NEVER, readExpiry } from '../../controllers/ttl/expiry.js';
import { loopsGuarding, ttlLoopId } from '../../controllers/ttl/loop.js';
import { finalizersOf, type Reason, whyNotDue, whyTerminating, whyUnlabelled } from '../../controllers/ttl/reasons.js';
import { type Identity, identityOf } from '../../kube/object.js';
import { resourceName, type ResourceType } from '../../kube/resource-type.js';
import type { Context } from '../common/context.js';
import { type ObjectInput, readObject, type TypedObject } from '../common/object-input.js';
import { type Deletion, type Deletions, deletionsOf } from './deletions.js';

export type { Reason };

export interface ExpiryExplanation extends Identity {
  readonly type: ResourceType;
  readonly expiry: Expiry | undefined;
  readonly reasons: readonly Reason[];
}

function missingVerbs(account: string, verbs: readonly string[], type: ResourceType): Reason[] {
  if (verbs.length === 0) return [];
  const message = `${account} may not ${verbs.join(' or ')} ${resourceName(type)}.`;
  const remedy = `Grant it ${verbs.join(' and ')} on ${resourceName(type)} in a ClusterRole. It needs list, watch and delete across the cluster.`;
  return [{ code: 'MISSING_VERB', message, remedy }];
}

/** Who stopped a loop, and why, takes a right of its own, so only the fact is given. */
function stoppedLoops({ commands }: Controllers, type: ResourceType, effect: string): Reason[] {
  return [controllerId('TTL'), ...loopsGuarding(type)]
    .filter((id) => commands.stopOn(id))
    .map((id) => ({ code: 'LOOP_STOPPED', message: `${id} is stopped, ${effect}.`, remedy: `Resume ${id}.` }));
}

async function kyvernoBlockers({ kyvernoRights }: Controllers, type: ResourceType): Promise<Reason[]> {
  const rights = await kyvernoRights.on(type);
  if (rights) return missingVerbs(rights.account, rights.missingVerbs, type);
  const message = "Kyverno's cleanup controller is running, but its rights could not be reviewed.";
  return [{ code: 'UNKNOWN', message }];
}

function ownBlockers(controllers: Controllers, expiry: Expiry): Reason[] {
  const { writers, ttl, supervisor, deleter } = controllers;
  const { type } = expiry;
  const refused = EXPIRY_VERBS.filter((verb) => ttl.permissions.allows(verb, type) === false);
  const reasons = [
    ...stoppedLoops(controllers, type, 'so kygraph deletes nothing of this type'),
    ...missingVerbs('kygraph', refused, type),
  ];
  if (writers.of('TTL') !== 'THIS_SERVICE') {
    const message = writers.faultOf('TTL')?.message ?? 'No replica of kygraph is leading at the moment.';
    reasons.push({ code: writers.of('TTL') === 'NONE' ? 'NO_WRITER' : 'UNKNOWN', message });
  }
  if (reasons.length > 0) return reasons;
  const failure = deleter?.problemOf(expiry);
  if (failure) return [{ code: 'DELETE_FAILED', message: `${failure.message} kygraph will try again.` }];
  const problem = supervisor.states.get(ttlLoopId(type))?.cache.problem;
  return problem
    ? [{ code: problem.code === 'SERVICE_FORBIDDEN' ? 'MISSING_VERB' : 'UNKNOWN', message: problem.message }]
    : [];
}

/** What would keep the object from being deleted once it is due. */
async function blockersOf(controllers: Controllers, expiry: Expiry): Promise<Reason[]> {
  const { type } = expiry;
  const writer = controllers.writers.of('TTL');
  if (writer === 'KYVERNO') return kyvernoBlockers(controllers, type);
  if (controllers.writers.reconciles('TTL')) return ownBlockers(controllers, expiry);
  const absence: Reason =
    writer === 'NONE'
      ? {
          code: 'NO_WRITER',
          message:
            "Nothing is deleting expired objects: Kyverno's cleanup controller is not running, and this kygraph only observes.",
          remedy: "Start Kyverno's cleanup controller, or run kygraph with --reconcile ttl.",
        }
      : {
          code: 'UNKNOWN',
          message:
            "kygraph cannot read Kyverno's Leases, and so cannot tell whether its cleanup controller is running.",
        };
  return [absence, ...stoppedLoops(controllers, type, 'so kygraph does not follow this type')];
}

async function reasonsFor(
  controllers: Controllers,
  { type, object }: TypedObject,
  expiry: Expiry | undefined,
): Promise<Reason[]> {
  const terminating = whyTerminating(object, type);
  if (terminating) return [terminating];
  const lacking = EXPIRY_VERBS.filter((verb) => !type.verbs.includes(verb));
  if (lacking.length > 0) {
    const message = `The API server has no ${lacking.join(' or ')} for ${resourceName(type)}, so a TTL label does nothing there.`;
    return [{ code: 'TYPE_CANNOT_EXPIRE', message }];
  }
  if (!expiry) return whyUnlabelled(object);
  const writer = controllers.writers.of('TTL');
  if (expiry.state === 'INVALID') return whyNotDue(expiry, writer);

  const reasons = [...whyNotDue(expiry, writer), ...(await blockersOf(controllers, expiry))];
  const isKyverno = writer === 'KYVERNO';
  if (reasons.length === 0) {
    const since = `It has been due since ${expiry.expiresAt ?? ''}, and nothing is known to be in the way`;
    reasons.push(
      isKyverno
        ? {
            code: 'DUE',
            message: `${since} of Kyverno's cleanup controller.`,
            remedy: "If it stays, look in that controller's log for a refused deletion.",
          }
        : { code: 'DUE', message: `${since}: it is waiting for its turn.` },
    );
  }
  if (isKyverno) reasons.push(...stoppedLoops(controllers, type, 'which does not hold Kyverno back'));
  const finalizers = finalizersOf(object);
  if (finalizers.length > 0)
    reasons.push({
      code: 'FINALIZER',
      message: `Once deleted, it will wait for these finalizers: ${finalizers.join(', ')}.`,
    });
  return reasons;
}

export async function explainRead(
  context: Context,
  found: TypedObject,
  { deletions, gaps }: Deletions,
): Promise<ExpiryExplanation> {
  const { controllers } = context.service;
  const { type, object } = found;
  const expiry = hasTtlLabel(object) ? readExpiry(object, type, controllers.cluster.clock.now()) : undefined;
  const others = deletions.filter(({ cause, at }) => cause !== 'TTL_LABEL' && at !== undefined);
  const asReason = ({ message }: Deletion): Reason => ({ code: 'OTHER_DELETION', message });
  const isSooner = ({ at = NEVER }: Deletion): boolean => at < (expiry?.dueAt ?? NEVER);
  const reasons = [
    ...others.filter(isSooner).map(asReason),
    ...(await reasonsFor(controllers, found, expiry)),
    ...others.filter((deletion) => !isSooner(deletion)).map(asReason),
    ...(gaps.length > 0
      ? [{ code: 'UNKNOWN', message: `Something else may delete it. ${gaps.join(' ')}` } as const]
      : []),
  ];
  return { ...identityOf(object), type, expiry, reasons };
}

/** The object is read live, since the TTL loops see only those that have the label. Null if it is missing or hidden. */
export async function explainExpiry(context: Context, input: ObjectInput): Promise<ExpiryExplanation | null> {
  const found = await readObject(context, input);
  return found ? explainRead(context, found, await deletionsOf(context, found)) : null;
}
