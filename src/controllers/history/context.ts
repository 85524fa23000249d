import type { LRUCache } from 'lru-cache';
import type { Cluster } from '../../kube/cluster.js';
import type { PolicyCacheController } from '../policy-cache/controller.js';
import type { UpdateRequestController } from '../update-request/controller.js';
import type { Writers } from '../writing/writers.js';
import type { Journal } from './journal.js';
import type { SourceWatches } from './watches.js';

/** What each source of events is built with. */
export interface SourceContext {
  readonly cluster: Cluster;
  readonly journal: Journal;
  readonly watches: SourceWatches;
  readonly policyCache: PolicyCacheController;
  readonly updateRequest: UpdateRequestController;
  readonly writers: Writers;
  /** The objects whose deletion a TTL or a schedule has just accounted for, by `qualifiedName` and kind. */
  readonly accounted: LRUCache<string, true>;
  readonly lifetime: AbortSignal;
}

export const accountedKey = (kind = '', namespace = '', name = ''): string => `${kind} ${namespace}/${name}`;
