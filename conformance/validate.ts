import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { matchCelPolicy } from '../src/engine/cel/policy-match.js';
import { Budget } from '../src/engine/limits.js';
import { ADMISSION_BINDING, bundle, familyOf } from '../src/engine/validate/bundle.js';
import { Candidate } from '../src/engine/validate/candidate.js';
import { mutateAtAdmission } from '../src/engine/validate/mutation.js';
import { confineValidation } from '../src/engine/validate/reach.js';
import { validate } from '../src/engine/validate/validate.js';
import { mergeDeep } from '../src/engine/values/record.js';
import { apiVersionOf } from '../src/kube/resource-type.js';
import { givenValues } from './admission.js';
import type { CaseResult } from './result.js';
import { loadCase } from './rule-case.js';

/** A case can give values for a rule's variables, in place of what its context would load. */
class CandidateWithValues extends Candidate {
  constructor(request, reader, values) {
    super(request, reader);
    this.values = values;
  }

  scopeIn(environment) {
    const scope = super.scopeIn(environment);
    return scope.with(mergeDeep(scope.data, this.values));
  }
}

function requestFor(testCase, object, operation) {
  const below = testCase.values.subresources?.find(({ subresource }) => subresource.kind === object.kind);
  const { group = '', version, kind } = below?.parentResource ?? {};
  return {
    type: testCase.typeOf(below ? { apiVersion: apiVersionOf({ group, version }), kind } : object),
    subresource: below?.subresource.name.split('/')[1] ?? '',
    operation,
    object,
    oldObject: ['UPDATE', 'DELETE'].includes(operation) ? object : undefined,
    requester: { ...testCase.requester, userInfo: { uid: '', ...testCase.requester.userInfo } },
  };
}

/** The outcomes, in lower case, that the wanted rule gives. A rule that does not match gives none. */
async function outcomesOf(testCase, wanted, resource) {
  const home = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: resource.metadata.namespace } };
  const reader = testCase.readerOver([home]);
  const policies = testCase.policies.filter(({ kind }) => kind !== ADMISSION_BINDING).map(testCase.placed);
  const bundles = bundle(policies, [
    ...testCase.policies.filter(({ kind }) => kind === ADMISSION_BINDING),
    ...(await reader.exceptions()),
  ]);
  const environmentOf = ({ metadata: { namespace = '' } }) => ({
    reader: confineValidation(reader, namespace),
    policyNamespace: namespace,
    budget: new Budget(),
  });
  const outcomes = [];
  for (const each of bundles.filter(({ policy }) => policy.metadata.name === wanted.policy.split('/').at(-1))) {
    const { policy } = each;
    const values = givenValues(testCase, policy, wanted.rule && { name: wanted.rule }, resource);
    const request = requestFor(testCase, resource, wanted.operation ?? (values.request?.operation || 'CREATE'));
    for (const other of policies) request.object = await mutateAtAdmission(environmentOf(other), other, request);
    if (familyOf(policy) === 'Deleting') {
      const { verdict } = await matchCelPolicy(environmentOf(policy), 'Deleting', policy, request);
      outcomes.push({
        outcome: { matched: 'pass', unmatched: 'fail' }[verdict.result] ?? 'unknown',
        message: verdict.reason,
      });
    }
    const names = ['', 'autogen-', 'autogen-cronjob-'].map((prefix) => (prefix + wanted.rule).slice(0, 63));
    for (const { rule, outcome, message } of await validate(
      environmentOf(policy),
      each,
      new CandidateWithValues(request, reader, values),
    ))
      if (!rule || !wanted.rule || names.includes(rule)) outcomes.push({ outcome: outcome.toLowerCase(), message });
  }
  return outcomes;
}

/** `kyverno test` passes any expectation about a rule that gives no result. Here only an expected `skip` does. */
async function judgeExpectation(testCase, wanted, name) {
  const named = testCase.resources.filter(({ metadata }) =>
    [metadata.name, `${metadata.namespace}/${metadata.name}`].includes(name),
  );
  const ofKind = named.filter(({ kind }) => kind === wanted.kind?.split('/').at(-1));
  const outcomes = [];
  for (const resource of ofKind.length > 0 ? ofKind : named)
    outcomes.push(...(await outcomesOf(testCase, wanted, resource)));
  if (named.length === 0) return { outcome: 'failed', detail: 'the case has no such resource' };
  if (outcomes.length === 0 && wanted.result !== 'skip')
    return { outcome: 'unsupported', detail: `there is no result, not ${wanted.result}` };
  const wrong = outcomes.find(({ outcome }) => outcome !== wanted.result);
  if (!wrong) return { outcome: 'passed' };
  return {
    outcome: wrong.outcome === 'unknown' ? 'unsupported' : 'failed',
    detail: `the result is ${wrong.outcome}, not ${wanted.result}: ${wrong.message}`,
  };
}

/** One result for each resource of each expectation. */
export async function runValidate(dir, server): Promise<CaseResult[]> {
  const root = join(dir, 'validate');
  const results: CaseResult[] = [];
  for (const area of existsSync(root) ? readdirSync(root) : []) {
    for (const caseName of readdirSync(join(root, area))) {
      const testCase = loadCase(join(root, area, caseName), server);
      for (const wanted of testCase.results) {
        for (const resource of wanted.resources) {
          const judged = await judgeExpectation(testCase, wanted, resource).catch((error) => ({
            outcome: 'failed',
            detail: error.stack,
          }));
          results.push({
            area: `validate/${area}`,
            name: `${caseName} ${wanted.rule ?? wanted.policy} ${resource}`,
            ...judged,
          });
        }
      }
    }
  }
  return results;
}
