import { asRecord, asRecords, asStrings, at, hasFields, isRecord, type JsonRecord } from '../../kube/json.js';
import { matchesLabels } from '../../kube/label-selector.js';
import { annotationsOf, identityOf, labelsOf } from '../../kube/object.js';
import { isGlob } from '../glob.js';
import { parseKindSelector } from '../kind-selector.js';
import { matchesWildcard } from '../limits.js';
import { selectorOf } from '../lookup.js';
import { type Match, MATCHED, type Requester, type Trigger, unmatched } from '../trigger.js';
import { textAt } from '../values/record.js';
import { textOf } from '../values/text.js';

export interface MatchInput extends Trigger {
  /** The labels of the object's namespace. */
  readonly namespaceLabels: JsonRecord;
}

const anyMatches = (patterns: readonly string[], text: string): boolean =>
  patterns.some((pattern) => matchesWildcard(pattern, text));

function namesKind(text: string, { type, subresource }: Trigger): boolean {
  const selector = parseKindSelector(text);
  if (!selector) return false;
  const isPodItself = type.kind === 'Pod' && subresource === 'ephemeralcontainers' && selector.subresource === '';
  return (
    (['group', 'version', 'kind'] as const).every((part) => matchesWildcard(selector[part], type[part])) &&
    (matchesWildcard(selector.subresource, subresource) || isPodItself)
  );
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

/** The first field of a `resources` block that the event does not fit. */
function misfit(resources: JsonRecord, input: MatchInput): string | undefined {
  const { object, operation } = input;
  const isNamespace = object.kind === 'Namespace';
  const { namespace, name: given } = identityOf(object);
  const name = given || textAt(object, 'metadata', 'generateName');
  const allows = (field: string, test: (listed: string[]) => boolean): boolean => {
    const listed = asStrings([resources[field]].flat()).filter((item) => item !== '' || field === 'namespaces');
    return listed.length === 0 || test(listed);
  };
  const { selector, namespaceSelector } = resources;
  if (!allows('kinds', (kinds) => kinds.some((kind) => namesKind(kind, input)))) return 'kind';
  if (!allows('operations', (operations) => operations.includes(operation))) return 'operation';
  if (!['name', 'names'].every((field) => allows(field, (names) => anyMatches(names, name)))) return 'name';
  if (!allows('namespaces', (names) => anyMatches(names, isNamespace ? name : namespace))) return 'namespace';
  if (!Object.entries(asRecord(resources.annotations)).every((entry) => hasEntry(annotationsOf(object), entry))) {
    return 'annotations';
  }
  if (isRecord(selector) && !selects(selector, labelsOf(object))) return 'label selector';
  if (isRecord(namespaceSelector) && (isNamespace || !selects(namespaceSelector, input.namespaceLabels))) {
    return 'namespace selector';
  }
  return undefined;
}

function isSubject(subject: JsonRecord, { userInfo }: Requester): boolean {
  const name = textAt(subject, 'name');
  if (subject.kind === 'Group') return asStrings(userInfo.groups).some((group) => matchesWildcard(name, group));
  const user =
    subject.kind === 'ServiceAccount' ? `system:serviceaccount:${textAt(subject, 'namespace')}:${name}` : name;
  return matchesWildcard(user, textAt(userInfo, 'username'));
}

function matchFilter(filter: JsonRecord, input: MatchInput): Match {
  const [roles, clusterRoles, subjects] = [
    asStrings(filter.roles),
    asStrings(filter.clusterRoles),
    asRecords(filter.subjects),
  ];
  const asksWho = roles.length + clusterRoles.length + subjects.length > 0;
  if (!asksWho && !hasFields(filter.resources)) return unmatched('the filter is empty');
  const field = misfit(asRecord(filter.resources), input);
  if (field) return unmatched(`it differs in ${field}`);
  if (!asksWho) return MATCHED;
  const { requester } = input;
  if (!requester) return { result: 'unknown', reason: 'it depends on who made the request' };
  const lacks = <T>(wanted: T[], has: (item: T) => boolean): boolean => wanted.length > 0 && !wanted.some(has);
  if (lacks(roles, (role) => requester.roles.includes(role))) return unmatched('the requester has none of the roles');
  if (lacks(clusterRoles, (role) => requester.clusterRoles.includes(role))) {
    return unmatched('the requester has none of the cluster roles');
  }
  return lacks(subjects, (subject) => isSubject(subject, requester))
    ? unmatched('the requester is none of the subjects')
    : MATCHED;
}

/** A `match` or `exclude` block. The answer is unknown only if knowing the requester could change it. */
export function matchBlock(block: unknown, input: MatchInput): Match {
  const [any, all] = [asRecords(at(block, 'any')), asRecords(at(block, 'all'))];
  const results = (any.length > 0 ? any : all.length > 0 ? all : [asRecord(block)]).map((filter) =>
    matchFilter(filter, input),
  );
  const first = (result: Match['result']): Match | undefined => results.find((match) => match.result === result);
  if (any.length === 0) return first('unmatched') ?? first('unknown') ?? MATCHED;
  const reasons = new Set(results.flatMap((match) => (match.result === 'unmatched' ? [match.reason] : [])));
  return first('matched') ?? first('unknown') ?? unmatched([...reasons].join(', or '));
}

/** Whether a rule's `match` and `exclude` select the event. `home` is the policy's namespace, or empty. */
export function matchRule(rule: JsonRecord, home: string, input: MatchInput): Match {
  if (home && identityOf(input.object).namespace !== home) return unmatched("it is outside the policy's namespace");
  const match = matchBlock(rule.match, input);
  if (match.result === 'unmatched') return match;
  const exclusion = matchBlock(rule.exclude, input);
  if (exclusion.result === 'matched') return unmatched('it is excluded');
  return exclusion.result === 'unknown' ? exclusion : match;
}
