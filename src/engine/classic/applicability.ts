import { asRecords, asStrings, at, type JsonRecord } from '../../kube/json.js';
import { identityOf, labelsOf, qualifiedName } from '../../kube/object.js';
import { conditionsFail } from '../cel/match.js';
import { Evaluator } from '../cel/evaluator.js';
import { descriptionsOf } from '../classic-rule.js';
import type { Draft } from '../draft.js';
import { matchesWildcard } from '../limits.js';
import { describeObject, readNamespace } from '../lookup.js';

import { type Match, MATCHED, requestOf, type Trigger, unknownRequester, unmatched } from '../trigger.js';
import { textAt } from '../values/record.js';
import { conditionsHold } from './conditions.js';
import { withContext } from './context.js';
import { matchBlock, matchRule } from './match.js';
import { QueryError, type Scope, triggerScope } from './scope.js';

function covers(exception: JsonRecord, policy: JsonRecord, rule: JsonRecord): boolean {
  return (
    textAt(exception, 'apiVersion').startsWith('kyverno.io/') &&
    asRecords(at(exception, 'spec', 'exceptions')).some(
      ({ policyName, ruleNames }) =>
        policyName === qualifiedName(identityOf(policy)) &&
        asStrings(ruleNames).some((name) => matchesWildcard(name, textAt(rule, 'name'))),
    )
  );
}

/** Match, exclude, exceptions and preconditions. `scope` must hold the rule's context. */
export async function ruleApplies(
  scope: Scope,
  policy: JsonRecord,
  rule: JsonRecord,
  trigger: Trigger,
): Promise<Match> {
  const { reader, budget, home } = scope.environment;
  const exceptions = (await reader.exceptions()).filter((exception) => covers(exception, policy, rule));
  const blocks = [rule.match, rule.exclude, ...exceptions.map((exception) => at(exception, 'spec', 'match'))];
  const { namespace } = identityOf(trigger.object);
  const needsLabels =
    namespace !== '' && blocks.flatMap(descriptionsOf).some((resources) => resources.namespaceSelector);
  const input = {
    ...trigger,
    namespaceLabels: labelsOf((needsLabels && (await readNamespace(reader, namespace))) || {}),
  };

  const match = budget.run(() => matchRule(rule, home, input));
  if (match.result !== 'matched') return match;
  for (const exception of exceptions) {
    const excepted = budget.run(() => matchBlock(at(exception, 'spec', 'match'), input));
    if (excepted.result === 'unmatched') continue;
    const holds = await conditionsHold(scope, at(exception, 'spec', 'conditions')).catch((error: unknown) => {
      if (error instanceof QueryError) return false;
      throw error;
    });
    if (!holds) continue;
    if (excepted.result === 'unknown') return excepted;
    return unmatched(`PolicyException ${qualifiedName(identityOf(exception))} covers it`);
  }
  const celConditions = [at(policy, 'spec', 'webhookConfiguration', 'matchConditions'), rule.celPreconditions].flatMap(
    asRecords,
  );
  if (celConditions.length > 0) {
    const request = requestOf(trigger);
    const evaluator = new Evaluator(scope.environment, {
      request,
      object: request.object,
      oldObject: request.oldObject,
    });
    const failed = await conditionsFail(evaluator, celConditions);
    if (failed) return unmatched(failed);
  }
  return (await conditionsHold(scope, rule.preconditions)) ? MATCHED : unmatched('the preconditions do not hold');
}

/** The scope to run a rule in, or undefined, with a note, if it does not apply to the trigger. */
export async function enterRule(
  draft: Draft,
  policy: JsonRecord,
  rule: JsonRecord,
  trigger: Trigger,
): Promise<Scope | undefined> {
  const environment = { reader: draft.reader, home: draft.home, budget: draft.budget() };
  const name = textAt(rule, 'name');
  // An object that exists stands for both its creation and its last update.
  const isSimulated = !trigger.admissionRequest && trigger.operation === 'CREATE';
  const watchesUpdates = descriptionsOf(rule.match).some(({ operations }) => {
    const listed = asStrings(operations);
    return listed.includes('UPDATE') && !listed.includes('CREATE');
  });
  const identity = identityOf(trigger.object);
  const isFiltered = draft.reader.isFiltered(trigger.type.kind, identity.namespace, identity.name);
  const events = isSimulated && watchesUpdates ? [trigger, { ...trigger, operation: 'UPDATE' }] : [trigger];
  let reason = "Kyverno's resourceFilters leave it out";
  for (const event of isFiltered ? [] : events) {
    const scope = withContext(triggerScope(environment, event), rule.context);
    const match = await ruleApplies(scope, policy, rule, event);
    if (match.result === 'matched') return scope;
    if (match.result === 'unknown') throw unknownRequester(`rule ${name}`);
    ({ reason } = match);
  }
  draft.note(`Rule ${name} does not apply to ${describeObject(trigger.type, trigger.object)}: ${reason}.`);
  return undefined;
}

export function findRule(policy: JsonRecord, name: string): JsonRecord | undefined {
  return asRecords(at(policy, 'spec', 'rules')).find((rule) => rule.name === name);
}
