import { essentialsOf } from '../../controllers/results/essentials.js';
import { LIMITS } from '../../engine/limits.js';
import { bundle, policyNameOf } from '../../engine/validate/bundle.js';
import { isPolicyObject, placedDraft, placeInCluster } from '../../engine/validate/drafts.js';
import { textAt } from '../../engine/values/record.js';
import { isNamespaceName, qualifiedName } from '../../kube/object.js';
import { asText, isRecord, type JsonRecord, jsonSize } from '../../runtime/json.js';
import type { Context } from '../common/context.js';
import { codedError } from '../common/errors.js';
import type { Maybe } from '../common/filter.js';
import { badInput, quoted } from '../common/object-input.js';
import { KYGRAPH_GROUP } from '../common/viewer.js';
import { evaluationFailure } from './caller-policies.js';

const MAX_DRAFTS = 200;

export const mayTryDrafts = ({ viewer }: Context, namespace: string): Promise<boolean> =>
  viewer.can({ verb: 'evaluate', group: KYGRAPH_GROUP, resource: 'drafts', namespace: asText(namespace) });

/** Checks a caller's drafts, and that the caller may have them evaluated. */
export async function readDrafts(
  context: Context,
  manifests: readonly unknown[],
  namespace: Maybe<string>,
): Promise<JsonRecord[]> {
  const { viewer, service } = context;
  if (manifests.length === 0 || manifests.length > MAX_DRAFTS)
    throw badInput(`Give from 1 to ${MAX_DRAFTS} manifests.`);
  const drafts = manifests.map((manifest) => {
    if (!isRecord(manifest)) throw badInput('A manifest is one object, given as JSON and not as text.');
    if (jsonSize(manifest, LIMITS.objectSize) > LIMITS.objectSize)
      throw badInput('A manifest is too large, or nested too deeply.');
    const named = `${quoted(textAt(manifest, 'kind'))} in ${quoted(textAt(manifest, 'apiVersion'))}`;
    if (!isPolicyObject(manifest)) throw badInput(`The kind ${named} is not a policy, an exception or a binding.`);
    return essentialsOf(placedDraft(manifest, asText(namespace) ?? 'default'));
  });
  for (const [index, draft] of drafts.entries()) {
    const named = policyNameOf(draft);
    const label = `${named.kind} ${quoted(qualifiedName(named))}`;
    if (named.namespace && !isNamespaceName(named.namespace))
      throw badInput(`${quoted(named.namespace)} cannot be the name of a namespace.`);
    if (!(await mayTryDrafts(context, named.namespace)))
      throw codedError(
        'FORBIDDEN',
        `To try ${label}, you need evaluate on drafts.${KYGRAPH_GROUP}${named.namespace && ' in its namespace'}.`,
      );
    if (drafts.findIndex((other) => placeInCluster(other) === placeInCluster(draft)) < index)
      throw badInput(`${label} is given twice.`);
    const { fault } = await service.controllers.evaluator
      .run('draftFault', { bundles: bundle([draft], []) }, undefined, { caller: viewer.owner })
      .catch((error: unknown) => Promise.reject(evaluationFailure(error) as Error));
    if (fault) throw badInput(`${label} would be refused. ${fault}`);
  }
  return drafts;
}
