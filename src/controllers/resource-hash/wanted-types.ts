import { resolveSelector } from '../../engine/match/selector.js';
import type { Selector } from '../../engine/policy/policy.js';
import type { Catalog } from '../../kube/discovery/catalog.js';
import type { Problem } from '../../kube/problem.js';
import { resourceName, type ResourceType, supports } from '../../kube/resource-type.js';

export interface WantedType {
  readonly type: ResourceType;
  readonly skipped: Problem | undefined;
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

/** The types that these selectors need hashed. One that can never be is kept, with the reason, if it was named. */
export function wantedTypes(selectors: Iterable<Selector>, catalog: Catalog, hashSecrets: boolean): WantedType[] {
  const distinct = new Map([...selectors].map((selector) => [JSON.stringify(selector), selector]));
  const wanted = new Map<ResourceType, WantedType>();
  for (const selector of distinct.values()) {
    const { targets = [], explicit } = resolveSelector(selector, catalog);
    for (const { type, subresource } of targets) {
      if (subresource !== '') continue;
      const skipped = whySkipped(type, hashSecrets);
      if (explicit || skipped?.code !== 'UNSUPPORTED') wanted.set(type, { type, skipped });
    }
  }
  return [...wanted.values()];
}
