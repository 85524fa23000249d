import { shellWord } from '../../../formats/shell.js';
import { groupBy } from '../../../runtime/group-by.js';
import type { Drift } from '../../drift/drift.js';
import { aboutPolicy, faultId, type ObjectEvidence } from '../finding.js';
import type { Inspection } from '../inspection.js';
import { controllerFaultId } from '../kyverno/survey.js';
import type { RightsCheck } from '../rights/check.js';
import { count, inNamespace, subjectsOf } from '../wording.js';

const CHECK = 'Whether all that rules generate is there';
/** Kyverno may take this long over a change before the change has a request. */
const GRACE_MS = 20_000;

function aboutDrift(drift: Drift): ObjectEvidence & { readonly drift: Drift } {
  const { scope, resource, since } = drift;
  return { audiences: [scope], subject: resource, since, drift };
}

/** `causes` has the faults that keep each policy from generating, by its uid. */
export function checkDrift(
  inspection: Inspection,
  rights: RightsCheck,
  causes: ReadonlyMap<string, readonly string[]>,
): void {
  const { latest } = inspection.controllers.drift;
  if (!latest) return inspection.waitFor(CHECK);
  for (const { problem } of latest.gaps) if (problem.code !== 'UNSUPPORTED') inspection.skip(CHECK, problem);
  const unsupported = latest.gaps.flatMap(({ problem, policy }) =>
    problem.code === 'UNSUPPORTED' && policy ? { ...aboutPolicy(policy), problem } : [],
  );
  inspection.report({
    id: 'output-not-checked',
    evidence: unsupported,
    describe: (seen) => ({
      code: 'output-not-checked',
      summary: `kygraph cannot work out all that ${subjectsOf(seen)} should have generated. ${seen[0].problem.message}`,
      remedy: 'Nothing. Failures that Kyverno reports as Events are still found.',
    }),
  });

  // What has a request waiting is the backlog's to tell.
  const due = latest.items.filter(
    ({ state, since, isUncertain, isQueued }) =>
      state !== 'ORPHANED' && !isUncertain && !isQueued && latest.takenAt - (since ?? 0) >= GRACE_MS,
  );
  for (const [key, own] of groupBy(due, ({ state, policy }) => `${state} ${policy?.uid ?? ''}`)) {
    const [{ state, policy, policyName }] = own;
    if (!policy) continue;
    const isMissing = state === 'MISSING';
    inspection.report({
      id: faultId('drift', key),
      evidence: own.map(aboutDrift),
      causedBy: [
        ...(causes.get(policy.uid) ?? []),
        ...rights.faultsOf(aboutPolicy(policy)),
        controllerFaultId('background-controller'),
        'backlog',
      ],
      describe(seen, isOperator) {
        const namespaces = new Set(seen.map(({ drift }) => drift.scope.namespace));
        const where = (namespaces.size === 1 && inNamespace([...namespaces][0])) || ' -A';
        const why = isOperator ? (seen.find(({ drift }) => drift.cause)?.drift.cause ?? '') : '';
        return {
          code: isMissing ? 'output-missing' : 'output-different',
          summary: isMissing
            ? `${count(seen.length, 'object that', 'objects that')} ${policyName} should have generated ${seen.length === 1 ? 'is' : 'are'} missing: ${subjectsOf(seen)}. ${why}`.trim()
            : `${count(seen.length, 'synchronised object')} of ${policyName} ${seen.length === 1 ? 'differs' : 'differ'} from what the rule would make: ${subjectsOf(seen)}.`,
          remedy: 'Kyverno does not try again by itself. Once the cause is mended, file new requests.',
          next: `regenerate --policy ${shellWord(policyName)}${where}`,
        };
      },
    });
  }
}
