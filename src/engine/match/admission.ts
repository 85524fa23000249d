import { writeJson } from '../../formats/json-text.js';
import { serviceAccount } from '../../kube/access/subject-review.js';
import { identityOf } from '../../kube/object.js';
import type { ResourceType } from '../../kube/resource-type.js';
import { asText, at, type JsonRecord } from '../../runtime/json.js';
import type { Path } from '../reads.js';
import type { Requester } from '../trigger.js';
import type { MatchRequest, UnknownPart } from './match-request.js';

export const OPERATIONS = ['CREATE', 'UPDATE', 'DELETE', 'CONNECT'] as const;

export type Operation = (typeof OPERATIONS)[number];

/** What is undefined is not known. */
export interface User {
  readonly username?: string | undefined;
  readonly groups?: readonly string[] | undefined;
  readonly roles?: readonly string[] | undefined;
  readonly clusterRoles?: readonly string[] | undefined;
}

export const userOf = ({
  username,
  groups,
  roles,
  clusterRoles,
}: { readonly [Part in keyof User]?: User[Part] | null }): User => ({
  username: asText(username),
  groups: groups ?? undefined,
  roles: roles ?? undefined,
  clusterRoles: clusterRoles ?? undefined,
});

export interface Admission {
  readonly type: ResourceType;
  readonly object: JsonRecord;
  /** For an update, the object before it, if that is known. */
  readonly oldObject?: JsonRecord | undefined;
  readonly operation: Operation;
  readonly subresource: string;
  readonly user: User;
  /** Of a manifest. See `DefaultedManifest`. */
  readonly unsetFields?: readonly Path[] | undefined;
}

/** Subresources whose requests carry something other than the object, and the operation that they are. */
const OTHER_BODIES = new Map<string, Operation>([
  ['attach', 'CONNECT'],
  ['exec', 'CONNECT'],
  ['portforward', 'CONNECT'],
  ['proxy', 'CONNECT'],
  ['binding', 'CREATE'],
  ['eviction', 'CREATE'],
  ['token', 'CREATE'],
  ['scale', 'UPDATE'],
]);

export function usualOperation(subresource: string): Operation {
  return subresource ? (OTHER_BODIES.get(subresource) ?? 'UPDATE') : 'CREATE';
}

/** The API server adds groups of its own, and a service account has no others. */
function describeUser({ username, groups, roles, clusterRoles }: User): {
  requester: Requester;
  unknowns: UnknownPart[];
} {
  const [, namespace, name = ''] = /^system:serviceaccount:([^:]+):([^:]+)$/.exec(username ?? '') ?? [];
  const isAnonymous = username === 'system:anonymous' || groups?.includes('system:unauthenticated');
  const usual = isAnonymous ? ['system:unauthenticated'] : username || groups ? ['system:authenticated'] : [];
  const implied = namespace ? serviceAccount(namespace, name).groups : usual;
  const known = { username, groups: groups ?? namespace, roles, clusterRoles };
  return {
    requester: {
      userInfo: { username: username ?? '', groups: [...new Set([...(groups ?? []), ...implied])] },
      roles: roles ?? [],
      clusterRoles: clusterRoles ?? [],
    },
    unknowns: (['username', 'groups', 'roles', 'clusterRoles'] as const).filter((part) => known[part] === undefined),
  };
}

/** The request that Kyverno would be sent, as far as it is known. */
export function matchRequestOf(admission: Admission): MatchRequest {
  const { type, object, oldObject, operation, subresource, user, unsetFields } = admission;
  const { namespace, name } = identityOf(object);
  const { group, version, kind, resource } = type;
  const { requester, unknowns } = describeUser(user);
  unknowns.push('details');
  const hasOtherBody = OTHER_BODIES.has(subresource);
  if (hasOtherBody) unknowns.push('body');
  else if (operation === 'UPDATE' && !oldObject) unknowns.push('oldObject');
  // Such a body has none of the object's labels or annotations, and that of a connection has no name either.
  const metadata = { namespace, ...(usualOperation(subresource) === 'CONNECT' ? {} : { name }) };
  if (writeJson([object, user]).includes('{{')) unknowns.push('nestedVariables');
  if (unsetFields) unknowns.push('unsetField');
  return {
    type,
    subresource,
    operation,
    object: hasOtherBody ? { apiVersion: at(object, 'apiVersion'), kind, metadata } : object,
    oldObject: operation === 'DELETE' ? object : hasOtherBody ? undefined : oldObject,
    requester,
    admissionRequest: {
      name,
      namespace,
      subResource: subresource,
      requestKind: { group, version, kind },
      requestResource: { group, version, resource },
      requestSubResource: subresource,
    },
    unknowns,
    unsetFields,
  };
}
