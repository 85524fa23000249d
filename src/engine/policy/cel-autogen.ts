import { isDeepStrictEqual } from 'node:util';
import { asArray, asStrings, at, hasFields, type JsonRecord } from '../../runtime/json.js';
import { resourceRulesOf, type ResourceSelector, resourceSelectorsOf } from './resource-rule.js';

const CONTROLLERS = [
  { name: 'autogen-apps', group: 'apps', resources: ['daemonsets', 'deployments', 'replicasets', 'statefulsets'] },
  { name: 'autogen-jobs', group: 'batch', resources: ['jobs'] },
  { name: 'autogen-cronjobs', group: 'batch', resources: ['cronjobs'] },
];

export interface GeneratedResourceRule {
  readonly name: string;
  readonly rule: JsonRecord;
  readonly selectors: readonly ResourceSelector[];
  /** It is for a custom workload, whose Pod templates are found by their shape. */
  readonly isCustom: boolean;
}

/** `resource.version.group`, or a plural alone, whose group discovery has to tell. */
function customRule(entry: string, operations: unknown): GeneratedResourceRule[] {
  const [, resource, version = '*', group = '*'] = /^([a-z][-a-z\d]*)(?:\.(\w+)\.([-.\w]+))?$/.exec(entry) ?? [];
  if (!resource || entry === 'none' || CONTROLLERS.some(({ resources }) => resources.includes(entry))) return [];
  const rule = { apiGroups: [group], apiVersions: [version], resources: [resource], operations };
  const selectors = [{ group, version, resource, scope: '*', isBareName: resource === entry }];
  return [{ name: `autogen-${entry}`, rule, selectors, isCustom: true }];
}

/** The resource rules that carry a CEL policy about Pods over to Pod controllers. */
export function generateResourceRules(spec: JsonRecord): GeneratedResourceRule[] {
  const [rule, ...more] = resourceRulesOf(spec);
  const constraints = spec.matchConstraints;
  const isAboutAllPods =
    rule !== undefined &&
    more.length === 0 &&
    isDeepStrictEqual([rule.apiGroups, rule.apiVersions, rule.resources], [[''], ['v1'], ['pods']]) &&
    asArray(rule.resourceNames).length === 0 &&
    asArray(at(constraints, 'excludeResourceRules')).length === 0 &&
    asArray(at(constraints, 'objectSelector', 'matchExpressions')).length === 0 &&
    !hasFields(at(constraints, 'objectSelector', 'matchLabels'));
  if (!isAboutAllPods) return [];

  const chosen = at(spec, 'autogen', 'podControllers', 'controllers');
  const builtIn = CONTROLLERS.flatMap(({ name, group, resources: all }) => {
    const resources = Array.isArray(chosen) ? all.filter((resource) => asStrings(chosen).includes(resource)) : all;
    if (resources.length === 0) return [];
    const carried = { apiGroups: [group], apiVersions: ['v1'], resources, operations: rule.operations };
    return [{ name, rule: carried, selectors: resourceSelectorsOf(carried), isCustom: false }];
  });
  return [...builtIn, ...[...new Set(asStrings(chosen))].flatMap((entry) => customRule(entry, rule.operations))];
}
