import { Allowance } from '../../controllers/evaluation/pool.js';
import type { Result } from '../../controllers/results/result-store.js';
import { type Operation, type User, userOf } from '../../engine/match/admission.js';
import { UnsupportedError } from '../../engine/plan/plan.js';
import type { EngineReader } from '../../engine/reader.js';
import { bundle, policyNameOf } from '../../engine/validate/bundle.js';
import { concerns, isAccepted, requestToCheck, unmutatedNote } from '../../engine/validate/check.js';
import { denies, type RuleResult } from '../../engine/validate/outcome.js';
import { compareText } from '../../kube/cache/sorted-set.js';
import { findLive } from '../../kube/client/list.js';
import { identityOf } from '../../kube/object.js';
import { resourceName, supports } from '../../kube/resource-type.js';
import { asStrings, asText, at, type JsonRecord } from '../../runtime/json.js';
import type { Context } from '../common/context.js';
import { hasCode } from '../common/errors.js';
import { readAsCaller, readManifest } from '../common/object-input.js';
import { messageFor } from '../common/problem-message.js';
import type { Visibility } from '../common/visibility.js';
import { policyVisibility } from '../policy-cache/policies.js';
import { defaultsOf, type MatchInput } from '../policy-cache/policy-matches.js';
import { admissionPolicySet, evaluationFailure, readerWith, scopeOfPolicy } from './caller-policies.js';
import { type DryRun, dryRun } from './dry-run.js';

export interface CheckQuestion extends Pick<MatchInput, 'namespace' | 'operation' | 'user'> {
  readonly manifest?: unknown;
}

export interface Check {
  readonly accepted: boolean | undefined;
  readonly operation: Operation;
  readonly namespace: string;
  readonly results: readonly Result[];
  /** The API server's words, if it refused the dry run. */
  readonly denial: string | undefined;
  readonly isDryRun: boolean;
  readonly synced: boolean;
  readonly visibility: Visibility;
  readonly notes: readonly string[];
}

const EVALUATION_MS = 10_000;
const VERBS = { CREATE: 'create', UPDATE: 'patch', DELETE: 'delete', CONNECT: 'create' };

/** Who the API server takes the caller for. Their roles are not known. */
async function callerAsUser({ viewer, closed }: Context): Promise<User> {
  const { userInfo } = await viewer.caller.client
    .review('SelfSubjectReview', {}, closed())
    .catch((): JsonRecord => ({}));
  return {
    username: asText(at(userInfo, 'username')),
    groups: userInfo ? asStrings(at(userInfo, 'groups')) : undefined,
  };
}

/** A dry run would show what a rule makes of the Namespace, so whoever may send one need not be able to read that. */
function withOwnNamespace({ service }: Context, reader: EngineReader, home: string): EngineReader {
  const get: EngineReader['get'] = async (type, namespace, name, subresource) => {
    try {
      return await reader.get(type, namespace, name, subresource);
    } catch (error) {
      if (!(error instanceof UnsupportedError) || resourceName(type) !== 'namespaces' || name !== home) throw error;
      return findLive(service.controllers.cluster.reader, { type }, { namespace: '', name }).catch(() =>
        Promise.reject(error),
      );
    }
  };
  return { ...reader, get };
}

export async function check(context: Context, input: CheckQuestion): Promise<Check> {
  const { viewer, service } = context;
  const subject = readManifest(context, input.manifest, input.namespace);
  const { type } = subject;
  const identity = identityOf(subject.object);
  const { namespace, name } = identity;
  const set = await admissionPolicySet(context);
  const mayExist = input.operation !== 'CREATE' && name !== '' && supports(type, 'get');
  const live = mayExist
    ? await readAsCaller(context, type, identity).catch((error: unknown) =>
        hasCode(error, 'FORBIDDEN') ? undefined : Promise.reject(error as Error),
      )
    : undefined;
  const operation = input.operation ?? (live ? 'UPDATE' : 'CREATE');
  const mayRequest =
    !input.user &&
    (await viewer.can({ verb: VERBS[operation], ...type, namespace, name: operation === 'CREATE' ? undefined : name }));
  const tried: DryRun = mayRequest
    ? await dryRun(context, subject, operation)
    : { is: 'impossible', why: input.user ? 'it is about another user' : 'you may not make the request' };

  const own = await readerWith(context, set);
  const reader = mayRequest ? withOwnNamespace(context, own, namespace) : own;
  const object = tried.is === 'accepted' ? tried.object : (await defaultsOf(reader, subject)).object;
  const user = input.user ? userOf(input.user) : await callerAsUser(context);
  const request = requestToCheck({
    type,
    object: operation === 'DELETE' ? (live ?? object) : object,
    oldObject: operation === 'UPDATE' ? live : undefined,
    operation,
    subresource: '',
    user,
  });

  const relevant = set.policies.filter(
    (policy) => ['', namespace].includes(policyNameOf(policy).namespace) && concerns(policy, type, reader.catalog),
  );
  const listed = new Set(await viewer.visible(relevant, scopeOfPolicy));
  const bundles = bundle(
    mayRequest ? relevant : [...listed],
    mayRequest ? set.attached : await viewer.visible(set.attached, scopeOfPolicy),
  ).sort((a, b) => compareText(policyNameOf(a.policy).key, policyNameOf(b.policy).key));
  const output = await service.controllers.evaluator
    .run('check', { request, bundles, mutates: tried.is !== 'accepted' }, reader, {
      caller: viewer.owner,
      allowance: new Allowance(EVALUATION_MS),
    })
    .catch((error: unknown) => Promise.reject(evaluationFailure(error) as Error));

  const policyAt = (index: number): JsonRecord => bundles[index]?.policy ?? {};
  const resource = { ...identity, uid: live ? identityOf(live).uid : '', type };
  // Of a policy that the caller may not list, a dry run shows only a denial.
  const isShown = ([index, result]: readonly [number, RuleResult]): boolean =>
    listed.has(policyAt(index)) || denies(result);
  const hidesDoubt = output.results.some((each) => !isShown(each) && each[1].enforced && each[1].outcome === 'UNKNOWN');
  const results = output.results
    .filter(isShown)
    .map(([index, result]): Result => ({ resource, decided: { policy: policyNameOf(policyAt(index)), ...result } }));
  const visibility = await policyVisibility(context, { namespaces: ['', namespace] });
  const synced = set.health.state === 'SYNCED';
  const byResults = isAccepted(
    output.results.map(([, result]) => result),
    output.unmutated.length > 0,
  );
  const isWhole = synced && (mayRequest || visibility === 'FULL');
  // Without Kyverno's webhook, a dry run says nothing of Kyverno's policies.
  const hasWebhook = service.controllers.installation.lastKnown?.deploymentOf('admission-controller') !== undefined;
  const isSettled =
    tried.is === 'denied' || (tried.is === 'accepted' && (hasWebhook || !service.controllers.installation.lastKnown));
  const accepted = isSettled ? tried.is === 'accepted' : isWhole || byResults === false ? byResults : undefined;
  const notes = [
    tried.is === 'impossible' &&
      `There was no dry run, since ${tried.why}. Other webhooks and admission plugins may add to the object, or refuse it.`,
    tried.is === 'accepted' &&
      !isSettled &&
      "The cluster has no Kyverno admission controller. The answer is what Kyverno's policies would decide.",
    accepted === true &&
      byResults === false &&
      'The dry run was let in although an enforced rule fails, so Kyverno may not be enforcing it.',
    hidesDoubt && !isSettled && 'A policy that you may not list could not be evaluated, and may deny it.',
    output.isUnheard && "Kyverno's resourceFilters or webhook selectors leave the object out.",
    ...output.unmutated.map(([index, reason]) =>
      listed.has(policyAt(index))
        ? unmutatedNote(policyAt(index), reason)
        : 'The mutations of a policy that you may not list are not counted.',
    ),
    visibility !== 'FULL' &&
      `Policies that you may not list are ${mayRequest ? 'shown only if they deny it' : 'left out, and may deny it'}.`,
    set.health.problem && (await messageFor(context, set.health.problem)),
  ].filter((note) => typeof note === 'string');
  const denial = tried.is === 'denied' ? tried.why : undefined;
  return {
    accepted,
    operation,
    namespace,
    results,
    denial,
    isDryRun: tried.is !== 'impossible',
    synced,
    visibility,
    notes: [...new Set(notes)],
  };
}
