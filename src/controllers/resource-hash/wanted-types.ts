import { resolveSelector } from '../../engine/match/selector.js';
import type { Selector } from '../../engine/policy/policy.js';
import type { Catalog } from '../../kube/discovery/catalog.js';
import type { Problem } from '../../kube/problem.js';
import { resourceName, type ResourceType, supports } from '../../kube/resource-type.js';
import { groupBy } from '../../runtime/group-by.js';

export interface WantedType {
  readonly type: ResourceType;
  readonly skipped: Problem | undefined;
  /** The namespaces whose policies want it, and the empty name if one of the cluster does. */
  readonly wantedIn: ReadonlySet<string>;
}

function whySkipped(type: ResourceType, hashSecrets: boolean): Problem | undefined {
  const name = resourceName(type);
  if (!supports(type, 'list', 'watch')) {
    return { code: 'UNSUPPORTED', message: `The cluster cannot list and watch ${name}, so they have no hashes.` };
  }
  if (name === 'events' || name === 'events.events.k8s.io') {
    return { code: 'UNSUPPORTED', message: 'Kyverno does not report on Events, so they are not hashed.' };
  }
  if (name === 'secrets' && !hashSecrets) {
    return {
      code: 'DISABLED',
      message: "Secrets are hashed only with --hash-secrets: a hash helps to guess a Secret's content.",
    };
  }
  return undefined;
}

/** A selector of a namespaced policy has its namespace, and any other has none. */
export type PlacedSelector = readonly [selector: Selector, namespace: string];

/** The types that these selectors need hashed. One that can never be is kept, with the reason, if it was named. */
export function wantedTypes(selectors: Iterable<PlacedSelector>, catalog: Catalog, hashSecrets: boolean): WantedType[] {
  const wanted = new Map<ResourceType, WantedType & { readonly wantedIn: Set<string> }>();
  for (const same of groupBy(selectors, ([selector]) => JSON.stringify(selector)).values()) {
    const { targets = [], explicit } = resolveSelector(same[0][0], catalog);
    const namespaces = [...new Set(same.map(([, namespace]) => namespace))];
    for (const { type, subresource } of targets) {
      const skipped = whySkipped(type, hashSecrets);
      const places = namespaces.filter((namespace) => type.namespaced || namespace === '');
      if (subresource !== '' || places.length === 0 || (!explicit && skipped?.code === 'UNSUPPORTED')) continue;
      const entry = wanted.get(type) ?? { type, skipped, wantedIn: new Set() };
      for (const place of places) entry.wantedIn.add(place);
      wanted.set(type, entry);
    }
  }
  return [...wanted.values()];
}
