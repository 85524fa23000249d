import { identityOf, labelsOf, qualifiedName } from '../../kube/object.js';
import { asArray, asRecord, asRecords, asStrings, at, hasFields, type JsonRecord } from '../../runtime/json.js';
import { Evaluator } from '../cel/evaluator.js';
import { judgeConditions } from '../cel/match.js';
import { matchesWildcard } from '../limits.js';
import { describeObject } from '../lookup.js';
import { dependsOn, inNamespace, type MatchRequest, unknownIn } from '../match/match-request.js';
import {
  attempt,
  hasFailed,
  inTurn,
  type MatchVerdict,
  no,
  orThrow,
  some,
  type Step,
  unknown,
  YES,
} from '../match/verdict.js';
import type { PlanBuilder } from '../plan/plan-builder.js';
import { descriptionsOf } from '../policy/classic-rule.js';
import { settingsOf } from '../policy/settings.js';
import { requestOf, type Trigger, unknownRequester } from '../trigger.js';
import { textAt, without } from '../values/record.js';
import { textOf } from '../values/text.js';
import { conditionsHold } from './conditions.js';
import { withContext } from './context.js';
import { matchBlock, type MatchInput, matchRule } from './match.js';
import { readsOfVariables } from './reads.js';
import { QueryError, type Scope, triggerScope } from './scope.js';

export function covers(exception: JsonRecord, policy: JsonRecord, rule: JsonRecord): boolean {
  return (
    textAt(exception, 'apiVersion').startsWith('kyverno.io/') &&
    asRecords(at(exception, 'spec', 'exceptions')).some(
      ({ policyName, ruleNames }) =>
        policyName === qualifiedName(identityOf(policy)) &&
        asStrings(ruleNames).some((name) => matchesWildcard(name, textAt(rule, 'name'))),
    )
  );
}

/** The Namespace is read only if one of the blocks selects on its labels. */
async function inputFor(
  { environment }: Scope,
  matchRequest: MatchRequest,
  blocks: readonly unknown[],
): Promise<MatchInput> {
  const needsLabels = blocks.flatMap(descriptionsOf).some((resources) => resources.namespaceSelector);
  if (!needsLabels) return { namespaceLabels: {}, ...matchRequest };
  const placed = await inNamespace(environment.reader, matchRequest);
  return { ...placed.matchRequest, namespaceLabels: labelsOf(placed.namespace ?? {}) };
}

/** `conditionsHold` in three values, one condition at a time so that the reason can name it. */
export function judgePreconditions(
  scope: Scope,
  rule: JsonRecord,
  matchRequest: MatchRequest,
  conditions: unknown,
): Promise<MatchVerdict> {
  const judge = async (condition: JsonRecord): Promise<MatchVerdict> => {
    const [key, value] = [textOf(condition.key ?? ''), textOf(condition.value ?? '')];
    const label = `the condition "${`${key} ${textAt(condition, 'operator')} ${value || "''"}`.trim().slice(0, 300)}"`;
    const written = [condition.key, condition.value];
    const part = unknownIn(matchRequest, () => readsOfVariables(written, rule.context), [written, rule.context]);
    if (part) return unknown('CONDITION', `${label} ${dependsOn(part)}`);
    return attempt('CONDITION', async () =>
      (await conditionsHold(scope, [condition])) ? YES : no('CONDITION', `${label} does not hold`),
    );
  };
  const anyHolds = async (): Promise<MatchVerdict> => {
    if (!Array.isArray(at(conditions, 'any'))) return YES;
    const verdicts: MatchVerdict[] = [];
    for (const condition of asRecords(at(conditions, 'any'))) {
      const verdict = await judge(condition);
      verdicts.push(verdict);
      if (verdict.result === 'matched' || hasFailed(verdict)) break;
    }
    return some(verdicts) ?? no('CONDITION', 'its list of `any` conditions is empty');
  };
  const all = asRecords(at(conditions, 'all') ?? conditions);
  return inTurn([anyHolds, ...all.map((condition) => () => judge(condition))]);
}

/** It matches if the exception leaves the rule in force. */
async function judgeException(
  scope: Scope,
  rule: JsonRecord,
  matchRequest: MatchRequest,
  exception: JsonRecord,
): Promise<MatchVerdict> {
  // Such an exception lifts single controls, and the rule checks the rest.
  if (hasFields(at(rule, 'validate', 'podSecurity')) && asArray(at(exception, 'spec', 'podSecurity')).length > 0)
    return YES;
  const block = at(exception, 'spec', 'match');
  const input = await inputFor(scope, matchRequest, [block]);
  const covered = await inTurn([
    () => scope.environment.budget.run(() => matchBlock(block, input)),
    async () => {
      const verdict = await judgePreconditions(scope, rule, matchRequest, at(exception, 'spec', 'conditions'));
      const isBroken = verdict.result === 'unknown' && verdict.error instanceof QueryError;
      return isBroken ? no('CONDITION', verdict.reason) : verdict;
    },
  ]);
  const name = `PolicyException ${qualifiedName(identityOf(exception))}`;
  if (covered.result === 'matched') return no('EXCEPTION', `${name} covers it`);
  if (covered.result === 'unmatched') return YES;
  return { ...covered, cause: 'EXCEPTION', reason: `${name} may cover it: ${covered.reason}` };
}

/** Match, exclude, exceptions and preconditions. `scope` must hold the rule's context. */
export function judgeRule(
  scope: Scope,
  policy: JsonRecord,
  rule: JsonRecord,
  matchRequest: MatchRequest,
): Promise<MatchVerdict> {
  const { reader, budget, policyNamespace } = scope.environment;
  const selected: Step = async () => {
    const input = await inputFor(scope, matchRequest, [rule.match, rule.exclude]);
    return budget.run(() => matchRule(rule, policyNamespace, input));
  };
  const notExcepted: Step = async () => {
    const exceptions = (await reader.exceptions()).filter((exception) => covers(exception, policy, rule));
    return inTurn(exceptions.map((exception) => () => judgeException(scope, rule, matchRequest, exception)));
  };
  const celConditionsHold: Step = () => {
    const conditions = [settingsOf(policy.spec).webhookConditions, rule.celPreconditions].flatMap(asRecords);
    if (conditions.length === 0) return YES;
    const request = requestOf(matchRequest);
    const bindings = { request, object: request.object, oldObject: request.oldObject };
    return judgeConditions(new Evaluator(scope.environment, bindings), conditions, { matchRequest });
  };
  return inTurn([
    () => attempt('INVALID_POLICY', selected),
    () => attempt('EXCEPTION', notExcepted),
    () => attempt('CONDITION', celConditionsHold),
    () => judgePreconditions(scope, rule, matchRequest, rule.preconditions),
  ]);
}

/** As `judgeRule`, but it throws what keeps an evaluation from being made. */
export async function ruleApplies(
  scope: Scope,
  policy: JsonRecord,
  rule: JsonRecord,
  trigger: Trigger,
): Promise<MatchVerdict> {
  return orThrow(await judgeRule(scope, policy, rule, trigger));
}

function forAnyUser(rule: JsonRecord): JsonRecord {
  const open = (filter: JsonRecord): JsonRecord => without(filter, 'roles', 'clusterRoles', 'subjects');
  const [any, all] = ['any', 'all'].map((key) => asRecords(at(rule, 'match', key)).map(open));
  const selecting = (filters: JsonRecord[] = []): JsonRecord[] => filters.filter(hasFields);
  return { ...rule, match: { ...open(asRecord(rule.match)), any: selecting(any), all: selecting(all) } };
}

/** The scope to run a rule in, or undefined, with a note, if it does not apply to the trigger. */
export async function enterRule(
  builder: PlanBuilder,
  policy: JsonRecord,
  rule: JsonRecord,
  trigger: Trigger,
): Promise<Scope | undefined> {
  const environment = { reader: builder.reader, policyNamespace: builder.policyNamespace, budget: builder.budget() };
  const name = textAt(rule, 'name');
  // An object that exists stands for both its creation and its last update.
  const isSimulated = !trigger.admissionRequest && trigger.operation === 'CREATE';
  const watchesUpdates = descriptionsOf(rule.match).some(({ operations }) => {
    const listed = asStrings(operations);
    return listed.includes('UPDATE') && !listed.includes('CREATE');
  });
  const identity = identityOf(trigger.object);
  const isFiltered = builder.reader
    .config()
    .isFiltered(trigger.type, identity.namespace, identity.name, trigger.subresource);
  const events = isSimulated && watchesUpdates ? [trigger, { ...trigger, operation: 'UPDATE' }] : [trigger];
  let reason = "Kyverno's resourceFilters leave it out";
  for (const event of isFiltered ? [] : events) {
    const scope = withContext(triggerScope(environment, event), rule.context);
    const match = await ruleApplies(scope, policy, trigger.isFromOutput ? forAnyUser(rule) : rule, event);
    if (match.result === 'matched') return scope;
    if (match.result === 'unknown') throw unknownRequester(`rule ${name}`);
    ({ reason } = match);
  }
  builder.note(`Rule ${name} does not apply to ${describeObject(trigger.type, trigger.object)}: ${reason}.`);
  return undefined;
}

export function findRule(policy: JsonRecord, name: string): JsonRecord | undefined {
  return settingsOf(policy.spec).rules.find((rule) => rule.name === name);
}
