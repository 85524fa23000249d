import { LRUCache } from 'lru-cache';
import type { RbacChanges } from '../../kube/access/rbac-changes.js';
import { type Action, isAllowed, type Subject } from '../../kube/access/subject-review.js';
import type { Cluster } from '../../kube/cluster.js';
import { isNamespaceName } from '../../kube/object.js';
import { codedError } from '../../resolvers/common/errors.js';
import { actionKey, ownerOf } from '../../resolvers/common/viewer.js';
import { FairGate } from '../../runtime/queues/fair-gate.js';
import { Tally } from '../../runtime/tally.js';
import { ReviewGate } from './review-gate.js';

export const DECISION_MS = 15_000;
/**
 * A tenant is refused in nearly every namespace. While no role or binding changes there, such a refusal is kept
 * for this long. The bound is for authorisers other than RBAC, whose changes cannot be seen.
 */
const QUIET_REFUSAL_MS = 300_000;
const MAX_DECISIONS = 200_000;
const REVIEWS_AT_ONCE = { inAll: 48, forEach: 16 };
const MAX_WAITING = 50_000;

/** A subject, and a short text that is the same only for the same user, groups and extras. */
export interface Principal {
  readonly subject: Subject;
  readonly key: string;
}

interface Decision {
  readonly allowed: boolean;
  /** When the review was asked for, not when it was answered. */
  readonly at: number;
}

/** SubjectAccessReviews: remembered for seconds, never made twice at once, and sent a few at a time for each caller. */
export class AccessReviews {
  readonly #decisions = new LRUCache<string, Decision>({ max: MAX_DECISIONS });
  readonly #gate: ReviewGate;
  readonly #turns = new FairGate(REVIEWS_AT_ONCE);
  readonly #underWay = new Map<string, Promise<boolean>>();
  readonly #waiting = new Tally();

  constructor(
    private readonly cluster: Cluster,
    private readonly rbac: RbacChanges,
  ) {
    this.#gate = new ReviewGate('subjectaccessreviews', cluster.clock, cluster.log);
  }

  decide({ subject, key: who }: Principal, action: Action): boolean | Promise<boolean> {
    const key = `${who} ${actionKey(action)}`;
    const decision = this.#decisions.get(key);
    if (decision && this.#holds(decision, subject, action)) return decision.allowed;
    if (action.namespace && !isNamespaceName(action.namespace)) return false;
    return this.#underWay.get(key) ?? this.#review(key, subject, action);
  }

  #holds({ allowed, at }: Decision, subject: Subject, { namespace }: Action): boolean {
    const age = this.cluster.clock.now() - at;
    if (age < 0) return false;
    if (age < DECISION_MS || allowed) return age < DECISION_MS;
    const isQuiet = namespace !== undefined && this.rbac.isFollowing && at > this.rbac.settledAt(namespace, subject);
    return isQuiet && age < QUIET_REFUSAL_MS;
  }

  #review(key: string, subject: Subject, action: Action): Promise<boolean> {
    const owner = ownerOf({ name: subject.user });
    if (this.#waiting.of(owner) >= MAX_WAITING)
      return Promise.reject(codedError('RATE_LIMITED', `${MAX_WAITING} reviews of your access wait already.`));
    const ask = async (): Promise<boolean> => {
      const at = this.cluster.clock.now();
      const allowed = await this.#gate.pass(() => isAllowed(this.cluster.reader, subject, action));
      this.#decisions.set(key, { allowed, at });
      return allowed;
    };
    const answer = this.#turns.pass([owner, subject.user], ask).finally(() => {
      this.#underWay.delete(key);
      this.#waiting.add(owner, -1);
    });
    this.#underWay.set(key, answer);
    this.#waiting.add(owner, 1);
    return answer;
  }
}
