import { setImmediate as nextTurn } from 'node:timers/promises';

/** For a long loop that never waits for I/O: `if (slice.isOver) await slice.next()` lets other work have a turn. */
export class TimeSlice {
  #end: number;
  #next: Promise<void> | undefined;

  constructor(
    private readonly signal?: AbortSignal,
    private readonly ms = 10,
  ) {
    this.#end = performance.now() + ms;
  }

  get isOver(): boolean {
    return performance.now() > this.#end;
  }

  /** Throws once the signal has fired. Callers that wait together go on in one slice, and not in one each. */
  async next(): Promise<void> {
    await (this.#next ??= nextTurn().then(() => {
      this.#next = undefined;
      this.#end = performance.now() + this.ms;
    }));
    this.signal?.throwIfAborted();
  }
}
