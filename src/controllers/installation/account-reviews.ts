import { AUTHORISER_LAG_MS, RbacChanges } from '../../kube/access/rbac-changes.js';
import { type Action, isAllowed, type Subject } from '../../kube/access/subject-review.js';
import type { Cluster } from '../../kube/cluster.js';
import { type Problem, problemOf } from '../../kube/problem.js';
import { isAborted } from '../../runtime/abort.js';
import { sleep } from '../../runtime/clock.js';
import { Emitter } from '../../runtime/emitter.js';
import { until } from '../../runtime/wake-up.js';

/** Whether it is allowed, or why that cannot be told. */
export type Answer = boolean | Problem;

interface Review {
  readonly account: Subject;
  readonly action: Action;
  answer: Answer | undefined;
  askedAt: number;
  wantedAt: number;
}

const AT_ONCE = 8;
/** An authoriser other than RBAC gives no sign of a change, so the oldest answer is asked for again this often. */
const RECHECK_MS = 2000;
const MIN_AGE_MS = 20_000;
/** However often roles change, all answers are asked for again no more often than this. */
const MIN_REFRESH_MS = 10_000;
const FORGET_MS = 120_000;

/** What Kyverno's accounts may do. An answer is kept current for as long as someone keeps asking for it. */
export class AccountReviews {
  readonly changed = new Emitter();
  /** Least recently asked first. */
  readonly #reviews = new Map<string, Review>();
  readonly #due = new Set<string>();
  /** Where roles have changed, with the empty string for everywhere. */
  readonly #changedIn = new Set<string>();
  #workers = 0;
  #isRunning = false;

  constructor(
    private readonly cluster: Cluster,
    private readonly lifetime: AbortSignal,
  ) {}

  /** Undefined until the first answer has come. A right across the cluster answers for every namespace and name. */
  allows(account: Subject, action: Action): Answer | undefined {
    const everywhere = this.#answerTo(account, { ...action, namespace: undefined, name: undefined });
    return everywhere === false && (action.namespace ?? action.name) ? this.#answerTo(account, action) : everywhere;
  }

  /** As `allows`, but it waits for the first answer. */
  async ask(account: Subject, action: Action): Promise<Answer | undefined> {
    await until(() => this.allows(account, action) !== undefined, this.changed, this.lifetime);
    return this.allows(account, action);
  }

  #answerTo(account: Subject, action: Action): Answer | undefined {
    const { verb, group, resource, subresource, namespace, name } = action;
    const key = [account.user, verb, group, resource, subresource, namespace, name].join(' ');
    let review = this.#reviews.get(key);
    if (!review) {
      review = { account, action, answer: undefined, askedAt: 0, wantedAt: 0 };
      this.#reviews.set(key, review);
      this.#ask(key);
      if (!this.#isRunning) void this.#keepCurrent();
    }
    review.wantedAt = this.cluster.clock.monotonic();
    return review.answer;
  }

  #ask(key: string): void {
    this.#due.add(key);
    if (this.#workers < AT_ONCE) void this.#work();
  }

  async #work(): Promise<void> {
    this.#workers++;
    for (const key of this.#due) {
      this.#due.delete(key);
      const review = this.#reviews.get(key);
      if (!review || isAborted(this.lifetime)) continue;
      this.#reviews.delete(key);
      this.#reviews.set(key, review);
      review.askedAt = this.cluster.clock.monotonic();
      const before = review.answer;
      review.answer = await isAllowed(this.cluster.reader, review.account, review.action).catch((error: unknown) =>
        problemOf(error, { verb: 'create', target: 'subjectaccessreviews' }),
      );
      if (review.answer !== before) this.changed.emit();
    }
    this.#workers--;
  }

  async #keepCurrent(): Promise<void> {
    const { cluster, lifetime } = this;
    this.#isRunning = true;
    RbacChanges.of(cluster, lifetime).changed.on((namespace) => this.#changedIn.add(namespace), lifetime);
    let refreshedAt = -Infinity;
    while (!isAborted(lifetime)) {
      const isRefreshing = this.#changedIn.size > 0 && cluster.clock.monotonic() - refreshedAt >= MIN_REFRESH_MS;
      const places = new Set(isRefreshing ? this.#changedIn : []);
      if (isRefreshing) this.#changedIn.clear();
      await sleep(cluster.clock, Math.max(RECHECK_MS, AUTHORISER_LAG_MS), lifetime);
      const now = cluster.clock.monotonic();
      if (isRefreshing) refreshedAt = now;
      const due: string[] = [];
      let isOldest = true;
      for (const [key, { action, answer, askedAt, wantedAt }] of this.#reviews) {
        if (now - wantedAt > FORGET_MS) {
          this.#reviews.delete(key);
          continue;
        }
        const hasChanged = places.has('') || places.has(action.namespace ?? '');
        const wasUnreachable = typeof answer === 'object' && answer.code === 'UNREACHABLE';
        if (hasChanged || ((isOldest || wasUnreachable) && now - askedAt > MIN_AGE_MS)) due.push(key);
        isOldest = false;
      }
      for (const key of due) this.#ask(key);
    }
  }
}
