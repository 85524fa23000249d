import type { Controllers } from '../../controllers/manager/controllers.js';
import type { LoopState } from '../../controllers/manager/supervisor.js';
import { type Expiry, EXPIRY_STATES, type ExpiryState, looksSame, NEVER } from '../../controllers/ttl/expiry.js';
import { TtlLoop, ttlLoopId } from '../../controllers/ttl/loop.js';
import { resourceName } from '../../kube/resource-type.js';
import { type Page, type PageArgs, paginateArray } from '../common/connection.js';
import type { Context } from '../common/context.js';
import { missing } from '../common/errors.js';
import {
  asksForTypes,
  type Maybe,
  oneOf,
  type ResourceFilter,
  resourceMatcher,
  typeMatcher,
  where,
} from '../common/filter.js';
import { objectId, parseObjectId } from '../common/ids.js';
import { type Visibility, visibilityOf } from '../common/visibility.js';
import { type Feed, openFeed } from '../feed/feed.js';
import { isControllerSynced, pageOfLoops, pokeOnStatus } from '../manager/control-loops.js';

export { EXPIRY_STATES };
export type { Expiry };
export type TtlLoopState = LoopState<TtlLoop>;

export interface ExpiryFilter {
  readonly resource?: Maybe<ResourceFilter>;
  readonly states?: Maybe<readonly ExpiryState[]>;
  readonly expiresBefore?: Maybe<number>;
  readonly expiresFrom?: Maybe<number>;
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
function asksForUncovered({ ttl, cluster }: Controllers, filter: Maybe<ResourceFilter>): boolean {
  return asksForTypes(filter) && ttl.uncovered.some(typeMatcher(filter, cluster.discovery.catalog));
}

function expiryVisibility({ service, viewer }: Context, filter: Maybe<ResourceFilter>): Promise<Visibility> {
  const { ttl, cluster } = service.controllers;
  const types = ttl.loops.map(({ loop }) => loop.type).filter(typeMatcher(filter, cluster.discovery.catalog));
  return visibilityOf(
    viewer,
    types.map((type) => ({ type, namespaced: type.namespaced, namespaces: filter?.namespaces })),
  );
}

const isCoreEvent = ({ type }: Expiry): boolean => resourceName(type) === 'events';
const isGroupedEvent = ({ type }: Expiry): boolean => resourceName(type) === 'events.events.k8s.io';

/** Two API groups serve the same Events. One that is here under both is kept under the core group. */
export function withoutRepeats(expiries: readonly Expiry[]): readonly Expiry[] {
  const core = new Set(expiries.filter(isCoreEvent).map(({ uid }) => uid));
  return core.size === 0 ? expiries : expiries.filter((expiry) => !(isGroupedEvent(expiry) && core.has(expiry.uid)));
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

function matcher({ cluster }: Controllers, filter: Maybe<ExpiryFilter>): (expiry: Expiry) => boolean {
  const resource = resourceMatcher(filter?.resource, cluster.discovery.catalog);
  const state = oneOf(filter?.states);
  const before = filter?.expiresBefore ?? Infinity;
  const from = filter?.expiresFrom ?? -Infinity;
  const isTimed = before !== Infinity || from !== -Infinity;
  return (expiry) =>
    state(expiry.state) &&
    (!isTimed || (expiry.dueAt !== NEVER && expiry.dueAt >= from && expiry.dueAt < before)) &&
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
  const type = typeMatcher(filter?.resource, controllers.cluster.discovery.catalog);
  const synced =
    areSynced(controllers, (loop) => loop === (only ?? loop) && type(loop.type)) &&
    (only !== undefined || !asksForUncovered(controllers, filter?.resource));
  const source = only ? controllers.ttl.registry.orderedOf(only.type) : controllers.ttl.registry.ordered;
  const matching = [...where(source?.after() ?? [], matcher(controllers, filter))];
  return paginateArray(args, withoutRepeats(await context.viewer.visible(matching, (expiry) => expiry)), {
    format: { list: 'expiries', shape: { dueAt: 0, key: '' } },
    positionOf: ({ dueAt, key }) => ({ dueAt, key }),
    synced,
    visibility: () => expiryVisibility(context, only ? { ...filter?.resource, types: [only.type] } : filter?.resource),
  });
}

export function subscribeToExpiries(context: Context, filter: Maybe<ExpiryFilter>, snapshot: boolean): Feed<Expiry> {
  const { controllers } = context.service;
  const { registry } = controllers.ttl;
  const type = typeMatcher(filter?.resource, controllers.cluster.discovery.catalog);
  const matches = matcher(controllers, filter);
  const followsCoreEvents = (): boolean =>
    controllers.ttl.loops.some(
      ({ loop, cache }) => loop.name === 'events' && cache.state !== 'FAILED' && type(loop.type),
    );
  return openFeed(context, snapshot, {
    values: () => registry.ordered.after(),
    matches: (expiry) => matches(expiry) && !(isGroupedEvent(expiry) && followsCoreEvents()),
    keyOf: ({ key }) => key,
    same: looksSame,
    scopeOf: (expiry) => expiry,
    synced: () => areSynced(controllers, (loop) => type(loop.type)) && !asksForUncovered(controllers, filter?.resource),
    visibility: () => expiryVisibility(context, filter?.resource),
    statusOf: (expiry) => controllers.supervisor.states.get(ttlLoopId(expiry.type))?.loop.status,
    listen: (sink, signal) => {
      registry.changes.on(sink.change, signal);
      pokeOnStatus(controllers, sink.poke, signal);
    },
  });
}
