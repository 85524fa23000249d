import type { Share } from '../../runtime/queues/fair-queue.js';
import { splitPolicyKey } from '../plan/request.js';

/**
 * Whose share a policy's work comes out of. All the policies of a namespace have one, which they take turns at. A policy of
 * the cluster has its own, which the namespaces of its triggers take turns at.
 */
export function shareOfPolicy(policyKey: string, triggerNamespace = ''): Share {
  const { namespace, name } = splitPolicyKey(policyKey);
  return namespace ? [`${namespace}/`, name] : [name, triggerNamespace];
}

export const isNamespaceOwner = (owner: string): boolean => owner.endsWith('/');
