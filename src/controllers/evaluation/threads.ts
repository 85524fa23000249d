import { onAbort } from '../../runtime/abort.js';
import { containerCpus } from '../../runtime/cpus.js';
import { EvaluationThread, type Lane } from './thread.js';

export const HEAP_MIB = 384;
export const QUICK: Lane = { isQuick: true, turnMs: 100, hangMs: 1000, heapMib: HEAP_MIB };
export const SLOW: Lane = { isQuick: false, turnMs: 10_000, hangMs: 12_000, heapMib: HEAP_MIB };
const MAX_THREADS_IN_A_LANE = 4;
/** Another thread is started only once each has this many jobs. */
const BUSY_LOAD = 200;

/** The threads of one process. A job brings all that it knows of its cluster, so the clusters of a fleet share them. */
export class EvaluationThreads {
  readonly #threads = new Set<EvaluationThread>();
  /** The main thread keeps one CPU. */
  readonly #laneSize = Math.max(1, Math.min(MAX_THREADS_IN_A_LANE, containerCpus() - 1));
  #users = 0;
  #joined = 0;

  /** Gives the user a number of its own. The threads end when the last user has gone. */
  join(lifetime: AbortSignal): number {
    this.#users++;
    onAbort(lifetime, () => {
      if (--this.#users === 0) for (const thread of this.#threads) thread.end('innocent');
    });
    return ++this.#joined;
  }

  warmUp(): void {
    if (this.#threads.size === 0) this.threadIn(QUICK);
  }

  threadIn(lane: Lane): EvaluationThread {
    const threads = [...this.#threads].filter((thread) => thread.lane === lane).sort((a, b) => a.load - b.load);
    const [idlest] = threads;
    const isBusy = (idlest?.load ?? 0) >= (lane.isQuick ? BUSY_LOAD : 1);
    if (idlest && (!isBusy || threads.length >= this.#laneSize)) return idlest;
    const thread: EvaluationThread = new EvaluationThread(lane, () => this.#threads.delete(thread));
    this.#threads.add(thread);
    return thread;
  }
}
