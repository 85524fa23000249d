import { identityOf } from '../../kube/object.js';
import { asRecord, asRecords, asStrings, at, type JsonRecord } from '../../runtime/json.js';
import { readNamespace } from '../lookup.js';
import { UnsupportedError } from '../plan/plan.js';
import type { EngineReader } from '../reader.js';
import { mayRead, type Path, type Reads } from '../reads.js';
import type { Trigger } from '../trigger.js';
import { textAt } from '../values/record.js';
import { textOf } from '../values/text.js';
import { listed, type MatchVerdict, no, unknown, YES } from './verdict.js';

const OBJECT = ['object', 'request.object', 'images'];
const OLD_OBJECT = ['oldObject', 'request.oldObject'];

/** For each part of a request that may not be known: where an expression finds it, and what to call it. */
const PARTS = {
  username: [
    ['request.userInfo.username', 'serviceAccountName', 'serviceAccountNamespace'],
    'who makes the request, which was not given',
  ],
  groups: [['request.userInfo.groups'], "the user's groups, which were not given"],
  roles: [['request.roles'], "the user's roles, which were not given"],
  clusterRoles: [['request.clusterRoles'], "the user's cluster roles, which were not given"],
  details: [
    ['request.userInfo.uid', 'request.userInfo.extra', 'request.uid', 'request.options'],
    'details that only a real request has',
  ],
  oldObject: [OLD_OBJECT, 'what the update changes, which is not known'],
  body: [[...OBJECT, ...OLD_OBJECT], 'the body of the request to the subresource, which is not known'],
  mutation: [OBJECT, 'what an earlier rule of the policy makes of the object, which is not known'],
  namespace: [['namespaceObject'], 'the Namespace, which is missing or could not be read'],
  unsetField: [[], 'a field that the API server may fill in or add to'],
  nestedVariables: [[], 'a text that could take a {{ variable }} from your input, which is never evaluated'],
} as const;

export type UnknownPart = keyof typeof PARTS;

/** An event that has not happened, of which some parts may not be known. A real trigger has no `unknowns`. */
export interface MatchRequest extends Trigger {
  readonly unknowns?: readonly UnknownPart[];
  /** Of a manifest. See `DefaultedManifest`. */
  readonly unsetFields?: readonly Path[] | undefined;
}

export const lacks = ({ unknowns }: MatchRequest, part: UnknownPart): boolean => unknowns?.includes(part) ?? false;

export const dependsOn = (part: UnknownPart): string => `depends on ${PARTS[part][1]}`;

const OBJECT_ROOTS: readonly Path[] = [['object'], ['request', 'object'], ['target']];

/** The paths that are read end at a list, so what lies beyond one counts only if the source names it. */
function readsUnset({ unsetFields = [] }: MatchRequest, reads: Reads, source: unknown): boolean {
  const reached = unsetFields.filter((path) => mayRead(reads, ...OBJECT_ROOTS.map((root) => [...root, ...path])));
  const text = reached.length > 0 ? textOf(source) : '';
  const isNamed = (key: string): boolean => new RegExp(`(?<!\\w)${key}(?!\\w)`).test(text);
  return reached.some((path) => isNamed(path.includes('resources') ? 'resources' : (path.at(-1) ?? '')));
}

/**
 * The first unknown part that is among the reads. An evaluation might not have reached it. `source` holds the
 * expressions that were analysed, with the variables that they can use.
 */
export function unknownIn(matchRequest: MatchRequest, analyse: () => Reads, source: unknown): UnknownPart | undefined {
  const { unknowns = [] } = matchRequest;
  if (unknowns.length === 0) return undefined;
  const reads = analyse();
  return unknowns.find((part) => {
    if (part === 'nestedVariables') return reads.interpolates;
    if (part === 'unsetField') return readsUnset(matchRequest, reads, source);
    return mayRead(reads, ...PARTS[part][0].map((path) => path.split('.')));
  });
}

const NAME_LABEL = 'kubernetes.io/metadata.name';

export interface Placed {
  readonly matchRequest: MatchRequest;
  readonly namespace: JsonRecord | undefined;
}

/** Without a read. Of a Namespace that is not known, one label still is. */
export function inUnknownNamespace(matchRequest: MatchRequest): Placed {
  const { namespace: name } = identityOf(matchRequest.object);
  if (name === '') return { matchRequest, namespace: undefined };
  return {
    matchRequest: { ...matchRequest, unknowns: [...(matchRequest.unknowns ?? []), 'namespace'] },
    namespace: { metadata: { name, labels: { [NAME_LABEL]: name } } },
  };
}

/** Reads the object's Namespace. For a question, one that is missing or hidden is not known. */
export async function inNamespace(reader: EngineReader, matchRequest: MatchRequest): Promise<Placed> {
  const { namespace: name } = identityOf(matchRequest.object);
  if (name === '') return { matchRequest, namespace: undefined };
  const namespace = await readNamespace(reader, name).catch((error: unknown) => {
    if (matchRequest.unknowns && error instanceof UnsupportedError) return undefined;
    throw error;
  });
  return namespace || !matchRequest.unknowns ? { matchRequest, namespace } : inUnknownNamespace(matchRequest);
}

/** Never throws, unlike `selectorText`, and keeps wildcards. */
export function describeSelector({ matchLabels, matchExpressions }: JsonRecord): string {
  return listed([
    ...Object.entries(asRecord(matchLabels)).map(([key, value]) => `${key}=${textOf(value)}`),
    ...asRecords(matchExpressions).map((term) => {
      const values = asStrings(term.values);
      return `${textAt(term, 'key')} ${textAt(term, 'operator')}${values.length > 0 ? ` (${values.join(', ')})` : ''}`;
    }),
  ]);
}

/** `selects` tries a selector on the labels at hand. */
export function matchNamespace(
  matchRequest: MatchRequest,
  selector: JsonRecord,
  selects: (selector: JsonRecord) => boolean,
): MatchVerdict {
  const miss = (): MatchVerdict =>
    no('NAMESPACE_SELECTOR', `the namespace's labels do not fit ${describeSelector(selector)}`);
  if (!lacks(matchRequest, 'namespace')) return selects(selector) ? YES : miss();
  const [labels, terms] = [Object.entries(asRecord(selector.matchLabels)), asRecords(selector.matchExpressions)];
  const byName = {
    labels: labels.filter(([key]) => key === NAME_LABEL),
    terms: terms.filter((term) => at(term, 'key') === NAME_LABEL),
  };
  if (!selects({ matchLabels: Object.fromEntries(byName.labels), matchExpressions: byName.terms })) return miss();
  return byName.labels.length + byName.terms.length === labels.length + terms.length
    ? YES
    : unknown('NAMESPACE_SELECTOR', `the selector ${describeSelector(selector)} ${dependsOn('namespace')}`);
}
