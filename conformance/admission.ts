import { isDeepStrictEqual } from 'node:util';
import { generateFor } from '../src/engine/cel/generate.js';
import { applyExceptions, conditionsFail, evaluatorFor, matchConstraints } from '../src/engine/cel/match.js';
import { applyMutations } from '../src/engine/cel/mutate.js';
import { ruleApplies } from '../src/engine/classic/applicability.js';
import { withContext } from '../src/engine/classic/context.js';
import { generateOutputs } from '../src/engine/classic/generate.js';
import { mutateObject } from '../src/engine/classic/mutate.js';
import { judge } from '../src/engine/classic/pattern.js';
import { triggerScope } from '../src/engine/classic/scope.js';
import { substitute } from '../src/engine/classic/variables.js';
import { confine } from '../src/engine/confined-reader.js';
import { Budget } from '../src/engine/limits.js';
import { planRequest } from '../src/engine/plan/plan-request.js';
import { PolicyError, UnsupportedError } from '../src/engine/plan/plan.js';
import { readRequest } from '../src/engine/plan/request.js';
import { generateResourceRules } from '../src/engine/policy/cel-autogen.js';
import { AUTOGEN_ANNOTATION, expandRules, runnableRule } from '../src/engine/policy/classic-autogen.js';
import { podView } from '../src/engine/policy/pod-template.js';
import { referenceTo, requestOf } from '../src/engine/trigger.js';
import { withPodView } from '../src/engine/validate/mutation.js';
import { mergeDeep, withValueAt } from '../src/engine/values/record.js';

/*
 * The cases describe an admission, which kygraph never handles. This plays the webhook: it walks the policies in
 * order and hands each step to the engine. Mutating existing objects goes through `planRequest`, as in production.
 */

const named = (list, name) => list?.find((entry) => entry.name === name);

export function givenValues({ values }, policy, rule, object) {
  const entries = values.policies?.filter(({ name }) => name === policy.metadata.name) ?? [];
  const forPolicy = {
    rules: entries.flatMap(({ rules = [] }) => rules),
    resources: entries.flatMap(({ resources = [] }) => resources),
  };
  const flat = {
    ...values.globalValues,
    ...named(forPolicy?.rules, rule?.name.replace(/^autogen-(cronjob-)?/, ''))?.values,
    ...named(forPolicy?.resources, object.metadata.name)?.values,
  };
  return Object.entries(flat).reduce(
    (tree, [path, value]) =>
      withValueAt(
        tree,
        path.match(/"[^"]*"|[^."]+/g).map((key) => key.replaceAll('"', '')),
        value,
      ),
    {},
  );
}

function environmentOf(testCase, policy, objects = testCase.resources) {
  const home = /^(Policy$|Namespaced)/.test(policy.kind) ? (policy.metadata.namespace ?? 'default') : '';
  return { reader: confine(testCase.readerOver(objects), home), policyNamespace: home, budget: new Budget() };
}

async function mutateTargets(testCase, policy, trigger, spec) {
  const context = { userInfo: testCase.requester, admissionRequestInfo: { admissionRequest: requestOf(trigger) } };
  const request = { spec: { ...spec, resource: referenceTo(trigger.object), context } };
  const plan = await planRequest(readRequest(request), policy, testCase.readerOver([trigger.object]));
  if (plan.failures.length > 0) throw plan.failures[0];
  return { status: plan.writes.length > 0 ? 'pass' : 'skip', targets: plan.writes.map((write) => write.object) };
}

const patched = (before, after) => ({ status: isDeepStrictEqual(before, after) ? 'skip' : 'pass', object: after });
const generated = (outputs) => ({ status: 'pass', generated: outputs.map((output) => output.object) });

async function runRule(testCase, policy, rule, trigger) {
  if (rule.mutate?.targets) return mutateTargets(testCase, policy, trigger, { requestType: 'mutate', rule: rule.name });
  const base = triggerScope(environmentOf(testCase, policy), trigger);
  const scope = withContext(
    base.with(mergeDeep(base.data, givenValues(testCase, policy, rule, trigger.object))),
    rule.context,
  );
  if ((await ruleApplies(scope, policy, rule, trigger)).result !== 'matched') return { status: 'skip' };
  if (rule.generate) return generated(await generateOutputs(scope, rule.generate));
  if (rule.mutate) return patched(trigger.object, await mutateObject(scope, rule.mutate, trigger.type, trigger.object));
  if (rule.validate?.pattern) return { status: judge(trigger.object, await substitute(scope, rule.validate.pattern)) };
  throw new UnsupportedError('only mutate and generate rules and validation patterns are run');
}

async function runMutatingPolicy(testCase, policy, trigger) {
  const { spec } = policy;
  const environment = environmentOf(testCase, policy);
  const { evaluator, namespace } = await evaluatorFor(environment, policy, trigger);
  const matches = (resourceRules) =>
    matchConstraints({ ...spec.matchConstraints, resourceRules }, trigger, namespace).result === 'matched';
  const direct = matches(spec.matchConstraints.resourceRules);
  if (!direct && !matches(generateResourceRules(spec).flatMap(({ rule, isCustom }) => (isCustom ? [] : [rule]))))
    return { status: 'skip' };
  if (spec.targetMatchConstraints) return mutateTargets(testCase, policy, trigger, { requestType: 'cel-mutate' });
  const object = direct ? trigger.object : podView(trigger.object);
  evaluator.bind({ object });
  evaluator.declare(spec.variables);
  if ((await applyExceptions(evaluator, policy)) ?? (await conditionsFail(evaluator, spec.matchConditions)))
    return { status: 'skip' };
  const result = await applyMutations(
    evaluator,
    spec,
    direct ? trigger.type : environment.reader.catalog.findKind('v1', 'Pod'),
    object,
  );
  const outcome = patched(trigger.object, direct ? result : withPodView(trigger.object, result));
  return { ...outcome, status: 'pass', unchanged: outcome.status === 'skip' };
}

async function runCelPolicy(testCase, policy, trigger) {
  if (policy.kind.endsWith('MutatingPolicy')) return runMutatingPolicy(testCase, policy, trigger);
  if (!policy.kind.endsWith('GeneratingPolicy')) throw new UnsupportedError(`a ${policy.kind} is not run`);
  const generation = await generateFor(environmentOf(testCase, policy), policy, trigger);
  return generation.result === 'generated' ? generated(generation.outputs) : { status: 'skip' };
}

/** Each rule's outcome for one resource, with the resource as that rule left it. */
export async function admit(testCase, resource) {
  const outcomes = [];
  let object = resource;
  for (const policy of testCase.policies) {
    const rules =
      policy.spec.rules &&
      expandRules(policy.spec.rules, policy.metadata.annotations?.[AUTOGEN_ANNOTATION]).map(runnableRule);
    for (const rule of rules ?? [undefined]) {
      const operation = givenValues(testCase, policy, rule, object).request?.operation ?? 'CREATE';
      const oldObject = operation === 'CREATE' ? undefined : resource;
      const trigger = {
        type: testCase.typeOf(resource),
        subresource: '',
        operation,
        object,
        oldObject,
        requester: testCase.requester,
      };
      const outcome = await (
        rule ? runRule(testCase, policy, rule, trigger) : runCelPolicy(testCase, policy, trigger)
      ).catch((error) => {
        if (!(error instanceof PolicyError || error instanceof UnsupportedError)) throw error;
        return { status: error instanceof PolicyError ? 'error' : 'unsupported', message: error.message };
      });
      object = outcome.object ?? object;
      outcomes.push({ ...outcome, object, policy: policy.metadata.name, rule: rule?.name });
    }
  }
  return { resource, outcomes };
}
