import type { Revision } from '../../engine/policy/authorship.js';
import type { BackgroundRule } from '../../engine/policy/background-rule.js';
import type { FairGate } from '../../runtime/queues/fair-gate.js';
import type { JsonRecord } from '../../runtime/json.js';
import type { WebhookMonitor } from '../installation/webhook-monitor.js';
import type { ControllerContext } from '../manager/context.js';
import type { SharedCaches } from '../object-cache/shared-caches.js';
import type { PolicyCacheController } from '../policy-cache/controller.js';
import type { BackgroundAccount } from '../update-request/background-account.js';
import type { UpdateRequestController } from '../update-request/controller.js';
import type { OwnWrites } from '../update-request/own-writes.js';
import type { Planner } from '../update-request/planner.js';
import type { WriteGate } from '../writing/write-gate.js';
import type { FiledRequests } from './filing/filed-requests.js';

/** What the trigger controller is built from. */
export interface TriggerParts {
  readonly planner: Planner;
  readonly account: BackgroundAccount;
  readonly policyCache: PolicyCacheController;
  readonly requests: UpdateRequestController;
  readonly writeGate: WriteGate;
  readonly ownWrites: OwnWrites;
  readonly stateNamespace: string;
}

/** Those, and what lasts for one term as the writer. */
export interface TermParts extends TriggerParts, Omit<ControllerContext, 'lifetime'> {
  readonly webhook: WebhookMonitor;
  readonly watches: SharedCaches;
  readonly filedRequests: FiledRequests;
  /** Every rule's requests and progress are written through it. */
  readonly writes: FairGate;
}

/** A background rule, as of one generation of its policy. */
export interface RuleRevision {
  readonly backgroundRule: BackgroundRule;
  readonly policy: JsonRecord;
  readonly revision: Revision;
  /** See `PolicyDefinition`. */
  readonly isReady: boolean;
}
