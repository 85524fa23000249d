import { setImmediate as nextTurn } from 'node:timers/promises';

/** For a long loop that never waits for I/O: `if (slice.isOver) await slice.next()` lets other work have a turn. */
export class TimeSlice {
  #end: number;

  constructor(
    private readonly signal?: AbortSignal,
    private readonly ms = 10,
  ) {
    this.#end = performance.now() + ms;
  }

  get isOver(): boolean {
    return performance.now() > this.#end;
  }

  /** Throws once the signal has fired. */
  async next(): Promise<void> {
    await nextTurn();
    this.signal?.throwIfAborted();
    this.#end = performance.now() + this.ms;
  }
}
