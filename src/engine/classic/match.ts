import { matchesLabels } from '../../kube/label-selector.js';
import { annotationsOf, identityOf, labelsOf } from '../../kube/object.js';
import { asRecord, asRecords, asStrings, at, hasFields, isRecord, type JsonRecord } from '../../runtime/json.js';
import { matchesWildcard } from '../limits.js';
import { selectorOf } from '../lookup.js';
import {
  dependsOn,
  describeSelector,
  lacks,
  matchNamespace,
  type MatchRequest,
  type UnknownPart,
} from '../match/match-request.js';
import { every, listed, type MatchVerdict, no, some, unknown, YES } from '../match/verdict.js';
import { parseKindSelector } from '../policy/kind-selector.js';
import { isGlob } from '../values/glob.js';
import { textAt } from '../values/record.js';
import { textOf } from '../values/text.js';

export interface MatchInput extends MatchRequest {
  /** The labels of the object's namespace. */
  readonly namespaceLabels: JsonRecord;
}

const anyMatches = (patterns: readonly string[], text: string): boolean =>
  patterns.some((pattern) => matchesWildcard(pattern, text));

function matchKinds(kinds: readonly string[], { type, subresource }: MatchRequest): MatchVerdict {
  const selectors = kinds
    .flatMap((text) => parseKindSelector(text) ?? [])
    .filter((selector) =>
      (['group', 'version', 'kind'] as const).every((part) => matchesWildcard(selector[part], type[part])),
    );
  if (selectors.length === 0) return no('KIND', `it is for ${listed(kinds)}`);
  const isPodItself = type.kind === 'Pod' && subresource === 'ephemeralcontainers';
  const covered = selectors.map((selector) => selector.subresource);
  if (anyMatches(covered, subresource) || (isPodItself && covered.includes(''))) return YES;
  const asked = subresource ? `the subresource ${type.kind}/${subresource}` : `the ${type.kind} itself`;
  return no('SUBRESOURCE', `it is for ${listed(kinds)}, which does not cover ${asked}`);
}

function hasEntry(map: JsonRecord, [key, value]: [string, unknown]): boolean {
  return Object.entries(map).some(
    ([name, text]) => matchesWildcard(key, name) && matchesWildcard(textOf(value), textOf(text)),
  );
}

/** Kyverno allows wildcards in `matchLabels`. */
export function selects(selector: JsonRecord, labels: JsonRecord): boolean {
  const entries = Object.entries(asRecord(selector.matchLabels));
  const wild = entries.filter(([key, value]) => isGlob(key + textOf(value)));
  const matchLabels = Object.fromEntries(entries.filter((entry) => !wild.includes(entry)));
  return (
    wild.every((entry) => hasEntry(labels, entry)) && matchesLabels(selectorOf({ ...selector, matchLabels }), labels)
  );
}

/** Kyverno passes over an empty item, except among namespaces. */
function itemsOf(resources: JsonRecord, field: string): string[] {
  const written = resources[field];
  return asStrings(Array.isArray(written) ? written : [written]).filter(
    (item) => item !== '' || field === 'namespaces',
  );
}

/** It objects to the first field of a `resources` block that the event does not fit. */
function matchResources(resources: JsonRecord, input: MatchInput): MatchVerdict {
  const { object, operation } = input;
  const isNamespace = object.kind === 'Namespace';
  const { namespace, name: given } = identityOf(object);
  const name = given || textAt(object, 'metadata', 'generateName');
  const misses = (field: string, text: string): string | undefined => {
    const items = itemsOf(resources, field);
    return items.length === 0 || anyMatches(items, text) ? undefined : listed(items);
  };
  const [kinds, operations] = [itemsOf(resources, 'kinds'), itemsOf(resources, 'operations')];
  const kind = kinds.length > 0 ? matchKinds(kinds, input) : YES;
  if (kind.result !== 'matched') return kind;
  if (operations.length > 0 && !operations.includes(operation))
    return no('OPERATION', `it is for ${listed(operations)}, not ${operation}`);
  const names = misses('name', name) ?? misses('names', name);
  if (names !== undefined) return no('NAME', `it is for objects named ${names}`);
  const namespaces = misses('namespaces', isNamespace ? name : namespace);
  if (namespaces !== undefined) return no('NAMESPACE', `it is for the namespaces ${namespaces}`);
  const { annotations, selector, namespaceSelector } = resources;
  if (lacks(input, 'mutation') && (hasFields(annotations) || hasFields(selector)))
    return unknown(hasFields(selector) ? 'OBJECT_SELECTOR' : 'ANNOTATIONS', `it ${dependsOn('mutation')}`);
  if (!Object.entries(asRecord(annotations)).every((entry) => hasEntry(annotationsOf(object), entry)))
    return no('ANNOTATIONS', `the object's annotations do not fit ${describeSelector({ matchLabels: annotations })}`);
  if (isRecord(selector) && !selects(selector, labelsOf(object)))
    return no('OBJECT_SELECTOR', `the object's labels do not fit ${describeSelector(selector)}`);
  if (!isRecord(namespaceSelector)) return YES;
  if (isNamespace) return no('NAMESPACE_SELECTOR', 'a namespace selector never selects a Namespace itself');
  return matchNamespace(input, namespaceSelector, (part) => selects(part, input.namespaceLabels));
}

export function subjectName(subject: JsonRecord): string {
  const name = textAt(subject, 'name');
  return subject.kind === 'ServiceAccount' ? `system:serviceaccount:${textAt(subject, 'namespace')}:${name}` : name;
}

const describeSubjects = (subjects: unknown): string =>
  listed(asRecords(subjects).map((subject) => `${subject.kind === 'Group' ? 'group ' : ''}${subjectName(subject)}`));

function matchRequester(filter: JsonRecord, input: MatchRequest): MatchVerdict {
  const { requester } = input;
  const has = (part: UnknownPart, found: boolean | undefined, miss: string): MatchVerdict => {
    if (found) return YES;
    return !requester || lacks(input, part) ? unknown('USER', `it ${dependsOn(part)}`) : no('USER', miss);
  };
  const holds = (part: 'roles' | 'clusterRoles', what: string): MatchVerdict => {
    const wanted = asStrings(filter[part]);
    const found = requester?.[part].some((role) => wanted.includes(role));
    return wanted.length === 0 ? YES : has(part, found, `the user has none of the ${what} ${listed(wanted)}`);
  };
  const subjects = asRecords(filter.subjects);
  const miss = `the user is none of ${describeSubjects(subjects)}`;
  const asSubjects = subjects.map((subject) => {
    const part = subject.kind === 'Group' ? 'groups' : 'username';
    const own = asStrings([requester?.userInfo[part]].flat());
    return has(
      part,
      own.some((text) => matchesWildcard(subjectName(subject), text)),
      miss,
    );
  });
  return every([holds('roles', 'roles'), holds('clusterRoles', 'cluster roles'), some(asSubjects) ?? YES]);
}

function matchFilter(filter: JsonRecord, input: MatchInput): MatchVerdict {
  const asksWho = [filter.roles, filter.clusterRoles, filter.subjects].some(
    (items) => Array.isArray(items) && items.length > 0,
  );
  if (!asksWho && !hasFields(filter.resources)) return no('KIND', 'it names nothing to match');
  const resources = matchResources(asRecord(filter.resources), input);
  return asksWho ? every([resources, matchRequester(filter, input)]) : resources;
}

export function filtersOf(block: unknown): JsonRecord[] {
  const lists = [asRecords(at(block, 'any')), asRecords(at(block, 'all'))];
  return lists.find((filters) => filters.length > 0) ?? [asRecord(block)];
}

/** A `match` or `exclude` block. The answer is unknown only if what is not known could change it. */
export function matchBlock(block: unknown, input: MatchInput): MatchVerdict {
  const verdicts = filtersOf(block).map((filter) => matchFilter(filter, input));
  return (asRecords(at(block, 'any')).length > 0 ? some(verdicts) : undefined) ?? every(verdicts);
}

/** The fields that a filter selects by. Its kinds are left out unless they are all that it has. */
function describeFilter(filter: JsonRecord): string {
  const resources = asRecord(filter.resources);
  const fields = Object.entries({
    operations: listed(itemsOf(resources, 'operations')),
    names: listed([...itemsOf(resources, 'name'), ...itemsOf(resources, 'names')]),
    namespaces: listed(itemsOf(resources, 'namespaces')),
    annotations: describeSelector({ matchLabels: resources.annotations }),
    labels: describeSelector(asRecord(resources.selector)),
    'namespace labels': describeSelector(asRecord(resources.namespaceSelector)),
    roles: listed(asStrings(filter.roles)),
    'cluster roles': listed(asStrings(filter.clusterRoles)),
    subjects: describeSubjects(filter.subjects),
  }).flatMap(([field, text]) => (text ? [`${field} ${text}`] : []));
  return fields.join(' and ') || `kinds ${listed(itemsOf(resources, 'kinds')) || '*'}`;
}

/** Whether a rule's `match` and `exclude` select the event. `policyNamespace` is the policy's namespace, or empty. */
export function matchRule(rule: JsonRecord, policyNamespace: string, input: MatchInput): MatchVerdict {
  const match = matchBlock(rule.match, input);
  if (match.result === 'unmatched' && match.cause === 'KIND') return match;
  if (policyNamespace && identityOf(input.object).namespace !== policyNamespace)
    return no('NAMESPACE', "the object is outside the policy's namespace");
  if (match.result === 'unmatched') return match;
  const exclusion = matchBlock(rule.exclude, input);
  if (exclusion.result === 'unmatched') return match;
  if (exclusion.result !== 'matched')
    return every([match, { ...exclusion, reason: `it may be excluded: ${exclusion.reason}` }]);
  const fitting = filtersOf(rule.exclude).filter((filter) => matchFilter(filter, input).result === 'matched');
  return no('EXCLUDED', `it excludes ${fitting.map(describeFilter).join(', and ')}`);
}
