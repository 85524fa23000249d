import { matchesLabels } from '../../kube/label-selector.js';
import { identityOf, labelsOf, qualifiedName } from '../../kube/object.js';
import { apiVersionOf } from '../../kube/resource-type.js';
import { asRecord, asRecords, asStrings, asText, at, hasFields, type JsonRecord } from '../../runtime/json.js';
import type { Environment } from '../environment.js';
import { selectorOf } from '../lookup.js';
import {
  dependsOn,
  describeSelector,
  inNamespace,
  matchNamespace,
  type MatchRequest,
  type Placed,
  unknownIn,
} from '../match/match-request.js';
import {
  attempt,
  every,
  hasFailed,
  inTurn,
  listed,
  type MatchVerdict,
  no,
  orThrow,
  some,
  unknown,
  YES,
} from '../match/verdict.js';
import { requireResourceRules, resourceSelectorsOf } from '../policy/resource-rule.js';
import { mayRead } from '../reads.js';
import { requestOf } from '../trigger.js';
import { textAt } from '../values/record.js';
import { CelError, Evaluator } from './evaluator.js';
import { readsOfCel, readsOfSpec } from './reads.js';

const names = (pattern: string, value: string): boolean => pattern === '*' || pattern === value;

function matchResourceRule(rule: JsonRecord, matchRequest: MatchRequest, anyVersion: boolean): MatchVerdict {
  const { type, subresource, operation, object, admissionRequest } = matchRequest;
  const selectors = resourceSelectorsOf(rule);
  const covered = selectors.flatMap((selector) => {
    const [resource = '', below = ''] = selector.resource.split('/');
    const fits =
      names(selector.group, type.group) &&
      (anyVersion || names(selector.version, type.version)) &&
      names(resource, type.resource) &&
      names(selector.scope, type.namespaced ? 'Namespaced' : 'Cluster');
    return fits ? [below] : [];
  });
  if (!covered.some((below) => names(below, subresource))) {
    const wanted = `it is for ${listed(selectors.map((selector) => `${apiVersionOf(selector)} ${selector.resource}`)) || 'no resource'}`;
    if (covered.length === 0) return no('KIND', wanted);
    const asked = subresource ? `the subresource ${type.resource}/${subresource}` : `the ${type.kind} itself`;
    return no('SUBRESOURCE', `${wanted}, which does not cover ${asked}`);
  }
  const [operations, resourceNames] = [asStrings(rule.operations), asStrings(rule.resourceNames)];
  if (!operations.some((pattern) => names(pattern, operation)))
    return no('OPERATION', `it is for ${listed(operations) || 'no operation'}, not ${operation}`);
  return resourceNames.length === 0 || resourceNames.includes(asText(admissionRequest?.name) ?? identityOf(object).name)
    ? YES
    : no('NAME', `it is for objects named ${listed(resourceNames)}`);
}

/** It matches unless one of the constraints' `excludeResourceRules` does. */
export function matchExclusions(constraints: JsonRecord, matchRequest: MatchRequest): MatchVerdict {
  const exclusion = requireResourceRules(constraints.excludeResourceRules).findIndex(
    (rule) => matchResourceRule(rule, matchRequest, constraints.matchPolicy !== 'Exact').result === 'matched',
  );
  return exclusion === -1 ? YES : no('EXCLUDED', `excludeResourceRules[${exclusion}] excludes it`);
}

/** `matchConstraints`, as the API server reads them. `namespace` is the object's Namespace, if it has one. */
export function matchConstraints(
  constraints: JsonRecord,
  matchRequest: MatchRequest,
  namespace: JsonRecord | undefined,
): MatchVerdict {
  const { type, object, oldObject } = matchRequest;
  const judged = requireResourceRules(constraints.resourceRules).map((rule) =>
    matchResourceRule(rule, matchRequest, constraints.matchPolicy !== 'Exact'),
  );
  const selected = (selector: JsonRecord, subject: JsonRecord): boolean =>
    matchesLabels(selectorOf(selector), labelsOf(subject));
  const named = some(judged) ?? no('KIND', 'it has no resource rules');
  if (named.result !== 'matched') return named;
  const included = matchExclusions(constraints, matchRequest);
  if (included.result !== 'matched') return included;
  const holder = type.kind === 'Namespace' ? object : type.namespaced ? (namespace ?? {}) : undefined;
  const objectSelector = asRecord(constraints.objectSelector);
  return every([
    holder
      ? matchNamespace(matchRequest, asRecord(constraints.namespaceSelector), (part) => selected(part, holder))
      : YES,
    [object, oldObject].some((subject) => subject && selected(objectSelector, subject))
      ? YES
      : no('OBJECT_SELECTOR', `the object's labels do not fit ${describeSelector(objectSelector)}`),
  ]);
}

/** What tells whether an expression rests on something that is not known. */
export interface Doubts {
  readonly matchRequest: MatchRequest;
  readonly variables?: unknown;
}

/** One that is false outweighs another's error. */
export async function judgeConditions(
  evaluator: Evaluator,
  conditions: unknown,
  doubts?: Doubts,
): Promise<MatchVerdict> {
  const judge = async (condition: JsonRecord): Promise<MatchVerdict> => {
    const [source, label] = [textAt(condition, 'expression'), `the condition "${textAt(condition, 'name')}"`];
    const part =
      doubts && unknownIn(doubts.matchRequest, () => readsOfCel(source, doubts.variables), [source, doubts.variables]);
    if (part) return unknown('CONDITION', `${label} ${dependsOn(part)}`);
    const result = await evaluator.evaluate(source, label);
    if (typeof result !== 'boolean') throw new CelError(`${label} is neither true nor false`);
    return result ? YES : no('CONDITION', `${label} does not hold`);
  };
  let open: MatchVerdict | undefined;
  let failure: MatchVerdict | undefined;
  for (const condition of asRecords(conditions)) {
    const verdict = await attempt('CONDITION', () => judge(condition));
    if (verdict.result === 'matched') continue;
    if (verdict.error instanceof CelError) failure ??= verdict;
    else if (verdict.result === 'unmatched' || hasFailed(verdict)) return verdict;
    else open ??= verdict;
  }
  return open ?? failure ?? YES;
}

const reasonOf = (verdict: MatchVerdict): string | undefined =>
  verdict.result === 'matched' ? undefined : verdict.reason;

/** Why the conditions do not hold, if they do not. It throws if that cannot be told. */
export async function conditionsFail(evaluator: Evaluator, conditions: unknown): Promise<string | undefined> {
  return reasonOf(orThrow(await judgeConditions(evaluator, conditions)));
}

export function refersTo(exception: JsonRecord, policy: JsonRecord): boolean {
  const { name, namespace } = identityOf(policy);
  return (
    asRecords(at(exception, 'spec', 'policyRefs')).some(
      (reference) => reference.name === name && reference.kind === policy.kind,
    ) &&
    (namespace === '' || identityOf(exception).namespace === namespace)
  );
}

/** It matches if no exception covers the object. Narrower exceptions are bound as `exceptions`. */
export async function judgeExceptions(
  evaluator: Evaluator,
  policy: JsonRecord,
  doubts?: Doubts,
): Promise<MatchVerdict> {
  const { reader } = evaluator.environment;
  const allowedImages: string[] = [];
  const allowedValues: string[] = [];
  const judge = async (exception: JsonRecord): Promise<MatchVerdict> => {
    const spec = asRecord(exception.spec);
    if (Date.parse(textAt(spec, 'expiresAt')) <= reader.now()) return YES;
    const name = `PolicyException ${qualifiedName(identityOf(exception))}`;
    const covered = await judgeConditions(evaluator, spec.matchConditions, doubts);
    if (covered.result === 'unmatched') return YES;
    if (covered.result !== 'matched')
      return { ...covered, cause: 'EXCEPTION', reason: `${name} may cover it: ${covered.reason}` };
    const [images, values] = [asStrings(spec.images), asStrings(spec.allowedValues)];
    if (images.length + values.length === 0 || textAt(policy, 'kind').endsWith('DeletingPolicy'))
      return no('EXCEPTION', `${name} covers it`);
    allowedImages.push(...images);
    allowedValues.push(...values);
    return YES;
  };
  const exceptions = (await reader.exceptions()).filter((exception) => refersTo(exception, policy));
  const verdict = await inTurn(exceptions.map((exception) => () => judge(exception)));
  evaluator.bind({ exceptions: { allowedImages, allowedValues } });
  return verdict;
}

/** Why the policy is skipped, if an exception covers the object. It throws if that cannot be told. */
export async function applyExceptions(evaluator: Evaluator, policy: JsonRecord): Promise<string | undefined> {
  return reasonOf(orThrow(await judgeExceptions(evaluator, policy)));
}

/** An evaluator that sees the trigger, and the trigger's Namespace if the policy has any use for it. */
export async function evaluatorFor(
  environment: Environment,
  policy: JsonRecord,
  trigger: MatchRequest,
): Promise<Placed & { evaluator: Evaluator }> {
  const { reader } = environment;
  const isUsed =
    identityOf(trigger.object).namespace !== '' &&
    (hasFields(at(policy, 'spec', 'matchConstraints', 'namespaceSelector')) ||
      mayRead(
        readsOfSpec(
          policy.spec,
          (await reader.exceptions()).filter((exception) => refersTo(exception, policy)).map(({ spec }) => spec),
        ),
        ['namespaceObject'],
      ));
  const placed = isUsed ? await inNamespace(reader, trigger) : { matchRequest: trigger, namespace: undefined };
  const request = requestOf(trigger);
  const bindings = { request, object: request.object, oldObject: request.oldObject, namespaceObject: placed.namespace };
  return { ...placed, evaluator: new Evaluator(environment, bindings) };
}
