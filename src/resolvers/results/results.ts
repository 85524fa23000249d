import type { LoopState } from '../../controllers/manager/supervisor.js';
import {
  type Counts,
  isSameResult,
  type JudgedResource,
  noCounts,
  type PolicyCounts,
  type Result,
} from '../../controllers/results/result-store.js';
import { ResultWatcher, resultWatcherId } from '../../controllers/results/watcher.js';
import type { PolicyName } from '../../engine/validate/bundle.js';
import { isViolation, OUTCOMES } from '../../engine/validate/outcome.js';
import { termMatcher } from '../../formats/search-terms.js';
import { compareText } from '../../kube/cache/sorted-set.js';
import type { Problem } from '../../kube/problem.js';
import { versionedName } from '../../kube/resource-type.js';
import { comparePositions, type Page, type PageArgs, paginate } from '../common/connection.js';
import type { Context } from '../common/context.js';
import { checkTerms, type Maybe, nameSearch, oneOf, resourceMatcher, where } from '../common/filter.js';
import { type IndexSlice, namespacesToSearch, objectsAfter, sortedUnique } from '../common/indexed-objects.js';
import type { Visibility } from '../common/visibility.js';
import { type Feed, openFeed } from '../feed/feed.js';
import { pageOfLoops, pokeOnStatus } from '../manager/control-loops.js';
import {
  decisionMatcher,
  policyMatcher,
  positionOfResult,
  RESULT_FORMAT,
  type ResultFilter,
  type ResultPosition,
} from './filter.js';
import { resultVisibility, type Standing, standingOf, watchersFor } from './standing.js';

export type { Result };
export type ResultWatcherState = LoopState<ResultWatcher>;

export interface ResultPage extends Page<Result> {
  readonly problems: readonly Problem[];
}

export interface ResultSummary extends Standing {
  readonly counts: Counts;
  readonly policies: readonly PolicyCounts[];
  readonly namespaces: readonly { readonly namespace: string; readonly counts: Counts }[];
  readonly visibility: () => Promise<Visibility>;
}

export const isResultWatcher = (state: LoopState): state is ResultWatcherState => state.loop instanceof ResultWatcher;

export function listResultWatchers(context: Context, args: PageArgs): Promise<Page<ResultWatcherState>> {
  return pageOfLoops(context, 'RESULT', context.service.controllers.results?.watchers ?? [], args);
}

/** The part of one watcher's results that a caller may see, and asks about. */
interface Slice extends IndexSlice<JudgedResource> {
  readonly watcher: ResultWatcher;
}

function slicesFor({ service, viewer }: Context, filter: Maybe<ResultFilter>): Promise<Slice[]> {
  const namespaces = filter?.namespaces && sortedUnique(filter.namespaces);
  const names = filter?.names ? sortedUnique(filter.names) : undefined;
  const isFound = termMatcher(checkTerms(filter?.search?.namespaces));
  return Promise.all(
    watchersFor(service.controllers, filter).map(async ({ loop: watcher }) => {
      const { index } = watcher.store;
      const present = namespacesToSearch(index, namespaces, names).filter(isFound);
      return { watcher, index, names, namespaces: await viewer.namespacesSeen(watcher.type, present) };
    }),
  );
}

/** Calls `add` with the counts of each policy in each namespace. Only a filter on names has to walk the resources. */
function countResults(
  slices: readonly Slice[],
  filter: Maybe<ResultFilter>,
  add: (namespace: string, policy: PolicyName, outcome: number, count: number) => void,
): void {
  const [isPolicy, isOutcome, isWanted] = [policyMatcher(filter), oneOf(filter?.outcomes), decisionMatcher(filter)];
  for (const slice of slices) {
    if (slice.names ?? filter?.search?.names) {
      for (const { namespace, results } of where(objectsAfter(slice), nameSearch(filter?.search)))
        for (const { policy, outcome } of results.filter(isWanted))
          add(namespace, policy, OUTCOMES.indexOf(outcome), 1);
      continue;
    }
    for (const namespace of slice.namespaces) {
      for (const { policy, counts } of slice.watcher.store.countsIn(namespace)) {
        if (!isPolicy(policy)) continue;
        for (const [place, outcome] of OUTCOMES.entries())
          if (counts[place] && isOutcome(outcome)) add(namespace, policy, place, counts[place]);
      }
    }
  }
}

/** In order of type, namespace, name, policy and rule. */
export async function listResults(context: Context, filter: Maybe<ResultFilter>, args: PageArgs): Promise<ResultPage> {
  const slices = await slicesFor(context, filter);
  const { synced, problems } = standingOf(context.service.controllers, filter);
  const [isWanted, isFound, compare] = [
    decisionMatcher(filter),
    nameSearch(filter?.search),
    comparePositions(RESULT_FORMAT),
  ];
  const count = (among: readonly Slice[], asked = filter): number => {
    let total = 0;
    countResults(among, asked, (_namespace, _policy, _outcome, more) => (total += more));
    return total;
  };
  const { outcomes, policyNames, policyKinds } = filter ?? {};
  function* resourcesAfter(slice: Slice, start: ResultPosition | undefined): Iterable<JudgedResource> {
    const first = start && slice.watcher.store.get(start.uid);
    // A cursor can be made up, so its resource must be one that the caller asked for and may see.
    if (
      first &&
      slice.namespaces.includes(first.namespace) &&
      (slice.names?.includes(first.name) ?? true) &&
      first.name === start.name &&
      first.namespace === start.namespace
    )
      yield first;
    for (const namespace of slice.namespaces) {
      if (start && namespace < start.namespace) continue;
      const part = { ...slice, namespaces: [namespace] };
      if (count([{ ...part, names: undefined }], { outcomes, policyNames, policyKinds }) > 0)
        yield* objectsAfter(part, start);
    }
  }
  const page = paginate(args, {
    format: RESULT_FORMAT,
    positionOf: positionOfResult,
    *after(start) {
      for (const slice of slices) {
        if (start && slice.watcher.name < start.type) continue;
        for (const resource of where(
          resourcesAfter(slice, slice.watcher.name === start?.type ? start : undefined),
          isFound,
        )) {
          for (const decided of resource.results) {
            if (!isWanted(decided)) continue;
            const result = { resource, decided };
            if (resource.uid !== start?.uid || compare(positionOfResult(result), start) > 0) yield result;
          }
        }
      }
    },
    count: () => count(slices),
    synced,
    visibility: () => resultVisibility(context, filter),
  });
  return { ...page, problems };
}

/** Those with most failures come first. */
export async function summariseResults(context: Context, filter: Maybe<ResultFilter>): Promise<ResultSummary> {
  const counts = noCounts();
  const policies = new Map<string, { policy: PolicyName; counts: number[] }>();
  const namespaces = new Map<string, { namespace: string; counts: number[] }>();
  countResults(await slicesFor(context, filter), filter, (namespace, policy, place, count) => {
    if (!policies.has(policy.key)) policies.set(policy.key, { policy, counts: noCounts() });
    if (!namespaces.has(namespace)) namespaces.set(namespace, { namespace, counts: noCounts() });
    for (const own of [counts, policies.get(policy.key)?.counts, namespaces.get(namespace)?.counts])
      if (own) own[place] = (own[place] ?? 0) + count;
  });
  const violations = (own: Counts): number =>
    OUTCOMES.reduce((sum, outcome, place) => sum + (isViolation({ outcome }) ? (own[place] ?? 0) : 0), 0);
  const worstFirst = <T extends { readonly counts: Counts }>(byKey: ReadonlyMap<string, T>): T[] =>
    [...byKey]
      .sort(([aKey, a], [bKey, b]) => violations(b.counts) - violations(a.counts) || compareText(aKey, bKey))
      .map(([, value]) => value);
  return {
    ...standingOf(context.service.controllers, filter),
    counts,
    policies: worstFirst(policies),
    namespaces: worstFirst(namespaces),
    visibility: () => resultVisibility(context, filter),
  };
}

export function subscribeToResults(context: Context, filter: Maybe<ResultFilter>, snapshot: boolean): Feed<Result> {
  const { controllers } = context.service;
  const [isResource, isWanted] = [
    resourceMatcher(filter, controllers.cluster.discovery.catalog),
    decisionMatcher(filter),
  ];
  function* resultsOf(resources: readonly JudgedResource[]): Iterable<Result> {
    for (const resource of resources)
      for (const decided of resource.results) if (isWanted(decided)) yield { resource, decided };
  }
  let synced: boolean | undefined;
  return openFeed(context, snapshot, {
    // There are many results to a resource, so each is made only when it is sent.
    snapshot: () =>
      resultsOf(watchersFor(controllers, filter).flatMap(({ loop }) => [...where(loop.store.values(), isResource)])),
    matches: ({ resource, decided }) => isWanted(decided) && isResource(resource),
    keyOf: ({ resource, decided }) =>
      `${versionedName(resource.type)} ${resource.uid} ${decided.policy.key} ${decided.rule}`,
    scopeOf: ({ resource }) => resource,
    same: (a, b) => isSameResult(a.decided, b.decided),
    synced: () => (synced ??= standingOf(controllers, filter).synced),
    visibility: () => resultVisibility(context, filter),
    statusOf: ({ resource }) => controllers.supervisor.states.get(resultWatcherId(resource.type))?.loop.status,
    listen: (sink, signal) => {
      const poke = (): void => {
        synced = undefined;
        sink.poke();
      };
      controllers.results?.changes.on(sink.change, signal);
      controllers.results?.progressed.on(poke, signal);
      pokeOnStatus(controllers, poke, signal);
    },
  });
}
