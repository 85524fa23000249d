import { hintsOf } from '../../engine/own-request.js';
import { type GeneratedReference, UnsupportedError } from '../../engine/plan.js';
import type { KubeWriter } from '../../kube/client.js';
import { hasStatus } from '../../kube/errors.js';
import { FencedError } from '../../kube/fenced-writer.js';
import { asRecord, asRecords, at, type JsonRecord } from '../../kube/json.js';
import { qualifiedName, resourceVersionOf } from '../../kube/object.js';
import { attemptOn, type Problem, sameProblem } from '../../kube/problem.js';
import { pathOf } from '../../kube/resource-type.js';
import type { Change } from '../../kube/store.js';
import { WorkQueue } from '../../kube/work-queue.js';
import type { ControllerContext } from '../context.js';
import type { PolicyCacheController } from '../policy-cache/controller.js';
import type { Authority } from '../writing/authority.js';
import { applyWrites } from './apply-plan.js';
import type { UpdateRequestController } from './controller.js';
import { describeFailure, isTransient, trying } from './failure.js';
import { dutyKeysOf, type OwnWrites } from './own-writes.js';
import type { Planner, Reach } from './planner.js';
import { type ResourceReference, UPDATE_REQUESTS, type UpdateRequest } from './update-request.js';

/** As in Kyverno, the fifth failure is the last. */
const MOST_FAILURES = 5;
const BACKOFF = { firstMs: 1000, longestMs: 25_000 };
/** Within one attempt, when objects change between being read and being written. */
const MOST_PLANS = 8;
const LONGEST_MESSAGE = 2000;
const REQUESTS = { ...UPDATE_REQUESTS, version: 'v2' };

/** Thrown so that the queue waits before the next attempt. The failure itself is in the request's status. */
class AttemptFailed extends Error {}

interface Outcome {
  readonly generated: readonly GeneratedReference[];
  readonly failures: readonly unknown[];
}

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
  #writing = false;

  constructor(
    private readonly context: ControllerContext,
    private readonly controller: UpdateRequestController,
    private readonly parts: {
      planner: Planner;
      policyCache: PolicyCacheController;
      authority: Authority;
      workers: number;
      /** Only with triggers. */
      ownWrites: OwnWrites | undefined;
      /** The triggers of a request that was filed here, from the watches that reported them. */
      knownTriggers: (request: UpdateRequest) => Reach['known'];
    },
  ) {
    const { cluster, lifetime } = context;
    const { authority, policyCache, workers } = parts;
    this.#queue = new WorkQueue({
      clock: cluster.clock,
      workers,
      maxAttempts: Infinity,
      backoff: BACKOFF,
      handle: this.#handle,
    });
    controller.requests.changes.on(this.#onChange, lifetime);
    authority.changed.on(() => {
      if (!this.#writing && authority.mayWrite(controller)) this.#enqueueAll();
    }, lifetime);
    authority.options.orders.requeued.on((id) => {
      if (id === controller.id) this.#enqueueAll(true);
    }, lifetime);
    // A request that was left alone may be within reach once its policy has been edited.
    policyCache.policies.changes.on(({ value: { definition } }) => {
      for (const uid of this.#problems.keys())
        if (controller.requests.get(uid)?.policyKey === qualifiedName(definition)) this.#queue.add(uid);
    }, lifetime);
    void this.#queue.run(lifetime);
  }

  get depth(): number {
    return this.#queue.depth;
  }

  /** Why this replica, as the leader, leaves the request as it is. */
  problemOf({ uid }: UpdateRequest): Problem | undefined {
    return this.#problems.get(uid);
  }

  #enqueueAll(afresh = false): void {
    this.#writing = true;
    for (const request of this.controller.ordered.after()) {
      if (afresh) this.#queue.forget(request.uid);
      if (needsWork(request)) this.#queue.add(request.uid);
    }
  }

  readonly #onChange = (change: Change<UpdateRequest>): void => {
    const { type, value: request } = change;
    const { uid } = request;
    if ((type !== 'ADDED' && type !== 'MODIFIED') || !needsWork(request)) {
      this.#queue.forget(uid);
      this.#problems.delete(uid);
      this.#superseded.delete(uid);
    } else if (change.type !== 'MODIFIED' || change.previous !== request) {
      // Someone has requeued it, and is waiting.
      if (request.retryCount === 0 && request.state === 'PENDING') this.#queue.forget(uid);
      this.#queue.add(uid);
    }
  };

  readonly #handle = async (uid: string, signal: AbortSignal): Promise<void> => {
    const { controller } = this;
    const { authority } = this.parts;
    const request = controller.requests.get(uid);
    if (!request?.object || !needsWork(request)) return;
    if (!authority.mayWrite(controller)) {
      this.#writing = false;
      return;
    }
    if (this.#superseded.get(uid)?.has(resourceVersionOf(request.object))) return;
    const { object } = request;
    try {
      await authority.write(controller, (writer) => this.#process(request, object, writer, signal));
      this.#setProblem(request, undefined);
    } catch (error) {
      if (error instanceof UnsupportedError) {
        this.#setProblem(request, {
          code: 'UNSUPPORTED',
          message: `It is left alone: ${error.message.replace(/\.$/, '')}.`,
        });
        return;
      }
      // The request has changed or gone, and the watch will say which.
      if (hasStatus(error, 404, 409)) return;
      this.#setProblem(
        request,
        error instanceof AttemptFailed || error instanceof FencedError ? undefined : describeFailure(error),
      );
      throw error;
    }
  };

  async #process(request: UpdateRequest, object: JsonRecord, writer: KubeWriter, signal: AbortSignal): Promise<void> {
    const { uid, namespace, name, policyKey, state } = request;
    const { log, discovery } = this.context.cluster;
    let version = resourceVersionOf(object);
    const supersede = (): void => {
      const cached = this.controller.requests.get(uid);
      if (cached && needsWork(cached)) this.#superseded.set(uid, (this.#superseded.get(uid) ?? new Set()).add(version));
    };
    const setStatus = async (status: JsonRecord): Promise<void> => {
      const patching = writer.patch(pathOf(REQUESTS, { namespace, name, subresource: 'status' }), {
        metadata: { resourceVersion: version },
        status,
      });
      const written = resourceVersionOf(
        await trying(attemptOn('patch', { ...REQUESTS, resource: 'updaterequests/status' }, namespace), patching),
      );
      if (written !== version) supersede();
      version = written;
    };
    const remove = async (): Promise<void> => {
      // With this precondition, a request that someone has just requeued stays.
      await trying(
        attemptOn('delete', REQUESTS, namespace),
        writer.delete(pathOf(REQUESTS, request), { preconditions: { uid, resourceVersion: version } }),
      );
      supersede();
    };

    if (state === 'COMPLETED' || (state === 'FAILED' && request.retryCount >= MOST_FAILURES)) return remove();
    const { generated, failures } = await this.#carryOut(request, object, writer, signal);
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
    const retryCount = request.retryCount + 1;
    const problems = failures.map(describeFailure);
    const message = [...new Set(problems.map((problem) => problem.message))].join('; ').slice(0, LONGEST_MESSAGE);
    await setStatus({
      state: 'Failed',
      message,
      retryCount,
      generatedResources: union(request.generatedResources, generated),
    });
    const isLast = retryCount >= MOST_FAILURES;
    log[isLast ? 'warn' : 'info'](
      { request: name, policy: policyKey, retryCount, code: problems[0]?.code },
      isLast ? 'gave up on an update request' : 'an update request failed',
    );
    if (isLast) return remove();
    await setStatus({ state: 'Pending' });
    throw new AttemptFailed();
  }

  async #carryOut(
    request: UpdateRequest,
    object: JsonRecord,
    writer: KubeWriter,
    signal: AbortSignal,
  ): Promise<Outcome> {
    const reach = { reader: this.context.cluster.reader, mayCallServices: true, signal };
    const { planner, ownWrites, knownTriggers } = this.parts;
    const hints = hintsOf(object);
    const origin = { duties: dutyKeysOf(request), depth: hints?.depth ?? 0 };
    // A failed create is a costly way to find that output exists, so this is only for a first attempt.
    const isFresh =
      request.type.endsWith('GENERATE') &&
      request.retryCount === 0 &&
      (hints?.outputIsNew ?? (request.triggers.length === 1 && !synchronises(object)));
    for (let plans = 1; ; plans++) {
      const presumesOutputIsNew = isFresh && plans === 1;
      const known = hints && plans === 1 ? knownTriggers(request) : undefined;
      const plan = await planner.plan(object, { ...reach, presumesOutputIsNew, known });
      const trouble = plan.failures.find(isTransient);
      if (trouble instanceof Error) throw trouble;
      const { failures, outdated } = await applyWrites(
        writer,
        plan.writes,
        ownWrites && ((write, send) => ownWrites.track(write, origin, send)),
      );
      if (presumesOutputIsNew && failures.length > 0) continue;
      if (!outdated || plans >= MOST_PLANS)
        return { generated: plan.generated, failures: [...plan.failures, ...failures] };
    }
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

function synchronises({ spec }: JsonRecord): boolean {
  return [asRecord(spec), ...asRecords(at(spec, 'ruleContext'))].some((part) => part.synchronize === true);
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
