import { Emitter, type Listenable } from '../kube/emitter.js';

export interface Stop {
  readonly loopId: string;
  readonly requestedAt: number;
  readonly requestedBy: string | undefined;
  readonly reason: string;
}

/** What operators have asked of loops. A stop belongs to an ID, so it outlasts the loop and greets its return. */
export interface Orders {
  readonly stopsChanged: Listenable;
  /** Emits a loop's ID. */
  readonly requeued: Listenable<string>;
  stopOn(loopId: string): Stop | undefined;
  /** Each resolves once the order is recorded and in force on this replica. */
  stop(stop: Stop): Promise<void>;
  resume(loopId: string): Promise<void>;
  requeue(loopId: string): Promise<void>;
}

/** Orders that last as long as the process. */
export class MemoryOrders implements Orders {
  readonly stopsChanged = new Emitter();
  readonly requeued = new Emitter<string>();
  readonly #stops = new Map<string, Stop>();

  stopOn(loopId: string): Stop | undefined {
    return this.#stops.get(loopId);
  }

  stop(stop: Stop): Promise<void> {
    this.#stops.set(stop.loopId, stop);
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
