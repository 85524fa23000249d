import { readReference, type ResourceReference } from '../../controllers/update-request/update-request.js';
import { generateLabel, labelValue } from '../../engine/plan/ownership.js';
import { backgroundRulesOf } from '../../engine/policy/background-rule.js';
import { listObjects } from '../../kube/client/list.js';
import { hasStatus } from '../../kube/errors.js';
import { identityOf, isNamespaceName } from '../../kube/object.js';
import { attemptOn } from '../../kube/problem.js';
import { apiVersionOf } from '../../kube/resource-type.js';
import { asText } from '../../runtime/json.js';
import type { Context } from '../common/context.js';
import { type TypedObject, unavailable } from '../common/object-input.js';
import { scopeOf } from '../policy-cache/policies.js';

/** What an object's labels say made it. */
export interface Origin {
  readonly policyName: string;
  /** Undefined if there is no such policy that the caller may see. */
  readonly policy: ResourceReference | undefined;
  readonly rule: string | undefined;
  readonly trigger: ResourceReference | undefined;
  readonly source: ResourceReference | undefined;
  /** Undefined with `policy`. */
  readonly synchronized: boolean | undefined;
}

/** By an operation, and then by type and namespace: the name of each uid. */
const listed = new WeakMap<object, Map<string, Promise<Map<string, string>>>>();
const MAX_LISTS = 10;

/** Kyverno's labels, and the requests made from them, name an object by its uid alone. This finds its name, as the caller. */
export async function withName(context: Context, reference: ResourceReference): Promise<ResourceReference> {
  const { viewer, service, closed } = context;
  const { apiVersion = '', kind = '', uid } = reference;
  const type = service.controllers.cluster.discovery.catalog?.findKind(apiVersion, kind);
  const namespace = type?.namespaced ? reference.namespace : undefined;
  if (reference.name || !uid || !type || (type.namespaced && !isNamespaceName(namespace ?? ''))) return reference;
  const lists = listed.get(viewer) ?? new Map<string, Promise<Map<string, string>>>();
  const key = [apiVersion, kind, namespace].join(' ');
  const list = async (): Promise<Map<string, string>> => {
    const names = new Map<string, string>();
    await listObjects(
      viewer.caller.client,
      { type, namespace, metadataOnly: true },
      (object) => names.set(identityOf(object).uid, identityOf(object).name),
      closed(),
    ).catch((error: unknown) => {
      if (!hasStatus(error, 403, 404)) throw unavailable(error, attemptOn('list', type, namespace));
    });
    return names;
  };
  if (!lists.has(key) && lists.size < MAX_LISTS) listed.set(viewer, lists.set(key, list()));
  return { ...reference, name: (await lists.get(key))?.get(uid) };
}

/** Undefined for an object that no rule generated. */
export async function originOf(context: Context, { object }: TypedObject): Promise<Origin | undefined> {
  const label = (name: string): string => generateLabel(object, name);
  const [policyName, rule] = [label('policy-name'), label('rule-name')];
  if (!policyName) return undefined;
  const homes = rule ? [label('policy-namespace')] : ['', identityOf(object).namespace];
  const candidates = [...context.service.controllers.policyCache.policies.values()].filter(
    ({ definition: { name, namespace, policyKind } }) =>
      labelValue(name) === policyName &&
      homes.includes(namespace) &&
      policyKind.family === (rule ? 'classic' : 'Generating'),
  );
  const [{ definition: policy } = {}] = await context.viewer.visible(candidates, scopeOf);
  const named = async (role: string): Promise<ResourceReference | undefined> => {
    const [group = '', version = '', kind, namespace, name, uid] = [
      'group',
      'version',
      'kind',
      'namespace',
      'name',
      'uid',
    ].map((part) => label(`${role}-${part}`));
    return kind
      ? withName(context, readReference({ apiVersion: apiVersionOf({ group, version }), kind, namespace, name, uid }))
      : undefined;
  };
  return {
    policyName,
    policy: policy && readReference({ ...policy, kind: policy.policyKind.kind }),
    rule: asText(rule),
    trigger: await named('trigger'),
    source: await named('source'),
    synchronized:
      policy &&
      backgroundRulesOf(policy).some(
        (backgroundRule) => backgroundRule.synchronizes && labelValue(backgroundRule.rule) === rule,
      ),
  };
}
