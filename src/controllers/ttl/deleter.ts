import type { Change } from '../../kube/cache/store.js';
import type { KubeWriter } from '../../kube/client/client.js';
import type { Cluster } from '../../kube/cluster.js';
import { hasStatus, isAdmissionDenial } from '../../kube/errors.js';
import { FencedError } from '../../kube/leader/fenced-writer.js';
import { attemptOn, type Problem, problemOf, sameProblem } from '../../kube/problem.js';
import { pathOf, resourceName } from '../../kube/resource-type.js';
import { sleep } from '../../runtime/clock.js';
import { coalesce, Emitter } from '../../runtime/emitter.js';
import { Pacer } from '../../runtime/queues/pacer.js';
import { WorkQueue } from '../../runtime/queues/work-queue.js';
import type { Supervisor } from '../manager/supervisor.js';
import { EventRecorder } from '../writing/event-recorder.js';
import type { LoopName, WriteGate } from '../writing/write-gate.js';
import type { TtlController } from './controller.js';
import type { Expiry } from './expiry.js';
import { loopsGuarding, ttlLoopId } from './loop.js';
import { UnansweredDeletions } from './unanswered.js';

/** Each type has its own, so that one whose deletions hang, as behind a dead webhook, holds up no other. */
const WORKERS = 16;
const BACKOFF = { firstMs: 500, longestMs: 25_000 };
/** After a refusal that RBAC explains, the type is not tried again in that namespace for this long. */
const REFUSAL_MS = 10_000;

const loopOf = ({ type }: Expiry): LoopName => ({ id: ttlLoopId(type), controller: 'TTL' });

const fieldsOf = ({ type, namespace, name, uid, ttl, expiresAt }: Expiry): Record<string, unknown> => ({
  resource: resourceName(type),
  namespace,
  name,
  uid,
  ttl,
  expiresAt,
});

/** Deletes each object that the registry's schedule has made OVERDUE, and never one in any other state. */
export class Deleter {
  /** One emission for each deletion, and for each attempt that failed. */
  readonly attempted = new Emitter<{ readonly expiry: Expiry; readonly succeeded: boolean }>();
  /** By loop ID. */
  readonly #queues = new Map<string, WorkQueue>();
  readonly #events: EventRecorder;
  readonly #pacer: Pacer;
  /** These three are by key, and last until the object leaves the registry or stops being overdue. */
  readonly #problems = new Map<string, Problem>();
  readonly #deleted = new Set<string>();
  readonly #parked = new Set<string>();
  /** By type and namespace. */
  readonly #refusals = new Map<string, unknown>();
  readonly #unanswered = new UnansweredDeletions((expiry, outcome) => {
    if (outcome === 'deleted') this.#announce(expiry, { replyLost: true });
    else this.cluster.log.warn(fieldsOf(expiry), 'An expired object may have been deleted: the reply was lost.');
  });

  constructor(
    private readonly cluster: Cluster,
    private readonly supervisor: Supervisor,
    private readonly ttl: TtlController,
    private readonly writeGate: WriteGate,
    options: { readonly deleteRate: number; readonly replica: string },
    private readonly lifetime: AbortSignal,
  ) {
    this.#pacer = new Pacer(cluster.clock, options.deleteRate);
    this.#events = new EventRecorder(cluster, writeGate, { controller: 'kygraph.dev/ttl', instance: options.replica });
  }

  run(): void {
    const { supervisor, ttl, writeGate, lifetime } = this;
    ttl.registry.changes.on(this.#onChange, lifetime);
    const unpark = coalesce(this.#unpark);
    writeGate.changed.on(unpark, lifetime);
    supervisor.states.changes.on(unpark, lifetime);
    writeGate.options.commands.requeued.on(this.#onRequeue, lifetime);
  }

  get depth(): number {
    return [...this.#queues.values()].reduce((sum, { depth }) => sum + depth, 0);
  }

  /** Why the last attempt on this object failed. Only the leader knows. */
  problemOf({ key }: Expiry): Problem | undefined {
    return this.#problems.get(key);
  }

  #queueOf({ type }: Expiry): WorkQueue {
    let queue = this.#queues.get(ttlLoopId(type));
    if (!queue) {
      queue = new WorkQueue({
        clock: this.cluster.clock,
        workers: WORKERS,
        backoff: BACKOFF,
        handle: this.#handle,
      });
      this.#queues.set(ttlLoopId(type), queue);
      void queue.run(this.lifetime);
    }
    return queue;
  }

  #mayDelete(expiry: Expiry): boolean {
    const loop = loopOf(expiry);
    // What a loop holds after losing touch may have been deleted by an earlier leader. One that may not watch lists
    // again and again instead, and is as current as it will get.
    const health = this.supervisor.states.get(loop.id)?.loop.status.current;
    if (health?.state !== 'SYNCED' && health?.problem?.code !== 'SERVICE_FORBIDDEN') return false;
    return loopsGuarding(expiry.type).every((id) => this.writeGate.mayWrite({ ...loop, id }));
  }

  /** A requeue ends the waits of the loop's failed objects. */
  readonly #onRequeue = (loopId: string): void => {
    this.#refusals.clear();
    for (const expiry of this.ttl.registry.overdue()) {
      if (loopId !== this.ttl.id && loopId !== ttlLoopId(expiry.type)) continue;
      this.#queueOf(expiry).forget(expiry.key);
      this.#queueOf(expiry).add(expiry.key);
    }
  };

  readonly #onChange = (change: Change<Expiry>): void => {
    this.#unanswered.see(change);
    const { key, state, resourceVersion } = change.value;
    if (this.ttl.registry.get(key) && state === 'OVERDUE') {
      const isNews =
        change.type !== 'MODIFIED' ||
        change.previous.state !== state ||
        change.previous.resourceVersion !== resourceVersion;
      if (isNews) this.#queueOf(change.value).add(key);
      return;
    }
    this.#queueOf(change.value).forget(key);
    for (const collection of [this.#problems, this.#deleted, this.#parked]) collection.delete(key);
  };

  readonly #unpark = (): void => {
    for (const key of this.#parked) {
      const expiry = this.ttl.registry.get(key);
      if (!expiry || !this.#mayDelete(expiry)) continue;
      this.#parked.delete(key);
      this.#queueOf(expiry).add(key);
    }
  };

  /** The object as it is now, if it is to be deleted now. */
  #due(key: string): Expiry | undefined {
    const expiry = this.ttl.registry.get(key);
    if (expiry?.state !== 'OVERDUE' || this.#deleted.has(key)) return undefined;
    if (this.#mayDelete(expiry)) return expiry;
    this.#parked.add(key);
    return undefined;
  }

  readonly #handle = async (key: string, signal: AbortSignal): Promise<void> => {
    const first = this.#due(key);
    if (!first) return;
    const scope = `${resourceName(first.type)} ${first.namespace}`;
    if (this.#refusals.has(scope)) throw this.#note(first, this.#refusals.get(scope));
    await this.#pacer.turn(signal);
    const expiry = this.#due(key);
    if (!expiry) return;
    // The wall clock has been set back since the object fell due.
    if (expiry.dueAt > this.cluster.clock.now()) throw new FencedError();
    try {
      await this.writeGate.write(loopOf(expiry), (writer) => this.#delete(expiry, writer));
    } catch (error) {
      if (hasStatus(error, 404)) return;
      // After a conflict the watch brings the object as it is now, and the decision is made again.
      if (hasStatus(error, 409) || error instanceof FencedError) throw error;
      this.attempted.emit({ expiry, succeeded: false });
      if (
        hasStatus(error, 403) &&
        !isAdmissionDenial(error) &&
        this.ttl.permissions.allows('delete', expiry.type) === false
      ) {
        this.#refusals.set(scope, error);
        void sleep(this.cluster.clock, REFUSAL_MS, signal).then(() => this.#refusals.delete(scope));
      }
      throw this.#note(expiry, error);
    }
  };

  async #delete(expiry: Expiry, writer: KubeWriter): Promise<void> {
    const { key, type, uid, resourceVersion, propagation } = expiry;
    const deletion = writer.delete(pathOf(type, expiry), {
      preconditions: { uid, resourceVersion },
      propagationPolicy: propagation,
    });
    this.ttl.registry.expectDeletion(
      key,
      deletion.then(Boolean, () => false),
    );
    await this.#unanswered.follow(expiry, deletion);
    this.#announce(expiry);
  }

  /** Counts, logs and records a deletion that has gone through. */
  #announce(expiry: Expiry, remarks: { replyLost?: true } = {}): void {
    const { key } = expiry;
    if (this.ttl.registry.get(key)?.state === 'OVERDUE') this.#deleted.add(key);
    this.#problems.delete(key);
    this.attempted.emit({ expiry, succeeded: true });
    this.cluster.log.info({ ...fieldsOf(expiry), ...remarks }, 'deleted an expired object');
    this.#events.record(loopOf(expiry), {
      regarding: expiry,
      occurrence: 'expired',
      type: 'Normal',
      reason: 'TTLExpired',
      action: 'Delete',
      note: `Deleted because its TTL label, ${expiry.ttl}, ran out at ${expiry.expiresAt ?? ''}.`,
    });
  }

  /** Puts the failure on the object, and gives it back to be thrown. */
  #note(expiry: Expiry, error: unknown): unknown {
    const { key, type, namespace, name } = expiry;
    const problem: Problem = isAdmissionDenial(error)
      ? { code: 'SERVICE_FORBIDDEN', message: 'An admission webhook or policy denies its deletion.' }
      : problemOf(error, attemptOn('delete', type, namespace));
    if (this.ttl.registry.get(key)?.state === 'OVERDUE' && !sameProblem(problem, this.#problems.get(key))) {
      this.#problems.set(key, problem);
      this.ttl.registry.touch(key);
      this.cluster.log.warn({ resource: resourceName(type), namespace, name, code: problem.code }, problem.message);
    }
    return error;
  }
}
