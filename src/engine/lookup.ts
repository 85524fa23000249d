import type { Catalog } from '../kube/discovery/catalog.js';
import { InvalidSelectorError, type LabelSelector, readLabelSelector } from '../kube/label-selector.js';
import { identityOf, qualifiedName } from '../kube/object.js';
import { type ResourceType, versionedName } from '../kube/resource-type.js';
import type { JsonRecord } from '../runtime/json.js';
import { PolicyError } from './plan/plan.js';
import type { EngineReader } from './reader.js';

/** Without an `apiVersion`, the preferred version, with the core group first. */
export function findType(catalog: Catalog, apiVersion: string, kind: string): ResourceType | undefined {
  if (apiVersion) return catalog.findKind(apiVersion, kind);
  return catalog.findKind('v1', kind) ?? catalog.ofKind(kind)[0];
}

export function requireType(catalog: Catalog, apiVersion: string, kind: string): ResourceType {
  const type = findType(catalog, apiVersion, kind);
  if (!type)
    throw new PolicyError(`the cluster does not serve the kind "${`${apiVersion} ${kind}`.trim().slice(0, 200)}"`);
  return type;
}

export function readNamespace(reader: EngineReader, name: string): Promise<JsonRecord | undefined> {
  return reader.get(requireType(reader.catalog, 'v1', 'Namespace'), '', name);
}

export function describeObject(type: { readonly kind: string }, object: JsonRecord): string {
  return `${type.kind} ${qualifiedName(identityOf(object))}`;
}

export function selectorOf(selector: JsonRecord): LabelSelector {
  try {
    return readLabelSelector(selector);
  } catch (error) {
    // Its values may have come from an object.
    throw error instanceof InvalidSelectorError ? new PolicyError('a label selector is not valid') : error;
  }
}

/** A `metav1.LabelSelector` in kubectl's syntax, or undefined if it selects everything. */
export function selectorText(selector: JsonRecord): string | undefined {
  const terms = selectorOf(selector).map(({ key, operator, values }) => {
    if (values.length === 0) return operator === 'Exists' ? key : `!${key}`;
    if (values.length === 1) return `${key}${operator === 'In' ? '=' : '!='}${values.join()}`;
    return `${key} ${operator.toLowerCase()} (${values.join()})`;
  });
  return terms.join() || undefined;
}

export const placeOf = (type: ResourceType, namespace: string, name: string): string =>
  `${versionedName(type)}/${namespace}/${name}`;
