import { findType } from '../../../engine/lookup.js';
import type { PolicyDefinition } from '../../../engine/policy/policy.js';
import { settingsOf } from '../../../engine/policy/settings.js';
import { textAt } from '../../../engine/values/record.js';
import { identityOf } from '../../../kube/object.js';
import { resourceName } from '../../../kube/resource-type.js';
import { groupBy } from '../../../runtime/group-by.js';
import { asRecord, asRecords } from '../../../runtime/json.js';
import { memoized } from '../../../runtime/memoized.js';
import { aboutPolicy, faultId, referenceTo } from '../finding.js';
import type { Inspection } from '../inspection.js';
import { nameOf, subjectsOf } from '../wording.js';

/** The sources that a classic policy spells out. Others show only when a clone fails. */
const sourcesOf = memoized(({ spec, namespace: policyNamespace }: PolicyDefinition) =>
  settingsOf(spec)
    .rules.flatMap(({ generate }) => [asRecord(generate), ...asRecords(asRecord(generate).foreach)])
    .map((pattern) => ({
      apiVersion: textAt(pattern, 'apiVersion'),
      kind: textAt(pattern, 'kind'),
      namespace: textAt(pattern, 'clone', 'namespace') || policyNamespace,
      name: textAt(pattern, 'clone', 'name'),
    }))
    .filter((source) => source.name !== '' && !Object.values(source).join().includes('{{')),
);

export const hasNamedSources = (policy: PolicyDefinition): boolean => sourcesOf(policy).length > 0;

/** Gives the faults of each policy, by its uid. */
export function checkCloneSources(inspection: Inspection): Map<string, string[]> {
  const wanted = inspection.policies.flatMap(({ definition }) =>
    sourcesOf(definition).flatMap(({ apiVersion, kind, namespace, name }) => {
      const type = findType(inspection.catalog, apiVersion, kind);
      return type ? { definition, type, namespace: type.namespaced ? namespace : '', name } : [];
    }),
  );
  const faults = new Map<string, string[]>();
  for (const [key, users] of groupBy(
    wanted,
    ({ type, namespace, name }) => `${resourceName(type)} ${namespace} ${name}`,
  )) {
    const [{ type, namespace, name }] = users;
    const found = inspection.watch(`The ${type.kind} objects that rules clone`, {
      resource: type,
      namespace: namespace || undefined,
      fieldSelector: `metadata.name=${name.replace(/[\\,=]/g, '\\$&')}`,
      metadataOnly: true,
      decode: identityOf,
    });
    if (found?.length !== 0) continue;
    const id = faultId('source', key);
    const source = referenceTo(type, { namespace, name });
    for (const { definition } of users) faults.set(definition.uid, [...(faults.get(definition.uid) ?? []), id]);
    inspection.report({
      id,
      evidence: users.map(({ definition }) => aboutPolicy(definition)),
      describe: (seen) => ({
        code: 'clone-source-missing',
        summary: `${nameOf(source)} does not exist, so ${subjectsOf(seen)} cannot clone it.`,
        remedy: 'Create it, or correct the rule. That restores no copy that is missing, so then regenerate those.',
        subjects: [source],
        next: 'get drift -A',
      }),
    });
  }
  return faults;
}
