export interface GroupResource {
  /** Empty for the core group. */
  readonly group: string;
  readonly resource: string;
}

export interface GroupVersionResource extends GroupResource {
  readonly version: string;
}

/** One served version of one resource, as discovery describes it. */
export interface ResourceType extends GroupVersionResource {
  readonly kind: string;
  readonly namespaced: boolean;
  readonly verbs: readonly string[];
  readonly subresources: readonly string[];
  /** Its singular and short names, in lower case. */
  readonly aliases?: readonly string[];
}

export function apiVersionOf({ group, version }: Pick<GroupVersionResource, 'group' | 'version'>): string {
  return group ? `${group}/${version}` : version;
}

/** kubectl's spelling: `pods`, `deployments.apps`. */
export function resourceName({ group, resource }: GroupResource): string {
  return group ? `${resource}.${group}` : resource;
}

/** kubectl's spelling with a version: `pods.v1`, `deployments.v1.apps`. */
export function versionedName({ group, version, resource }: GroupVersionResource): string {
  return group ? `${resource}.${version}.${group}` : `${resource}.${version}`;
}

export function supports(type: ResourceType, ...verbs: string[]): boolean {
  return verbs.every((verb) => type.verbs.includes(verb));
}

export interface PathParts {
  readonly namespace?: string;
  readonly name?: string;
  readonly subresource?: string;
}

export function pathOf(type: GroupVersionResource, { namespace, name, subresource }: PathParts = {}): string {
  const segments = [
    ...(type.group ? ['apis', type.group] : ['api']),
    type.version,
    ...(namespace ? ['namespaces', namespace] : []),
    type.resource,
    ...(name ? [name] : []),
    ...(subresource ? [subresource] : []),
  ];
  return `/${segments.map(encodeURIComponent).join('/')}`;
}
