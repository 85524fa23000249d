import {
  type ResourceReference,
  type Trigger,
  UPDATE_REQUESTS,
  type UpdateRequest,
  type UpdateRequestState,
  type UpdateRequestType,
} from '../controllers/update-request/update-request.js';
import type { Problem } from '../kube/problem.js';
import { type Page, type PageArgs, paginate, paginateArray } from './connection.js';
import type { Context, ServiceContext } from './context.js';
import { isControllerSynced, pokeOnStatus } from './control-loops.js';
import { missing } from './errors.js';
import { type Feed, openFeed } from './feed.js';
import { countOf, type Maybe, oneOf, where } from './filter.js';
import { objectId, parseObjectId } from './ids.js';
import type { Scope } from './viewer.js';

export type { ResourceReference, UpdateRequest };

export interface NumberedTrigger extends Trigger {
  readonly index: number;
}

export interface UpdateRequestFilter {
  readonly types?: Maybe<readonly UpdateRequestType[]>;
  readonly states?: Maybe<readonly UpdateRequestState[]>;
  readonly policyKeys?: Maybe<readonly string[]>;
  readonly minRetryCount?: Maybe<number>;
  readonly createdBefore?: Maybe<number>;
  readonly includeDeleted: boolean;
}

export function requestId({ uid }: UpdateRequest): string {
  return objectId('request', UPDATE_REQUESTS.resource, uid);
}

function scopeOf({ service }: Context): Scope {
  return { type: UPDATE_REQUESTS, namespace: service.controllers.updateRequest.namespace };
}

function isSynced({ service }: Context): boolean {
  return isControllerSynced(service.controllers, 'UPDATE_REQUEST');
}

async function lookUp(context: Context, request: UpdateRequest | undefined): Promise<UpdateRequest | null> {
  return request && (await context.viewer.sees(scopeOf(context)))
    ? request
    : missing(isSynced(context), 'update requests');
}

export function findRequest(context: Context, name: string): Promise<UpdateRequest | null> {
  return lookUp(context, context.service.controllers.updateRequest.named(name));
}

export async function findRequestById(context: Context, id: string): Promise<UpdateRequest | null> {
  const parsed = parseObjectId('request', id);
  return parsed ? lookUp(context, context.service.controllers.updateRequest.requests.get(parsed.uid)) : null;
}

function matcher(filter: Maybe<UpdateRequestFilter>): (request: UpdateRequest) => boolean {
  const type = oneOf(filter?.types);
  const state = oneOf(filter?.states);
  const policyKey = oneOf(filter?.policyKeys);
  const minRetryCount = filter?.minRetryCount ?? 0;
  const createdBefore = filter?.createdBefore ?? Infinity;
  const includeDeleted = filter?.includeDeleted ?? false;
  return (request) =>
    (includeDeleted || request.deletedAt === undefined) &&
    request.retryCount >= minRetryCount &&
    request.createdAt < createdBefore &&
    type(request.type) &&
    state(request.state) &&
    policyKey(request.policyKey);
}

export async function listRequests(
  context: Context,
  filter: Maybe<UpdateRequestFilter>,
  args: PageArgs,
): Promise<Page<UpdateRequest>> {
  const { updateRequest } = context.service.controllers;
  const { ordered } = updateRequest;
  const visible = await context.viewer.sees(scopeOf(context));
  const matches = matcher(filter);
  return paginate(args, {
    format: { list: 'requests', shape: { createdAt: 0, name: '', uid: '' } },
    positionOf: ({ createdAt, name, uid }) => ({ createdAt, name, uid }),
    after: (position) => (visible ? where(ordered.after(position), matches) : []),
    count: () => (!visible ? 0 : filter ? countOf(where(ordered.after(), matches)) : updateRequest.liveCount),
    synced: isSynced(context),
  });
}

export function listTriggers(context: Context, { triggers }: UpdateRequest, args: PageArgs): Page<NumberedTrigger> {
  const numbered = triggers.map((trigger, index) => ({ ...trigger, index }));
  return paginateArray(args, numbered, {
    format: { list: 'triggers', shape: { index: 0 } },
    positionOf: ({ index }) => ({ index }),
    synced: isSynced(context),
  });
}

export function subscribeToRequests(
  context: Context,
  filter: Maybe<UpdateRequestFilter>,
  snapshot: boolean,
): Feed<UpdateRequest> {
  const { controllers } = context.service;
  const { ordered, requests } = controllers.updateRequest;
  const scope = scopeOf(context);
  return openFeed(context, snapshot, {
    values: () => ordered.after(),
    matches: matcher(filter),
    keyOf: ({ uid }) => uid,
    scopeOf: () => scope,
    isDeleted: ({ deletedAt }) => deletedAt !== undefined,
    synced: () => isSynced(context),
    listen: (sink, signal) => {
      requests.changes.on(sink.change, signal);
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
