import type { Controllers } from '../../controllers/manager/controllers.js';
import type { CachedPolicy, CachedRule } from '../../controllers/policy-cache/cached-policy.js';
import { isCandidate, type PolicyLookup } from '../../controllers/policy-cache/lookup.js';
import { POLICY_KINDS, POLICY_TYPES, type PolicyType } from '../../engine/policy/policy.js';
import { comparePositions, type Page, type PageArgs, paginateArray } from '../common/connection.js';
import type { Context } from '../common/context.js';
import { missing } from '../common/errors.js';
import {
  kindSearch,
  type Maybe,
  nameSearch,
  oneOf,
  type ResourceSearch,
  type ResourceTypeInput,
} from '../common/filter.js';
import { objectId, parseObjectId } from '../common/ids.js';
import type { Scope } from '../common/viewer.js';
import { type Extent, type Visibility, visibilityOf } from '../common/visibility.js';
import { type Feed, openFeed } from '../feed/feed.js';
import { isControllerSynced, pokeOnStatus } from '../manager/control-loops.js';

export { POLICY_TYPES };
export type { CachedPolicy, CachedRule };

export interface PolicyLookupInput {
  readonly policyType?: Maybe<PolicyType>;
  readonly resourceType: ResourceTypeInput;
  readonly subresource?: Maybe<string>;
  readonly namespace?: Maybe<string>;
}

export interface PolicyFilter {
  readonly kinds?: Maybe<readonly string[]>;
  readonly namespaces?: Maybe<readonly string[]>;
  readonly names?: Maybe<readonly string[]>;
  readonly search?: Maybe<ResourceSearch>;
  readonly candidatesFor?: Maybe<PolicyLookupInput>;
}

const FORMAT = { list: 'policies', shape: { kind: '', namespace: '', name: '' } };
const compare = comparePositions(FORMAT);

export const inPolicyOrder = (a: CachedPolicy, b: CachedPolicy): number => compare(positionOf(a), positionOf(b));

function positionOf({ definition: { policyKind, namespace, name } }: CachedPolicy): typeof FORMAT.shape {
  return { kind: policyKind.kind, namespace, name };
}

export function scopeOf({ definition }: CachedPolicy): Scope {
  return { type: definition.policyKind, namespace: definition.namespace };
}

export function policyId({ definition }: CachedPolicy): string {
  return objectId('policy', definition.policyKind.kind, definition.uid);
}

export async function ifVisible({ viewer }: Context, policy: CachedPolicy | undefined): Promise<CachedPolicy | null> {
  return policy && (await viewer.sees(scopeOf(policy))) ? policy : null;
}

export async function findPolicy(
  context: Context,
  kind: string,
  namespace: Maybe<string>,
  name: string,
): Promise<CachedPolicy | null> {
  const { policyCache } = context.service.controllers;
  return (
    (await ifVisible(context, policyCache.named(kind, namespace ?? '', name))) ??
    missing(policyCache.isSynced([kind]), 'policies')
  );
}

export async function findPolicyById(context: Context, id: string): Promise<CachedPolicy | null> {
  const { policyCache } = context.service.controllers;
  const parsed = parseObjectId('policy', id);
  if (!parsed) return null;
  return (
    (await ifVisible(context, policyCache.policies.get(parsed.uid))) ??
    missing(policyCache.isSynced([parsed.type]), 'policies')
  );
}

function lookupOf({ policyCache }: Controllers, input: PolicyLookupInput): PolicyLookup {
  return {
    resource: input.resourceType,
    version: input.resourceType.version ?? undefined,
    policyType: input.policyType ?? undefined,
    subresource: input.subresource ?? '',
    namespace: input.namespace ? policyCache.namespaces.factsOf(input.namespace) : undefined,
  };
}

function kindMatcher({ cluster }: Controllers, filter: Maybe<PolicyFilter>): (kind: string) => boolean {
  const [isNamed, isFound] = [oneOf(filter?.kinds), kindSearch(filter?.search, cluster.discovery.catalog)];
  return (kind) => isNamed(kind) && isFound(kind);
}

function nameMatcher(controllers: Controllers, filter: Maybe<PolicyFilter>): (policy: CachedPolicy) => boolean {
  const kind = kindMatcher(controllers, filter);
  const namespace = oneOf(filter?.namespaces);
  const name = oneOf(filter?.names);
  const isFound = nameSearch(filter?.search);
  return ({ definition }) =>
    kind(definition.policyKind.kind) && namespace(definition.namespace) && name(definition.name) && isFound(definition);
}

/** The kinds of policy that the cluster serves and that a filter takes in. */
export function policyExtents(controllers: Controllers, filter?: Maybe<PolicyFilter>): Extent[] {
  const isWanted = kindMatcher(controllers, filter);
  return POLICY_KINDS.flatMap((kind) => controllers.cluster.discovery.catalog?.find(kind) ?? [])
    .filter(({ kind }) => isWanted(kind))
    .map((type) => ({ type, namespaced: type.namespaced, namespaces: filter?.namespaces }));
}

export function policyVisibility({ service, viewer }: Context, filter?: Maybe<PolicyFilter>): Promise<Visibility> {
  return visibilityOf(viewer, policyExtents(service.controllers, filter));
}

function candidatesOf(controllers: Controllers, filter: Maybe<PolicyFilter>): Iterable<CachedPolicy> {
  const { policyCache } = controllers;
  return filter?.candidatesFor
    ? policyCache.candidates(lookupOf(controllers, filter.candidatesFor))
    : policyCache.policies.values();
}

function isSynced(controllers: Controllers, filter: Maybe<PolicyFilter>): boolean {
  const needsAll = !filter?.kinds || filter.candidatesFor;
  return needsAll
    ? isControllerSynced(controllers, 'POLICY_CACHE')
    : controllers.policyCache.isSynced(filter.kinds ?? undefined);
}

export async function listPolicies(
  context: Context,
  filter: Maybe<PolicyFilter>,
  args: PageArgs,
): Promise<Page<CachedPolicy>> {
  const { controllers } = context.service;
  const synced = isSynced(controllers, filter);
  const visible = await context.viewer.visible(
    [...candidatesOf(controllers, filter)].filter(nameMatcher(controllers, filter)),
    scopeOf,
  );
  const sorted = visible.toSorted(inPolicyOrder);
  const visibility = (): Promise<Visibility> => policyVisibility(context, filter);
  return paginateArray(args, sorted, { format: FORMAT, positionOf, synced, visibility });
}

export function subscribeToPolicies(
  context: Context,
  filter: Maybe<PolicyFilter>,
  snapshot: boolean,
): Feed<CachedPolicy> {
  const { controllers } = context.service;
  const { policyCache } = controllers;
  const named = nameMatcher(controllers, filter);
  const input = filter?.candidatesFor;
  return openFeed(context, snapshot, {
    values: () => candidatesOf(controllers, filter),
    matches: (policy) => named(policy) && (!input || isCandidate(policy, lookupOf(controllers, input))),
    keyOf: ({ definition }) => definition.uid,
    scopeOf,
    synced: () => isSynced(controllers, filter),
    visibility: () => policyVisibility(context, filter),
    statusOf: ({ definition }) => policyCache.statusOf(definition.policyKind),
    listen: (sink, signal) => {
      policyCache.policies.changes.on(sink.change, signal);
      pokeOnStatus(controllers, sink.poke, signal);
      policyCache.namespaces.changed.on((name) => {
        if (name === input?.namespace && input.policyType?.startsWith('VALIDATE')) sink.restart();
      }, signal);
    },
  });
}
