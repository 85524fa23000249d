import type { Catalog } from '../kube/discovery/catalog.js';
import type { ResourceType } from '../kube/resource-type.js';
import type { JsonRecord } from '../runtime/json.js';
import type { Component, KyvernoConfig } from './kyverno-config.js';
import type { Target } from './policy/kind-selector.js';

/**
 * All that the engine knows of the world. A reader's own failures (`ApiError`, `ConnectionError`, `PolicyError`,
 * `UnsupportedError`) pass through the engine unchanged, and are never taken for an absent object.
 */
export interface EngineReader {
  readonly catalog: Catalog;
  /**
   * Plan to create each output without first looking whether it exists, which saves a read for each. If any write of
   * such a plan fails, the plan says nothing about the cluster, and must be made again without this.
   */
  readonly presumesOutputIsNew?: boolean;
  /** Undefined if there is no such object. `namespace` is empty for a cluster-scoped type. */
  get(type: ResourceType, namespace: string, name: string, subresource?: string): Promise<JsonRecord | undefined>;
  /** In all namespaces unless one is given. Items carry `apiVersion` and `kind`. The selector is in kubectl's syntax. */
  list(type: ResourceType, options?: { namespace?: string; labelSelector?: string }): Promise<JsonRecord[]>;
  /** The parsed answer to a rule's `apiCall`, given as the policy has it once its variables are filled in. */
  call(apiCall: JsonRecord): Promise<unknown>;
  /** A global context entry's value, or one of its projections. It throws if that is not loaded. */
  globalContext(name: string, projection?: string): Promise<unknown>;
  /** The OpenAPI v3 document of the type's group and version. */
  openApi(type: ResourceType): Promise<JsonRecord>;
  /** The PolicyExceptions of both API groups that one of Kyverno's controllers heeds, by default the background one. */
  exceptions(component?: Component): Promise<readonly JsonRecord[]>;
  /** Kyverno's ConfigMap. It throws if that is not known. */
  config(): KyvernoConfig;
  /** What bounds the background work of a namespaced policy. Without it, only its namespace does. */
  policyRole?(): Promise<PolicyRole>;
  /** Undefined if there is no ClusterRole of that name. */
  clusterRoleRules?(name: string): Promise<readonly JsonRecord[] | undefined>;
  /** Reads the targets of a mutation, for a reader that tells those from what a rule looks up. */
  readonly targets?: Pick<EngineReader, 'get' | 'list'>;
  /** Whether the request has had its effect on a target that shows no record of it. */
  readonly wasApplied?: (
    target: TargetObject,
    isResult: (before: JsonRecord, after: JsonRecord) => Promise<boolean>,
  ) => Promise<boolean>;
  /** Whether a request, as a target's record names it, could still be processed again. */
  readonly isUnfinished?: (request: string) => boolean | Promise<boolean>;
  /** Lets other evaluations go first, if this one has had its turn. */
  readonly pause?: () => Promise<void> | undefined;
  /** Milliseconds since the epoch. */
  now(): number;
}

/**
 * The ClusterRole that bounds what a namespaced policy may do in its namespace. Its author is a tenant, and kygraph's
 * own rights are far more than a tenant's.
 */
export interface PolicyRole {
  readonly name: string;
  /** Undefined if there is no ClusterRole of that name. */
  readonly rules: readonly JsonRecord[] | undefined;
}

/** An existing object to mutate. */
export interface TargetObject extends Target {
  readonly object: JsonRecord;
}
