import { groupBy } from '../../../runtime/group-by.js';
import type { JsonRecord } from '../../../runtime/json.js';
import { isBuiltIn } from '../../convergence/built-in-defaults.js';
import { Schema } from '../../convergence/open-api.js';
import { type Operation, OPERATIONS } from '../../match/admission.js';
import { kindsOf } from '../../policy/classic-rule.js';
import { parseKindSelector } from '../../policy/kind-selector.js';
import { pluralOf } from '../../validate/offline.js';
import { isGlob, matchesGlob } from '../../values/glob.js';
import { cannot } from '../refusal.js';
import type { Origin } from '../source.js';
import { builtInSchemaOf } from '../values/object-type.js';

/** A resource or subresource that a rule names. A part that is left open is `*`. */
export interface RuleTarget {
  readonly group: string;
  readonly version: string;
  readonly kind: string;
  readonly resource: string;
  readonly subresource: string;
  /** Undefined if it is not known. */
  readonly namespaced: boolean | undefined;
  readonly schema: Schema;
}

export const isPodTarget = ({ group, kind, subresource }: RuleTarget): boolean =>
  group === '' && kind === 'Pod' && subresource === '';

/** What an entry of `kinds` stands for. */
export function targetsOfKind(origin: Origin, text: string): RuleTarget[] {
  const selector = parseKindSelector(text);
  if (
    !selector ||
    Object.values({ ...selector }).some((part) => part !== '*' && isGlob(part)) ||
    selector.subresource === '*'
  )
    return cannot(`the kind ${text}`, 'Resource rules take no such wildcard.');
  const { group, version, kind, subresource } = selector;
  if (kind === '*') return [{ ...selector, resource: '*', namespaced: undefined, schema: Schema.UNKNOWN }];
  const ofKind = origin.catalog.ofKind(kind);
  const served = ofKind.filter(
    (type) => matchesGlob(group, type.group) && (group !== '*' || matchesGlob(version, type.version)),
  );
  if (served.length > 0) {
    return Array.from(groupBy(served, (type) => type.group).values(), ([type, ...more]) => ({
      ...type,
      version: version === '*' && group === '*' && more.length === 0 && isBuiltIn(type) ? type.version : version,
      subresource,
      schema:
        builtInSchemaOf(type, type.version) ??
        origin.schemas.get([type, ...more].find((each) => each.version === version) ?? type) ??
        Schema.UNKNOWN,
    }));
  }
  const resource = pluralOf(kind);
  origin.notes.add(
    `There is no CRD of ${kind} here, so its resource is taken to be ${resource}, and each field to be what the rule uses it as. Give the CRD to be sure.`,
  );
  return [{ ...selector, resource, namespaced: undefined, schema: Schema.UNKNOWN }];
}

export function targetsOfRules(origin: Origin, rules: readonly JsonRecord[]): RuleTarget[] {
  const all = rules.flatMap((rule) => kindsOf(rule.match)).flatMap((text) => targetsOfKind(origin, text));
  if (all.length === 0) cannot('match', 'It names no kinds.');
  const byName = groupBy(all, ({ group, version, resource, subresource }) =>
    [group, version, resource, subresource].join(),
  );
  return Array.from(byName.values(), ([first]) => first);
}

/** A target, and one operation on it. */
export interface Cell {
  readonly target: RuleTarget;
  readonly operation: Operation;
}

/** A classic rule about Pods also sees the containers that `kubectl debug` adds. */
export function resourceRulesOfCells(cells: readonly Cell[], isAtAdmission: boolean): JsonRecord[] {
  const rows = Array.from(
    groupBy(cells, ({ target }) => target),
    ([target, own]) => ({
      target,
      operations: OPERATIONS.filter((operation) => own.some((cell) => cell.operation === operation)),
    }),
  );
  const alike = groupBy(rows, ({ target, operations }) => [target.group, target.version, ...operations].join());
  return Array.from(alike.values(), (same) => {
    const [{ target, operations }] = same;
    const resources = same.flatMap(({ target: each }) => [
      each.subresource ? `${each.resource}/${each.subresource}` : each.resource,
      ...(isAtAdmission && isPodTarget(each) && operations.includes('UPDATE') ? ['pods/ephemeralcontainers'] : []),
    ]);
    return { apiGroups: [target.group], apiVersions: [target.version], operations, resources: [...new Set(resources)] };
  });
}
