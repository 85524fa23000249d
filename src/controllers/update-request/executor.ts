import type { KnownObjects } from '../../engine/evaluation/protocol.js';
import type { GeneratedReference, Plan, Write } from '../../engine/plan/plan.js';
import { OWN_REQUEST_PREFIX } from '../../engine/plan/request-annotations.js';
import type { RequestDetails } from '../../engine/plan/request.js';
import { readBackgroundRules, ruleKey, type RuleRef } from '../../engine/policy/background-rule.js';
import type { KubeWriter } from '../../kube/client/client.js';
import { identityOf } from '../../kube/object.js';
import { resourceName } from '../../kube/resource-type.js';
import { Emitter } from '../../runtime/emitter.js';
import type { JsonRecord } from '../../runtime/json.js';
import { KeyedLock } from '../../runtime/queues/keyed-lock.js';
import type { KyvernoPresence } from '../installation/presence.js';
import type { ControllerContext } from '../manager/context.js';
import { NotCurrentError } from '../manager/not-current.js';
import { applyWrites, type Sender } from './apply-plan.js';
import type { BackgroundAccount } from './background-account.js';
import type { UpdateRequestController } from './controller.js';
import { isTransient } from './failure.js';
import { InterruptedWrites } from './interrupted-writes.js';
import { type Origin, type OwnWrites, rulesNamedBy } from './own-writes.js';
import type { Planner, ReadAccess } from './planner.js';
import type { UpdateRequest } from './update-request.js';

export interface ExecutorParts {
  readonly planner: Planner;
  readonly account: BackgroundAccount;
  readonly kyverno: KyvernoPresence;
  /** Only with triggers. */
  readonly ownWrites: OwnWrites | undefined;
  /** The triggers of a request that was filed here, from the watches that reported them. */
  readonly knownTriggers: (request: UpdateRequest) => KnownObjects | undefined;
}

/** How one attempt at a request reaches the cluster. */
export interface Attempt {
  readonly writer: KubeWriter;
  /** Makes the request kygraph's alone, before a write that must not be made twice. Gives the writer to go on with. */
  claim(): Promise<KubeWriter>;
  /** Another process had claimed it. */
  readonly isInherited: boolean;
  /** Uids of the targets that this process has mutated for the request, through a subresource. */
  readonly mutated: Set<string>;
  readonly signal: AbortSignal;
}

export interface Outcome {
  readonly generated: readonly GeneratedReference[];
  readonly failures: readonly unknown[];
  /** Another attempt would be of no use. */
  readonly isFinal?: true;
}

/** Within one attempt, when objects change between being read and being written. */
const MAX_PLANS = 8;
const NOTHING: Outcome = { generated: [], failures: [] };

const synchronises = ({ top, ruleContext }: RequestDetails): boolean =>
  [top, ...ruleContext].some((part) => part.synchronize);

/** Plans a request and makes its writes. */
export class RequestExecutor {
  readonly wrote = new Emitter<{ readonly write: Write; readonly answer: JsonRecord; readonly policyKey: string }>();
  readonly #targets = new KeyedLock();
  readonly #interrupted: InterruptedWrites;

  constructor(
    { cluster, lifetime }: ControllerContext,
    private readonly controller: UpdateRequestController,
    private readonly parts: ExecutorParts,
  ) {
    const rehearse = (request: RequestDetails, wasApplied: ReadAccess['wasApplied']): Promise<Plan> =>
      parts.planner.plan(request, { reader: parts.account.reader, mayCallServices: false, wasApplied });
    this.#interrupted = new InterruptedWrites(cluster, controller, parts.kyverno, rehearse, lifetime);
  }

  async execute(request: UpdateRequest, whole: RequestDetails, attempt: Attempt): Promise<Outcome> {
    const details = this.controller.duplicates.has(request) ? undefined : await this.#lessSkippedRules(request, whole);
    if (!details) return NOTHING;
    const { planner, account, knownTriggers } = this.parts;
    const { annotations } = details;
    const wasInterrupted = this.#interrupted.checkFor(request, attempt.isInherited);
    const access: ReadAccess = {
      ...{ reader: account.reader, mayCallServices: true, signal: attempt.signal, isUnfinished: this.#isUnfinished },
      wasApplied: async (target, isResult) =>
        attempt.mutated.has(identityOf(target.object).uid) || ((await wasInterrupted?.(target, isResult)) ?? false),
    };
    const sender = this.#senderFor(
      { backgroundRules: rulesNamedBy(request).map(ruleKey), depth: annotations?.depth ?? 0 },
      attempt,
      request.policyKey,
    );
    // A failed create is a costly way to find that output exists, so this is only for a first attempt.
    const isFresh =
      request.type.endsWith('GENERATE') &&
      request.retryCount === 0 &&
      (annotations?.outputIsNew ?? (request.triggers.length === 1 && !synchronises(details)));
    let { writer } = attempt;
    let release: (() => void) | undefined;
    try {
      for (let plans = 1; plans <= MAX_PLANS; plans++) {
        const presumesOutputIsNew = isFresh && plans === 1;
        const known = annotations && plans === 1 ? knownTriggers(request) : undefined;
        const plan = await planner.plan(details, { ...access, presumesOutputIsNew }, { known });
        const transient = plan.failures.find(isTransient);
        if (transient instanceof Error) throw transient;
        if (plan.writes.some(({ action, ...write }) => action === 'update' && 'isOnce' in write))
          writer = await attempt.claim();
        // Requests for one target take turns, where they would otherwise keep spoiling each other's plans.
        const [first] = plan.writes;
        if (!release && first?.action === 'update' && request.type.endsWith('MUTATE')) {
          const { uid } = identityOf(first.before);
          const isOutdated = this.#targets.isHeld(uid);
          release = await this.#targets.acquire(uid);
          if (isOutdated) continue;
        }
        const { failures, outdated } = await applyWrites(writer, plan.writes, sender);
        if (!outdated && !(presumesOutputIsNew && failures.length > 0))
          return { generated: plan.generated, failures: [...plan.failures, ...failures] };
      }
    } finally {
      release?.();
    }
    // A busy target is no fault of the request's, and must not use up its attempts.
    throw new NotCurrentError({ code: 'UNKNOWN', message: 'An object that it writes keeps changing.' });
  }

  readonly #isUnfinished = (id: string): boolean => {
    const request = id.startsWith(OWN_REQUEST_PREFIX) ? this.controller.named(id) : this.controller.requests.get(id);
    return request !== undefined && request.deletedAt === undefined;
  };

  #senderFor(origin: Origin, { mutated }: Attempt, policyKey: string): Sender {
    const { account, ownWrites } = this.parts;
    return async (write: Write, send) => {
      const asAccount = (): Promise<JsonRecord> =>
        account.write(`${write.action} ${resourceName(write.type)}`, async (headers) => {
          const withdraw = 'impersonate-user' in headers ? undefined : this.controller.duplicates.expectEcho(write);
          const answer = await send(headers).catch((error: unknown) => {
            withdraw?.();
            throw error;
          });
          this.wrote.emit({ write, answer, policyKey });
          return answer;
        });
      await (ownWrites ? ownWrites.track(write, origin, asAccount) : asAccount());
      if (write.action === 'update' && write.subresource) mutated.add(identityOf(write.before).uid);
    };
  }

  /**
   * The webhook heeds `skipBackgroundRequests` only for Kyverno's own account, so for a write under kygraph's name it is
   * done here. Undefined if no rule is left.
   */
  async #lessSkippedRules(request: UpdateRequest, details: RequestDetails): Promise<RequestDetails | undefined> {
    const policy = this.controller.policyOf(request)?.definition;
    if (!policy || details.annotations || !(await this.parts.account.isOwnWrite(details.admission))) return details;
    const heeding = readBackgroundRules(policy).filter(({ skipsOwnWrites }) => !skipsOwnWrites);
    const heeds = (backgroundRule: RuleRef): boolean =>
      heeding.some((other) => ruleKey(other) === ruleKey(backgroundRule));
    const rules = rulesNamedBy(request)
      .filter(heeds)
      .map(({ rule }) => rule);
    if (rules.length === 0) return undefined;
    if (request.type !== 'GENERATE') return details;
    return { ...details, ruleContext: details.ruleContext.filter(({ rule }) => rules.includes(rule)) };
  }
}
