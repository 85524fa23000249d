import { Emitter, type Listenable } from '../../runtime/emitter.js';

export interface Stop {
  readonly loopId: string;
  readonly requestedAt: number;
  readonly requestedBy: string | undefined;
  readonly reason: string;
  /** No write for the loop is under way on any replica, and none will start. */
  readonly acknowledged: boolean;
}

/** An order could not be recorded. The message is fit for the caller. */
export class LoopCommandError extends Error {
  constructor(
    message: string,
    /** It was sent and no answer came. */
    readonly maybeRecorded = false,
  ) {
    super(message);
  }
}

/** What operators have asked of loops. A stop belongs to an ID, so it outlasts the loop and greets its return. */
export interface LoopCommands {
  /** They are in the cluster, where they reach every replica and outlast a restart. */
  readonly isStored: boolean;
  readonly stopsChanged: Listenable;
  /** Emits a loop's ID. */
  readonly requeued: Listenable<string>;
  stopOn(loopId: string): Stop | undefined;
  /** True until the stored stops have been read, or have failed to be. */
  readonly isLoading?: boolean;
  /** Brings `stopOn` up to what is stored now, so that a decision can rest on it. Throws `LoopCommandError` if it cannot. */
  catchUp?(): Promise<void>;
  /** Each resolves once the order is recorded and in force on this replica, or throws `LoopCommandError`. */
  stop(stop: Stop): Promise<void>;
  resume(loopId: string): Promise<void>;
  requeue(loopId: string): Promise<void>;
}

/** Stops and requeues that last as long as the process. Nothing writes beside them, so a stop is acknowledged at once. */
export class MemoryLoopCommands implements LoopCommands {
  readonly isStored = false;
  readonly stopsChanged = new Emitter();
  readonly requeued = new Emitter<string>();
  readonly #stops = new Map<string, Stop>();

  stopOn(loopId: string): Stop | undefined {
    return this.#stops.get(loopId);
  }

  stop(stop: Stop): Promise<void> {
    this.#stops.set(stop.loopId, { ...stop, acknowledged: true });
    this.stopsChanged.emit();
    return Promise.resolve();
  }

  resume(loopId: string): Promise<void> {
    this.#stops.delete(loopId);
    this.stopsChanged.emit();
    return Promise.resolve();
  }

  requeue(loopId: string): Promise<void> {
    this.requeued.emit(loopId);
    return Promise.resolve();
  }
}
