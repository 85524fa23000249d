import { qualifiedName } from '../../../kube/object.js';
import { groupBy } from '../../../runtime/group-by.js';
import type { Assessment, StaleReport } from '../../reports/assessment.js';
import { aboutPolicy, type Evidence } from '../finding.js';
import type { Inspection } from '../inspection.js';
import { kubectlFor } from '../kyverno/controllers.js';
import { controllerFaultId, type Kyverno } from '../kyverno/survey.js';
import type { RightsCheck } from '../rights/check.js';
import { count, subjectsOf, TELL_OPERATORS } from '../wording.js';

const CHECK = 'Whether policy reports are up to date';

const aboutReport = ({ report, subject, since, explanation }: StaleReport): Evidence & { explanation: string } => ({
  audiences: [{ type: report.type, namespace: report.namespace }],
  subject,
  since,
  explanation,
});

export function checkReports(
  inspection: Inspection,
  kyverno: Kyverno,
  rights: RightsCheck,
  latest: Assessment | undefined,
): void {
  if (!latest) return inspection.waitFor(CHECK);
  for (const problem of latest.problems) if (problem.code !== 'TYPE_NOT_SERVED') inspection.skip(CHECK, problem);
  const { deployment } = kyverno['reports-controller'];
  const stale = latest.stale.filter(({ reasons }) => !reasons.includes('CANNOT_TELL'));
  for (const [code, own] of groupBy(stale, ({ report }) => (report.uid ? 'reports-stale' : 'reports-missing'))) {
    const keys = new Set(own.flatMap(({ policyKeys }) => policyKeys));
    const policies = inspection.policies.filter(({ definition }) => keys.has(qualifiedName(definition)));
    inspection.report({
      id: code,
      evidence: own.map(aboutReport),
      causedBy: [
        controllerFaultId('reports-controller'),
        ...policies.flatMap(({ definition }) => rights.faultsOf(aboutPolicy(definition))),
      ],
      describe: (seen, isOperator) => ({
        code: code === 'reports-stale' ? code : 'reports-missing',
        summary:
          code === 'reports-stale'
            ? `${count(seen.length, 'policy report is', 'policy reports are')} out of date, so a pass there proves nothing: ${subjectsOf(seen)}. ${seen[0].explanation}`
            : `${count(seen.length, 'resource has', 'resources have')} no policy report, so failures there go unseen: ${subjectsOf(seen)}.`,
        remedy: isOperator
          ? "The reports controller's log says why it is behind. Mend that and restart it, which scans again. Delete a report whose resource is gone."
          : TELL_OPERATORS,
        commands:
          isOperator && deployment
            ? [kubectlFor(deployment, 'logs', '--tail=50'), kubectlFor(deployment, 'rollout restart')]
            : [],
        next: 'get stale-reports -A',
      }),
    });
  }
}
