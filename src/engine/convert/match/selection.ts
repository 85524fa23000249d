import { writeJson } from '../../../formats/json-text.js';
import { annotationsOf } from '../../../kube/object.js';
import { groupBy } from '../../../runtime/group-by.js';
import { asRecord, asStrings, asText, at, hasFields, isSameData, type JsonRecord } from '../../../runtime/json.js';
import { filtersOf } from '../../classic/match.js';
import { type Operation, OPERATIONS, usualOperation } from '../../match/admission.js';
import { AUTOGEN_ANNOTATION, expandRules, runnableRule } from '../../policy/classic-autogen.js';
import { descriptionsOf, kindsOf } from '../../policy/classic-rule.js';
import { settingsOf } from '../../policy/settings.js';
import { isGlob } from '../../values/glob.js';
import { textAt } from '../../values/record.js';
import { and, assuming, or } from '../cel/logic.js';
import { type Cel, identifier, isFalse, literal, TRUE } from '../cel/node.js';
import { among, equal, orValue, pathFrom, select } from '../cel/terms.js';
import { cannot } from '../refusal.js';
import type { Origin } from '../source.js';
import { valueOr } from '../values/value.js';
import { type Filtered, fitsNamespaceSelector, fitsRule } from './filters.js';
import { isOperation, REQUEST_KIND, requestNamespaceOf, type Requests, subjectOf } from './request.js';
import { type Cell, isPodTarget, type RuleTarget, targetsOfRules } from './targets.js';

/** A rule as it is converted: with its autogen copies, if one body can do for all. */
export interface RuleUnit {
  readonly name: string;
  readonly rule: JsonRecord;
  /** The rule, and then the copies, of which only `name`, `match` and `exclude` count. */
  readonly variants: readonly JsonRecord[];
}

export function unitsOf({ policy, spec }: Origin): RuleUnit[] {
  const expanded = expandRules(settingsOf(spec).rules, asText(annotationsOf(policy)[AUTOGEN_ANNOTATION]));
  const alone = (rule: JsonRecord): RuleUnit => ({ name: textAt(rule, 'name'), rule, variants: [rule] });
  return expanded.flatMap(({ rule, generatedFor }) => {
    if (generatedFor) return [];
    const copies = expanded.filter(
      (each) => each.generatedFor && ['validate', 'mutate'].every((body) => each.rule[body] === rule[body]),
    );
    const isAboutPods = kindsOf(rule.match).every((kind) => /^(v1\/)?Pod$/.test(kind));
    if (!isAboutPods) return [rule, ...copies.map(runnableRule)].map(alone);
    return { ...alone(rule), variants: [rule, ...copies.map((copy) => copy.rule)] };
  });
}

/** Which requests a rule is about. */
export interface Selection {
  readonly cells: readonly Cell[];
  readonly requests: Requests;
  /** What resource rules cannot say. */
  readonly condition: Cel;
  readonly namespaceSelector: JsonRecord | undefined;
}

/** The namespace selector that every filter has, if `matchConstraints` can hold it with the same meaning. */
function sharedNamespaceSelector({ rule }: RuleUnit, targets: readonly RuleTarget[]): JsonRecord | undefined {
  const [first, ...others] = filtersOf(rule.match).map((filter) => at(filter, 'resources', 'namespaceSelector'));
  const isShared = hasFields(first) && others.every((other) => isSameData(other, first)) && !isGlob(writeJson(first));
  return isShared && targets.every(({ namespaced }) => namespaced) ? asRecord(first) : undefined;
}

/** Tells these cells from all the others. */
export function isAmongCells(own: readonly Cell[], all: readonly Cell[]): Cel {
  const kindsIn = (cells: readonly Cell[]): string[] => [...new Set(cells.map(({ target }) => target.kind))];
  const operations = OPERATIONS.filter((operation) => all.some((cell) => cell.operation === operation));
  const isTarget = (target: RuleTarget): Cel => {
    const namesakes = all.map((cell) => cell.target).filter(({ kind }) => kind === target.kind || kind === '*');
    const part = (name: 'group' | 'version'): Cel =>
      target[name] === '*' || namesakes.every((other) => other[name] === target[name])
        ? TRUE
        : equal(pathFrom('request', 'kind', name), target[name]);
    const resource = pathFrom('request', 'resource', 'resource');
    const isKind = all.some((cell) => cell.target.subresource)
      ? equal(resource, target.resource)
      : equal(REQUEST_KIND, target.kind);
    const subresource = orValue(select(identifier('request'), 'subResource', true), literal(''));
    return and(
      target.kind === '*' || kindsIn(all).length === 1 ? TRUE : isKind,
      part('group'),
      part('version'),
      namesakes.every((other) => other.subresource === target.subresource)
        ? TRUE
        : among(subresource, literal(isPodTarget(target) ? ['', 'ephemeralcontainers'] : [target.subresource])),
    );
  };
  const rows = Array.from(
    groupBy(own, ({ target }) => target),
    ([target, cells]) => ({
      isTarget: isTarget(target),
      isOperation: isOperation({ operations }, ...cells.map(({ operation }) => operation)),
    }),
  );
  const alike = groupBy(rows, (row) => row.isOperation.key).values();
  return or(...Array.from(alike, (same) => and(or(...same.map((row) => row.isTarget)), same[0].isOperation)));
}

/** One condition from those of the cells. */
export function conditionOfCells(
  cells: readonly (Cell & { readonly condition: Cel })[],
  all: readonly Cell[] = cells,
): Cel {
  const groups = [...groupBy(cells, ({ condition }) => condition.key).values()];
  const isAll = groups.length === 1 && cells.length === all.length;
  return or(...groups.map((same) => and(isAll ? TRUE : isAmongCells(same, all), same[0].condition)));
}

export const filteredAs = (cell: Cell, requests: Requests): Filtered => ({
  ...cell,
  object: subjectOf(requests),
  namespace: valueOr(requestNamespaceOf(requests.targets), ''),
});

export interface SelectionOptions extends Pick<Requests, 'isMutating' | 'root'> {
  /** What a filter that lists no operations is called for. */
  readonly usual: readonly Operation[];
  /** False if the rule can do nothing in requests of one operation. */
  readonly acts: (requests: Requests) => boolean;
}

export function selectionOf(origin: Origin, unit: RuleUnit, { usual, acts, ...traits }: SelectionOptions): Selection {
  const targets = targetsOfRules(origin, unit.variants);
  const namespaceSelector = sharedNamespaceSelector(unit, targets);
  const known = namespaceSelector ? fitsNamespaceSelector(namespaceSelector) : TRUE;
  const listed = descriptionsOf(unit.rule.match).flatMap((description) => asStrings(description.operations));
  const heard = OPERATIONS.filter((operation) => usual.includes(operation) || listed.includes(operation));
  const base = { ...traits, targets, isShifted: unit.variants.length > 1 };
  const conditionOf = (cell: Cell, requests: Requests): Cel =>
    assuming(known, or(...unit.variants.map((variant) => fitsRule(variant, filteredAs(cell, requests)))));
  const possible = heard.flatMap((operation) => {
    const requests = { ...base, operations: [operation] };
    const own = targets
      .filter(({ subresource }) => (subresource ? usualOperation(subresource) === operation : operation !== 'CONNECT'))
      .map((target) => ({ target, operation }))
      .filter((cell) => !isFalse(conditionOf(cell, requests)));
    return own.length > 0 && acts(requests) ? own : [];
  });
  if (possible.length === 0) cannot('the rule', 'It has no effect on any request, so it needs no twin. Remove it.');
  const requests = {
    ...base,
    targets: targets.filter((target) => possible.some((cell) => cell.target === target)),
    operations: heard.filter((operation) => possible.some((cell) => cell.operation === operation)),
  };
  const cells = possible.map((cell) => ({ ...cell, condition: conditionOf(cell, requests) }));
  return { cells, requests, namespaceSelector, condition: conditionOfCells(cells) };
}
