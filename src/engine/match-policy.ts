import type { JsonRecord } from '../kube/json.js';
import { identityOf } from '../kube/object.js';
import { matchCelPolicy } from './cel/policy-match.js';
import { matchClassicPolicy } from './classic/rule-matches.js';
import { confine } from './confined-reader.js';
import type { Environment } from './environment.js';
import { Budget } from './limits.js';
import type { PolicyDefinition } from './policy.js';
import type { Question } from './question.js';
import type { EngineReader } from './reader.js';
import type { RuleMatch } from './rule-match.js';
import { every, no, type Verdict, YES } from './verdict.js';

export function policyObjectOf({
  apiVersion,
  policyKind,
  namespace,
  name,
  annotations,
  spec,
}: PolicyDefinition): JsonRecord {
  return { apiVersion, kind: policyKind.kind, metadata: { name, namespace, annotations }, spec };
}

/** What keeps Kyverno from consulting the policy at all. */
function judgeStanding({ exclusion, policyKind }: PolicyDefinition, reader: EngineReader, question: Question): Verdict {
  const { type, object, subresource, admissionRequest } = question;
  const { namespace, name } = identityOf(admissionRequest ? { metadata: admissionRequest } : object);
  const deletes = policyKind.family === 'Deleting';
  // For a deleting policy Kyverno gives the kind as the subresource, so that only a filter such as `*/*` protects.
  if (reader.isFiltered(type.kind, namespace, name, deletes ? type.kind : subresource))
    return no('RESOURCE_FILTER', "Kyverno's resourceFilters leave the object out");
  if (deletes) return YES;
  if (exclusion === 'NOT_READY') return no('POLICY_INACTIVE', "the policy's Ready condition is False");
  return exclusion === 'ADMISSION_DISABLED' ? no('POLICY_INACTIVE', 'the policy has admission turned off') : YES;
}

/** How each rule of a policy of any kind stands to a request. `total` limits the time of many such calls together. */
export async function matchPolicy(
  definition: PolicyDefinition,
  question: Question,
  reader: EngineReader,
  total?: Budget,
): Promise<RuleMatch[]> {
  const { namespace: home, policyKind } = definition;
  const policy = policyObjectOf(definition);
  const confined = confine(reader, home);
  const newEnvironment = (): Environment => ({ reader: confined, home, budget: new Budget(total) });
  const matches =
    policyKind.family === 'classic'
      ? await matchClassicPolicy(newEnvironment, policy, question)
      : [await matchCelPolicy(newEnvironment(), policyKind.family, policy, question)];
  const standing = judgeStanding(definition, reader, question);
  return matches.map((match) => ({ ...match, verdict: every([match.verdict, standing]) }));
}
