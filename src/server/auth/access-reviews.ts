import DataLoader from 'dataloader';
import { LRUCache } from 'lru-cache';
import pMap from 'p-map';
import type { RbacChanges } from '../../kube/access/rbac-changes.js';
import { type Action, isAllowed, type Subject } from '../../kube/access/subject-review.js';
import type { Cluster } from '../../kube/cluster.js';
import { isNamespaceName } from '../../kube/object.js';
import { actionKey } from '../../resolvers/common/viewer.js';
import { ReviewGate } from './review-gate.js';

export const DECISION_MS = 15_000;
/**
 * A tenant is refused in nearly every namespace. While no role or binding changes there, such a refusal is kept
 * for this long. The bound is for authorisers other than RBAC, whose changes cannot be seen.
 */
const QUIET_REFUSAL_MS = 300_000;
const MAX_DECISIONS = 200_000;
const REVIEWS_AT_ONCE = 16;

/** A subject, and a short text that is the same only for the same user, groups and extras. */
export interface Principal {
  readonly subject: Subject;
  readonly key: string;
}

interface PendingReview {
  readonly key: string;
  readonly subject: Subject;
  readonly action: Action;
}

interface Decision {
  readonly allowed: boolean;
  /** When the review was asked for, not when it was answered. */
  readonly at: number;
}

/** SubjectAccessReviews: remembered for seconds, never made twice at once, and sent a few at a time. */
export class AccessReviews {
  readonly #decisions = new LRUCache<string, Decision>({ max: MAX_DECISIONS });
  readonly #gate: ReviewGate;
  readonly #loader: DataLoader<PendingReview, boolean, string>;

  constructor(
    private readonly cluster: Cluster,
    private readonly rbac: RbacChanges,
  ) {
    this.#gate = new ReviewGate('subjectaccessreviews', cluster.clock, cluster.log);
    // The loader's cache holds only reviews under way: one that outlived them would remember a revoked right.
    this.#loader = new DataLoader((reviews) => this.#reviewAll(reviews), { cacheKeyFn: ({ key }) => key });
  }

  decide({ subject, key: who }: Principal, action: Action): boolean | Promise<boolean> {
    const key = `${who} ${actionKey(action)}`;
    const decision = this.#decisions.get(key);
    if (decision && this.#holds(decision, action)) return decision.allowed;
    if (action.namespace && !isNamespaceName(action.namespace)) return false;
    return this.#loader.load({ key, subject, action });
  }

  #holds({ allowed, at }: Decision, { namespace }: Action): boolean {
    const age = this.cluster.clock.now() - at;
    if (age < 0) return false;
    if (allowed) return age < DECISION_MS;
    const quiet = namespace !== undefined && this.rbac.isFollowing && at > this.rbac.settledAt(namespace);
    return age < (quiet ? QUIET_REFUSAL_MS : DECISION_MS);
  }

  async #reviewAll(reviews: readonly PendingReview[]): Promise<(boolean | Error)[]> {
    const answers = await pMap(reviews, this.#review, { concurrency: REVIEWS_AT_ONCE });
    for (const review of reviews) this.#loader.clear(review);
    return answers;
  }

  readonly #review = async ({ key, subject, action }: PendingReview): Promise<boolean | Error> => {
    const at = this.cluster.clock.now();
    try {
      const allowed = await this.#gate.pass(() => isAllowed(this.cluster.reader, subject, action));
      this.#decisions.set(key, { allowed, at });
      return allowed;
    } catch (error) {
      return error as Error;
    }
  };
}
