import { termMatcher } from '../../formats/search-terms.js';
import { timeOf } from '../../formats/time-text.js';
import { qualifiedName } from '../../kube/object.js';
import type { Context } from '../common/context.js';
import { checkTerms, type Maybe, oneOf } from '../common/filter.js';
import type { UpdateRequestFilter } from './filter.js';

const MAX_ITEMS_NAMED = 20;

/** A term that is a policy's whole name means that policy alone, so that `quota` does not also select `quota-v2`. */
export function policySearchMatcher(
  { service: { controllers } }: Context,
  terms: Maybe<readonly string[]>,
): (policyKey: string) => boolean {
  if (!terms) return () => true;
  checkTerms(terms);
  const known = new Set([
    ...[...controllers.policyCache.policies.values()].map(({ definition }) => qualifiedName(definition)),
    ...controllers.updateRequest.backlog.groups(() => true).map(({ oldest }) => oldest.policyKey),
  ]);
  return termMatcher(terms.map((term) => (known.has(term.trim().toLowerCase()) ? `"${term.trim()}"` : term)));
}

/** Turns a search into the policies that it finds now, so that a bulk run can name them and take in no other. */
export function pinPolicies(context: Context, { policySearch, ...filter }: UpdateRequestFilter): UpdateRequestFilter {
  if (!policySearch) return filter;
  const groups = context.service.controllers.updateRequest.backlog.groups(({ deletedAt }) => deletedAt === undefined);
  const present = [...new Set(groups.map(({ oldest }) => oldest.policyKey))].sort();
  const policyKeys = present.filter(policySearchMatcher(context, policySearch)).filter(oneOf(filter.policyKeys));
  return { ...filter, policyKeys };
}

/** The conditions of a pinned filter, in words. A request must meet all, so with none every request is selected. */
export function describeFilter({ service }: Context, filter: UpdateRequestFilter): string[] {
  const { updateRequest } = service.controllers;
  const causes = new Map(
    (filter.causeKeys ? updateRequest.backlog.groups(() => true) : []).map(({ oldest }) => {
      const { key, title } = updateRequest.causeOf(oldest);
      return [key, title];
    }),
  );
  const words = (value: string): string => value.toLowerCase().replaceAll('_', ' ');
  const among = (field: string, values: Maybe<readonly string[]>, show: (value: string) => string): Maybe<string> => {
    if (!values) return undefined;
    if (values.length === 0) return `no ${field} is selected`;
    const more = values.length > MAX_ITEMS_NAMED ? ` or ${values.length - MAX_ITEMS_NAMED} more` : '';
    return `${field} is ${values.slice(0, MAX_ITEMS_NAMED).map(show).join(' or ')}${more}`;
  };
  const created = (side: string, at: Maybe<number>): Maybe<string> =>
    typeof at === 'number' ? `created ${side} ${timeOf(at)}` : undefined;
  return [
    among('policy', filter.policyKeys, (key) => JSON.stringify(key)),
    among('cause', filter.causeKeys, (key) => JSON.stringify(causes.get(key) ?? key)),
    among('cause', filter.causeTypes, words),
    among('state', filter.states, words),
    among('type', filter.types, words),
    (filter.minRetryCount ?? 0) > 0 ? `retries are ${filter.minRetryCount ?? 0} or more` : undefined,
    created('after', filter.createdAfter),
    created('before', filter.createdBefore),
  ].flatMap((condition) => condition ?? []);
}
