import { Worker } from 'node:worker_threads';
import type { FromThread, ThreadData, ToThread } from '../../engine/evaluation/protocol.js';
import { errorCode } from '../../runtime/errors.js';
import { packageFile } from '../../runtime/package-file.js';
import { SharedValues } from './shared-values.js';

export interface Lane extends Omit<ThreadData, 'progress'> {
  /** A turn that is still going after this long is in code that checks no limit. */
  readonly hangMs: number;
  readonly heapMib: number;
}

/** Why a thread has ended, for the job that it was running. Any other job had no part in it. */
export type Loss = 'time' | 'memory' | 'innocent' | Error;

export interface ThreadJob {
  readonly heard: (message: FromThread) => void;
  readonly lost: (loss: Loss) => void;
}

const CHECK_MS = 250;
const IDLE_MS = 60_000;

/** One evaluation thread. It ends when it hangs, fills its heap or has long had nothing to do. */
export class EvaluationThread {
  readonly values = new SharedValues();
  readonly #jobs = new Map<number, ThreadJob>();
  readonly #progress = new Int32Array(new SharedArrayBuffer(8));
  readonly #worker: Worker;
  readonly #watchdog: NodeJS.Timeout;
  #outbox: ToThread[] = [];
  #lastJob = 0;
  #lastTurn = 0;
  /** Counted in checks, so that a pause of the whole process is not taken for a hang. */
  #sameTurnMs = 0;
  #hasEnded = false;

  constructor(
    readonly lane: Lane,
    private readonly ended: () => void,
  ) {
    const workerData: ThreadData = { ...lane, progress: this.#progress };
    const resourceLimits = { maxOldGenerationSizeMb: lane.heapMib, maxYoungGenerationSizeMb: 12 };
    this.#worker = new Worker(packageFile('dist/cli/thread-main.js'), { workerData, resourceLimits, execArgv: [] });
    this.#worker.on('message', (messages: FromThread[]) => {
      for (const message of messages) this.#jobs.get(message.job)?.heard(message);
    });
    this.#worker.on('error', (error) => this.end(errorCode(error) === 'ERR_WORKER_OUT_OF_MEMORY' ? 'memory' : error));
    this.#worker.unref();
    this.#watchdog = setInterval(this.#check, CHECK_MS).unref();
  }

  get load(): number {
    return this.#jobs.size;
  }

  /** Gives the job's number in this thread. */
  add(job: ThreadJob): number {
    if (this.#jobs.size === 0) this.#worker.ref();
    this.#lastJob = (this.#lastJob % (2 ** 31 - 1)) + 1;
    this.#jobs.set(this.#lastJob, job);
    return this.#lastJob;
  }

  remove(job: number): void {
    if (this.#jobs.delete(job) && this.#jobs.size === 0) this.#worker.unref();
  }

  /** All that is sent before the next I/O goes in one message. */
  send(message: ToThread): void {
    if (this.#outbox.push(message) === 1) setImmediate(this.#flush);
  }

  /** An error is every job's, since the thread may not even have started. */
  end(loss: Loss): void {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    const culprit = Atomics.load(this.#progress, 0);
    clearInterval(this.#watchdog);
    void this.#worker.terminate();
    this.ended();
    for (const [id, job] of [...this.#jobs]) job.lost(id === culprit || loss instanceof Error ? loss : 'innocent');
  }

  readonly #flush = (): void => {
    const forgotten = this.values.takeForgotten().map((id): ToThread => ({ kind: 'forget', id }));
    if (this.#outbox.length + forgotten.length > 0) this.#worker.postMessage(this.#outbox.concat(forgotten));
    this.#outbox = [];
  };

  readonly #check = (): void => {
    const turn = Atomics.load(this.#progress, 1);
    this.#sameTurnMs = turn === this.#lastTurn ? this.#sameTurnMs + CHECK_MS : 0;
    this.#lastTurn = turn;
    if (this.#sameTurnMs >= this.lane.hangMs && Atomics.load(this.#progress, 0) !== 0) this.end('time');
    else if (this.#sameTurnMs >= IDLE_MS && this.#jobs.size === 0) this.end('innocent');
  };
}
