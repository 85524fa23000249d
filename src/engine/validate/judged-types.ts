import type { Catalog } from '../../kube/discovery/catalog.js';
import { type ResourceType, supports } from '../../kube/resource-type.js';
import type { JsonRecord } from '../../runtime/json.js';
import { memoized } from '../../runtime/memoized.js';
import { resolveSelector } from '../match/selector.js';
import { familyOf, type PolicyBundle, policyNameOf, validatedSelectors } from './bundle.js';

const isEvent = (type: ResourceType): boolean => type.kind === 'Event' && ['', 'events.k8s.io'].includes(type.group);

function findTypes(policy: JsonRecord, catalog: Catalog): ResourceType[] {
  const isNamespaced = policyNameOf(policy).namespace !== '';
  const named = validatedSelectors(policy).map((selector) =>
    (resolveSelector(selector, catalog).targets ?? [])
      .filter(
        ({ type, subresource }) =>
          subresource === '' && supports(type, 'list') && !isEvent(type) && (type.namespaced || !isNamespaced),
      )
      .map(({ type }) => type),
  );
  // Each of a classic policy's rules can be for a version of its own.
  const choices = familyOf(policy) === 'classic' ? named : [named.flat()];
  return [
    ...new Set(
      choices.flatMap((types) =>
        types.filter((type) => catalog.versionsOf(type).find((served) => types.includes(served)) === type),
      ),
    ),
  ];
}

const remembered = memoized((catalog: Catalog) => memoized((policy: JsonRecord) => findTypes(policy, catalog)));

/** The stored types that a policy validates. Of several versions of one, it is the one that the cluster prefers. */
export const judgedTypes = (policy: JsonRecord, catalog: Catalog): readonly ResourceType[] =>
  remembered(catalog)(policy);

export function bundlesByType(bundles: readonly PolicyBundle[], catalog: Catalog): Map<ResourceType, PolicyBundle[]> {
  const byType = new Map<ResourceType, PolicyBundle[]>();
  for (const each of bundles)
    for (const type of judgedTypes(each.policy, catalog)) if (!byType.get(type)?.push(each)) byType.set(type, [each]);
  return byType;
}
