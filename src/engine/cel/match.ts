import { asRecord, asRecords, asStrings, at, hasFields, type JsonRecord } from '../../kube/json.js';
import { matchesLabels } from '../../kube/label-selector.js';
import { identityOf, labelsOf, qualifiedName } from '../../kube/object.js';
import { readNamespace, selectorOf } from '../lookup.js';
import { resourceSelectorsOf } from '../resource-rule.js';
import { type Match, MATCHED, requestOf, type Trigger, unmatched } from '../trigger.js';
import { textAt } from '../values/record.js';
import type { Environment } from '../environment.js';
import { CelError, Evaluator } from './evaluator.js';

const names = (pattern: string, value: string): boolean => pattern === '*' || pattern === value;

function ruleNames(rule: JsonRecord, { type, subresource, operation, object }: Trigger, anyVersion: boolean): boolean {
  const listed = asStrings(rule.resourceNames);
  return (
    asStrings(rule.operations).some((pattern) => names(pattern, operation)) &&
    (listed.length === 0 || listed.includes(identityOf(object).name)) &&
    resourceSelectorsOf(rule).some((selector) => {
      const [resource = '', below = ''] = selector.resource.split('/');
      return (
        names(selector.group, type.group) &&
        (anyVersion || names(selector.version, type.version)) &&
        names(resource, type.resource) &&
        names(below, subresource) &&
        names(selector.scope, type.namespaced ? 'Namespaced' : 'Cluster')
      );
    })
  );
}

/** `matchConstraints`, as the API server reads them. `namespace` is the object's Namespace, if it has one. */
export function matchConstraints(constraints: JsonRecord, trigger: Trigger, namespace: JsonRecord | undefined): Match {
  const { type, object, oldObject } = trigger;
  const named = (rules: unknown): boolean =>
    asRecords(rules).some((rule) => ruleNames(rule, trigger, constraints.matchPolicy !== 'Exact'));
  const selected = (selector: unknown, subject: JsonRecord): boolean =>
    matchesLabels(selectorOf(asRecord(selector)), labelsOf(subject));
  if (!named(constraints.resourceRules)) return unmatched('no resource rule names it');
  if (named(constraints.excludeResourceRules)) return unmatched('it is excluded');
  const holder = type.kind === 'Namespace' ? object : type.namespaced ? (namespace ?? {}) : undefined;
  if (holder && !selected(constraints.namespaceSelector, holder)) return unmatched('it differs in namespace selector');
  const isSelected = [object, oldObject].some((subject) => subject && selected(constraints.objectSelector, subject));
  return isSelected ? MATCHED : unmatched('it differs in label selector');
}

/** Why the conditions do not hold, if they do not. One that is false outweighs another's error. */
export async function conditionsFail(evaluator: Evaluator, conditions: unknown): Promise<string | undefined> {
  let failure: CelError | undefined;
  for (const condition of asRecords(conditions)) {
    const label = `the condition "${textAt(condition, 'name')}"`;
    try {
      const result = await evaluator.evaluate(textAt(condition, 'expression'), label);
      if (result === false) return `${label} does not hold`;
      if (result !== true) throw new CelError(`${label} is neither true nor false`);
    } catch (error) {
      if (!(error instanceof CelError)) throw error;
      failure ??= error;
    }
  }
  if (failure) throw failure;
  return undefined;
}

/** Why the policy is skipped, if an exception covers the object. Narrower exceptions are bound as `exceptions`. */
export async function applyExceptions(evaluator: Evaluator, policy: JsonRecord): Promise<string | undefined> {
  const { reader } = evaluator.environment;
  const { name, namespace } = identityOf(policy);
  const allowedImages: string[] = [];
  const allowedValues: string[] = [];
  for (const exception of await reader.exceptions()) {
    const spec = asRecord(exception.spec);
    const refers = asRecords(spec.policyRefs).some(
      (reference) => reference.name === name && reference.kind === policy.kind,
    );
    const hasExpired = Date.parse(textAt(spec, 'expiresAt')) <= reader.now();
    const isForeign = namespace !== '' && identityOf(exception).namespace !== namespace;
    if (!refers || hasExpired || isForeign || (await conditionsFail(evaluator, spec.matchConditions))) continue;
    const [images, values] = [asStrings(spec.images), asStrings(spec.allowedValues)];
    if (images.length + values.length === 0) return `PolicyException ${qualifiedName(identityOf(exception))} covers it`;
    allowedImages.push(...images);
    allowedValues.push(...values);
  }
  evaluator.bind({ exceptions: { allowedImages, allowedValues } });
  return undefined;
}

/** An evaluator that sees the trigger, and the trigger's Namespace if the policy has any use for it. */
export async function evaluatorFor(
  environment: Environment,
  policy: JsonRecord,
  trigger: Trigger,
): Promise<{ evaluator: Evaluator; namespace: JsonRecord | undefined }> {
  const { namespace: name } = identityOf(trigger.object);
  const isUsed =
    name !== '' &&
    (hasFields(at(policy, 'spec', 'matchConstraints', 'namespaceSelector')) ||
      JSON.stringify([policy.spec, await environment.reader.exceptions()]).includes('namespaceObject'));
  const namespace = isUsed ? await readNamespace(environment.reader, name) : undefined;
  const request = requestOf(trigger);
  const bindings = { request, object: request.object, oldObject: request.oldObject, namespaceObject: namespace };
  return { evaluator: new Evaluator(environment, bindings), namespace };
}
