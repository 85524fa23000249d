import { identityOf, labelsOf } from '../../kube/object.js';
import { resourceName, type ResourceType } from '../../kube/resource-type.js';
import { asRecord, hasFields, isRecord, type JsonRecord } from '../../runtime/json.js';
import { judgePreconditions } from '../classic/applicability.js';
import { withContext } from '../classic/context.js';
import { matchRule } from '../classic/match.js';
import { imagesOf, Scope } from '../classic/scope.js';
import type { Environment } from '../environment.js';
import { inNamespace, inUnknownNamespace, type MatchRequest, type Placed } from '../match/match-request.js';
import type { RuleMatch } from '../match/rule-match.js';
import { attempt, inTurn, listed, type MatchVerdict, no, unknown, YES } from '../match/verdict.js';
import { UnsupportedError } from '../plan/plan.js';
import { descriptionsOf, kindsOf } from '../policy/classic-rule.js';
import type { PolicyDefinition } from '../policy/policy.js';
import { without } from '../values/record.js';
import { filterListsOf } from './cleanup-policy.js';
import { typesListedBy } from './listed-types.js';

/** A run is no request, so it has no user. */
const NOBODY = { userInfo: { username: '', groups: [] }, roles: [], clusterRoles: [] };

/** A cleanup policy passes over `operations`, and over a namespace selector when the object is a Namespace. */
function blockFor(block: unknown, type: ResourceType): JsonRecord {
  const ignored = ['operations', ...(resourceName(type) === 'namespaces' ? ['namespaceSelector'] : [])];
  const trim = (filter: JsonRecord): JsonRecord => {
    const resources = without(asRecord(filter.resources), ...ignored);
    return { ...filter, resources: hasFields(filter.resources) ? { kinds: [], ...resources } : resources };
  };
  const { any, all } = filterListsOf(block);
  return { any: any.map(trim), all: all.map(trim) };
}

function matchSelection(
  { spec, namespace: policyNamespace }: PolicyDefinition,
  { matchRequest, namespace }: Placed,
): MatchVerdict {
  const rule = { match: blockFor(spec.match, matchRequest.type), exclude: blockFor(spec.exclude, matchRequest.type) };
  const unknowns = matchRequest.unknowns?.filter((part) => part === 'namespace');
  const input = { ...matchRequest, requester: NOBODY, unknowns, namespaceLabels: labelsOf(namespace ?? {}) };
  const verdict = matchRule(rule, policyNamespace, input);
  const excludesAll = isRecord(spec.exclude) && Object.values(filterListsOf(spec.exclude)).flat().length === 0;
  return excludesAll && verdict.result !== 'unmatched'
    ? no('EXCLUDED', 'its exclude block is empty, which to Kyverno excludes everything')
    : verdict;
}

/** What `match` and `exclude` say, as far as that takes no read. */
export const preselect = (policy: PolicyDefinition, matchRequest: MatchRequest): MatchVerdict =>
  matchSelection(policy, inUnknownNamespace(matchRequest));

/** Kyverno loads a context entry once for a whole run, with whichever object first needs it. */
function scopeOf(environment: Environment, spec: JsonRecord, matchRequest: MatchRequest): Scope {
  const own = {
    target: matchRequest.object,
    request: { namespace: identityOf(matchRequest.object).namespace },
    images: imagesOf(matchRequest.object, environment.reader.config().defaultRegistry),
  };
  const shared = Object.keys(own).reduce(
    (scope, name) =>
      scope.withDeferred(name, () =>
        Promise.reject(
          new UnsupportedError(`a context entry reads ${name}, and Kyverno keeps the first object's value for all`),
        ),
      ),
    new Scope(environment, {}),
  );
  return withContext(shared, spec.context).with(own);
}

/** Unlike a rule's preconditions, `all` comes first, and an empty `any` holds. */
function judgeConditions(
  environment: Environment,
  spec: JsonRecord,
  matchRequest: MatchRequest,
): Promise<MatchVerdict> {
  const lists = filterListsOf(spec.conditions);
  const scope = scopeOf(environment, spec, matchRequest);
  const given = (['all', 'any'] as const).filter((key) => lists[key].length > 0);
  return inTurn(given.map((key) => () => judgePreconditions(scope, spec, matchRequest, { [key]: lists[key] })));
}

/** A cleanup policy applies if its next run would delete the object as it is now. No exception covers one. */
export async function matchCleanupPolicy(
  environment: Environment,
  policy: PolicyDefinition,
  matchRequest: MatchRequest,
): Promise<RuleMatch> {
  const { reader, budget } = environment;
  const { spec } = policy;
  const judge = async (): Promise<MatchVerdict> => {
    const kinds = kindsOf(filterListsOf(spec.match));
    if (kinds.length === 0) return no('KIND', 'it names no kinds');
    const rough = budget.run(() => preselect(policy, matchRequest));
    if (rough.result === 'unmatched') return rough;
    const { types, ambiguous } = typesListedBy(policy, reader.catalog);
    const isAsked = (type: ResourceType): boolean => resourceName(type) === resourceName(matchRequest.type);
    if (!types.some(isAsked))
      return no('KIND', `Kyverno lists no ${resourceName(matchRequest.type)} for ${listed(kinds)}`);
    const needsLabels = [spec.match, spec.exclude].flatMap(descriptionsOf).some((part) => part.namespaceSelector);
    const placed = needsLabels ? await inNamespace(reader, matchRequest) : undefined;
    return inTurn([
      () => (placed ? budget.run(() => matchSelection(policy, placed)) : rough),
      () =>
        ambiguous.some(isAsked) ? unknown('KIND', 'several API groups have this kind, and Kyverno lists one') : YES,
      () => attempt('CONDITION', () => judgeConditions(environment, spec, matchRequest)),
    ]);
  };
  return {
    rule: undefined,
    autogenerated: false,
    verdict: await attempt('INVALID_POLICY', judge),
    actions: ['DELETE'],
  };
}
