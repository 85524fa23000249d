import { readJson, writeJson } from '../../formats/json-text.js';
import type { Catalog } from '../../kube/discovery/catalog.js';
import { identityOf, labelsOf, qualifiedName } from '../../kube/object.js';
import type { ResourceType } from '../../kube/resource-type.js';
import { asArray, asRecord, asRecords, asStrings, at, type JsonRecord } from '../../runtime/json.js';
import { memoized } from '../../runtime/memoized.js';
import { CelError, type Evaluator } from '../cel/evaluator.js';
import { judgeConditions } from '../cel/match.js';
import { namesType } from '../cel/policy-match.js';
import type { Environment } from '../environment.js';
import { requireType } from '../lookup.js';
import { generateResourceRules } from '../policy/cel-autogen.js';
import { POD_TEMPLATE_PATHS, podsOf } from '../policy/pod-template.js';
import { settingsOf } from '../policy/settings.js';
import { mayRead } from '../reads.js';
import { textAt } from '../values/record.js';
import { isConstrainedTo } from './admission-policy.js';
import { familyOf, type PolicyBundle } from './bundle.js';
import { Candidate } from './candidate.js';
import { evaluatorOver, readsOfPart } from './expressions.js';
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

/** The policy as it runs on one type. */
interface Variant {
  readonly spec: JsonRecord;
  readonly constraints: JsonRecord;
  /** Each Pod template in the object is judged as a Pod. */
  readonly isForCustomWorkload: boolean;
}

const PRIORITY_LABEL = 'polex.kyverno.io/priority';
const SUCCESS: Decision = { outcome: 'PASS', message: 'success' };

export const namesOfExceptions = (exceptions: readonly JsonRecord[]): string =>
  exceptions.map((exception) => qualifiedName(identityOf(exception))).join(', ');

/** Autogen replaces text, in messages too, and leaves only the namespace with the controller. */
function forPodTemplate(spec: JsonRecord, path: readonly string[]): JsonRecord {
  const roots = /(object|oldObject)\.(spec|metadata)(?!\.namespace\b)/g;
  return asRecord(readJson(writeJson(spec).replace(roots, `$1.${path.join('.')}.$2`)));
}

function findVariant(spec: JsonRecord, type: ResourceType, catalog: Catalog): Variant {
  const generated = generateResourceRules(spec).find(({ selectors }) =>
    selectors.some((selector) => namesType(selector, type, catalog)),
  );
  const constraints = asRecord(spec.matchConstraints);
  if (!generated) return { spec, constraints, isForCustomWorkload: false };
  return {
    spec: generated.isCustom
      ? spec
      : forPodTemplate(spec, POD_TEMPLATE_PATHS[type.kind === 'CronJob' ? 'jobTemplate' : 'template']),
    constraints: { namespaceSelector: constraints.namespaceSelector, resourceRules: [generated.rule] },
    isForCustomWorkload: generated.isCustom,
  };
}

const variantsOf = memoized((spec: JsonRecord) =>
  memoized((catalog: Catalog) => memoized((type: ResourceType) => findVariant(spec, type, catalog))),
);

async function allHold(evaluator: Evaluator, conditions: unknown): Promise<boolean> {
  return asArray(conditions).length === 0 || isSo(await judgeConditions(evaluator, conditions));
}

/** A decision if an exception lifts the whole policy. Narrower ones are bound as `exceptions`. */
async function judgeExceptions(
  evaluator: Evaluator,
  exceptions: readonly JsonRecord[],
  candidate: Candidate,
): Promise<Decision | undefined> {
  const { environment } = evaluator;
  const covering: JsonRecord[] = [];
  for (const exception of exceptions) {
    const spec = asRecord(exception.spec);
    if (Date.parse(textAt(spec, 'expiresAt')) <= environment.reader.now()) continue;
    if (await allHold(await evaluatorOver(environment, candidate, spec), spec.matchConditions))
      covering.push(exception);
  }
  const allowed = (field: string, among = covering): string[] =>
    among.flatMap((exception) => asStrings(at(exception, 'spec', field)));
  evaluator.bind({ exceptions: { allowedImages: allowed('images'), allowedValues: allowed('allowedValues') } });
  if (
    !covering.some(
      (exception) => allowed('images', [exception]).length + allowed('allowedValues', [exception]).length === 0,
    )
  )
    return undefined;
  const priority = (exception: JsonRecord): number => Math.max(0, Number(labelsOf(exception)[PRIORITY_LABEL]) || 0);
  const passes = at(covering.toSorted((a, b) => priority(b) - priority(a))[0], 'spec', 'reportResult') === 'pass';
  const message = `rule is ${passes ? 'passed' : 'skipped'} due to policy exception: ${namesOfExceptions(covering)}`;
  return { outcome: passes ? 'PASS' : 'SKIP', message };
}

async function failureMessage(evaluator: Evaluator, validation: JsonRecord, index: number): Promise<string> {
  const source = textAt(validation, 'messageExpression');
  let message: unknown = textAt(validation, 'message');
  try {
    if (source) message = await evaluator.evaluate(source, 'the message');
  } catch (error) {
    if (!isPolicyFault(error)) throw error;
    return `failed to evaluate message expression: ${reasonOf(error)}`;
  }
  if (typeof message !== 'string') return 'failed to convert message expression to string';
  return message || `CEL expression validation failed at index ${index}`;
}

const reasonOf = (error: Error): string =>
  error instanceof CelError ? error.reason.replace(/variables\.\w+: /g, '') : error.message;

/** Undefined if a match condition does not hold, for which reports have no result. */
async function decide(
  environment: Environment,
  { policy, exceptions }: PolicyBundle,
  spec: JsonRecord,
  candidate: Candidate,
): Promise<Decision | undefined> {
  const evaluator = await evaluatorOver(environment, candidate, spec);
  try {
    const mayBeExcepted = exceptions.length > 0 || mayRead(readsOfPart(spec), ['exceptions']);
    const excepted = mayBeExcepted ? await judgeExceptions(evaluator, exceptions, candidate) : undefined;
    if (excepted) return excepted;
    evaluator.declare(spec.variables);
    if (!(await allHold(evaluator, spec.matchConditions))) return undefined;
  } catch (error) {
    return erred('failed to load context', error);
  }
  if (familyOf(policy) === 'ImageValidating') return cannotTell('it verifies images, which needs their registry');
  for (const [index, validation] of asRecords(spec.validations).entries()) {
    let holds: unknown;
    try {
      holds = await evaluator.evaluate(textAt(validation, 'expression'), 'a validation');
    } catch (error) {
      if (!isPolicyFault(error)) throw error;
      return { outcome: 'ERROR', message: `error: ${reasonOf(error)}` };
    }
    if (holds === false) return { outcome: 'FAIL', message: await failureMessage(evaluator, validation, index) };
    if (holds !== true) return { outcome: 'ERROR', message: `error: validations[${index}] is neither true nor false` };
  }
  return SUCCESS;
}

async function decideWorkload(
  environment: Environment,
  bundle: PolicyBundle,
  spec: JsonRecord,
  { request }: Candidate,
): Promise<Decision | undefined> {
  const type = requireType(environment.reader.catalog, 'v1', 'Pod');
  const [pods, oldPods] = [podsOf(request.object), podsOf(request.oldObject ?? {})];
  if (pods.size === 0) {
    const named = `${textAt(request.object, 'apiVersion')}/${request.type.kind}`;
    return { outcome: 'ERROR', message: `error: extraction mode: no pod template found in ${named}` };
  }
  let last: Decision | undefined;
  for (const [path, object] of pods) {
    const pod = new Candidate(
      { ...request, type, object, oldObject: oldPods.get(path), admissionRequest: undefined },
      environment.reader,
    );
    const decision = await decide(environment, bundle, spec, pod);
    if (decision && isViolation(decision))
      return { ...decision, message: `${decision.message} (pod template at ${path})` };
    if (decision && last !== SUCCESS) last = decision;
  }
  return last;
}

/** The result of a ValidatingPolicy or an ImageValidatingPolicy, or of a namespaced twin. */
export async function validateCelPolicy(
  environment: Environment,
  bundle: PolicyBundle,
  candidate: Candidate,
): Promise<RuleResult[]> {
  const written = asRecord(bundle.policy.spec);
  const { isForJson, admission, validationActions } = settingsOf(written);
  if (isForJson) return [];
  const { spec, constraints, isForCustomWorkload } = variantsOf(written)(environment.reader.catalog)(
    candidate.request.type,
  );
  let decision: Decision | undefined;
  try {
    if (!(await isConstrainedTo(environment, constraints, candidate))) return [];
    decision = await (isForCustomWorkload ? decideWorkload : decide)(environment, bundle, spec, candidate);
  } catch (error) {
    decision = undecided(error);
  }
  if (!decision) return [];
  const deniesFailures = admission && (validationActions.length === 0 || validationActions.includes('Deny'));
  const { outcome, message } = decision;
  return [
    { rule: '', outcome, message, path: undefined, enforced: deniesFailures && (await candidate.isHeard(environment)) },
  ];
}
