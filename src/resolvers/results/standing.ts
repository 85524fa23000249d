import type { Controllers } from '../../controllers/manager/controllers.js';
import type { LoopState } from '../../controllers/manager/supervisor.js';
import type { ResultWatcher } from '../../controllers/results/watcher.js';
import { type PolicyName, policyNameOf } from '../../engine/validate/bundle.js';
import type { Problem } from '../../kube/problem.js';
import type { Context } from '../common/context.js';
import { asksForTypes, type Maybe, oneOf, typeMatcher } from '../common/filter.js';
import { type Visibility, visibilityOf } from '../common/visibility.js';
import { policyMatcher, type ResultFilter } from './filter.js';

/** How far an answer about results can be relied on. */
export interface Standing {
  readonly synced: boolean;
  readonly problems: readonly Problem[];
}

export const TURNED_OFF: Problem = { code: 'DISABLED', message: 'kygraph runs with --no-results.' };

/** Those that can hold a result for the filter. */
export function watchersFor(
  { results, cluster }: Controllers,
  filter: Maybe<ResultFilter>,
): LoopState<ResultWatcher>[] {
  const [isType, isNamespace] = [typeMatcher(filter, cluster.discovery.catalog), oneOf(filter?.namespaces)];
  const isWanted = (watcher: ResultWatcher): boolean =>
    isType(watcher.type) && (watcher.type.namespaced ? (filter?.namespaces?.some(Boolean) ?? true) : isNamespace(''));
  return results?.watchers.filter(({ loop }) => isWanted(loop)) ?? [];
}

export function standingOf(controllers: Controllers, filter: Maybe<ResultFilter>): Standing {
  const { results } = controllers;
  if (!results) return { synced: false, problems: [TURNED_OFF] };
  const namespaces = filter?.namespaces ?? undefined;
  const isPolicy = policyMatcher(filter);
  const isAsked = (policy: PolicyName): boolean =>
    isPolicy(policy) && (!policy.namespace || (namespaces?.includes(policy.namespace) ?? true));
  const { state, problem } = results.status.current;
  let synced = state === 'SYNCED';
  const problems = problem ? [problem] : [];
  for (const { loop, cache, stop } of watchersFor(controllers, filter)) {
    const policies = loop.bundles.map(({ policy }) => policyNameOf(policy)).filter(isAsked);
    if (!stop && loop.isCurrent(namespaces)) continue;
    if (cache.state !== 'SYNCED' && policies.length === 0) continue;
    if (stop) problems.push({ code: 'DISABLED', message: `${loop.id} is stopped.` });
    else if (cache.problem) problems.push(cache.problem);
    // A type that is never read counts against a list only if the list asks for it. One tenant's wish for it never does.
    const isTenantsWish =
      cache.problem?.code === 'SERVICE_FORBIDDEN' && !namespaces && policies.every(({ namespace }) => namespace);
    const isNeverRead = !stop && (cache.state === 'IDLE' || isTenantsWish);
    synced &&= isNeverRead && !asksForTypes(filter);
  }
  return { synced, problems };
}

export function resultVisibility({ service, viewer }: Context, filter: Maybe<ResultFilter>): Promise<Visibility> {
  const extents = watchersFor(service.controllers, filter).map(({ loop: { type, store } }) => ({
    type,
    namespaced: type.namespaced,
    namespaces: filter?.namespaces,
    occupied: () => store.index.namespaces(),
  }));
  return visibilityOf(viewer, extents);
}
