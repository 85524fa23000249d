import { actionOfPath } from '../kube/access/api-path.js';
import type { ResourceType } from '../kube/resource-type.js';
import type { JsonRecord } from '../runtime/json.js';
import { PolicyError } from './plan/plan.js';
import { checkRole } from './policy/policy-role.js';
import type { EngineReader, PolicyRole } from './reader.js';
import { textAt } from './values/record.js';

/** Throws unless a policy of `policyNamespace` may touch objects of this type there. An empty `policyNamespace` is a cluster-wide policy. */
export function checkScope(policyNamespace: string, type: ResourceType, namespace: string): void {
  if (policyNamespace === '' || (type.namespaced && namespace === policyNamespace)) return;
  const where = type.namespaced ? 'in another namespace' : 'which is cluster-scoped';
  throw new PolicyError(`a policy in namespace ${policyNamespace} cannot reach a ${type.kind} ${where}`);
}

/** Whether a text can stand as one segment of a URL's path. */
export function isPathSegment(text: string): boolean {
  return text !== '' && text !== '.' && text !== '..' && text.length <= 253 && !/[/%]/.test(text);
}

function checkCall(policyNamespace: string, { urlPath, service, method = 'GET' }: JsonRecord): void {
  const [path = ''] = typeof urlPath === 'string' ? urlPath.split('?') : [];
  const [empty, root, ...rest] = path.replace(/\/$/, '').split('/');
  const [keyword, namespace, , , subresource] = rest.slice(root === 'api' ? 1 : 2);
  const inside =
    !service &&
    method === 'GET' &&
    empty === '' &&
    (root === 'api' || root === 'apis') &&
    rest.every((segment) => isPathSegment(segment) && /^[-\w.:@]+$/.test(segment)) &&
    keyword === 'namespaces' &&
    namespace === policyNamespace &&
    // These lead on to a workload, with the engine's own rights.
    !['proxy', 'exec', 'attach', 'portforward'].includes(subresource ?? '');
  if (!inside)
    throw new PolicyError(`a policy in namespace ${policyNamespace} can only GET API paths inside that namespace`);
}

/** The reader as a policy may use it: a namespaced policy sees its own namespace, and there what `role` may. */
export function confine(reader: EngineReader, policyNamespace: string, role?: PolicyRole): EngineReader {
  return {
    ...reader,
    targets: reader.targets && confine({ ...reader, ...reader.targets, targets: undefined }, policyNamespace, role),
    async get(type, namespace, name, subresource) {
      const isHome = type.group === '' && type.kind === 'Namespace' && name === policyNamespace;
      if (!isHome) checkScope(policyNamespace, type, namespace);
      if (
        ![name, ...(type.namespaced ? [namespace] : []), ...(subresource ? [subresource] : [])].every(isPathSegment)
      ) {
        throw new PolicyError(`a ${type.kind} is asked for without a valid name or namespace`);
      }
      if (subresource && !['status', 'scale', 'ephemeralcontainers', 'resize', 'approval'].includes(subresource)) {
        throw new PolicyError(`that subresource of a ${type.kind} is not an object that can be read`);
      }
      if (role && !isHome) checkRole(role, { ...type, verb: 'get', name, subresource });
      return reader.get(type, type.namespaced ? namespace : '', name, subresource);
    },
    async list(type, options = {}) {
      const namespace = (options.namespace ?? '') || policyNamespace;
      checkScope(policyNamespace, type, namespace);
      if (namespace && !isPathSegment(namespace))
        throw new PolicyError(`${type.resource} are listed in an invalid namespace`);
      checkRole(role, { ...type, verb: 'list' });
      return reader.list(type, { ...options, namespace: type.namespaced && namespace ? namespace : undefined });
    },
    async call(apiCall) {
      if (policyNamespace) checkCall(policyNamespace, apiCall);
      const action = actionOfPath(textAt(apiCall, 'urlPath'));
      if (action) checkRole(role, action);
      return reader.call(apiCall);
    },
    async globalContext(name, projection) {
      if (policyNamespace)
        throw new PolicyError(`a policy in namespace ${policyNamespace} cannot read the cluster's global context`);
      return reader.globalContext(name, projection);
    },
  };
}
