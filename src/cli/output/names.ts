import type { CliReferenceFragment, CliResourceFragment } from '../api/operations.generated.js';

/** `deployment.apps/web`, as kubectl prints it and as the commands here take it. */
export function objectName({ type: { kind, group }, name }: Pick<CliResourceFragment, 'type' | 'name'>): string {
  return `${kind.toLowerCase()}${group ? `.${group}` : ''}/${name}`;
}

export const inNamespace = (name: string, namespace: string | null | undefined): string =>
  namespace ? `${name} in ${namespace}` : name;

export const placedName = (resource: Pick<CliResourceFragment, 'type' | 'name' | 'namespace'>): string =>
  inNamespace(objectName(resource), resource.namespace);

export const referenceName = ({ kind, name, uid }: CliReferenceFragment): string =>
  `${kind?.toLowerCase() ?? 'object'}${name ? `/${name}` : uid ? ` with uid ${uid}` : ''}`;
