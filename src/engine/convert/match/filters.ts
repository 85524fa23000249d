import {
  asArray,
  asRecord,
  asRecords,
  asStrings,
  at,
  hasFields,
  isRecord,
  type JsonRecord,
} from '../../../runtime/json.js';
import { filtersOf, subjectName } from '../../classic/match.js';
import { hasVariables } from '../../classic/variables.js';
import type { Operation } from '../../match/admission.js';
import { type KindSelector, parseKindSelector } from '../../policy/kind-selector.js';
import { isGlob, matchesGlob } from '../../values/glob.js';
import { textAt } from '../../values/record.js';
import { textOf } from '../../values/text.js';
import { fitsAnyGlob, fitsGlob } from '../cel/glob.js';
import { and, choose, not, or } from '../cel/logic.js';
import { type Cel, FALSE, identifier, isTrue, literal, named, TRUE } from '../cel/node.js';
import { among, equal, orValue, pathFrom, select } from '../cel/terms.js';
import { cannot, requireOnly } from '../refusal.js';
import { NAME } from '../values/field-type.js';
import { itemsOf, keysOf, someItem } from '../values/items.js';
import { computed, fieldOf, testOf, type Value, valueOr } from '../values/value.js';
import { USER_GROUPS, USERNAME } from './request.js';
import type { RuleTarget } from './targets.js';

/* `match` and `exclude`, as `classic/match.ts` reads them. */

/** What a filter is put to. */
export interface Filtered {
  readonly target: RuleTarget;
  /** Undefined for a cleanup, which is no request. */
  readonly operation: Operation | undefined;
  readonly object: Value;
  readonly namespace: Cel;
}

const NAMESPACE_LABELS = named(
  'namespaceLabels',
  orValue(select(select(identifier('namespaceObject'), 'metadata', true), 'labels', true), literal({})),
);

function fitsKinds(kinds: readonly string[], { target }: Filtered): Cel {
  const fits = (selector: KindSelector): Cel => {
    const isItself =
      selector.subresource === '' && target.kind === 'Pod' && target.subresource === 'ephemeralcontainers';
    if (!isItself && !matchesGlob(selector.subresource, target.subresource)) return FALSE;
    const parts = (['kind', 'group', 'version'] as const).map((part) =>
      fitsGlob(target[part] === '*' ? pathFrom('request', 'kind', part) : literal(target[part]), selector[part]),
    );
    return and(...parts);
  };
  return or(...kinds.flatMap((text) => parseKindSelector(text) ?? []).map(fits));
}

function hasPair(map: Value, key: string, wanted: string): Cel {
  if (!isGlob(key)) return testOf(fieldOf(map, key), ({ cel }) => fitsGlob(cel, wanted), false);
  return someItem(keysOf(map), ({ cel }) => and(fitsGlob(cel, key), fitsGlob(select(map.cel, cel), wanted)));
}

const hasPairs = (map: Value, pairs: unknown): Cel =>
  and(...Object.entries(asRecord(pairs)).map(([key, wanted]) => hasPair(map, key, textOf(wanted))));

export function fitsSelector(labels: Value, selector: JsonRecord): Cel {
  const expressions = asRecords(selector.matchExpressions).map((requirement) => {
    const [label, operator] = [fieldOf(labels, textAt(requirement, 'key')), textAt(requirement, 'operator')];
    if (!/^(In|NotIn|Exists|DoesNotExist)$/.test(operator))
      cannot(`the selector's operator ${operator}`, 'Kubernetes has no such operator.');
    const holds = operator.endsWith('In')
      ? testOf(label, ({ cel }) => among(cel, literal(asStrings(requirement.values))), false)
      : label.present;
    return /Not/.test(operator) ? not(holds) : holds;
  });
  return and(hasPairs(labels, selector.matchLabels), ...expressions);
}

export const fitsNamespaceSelector = (selector: JsonRecord): Cel =>
  fitsSelector(computed(NAMESPACE_LABELS, { kind: 'object', field: () => ({ type: NAME }) }), selector);

const RESOURCE_FIELDS = [
  'kinds',
  'operations',
  'name',
  'names',
  'namespaces',
  'annotations',
  'selector',
  'namespaceSelector',
];

function fitsResources(resources: JsonRecord, filtered: Filtered): Cel {
  requireOnly(resources, RESOURCE_FIELDS, 'resources.');
  const { target, operation, object } = filtered;
  const listed = (field: string): string[] =>
    asStrings([resources[field]].flat()).filter((item) => item !== '' || field === 'namespaces');
  const fits = (field: string, text: Cel): Cel =>
    listed(field).length === 0 ? TRUE : fitsAnyGlob(text, listed(field));
  const metadata = fieldOf(object, 'metadata');
  const own = fieldOf(metadata, 'name');
  const name = choose(own.present, own.cel, valueOr(fieldOf(metadata, 'generateName'), ''));
  const isNamespace =
    target.kind === '*' ? equal(select(object.cel, 'kind'), 'Namespace') : literal(target.kind === 'Namespace');
  const { selector, namespaceSelector } = resources;
  const selectsNamespace = isRecord(namespaceSelector);
  const ofNamespace = (): Cel =>
    operation === undefined && isTrue(isNamespace)
      ? TRUE
      : and(not(isNamespace), fitsNamespaceSelector(asRecord(namespaceSelector)));
  return and(
    listed('kinds').length > 0 ? fitsKinds(listed('kinds'), filtered) : TRUE,
    operation === undefined ? TRUE : fits('operations', literal(operation)),
    fits('name', name),
    fits('names', name),
    fits('namespaces', choose(isNamespace, name, target.namespaced === false ? literal('') : filtered.namespace)),
    hasPairs(fieldOf(metadata, 'annotations'), resources.annotations),
    isRecord(selector) ? fitsSelector(fieldOf(metadata, 'labels'), selector) : TRUE,
    selectsNamespace ? ofNamespace() : TRUE,
  );
}

function fitsSubjects(subjects: readonly JsonRecord[]): Cel {
  const names = (isGroup: boolean): string[] =>
    subjects.filter(({ kind }) => (kind === 'Group') === isGroup).map(subjectName);
  return or(
    testOf(USERNAME, ({ cel }) => fitsAnyGlob(cel, names(false)), false),
    someItem(itemsOf(USER_GROUPS), ({ cel }) => fitsAnyGlob(cel, names(true))),
  );
}

function fitsFilter(filter: JsonRecord, filtered: Filtered): Cel {
  for (const field of ['roles', 'clusterRoles'])
    if (asArray(filter[field]).length > 0)
      cannot(field, "CEL policies are not told the requester's roles. Name users or groups under subjects.");
  if (hasVariables(filter)) cannot('a variable in match or exclude', 'Kyverno does not fill it in.');
  requireOnly(filter, ['resources', 'subjects', 'any', 'all'], 'match.');
  const subjects = asRecords(filter.subjects);
  if (subjects.length === 0 && !hasFields(filter.resources)) return FALSE;
  const isAsker = subjects.length === 0 ? TRUE : filtered.operation === undefined ? FALSE : fitsSubjects(subjects);
  return and(fitsResources(asRecord(filter.resources), filtered), isAsker);
}

export function fitsBlock(block: unknown, filtered: Filtered): Cel {
  const tests = filtersOf(block).map((filter) => fitsFilter(filter, filtered));
  return asRecords(at(block, 'any')).length > 0 ? or(...tests) : and(...tests);
}

export const fitsRule = (rule: JsonRecord, filtered: Filtered): Cel =>
  and(fitsBlock(rule.match, filtered), not(fitsBlock(rule.exclude, filtered)));
