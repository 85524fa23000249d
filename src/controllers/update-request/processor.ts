import { LRUCache } from 'lru-cache';
import { type GeneratedReference, PolicyError, UnsupportedError } from '../../engine/plan/plan.js';
import { OWN_REQUEST_PREFIX } from '../../engine/plan/request-annotations.js';
import type { RequestDetails } from '../../engine/plan/request.js';
import { isNamespaceOwner, shareOfPolicy } from '../../engine/policy/share.js';
import { escapeLine } from '../../formats/escape.js';
import type { Change } from '../../kube/cache/store.js';
import type { KubeWriter } from '../../kube/client/client.js';
import { hasStatus } from '../../kube/errors.js';
import { FencedError } from '../../kube/leader/fenced-writer.js';
import { qualifiedName, resourceVersionOf } from '../../kube/object.js';
import { attemptOn, type Problem, sameProblem } from '../../kube/problem.js';
import { pathOf } from '../../kube/resource-type.js';
import type { Share } from '../../runtime/queues/fair-queue.js';
import type { JsonRecord } from '../../runtime/json.js';
import { WorkQueue } from '../../runtime/queues/work-queue.js';
import { SlowedError } from '../evaluation/conduct.js';
import type { ControllerContext } from '../manager/context.js';
import { NotCurrentError } from '../manager/not-current.js';
import { type PolicyCacheController, REPLACEMENT_MS } from '../policy-cache/controller.js';
import type { WriteGate } from '../writing/write-gate.js';
import { NAMESPACE_SHARE, type UpdateRequestController } from './controller.js';
import { type ExecutorParts, type Outcome, RequestExecutor } from './executor.js';
import { describeFailure, trying } from './failure.js';
import { CLAIM, type ResourceReference, type UpdateRequest } from './update-request.js';

export interface ProcessorParts extends ExecutorParts {
  readonly policyCache: PolicyCacheController;
  readonly writeGate: WriteGate;
  readonly workers: number;
}

/** As in Kyverno, the fifth failure is the last. */
const MAX_FAILURES = 5;
const BACKOFF = { firstMs: 1000, longestMs: 25_000 };
/** Triggers give a request its status well within this time, unless their process ends first. */
const HELD_MS = 15_000;
const LONGEST_MESSAGE = 2000;

/** Thrown so that the queue waits before the next attempt. The failure itself is in the request's status. */
class AttemptFailed extends Error {}

const problemOf = (error: unknown): Problem =>
  error instanceof UnsupportedError
    ? { code: 'UNSUPPORTED', message: `It is left alone: ${error.message.replace(/\.$/, '')}.` }
    : describeFailure(error);

const needsWork = ({ state, deletedAt }: UpdateRequest): boolean =>
  deletedAt === undefined && ['PENDING', 'FAILED', 'COMPLETED'].includes(state);

/**
 * Takes requests from Pending to gone. All progress is in the cluster: the objects written, then the request's status,
 * then its deletion. So after a crash between any two, whoever comes next carries on from what is there.
 */
export class RequestProcessor {
  readonly #queue: WorkQueue;
  readonly #problems = new Map<string, Problem>();
  /** By uid: versions that we have since written over, and that the watch may have yet to move past. */
  readonly #superseded = new Map<string, Set<string | undefined>>();
  /** By uid: requests that this process has claimed, with the subresources that it has mutated for each. */
  readonly #claimed = new Map<string, Set<string>>();
  readonly #deletedPolicies = new LRUCache<string, true>({ max: 10_000, ttl: REPLACEMENT_MS });
  readonly #executor: RequestExecutor;
  #writing = false;

  constructor(
    private readonly context: ControllerContext,
    private readonly controller: UpdateRequestController,
    private readonly parts: ProcessorParts,
  ) {
    const { clock } = context.cluster;
    this.#executor = new RequestExecutor(context, controller, parts);
    this.#queue = new WorkQueue({
      clock,
      workers: parts.workers,
      backoff: BACKOFF,
      handle: this.#handle,
      shareOf: this.#shareOf,
      isRationed: isNamespaceOwner,
    });
  }

  run(): Promise<void> {
    const { controller } = this;
    const { lifetime } = this.context;
    const { writeGate, policyCache } = this.parts;
    controller.requests.changes.on(this.#onChange, lifetime);
    writeGate.changed.on(() => {
      if (!writeGate.mayWrite(controller)) this.#enqueueLeftOvers();
      else if (!this.#writing) this.#enqueueAll();
    }, lifetime);
    writeGate.options.commands.requeued.on((id) => {
      if (id === controller.id) this.#enqueueAll(true);
    }, lifetime);
    // A request that was left alone may be within reach once its policy has been edited.
    policyCache.policies.changes.on(({ type, value: { definition } }) => {
      if (type === 'DELETED') this.#deletedPolicies.set(qualifiedName(definition), true);
      for (const uid of this.#problems.keys())
        if (controller.requests.get(uid)?.policyKey === qualifiedName(definition)) this.#queue.add(uid);
    }, lifetime);
    return this.#queue.run(lifetime);
  }

  /** Each write that a policy has had made. */
  get wrote(): RequestExecutor['wrote'] {
    return this.#executor.wrote;
  }

  get depth(): number {
    return this.#queue.depth;
  }

  get isBusy(): boolean {
    return this.#queue.isBusy;
  }

  /** Why this replica, as the leader, leaves the request as it is. */
  problemOf({ uid }: UpdateRequest): Problem | undefined {
    return this.#problems.get(uid);
  }

  readonly #shareOf = (uid: string): Share => {
    const { policyKey = '', triggers = [] } = this.controller.requests.get(uid) ?? {};
    return shareOfPolicy(policyKey, triggers[0]?.resource.namespace);
  };

  #enqueueAll(afresh = false): void {
    this.#writing = true;
    for (const request of this.controller.ordered.after()) {
      if (afresh) this.#queue.forget(request.uid);
      if (needsWork(request)) this.#queue.add(request.uid);
    }
  }

  #enqueueLeftOvers(): void {
    if (!this.parts.writeGate.mayFinish(this.controller)) return;
    for (const request of this.controller.ordered.after()) if (this.#isLeftOver(request)) this.#queue.add(request.uid);
  }

  readonly #onChange = (change: Change<UpdateRequest>): void => {
    const { type, value: request } = change;
    const { uid } = request;
    if ((type !== 'ADDED' && type !== 'MODIFIED') || !needsWork(request)) {
      this.#queue.forget(uid);
      this.#problems.delete(uid);
      this.#superseded.delete(uid);
      this.#claimed.delete(uid);
    } else if (change.type !== 'MODIFIED' || change.previous !== request) {
      // Someone has requeued it, and is waiting.
      if (request.retryCount === 0 && request.state === 'PENDING' && !request.isClaimed) this.#queue.forget(uid);
      this.#queue.add(uid);
    }
  };

  readonly #handle = async (uid: string, signal: AbortSignal): Promise<void> => {
    const { controller } = this;
    const { writeGate } = this.parts;
    const request = controller.requests.get(uid);
    if (!request?.details) return;
    if (!writeGate.mayWrite(controller)) {
      this.#writing = false;
      if (!this.#isLeftOver(request) || !writeGate.mayFinish(controller)) return;
    } else if (!needsWork(request)) return;
    const { details } = request;
    if (this.#superseded.get(uid)?.has(details.version)) return;
    try {
      await writeGate.write(controller, (writer, { finisher }) =>
        this.#process(request, details, { writer, finisher }, signal),
      );
      this.#setProblem(request, undefined);
    } catch (error) {
      if (error instanceof UnsupportedError) return this.#setProblem(request, problemOf(error));
      // The request has changed or gone, and the watch will say which.
      if (hasStatus(error, 404, 409)) return;
      this.#setProblem(
        request,
        error instanceof AttemptFailed || error instanceof FencedError ? undefined : problemOf(error),
      );
      throw error;
    }
  };

  async #process(
    request: UpdateRequest,
    details: RequestDetails,
    writers: { readonly writer: KubeWriter; readonly finisher: KubeWriter },
    signal: AbortSignal,
  ): Promise<void> {
    const { uid, namespace, name, policyKey, state } = request;
    const { log, discovery } = this.context.cluster;
    const type = this.controller.requireType();
    let version: string | undefined = details.version;
    let { isClaimed } = request;
    let writer = isClaimed || state === 'UNSET' ? writers.finisher : writers.writer;
    const supersede = (): void => {
      const cached = this.controller.requests.get(uid);
      if (cached && needsWork(cached)) this.#superseded.set(uid, (this.#superseded.get(uid) ?? new Set()).add(version));
    };
    const setStatus = async (status: JsonRecord): Promise<void> => {
      const patching = writer.patch(pathOf(type, { namespace, name, subresource: 'status' }), {
        metadata: { resourceVersion: version },
        status,
      });
      const written = resourceVersionOf(
        await trying(attemptOn('patch', { ...type, resource: 'updaterequests/status' }, namespace), patching),
      );
      if (written !== version) supersede();
      version = written;
    };
    const remove = async (): Promise<void> => {
      // With this precondition, a request that someone has just requeued stays.
      await trying(
        attemptOn('delete', type, namespace),
        writer.delete(pathOf(type, request), { preconditions: { uid, resourceVersion: version } }),
      );
      supersede();
    };

    if (state === 'COMPLETED' || (state === 'FAILED' && request.retryCount >= MAX_FAILURES)) return remove();
    // What a held request was to delete is lost, and Kyverno would take it to mean all of its trigger's output.
    if (state === 'UNSET') return request.asksToDelete ? remove() : setStatus({ state: 'Pending' });
    this.#awaitReplacement(request);
    const isInherited = isClaimed && !this.#claimed.has(uid);
    const mutated = this.#claimed.get(uid) ?? new Set<string>();
    const claim = async (): Promise<KubeWriter> => {
      if (!isClaimed) await setStatus({ state: 'Skip', message: [CLAIM, request.message].join(' ').trim() });
      isClaimed = true;
      this.#claimed.set(uid, mutated);
      return (writer = writers.finisher);
    };
    const { generated, failures, isFinal } = await this.#executor
      .execute(request, details, { writer, claim, isInherited, mutated, signal })
      .catch((error: unknown) => this.#failIfOverShare(request, error));
    if (failures.length === 0) {
      await setStatus({
        state: 'Completed',
        message: null,
        generatedResources: generated.length > 0 ? generated : null,
      });
      log.debug({ request: name, policy: policyKey }, 'completed an update request');
      return remove();
    }

    // The cause may be a CRD that is newer than the catalog.
    discovery.hurry();
    const retryCount = isFinal ? MAX_FAILURES : request.retryCount + 1;
    const problems = failures.map(describeFailure);
    const message = [...new Set(problems.map((problem) => escapeLine(problem.message)))]
      .join('; ')
      .slice(0, LONGEST_MESSAGE);
    const isLast = retryCount >= MAX_FAILURES;
    // Some of its targets may have been written, so a claim stands until the request is done with.
    const keepsClaim = isClaimed && !isLast;
    await setStatus({
      ...(keepsClaim ? { state: 'Skip', message: `${CLAIM} ${message}` } : { state: 'Failed', message }),
      retryCount,
      generatedResources: union(request.generatedResources, generated),
    });
    log[isLast ? 'warn' : 'info'](
      { request: name, policy: policyKey, retryCount, code: problems[0]?.code },
      isLast ? 'gave up on an update request' : 'an update request failed',
    );
    if (isLast) return remove();
    if (!keepsClaim) await setStatus({ state: 'Pending' });
    throw new AttemptFailed();
  }

  /**
   * A request that cannot be run is left alone, for Kyverno. But at its threshold the webhook discards everyone's new
   * requests, so a namespace may leave only its share.
   */
  #failIfOverShare(request: UpdateRequest, error: unknown): Outcome {
    const [owner] = shareOfPolicy(request.policyKey);
    if (!(error instanceof UnsupportedError || error instanceof SlowedError) || !isNamespaceOwner(owner)) throw error;
    const heldUp = [...this.#problems.keys()].filter((uid) => uid !== request.uid && this.#shareOf(uid)[0] === owner);
    if (heldUp.length < NAMESPACE_SHARE) {
      // At once, so that another worker counts it.
      this.#setProblem(request, problemOf(error));
      throw error;
    }
    const message = `${NAMESPACE_SHARE} requests of this namespace's policies are held up already, so this one is given up on: ${error.message}`;
    return { generated: [], failures: [new PolicyError(message)], isFinal: true };
  }

  /**
   * What a process of kygraph's left half done when Kyverno came back, and Kyverno would never take up: a claimed request,
   * or one of its own that has no status yet.
   */
  #isLeftOver({ name, state, isClaimed, createdAt, deletedAt }: UpdateRequest): boolean {
    const { context, parts } = this;
    if (deletedAt !== undefined || parts.kyverno.of('UPDATE_REQUEST') !== 'alive') return false;
    const isHeld = state === 'UNSET' && name.startsWith(OWN_REQUEST_PREFIX);
    return isClaimed || (isHeld && context.cluster.clock.now() - createdAt > HELD_MS);
  }

  /** A policy is often replaced by deleting it and making it again, and its requests are to outlast that. */
  #awaitReplacement(request: UpdateRequest): void {
    if (request.asksToDelete || this.controller.policyOf(request) || !this.#deletedPolicies.has(request.policyKey))
      return;
    throw new NotCurrentError({ code: 'UNKNOWN', message: 'Its policy has just been deleted, and may be made again.' });
  }

  #setProblem({ uid, name }: UpdateRequest, problem: Problem | undefined): void {
    const cached = this.controller.requests.get(uid);
    if (!cached || !needsWork(cached) || sameProblem(problem, this.#problems.get(uid))) return;
    if (problem) {
      this.#problems.set(uid, problem);
      this.context.cluster.log.warn({ request: name, code: problem.code }, 'an update request is held up');
    } else this.#problems.delete(uid);
    this.controller.touch(uid);
  }
}

/** A failed attempt may not have reached every trigger, so what earlier ones recorded is kept. */
function union(...lists: (readonly (ResourceReference | GeneratedReference)[])[]): unknown[] {
  return [
    ...new Map(
      lists
        .flat()
        .map((item) => [
          `${item.apiVersion ?? ''} ${item.kind ?? ''} ${item.namespace ?? ''} ${item.name ?? ''}`,
          item,
        ]),
    ).values(),
  ];
}
