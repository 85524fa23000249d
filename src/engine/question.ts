import { asRecord, asRecords, asStrings, at, type JsonRecord } from '../kube/json.js';
import { identityOf } from '../kube/object.js';
import { readNamespace } from './lookup.js';
import { UnsupportedError } from './plan.js';
import type { EngineReader } from './reader.js';
import type { Trigger } from './trigger.js';
import { textAt } from './values/record.js';
import { textOf } from './values/text.js';
import { listed, no, unknown, type Verdict, YES } from './verdict.js';

/** For each part of a request that may not be known: how an expression names it, and what to call it. */
const PARTS = {
  username: [
    /\buserInfo\b(?!\.\??groups)|(?<![\w."'])serviceAccountName(space)?\b(?!"?\s*:)/,
    'who makes the request, which was not given',
  ],
  groups: [/\buserInfo\b(?!\.\??username)/, "the user's groups, which were not given"],
  roles: [/\brequest\.roles\b/, "the user's roles, which were not given"],
  clusterRoles: [/\brequest\.clusterRoles\b/, "the user's cluster roles, which were not given"],
  details: [/\b(userInfo\.\??(uid|extra)|request\.\??(uid|options))\b/, 'details that only a real request has'],
  oldObject: [/\boldObject\b/, 'what the update changes, which is not known'],
  body: [/\b(object|oldObject|images)\b/, 'the body of the request to the subresource, which is not known'],
  mutation: [/\b(object|images)\b/, 'what an earlier rule of the policy makes of the object, which is not known'],
  namespace: [/\bnamespaceObject\b/, 'the Namespace, which is missing or could not be read'],
  // Kyverno looks for variables again in a text that it has put a value into.
  nestedVariables: [
    /.\{\{|\}\}./s,
    'a text that could take a {{ variable }} from your input, which is never evaluated',
  ],
} as const;

export type UnknownPart = keyof typeof PARTS;

/** An event that has not happened, of which some parts may not be known. A real trigger has no `unknowns`. */
export interface Question extends Trigger {
  readonly unknowns?: readonly UnknownPart[];
}

export const lacks = ({ unknowns }: Question, part: UnknownPart): boolean => unknowns?.includes(part) ?? false;

export const dependsOn = (part: UnknownPart): string => `depends on ${PARTS[part][1]}`;

/**
 * The first unknown part that `texts` name, themselves or through `definitions`: a policy's variables or context, by
 * name. It goes by the text alone, so it may find a part that an evaluation would not have reached.
 */
export function unknownIn(
  { unknowns = [] }: Question,
  texts: readonly string[],
  definitions: ReadonlyMap<string, string>,
): UnknownPart | undefined {
  if (unknowns.length === 0) return undefined;
  const reached = new Set(texts);
  for (const text of reached) {
    for (const [word] of text.matchAll(/\w+/g)) reached.add(definitions.get(word) ?? '');
  }
  return unknowns.find((part) => [...reached].some((text) => PARTS[part][0].test(text)));
}

const NAME_LABEL = 'kubernetes.io/metadata.name';

export interface Placed {
  readonly question: Question;
  readonly namespace: JsonRecord | undefined;
}

/** Without a read. Of a Namespace that is not known, one label still is. */
export function inUnknownNamespace(question: Question): Placed {
  const { namespace: name } = identityOf(question.object);
  if (name === '') return { question, namespace: undefined };
  return {
    question: { ...question, unknowns: [...(question.unknowns ?? []), 'namespace'] },
    namespace: { metadata: { name, labels: { [NAME_LABEL]: name } } },
  };
}

/** Reads the object's Namespace. For a question, one that is missing or hidden is not known. */
export async function inNamespace(reader: EngineReader, question: Question): Promise<Placed> {
  const { namespace: name } = identityOf(question.object);
  if (name === '') return { question, namespace: undefined };
  const namespace = await readNamespace(reader, name).catch((error: unknown) => {
    if (question.unknowns && error instanceof UnsupportedError) return undefined;
    throw error;
  });
  return namespace || !question.unknowns ? { question, namespace } : inUnknownNamespace(question);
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
  question: Question,
  selector: JsonRecord,
  selects: (selector: JsonRecord) => boolean,
): Verdict {
  const miss = (): Verdict =>
    no('NAMESPACE_SELECTOR', `the namespace's labels do not fit ${describeSelector(selector)}`);
  if (!lacks(question, 'namespace')) return selects(selector) ? YES : miss();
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
