import type { MigrationState } from '../../../engine/convert/migration.js';
import { policyKindNamed } from '../../../engine/policy/policy.js';
import { policyNameOf } from '../../../engine/validate/bundle.js';
import { textAt } from '../../../engine/values/record.js';
import { shellWord } from '../../../formats/shell.js';
import { identityOf } from '../../../kube/object.js';
import { faultId, type ObjectEvidence } from '../finding.js';
import type { Inspection } from '../inspection.js';
import type { Surveyed } from '../migration-survey.js';
import { count, inNamespace, listOf, subjectsOf } from '../wording.js';

const WORDS: readonly (readonly [MigrationState | undefined, string, string])[] = [
  ['CONVERTIBLE', 'is convertible', 'are convertible'],
  ['NEEDS_PERSON', 'needs a person', 'need a person'],
  ['TWIN_UNPROVEN', 'has a twin', 'have a twin'],
  ['TWIN_DIFFERS', 'has a twin that differs', 'have a twin that differs'],
];

function aboutSurveyed({ object, state }: Surveyed): ObjectEvidence & Pick<Surveyed, 'state'> {
  const { kind, namespace, name } = policyNameOf(object);
  const type = policyKindNamed(kind) ?? { group: 'kyverno.io', resource: 'policyexceptions' };
  const subject = {
    apiVersion: textAt(object, 'apiVersion'),
    kind,
    namespace: namespace || undefined,
    name,
    uid: identityOf(object).uid,
  };
  return { audiences: [{ type, namespace }], subject, state };
}

export function checkMigration(inspection: Inspection, surveyed: readonly Surveyed[]): void {
  const evidence = surveyed.map(aboutSurveyed);
  inspection.report({
    id: 'migration-pending',
    evidence,
    describe(seen) {
      const parts = WORDS.flatMap(([state, one, many]) => {
        const { length } = seen.filter((each) => each.state === state);
        return length > 0 ? count(length, one, many) : [];
      });
      const isKnown = seen.every(({ state }) => state);
      return {
        code: 'migration-pending',
        summary: `${count(seen.length, 'policy or exception is', 'policies and exceptions are')} of the classic kinds, which Kyverno plans to stop running${isKnown ? `: ${listOf(parts, WORDS.length)}` : ''}.`,
        remedy: 'Convert each to a CEL kind, and cut over in the steps that kygraph checks.',
        next: 'migrate status',
      };
    },
  });
  for (const differing of evidence.filter(({ state }) => state === 'TWIN_DIFFERS')) {
    const { kind = '', namespace, name = '', uid = '' } = differing.subject;
    inspection.report({
      id: faultId('twin', uid),
      evidence: [differing],
      describe: (seen) => ({
        code: 'migration-twin-differs',
        summary: `${subjectsOf(seen)} and its CEL twin differ, so removing it would change what happens.`,
        remedy: 'See on which object they differ, and mend the twin before you cut over.',
        next: `migrate status ${shellWord(`${kind.toLowerCase()}.kyverno.io/${name}`)}${inNamespace(namespace)}`,
      }),
    });
  }
}
