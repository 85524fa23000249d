import { FairQueue } from '../../runtime/queues/fair-queue.js';
import { beginTurn, LimitError, type Turn } from '../limits.js';
import type { EngineReader } from '../reader.js';
import { JOBS, preparationOf } from './jobs.js';
import {
  decodeError,
  encodeError,
  fromText,
  type FromThread,
  type ReaderState,
  type Reply,
  type Start,
  type ThreadData,
  toText,
  type ToThread,
  type Wire,
  type WireError,
  withFailures,
} from './protocol.js';
import { type Link, remoteReader } from './remote-reader.js';

/** It is parsed when first called, which is within the turn of the job that wants it. */
type Lazy = () => unknown;

interface Job {
  readonly start: Start;
  /** By number, each with the function among its arguments, if it has one. */
  readonly reads: Map<number, { readonly settle: (answer: Lazy) => void; readonly callback: unknown }>;
  /** What it has said in this turn. That is sent only if the turn stands. */
  readonly said: FromThread[];
  outcome: Reply | undefined;
  longestMs: number;
  hasReachedLimit: boolean;
}

/** A job that has held the thread this long lets others go at its next trigger or target. */
const PAUSE_AFTER_MS = 5;
/** Answers are sent together, and new messages read, this often. */
const BATCH_MS = 2;
/** Until it has worked this long, a thread is compiling the engine, and its turns say little of a policy. */
const WARM_UP_MS = 400;

/**
 * Runs the jobs of one thread. A turn is one job's work from an answer to its next read. Turns go in fair order, and only
 * one job's promises run at a time, so each turn's time is known to be that job's.
 */
export class JobRunner {
  readonly #jobs = new Map<number, Job>();
  readonly #shared = new Map<number, Lazy>();
  readonly #turns = new FairQueue<readonly [Job, () => void]>();
  readonly #origins = new WeakMap<object, number | undefined>();
  #outbox: FromThread[] = [];
  #isRunning = false;
  #batchStartedAt = 0;
  #turnStartedAt = 0;
  #workedMs = 0;
  #reads = 0;

  constructor(
    private readonly data: ThreadData,
    private readonly post: (messages: FromThread[]) => void,
  ) {}

  receive(messages: readonly ToThread[]): void {
    for (const message of messages) this.#handle(message);
    this.#wake();
  }

  #wake(): void {
    if (this.#isRunning) return;
    this.#isRunning = true;
    this.#runBatch();
  }

  #handle(message: ToThread): void {
    if (message.kind === 'start') return this.#start(message);
    if (message.kind === 'forget') return void this.#shared.delete(message.id);
    if (message.kind === 'cancel') return void this.#jobs.delete(message.job);
    // Even an answer that comes too late can define a shared value.
    const answer = this.#lazyReply(message.kind === 'answer' ? message.reply : { value: message.args });
    const job = this.#jobs.get(message.job);
    const read = job?.reads.get(message.read);
    if (!job || !read) return;
    if (message.kind === 'answer') {
      job.reads.delete(message.read);
      return this.#schedule(job, () => read.settle(answer));
    }
    const call = (): unknown => (read.callback as (...args: unknown[]) => unknown)(...(answer() as unknown[]));
    this.#schedule(job, () => {
      void this.#replyOf(call).then((reply) => job.said.push({ ...message, kind: 'reply', reply }));
    });
  }

  #start(start: Start): void {
    const job: Job = { start, reads: new Map(), said: [], outcome: undefined, longestMs: 0, hasReachedLimit: false };
    const input = Object.entries(start.input).map(([key, wire]) => [key, this.#lazy(wire)] as const);
    const state = start.reader;
    const link = state && this.#linkOf(job, state);
    const run = (): unknown => {
      if (start.allowance && Atomics.load(start.allowance, 0) <= 0)
        throw new LimitError('the evaluation takes too long');
      const work = JOBS[start.name] as (input: unknown, reader?: EngineReader) => unknown;
      return work(Object.fromEntries(input.map(([key, value]) => [key, value()])), link && remoteReader(state, link));
    };
    this.#jobs.set(start.job, job);
    const begin = (): void => this.#schedule(job, () => void this.#replyOf(run).then((reply) => (job.outcome = reply)));
    const preparation = preparationOf(start.name);
    if (!preparation) return begin();
    // A batch must not begin in a microtask, where a turn's end could not be told.
    void preparation.then(begin, begin).then(() => setImmediate(() => this.#wake()));
  }

  #linkOf(job: Job, { catalog, config, exceptions }: ReaderState): Link {
    return {
      catalog: this.#lazy(catalog),
      config: this.#lazyReply(config),
      exceptions: exceptions && this.#lazyReply(exceptions),
      read: async (name, given, isOfTargets) => {
        const read = ++this.#reads;
        const args = toText(Object.fromEntries(given.entries()));
        job.said.push({ kind: 'read', job: job.start.job, read, name, isOfTargets, args });
        const callback = given.find((argument) => typeof argument === 'function');
        return (await new Promise<Lazy>((settle) => job.reads.set(read, { settle, callback })))();
      },
      pause: () =>
        performance.now() - this.#turnStartedAt < PAUSE_AFTER_MS
          ? undefined
          : new Promise((resume) => this.#schedule(job, resume)),
    };
  }

  async #replyOf(work: () => unknown): Promise<Reply> {
    try {
      return { value: toText(withFailures(await work(), this.#encode)) };
    } catch (error) {
      return { error: this.#encode(error) };
    }
  }

  readonly #encode = (error: unknown): WireError =>
    encodeError(error, error instanceof Error ? this.#origins.get(error) : undefined);

  #lazy(wire: Wire): Lazy {
    if (typeof wire === 'number') return this.#shared.get(wire) as Lazy;
    let text = typeof wire === 'string' ? wire : wire[1];
    let value: unknown;
    const lazy = (): unknown => {
      if (text !== '') [value, text] = [fromText(text), ''];
      return value;
    };
    if (typeof wire !== 'string') this.#shared.set(wire[0], lazy);
    return lazy;
  }

  #lazyReply(reply: Reply): Lazy {
    if ('value' in reply) return this.#lazy(reply.value);
    return () => {
      const error = decodeError(reply.error);
      this.#origins.set(error, reply.error.origin);
      throw error;
    };
  }

  #schedule(job: Job, step: () => void): void {
    this.#turns.add(job.start.share, [job, step]);
  }

  readonly #runBatch = (): void => {
    this.#batchStartedAt = performance.now();
    this.#runTurn();
  };

  #runTurn(): void {
    let next = this.#turns.take();
    while (next && !this.#jobs.has(next[0].start.job)) next = this.#turns.take();
    if (!next) {
      this.#isRunning = false;
      return this.#flush();
    }
    const [job, step] = next;
    const { progress, turnMs, isQuick } = this.data;
    const { allowance } = job.start;
    const leftMs = allowance && !isQuick ? Atomics.load(allowance, 0) / 1000 : Infinity;
    const turn = beginTurn(Math.min(leftMs, Math.max(turnMs, WARM_UP_MS - this.#workedMs)));
    this.#turnStartedAt = performance.now();
    Atomics.store(progress, 0, job.start.job);
    Atomics.add(progress, 1, 1);
    step();
    // A tick that a microtask asks for comes once no microtask is left.
    queueMicrotask(() => process.nextTick(() => this.#endTurn(job, turn)));
  }

  #endTurn(job: Job, turn: Turn): void {
    const { job: id, allowance, share } = job.start;
    const { progress, isQuick, turnMs } = this.data;
    const now = performance.now();
    const ms = now - this.#turnStartedAt;
    Atomics.store(progress, 0, 0);
    if (allowance) Atomics.sub(allowance, 0, ms * 1000);
    if (this.#workedMs >= WARM_UP_MS) job.longestMs = Math.max(job.longestMs, ms);
    this.#workedMs += ms;
    // An allowance that many jobs have used up is no one job's fault.
    job.hasReachedLimit ||= turn.hasReachedLimit || (turn.hasOverrun && ms >= turnMs);
    if (isQuick && turn.hasOverrun) this.#giveBack(share[0]);
    else {
      const { said, outcome: reply, longestMs, hasReachedLimit } = job;
      for (const message of said.splice(0)) this.#outbox.push(message);
      if (reply) this.#jobs.delete(id);
      if (reply) this.#outbox.push({ kind: 'done', job: id, reply, longestMs, hasReachedLimit });
    }
    // In a slow thread the next turn may take seconds, which an answer should not wait for.
    if (isQuick && now - this.#batchStartedAt < BATCH_MS) return this.#runTurn();
    this.#flush();
    setImmediate(this.#runBatch);
  }

  #giveBack(owner: string): void {
    for (const [job, { start }] of this.#jobs) {
      if (start.share[0] !== owner) continue;
      this.#jobs.delete(job);
      this.#outbox.push({ kind: 'overran', job });
    }
  }

  #flush(): void {
    if (this.#outbox.length > 0) this.post(this.#outbox);
    this.#outbox = [];
  }
}
