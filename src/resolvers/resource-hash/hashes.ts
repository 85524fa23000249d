import type { Controllers } from '../../controllers/manager/controllers.js';
import type { LoopState } from '../../controllers/manager/supervisor.js';
import { HashWatcher, hashWatcherId, type ResourceHash } from '../../controllers/resource-hash/watcher.js';
import { versionedName } from '../../kube/resource-type.js';
import { type Page, type PageArgs, paginate } from '../common/connection.js';
import type { Context } from '../common/context.js';
import { missing } from '../common/errors.js';
import {
  asksForTypes,
  countOf,
  type Maybe,
  nameSearch,
  type ResourceFilter,
  resourceMatcher,
  typeMatcher,
  where,
} from '../common/filter.js';
import { objectId, parseObjectId } from '../common/ids.js';
import { countObjects, namespacesToSearch, objectsAfter, sortedUnique } from '../common/indexed-objects.js';
import { type Visibility, visibilityOf } from '../common/visibility.js';
import { type Feed, openFeed } from '../feed/feed.js';
import { isControllerSynced, pageOfLoops, pokeOnStatus } from '../manager/control-loops.js';

export type { ResourceHash };
export type WatcherState = LoopState<HashWatcher>;

const FORMAT = { list: 'hashes', shape: { type: '', namespace: '', name: '', uid: '' } };

export const isWatcherState = (state: LoopState): state is WatcherState => state.loop instanceof HashWatcher;

export function hashId({ type, uid }: ResourceHash): string {
  return objectId('hash', versionedName(type), uid);
}

export function hashKey({ namespace, uid }: ResourceHash): string {
  return namespace ? `${namespace}/${uid}` : uid;
}

function isOthersMatter({ resourceHash }: Controllers, watcher: WatcherState, filter: Maybe<ResourceFilter>): boolean {
  return !asksForTypes(filter) && resourceHash.isOthersMatter(watcher, filter?.namespaces ?? undefined);
}

/** Idle watchers are left out: waiting would not make them tell more. */
function runningAreSynced(
  controllers: Controllers,
  watchers: readonly WatcherState[],
  filter?: Maybe<ResourceFilter>,
): boolean {
  return (
    isControllerSynced(controllers, 'RESOURCE_HASH') &&
    watchers.every(
      (watcher) => ['SYNCED', 'IDLE'].includes(watcher.cache.state) || isOthersMatter(controllers, watcher, filter),
    )
  );
}

export async function findHash(
  { service: { controllers }, viewer }: Context,
  uid: string,
): Promise<ResourceHash | null> {
  const hash = controllers.resourceHash.find(uid);
  if (hash && (await viewer.sees(hash))) return hash;
  return missing(runningAreSynced(controllers, controllers.resourceHash.watchers), 'resource hashes');
}

export async function findHashById(
  { service: { controllers }, viewer }: Context,
  id: string,
): Promise<ResourceHash | null> {
  const parsed = parseObjectId('hash', id);
  if (!parsed) return null;
  const watchers = controllers.resourceHash.watchers.filter(({ loop }) => loop.name === parsed.type);
  const hash = watchers[0]?.loop.hashes.get(parsed.uid);
  return hash && (await viewer.sees(hash))
    ? hash
    : missing(
        runningAreSynced(controllers, watchers, { types: watchers.map(({ loop }) => loop.type) }),
        'resource hashes',
      );
}

export function listWatchers(context: Context, args: PageArgs): Promise<Page<WatcherState>> {
  return pageOfLoops(context, 'RESOURCE_HASH', context.service.controllers.resourceHash.watchers, args);
}

function watchersFor({ resourceHash, cluster }: Controllers, filter: Maybe<ResourceFilter>): WatcherState[] {
  const matches = typeMatcher(filter, cluster.discovery.catalog);
  return resourceHash.watchers.filter(({ loop }) => matches(loop.type));
}

function hashVisibility({ service, viewer }: Context, filter: Maybe<ResourceFilter>): Promise<Visibility> {
  const extents = watchersFor(service.controllers, filter).map(({ loop }) => ({
    type: loop.type,
    namespaced: loop.type.namespaced,
    namespaces: filter?.namespaces,
    occupied: () => loop.index.namespaces(),
  }));
  return visibilityOf(viewer, extents);
}

/** In order of type, namespace and name. */
export async function listHashes(
  context: Context,
  filter: Maybe<ResourceFilter>,
  args: PageArgs,
): Promise<Page<ResourceHash>> {
  const { controllers } = context.service;
  const watchers = watchersFor(controllers, filter);
  const namespaces = filter?.namespaces && sortedUnique(filter.namespaces);
  const names = filter?.names ? sortedUnique(filter.names) : undefined;
  // A type that is never hashed counts against a list only if the list asks for it.
  const synced =
    isControllerSynced(controllers, 'RESOURCE_HASH') &&
    watchers.every(
      (watcher) =>
        watcher.cache.state === 'SYNCED' ||
        (watcher.loop.skipped && !asksForTypes(filter)) ||
        isOthersMatter(controllers, watcher, filter),
    );
  const slices = await Promise.all(
    watchers.map(async ({ loop: { name: type, index, type: resource } }) => {
      const present = namespacesToSearch(index, namespaces, names);
      return { type, index, names, namespaces: await context.viewer.namespacesSeen(resource, present) };
    }),
  );
  const isFound = nameSearch(filter?.search);
  const isSearched = Boolean(filter?.search?.names ?? filter?.search?.namespaces);
  return paginate(args, {
    format: FORMAT,
    positionOf: ({ type, namespace, name, uid }) => ({ type: versionedName(type), namespace, name, uid }),
    *after(start) {
      for (const slice of slices) {
        if (!start || slice.type >= start.type)
          yield* where(objectsAfter(slice, slice.type === start?.type ? start : undefined), isFound);
      }
    },
    count: () =>
      slices.reduce(
        (sum, slice) => sum + (isSearched ? countOf(where(objectsAfter(slice), isFound)) : countObjects(slice)),
        0,
      ),
    synced,
    visibility: () => hashVisibility(context, filter),
  });
}

export function subscribeToHashes(
  context: Context,
  filter: Maybe<ResourceFilter>,
  snapshot: boolean,
): Feed<ResourceHash> {
  const { controllers } = context.service;
  let synced: boolean | undefined;
  return openFeed(context, snapshot, {
    *values() {
      for (const { loop } of watchersFor(controllers, filter)) yield* loop.hashes.values();
    },
    matches: resourceMatcher(filter, controllers.cluster.discovery.catalog),
    keyOf: ({ type, uid }) => `${versionedName(type)}/${uid}`,
    scopeOf: (hash) => hash,
    same: (a, b) => a.hash === b.hash,
    synced: () => (synced ??= runningAreSynced(controllers, watchersFor(controllers, filter), filter)),
    visibility: () => hashVisibility(context, filter),
    statusOf: ({ type }) => controllers.supervisor.states.get(hashWatcherId(type))?.loop.status,
    listen: (sink, signal) => {
      controllers.resourceHash.changes.on(sink.change, signal);
      const poke = (): void => {
        synced = undefined;
        sink.poke();
      };
      pokeOnStatus(controllers, poke, signal);
    },
  });
}
