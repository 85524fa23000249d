import type { Catalog } from '../../kube/discovery/catalog.js';
import { parseKindSelector, resolveKindSelector, type Target } from '../policy/kind-selector.js';
import type { Selector } from '../policy/policy.js';
import { describeResourceSelector, resolveResourceSelector } from '../policy/resource-rule.js';
import { isGlob } from '../values/glob.js';

export interface ResolvedSelector {
  readonly text: string;
  /** Undefined when the selector cannot be read at all. */
  readonly targets: readonly Target[] | undefined;
  /** It spells out a kind or resource, where a wildcard merely sweeps it up. */
  readonly explicit: boolean;
}

export function resolveSelector(selector: Selector, catalog: Catalog): ResolvedSelector {
  if (typeof selector === 'string') {
    const parsed = parseKindSelector(selector);
    return {
      text: selector,
      targets: parsed && resolveKindSelector(parsed, catalog),
      explicit: !isGlob(parsed?.kind ?? ''),
    };
  }
  const targets = resolveResourceSelector(selector, catalog);
  return { text: describeResourceSelector(selector, targets), targets, explicit: !selector.resource.startsWith('*') };
}
