import type { Catalog } from '../../kube/discovery/catalog.js';
import { notServed, type Problem } from '../../kube/problem.js';
import { apiVersionOf, resourceName, type ResourceType, supports } from '../../kube/resource-type.js';
import type { JsonRecord } from '../../runtime/json.js';
import { kindsOf } from '../policy/classic-rule.js';
import { invalidSpec, type PolicyDefinition } from '../policy/policy.js';
import { resourceRulesOf, resourceSelectorsOf } from '../policy/resource-rule.js';
import { isGlob, matchesGlob } from '../values/glob.js';
import { filterListsOf } from './cleanup-policy.js';

/** What a run of a deleting or cleanup policy lists. The cleanup controller needs `list` and `delete` on each. */
export interface ListedTypes {
  readonly types: readonly ResourceType[];
  /** Those of `types` that share a kind's name, of which Kyverno lists only one. */
  readonly ambiguous: readonly ResourceType[];
  /** What the policy names in vain. */
  readonly faults: readonly Problem[];
}

interface Named {
  readonly text: string;
  readonly hasWildcard: boolean;
  readonly types: readonly ResourceType[];
}

/** Kyverno lists each group, version and resource exactly as it is spelt. */
function resourcesNamedBy(spec: JsonRecord, catalog: Catalog): Named[] {
  return resourceRulesOf(spec)
    .flatMap(resourceSelectorsOf)
    .map((selector) => {
      const text = `${apiVersionOf(selector)} ${selector.resource}`;
      const type = catalog.find(selector, selector.version);
      return { text, hasWildcard: text.includes('*'), types: type ? [type] : [] };
    });
}

/** Kyverno looks each kind up by its exact name, and in the core group first. */
function kindsNamedBy(spec: JsonRecord, catalog: Catalog): Named[] {
  return [...new Set(kindsOf(filterListsOf(spec.match)))].map((text) => {
    const slash = text.lastIndexOf('/');
    const [apiVersion, kind] = [text.slice(0, Math.max(0, slash)), text.slice(slash + 1)];
    const served = catalog.ofKind(kind).filter((type) => matchesGlob(apiVersion || '*', apiVersionOf(type)));
    const types = served.filter((type, index) => served.findIndex(({ group }) => group === type.group) === index);
    const core = types.find(({ group }) => group === '');
    return { text, hasWildcard: isGlob(kind), types: core ? [core] : types };
  });
}

export function typesListedBy(
  { policyKind, namespace, spec }: Pick<PolicyDefinition, 'policyKind' | 'namespace' | 'spec'>,
  catalog: Catalog,
): ListedTypes {
  const types = new Map<string, ResourceType>();
  const certain = new Set<string>();
  const faults: Problem[] = [];
  for (const named of (policyKind.family === 'Cleanup' ? kindsNamedBy : resourcesNamedBy)(spec, catalog)) {
    const name = named.text.slice(0, 200);
    if (named.hasWildcard) {
      faults.push(invalidSpec(`"${name}" selects nothing: Kyverno does not expand wildcards here.`));
      continue;
    }
    if (named.types.length === 0) faults.push(notServed(name));
    if (named.types.length > 1)
      faults.push(invalidSpec(`Several API groups have a ${name}, and Kyverno lists only one. Give its group.`));
    for (const type of named.types) {
      if (!supports(type, 'list', 'delete')) faults.push(invalidSpec(`${name} cannot be listed and deleted.`));
      else if (namespace && !type.namespaced)
        faults.push(invalidSpec(`${name} is cluster-scoped, and so out of a namespaced policy's reach.`));
      else if (!types.has(resourceName(type))) types.set(resourceName(type), type);
      if (named.types.length === 1) certain.add(resourceName(type));
    }
  }
  const listed = [...types.values()];
  return { types: listed, ambiguous: listed.filter((type) => !certain.has(resourceName(type))), faults };
}
