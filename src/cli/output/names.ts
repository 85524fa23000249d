import type { CliReferenceFragment, CliResourceFragment } from '../api/operations.generated.js';
import { shellWord } from './text.js';

/** `deployment.apps/web`, as kubectl prints it and as the commands here take it. */
export function objectName({ type: { kind, group }, name }: Pick<CliResourceFragment, 'type' | 'name'>): string {
  return `${kind.toLowerCase()}${group ? `.${group}` : ''}/${name}`;
}

export const inNamespace = (name: string, namespace: string | null | undefined): string =>
  namespace ? `${name} in ${namespace}` : name;

export const placedName = (resource: Pick<CliResourceFragment, 'type' | 'name' | 'namespace'>): string =>
  inNamespace(objectName(resource), resource.namespace);

/** The arguments that name this object to another command. */
export const objectArguments = (resource: CliResourceFragment): string =>
  shellWord(objectName(resource)) + (resource.namespace ? ` -n ${shellWord(resource.namespace)}` : '');

export const referenceName = ({ kind, name, uid }: CliReferenceFragment): string =>
  `${kind?.toLowerCase() ?? 'object'}${name ? `/${name}` : uid ? ` with uid ${uid}` : ''}`;
