import type { Catalog } from '../kube/catalog.js';
import { asRecords, asStrings, asText, at, type JsonRecord } from '../kube/json.js';
import { apiVersionOf } from '../kube/resource-type.js';
import type { Target } from './kind-selector.js';

/** One group, version and resource out of a Kubernetes admission resource rule. Each may be `*`. */
export interface ResourceSelector {
  readonly group: string;
  readonly version: string;
  /** Plural, with a subresource if any: `pods`, `pods/exec`, `*`. */
  readonly resource: string;
  readonly scope: string;
}

export function resourceRulesOf(spec: JsonRecord): JsonRecord[] {
  return asRecords(at(spec, 'matchConstraints', 'resourceRules'));
}

export function resourceSelectorsOf(rule: JsonRecord): ResourceSelector[] {
  const scope = asText(rule.scope) ?? '*';
  return asStrings(rule.apiGroups).flatMap((group) =>
    asStrings(rule.apiVersions).flatMap((version) =>
      asStrings(rule.resources).map((resource) => ({ group, version, resource, scope })),
    ),
  );
}

const names = (pattern: string, value: string): boolean => pattern === '*' || pattern === value;

/** As the API server matches: `*` leaves subresources out, and `pods/*` takes in `pods` itself. */
export function resolveResourceSelector(selector: ResourceSelector, catalog: Catalog): Target[] {
  const { group, version, scope } = selector;
  const [resource = '', subresource = ''] = selector.resource.split('/');
  return (group === '*' || resource === '*' ? catalog.types : catalog.versionsOf({ group, resource }))
    .filter((type) => names(group, type.group) && names(version, type.version) && names(resource, type.resource))
    .filter((type) => names(scope, type.namespaced ? 'Namespaced' : 'Cluster'))
    .flatMap((type) =>
      ['', ...type.subresources]
        .filter((name) => names(subresource, name))
        .map((name) => ({ type, subresource: name })),
    );
}

/** In the spelling of a kind selector, `apps/v1/Deployment`, keeping the plural where no one kind is known for it. */
export function describeResourceSelector(selector: ResourceSelector, targets: readonly Target[]): string {
  const [resource = '', ...subresource] = selector.resource.split('/');
  const kind = resource === '*' ? undefined : targets[0]?.type.kind;
  return [apiVersionOf(selector), kind ?? resource, ...subresource].join('/');
}
