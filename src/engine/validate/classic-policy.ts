import { annotationsOf, labelsOf } from '../../kube/object.js';
import type { ResourceType } from '../../kube/resource-type.js';
import { asRecord, asStrings, asText, at, hasFields, type JsonRecord } from '../../runtime/json.js';
import { memoized } from '../../runtime/memoized.js';
import { CelError, Evaluator } from '../cel/evaluator.js';
import { judgeConditions } from '../cel/match.js';
import { covers } from '../classic/applicability.js';
import { conditionsHold, evaluateConditions } from '../classic/conditions.js';
import { withContext } from '../classic/context.js';
import { matchBlock, type MatchInput, matchRule } from '../classic/match.js';
import { readsOfRule, readsOfVariables } from '../classic/reads.js';
import { judgeImages } from '../classic/rule-matches.js';
import type { Scope } from '../classic/scope.js';
import { substituteString } from '../classic/variables.js';
import type { Environment } from '../environment.js';
import { dependsOn, type MatchRequest } from '../match/match-request.js';
import { UnsupportedError } from '../plan/plan.js';
import { AUTOGEN_ANNOTATION, expandRules, runnableRule } from '../policy/classic-autogen.js';
import { descriptionsOf, kindsOf, validates, verifiesImages } from '../policy/classic-rule.js';
import { settingsOf } from '../policy/settings.js';
import { textAt } from '../values/record.js';
import type { PolicyBundle } from './bundle.js';
import type { Candidate } from './candidate.js';
import { ignoresErrors, ruleEnforces } from './enforcement.js';
import { judgeCelRule } from './expressions.js';
import {
  cannotTell,
  type Decision,
  erred,
  isPolicyFault,
  isSo,
  isViolation,
  type RuleResult,
  undecided,
} from './outcome.js';
import { judgePodSecurity } from './pod-security.js';
import { judgeBody } from './rule-body.js';
import { namesOfExceptions } from './validating-policy.js';

/** A rule with what can be told of it before any object is seen. */
interface PreparedRule {
  readonly rule: JsonRecord;
  readonly name: string;
  readonly needsLabels: boolean;
  /** By operation and subresource, what its `match` says of all objects of a type alike. Undefined if that depends on the object. */
  readonly matchesType: WeakMap<ResourceType, Map<string, boolean | undefined>>;
}

const selectsOnLabels = (...blocks: unknown[]): boolean =>
  blocks.flatMap(descriptionsOf).some(({ namespaceSelector }) => namespaceSelector);

export const runnableRules = memoized((policy: JsonRecord): JsonRecord[] =>
  expandRules(settingsOf(policy.spec).rules, asText(annotationsOf(policy)[AUTOGEN_ANNOTATION])).map(runnableRule),
);

const rulesOf = memoized((policy: JsonRecord): PreparedRule[] =>
  runnableRules(policy)
    .filter((rule) => validates(rule) || verifiesImages(rule))
    .map((rule) => ({
      rule,
      name: textAt(rule, 'name'),
      needsLabels: selectsOnLabels(rule.match, rule.exclude),
      matchesType: new WeakMap(),
    })),
);

const FOR_ALL_OBJECTS = ['any', 'all', 'resources', 'kinds', 'operations'];

function looksAtObjects(part: unknown): boolean {
  if (Array.isArray(part)) return part.some(looksAtObjects);
  return Object.entries(asRecord(part)).some(([key, value]) => !FOR_ALL_OBJECTS.includes(key) || looksAtObjects(value));
}

/** Most rules name only kinds, and most of autogen's are for another kind, so the answer seldom needs the object. */
function matchType({ rule, matchesType }: PreparedRule, request: MatchRequest): boolean | undefined {
  const { type, operation, subresource } = request;
  const known = matchesType.get(type) ?? new Map<string, boolean | undefined>();
  const key = subresource ? `${operation} ${subresource}` : operation;
  if (known.has(key)) return known.get(key);
  const input = { ...request, namespaceLabels: {} };
  const named = matchBlock({ resources: { kinds: kindsOf(rule.match) } }, input);
  const namesAllKinds = descriptionsOf(rule.match).every(
    (each) => !hasFields(each) || asStrings(each.kinds).length > 0,
  );
  const isPlain = !looksAtObjects([rule.match, rule.exclude]);
  const answer = isPlain
    ? matchRule(rule, '', input).result === 'matched'
    : named.result === 'unmatched' && namesAllKinds
      ? false
      : undefined;
  matchesType.set(type, known.set(key, answer));
  return answer;
}

async function matchInput(candidate: Candidate, needsLabels: boolean): Promise<MatchInput> {
  const { matchRequest, namespace } = await candidate.placed(needsLabels);
  return { namespaceLabels: labelsOf(namespace ?? {}), ...matchRequest };
}

async function exceptionsFor(
  scope: Scope,
  { policy, exceptions }: PolicyBundle,
  rule: JsonRecord,
  candidate: Candidate,
): Promise<JsonRecord[]> {
  const covering: JsonRecord[] = [];
  for (const exception of exceptions) {
    if (!covers(exception, policy, rule)) continue;
    const { match, conditions } = asRecord(exception.spec);
    const input = await matchInput(candidate, selectsOnLabels(match));
    if (!isSo(scope.environment.budget.run(() => matchBlock(match, input)))) continue;
    candidate.requireKnown(() => readsOfVariables(conditions, rule.context));
    const holds = await conditionsHold(scope, conditions).catch((error: unknown) => {
      if (!isPolicyFault(error)) throw error;
      return false;
    });
    if (holds) covering.push(exception);
  }
  return covering;
}

/** Undefined if the rule has nothing to say of the object. */
async function decide(
  environment: Environment,
  bundle: PolicyBundle,
  prepared: PreparedRule,
  candidate: Candidate,
): Promise<Decision | undefined> {
  const { rule, needsLabels } = prepared;
  const { request } = candidate;
  const { budget } = environment;
  const matches = matchType(prepared, request);
  if (matches === false) return undefined;
  if (!matches) {
    const input = await matchInput(candidate, needsLabels);
    if (!isSo(budget.run(() => matchRule(rule, '', input)))) return undefined;
  }
  const scope = rule.context
    ? withContext(candidate.scopeIn(environment), rule.context)
    : candidate.scopeIn(environment);
  const validate = asRecord(rule.validate);
  if (!rule.validate && (request.operation === 'DELETE' || !isSo(budget.run(() => judgeImages(scope, rule, request)))))
    return undefined;
  if (rule.preconditions) {
    candidate.requireKnown(() => readsOfVariables(rule.preconditions, rule.context));
    try {
      const { holds, message } = await evaluateConditions(scope, rule.preconditions);
      if (!holds) return { outcome: 'SKIP', message: `preconditions not met${message && `; ${message}`}` };
    } catch (error) {
      return erred('failed to evaluate preconditions', error);
    }
  }
  const exceptions = bundle.exceptions.length > 0 ? await exceptionsFor(scope, bundle, rule, candidate) : [];
  if (validate.podSecurity) return budget.run(() => judgePodSecurity(rule, request, exceptions));
  if (exceptions.length > 0)
    return { outcome: 'SKIP', message: `rule is skipped due to policy exceptions${namesOfExceptions(exceptions)}` };
  if (!rule.validate) return cannotTell('it verifies images, which needs their registry');
  if (validate.manifests) return cannotTell("it verifies the manifest's signature");
  if (validate.cel) return judgeCelRule(environment, rule, candidate);
  candidate.requireKnown(() => readsOfRule(rule));
  return judgeBody(scope, rule, request);
}

/** An update is let through if the object failed before it too, unless the rule says otherwise. */
async function isExistingViolation(
  environment: Environment,
  bundle: PolicyBundle,
  prepared: PreparedRule,
  candidate: Candidate,
): Promise<boolean> {
  const { allowExistingViolations, failureAction, cel } = asRecord(prepared.rule.validate);
  const action = failureAction ?? at(bundle.policy, 'spec', 'validationFailureAction');
  if (
    candidate.request.operation !== 'UPDATE' ||
    allowExistingViolations === false ||
    cel ||
    !/^enforce$/i.test(String(action))
  )
    return false;
  const before = candidate.predecessor();
  if (!before) throw new UnsupportedError(`it fails, unless it did before: that ${dependsOn('oldObject')}`);
  return (await decide(environment, bundle, prepared, before))?.outcome === 'FAIL';
}

/** A rule's `reportProperties` can replace the message in a report. */
async function reportedMessage(
  environment: Environment,
  rule: JsonRecord,
  candidate: Candidate,
  decision: Decision,
): Promise<string> {
  const written =
    textAt(rule.reportProperties, 'message') ||
    textAt(rule.reportProperties, `${decision.outcome.toLowerCase()}Message`);
  if (!written || decision.outcome === 'UNKNOWN') return decision.message;
  return substituteString(withContext(candidate.scopeIn(environment), rule.context), written).catch(
    (error: unknown) => {
      if (!isPolicyFault(error)) throw error;
      return written;
    },
  );
}

/** A condition that fails to evaluate leaves the policy out, as one that is false does. */
async function webhookConditionsHold(
  environment: Environment,
  conditions: readonly JsonRecord[],
  candidate: Candidate,
): Promise<boolean> {
  const verdict = await judgeConditions(new Evaluator(environment, candidate.bindings), conditions, {
    matchRequest: candidate.request,
  });
  return !(verdict.result === 'unknown' && verdict.error instanceof CelError) && isSo(verdict);
}

/** The results of a `ClusterPolicy` or `Policy`, under the names that a report gives its rules. */
export async function validateClassic(
  environment: Environment,
  bundle: PolicyBundle,
  candidate: Candidate,
): Promise<RuleResult[]> {
  const spec = asRecord(bundle.policy.spec);
  const { stopsAtFirstRule, webhookConditions } = settingsOf(spec);
  const results: RuleResult[] = [];
  let openRule: string | undefined;
  for (const prepared of rulesOf(bundle.policy)) {
    if (matchType(prepared, candidate.request) === false) continue;
    const { rule, name } = prepared;
    let decision: Decision | undefined;
    let enforced = true;
    try {
      if (webhookConditions.length > 0 && !(await webhookConditionsHold(environment, webhookConditions, candidate)))
        break;
      decision = await decide(environment, bundle, prepared, candidate);
      if (!decision) continue;
      if (decision.outcome === 'FAIL' && (await isExistingViolation(environment, bundle, prepared, candidate)))
        decision = { outcome: 'SKIP', message: 'skipping the rule evaluation as pre-existing violations are allowed' };
      if (rule.reportProperties)
        decision = { ...decision, message: await reportedMessage(environment, rule, candidate, decision) };
    } catch (error) {
      decision = undecided(error);
    }
    try {
      enforced = await ruleEnforces(environment, spec, rule, candidate);
    } catch (error) {
      if (isViolation(decision) || !(error instanceof UnsupportedError)) decision = undecided(error);
    }
    if (openRule) decision = cannotTell(`with applyRules: One it runs only if the rule ${openRule} does not`);
    const { outcome, message, path } = decision;
    results.push({
      rule: name,
      outcome,
      message,
      path,
      enforced: enforced && !(outcome === 'ERROR' && ignoresErrors(spec)),
    });
    if (stopsAtFirstRule && (outcome === 'PASS' || outcome === 'FAIL')) break;
    if (stopsAtFirstRule && outcome === 'UNKNOWN') openRule ??= name;
  }
  return results;
}
