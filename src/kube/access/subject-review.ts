import { asText, at, type JsonRecord } from '../../runtime/json.js';
import type { KubeReader } from '../client/client.js';
import { MalformedResponseError } from '../errors.js';
import type { GroupResource } from '../resource-type.js';

/** Who is asking, in the terms of a SubjectAccessReview. */
export interface Subject {
  readonly user: string;
  readonly uid?: string | undefined;
  readonly groups: readonly string[];
  readonly extra?: JsonRecord | undefined;
}

/** Without a namespace, the action is across the whole cluster. */
export interface Action extends GroupResource {
  readonly verb: string;
  readonly namespace?: string | undefined;
  readonly name?: string | undefined;
  readonly subresource?: string | undefined;
  /** Only for a path that is no resource, such as `/version`. */
  readonly path?: string;
}

export const nonResourceAction = (path: string): Action => ({ verb: 'get', group: '', resource: '', path });

export function serviceAccount(namespace: string, name: string): Subject {
  return {
    user: `system:serviceaccount:${namespace}:${name}`,
    groups: ['system:serviceaccounts', `system:serviceaccounts:${namespace}`, 'system:authenticated'],
  };
}

/** Throws when the server gives no verdict. */
export async function isAllowed(reader: KubeReader, subject: Subject, action: Action): Promise<boolean> {
  const { verb, group, resource, namespace, name, subresource, path } = action;
  const attributes = path
    ? { nonResourceAttributes: { verb, path } }
    : { resourceAttributes: { verb, group, resource, namespace, name, subresource } };
  const { allowed } = await reader.review('SubjectAccessReview', { ...subject, ...attributes });
  if (typeof allowed !== 'boolean') throw new MalformedResponseError('the access review has no verdict');
  return allowed;
}

/** Whom the API server takes these credentials for. */
export async function ownUserName(reader: KubeReader): Promise<string | undefined> {
  return asText(at(await reader.review('SelfSubjectReview', {}), 'userInfo', 'username'));
}
