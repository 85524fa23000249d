import { identityOf, qualifiedName } from '../../kube/object.js';
import { resourceName, type ResourceType } from '../../kube/resource-type.js';
import type { JsonRecord } from '../../runtime/json.js';
import { memoized } from '../../runtime/memoized.js';
import { LimitError } from '../limits.js';
import { backgroundRuleApplies } from '../match/background-rule.js';
import { matchPolicy } from '../match/match-policy.js';
import type { MatchRequest } from '../match/match-request.js';
import { planRequest } from '../plan/plan-request.js';
import { PolicyError, UnsupportedError } from '../plan/plan.js';
import { readRequest } from '../plan/request.js';
import { ruleOutputs } from '../plan/rule-outputs.js';
import { type BackgroundRule, backgroundRulesOf } from '../policy/background-rule.js';
import { type PolicyDefinition, policyKindNamed } from '../policy/policy.js';
import { readPolicy } from '../policy/read-policy.js';
import type { EngineReader } from '../reader.js';
import { referenceTo, requestOf } from '../trigger.js';
import { familyOf } from '../validate/bundle.js';
import { textAt, without } from '../values/record.js';

/* What a policy does besides deciding a request: what it generates, which other objects it mutates, and what it deletes. */

export const definitionOf = memoized((policy: JsonRecord): PolicyDefinition | undefined => {
  const kind = policyKindNamed(textAt(policy, 'kind'));
  return kind && readPolicy(kind, without(policy, 'status'));
});

export function backgroundRulesIn(policy: JsonRecord): readonly BackgroundRule[] {
  const definition = definitionOf(policy);
  return definition ? backgroundRulesOf(definition) : [];
}

export const deletesObjects = (policy: JsonRecord): boolean => ['Cleanup', 'Deleting'].includes(familyOf(policy) ?? '');
export const hasEffects = (policy: JsonRecord): boolean =>
  deletesObjects(policy) || backgroundRulesIn(policy).length > 0;

async function mutatedTargets(
  reader: EngineReader,
  policy: JsonRecord,
  rule: BackgroundRule,
  trigger: MatchRequest,
): Promise<JsonRecord[]> {
  if (!(await backgroundRuleApplies(reader, policy, rule, trigger))) return [];
  const { type, object, operation, requester } = trigger;
  const own = identityOf(object);
  const isTrigger = (wanted: ResourceType, namespace: string, name: string): boolean =>
    resourceName(wanted) === resourceName(type) && namespace === own.namespace && name === own.name;
  const get: EngineReader['get'] = (wanted, namespace, name, subresource) =>
    isTrigger(wanted, namespace, name) ? Promise.resolve(object) : reader.get(wanted, namespace, name, subresource);
  const context = { userInfo: requester, admissionRequestInfo: { operation, admissionRequest: requestOf(trigger) } };
  const spec = {
    requestType: rule.requestType,
    policy: rule.policyKey,
    rule: rule.rule,
    resource: referenceTo(object),
    context,
  };
  const { writes, failures } = await planRequest(readRequest({ spec }), policy, { ...reader, get });
  for (const failure of failures) if (!(failure instanceof PolicyError) || failure instanceof LimitError) throw failure;
  return writes.flatMap((write) => (write.action === 'update' ? [write.object] : []));
}

/** By what is done and to which object. A rule that fails does nothing. */
export async function effectsOf(
  reader: EngineReader,
  policy: JsonRecord,
  request: MatchRequest,
  generates: boolean,
): Promise<JsonRecord> {
  const { operation } = request;
  const definition = definitionOf(policy);
  if (definition && deletesObjects(policy)) {
    const [match] = operation === 'CREATE' ? await matchPolicy(definition, request, reader) : [];
    if (match?.verdict.result === 'unknown' && !(match.verdict.error instanceof PolicyError))
      throw new UnsupportedError(match.verdict.reason);
    return match?.verdict.result === 'matched' ? { deleted: true } : {};
  }
  const effects: [string, JsonRecord][] = [];
  const labelOfObject = (object: JsonRecord): string =>
    `${textAt(object, 'kind')} ${qualifiedName(identityOf(object))}`;
  for (const rule of backgroundRulesIn(policy)) {
    if (!{ CREATE: rule.actsOnCreate, UPDATE: rule.actsOnUpdate, DELETE: rule.actsOnDelete }[operation]) continue;
    if (!rule.generates) {
      for (const object of await mutatedTargets(reader, policy, rule, request))
        effects.push([`mutated ${labelOfObject(object)}`, object]);
    } else if (generates) {
      const outcome = await ruleOutputs(reader, policy, rule, request);
      for (const { object } of 'outputs' in outcome ? outcome.outputs : [])
        effects.push([`${rule.synchronizes ? 'synchronised' : 'generated'} ${labelOfObject(object)}`, object]);
    }
  }
  return Object.fromEntries(effects);
}
