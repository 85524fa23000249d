import { hash } from 'node:crypto';
import type { PolicyDefinition } from '../../engine/policy/policy.js';
import type { Problem } from '../../kube/problem.js';
import { apiVersionOf, type GroupResource, type ResourceType } from '../../kube/resource-type.js';
import { GLOBAL_CONTEXT_ENTRIES } from '../global-context/definition.js';
import type { ResourceReference } from '../update-request/update-request.js';
import type { FindingCode, Severity } from './codes.js';

/** Whoever may list a type in a namespace. `redacted` also admits the same right in kygraph's own API group. */
export interface Readers {
  readonly type: GroupResource & { readonly redacted?: true };
  readonly namespace: string;
}

/** Operators are those who may list update requests, and so see names from every namespace already. */
export type Audience = 'everyone' | 'operators' | Readers;

/** One object that a fault touches, or one fact about it. */
export interface Evidence {
  /** Any one of these may learn of it. */
  readonly audiences: readonly Audience[];
  readonly subject?: ResourceReference | undefined;
  /** When it began, if the cluster keeps a record of that. */
  readonly since?: number | undefined;
}

export interface Wording {
  readonly code: FindingCode;
  /** By default the code's usual one. */
  readonly severity?: Severity | undefined;
  readonly summary: string;
  /** One paragraph. */
  readonly remedy: string;
  /** Shell commands that carry the remedy out. */
  readonly commands?: readonly string[] | undefined;
  readonly manifest?: string | undefined;
  /** The arguments of the kygraph command that says more. */
  readonly next?: string | undefined;
  /** Named ahead of the evidence's subjects. */
  readonly subjects?: readonly ResourceReference[] | undefined;
}

/** One cause with all that it touches. Each caller is told a finding made from the evidence that is theirs to see. */
export interface Fault<T extends Evidence = Evidence> {
  readonly id: string;
  readonly evidence: readonly T[];
  /** It is held back until it has lasted this long. */
  readonly graceMs?: number;
  /** The IDs of faults that would cause this one. A caller who sees one of them is told of this as a part of it. */
  readonly causedBy?: readonly string[];
  /** `evidence` is never empty. Unless `isOperator`, the words must reveal nothing but it. */
  describe(evidence: readonly [T, ...T[]], isOperator: boolean): Wording;
}

/** A check that could not be made. */
export interface Unchecked {
  /** What was not checked, as a noun phrase that names no namespace or object. */
  readonly check: string;
  readonly problem: Problem;
}

/** `parts` are hashed, so an ID is short and names nothing. */
export function faultId(topic: string, ...parts: string[]): string {
  return parts.length > 0 ? `${topic}/${hash('sha256', parts.join('\n')).slice(0, 12)}` : topic;
}

interface Named {
  readonly namespace: string;
  readonly name: string;
  readonly uid?: string | undefined;
}

export function referenceTo(
  type: Pick<ResourceType, 'group' | 'version' | 'kind'>,
  { namespace, name, uid }: Named,
): ResourceReference {
  return { apiVersion: apiVersionOf(type), kind: type.kind, namespace: namespace || undefined, name, uid };
}

export interface ObjectEvidence extends Evidence {
  readonly subject: ResourceReference;
}

/** An object, for those who may list it. */
export function aboutObject(object: Named & { readonly type: ResourceType }): ObjectEvidence {
  const { type, namespace } = object;
  return { audiences: [{ type, namespace }], subject: referenceTo(type, object) };
}

export function aboutPolicy({ apiVersion, policyKind, namespace, name, uid }: PolicyDefinition): ObjectEvidence {
  return {
    audiences: [{ type: policyKind, namespace }],
    subject: { apiVersion, kind: policyKind.kind, namespace: namespace || undefined, name, uid },
  };
}

export function aboutEntry({ name, uid }: Omit<Named, 'namespace'>): ObjectEvidence {
  const type = { ...GLOBAL_CONTEXT_ENTRIES, version: 'v2', kind: 'GlobalContextEntry', redacted: true } as const;
  return { audiences: [{ type, namespace: '' }], subject: referenceTo(type, { namespace: '', name, uid }) };
}
