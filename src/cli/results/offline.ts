import { metadataFault } from '../../engine/convergence/manifest.js';
import { userOf } from '../../engine/match/admission.js';
import { policyNameOf, validatedSelectors } from '../../engine/validate/bundle.js';
import { checkObject, concerns, isAccepted, requestToCheck, unmutatedNote } from '../../engine/validate/check.js';
import { bundleAll, draftFault, isPolicyObject, placedDraft, placeInCluster } from '../../engine/validate/drafts.js';
import { OfflineCluster } from '../../engine/validate/offline.js';
import { textAt } from '../../engine/values/record.js';
import { identityOf } from '../../kube/object.js';
import { apiVersionOf } from '../../kube/resource-type.js';
import { SetupError } from '../../runtime/errors.js';
import type { JsonRecord } from '../../runtime/json.js';
import type { Manifest } from '../../sandbox/manifests.js';
import { readManifestInputs } from '../input.js';
import { requesterOf } from '../policy-cache/match.js';
import type { Session } from '../session.js';
import type { Checker, CheckFlags } from './check-run.js';

/** Policies from files, by their kind and name, with their exceptions and bindings. Any other object is for them to look up. */
export async function readPolicyFiles(
  session: Session,
  paths: readonly string[],
): Promise<{ drafts: JsonRecord[]; context: JsonRecord[] }> {
  const manifests = await readManifestInputs(paths, session.interrupted);
  const drafts = new Map<string, JsonRecord>();
  for (const { origin, object } of manifests.filter((manifest) => isPolicyObject(manifest.object))) {
    const draft = placedDraft(object, session.flags.namespace ?? 'default');
    const fault = drafts.has(placeInCluster(draft)) ? 'It is given twice.' : draftFault(draft);
    if (fault)
      throw new SetupError(`${origin}: ${textAt(draft, 'kind')} ${identityOf(draft).name} would be refused. ${fault}`);
    drafts.set(placeInCluster(draft), draft);
  }
  return {
    drafts: [...drafts.values()],
    context: manifests.map(({ object }) => object).filter((object) => !isPolicyObject(object)),
  };
}

/** Judges by the policies in files, in this process, and answers as the API would. */
export async function offlineChecker(
  session: Session,
  flags: CheckFlags,
  manifests: readonly Manifest[],
): Promise<Checker> {
  const { drafts, context } = await readPolicyFiles(session, flags.policy ?? []);
  const bundles = bundleAll(drafts);
  const policies = bundles.map(({ policy }) => policy);
  if (policies.every((policy) => validatedSelectors(policy).length === 0))
    throw new SetupError('--policy holds no policy that validates anything');
  const defaultNamespace = session.flags.namespace ?? 'default';
  const cluster = new OfflineCluster(
    context,
    manifests.map(({ object }) => object),
    defaultNamespace,
  );
  const operation = flags.operation ?? 'CREATE';

  return async (manifest) => {
    const fault = metadataFault(manifest);
    if (fault) throw new SetupError(fault);
    const type = cluster.typeOf(manifest);
    const object = cluster.admitted(manifest);
    const request = requestToCheck({
      type,
      object,
      operation,
      subresource: '',
      user: userOf(requesterOf(flags) ?? {}),
    });
    const { results, unmutated } = await checkObject({ request, bundles, mutates: true }, cluster.reader);
    const policyAt = (index: number): JsonRecord => policies[index] ?? {};
    const { name, namespace } = identityOf(object);
    const resource = {
      uid: null,
      apiVersion: apiVersionOf(type),
      kind: type.kind,
      namespace: namespace || null,
      name: name || null,
    };
    const unconcerned = `No policy is about ${type.kind} in ${resource.apiVersion}, and without a cluster a misspelt kind goes unnoticed.`;
    const guess = `With no CRD among the files, ${type.kind} is taken to be ${type.namespaced ? 'namespaced' : 'cluster-scoped'}, with the plural ${type.resource}.`;
    return {
      accepted:
        isAccepted(
          results.map(([, result]) => result),
          unmutated.length > 0,
        ) ?? null,
      operation,
      namespace: resource.namespace,
      dryRun: false,
      denial: null,
      synced: true,
      visibility: 'FULL',
      notes: [
        ...unmutated.map(([index, reason]) => unmutatedNote(policyAt(index), reason)),
        ...(cluster.isGuessed(type) ? [guess] : []),
        ...(policies.some((policy) => concerns(policy, type, cluster.reader.catalog)) ? [] : [unconcerned]),
      ],
      results: results.map(([index, { rule, outcome, message, path, enforced }]) => {
        const policy = policyNameOf(policyAt(index));
        const named = { policyKind: policy.kind, policyNamespace: policy.namespace || null, policyName: policy.name };
        return {
          ...named,
          rule: rule || null,
          resource,
          outcome,
          message: message || null,
          path: path ?? null,
          enforced,
        };
      }),
    };
  };
}
