import type { NewEvent } from '../../history/event.js';
import type { Identity } from '../../kube/object.js';
import { apiVersionOf, type GroupResource, type ResourceType } from '../../kube/resource-type.js';
import type { Readers } from '../findings/finding.js';

type Subject = Pick<NewEvent, 'scope' | 'apiVersion' | 'kind' | 'namespace' | 'name' | 'uid'>;

export const KYGRAPH = 'kygraph';
export const actorOf = (component: string): string => `kyverno-${component}-controller`;

/** An event about an object is for those who may list it. */
export function subjectOf(
  type: GroupResource & Pick<ResourceType, 'version' | 'kind'>,
  { namespace, name, uid }: Partial<Record<keyof Identity, string | undefined>>,
): Subject {
  const scope = `${type.resource}/${type.group}/${namespace ?? ''}`;
  return { scope, apiVersion: apiVersionOf(type), kind: type.kind, namespace, name, uid };
}

export function readersOf(scope: string): Readers {
  const [resource = '', group = '', namespace = ''] = scope.split('/');
  return { type: { group, resource }, namespace };
}

/** Every source that can see an object come, change or go gives the same key. */
export const objectKey = (type: 'GENERATED' | 'CHANGED' | 'DELETED', uid: string, version = ''): string =>
  `${type} ${uid} ${type === 'CHANGED' ? version : ''}`;
