import type { Catalog } from '../../kube/discovery/catalog.js';
import { apiVersionOf } from '../../kube/resource-type.js';
import { asArray, asRecords, asStrings, asText, at, type JsonRecord } from '../../runtime/json.js';
import { PolicyError } from '../plan/plan.js';
import type { Target } from './kind-selector.js';

/** One group, version and resource out of a Kubernetes admission resource rule. Each may be `*`. */
export interface ResourceSelector {
  readonly group: string;
  readonly version: string;
  /** Plural, with a subresource if any: `pods`, `pods/exec`, `*`. */
  readonly resource: string;
  readonly scope: string;
  /** Only the plural was given. It names the preferred version, and nothing if several groups have it. */
  readonly isBareName?: boolean;
}

/** Three short lists multiply to millions, so the product is bounded before it is made. */
const MAX_SELECTORS = 10_000;
export const TOO_MANY_SELECTORS = `resource rules name over ${MAX_SELECTORS} combinations of group, version and resource`;

export function namesTooMany(rules: unknown): boolean {
  const combinations = ({ apiGroups, apiVersions, resources }: JsonRecord): number =>
    asArray(apiGroups).length * asArray(apiVersions).length * asArray(resources).length;
  return asRecords(rules).reduce((sum, rule) => sum + combinations(rule), 0) > MAX_SELECTORS;
}

/** For evaluation, where leaving a rule out could change the outcome. */
export function requireResourceRules(rules: unknown): JsonRecord[] {
  if (namesTooMany(rules)) throw new PolicyError(`its ${TOO_MANY_SELECTORS}`);
  return asRecords(rules);
}

/** None, if they name too many. */
export function resourceRulesOf(spec: JsonRecord): JsonRecord[] {
  const rules = at(spec, 'matchConstraints', 'resourceRules');
  return namesTooMany(rules) ? [] : asRecords(rules);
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
  if (selector.isBareName) {
    const named = catalog.preferred().filter((type) => type.resource === resource);
    return named.length === 1 ? named.map((type) => ({ type, subresource })) : [];
  }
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
  const named = (selector.isBareName ? targets[0]?.type : undefined) ?? selector;
  return [apiVersionOf(named), kind ?? resource, ...subresource].join('/');
}
