import { DEFAULT_UPDATE_REQUEST_THRESHOLD } from '../../engine/kyverno-config.js';
import { listReadable } from '../../kube/cache/confinement.js';
import { qualifiedName } from '../../kube/object.js';
import { resourceName } from '../../kube/resource-type.js';
import type { JsonRecord } from '../../runtime/json.js';
import { failureKey, POLICY_ERRORS, type PolicyErrorEvent, readPolicyError } from '../findings/policy-error.js';
import type { AccountReviews } from '../installation/account-reviews.js';
import type { ControllerContext } from '../manager/context.js';
import { HISTORY_MINUTES } from '../update-request/backlog-history.js';
import type { UpdateRequestController } from '../update-request/controller.js';
import type { UpdateRequest } from '../update-request/update-request.js';
import type { Drift } from './drift.js';

export interface CauseSources {
  readonly updateRequest: UpdateRequestController;
  readonly accountReviews: AccountReviews;
}

/** The size of the backlog is sampled every 10 s. */
const SAMPLED_MS = 15_000;
const MAX_REVIEWED = 20;

export const failureKeyOf = ({ policy, trigger }: Drift): string =>
  failureKey(
    { kind: policy?.policyKind.kind, namespace: policy?.namespace, name: policy?.name },
    { kind: trigger?.kind, namespace: trigger?.namespace, name: trigger?.name },
  );

/** The last Event for each trigger. They only add to an answer, so it does without them if need be. */
async function readEvents({ cluster, lifetime }: ControllerContext): Promise<Map<string, PolicyErrorEvent>> {
  const events = new Map<string, PolicyErrorEvent>();
  const type = cluster.discovery.catalog?.find(POLICY_ERRORS.resource);
  const keep = (object: JsonRecord): void => {
    const event = readPolicyError(object);
    const key = event?.isOfGeneration && failureKey(event.regarding, event.related);
    if (key && event.at >= (events.get(key)?.at ?? 0)) events.set(key, event);
  };
  if (type)
    await listReadable(cluster, { type, fieldSelector: POLICY_ERRORS.fieldSelector }, keep, lifetime).catch(
      () => undefined,
    );
  return events;
}

/** The latest request for each policy and trigger, live ones ahead of those that are gone. */
function requestsByTrigger({ ordered }: UpdateRequestController): Map<string, UpdateRequest> {
  const requests = new Map<string, UpdateRequest>();
  for (const request of ordered.after())
    for (const { rule = '', resource } of request.type.endsWith('GENERATE') && !request.asksToDelete
      ? request.triggers
      : []) {
      const key = [request.policyKey, request.type === 'GENERATE' ? rule : '', resource.uid].join(' ');
      const known = requests.get(key);
      if (!known || known.deletedAt !== undefined || request.deletedAt === undefined) requests.set(key, request);
    }
  return requests;
}

const isWaiting = ({ deletedAt, state }: UpdateRequest): boolean =>
  deletedAt === undefined && (state === 'PENDING' || state === 'FAILED');

/** Adds why each object is out of line, where that is known. A failure on record also settles that it should be there. */
export async function withCauses(
  items: readonly Drift[],
  context: ControllerContext,
  { updateRequest, accountReviews }: CauseSources,
): Promise<Drift[]> {
  if (items.length === 0) return [];
  const { installation } = context;
  const events = await readEvents(context);
  const requests = requestsByTrigger(updateRequest);
  const limit = installation.storedConfig?.updateRequestThreshold ?? DEFAULT_UPDATE_REQUEST_THRESHOLD;
  const fullAt = [60, HISTORY_MINUTES]
    .flatMap((minutes) => updateRequest.sizes.over(minutes))
    .flatMap(({ at, total }) => (total >= limit ? at : []));
  const known = installation.lastKnown;
  const account = known?.deploymentOf('background-controller')?.replicas
    ? known.accountOf('background-controller')
    : undefined;

  const explained: Drift[] = [];
  for (const drift of items) {
    const { policy, trigger, scope, since = 0, state } = drift;
    const request = policy && requests.get([qualifiedName(policy), drift.rule ?? '', trigger?.uid].join(' '));
    const isQueued = request !== undefined && isWaiting(request);
    const event = events.get(failureKeyOf(drift));
    // A request that ended well after the Event has made up for it.
    const isMadeUp = request?.state === 'COMPLETED' && request.createdAt > (event?.at ?? 0);
    const hasFailed = request && request.ownCause.type !== 'WAITING' && request.ownCause.type !== 'FINISHED';
    const failure = hasFailed
      ? request.ownCause
      : event && !isMadeUp && (state === 'MISSING' || event.at >= since)
        ? event.cause
        : undefined;
    const verb = state === 'MISSING' ? 'create' : 'update';
    // A review for each namespace would be too many, so beyond the first few only the failure on record tells.
    const action = { ...scope.type, verb, namespace: scope.namespace || undefined };
    const isReviewed = explained.length < MAX_REVIEWED;
    const isRefused =
      isReviewed && account && drift.resource.kind && (await accountReviews.ask(account, action)) === false;
    const wasFull = fullAt.some((at) => Math.abs(at - since) < SAMPLED_MS);
    const cause = [
      drift.cause,
      isRefused && `${account.user} may not ${verb} ${resourceName(scope.type)}.`,
      failure &&
        `${isQueued ? 'Its request is failing.' : 'Its request failed, and was not tried again.'} ${failure.explanation}`,
      isQueued && `Its request ${request.name} is waiting.`,
      wasFull && 'The backlog was at its threshold then, so Kyverno discarded the request.',
      drift.isUncertain && 'Nothing shows whether it should have been made, or was made and then deleted.',
    ].find((text) => typeof text === 'string');
    explained.push({
      ...drift,
      cause,
      isQueued,
      isUncertain: drift.isUncertain === true && !failure && !isQueued && !wasFull,
    });
  }
  return explained;
}
