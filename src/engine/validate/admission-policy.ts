import { asRecord, asRecords, asStrings, at, hasFields, type JsonRecord } from '../../runtime/json.js';
import { matchConstraints } from '../cel/match.js';
import type { Environment } from '../environment.js';
import type { PolicyBundle } from './bundle.js';
import type { Candidate } from './candidate.js';
import { ignoresErrors } from './enforcement.js';
import { evaluatorOver, paramsOf, runValidations } from './expressions.js';
import { type Decision, denies, isSo, isViolation, type Outcome, type RuleResult, undecided } from './outcome.js';

const EVERY_RESOURCE = [{ apiGroups: ['*'], apiVersions: ['*'], resources: ['*/*'], operations: ['*'] }];

/** `matchConstraints`, with the Namespace read only if a selector needs it. */
export async function isConstrainedTo(
  { budget }: Environment,
  constraints: JsonRecord,
  candidate: Candidate,
): Promise<boolean> {
  const { matchRequest, namespace } = await candidate.placed(hasFields(constraints.namespaceSelector));
  return isSo(budget.run(() => matchConstraints(constraints, matchRequest, namespace)));
}

async function judgeBinding(
  environment: Environment,
  spec: JsonRecord,
  binding: JsonRecord,
  candidate: Candidate,
): Promise<Decision | undefined> {
  const { matchResources, paramRef } = asRecord(binding.spec);
  const narrowed = asRecord(matchResources);
  const resourceRules = asRecords(narrowed.resourceRules).length > 0 ? narrowed.resourceRules : EVERY_RESOURCE;
  if (!(await isConstrainedTo(environment, { ...narrowed, resourceRules }, candidate))) return undefined;
  const validations = {
    conditions: spec.matchConditions,
    variables: spec.variables,
    validations: asRecords(spec.validations),
    message: '',
  };
  const allParams =
    spec.paramKind && paramRef
      ? await paramsOf(environment.reader, spec.paramKind, paramRef, candidate.namespace)
      : [null];
  let skips = 0;
  for (const params of allParams) {
    const evaluator = await evaluatorOver(environment, candidate, spec);
    evaluator.bind({ params });
    const decision = await runValidations(evaluator, validations);
    if (isViolation(decision)) return decision;
    if (decision.outcome === 'SKIP') skips++;
  }
  return skips > 0 && skips === allParams.length
    ? { outcome: 'SKIP', message: "match conditions aren't met" }
    : { outcome: 'PASS', message: '' };
}

const GRAVEST_FIRST: readonly Outcome[] = ['FAIL', 'ERROR', 'UNKNOWN', 'PASS', 'SKIP'];
/** A denial comes first, and then what may be one. */
const gravity = (result: RuleResult): number =>
  (denies(result) ? 0 : result.enforced && result.outcome === 'UNKNOWN' ? 10 : 20) +
  GRAVEST_FIRST.indexOf(result.outcome);

/** The gravest result of all its bindings. A policy without one is judged, as Kyverno's reports do, and enforces nothing. */
export async function validateAdmissionPolicy(
  environment: Environment,
  { policy, bindings }: PolicyBundle,
  candidate: Candidate,
): Promise<RuleResult[]> {
  const spec = asRecord(policy.spec);
  const results: RuleResult[] = [];
  for (const binding of bindings.length > 0 ? bindings : [{}]) {
    let decision: Decision | undefined;
    try {
      if (!(await isConstrainedTo(environment, asRecord(spec.matchConstraints), candidate))) break;
      decision = await judgeBinding(environment, spec, binding, candidate);
    } catch (error) {
      decision = undecided(error);
    }
    if (!decision) continue;
    const isIgnored = decision.outcome === 'ERROR' && ignoresErrors(spec);
    results.push({
      rule: '',
      enforced: asStrings(at(binding, 'spec', 'validationActions')).includes('Deny') && !isIgnored,
      ...decision,
    });
  }
  return results.sort((a, b) => gravity(a) - gravity(b) || Number(b.enforced) - Number(a.enforced)).slice(0, 1);
}
