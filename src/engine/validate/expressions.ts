import { asRecord, asRecords, at, type JsonRecord } from '../../runtime/json.js';
import { memoized } from '../../runtime/memoized.js';
import { CelError, Evaluator } from '../cel/evaluator.js';
import { readsOfSpec } from '../cel/reads.js';
import type { Environment } from '../environment.js';
import { requireType, selectorText } from '../lookup.js';
import { PolicyError } from '../plan/plan.js';
import type { EngineReader } from '../reader.js';
import { mayRead, type Reads } from '../reads.js';
import { textAt } from '../values/record.js';
import type { Candidate } from './candidate.js';
import { type Decision, erred, isPolicyFault } from './outcome.js';

/* CEL validations as the API server runs them: those of a ValidatingAdmissionPolicy, and of a classic rule's `validate.cel`. */

export interface Validations {
  readonly conditions: unknown;
  readonly variables: unknown;
  readonly validations: readonly JsonRecord[];
  /** For a validation that has none. */
  readonly message: string;
}

const LONGEST_MESSAGE = 5120;

export const readsOfPart = memoized((part: JsonRecord): Reads => readsOfSpec(part));

/** An evaluator that sees the request, and its Namespace if `part` has any use for that. */
export async function evaluatorOver(
  environment: Environment,
  candidate: Candidate,
  part: JsonRecord,
): Promise<Evaluator> {
  const isUsed = mayRead(readsOfPart(part), ['namespaceObject']);
  const { matchRequest, namespace } = await candidate.placed(isUsed);
  candidate.requireKnown(() => readsOfPart(part), matchRequest);
  const evaluator = new Evaluator(environment, candidate.bindings);
  if (namespace) evaluator.bind({ namespaceObject: namespace });
  return evaluator;
}

function expressionError(source: string, error: unknown): Decision {
  if (!isPolicyFault(error)) throw error;
  const reason = error instanceof CelError ? error.reason : error.message;
  const cause = reason.replace(/variables\.(\w+): /g, 'composited variable "$1" fails to evaluate: ');
  return { outcome: 'ERROR', message: `expression '${source}' resulted in error: ${cause}` };
}

async function failureMessage(evaluator: Evaluator, validation: JsonRecord, fallback: string): Promise<string> {
  const source = textAt(validation, 'messageExpression');
  const computed = await (source ? evaluator.evaluate(source, 'the message') : Promise.resolve('')).catch(
    (error: unknown) => {
      if (!isPolicyFault(error)) throw error;
    },
  );
  const text = typeof computed === 'string' ? computed.trim() : '';
  if (text && text.length <= LONGEST_MESSAGE && !text.includes('\n')) return text;
  return (
    (textAt(validation, 'message') || fallback).trim() ||
    `failed expression: ${textAt(validation, 'expression').trim()}`
  );
}

/** The first validation that does not pass decides. `SKIP` means that a condition does not hold. */
export async function runValidations(
  evaluator: Evaluator,
  { conditions, variables, validations, message }: Validations,
): Promise<Decision> {
  evaluator.declare(variables);
  let broken: Decision | undefined;
  for (const condition of asRecords(conditions)) {
    const source = textAt(condition, 'expression');
    try {
      if ((await evaluator.evaluate(source, 'a condition')) === false) return { outcome: 'SKIP', message: '' };
    } catch (error) {
      broken ??= expressionError(source, error);
    }
  }
  if (broken) return broken;
  for (const validation of validations) {
    const source = textAt(validation, 'expression');
    try {
      if ((await evaluator.evaluate(source, 'a validation')) === true) continue;
    } catch (error) {
      return expressionError(source, error);
    }
    return { outcome: 'FAIL', message: await failureMessage(evaluator, validation, message) };
  }
  return { outcome: 'PASS', message: '' };
}

/** The objects that a `paramRef` selects. It throws `PolicyError` where a missing one is not allowed. */
export async function paramsOf(
  reader: EngineReader,
  paramKind: unknown,
  paramRef: unknown,
  objectNamespace: string,
): Promise<JsonRecord[]> {
  const type = requireType(reader.catalog, textAt(paramKind, 'apiVersion'), textAt(paramKind, 'kind'));
  const namespace = type.namespaced ? textAt(paramRef, 'namespace') || objectNamespace : '';
  if (type.namespaced && !namespace)
    throw new PolicyError('a paramRef without a namespace cannot be used for an object that is cluster-scoped');
  const name = textAt(paramRef, 'name');
  const params = name
    ? [(await reader.get(type, namespace, name)) ?? []].flat()
    : await reader.list(type, { namespace, labelSelector: selectorText(asRecord(at(paramRef, 'selector'))) });
  if (params.length === 0 && at(paramRef, 'parameterNotFoundAction') !== 'Allow')
    throw new PolicyError('no params found');
  return params;
}

/** A classic rule with `validate.cel`. Kyverno reports an expression that cannot be evaluated as a failure. */
export async function judgeCelRule(
  environment: Environment,
  rule: JsonRecord,
  candidate: Candidate,
): Promise<Decision> {
  const { expressions, variables, paramKind, paramRef } = asRecord(at(rule, 'validate', 'cel'));
  const message = textAt(rule, 'validate', 'message');
  const validations = { conditions: rule.celPreconditions, variables, validations: asRecords(expressions), message };
  let allParams: (JsonRecord | null)[] = [null];
  try {
    if (paramKind && paramRef) allParams = await paramsOf(environment.reader, paramKind, paramRef, candidate.namespace);
  } catch (error) {
    return erred('error in parameterized resource', error);
  }
  for (const params of allParams) {
    const evaluator = await evaluatorOver(environment, candidate, rule);
    evaluator.bind({ params });
    const decision = await runValidations(evaluator, validations);
    if (decision.outcome === 'SKIP') return { outcome: 'SKIP', message: 'cel preconditions not met' };
    if (decision.outcome !== 'PASS') return { outcome: 'FAIL', message: decision.message };
  }
  return { outcome: 'PASS', message: `Validation rule '${textAt(rule, 'name')}' passed.` };
}
