import type { KubeWriter } from '../../kube/client/client.js';
import type { Cluster } from '../../kube/cluster.js';
import type { Election } from '../../kube/leader/election.js';
import { fenced } from '../../kube/leader/fenced-writer.js';
import type { Problem } from '../../kube/problem.js';
import { childController, isAborted } from '../../runtime/abort.js';
import { sleep } from '../../runtime/clock.js';
import { Emitter } from '../../runtime/emitter.js';
import { WakeUp } from '../../runtime/wake-up.js';
import type { KyvernoPresence } from '../installation/presence.js';
import { controllerId, type ControllerType, type Loop } from '../manager/loop.js';
import type { SharedLoopCommands } from './shared-loop-commands.js';

export type LoopName = Pick<Loop, 'id' | 'controller'>;

export interface WriteGateOptions {
  readonly writer: KubeWriter;
  readonly election: Election;
  readonly commands: SharedLoopCommands;
  readonly kyverno: KyvernoPresence;
  /** The controllers that act. With none, this replica never stands for election. */
  readonly reconciled: readonly ControllerType[];
  /** Set if other replicas may be keeping their Lease and stops elsewhere. */
  readonly misplacement: () => Problem | undefined;
}

export interface OtherWriters {
  /** Not checked at all: it is for the Event about a write just made. */
  readonly recorder: KubeWriter;
  /** Checked against `mayFinish`. */
  readonly finisher: KubeWriter;
}

/** A watch can be silent for most of a minute, so what permits writing is also read live this often. */
const CONFIRM_MS = 3000;
const CONFIRMATION_LASTS_MS = 8000;

/** The one place that decides whether this replica may write for a loop, and that knows which writes are under way. */
export class WriteGate {
  /** `mayWrite` may have a different answer for some loop. */
  readonly changed = new Emitter();
  readonly #underWay = new Map<Promise<unknown>, LoopName>();
  readonly #campaigning = childController();
  readonly #wakeUp = new WakeUp();
  #confirmed: { readonly term: number; readonly at: number } | undefined;
  #acknowledging = false;
  #campaign: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly cluster: Cluster,
    readonly options: WriteGateOptions,
    lifetime: AbortSignal,
  ) {
    const { election, commands, kyverno, writer, reconciled } = options;
    const onChange = (): void => {
      this.changed.emit();
      this.#wakeUp.wake();
    };
    election.changed.on(onChange, lifetime);
    commands.stopsChanged.on(onChange, lifetime);
    kyverno.changed.on(onChange, lifetime);
    lifetime.addEventListener('abort', () => this.#campaigning.abort());
    if (reconciled.length > 0) this.#campaign = election.run(writer, this.#campaigning.signal);
    void this.#keepConfirming(lifetime);
  }

  mayWrite(loop: LoopName): boolean {
    return (
      !isAborted(this.#campaigning.signal) &&
      this.options.kyverno.isSurelyAbsent(loop.controller) &&
      this.mayFinish(loop)
    );
  }

  /** Whether work that is half done may be completed. Kyverno could not, so its return does not forbid that. */
  mayFinish({ id, controller }: LoopName): boolean {
    const { election, commands, reconciled, misplacement } = this.options;
    return (
      reconciled.includes(controller) &&
      election.isLeader &&
      this.#confirmed?.term === election.termNumber &&
      this.cluster.clock.monotonic() - this.#confirmed.at < CONFIRMATION_LASTS_MS &&
      !misplacement() &&
      !commands.problem &&
      !commands.stopOn(id) &&
      !commands.stopOn(controllerId(controller))
    );
  }

  /**
   * Runs `work`, which a stop then waits for. Each request through `writer` is checked again as it is sent, and fails
   * with `FencedError` if the right has gone.
   */
  async write<T>(loop: LoopName, work: (writer: KubeWriter, others: OtherWriters) => Promise<T>): Promise<T> {
    const { writer, election } = this.options;
    const running = work(
      fenced(writer, () => (this.mayWrite(loop) ? election.timeLeftMs() : 0)),
      { recorder: writer, finisher: fenced(writer, () => (this.mayFinish(loop) ? election.timeLeftMs() : 0)) },
    );
    this.#underWay.set(running, loop);
    try {
      return await running;
    } finally {
      this.#underWay.delete(running);
    }
  }

  /** Starts no more writes, waits up to `patienceMs` for those under way, and if they end gives the Lease up. */
  async resign(patienceMs: number): Promise<void> {
    this.#campaigning.abort();
    const drained = childController();
    void Promise.allSettled([this.#campaign, this.#drain(() => true)]).then(() => drained.abort());
    await sleep(this.cluster.clock, patienceMs, drained.signal);
    if (drained.signal.aborted) await this.options.election.release(this.options.writer);
  }

  /** A write that ends may have begun the recording of its Event. */
  async #drain(concerns: (loop: LoopName) => boolean): Promise<void> {
    for (;;) {
      const running = [...this.#underWay].filter(([, loop]) => concerns(loop));
      if (running.length === 0) return;
      await Promise.allSettled(running.map(([write]) => write));
    }
  }

  async #keepConfirming(signal: AbortSignal): Promise<void> {
    while (!isAborted(signal)) {
      // A failure shows in the status of the watch or the election. Here it only lets the confirmation run out.
      await this.#confirm(signal).catch(() => undefined);
      // The right also lapses with time alone, so work that was put aside is looked at again after every confirmation.
      if (this.options.election.isLeader) this.changed.emit();
      // It waits for writes under way, which must not keep the other loops' confirmation from being renewed.
      void this.#acknowledge(signal);
      await this.#wakeUp.wait(signal, { clock: this.cluster.clock, ms: CONFIRM_MS });
    }
  }

  async #confirm(signal: AbortSignal): Promise<void> {
    const { election, commands, kyverno } = this.options;
    if (!election.isLeader) return;
    const confirmation = { term: election.termNumber, at: this.cluster.clock.monotonic() };
    const [current] = await Promise.all([commands.confirm(signal), kyverno.confirm(signal)]);
    this.#confirmed = current ? confirmation : undefined;
  }

  /** A stop is acknowledged by the leader once its writes have ended, or by anyone while there is no leader. */
  async #acknowledge(signal: AbortSignal): Promise<void> {
    const { election, commands } = this.options;
    const stops = commands.unacknowledged;
    if (stops.length === 0 || this.#acknowledging) return;
    this.#acknowledging = true;
    try {
      if (!election.isLeader && !(await election.checkVacant(signal))) return;
      await this.#drain(({ id, controller }) =>
        stops.some(({ loopId }) => loopId === id || loopId === controllerId(controller)),
      );
      // A successor that took over meanwhile began after these stops were stored, and so has read them.
      await commands.acknowledge(stops);
    } catch {
      // The stops stay unacknowledged, and are tried again after the next confirmation.
    } finally {
      this.#acknowledging = false;
    }
  }
}
