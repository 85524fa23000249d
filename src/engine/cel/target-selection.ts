import { asRecord, asStrings, hasFields, type JsonRecord } from '../../runtime/json.js';
import { describeObject } from '../lookup.js';
import { orThrow } from '../match/verdict.js';
import type { PlanBuilder } from '../plan/plan-builder.js';
import { requireResourceRules } from '../policy/resource-rule.js';
import type { EngineReader, TargetObject } from '../reader.js';
import { isAbout, referenceTo, type Trigger } from '../trigger.js';
import { textAt, without } from '../values/record.js';
import { CelError } from './evaluator.js';
import { applyExceptions, evaluatorFor, judgeConditions, matchExclusions } from './match.js';

/**
 * The event by which a target is judged. The admitted object has its own. Any other stands for an update that changes
 * nothing or, if the constraints are not for updates, for the operation that they are for.
 */
export function eventOf(constraints: JsonRecord, target: TargetObject, admission: JsonRecord): Trigger {
  const { object } = target;
  const admitted = textAt(admission, 'operation');
  if (admitted !== 'DELETE' && isAbout(admission, referenceTo(object))) {
    const oldObject = hasFields(admission.oldObject) ? asRecord(admission.oldObject) : undefined;
    return { ...target, operation: admitted, oldObject, admissionRequest: without(admission, 'object') };
  }
  const listed = requireResourceRules(constraints.resourceRules).flatMap((rule) => asStrings(rule.operations));
  const operation = ['UPDATE', 'CREATE', 'DELETE'].find((name) => listed.includes(name) || listed.includes('*'));
  return {
    ...target,
    operation: operation ?? 'UPDATE',
    oldObject: operation === 'CREATE' ? undefined : object,
    admissionRequest: { object, userInfo: asRecord(admission.userInfo) },
  };
}

export function isExcluded(constraints: JsonRecord, event: Trigger): boolean {
  return matchExclusions(constraints, event).result !== 'matched';
}

/** Whether the policy's exceptions and `matchConditions` let an object set it off. Its selectors are not looked at. */
export async function isSelected(
  builder: PlanBuilder,
  reader: EngineReader,
  policy: JsonRecord,
  event: Trigger,
): Promise<boolean> {
  const spec = without(asRecord(policy.spec), 'matchConstraints');
  const environment = { reader, policyNamespace: builder.policyNamespace, budget: builder.budget() };
  const { evaluator } = await evaluatorFor(environment, { ...policy, spec }, event);
  evaluator.declare(spec.variables);
  if (await applyExceptions(evaluator, policy)) return false;
  const verdict = await judgeConditions(evaluator, spec.matchConditions);
  // As at admission, an object that a condition cannot be evaluated for sets nothing off.
  if (verdict.result === 'unknown' && verdict.error instanceof CelError) {
    builder.note(`${describeObject(event.type, event.object)} is left alone: ${verdict.reason}.`);
    return false;
  }
  return orThrow(verdict).result === 'matched';
}
