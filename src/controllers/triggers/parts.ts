import type { ControllerContext } from '../context.js';
import type { PolicyCacheController } from '../policy-cache/controller.js';
import type { BackgroundAccount } from '../update-request/background-account.js';
import type { UpdateRequestController } from '../update-request/controller.js';
import type { OwnWrites } from '../update-request/own-writes.js';
import type { Planner } from '../update-request/planner.js';
import type { Authority } from '../writing/authority.js';
import type { Outbox } from './outbox.js';
import type { Watches } from './watches.js';
import type { WebhookMonitor } from './webhook-monitor.js';

/** What the trigger controller is built from. */
export interface TriggerParts {
  readonly planner: Planner;
  readonly account: BackgroundAccount;
  readonly policyCache: PolicyCacheController;
  readonly requests: UpdateRequestController;
  readonly authority: Authority;
  readonly ownWrites: OwnWrites;
  readonly stateNamespace: string;
}

/** Those, and what lasts for one term as the writer. */
export interface TermParts extends TriggerParts, Omit<ControllerContext, 'lifetime'> {
  readonly webhook: WebhookMonitor;
  readonly watches: Watches;
  readonly outbox: Outbox;
}
