import type { Controllers } from '../controllers/controllers.js';
import type { LoopState } from '../controllers/supervisor.js';
import { type Expiry, EXPIRY_STATES, type ExpiryState, looksSame, NEVER } from '../controllers/ttl/expiry.js';
import { TtlLoop } from '../controllers/ttl/loop.js';
import { resourceName } from '../kube/resource-type.js';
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

/** A type that kygraph has no right to counts against a list only if the list asks for it. */
function asksForUncovered({ ttl }: Controllers, filter: Maybe<ResourceFilter>): boolean {
  return Boolean(filter?.types ?? filter?.kinds) && ttl.uncovered.some(typeMatcher(filter));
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
  const synced =
    areSynced(controllers, (loop) => loop === (only ?? loop) && type(loop.type)) &&
    (only !== undefined || !asksForUncovered(controllers, filter?.resource));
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
    same: looksSame,
    scopeOf: (expiry) => expiry,
    synced: () => areSynced(controllers, (loop) => type(loop.type)) && !asksForUncovered(controllers, filter?.resource),
    listen: (sink, signal) => {
      registry.changes.on(sink.change, signal);
      pokeOnStatus(controllers, sink.poke, signal);
    },
  });
}
