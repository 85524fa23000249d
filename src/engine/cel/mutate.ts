import { matchesLabels } from '../../kube/label-selector.js';
import { identityOf, labelsOf } from '../../kube/object.js';
import { resourceName, type ResourceType, supports } from '../../kube/resource-type.js';
import { asRecord, asRecords, asStrings, at, isRecord, type JsonRecord } from '../../runtime/json.js';
import { checkScope } from '../confined-reader.js';
import { type Schema, schemaOf } from '../convergence/open-api.js';
import { checkSize } from '../limits.js';
import { readNamespace, requireType, selectorOf, selectorText } from '../lookup.js';
import type { PlanBuilder } from '../plan/plan-builder.js';
import { PolicyError } from '../plan/plan.js';
import { resolveTrigger } from '../plan/request-trigger.js';
import type { RequestDetails } from '../plan/request.js';
import { readTarget, stageMutation } from '../plan/target.js';
import { requireResourceRules, resolveResourceSelector, resourceSelectorsOf } from '../policy/resource-rule.js';
import type { TargetObject } from '../reader.js';
import { admittedObject, referenceTo, requestOf } from '../trigger.js';
import { applyJsonPatch, FailedTestError } from '../values/json-patch.js';
import { textAt } from '../values/record.js';
import { applyConfiguration } from './apply-configuration.js';
import { Evaluator } from './evaluator.js';
import { objectsIn } from './libraries/cluster.js';
import { applyExceptions, conditionsFail } from './match.js';
import { eventOf, isExcluded, isSelected } from './target-selection.js';

/** Runs a MutatingPolicy's mutations in order, each on the result of the one before. */
export async function applyMutations(
  evaluator: Evaluator,
  spec: JsonRecord,
  type: ResourceType,
  start: JsonRecord,
): Promise<JsonRecord> {
  const { budget, reader } = evaluator.environment;
  const replacesAtomic = at(spec, 'evaluation', 'useServerSideApply') === true;
  let schema: Schema | undefined;
  let object = start;
  for (const [index, mutation] of asRecords(spec.mutations).entries()) {
    const isJsonPatch = mutation.patchType === 'JSONPatch';
    const label = `mutations[${index}]`;
    const patch = await evaluator.evaluate(
      textAt(mutation, isJsonPatch ? 'jsonPatch' : 'applyConfiguration', 'expression'),
      label,
    );
    const before = object;
    if (isJsonPatch) {
      try {
        object = budget.run(() => applyJsonPatch(before, patch, { lenient: false }));
      } catch (error) {
        if (!(error instanceof FailedTestError)) throw error;
      }
    } else {
      if (!isRecord(patch)) throw new PolicyError(`${label} does not give an object`);
      const known = (schema ??= await schemaOf(reader, type));
      object = budget.run(() =>
        checkSize(asRecord(applyConfiguration(before, checkSize(patch), known, replacesAtomic))),
      );
    }
    evaluator.bind({ object });
  }
  return object;
}

/** Undefined if the selector takes all. */
async function selectedNamespaces(
  { reader, policyNamespace }: PlanBuilder,
  selector: JsonRecord,
): Promise<Set<string> | undefined> {
  const labelSelector = selectorText(selector);
  if (!labelSelector) return undefined;
  if (policyNamespace) {
    const labels = labelsOf((await readNamespace(reader, policyNamespace)) ?? {});
    return new Set(matchesLabels(selectorOf(selector), labels) ? [policyNamespace] : []);
  }
  const namespaces = await reader.list(requireType(reader.catalog, 'v1', 'Namespace'), { labelSelector });
  return new Set(namespaces.map((namespace) => identityOf(namespace).name));
}

async function listTargets(builder: PlanBuilder, constraints: JsonRecord): Promise<TargetObject[]> {
  const { targetReader: reader, policyNamespace } = builder;
  const labelSelector = selectorText(asRecord(constraints.objectSelector));
  const selected = await selectedNamespaces(builder, asRecord(constraints.namespaceSelector));
  const found = new Map<string, TargetObject>();
  for (const rule of requireResourceRules(constraints.resourceRules)) {
    const names = asStrings(rule.resourceNames);
    for (const { type, subresource } of resourceSelectorsOf(rule).flatMap((selector) =>
      resolveResourceSelector(selector, reader.catalog),
    )) {
      if (!supports(type, 'list', 'update') || (policyNamespace && !type.namespaced)) continue;
      for (const object of await reader.list(type, { labelSelector })) {
        const { namespace, name } = identityOf(object);
        const holder = type.kind === 'Namespace' ? name : namespace;
        if ((names.length > 0 && !names.includes(name)) || (holder && selected && !selected.has(holder))) continue;
        const key = `${resourceName(type)}/${subresource}/${namespace}/${name}`;
        if (!found.has(key)) found.set(key, { type, subresource, object });
      }
    }
  }
  return [...found.values()];
}

async function computeTargets(
  builder: PlanBuilder,
  request: RequestDetails,
  spec: JsonRecord,
): Promise<TargetObject[]> {
  const { reader, policyNamespace } = builder;
  const admitted = admittedObject(request.admission);
  if (!admitted.kind) throw new PolicyError('a policy that computes its targets needs an admission request');
  const trigger = await resolveTrigger(reader, request, referenceTo(admitted));
  const bindings = { request: requestOf(trigger), object: trigger.object, oldObject: null, namespaceObject: null };
  const evaluator = new Evaluator({ reader, policyNamespace, budget: builder.budget() }, bindings);
  evaluator.declare(spec.variables);
  const failed = await conditionsFail(evaluator, spec.matchConditions);
  if (failed) {
    builder.note(`The policy does not apply: ${failed}.`);
    return [];
  }
  const constraints = asRecord(spec.targetMatchConstraints);
  const routes = requireResourceRules(constraints.resourceRules)
    .flatMap(resourceSelectorsOf)
    .flatMap((selector) => resolveResourceSelector(selector, reader.catalog));
  const targets: TargetObject[] = [];
  for (const given of objectsIn(await evaluator.evaluate(textAt(constraints, 'expression'), 'the target expression'))) {
    const type = requireType(reader.catalog, textAt(given, 'apiVersion'), textAt(given, 'kind'));
    const { namespace, name } = identityOf(given);
    checkScope(policyNamespace, type, namespace);
    // An expression may hand back anything, so only the name is taken from it.
    const object = await builder.targetReader.get(type, namespace, name);
    if (object)
      targets.push({ type, object, subresource: routes.find((route) => route.type === type)?.subresource ?? '' });
  }
  return targets;
}

/** A request of type `cel-mutate`. */
export async function planCelMutation(
  builder: PlanBuilder,
  request: RequestDetails,
  policy: JsonRecord,
): Promise<void> {
  const spec = asRecord(policy.spec);
  const constraints = asRecord(spec.targetMatchConstraints);
  const { admission } = request;
  const computes = textAt(constraints, 'expression') !== '';
  // Without targets of its own, the policy mutates the objects that would set it off.
  const targetsTriggers = !computes && requireResourceRules(constraints.resourceRules).length === 0;
  const selection = targetsTriggers ? asRecord(spec.matchConstraints) : constraints;
  const targets = computes ? await computeTargets(builder, request, spec) : await listTargets(builder, selection);
  for (const listed of targets) {
    const { namespace, name } = identityOf(listed.object);
    if (builder.reader.config().isFiltered(listed.type, namespace, name, listed.subresource)) continue;
    await builder.attempt(async () => {
      if (isExcluded(selection, eventOf(selection, listed, admission))) return;
      const target = await readTarget(builder.targetReader, listed);
      if (!target) return;
      await stageMutation(builder, request, target, async (object, reader) => {
        const event = eventOf(selection, { ...target, object }, admission);
        if (targetsTriggers && !(await isSelected(builder, reader, policy, event))) return object;
        const seen = admission.operation ? admission : requestOf({ ...target, object, operation: 'UPDATE' });
        const bindings = {
          request: { object: null, oldObject: null, ...seen },
          object,
          oldObject: null,
          namespaceObject: null,
        };
        const evaluator = new Evaluator(
          { reader, policyNamespace: builder.policyNamespace, budget: builder.budget() },
          bindings,
        );
        evaluator.declare(spec.variables);
        const skipped =
          (await applyExceptions(evaluator, policy)) ?? (await conditionsFail(evaluator, spec.targetMatchConditions));
        return skipped ? object : applyMutations(evaluator, spec, target.type, object);
      });
    });
  }
}
