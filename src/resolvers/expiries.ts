import type { Controllers } from '../controllers/controllers.js';
import type { LoopState } from '../controllers/supervisor.js';
import { type Expiry, EXPIRY_STATES, type ExpiryState, NEVER } from '../controllers/ttl/expiry.js';
import { TtlLoop, ttlLoopId } from '../controllers/ttl/loop.js';
import type { Problem } from '../kube/problem.js';
import { type GroupResource, resourceName } from '../kube/resource-type.js';
import { type Page, type PageArgs, paginateArray } from './connection.js';
import type { Context } from './context.js';
import { isControllerSynced, pageOfLoops, pokeOnStatus } from './control-loops.js';
import { missing } from './errors.js';
import { type Feed, openFeed } from './feed.js';
import { type Maybe, oneOf, type ResourceFilter, resourceMatcher, typeMatcher, where } from './filter.js';
import { objectId, parseObjectId } from './ids.js';

export { EXPIRY_STATES };
export type { Expiry };
export type TtlLoopState = LoopState<TtlLoop>;

export interface ExpiryFilter {
  readonly resource?: Maybe<ResourceFilter>;
  readonly states?: Maybe<readonly ExpiryState[]>;
  readonly expiresBefore?: Maybe<number>;
}

export const isTtlLoopState = (state: LoopState): state is TtlLoopState => state.loop instanceof TtlLoop;

export function expiryId({ type, uid }: Expiry): string {
  return objectId('expiry', resourceName(type), uid);
}

function areSynced(controllers: Controllers, wanted: (loop: TtlLoop) => boolean): boolean {
  return (
    isControllerSynced(controllers, 'TTL') &&
    controllers.ttl.loops.every(({ loop, cache }) => cache.state === 'SYNCED' || !wanted(loop))
  );
}

export async function findExpiryById(
  { service: { controllers }, viewer }: Context,
  id: string,
): Promise<Expiry | null> {
  const parsed = parseObjectId('expiry', id);
  if (!parsed) return null;
  const expiry = controllers.ttl.registry.get(`${parsed.type}/${parsed.uid}`);
  if (expiry && (await viewer.sees(expiry))) return expiry;
  return missing(
    areSynced(controllers, ({ name }) => name === parsed.type),
    'expiring resources',
  );
}

export function listTtlLoops(context: Context, args: PageArgs): Promise<Page<TtlLoopState>> {
  return pageOfLoops(context, 'TTL', context.service.controllers.ttl.loops, args);
}

function matcher(filter: Maybe<ExpiryFilter>): (expiry: Expiry) => boolean {
  const resource = resourceMatcher(filter?.resource);
  const state = oneOf(filter?.states);
  const before = filter?.expiresBefore ?? Infinity;
  return (expiry) =>
    state(expiry.state) &&
    (before === Infinity || (expiry.dueAt !== NEVER && expiry.dueAt < before)) &&
    resource(expiry);
}

/** With `only`, just the objects of that loop. */
export async function listExpiries(
  context: Context,
  filter: Maybe<ExpiryFilter>,
  args: PageArgs,
  only?: TtlLoop,
): Promise<Page<Expiry>> {
  const { controllers } = context.service;
  const type = typeMatcher(filter?.resource);
  const synced = areSynced(controllers, (loop) => loop === (only ?? loop) && type(loop.type));
  const source = only ? controllers.ttl.registry.orderedOf(only.type) : controllers.ttl.registry.ordered;
  const visible = await context.viewer.visible([...where(source?.after() ?? [], matcher(filter))], (expiry) => expiry);
  return paginateArray(args, visible, {
    format: { list: 'expiries', shape: { dueAt: 0, key: '' } },
    positionOf: ({ dueAt, key }) => ({ dueAt, key }),
    synced,
  });
}

export function subscribeToExpiries(context: Context, filter: Maybe<ExpiryFilter>, snapshot: boolean): Feed<Expiry> {
  const { controllers } = context.service;
  const { registry } = controllers.ttl;
  const type = typeMatcher(filter?.resource);
  return openFeed(context, snapshot, {
    values: () => registry.ordered.after(),
    matches: matcher(filter),
    keyOf: ({ key }) => key,
    scopeOf: (expiry) => expiry,
    synced: () => areSynced(controllers, (loop) => type(loop.type)),
    listen: (sink, signal) => {
      registry.changes.on(sink.change, signal);
      pokeOnStatus(controllers, sink.poke, signal);
    },
  });
}

export async function writerCanDelete(
  { service: { controllers } }: Context,
  type: GroupResource,
): Promise<boolean | null> {
  const rights = controllers.writerOf('TTL') === 'KYVERNO' ? await controllers.kyvernoRights.on(type) : undefined;
  return rights ? rights.missingVerbs.length === 0 : null;
}

/** What is wrong with the label, or else what stands between the object and its deletion. */
export async function expiryProblem({ service: { controllers } }: Context, expiry: Expiry): Promise<Maybe<Problem>> {
  const { state, type } = expiry;
  if (state !== 'SCHEDULED' && state !== 'OVERDUE') return expiry.problem;
  const writer = controllers.writerOf('TTL');
  const rights = writer === 'KYVERNO' ? await controllers.kyvernoRights.on(type) : undefined;
  if (rights && rights.missingVerbs.length > 0) {
    const message = `Kyverno will not delete it: ${rights.account} may not ${rights.missingVerbs.join(' or ')} ${resourceName(type)}.`;
    return { code: 'SERVICE_FORBIDDEN', message };
  }
  const loopProblem = controllers.supervisor.states.get(ttlLoopId(type))?.cache.problem;
  if (loopProblem?.code === 'SERVICE_FORBIDDEN') return loopProblem;
  if (state === 'SCHEDULED' || writer === 'KYVERNO') return null;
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
