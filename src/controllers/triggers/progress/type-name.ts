import type { Catalog } from '../../../kube/discovery/catalog.js';
import { apiVersionOf, type ResourceType } from '../../../kube/resource-type.js';

/** `v1/Secret` or `apps/v1/Deployment`. */
export const typeName = (type: ResourceType): string => `${apiVersionOf(type)}/${type.kind}`;

export function splitTypeName(name: string): { apiVersion: string; kind: string } {
  const slash = name.lastIndexOf('/');
  return { apiVersion: name.slice(0, slash), kind: name.slice(slash + 1) };
}

/** In another version, if the one that was stored is no longer served. */
export function typeNamed(catalog: Catalog, name: string): ResourceType | undefined {
  const { apiVersion, kind } = splitTypeName(name);
  const [, group = ''] = apiVersion.split('/').reverse();
  return catalog.findKind(apiVersion, kind) ?? catalog.ofKind(kind).find((type) => type.group === group);
}
