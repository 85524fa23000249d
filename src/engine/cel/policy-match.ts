import type { Catalog } from '../../kube/discovery/catalog.js';
import { identityOf } from '../../kube/object.js';
import type { ResourceType } from '../../kube/resource-type.js';
import { asRecord, isRecord, type JsonRecord } from '../../runtime/json.js';
import type { Environment } from '../environment.js';
import { requireType } from '../lookup.js';
import { inUnknownNamespace, type MatchRequest } from '../match/match-request.js';
import type { RuleAction, RuleMatch } from '../match/rule-match.js';
import { attempt, inTurn, type MatchVerdict, no, some, type Step, unknown } from '../match/verdict.js';
import { generateResourceRules } from '../policy/cel-autogen.js';
import { podsOf, podView } from '../policy/pod-template.js';
import type { CelFamily } from '../policy/policy.js';
import {
  resolveResourceSelector,
  resourceRulesOf,
  type ResourceSelector,
  resourceSelectorsOf,
} from '../policy/resource-rule.js';
import { settingsOf } from '../policy/settings.js';
import { without } from '../values/record.js';
import { evaluatorFor, judgeConditions, judgeExceptions, matchConstraints } from './match.js';

const ON_FAILURE = new Map<string, RuleAction>([
  ['Deny', 'ENFORCE'],
  ['Audit', 'AUDIT'],
  ['Warn', 'WARN'],
]);

function actionsOf(family: CelFamily, spec: JsonRecord): RuleAction[] {
  const written = settingsOf(spec).validationActions;
  const onFailure = (written.length > 0 ? written : ['Deny']).flatMap((action) => ON_FAILURE.get(action) ?? []);
  switch (family) {
    case 'Validating':
      return onFailure;
    case 'ImageValidating':
      return ['VERIFY_IMAGES', ...onFailure];
    case 'Generating':
      return ['GENERATE'];
    case 'Deleting':
      return ['DELETE'];
    case 'Mutating':
      if (!settingsOf(spec).mutatesExisting) return ['MUTATE'];
      return settingsOf(spec).hasTargets ? ['MUTATE_EXISTING'] : ['MUTATE', 'MUTATE_EXISTING'];
  }
}

/** Autogen points all of `metadata` but the namespace at the Pod template, which has no name. */
function templateOf(controller: unknown): JsonRecord | null {
  if (!isRecord(controller)) return null;
  const view = podView(controller);
  const kept = Object.entries(asRecord(view.metadata)).filter(([key]) =>
    ['labels', 'annotations', 'namespace'].includes(key),
  );
  return { ...view, metadata: Object.fromEntries(kept) };
}

/** In any version. */
export function namesType(selector: ResourceSelector, type: ResourceType, catalog: Catalog): boolean {
  const named = selector.isBareName ? resolveResourceSelector(selector, catalog)[0]?.type : selector;
  return named?.group === type.group && named.resource === type.resource;
}

/** A policy applies to a custom workload if it does to any of its Pod templates, each taken for a Pod. */
async function judgeWorkload(environment: Environment, policy: JsonRecord, event: MatchRequest): Promise<MatchVerdict> {
  const spec = asRecord(policy.spec);
  const type = requireType(environment.reader.catalog, 'v1', 'Pod');
  const oldPods = podsOf(event.oldObject ?? {});
  // What the real request says of the workload must not hide the Pod.
  const admissionRequest = without(
    event.admissionRequest ?? {},
    ...['kind', 'resource', 'requestKind', 'requestResource', 'name', 'object', 'oldObject'],
  );
  const verdicts: MatchVerdict[] = [];
  for (const [path, object] of podsOf(event.object)) {
    const pod = { ...event, type, object, oldObject: oldPods.get(path), admissionRequest };
    const { evaluator, matchRequest } = await evaluatorFor(environment, policy, pod);
    evaluator.declare(spec.variables);
    const doubts = { matchRequest, variables: spec.variables };
    const verdict = await inTurn([
      () => judgeExceptions(evaluator, policy, doubts),
      () => judgeConditions(evaluator, spec.matchConditions, doubts),
    ]);
    if (verdict.result === 'matched') return verdict;
    verdicts.push(verdict);
  }
  return some(verdicts) ?? unknown('CONDITION', 'the workload has no Pod template, which is an error to Kyverno');
}

/** A deleting policy lists each resource as it is spelt, so a wildcard finds nothing. */
function listsType(spec: JsonRecord, { type }: MatchRequest): boolean {
  return resourceRulesOf(spec)
    .flatMap(resourceSelectorsOf)
    .some(({ group, version, resource }) => group === type.group && version !== '*' && resource === type.resource);
}

/** Whether a CEL policy applies. A deleting policy does if its next run would delete the object as it is now. */
export async function matchCelPolicy(
  environment: Environment,
  family: CelFamily,
  policy: JsonRecord,
  asked: MatchRequest,
): Promise<RuleMatch> {
  const { budget, policyNamespace, reader } = environment;
  const spec = asRecord(policy.spec);
  const deletes = family === 'Deleting';
  const event = deletes ? { ...asked, operation: 'CREATE', oldObject: undefined } : asked;
  const hasAutogen = !deletes && family !== 'Generating';
  const generated = (hasAutogen ? generateResourceRules(spec) : []).find(({ selectors }) =>
    selectors.some((selector) => namesType(selector, event.type, reader.catalog)),
  );
  const authored = resourceRulesOf(spec).map((rule) => (deletes ? { ...rule, operations: ['*'] } : rule));
  const constraints = { ...asRecord(spec.matchConstraints), resourceRules: generated ? [generated.rule] : authored };

  const judge = async (): Promise<MatchVerdict> => {
    // Most policies are about something else, and that takes no read to tell.
    const unplaced = inUnknownNamespace(event);
    const rough = budget.run(() => matchConstraints(constraints, unplaced.matchRequest, unplaced.namespace));
    if (rough.result === 'unmatched' && rough.cause === 'KIND') return rough;
    if (deletes && !listsType(spec, event)) return no('KIND', 'a deleting policy finds nothing through a wildcard');
    if (generated?.isCustom && family === 'Mutating') return no('KIND', 'Kyverno does not mutate custom workloads');
    if (policyNamespace && identityOf(event.object).namespace !== policyNamespace)
      return no('NAMESPACE', "the object is outside the policy's namespace");
    return rough.result === 'unmatched' ? rough : attempt('EXCEPTION', judgeClosely);
  };
  const judgeClosely = async (): Promise<MatchVerdict> => {
    const { evaluator, matchRequest, namespace } = await evaluatorFor(environment, policy, event);
    if (deletes && event.type.group === '' && event.type.kind === 'Namespace')
      evaluator.bind({ namespaceObject: event.object });
    if (family !== 'Generating') evaluator.declare(spec.variables);
    const doubts = { matchRequest, variables: spec.variables };
    const isSelected: Step = () =>
      attempt('INVALID_POLICY', () => budget.run(() => matchConstraints(constraints, matchRequest, namespace)));
    if (generated?.isCustom) return inTurn([isSelected, () => judgeWorkload(environment, policy, event)]);
    return inTurn([
      isSelected,
      () => judgeExceptions(evaluator, policy, doubts),
      () => {
        if (generated) {
          const object = event.operation === 'DELETE' ? null : templateOf(event.object);
          evaluator.bind({ object, oldObject: templateOf(event.oldObject) });
        }
        return judgeConditions(evaluator, deletes ? spec.conditions : spec.matchConditions, doubts);
      },
    ]);
  };
  return {
    rule: generated?.name,
    autogenerated: generated !== undefined,
    verdict: await attempt('INVALID_POLICY', judge),
    actions: actionsOf(family, spec),
  };
}
