import { qualifiedName } from '../../kube/object.js';
import { given } from '../api/api.js';
import { notFound, parseObjects } from '../api/objects.js';
import * as ops from '../api/operations.generated.js';
import { answerEach } from '../commands/answers.js';
import { type Exit, UsageError } from '../exit.js';
import { manifestVariable, readManifestInputs } from '../input.js';
import { placedName } from '../output/names.js';
import { count, number, type Span, toned, word } from '../output/text.js';
import type { Session } from '../session.js';

export interface MatchFlags {
  readonly filename?: string[];
  readonly operation?: ops.AdmissionOperation;
  readonly subresource?: string;
  readonly user?: string;
  readonly group?: string[];
  readonly role?: string[];
  readonly clusterRole?: string[];
}

export function requesterOf(flags: MatchFlags): ops.RequesterInput | undefined {
  const user = { username: flags.user, groups: flags.group, roles: flags.role, clusterRoles: flags.clusterRole };
  return Object.values(user).some(Boolean) ? user : undefined;
}

const RESULTS: Readonly<Record<ops.MatchResult, Span>> = {
  APPLIES: toned('good', 'yes'),
  UNKNOWN: toned('warn', 'unknown'),
  DOES_NOT_APPLY: toned('faint', 'no'),
};

function describe(session: Session, matches: ops.CliMatchesFragment): void {
  const { out } = session;
  const { operation, subresource, appliesCount, unknownCount, doesNotApplyCount } = matches;
  const target = placedName({ ...matches, name: matches.name || '(unnamed)' });
  out.line([
    toned('strong', `${operation} ${subresource ? `${subresource} of ` : ''}${target}: `),
    count(appliesCount, 'rule applies', 'rules apply'),
    unknownCount > 0 ? `, ${number(unknownCount)} may` : '',
    doesNotApplyCount > 0 ? `, ${count(doesNotApplyCount, 'does not', 'do not')}` : '',
    matches.visibility === 'FULL' ? '' : toned('warn', ', of those that you may see'),
  ]);
  const rules = matches.rules.filter(({ cause }) => out.wide || cause !== 'KIND');
  if (rules.length > 0) out.line();
  out.table(
    [
      { title: 'APPLIES', cell: ({ result }) => RESULTS[result] },
      { title: 'KIND', cell: ({ policy }) => policy.kind, wide: true },
      { title: 'POLICY', cell: ({ policy }) => qualifiedName({ ...policy, namespace: policy.namespace ?? '' }) },
      { title: 'RULE', cell: ({ rule }) => rule },
      { title: 'ACTION', cell: ({ actions }) => actions.map(word).join(',') || undefined },
      { title: 'WHY-NOT', cell: ({ reason }) => reason },
    ],
    rules,
  );
  const otherKinds = matches.rules.length - rules.length;
  if (otherKinds > 0) session.note(`-o wide adds ${count(otherKinds, 'rule')} for other kinds.`);
  if (matches.rules.length < appliesCount + unknownCount + doesNotApplyCount)
    session.note(`Only the ${number(matches.rules.length)} nearest rules can be listed.`);
  for (const note of matches.notes) session.note(note);
}

export async function match(session: Session, words: readonly string[], flags: MatchFlags): Promise<Exit> {
  if (words.length === 0 && !flags.filename) throw new UsageError('name an object, such as deploy/web, or give -f');
  const objects = parseObjects(words);
  const manifests = await readManifestInputs(flags.filename ?? [], session.interrupted);
  // Conditions can read context entries.
  const api = await session.connect(['POLICY_CACHE', 'GLOBAL_CONTEXT']);

  const { namespace } = api;
  const request = {
    operation: flags.operation,
    subresource: flags.subresource,
    user: requesterOf(flags),
  };
  const ask = async (target: ops.MatchPoliciesInput): Promise<ops.CliMatchesFragment | null> =>
    (await api.ask(ops.MatchDocument, { input: { ...request, ...target } })).matchPolicies;
  const questions = [
    ...objects.map((object) => ({
      ask: async () => (await ask({ object: { ...object, namespace } })) ?? Promise.reject(notFound(object, api)),
    })),
    ...manifests.map((manifest) => ({
      origin: manifest.origin,
      ask: async () => given(await ask({ manifest: manifestVariable(manifest, session.flags.namespace), namespace })),
    })),
  ];
  return answerEach(
    session,
    questions,
    (matches) => describe(session, matches),
    ({ synced }) => synced,
  );
}
