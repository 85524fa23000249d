import { isBuiltIn } from '../../engine/convergence/built-in-defaults.js';
import { type DefaultedManifest, withDefaults } from '../../engine/convergence/manifest-defaults.js';
import { Schema, schemaOf } from '../../engine/convergence/open-api.js';
import {
  type Admission,
  matchRequestOf,
  type Operation,
  type User,
  userOf,
  usualOperation,
} from '../../engine/match/admission.js';
import type { RuleMatch } from '../../engine/match/rule-match.js';
import { listed } from '../../engine/match/verdict.js';
import type { EngineReader } from '../../engine/reader.js';
import { identityOf } from '../../kube/object.js';
import { resourceName, type ResourceType, supports } from '../../kube/resource-type.js';
import { readerForCaller } from '../common/caller-reader.js';
import type { Context } from '../common/context.js';
import { codedError } from '../common/errors.js';
import type { Maybe } from '../common/filter.js';
import {
  badInput,
  type ObjectInput,
  quoted,
  readAsCaller,
  readManifest,
  readObject,
  type TypedObject,
} from '../common/object-input.js';
import type { Visibility } from '../common/visibility.js';
import { isControllerSynced } from '../manager/control-loops.js';
import { type MatchResult, resultOf } from './match-results.js';
import { Matcher } from './matcher.js';
import { type CachedPolicy, inPolicyOrder, policyVisibility, scopeOf } from './policies.js';

export interface MatchInput {
  readonly object?: Maybe<ObjectInput>;
  readonly manifest?: unknown;
  readonly namespace?: Maybe<string>;
  readonly operation?: Maybe<Operation>;
  readonly subresource?: Maybe<string>;
  readonly user?: Maybe<{ readonly [Part in keyof User]?: Maybe<User[Part]> }>;
}

export interface MatchedRule extends RuleMatch {
  readonly policy: CachedPolicy;
  readonly result: MatchResult;
}

export interface PolicyMatches {
  readonly type: ResourceType;
  readonly namespace: string;
  readonly name: string;
  readonly operation: Operation;
  readonly subresource: string;
  readonly synced: boolean;
  readonly visibility: Visibility;
  readonly rules: readonly MatchedRule[];
  readonly notes: readonly string[];
}

const HIDDEN_POLICIES = 'Policies that you may not list are hidden. They may apply too, and may refuse the request.';

async function admissionOf(context: Context, input: MatchInput, { type, object }: TypedObject): Promise<Admission> {
  const subresource = input.subresource ?? '';
  if (subresource && !type.subresources.includes(subresource)) {
    const known = type.subresources.length > 0 ? `Its subresources are ${listed(type.subresources)}.` : 'It has none.';
    throw badInput(`${resourceName(type)} has no subresource ${quoted(subresource)}. ${known}`);
  }
  const operation = input.operation ?? usualOperation(subresource);
  const identity = identityOf(object);
  const replacesLive = !input.object && operation === 'UPDATE' && identity.name !== '' && supports(type, 'get');
  return {
    type,
    object,
    oldObject: replacesLive ? await readAsCaller(context, type, identity) : undefined,
    operation,
    subresource,
    user: userOf(input.user ?? {}),
  };
}

function assumptionsOf(
  input: MatchInput,
  rules: readonly MatchedRule[],
  synced: boolean,
  excludesUsers = false,
): string[] {
  const { username, groups, roles, clusterRoles } = input.user ?? {};
  const applying = rules.filter(({ result }) => result !== 'DOES_NOT_APPLY');
  const notes = [
    !synced && 'The policy cache is not current, so the answer may rest on old policies.',
    applying.some(({ actions }) => actions.includes('MUTATE')) &&
      "One policy's mutations could change which rules of another match, and are not counted there.",
    excludesUsers &&
      applying.length > 0 &&
      !(username && groups && roles && clusterRoles) &&
      "Kyverno's ConfigMap excludes some users, groups or roles. The answer is for a user whom only what you gave can exclude.",
  ];
  return notes.filter((note) => note !== false);
}

/** Admission is given a manifest only after the API server has filled in its defaults. */
export async function defaultsOf(reader: EngineReader, { type, object }: TypedObject): Promise<DefaultedManifest> {
  const schema = isBuiltIn(type) ? Schema.UNKNOWN : await schemaOf(reader, type).catch(() => Schema.UNKNOWN);
  return withDefaults(type, object, schema);
}

const isOtherKind = ({ verdict }: MatchedRule): number =>
  Number(verdict.result === 'unmatched' && verdict.cause === 'KIND');

/** Null if the live object is missing or hidden. */
export async function matchPolicies(context: Context, input: MatchInput): Promise<PolicyMatches | null> {
  const { controllers } = context.service;
  const hasManifest = (input.manifest ?? undefined) !== undefined;
  if (hasManifest === Boolean(input.object)) throw badInput('Give either `object` or `manifest`.');
  const subject = input.object
    ? await readObject(context, input.object)
    : readManifest(context, input.manifest, input.namespace);
  if (!subject) return null;
  const { reader, caveats } = await readerForCaller(context);
  const defaulted = input.object ? undefined : await defaultsOf(reader, subject);
  const admission = { ...(await admissionOf(context, input, { ...subject, ...defaulted })), ...defaulted };

  const { policyCache } = controllers;
  const synced = isControllerSynced(controllers, 'POLICY_CACHE');
  if (!synced && (policyCache.status.current.state === 'LOADING' || policyCache.policies.size === 0))
    throw codedError('NOT_SYNCED', 'The cache of policies is not loaded, so it cannot tell which apply.');
  const policies = await context.viewer.visible([...policyCache.policies.values()], scopeOf);
  const [matchRequest, matcher] = [matchRequestOf(admission), new Matcher(context, reader)];
  const matched = await matcher.each(policies.toSorted(inPolicyOrder), async (policy) => {
    const matches = await matcher.match(policy.definition, matchRequest);
    return matches.map((match): MatchedRule => ({ ...match, policy, result: resultOf(match.verdict) }));
  });
  const rules = matched.flat();
  const { excludesUsers } = controllers.installation.storedConfig ?? {};
  const notes = [...assumptionsOf(input, rules, synced, excludesUsers), ...caveats];
  const { type, operation, subresource } = admission;
  const { namespace, name } = identityOf(subject.object);
  const visibility = await policyVisibility(context, { namespaces: ['', namespace] });
  if (visibility !== 'FULL') notes.unshift(HIDDEN_POLICIES);
  return {
    type,
    namespace,
    name,
    operation,
    subresource,
    synced,
    visibility,
    rules: rules.sort((a, b) => isOtherKind(a) - isOtherKind(b)),
    notes,
  };
}
