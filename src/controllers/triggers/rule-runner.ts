import type { Moment } from '../../engine/authorship.js';
import { dutyKey } from '../../engine/duty.js';
import { NO_HINTS } from '../../engine/own-request.js';
import { childController, isAborted, untilAborted } from '../../kube/abort.js';
import { backoffMs } from '../../kube/backoff.js';
import type { Health } from '../../kube/cache-status.js';
import type { Catalog } from '../../kube/catalog.js';
import type { KubeWriter } from '../../kube/client.js';
import { sleep } from '../../kube/clock.js';
import { FencedError } from '../../kube/fenced-writer.js';
import type { Problem } from '../../kube/problem.js';
import { describeFailure } from '../update-request/failure.js';
import { Agenda, type Rerun, type Task } from './agenda.js';
import { Rematches } from './brakes.js';
import { wouldMutate } from './decide.js';
import { type Arrival, Intake } from './intake.js';
import { loopNameOf } from './loop.js';
import { BACKLOG_LIMIT, type Ending } from './outbox.js';
import type { TermParts } from './parts.js';
import { specDigest } from './progress-format.js';
import type { Progress } from './progress.js';
import { Rounds } from './round.js';
import { RuleInputs } from './rule-inputs.js';
import type { Assignment } from './scene.js';
import { Troubles } from './troubles.js';
import { WebhookCoverage } from './webhook-coverage.js';

const MOST_TASKS = 500;
const BACKOFF = { firstMs: 250, longestMs: 25_000 };
/** The uid under which a request with no trigger is tracked. */
const NO_TRIGGER = '';

const BACKLOGGED: Problem = {
  code: 'TOO_LARGE',
  message: `Filing waits until there are fewer than ${BACKLOG_LIMIT} update requests.`,
};

/** Runs one duty for as long as this replica is the writer. */
export class RuleRunner {
  readonly #key: string;
  readonly #agenda: Agenda;
  readonly #intake: Intake;
  readonly #rounds: Rounds;
  readonly #troubles: Troubles;
  readonly #inputs: RuleInputs;
  readonly #coverage: WebhookCoverage;
  #nap: AbortController | undefined;
  #fault: Problem | undefined;
  #taken = 0;
  /** Where `since` moves to, once everything before it has been dealt with. */
  #horizon: Moment | undefined;
  /** Set when all targets are to be gone through again, though the policy has not changed. */
  #repeat: string | undefined;
  /** What a pass over all targets reads has been noted. */
  #hasSwept = false;

  constructor(
    private readonly parts: TermParts,
    readonly progress: Progress,
    private assignment: Assignment,
    arrival: Arrival,
    private readonly changed: () => void,
    private readonly signal: AbortSignal,
  ) {
    const { cluster, watches, outbox, authority } = parts;
    const { duty } = assignment;
    const wake = (): void => this.#nap?.abort();
    const agenda = (this.#agenda = new Agenda(cluster.clock, wake, signal));
    const rematches = new Rematches(cluster.clock);
    const troubles = (this.#troubles = new Troubles(cluster.log, { policy: duty.policyKey, rule: duty.rule }));
    const shared = { progress, agenda, rematches };
    const sources = {
      reader: cluster.reader,
      watches,
      assignment: () => this.assignment,
      statusChanged: wake,
      clock: cluster.clock,
    };
    this.#key = dutyKey(duty);
    this.#recordHeld();
    this.#intake = new Intake({ ...shared, ...sources }, arrival, signal);
    const listener = {
      changedFor: (uid: string, depth: number) =>
        uid === NO_TRIGGER ? this.#sweepAgain() : this.#intake.rerun(uid, 'inputs', depth),
      changedForAll: () => this.#rerunAll('inputs'),
    };
    const inputs = (this.#inputs = new RuleInputs(parts, sources.assignment, listener, signal));
    const coverage = (this.#coverage = new WebhookCoverage(parts, sources.assignment, arrival.isLive, signal));
    this.#rounds = new Rounds(
      { ...parts, ...shared, troubles, inputs, coverage, watched: this.#intake.watched },
      signal,
    );
    outbox.ended.on(this.#onEnding, signal);
    outbox.changed.on(wake, signal);
    authority.changed.on(wake, signal);
  }

  get health(): Health {
    const { state, problem } = this.#intake.watched.health;
    const isHeldUp = this.parts.outbox.isBacklogged && this.#agenda.size > 0;
    return {
      state,
      problem: problem ?? this.#fault ?? (isHeldUp ? BACKLOGGED : this.#troubles.summary) ?? this.#inputs.problem,
    };
  }

  /** What is the policy's own doing. */
  get fight(): Problem | undefined {
    return this.#troubles.fight;
  }

  /** Triggers that wait to be looked at. */
  get depth(): number {
    return this.#agenda.size + this.#taken;
  }

  /** Follows the policy and the catalog. */
  assign(assignment: Assignment, catalog: Catalog): void {
    const { revision, duty } = assignment;
    const { progress } = this;
    const isEdit = revision.generation !== this.assignment.revision.generation;
    this.assignment = assignment;
    if (progress.header.generation !== revision.generation) {
      this.#horizon = revision.edited;
      progress.amend({ generation: revision.generation, policyVersion: revision.edited.version });
    }
    progress.amend({ removal: duty.removal, spec: specDigest(assignment.policy) });
    this.#coverage.assess();
    this.#intake.watched.follow(assignment, catalog, isEdit ? revision.edited : undefined);
    if (isEdit) {
      this.#retryTroubled();
      this.#intake.rescan(revision.edited, true);
    }
    this.#nap?.abort();
  }

  requeue(): void {
    this.#intake.watched.relist();
    this.#retryTroubled();
    this.#intake.rescan(this.progress.header.since, false);
    this.#sweepAgain();
  }

  /** Kyverno's periodic pass: existing objects, synchronised output, and here also what was given up on. */
  scan(): void {
    this.#retryTroubled();
    this.#rerunAll('scan');
  }

  /** What it has yet to look at. Call once it has stopped running. */
  handOver(): [string, Task][] {
    return this.#agenda.drain();
  }

  takeOver(tasks: readonly (readonly [string, Task])[]): void {
    for (const [uid, task] of tasks) this.#agenda.putBack(uid, task);
  }

  #rerunAll(rerun: Rerun): void {
    this.#intake.rerunAll(rerun);
    this.#sweepAgain();
  }

  #sweepAgain(): void {
    this.#repeat = String(this.parts.cluster.clock.now());
    this.#nap?.abort();
  }

  async run(): Promise<void> {
    const { signal, parts } = this;
    const { clock } = parts.cluster;
    const loop = loopNameOf(this.assignment.duty);
    for (let failures = 0; !isAborted(signal);) {
      const nap = (this.#nap = childController(signal));
      try {
        if (parts.authority.mayWrite(loop) && this.#hasWork()) {
          // Kyverno would never release a request that was left held, so a round goes on though Kyverno comes back.
          await parts.authority.write(loop, (_, { finisher }) => this.#work(finisher));
          this.#fault = undefined;
          failures = 0;
          nap.abort();
        }
      } catch (error) {
        if (!(error instanceof FencedError) && !isAborted(signal)) this.#fault = describeFailure(error);
        this.changed();
        await sleep(clock, backoffMs(BACKOFF, ++failures), signal);
        nap.abort();
      }
      this.changed();
      await untilAborted(nap.signal);
    }
  }

  /** How many tasks may be taken now. */
  #room(): number {
    const { duty } = this.assignment;
    const { requests, triggers } = this.parts.outbox.room(this.#key);
    if (requests <= 0 || !this.#intake.watched.isSettled) return 0;
    const shares = duty.generates && !duty.reads.oldObject && !duty.actsOnDelete;
    return Math.min(MOST_TASKS, shares ? triggers : requests);
  }

  #isSweepDue(): boolean {
    const { duty, revision } = this.assignment;
    const { outbox } = this.parts;
    return (
      duty.listsTargets &&
      !duty.needsRequester &&
      (this.progress.header.swept !== revision.generation || this.#repeat !== undefined || !this.#hasSwept) &&
      !outbox.isBacklogged &&
      !outbox.isBusy(this.#key, NO_TRIGGER)
    );
  }

  #hasWork(): boolean {
    if (this.#horizon && this.#agenda.size === 0 && this.#intake.isComplete && this.#troubles.uids.length === 0) {
      this.progress.amend({ since: this.#horizon });
      this.#horizon = undefined;
    }
    return (
      (this.#agenda.hasReady && this.#room() > 0) ||
      this.#isSweepDue() ||
      !this.progress.isSaved ||
      this.parts.outbox.hasHeld(this.#key)
    );
  }

  readonly #work = async (writer: KubeWriter): Promise<void> => {
    const { outbox } = this.parts;
    // What an earlier round left half done comes first, in case the rest fails again. So does a new rule's progress: after
    // a crash, nothing would release the held request of a rule that is gone and left none.
    if (outbox.hasHeld(this.#key) || !this.progress.isStored) await this.#commit(writer);
    if (this.#isSweepDue()) await this.#sweep(writer);
    const tasks = this.#agenda.take(this.#room(), (uid) => outbox.isBusy(this.#key, uid));
    this.#taken = tasks.length;
    try {
      await this.#rounds.run(writer, this.assignment, tasks);
      await this.#commit(writer);
    } finally {
      this.#taken = 0;
    }
  };

  /** Otherwise the event of a request that was filed just before a crash would be found again, and filed again. */
  #recordHeld(): void {
    for (const [uid, entry] of this.parts.outbox.unrecorded(this.#key)) this.progress.set(uid, entry);
  }

  async #commit(writer: KubeWriter): Promise<void> {
    this.#recordHeld();
    await this.progress.save(writer);
    await this.parts.outbox.release(writer, this.progress);
  }

  async #sweep(writer: KubeWriter): Promise<void> {
    const { duty, revision } = this.assignment;
    const { progress, parts } = this;
    const isRepeat = progress.header.swept === revision.generation;
    const mayBeRepeat = isRepeat || parts.authority.options.kyverno.lastActive('TRIGGER') >= revision.edited.time;
    const repeat = this.#repeat;
    const occasion = `${progress.header.policyUid} ${revision.generation} ${repeat ?? (isRepeat ? parts.cluster.clock.now() : '')}`;
    const work = { trigger: undefined, hints: { ...NO_HINTS, mayBeRepeat }, occasion };
    this.#inputs.forget(NO_TRIGGER);
    const reader = (await this.#rounds.reader(this.assignment, true)).for(NO_TRIGGER);
    if ((await wouldMutate({ ...this.assignment, reader }, work)) || !isRepeat)
      await parts.outbox.file(writer, duty, [work]);
    progress.amend({ swept: revision.generation });
    this.#hasSwept = true;
    if (this.#repeat === repeat) this.#repeat = undefined;
  }

  readonly #onEnding = ({ duty, triggers, failure }: Ending): void => {
    if (duty !== this.#key) return;
    const message = `A request was given up on: ${failure ?? ''}`;
    for (const uid of triggers) {
      const entry = this.progress.get(uid);
      if (failure !== undefined) this.#troubles.set(uid, { code: 'UNKNOWN', message });
      else if (uid === NO_TRIGGER) this.#troubles.set(uid, undefined);
      if (failure !== undefined && entry) this.progress.set(uid, { ...entry, failed: true });
      this.#agenda.unblock(uid);
    }
    this.#nap?.abort();
  };

  #retryTroubled(): void {
    const { since } = this.progress.header;
    this.#rounds.startAfresh();
    for (const uid of this.#troubles.uids) {
      const found = this.#intake.watched.trigger(uid);
      this.#troubles.set(uid, undefined);
      this.#agenda.add(uid, { events: found ? [{ ...found, operation: 'FOUND', since, isLive: false }] : [] });
    }
  }
}
