import type { ProblemCode } from '../../../kube/problem.js';
import { groupBy } from '../../../runtime/group-by.js';
import { aboutPolicy, faultId } from '../finding.js';
import type { Inspection } from '../inspection.js';
import { controllerFaultId } from '../kyverno/survey.js';
import { WEBHOOK_MISSING } from '../kyverno/coverage.js';
import type { RightsCheck } from '../rights/check.js';
import { argumentsFor, quote, showPolicy, subjectsOf } from '../wording.js';

/** A new policy is not ready until Kyverno has written its webhook configurations again. */
const GRACE_MS = 30_000;
const RBAC_CONDITION = 'RBACPermissionsGranted';

const DEFECTS: Partial<Record<ProblemCode, 'policy-invalid' | 'policy-kind-not-served'>> = {
  INVALID_SPEC: 'policy-invalid',
  TYPE_NOT_SERVED: 'policy-kind-not-served',
};

function checkConditions(inspection: Inspection, rights: RightsCheck): void {
  const unmet = inspection.policies.flatMap(({ definition }) =>
    definition.unmetConditions.map((condition) => ({ ...aboutPolicy(definition), ...condition })),
  );
  for (const [type, evidence] of groupBy(unmet, (condition) => condition.type)) {
    const isRbac = type === RBAC_CONDITION;
    inspection.report({
      id: faultId('condition', type),
      evidence,
      graceMs: isRbac ? undefined : GRACE_MS,
      causedBy: isRbac
        ? evidence.flatMap((one) => rights.faultsOf(one))
        : [controllerFaultId('admission-controller'), WEBHOOK_MISSING],
      describe: (seen) => ({
        code: 'policy-not-ready',
        summary: `Kyverno says that ${subjectsOf(seen)} ${seen.length > 1 ? 'are' : 'is'} not ready, and so ${isRbac ? 'not reported on' : 'not applied'}: ${type} is False, with ${quote(seen[0].message)}.`,
        remedy: 'Mend what the message names. Kyverno looks again when a policy is written, so then annotate it.',
        commands: [`kubectl annotate ${argumentsFor(seen[0].subject)} --overwrite kygraph.dev/recheck="$(date +%s)"`],
        next: showPolicy(seen[0].subject),
      }),
    });
  }
}

export function checkPolicies(inspection: Inspection, rights: RightsCheck): void {
  checkConditions(inspection, rights);
  const defects = inspection.policies.flatMap(({ definition, problems }) =>
    problems.flatMap(({ code, message }) => {
      const found = DEFECTS[code];
      return found ? { ...aboutPolicy(definition), code: found, message } : [];
    }),
  );
  // One CRD that is gone is one cause, whatever the rules that name it are called.
  const causeOf = ({ code, message, subject }: (typeof defects)[number]): string =>
    code === 'policy-invalid' ? (subject.uid ?? '') : message.replace(/^In rule ".*?", /, '');
  for (const [cause, evidence] of groupBy(defects, causeOf))
    inspection.report({
      id: faultId('policy', cause),
      evidence,
      describe: (seen) => ({
        code: seen[0].code,
        summary: `Part of ${subjectsOf(seen)} does nothing. ${seen[0].message}`,
        remedy: seen[0].code === 'policy-invalid' ? 'Correct the policy.' : 'Correct the kind, or install its CRD.',
        next: showPolicy(seen[0].subject),
      }),
    });
}
