import { type CacheStatus, StatusCell } from '../../kube/cache/cache-status.js';
import { Store, type StoreReader } from '../../kube/cache/store.js';
import type { Problem } from '../../kube/problem.js';
import { childController } from '../../runtime/abort.js';
import type { Clock } from '../../runtime/clock.js';
import { isSameData } from '../../runtime/json.js';
import type { Logger } from '../../runtime/logger.js';
import { retry } from '../../runtime/retry.js';
import type { LoopCommands, Stop } from './loop-commands.js';
import { controllerId, type ControllerType, type Loop, STOP_EFFECT } from './loop.js';

/** A loop as it stood at one moment. */
export interface LoopState<L extends Loop = Loop> {
  readonly loop: L;
  readonly cache: CacheStatus;
  /** Its own stop, or else its controller's. */
  readonly stop: Stop | undefined;
  /** Counts changes to anything else that the loop shows. */
  readonly edition: number;
}

export interface LoopPlan {
  readonly id: string;
  /** When this differs from the running loop's, that loop is released and a new one is made. */
  readonly revision: unknown;
  readonly create: () => Loop;
}

interface Slot {
  readonly loop: Loop;
  readonly revision: unknown;
  readonly lifetime: AbortController;
  readonly shown: StatusCell;
  /** Undefined while a stop keeps the loop from running. */
  running: AbortController | undefined;
  crashed: boolean;
  notice?: Problem | undefined;
  edition: number;
}

const RESTART = { firstMs: 1000, longestMs: 60_000 };

/**
 * Converges the loops that run on the loops that are wanted, less those that are stopped. It never waits
 * for a loop to start or to end, so one that hangs delays no other.
 */
export class Supervisor {
  readonly #slots = new Map<string, Slot>();
  readonly #states: Store<LoopState>;

  constructor(
    private readonly commands: LoopCommands,
    private readonly clock: Clock,
    private readonly log: Logger,
    private readonly lifetime: AbortSignal,
  ) {
    this.#states = new Store(
      clock,
      (a, b) => a.loop === b.loop && a.cache === b.cache && a.stop === b.stop && a.edition === b.edition,
    );
    commands.stopsChanged.on(() => {
      for (const slot of this.#slots.values()) this.#converge(slot);
    }, lifetime);
    commands.requeued.on((id) => {
      const affected = [...this.#slots.values()].filter(
        ({ loop }) => id === loop.id || id === controllerId(loop.controller),
      );
      for (const slot of affected) if (slot.running && !slot.lifetime.signal.aborted) this.#start(slot);
    }, lifetime);
  }

  /** By loop ID. */
  get states(): Omit<StoreReader<LoopState>, 'status' | 'loaded'> {
    return this.#states;
  }

  childrenOf<L extends Loop>(kind: abstract new (...args: never[]) => L): LoopState<L>[] {
    return [...this.#states.values()].filter((state): state is LoopState<L> => state.loop instanceof kind);
  }

  add(loop: Loop, revision?: unknown): void {
    const lifetime = childController(this.lifetime);
    const slot: Slot = {
      loop,
      revision,
      lifetime,
      shown: new StatusCell(this.clock),
      running: undefined,
      crashed: false,
      edition: 0,
    };
    this.#slots.set(loop.id, slot);
    loop.status.changed.on(() => {
      slot.crashed = false;
      this.#publish(slot);
    }, lifetime.signal);
    this.#converge(slot);
  }

  /** Makes `plans` the whole set of a controller's children. `removal` is how subscribers hear of those left out. */
  declare(controller: ControllerType, plans: readonly LoopPlan[], removal: 'DELETED' | 'STOPPED'): void {
    const wanted = new Map(plans.map((plan) => [plan.id, plan]));
    for (const [id, { loop }] of this.#slots)
      if (loop.role === 'child' && loop.controller === controller && !wanted.has(id))
        this.declareOne(id, undefined, removal);
    for (const plan of wanted.values()) this.declareOne(plan.id, plan, removal);
  }

  /** As `declare`, for one child. */
  declareOne(id: string, plan: LoopPlan | undefined, removal: 'DELETED' | 'STOPPED'): void {
    const slot = this.#slots.get(id);
    if (slot && plan && isSameData(plan.revision, slot.revision)) return;
    slot?.lifetime.abort();
    slot?.loop.release?.();
    this.#slots.delete(id);
    if (plan) this.add(plan.create(), plan.revision);
    else if (slot) this.#states.remove(id, removal);
  }

  /** Tells subscribers that something which the loop shows, other than its status or stop, has changed. */
  touch(id: string): void {
    const slot = this.#slots.get(id);
    if (!slot) return;
    slot.edition++;
    this.#publish(slot);
  }

  /** Shows a problem that is not the cache's own, whenever the cache has nothing worse to say. */
  notify(id: string, notice: Problem | undefined): void {
    const slot = this.#slots.get(id);
    if (!slot) return;
    slot.notice = notice;
    this.#publish(slot);
  }

  #stopOf(loop: Loop): Stop | undefined {
    if (STOP_EFFECT[loop.controller] === 'refused') return undefined;
    return this.commands.stopOn(loop.id) ?? this.commands.stopOn(controllerId(loop.controller));
  }

  #isIdled(loop: Loop): boolean {
    return STOP_EFFECT[loop.controller] === 'drops-data' && this.#stopOf(loop) !== undefined;
  }

  #converge(slot: Slot): void {
    const mayBeStopped = STOP_EFFECT[slot.loop.controller] === 'drops-data' && this.commands.isLoading === true;
    const shouldRun = slot.loop.role === 'controller' || !(mayBeStopped || this.#isIdled(slot.loop));
    if (shouldRun && !slot.running) this.#start(slot);
    else if (!shouldRun && slot.running) {
      slot.running.abort();
      slot.running = undefined;
      slot.loop.release?.();
    }
    this.#publish(slot);
  }

  #start(slot: Slot): void {
    slot.running?.abort();
    slot.running = childController(slot.lifetime.signal);
    void this.#keepRunning(slot, slot.running.signal);
  }

  /** A loop runs until it is told to end, so one that returns has crashed too. */
  #keepRunning(slot: Slot, signal: AbortSignal): Promise<unknown> {
    const runOnce = async (): Promise<never> => {
      const attempt = childController(signal);
      slot.crashed = false;
      try {
        await slot.loop.run(attempt.signal);
      } finally {
        attempt.abort();
      }
      throw new Error('the loop ended');
    };
    const onFailure = (error: unknown): void => {
      this.log.error({ loop: slot.loop.id, error }, 'a loop crashed and will be restarted');
      slot.crashed = true;
      this.#publish(slot);
    };
    return retry(runOnce, { clock: this.clock, backoff: RESTART, healthyMs: RESTART.longestMs, signal, onFailure });
  }

  #publish(slot: Slot): void {
    const { loop, shown, edition } = slot;
    if (slot.lifetime.signal.aborted) return;
    const before = shown.current;
    if (this.#isIdled(loop)) shown.set({ state: 'IDLE' });
    else if (!slot.crashed) {
      const { state, problem } = loop.status.current;
      shown.set({ state, problem: state === 'SYNCED' ? (slot.notice ?? problem) : problem });
    } else {
      const state = ['SYNCED', 'STALE'].includes(before.state) ? 'STALE' : 'FAILED';
      shown.set({
        state,
        problem: { code: 'UNKNOWN', message: 'The loop ended unexpectedly and is being restarted.' },
      });
    }
    if (shown.current !== before) this.#logStatus(loop, before, shown.current);
    this.#states.put(loop.id, { loop, cache: shown.current, stop: this.#stopOf(loop), edition });
  }

  #logStatus(loop: Loop, before: CacheStatus, { state, problem }: CacheStatus): void {
    const fields = { loop: loop.id, state, code: problem?.code };
    if (problem && state !== 'LOADING') this.log[state === 'IDLE' ? 'info' : 'warn'](fields, problem.message);
    else
      this.log[before.problem && state === 'SYNCED' ? 'info' : 'debug'](fields, `the cache is ${state.toLowerCase()}`);
  }
}
