import type { Catalog } from '../../kube/discovery/catalog.js';
import type { ResourceType } from '../../kube/resource-type.js';
import type { JsonRecord } from '../../runtime/json.js';
import type { Schema } from '../convergence/open-api.js';

/** What is known of the cluster's types. Without a cluster that is the built-in ones and the CRDs that were given. */
export interface KnownTypes {
  readonly catalog: Catalog;
  /** Of custom types. */
  readonly schemas: ReadonlyMap<ResourceType, Schema>;
}

/** The classic policy or exception that is being converted. */
export interface Origin extends KnownTypes {
  readonly policy: JsonRecord;
  readonly spec: JsonRecord;
  /** Empty for a cluster-wide policy. */
  readonly namespace: string;
  /** What its maintainer should know about the output. */
  readonly notes: Set<string>;
}
