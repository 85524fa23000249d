import type { FieldChange } from '../../engine/convergence/diff.js';
import type { BackgroundRule } from '../../engine/policy/background-rule.js';
import type { PolicyDefinition } from '../../engine/policy/policy.js';
import type { Reference } from '../../engine/trigger.js';
import type { Problem } from '../../kube/problem.js';
import type { GroupResource } from '../../kube/resource-type.js';
import type { ResourceReference } from '../update-request/update-request.js';

export type DriftState = 'MISSING' | 'DIFFERENT' | 'ORPHANED';

export interface Scope {
  readonly type: GroupResource;
  readonly namespace: string;
}

/** One object that is not as a generate rule would have it. */
export interface Drift {
  readonly state: DriftState;
  /** It lacks a name if the rule fails before it gives one. */
  readonly resource: ResourceReference;
  /** Whoever may list this may learn of it. */
  readonly scope: Scope;
  readonly policyName: string;
  readonly rule: string | undefined;
  /** Both are undefined for an orphan. */
  readonly policy?: PolicyDefinition | undefined;
  readonly backgroundRule?: BackgroundRule | undefined;
  /** An orphan's has no name, unless its labels hold one. */
  readonly trigger: (Partial<Reference> & { readonly scope?: Scope }) | undefined;
  readonly changes: readonly FieldChange[];
  /** When it should have been made, or when it was last written. */
  readonly since: number | undefined;
  readonly cause?: string | undefined;
  /** The rule fails as things are, so a new request would too. */
  readonly isFailing?: boolean;
  /** Nothing shows whether the rule ever should have made it, or whether someone deleted it. */
  readonly isUncertain?: boolean;
  /** A request for it is waiting. */
  readonly isQueued?: boolean;
}

/** Something that could not be looked at, so that there may be more drift. */
export interface Gap {
  readonly problem: Problem;
  readonly policy?: PolicyDefinition | undefined;
}

export interface DriftReading {
  readonly takenAt: number;
  readonly items: readonly Drift[];
  readonly gaps: readonly Gap[];
  /** The uids of the policies that have no gap. */
  readonly checked: ReadonlySet<string>;
  /** The `failureKey` of each trigger that has drift. */
  readonly failing: ReadonlySet<string>;
  /** How many types were not searched for orphans, for want of a right. */
  readonly unsearchedCount: number;
}

/** The same on every replica, for as long as the object is out of line. */
export function driftKey({ policy, policyName, rule, resource, trigger }: Drift): string {
  const { apiVersion = '', kind, namespace, name } = resource;
  const group = apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
  return [namespace, kind, name ?? trigger?.uid, group, policy?.namespace, policyName, rule].join(' ');
}
