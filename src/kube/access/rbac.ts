import { asRecords, asStrings, at, type JsonRecord } from '../../runtime/json.js';
import { matchesLabels, readLabelSelector } from '../label-selector.js';
import { labelsOf } from '../object.js';
import type { Action } from './subject-review.js';

/** Whether RBAC rules allow an action. A `*` in the action is allowed only by a `*`. */
export function rulesAllow(rules: readonly JsonRecord[], action: Action): boolean {
  const { verb, group, resource, subresource, name } = action;
  const resources = subresource ? [`${resource}/${subresource}`, `*/${subresource}`] : [resource];
  const lists = (listed: unknown, ...wanted: string[]): boolean =>
    asStrings(listed).some((item) => item === '*' || wanted.includes(item));
  return rules.some((rule) => {
    const names = asStrings(rule.resourceNames);
    return (
      lists(rule.verbs, verb) &&
      lists(rule.apiGroups, group) &&
      lists(rule.resources, ...resources) &&
      (names.length === 0 || names.includes(name ?? ''))
    );
  });
}

/** Whether whoever has `held` has all that `granted` gives in a namespace. */
export function rulesCover(held: readonly JsonRecord[], granted: readonly JsonRecord[]): boolean {
  return granted.every((rule) => {
    const names = asStrings(rule.resourceNames);
    return asStrings(rule.verbs).every((verb) =>
      asStrings(rule.apiGroups).every((group) =>
        asStrings(rule.resources).every((text) => {
          const [resource = '', subresource] = text.split('/');
          const allows = (name?: string): boolean => rulesAllow(held, { verb, group, resource, subresource, name });
          return names.length === 0 ? allows() : names.every(allows);
        }),
      ),
    );
  });
}

/** A ClusterRole's rules. Those of an aggregated one are gathered here, since the controller manager's copy can lag. */
export function rulesOf(role: JsonRecord, clusterRoles: readonly JsonRecord[]): JsonRecord[] {
  const reached = new Set([role]);
  const rules: JsonRecord[] = [];
  for (const member of reached) {
    const selectors = asRecords(at(member, 'aggregationRule', 'clusterRoleSelectors')).map(readLabelSelector);
    if (selectors.length === 0) rules.push(...asRecords(member.rules));
    for (const other of clusterRoles)
      if (selectors.some((selector) => matchesLabels(selector, labelsOf(other)))) reached.add(other);
  }
  return rules;
}
