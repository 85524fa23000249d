import type { Cluster } from '../../kube/cluster.js';
import type { PolicyCacheController } from '../policy-cache/controller.js';
import type { UpdateRequestController } from '../update-request/controller.js';
import type { OwnWrites } from '../update-request/own-writes.js';
import type { Planner } from '../update-request/planner.js';
import type { Authority } from '../writing/authority.js';
import type { Outbox } from './outbox.js';
import type { Watches } from './watches.js';

/** What the trigger controller is built from. */
export interface TriggerParts {
  readonly planner: Planner;
  readonly policyCache: PolicyCacheController;
  readonly requests: UpdateRequestController;
  readonly authority: Authority;
  readonly ownWrites: OwnWrites;
  readonly stateNamespace: string;
}

/** Those, and what lasts for one term as the writer. */
export interface TermParts extends TriggerParts {
  readonly cluster: Cluster;
  readonly watches: Watches;
  readonly outbox: Outbox;
}
