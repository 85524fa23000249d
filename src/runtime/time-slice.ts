import { setImmediate as nextTurn } from 'node:timers/promises';

const SLICE_MS = 10;

/** For a long loop that never waits for I/O: `if (slice.isOver) await slice.next()` lets other work have a turn. */
export class TimeSlice {
  #end = performance.now() + SLICE_MS;

  constructor(private readonly signal: AbortSignal) {}

  get isOver(): boolean {
    return performance.now() > this.#end;
  }

  /** Throws once the signal has fired. */
  async next(): Promise<void> {
    await nextTurn();
    this.signal.throwIfAborted();
    this.#end = performance.now() + SLICE_MS;
  }
}
