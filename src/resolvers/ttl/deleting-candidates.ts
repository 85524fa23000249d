import { typesListedBy } from '../../engine/deletion/listed-types.js';
import { selectorText } from '../../engine/lookup.js';
import { PolicyError } from '../../engine/plan/plan.js';
import { invalidSpec, type PolicyDefinition } from '../../engine/policy/policy.js';
import { listObjects } from '../../kube/client/list.js';
import { hasStatus } from '../../kube/errors.js';
import { identityOf } from '../../kube/object.js';
import { attemptOn, type Problem } from '../../kube/problem.js';
import { apiVersionOf, resourceName, type ResourceType } from '../../kube/resource-type.js';
import { asRecord, at, type JsonRecord, jsonSize } from '../../runtime/json.js';
import type { Context } from '../common/context.js';
import { catalogOf, type TypedObject, unavailable } from '../common/object-input.js';

const MAX_OBJECTS = 10_000;
const MAX_BYTES = 64 * 2 ** 20;

/** The objects that a run of a deleting policy would look at, as far as the caller may list them. */
export interface Candidates {
  readonly types: readonly ResourceType[];
  readonly objects: TypedObject[];
  /** What is wrong with the policy. */
  readonly faults: Problem[];
  /** Why there may be more objects than these. */
  readonly gaps: Problem[];
}

class Full extends Error {}

/** None, if kygraph may not list them. */
export async function listNamespaces(context: Context): Promise<string[]> {
  const type = catalogOf(context).findKind('v1', 'Namespace');
  const names: string[] = [];
  if (!type) return names;
  await listObjects(
    context.service.controllers.cluster.reader,
    { type, metadataOnly: true },
    (object) => names.push(identityOf(object).name),
    context.closed(),
  ).catch((error: unknown) => {
    if (!hasStatus(error, 403)) throw unavailable(error, attemptOn('list', type, undefined));
  });
  return names;
}

export async function listCandidates(
  context: Context,
  policy: PolicyDefinition,
  { metadataOnly, isLate }: { readonly metadataOnly: boolean; readonly isLate: () => boolean },
): Promise<Candidates> {
  const listed = typesListedBy(policy, catalogOf(context));
  const faults = [...policy.problems, ...listed.faults];
  const found: Candidates = { types: listed.types, objects: [], faults, gaps: [] };
  let labelSelector: string | undefined;
  try {
    labelSelector = selectorText(asRecord(at(policy.spec, 'matchConstraints', 'objectSelector')));
  } catch (error) {
    if (!(error instanceof PolicyError)) throw error;
    faults.push(invalidSpec('Its objectSelector is not valid, so each run fails and deletes nothing.'));
    return found;
  }

  let namespaces: Promise<string[]> | undefined;
  /** Where the caller may list the type. The empty string is the whole cluster. */
  const placesFor = async (type: ResourceType): Promise<readonly string[]> => {
    if (await context.viewer.sees({ type, namespace: policy.namespace })) return [policy.namespace];
    if (policy.namespace || !type.namespaced) return [];
    return context.viewer.namespacesSeen(type, await (namespaces ??= listNamespaces(context)));
  };
  const cutShort = (): Candidates => {
    found.gaps.push({ code: 'TOO_LARGE', message: `Only the first ${found.objects.length} objects were read.` });
    return found;
  };
  let bytes = 0;
  for (const type of found.types) {
    const keep = (object: JsonRecord): void => {
      if (found.objects.length === MAX_OBJECTS || (bytes += jsonSize(object, MAX_BYTES)) > MAX_BYTES) throw new Full();
      found.objects.push({ type, object: { ...object, apiVersion: apiVersionOf(type), kind: type.kind } });
    };
    if (isLate()) return cutShort();
    const places = await placesFor(type);
    let isWhole = places.includes(policy.namespace);
    for (const namespace of places) {
      if (isLate()) return cutShort();
      try {
        await listObjects(
          context.viewer.caller.client,
          { type, namespace, labelSelector, metadataOnly },
          keep,
          context.closed(),
        );
      } catch (error) {
        if (error instanceof Full) return cutShort();
        if (!hasStatus(error, 403)) throw unavailable(error, attemptOn('list', type, namespace));
        isWhole = false;
      }
    }
    if (!isWhole) {
      const where = policy.namespace ? `in namespace ${policy.namespace}` : 'across the cluster';
      const message = `You may not list ${resourceName(type)} ${where}, so only those that you may list are counted.`;
      found.gaps.push({ code: 'SERVICE_FORBIDDEN', message });
    }
  }
  return found;
}
