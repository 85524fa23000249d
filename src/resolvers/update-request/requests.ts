import { countIn, type Period, type RequestGroup, requestsIn } from '../../controllers/update-request/backlog.js';
import type { Cause, CauseType } from '../../controllers/update-request/cause.js';
import {
  type RequestOrder,
  type ResourceReference,
  type Trigger,
  UPDATE_REQUESTS,
  type UpdateRequest,
} from '../../controllers/update-request/update-request.js';
import type { Problem } from '../../kube/problem.js';
import { type Page, type PageArgs, paginate, paginateArray } from '../common/connection.js';
import type { Context, ServiceContext } from '../common/context.js';
import { codedError, missing } from '../common/errors.js';
import { type Maybe, oneOf, where } from '../common/filter.js';
import { objectId, parseObjectId } from '../common/ids.js';
import type { Scope } from '../common/viewer.js';
import { fullyVisible, type Visibility } from '../common/visibility.js';
import { type Feed, openFeed } from '../feed/feed.js';
import { isControllerSynced, pokeOnStatus } from '../manager/control-loops.js';
import { withName } from '../object-story/origin.js';
import type { UpdateRequestFilter } from './filter.js';
import { policySearchMatcher } from './selection.js';

export type { Cause, CauseType, ResourceReference, UpdateRequest };

export interface NumberedTrigger extends Trigger {
  readonly index: number;
}

/** With more groups than this, a page is found sooner by looking through the requests than by merging the groups. */
const MAX_MERGED = 1000;

export function requestId({ uid }: UpdateRequest): string {
  return objectId('request', UPDATE_REQUESTS.resource, uid);
}

function scopeOf({ service }: Context): Scope {
  return { type: { ...UPDATE_REQUESTS, redacted: true }, namespace: service.controllers.updateRequest.namespace };
}

export function seesRequests(context: Context): Promise<boolean> {
  return context.viewer.sees(scopeOf(context));
}

/** They are all in one namespace, so a caller sees all or none. */
async function requestVisibility(context: Context): Promise<Visibility> {
  return (await seesRequests(context)) ? 'FULL' : 'NONE';
}

export function areRequestsSynced({ service }: Context): boolean {
  return isControllerSynced(service.controllers, 'UPDATE_REQUEST');
}

/** A request's cause also depends on whether its policy exists. */
export function areCausesSynced(context: Context): boolean {
  return areRequestsSynced(context) && isControllerSynced(context.service.controllers, 'POLICY_CACHE');
}

export function isSelectionSynced(context: Context, filter: Maybe<UpdateRequestFilter>): boolean {
  return selectsByCause(filter) ? areCausesSynced(context) : areRequestsSynced(context);
}

async function lookUp(context: Context, request: UpdateRequest | undefined): Promise<UpdateRequest | null> {
  return request && (await seesRequests(context)) ? request : missing(areRequestsSynced(context), 'update requests');
}

export function findRequest(context: Context, name: string): Promise<UpdateRequest | null> {
  return lookUp(context, context.service.controllers.updateRequest.named(name));
}

export async function findRequestById(context: Context, id: string): Promise<UpdateRequest | null> {
  const parsed = parseObjectId('request', id);
  return parsed ? lookUp(context, context.service.controllers.updateRequest.requests.get(parsed.uid)) : null;
}

/** A filter in two parts: what whole groups pass or fail, and the period within each. */
interface Criteria {
  readonly fits: (request: UpdateRequest) => boolean;
  readonly period: Period;
}

/** Turns an age into a time, so that the filter means the same later on. */
export function pinAge({ service }: Context, { minAgeSeconds, ...filter }: UpdateRequestFilter): UpdateRequestFilter {
  if (typeof minAgeSeconds !== 'number') return filter;
  if (minAgeSeconds < 0) throw codedError('BAD_USER_INPUT', '`minAgeSeconds` must not be negative.');
  const before = service.controllers.cluster.clock.now() - minAgeSeconds * 1000 + 1;
  return { ...filter, createdBefore: Math.min(before, filter.createdBefore ?? Infinity) };
}

function criteriaOf(context: Context, given: Maybe<UpdateRequestFilter>): Criteria {
  const { updateRequest } = context.service.controllers;
  const filter = pinAge(context, given ?? { includeDeleted: false });
  const type = oneOf(filter.types);
  const state = oneOf(filter.states);
  const policyKey = oneOf(filter.policyKeys);
  const isFound = policySearchMatcher(context, filter.policySearch);
  const causeType = oneOf(filter.causeTypes);
  const causeKey = oneOf(filter.causeKeys);
  const hasCause = (cause: Cause): boolean => causeType(cause.type) && causeKey(cause.key);
  const minRetryCount = filter.minRetryCount ?? 0;
  return {
    fits: (request) =>
      (filter.includeDeleted || request.deletedAt === undefined) &&
      request.retryCount >= minRetryCount &&
      type(request.type) &&
      state(request.state) &&
      policyKey(request.policyKey) &&
      isFound(request.policyKey) &&
      (!selectsByCause(filter) || hasCause(updateRequest.causeOf(request))),
    period: { after: filter.createdAfter ?? -Infinity, before: filter.createdBefore ?? Infinity },
  };
}

function selectsByCause(filter: Maybe<UpdateRequestFilter>): boolean {
  return Boolean(filter?.causeTypes ?? filter?.causeKeys);
}

export function requestMatcher(
  context: Context,
  filter: Maybe<UpdateRequestFilter>,
): (request: UpdateRequest) => boolean {
  const { fits, period } = criteriaOf(context, filter);
  return (request) => request.createdAt > period.after && request.createdAt < period.before && fits(request);
}

/** The groups that match and that the caller may see. Each call of `groups` looks afresh, since a group can empty. */
export async function selectRequests(
  context: Context,
  filter: Maybe<UpdateRequestFilter>,
): Promise<{ visible: boolean; groups: () => RequestGroup[]; period: Period }> {
  const { fits, period } = criteriaOf(context, filter);
  const visible = await seesRequests(context);
  return {
    visible,
    period,
    groups: () => (visible ? context.service.controllers.updateRequest.backlog.groups(fits) : []),
  };
}

export async function listRequests(
  context: Context,
  filter: Maybe<UpdateRequestFilter>,
  args: PageArgs,
): Promise<Page<UpdateRequest>> {
  const { groups, period } = await selectRequests(context, filter);
  const after = (position: RequestOrder | undefined): Iterable<UpdateRequest> => {
    const matching = groups();
    return matching.length <= MAX_MERGED
      ? requestsIn(matching, period, position)
      : where(context.service.controllers.updateRequest.ordered.after(position), requestMatcher(context, filter));
  };
  return paginate(args, {
    format: { list: 'requests', shape: { createdAt: 0, name: '', uid: '' } },
    positionOf: ({ createdAt, name, uid }) => ({ createdAt, name, uid }),
    after,
    count: () => countIn(groups(), period),
    synced: areRequestsSynced(context),
    visibility: () => requestVisibility(context),
  });
}

export async function listTriggers(
  context: Context,
  { triggers }: UpdateRequest,
  args: PageArgs,
): Promise<Page<NumberedTrigger>> {
  const numbered = triggers.map((trigger, index) => ({ ...trigger, index }));
  const page = paginateArray(args, numbered, {
    format: { list: 'triggers', shape: { index: 0 } },
    positionOf: ({ index }) => ({ index }),
    synced: areRequestsSynced(context),
    visibility: fullyVisible,
  });
  const nodes = page.nodes.map(async (trigger) => ({
    ...trigger,
    resource: await withName(context, trigger.resource),
  }));
  return { ...page, nodes: await Promise.all(nodes) };
}

/** How a request that is gone ended. Kyverno deletes one that has used up its attempts, and leaves it `Pending`. */
export function endingOf({
  deletedAt,
  state,
  ownCause,
}: UpdateRequest): 'COMPLETED' | 'ABANDONED' | 'REMOVED' | undefined {
  if (deletedAt === undefined) return undefined;
  if (state === 'COMPLETED' || state === 'SKIPPED') return 'COMPLETED';
  return ownCause.type === 'WAITING' || ownCause.type === 'NO_STATUS' ? 'REMOVED' : 'ABANDONED';
}

/** A request that is gone can be neither requeued nor cancelled. */
export function causeOfRequest({ service }: Context, request: UpdateRequest): Cause {
  const cause = service.controllers.updateRequest.causeOf(request);
  const ending = endingOf(request);
  if (!ending) return cause;
  if (ending === 'COMPLETED')
    return {
      ...cause,
      explanation: cause.type === 'FINISHED' ? 'The request was completed or skipped, and is gone.' : cause.explanation,
      remedy: cause.type === 'FINISHED' ? 'Nothing is left to do.' : cause.remedy,
    };
  const again = request.type.endsWith('GENERATE')
    ? 'regenerate what drift shows as missing'
    : 'write its trigger again';
  const explanation = ending === 'REMOVED' ? 'The request was deleted before it was processed.' : cause.explanation;
  return {
    ...cause,
    explanation,
    remedy: `The request is gone, and nothing tries again. Mend the cause, then ${again}.`,
  };
}

export function subscribeToRequests(
  context: Context,
  filter: Maybe<UpdateRequestFilter>,
  snapshot: boolean,
): Feed<UpdateRequest> {
  const { controllers } = context.service;
  const { ordered, requests, causesChanged } = controllers.updateRequest;
  const scope = scopeOf(context);
  return openFeed(context, snapshot, {
    values: () => ordered.after(),
    matches: requestMatcher(context, filter),
    keyOf: ({ uid }) => uid,
    scopeOf: () => scope,
    isDeleted: ({ deletedAt }) => deletedAt !== undefined,
    synced: () => areRequestsSynced(context),
    visibility: () => requestVisibility(context),
    statusOf: () => controllers.updateRequest.status,
    listen: (sink, signal) => {
      requests.changes.on(sink.change, signal);
      if (selectsByCause(filter)) causesChanged.on(sink.restart, signal);
      pokeOnStatus(controllers, sink.poke, signal);
    },
  });
}

export function requestProblem({ controllers }: ServiceContext, request: UpdateRequest): Maybe<Problem> {
  const { writers, updateRequest, processor } = controllers;
  if (request.type === 'UNKNOWN') {
    return {
      code: 'UNSUPPORTED',
      message: 'Its requestType is none of generate, mutate, cel-generate and cel-mutate.',
    };
  }
  if (!processor || request.deletedAt !== undefined || writers.of('UPDATE_REQUEST') === 'KYVERNO') return null;
  if (request.state === 'UNSET')
    return { code: 'INVALID_SPEC', message: 'It has no status, and is processed only if it is requeued.' };
  return writers.whyNot(updateRequest) ?? processor.problemOf(request);
}
