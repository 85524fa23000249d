import type { JobInput, JobName, JobOutput } from '../../engine/evaluation/jobs.js';
import type { KnownObjects } from '../../engine/evaluation/protocol.js';
import { LimitError } from '../../engine/limits.js';
import type { Plan } from '../../engine/plan/plan.js';
import { shareOfPolicy } from '../../engine/policy/share.js';
import type { EngineReader } from '../../engine/reader.js';
import { onAbort } from '../../runtime/abort.js';
import type { Clock } from '../../runtime/clock.js';
import { containerCpus } from '../../runtime/cpus.js';
import { FairGate } from '../../runtime/queues/fair-gate.js';
import type { Share } from '../../runtime/queues/fair-queue.js';
import type { JsonRecord } from '../../runtime/json.js';
import { NotCurrentError } from '../manager/not-current.js';
import { Conduct, SlowedError, type SlowedRule } from './conduct.js';
import { Evaluation } from './evaluation.js';
import { subjectOf } from './subject.js';
import { EvaluationThread, type Lane } from './thread.js';

/** The evaluation time that many jobs have together. Threads draw on it as they work. */
export class Allowance {
  readonly microseconds = new Int32Array(new SharedArrayBuffer(4));

  constructor(ms: number) {
    this.microseconds[0] = ms * 1000;
  }

  get isSpent(): boolean {
    return Atomics.load(this.microseconds, 0) <= 0;
  }
}

export interface EvaluationOptions {
  /** A caller's job comes out of that caller's share, and says nothing of how the policy behaves for others. */
  readonly caller?: string | undefined;
  readonly allowance?: Allowance;
  /** Objects that the job is to take as they are here, and not read. */
  readonly known?: KnownObjects | undefined;
}

const HEAP_MIB = 384;
const QUICK: Lane = { isQuick: true, turnMs: 100, hangMs: 1000, heapMib: HEAP_MIB };
const SLOW: Lane = { isQuick: false, turnMs: 10_000, hangMs: 12_000, heapMib: HEAP_MIB };
const MAX_THREADS_IN_A_LANE = 4;
/** Another thread is started only once each has this many jobs. */
const BUSY_LOAD = 200;
const MAX_ATTEMPTS = 5;
const READS_AT_ONCE = { inAll: 64, forEach: 16 };

const READ_EXCEPTIONS: readonly JobName[] = ['applies', 'plan', 'outputs'];

const LOSSES = {
  time: 'the evaluation takes too long',
  memory: `the evaluation needs more than ${HEAP_MIB} MiB of memory`,
};

/**
 * The one way to run a policy. Jobs run in threads, so nothing else waits on them. Every job starts in a quick thread, where
 * none may hold on for long. One that does starts again in a slow thread, and its owner's next jobs follow it there.
 */
export class EvaluationPool {
  readonly #threads = new Set<EvaluationThread>();
  /** The main thread keeps one CPU. */
  readonly #laneSize = Math.max(1, Math.min(MAX_THREADS_IN_A_LANE, containerCpus() - 1));
  readonly #reads = new FairGate(READS_AT_ONCE);
  readonly #conduct: Conduct;
  /** Those in slow threads, each with the key of its strikes. */
  readonly #slow = new Map<Evaluation, string>();

  constructor(
    clock: Clock,
    private readonly lifetime: AbortSignal,
  ) {
    this.#conduct = new Conduct(clock);
    onAbort(lifetime, () => {
      for (const thread of this.#threads) thread.end('innocent');
    });
  }

  get slowedRules(): SlowedRule[] {
    return this.#conduct.slowedRules;
  }

  /** Jobs under way. */
  get depth(): number {
    return [...this.#threads].reduce((sum, { load }) => sum + load, 0);
  }

  /** Starts a thread for jobs that are about to come, since that takes about as long as their first list. */
  warmUp(): void {
    if (this.#threads.size === 0) this.#threadIn(QUICK);
  }

  /** Throws what the job throws, `LimitError` if its thread had to be ended, or `SlowedError`. */
  async run<N extends JobName>(
    name: N,
    input: JobInput<N>,
    reader?: EngineReader,
    { caller, allowance, known }: EvaluationOptions = {},
  ): Promise<JobOutput<N>> {
    const conduct = this.#conduct;
    const { policyKey, policyUid, specDigest, rule, namespace } = subjectOf(input);
    const share: Share = caller === undefined ? shareOfPolicy(policyKey, namespace) : [`caller ${caller}`, policyKey];
    // A costly object in one namespace must not slow a policy of the cluster down for the others.
    const key = `${share[0]} ${share[1]} ${rule} ${specDigest} ${name}`;
    // If this fails, the job asks again, and then has the failure.
    const exceptions = READ_EXCEPTIONS.includes(name) ? await reader?.exceptions().catch(() => undefined) : undefined;
    const evaluation = new Evaluation({
      name,
      input: input as JsonRecord,
      reader,
      share,
      reads: this.#reads,
      allowance: allowance?.microseconds,
      exceptions,
      known,
    });
    const strike = (): void => {
      if (!conduct.strike(key, caller === undefined ? { policyUid, specDigest, rule } : undefined)) return;
      for (const [other, otherKey] of this.#slow) if (otherKey === key) other.cancel(new SlowedError());
    };
    if (!conduct.admits(key)) throw new SlowedError();
    for (let attempts = 0; attempts < MAX_ATTEMPTS && !this.lifetime.aborted; attempts++) {
      const isSlow = conduct.isDemoted(share);
      if (isSlow) this.#slow.set(evaluation, key);
      const ending = await evaluation.attemptIn(this.#threadIn(isSlow ? SLOW : QUICK));
      this.#slow.delete(evaluation);
      if (ending.how === 'done') {
        conduct.noteTurn(share, ending.longestMs);
        if (!ending.hasReachedLimit) conduct.pass(key);
        else if (isSlow) strike();
        return evaluation.open(ending.reply) as JobOutput<N>;
      }
      const loss = ending.how === 'lost' ? ending.loss : 'time';
      if (loss instanceof Error) throw loss;
      if (loss === 'innocent') continue;
      conduct.demote(share);
      if (!isSlow) continue;
      strike();
      throw new LimitError(LOSSES[loss]);
    }
    throw new NotCurrentError({ code: 'UNKNOWN', message: 'The evaluation was interrupted.' });
  }

  /** As `planRequest`, a limit is among the plan's failures. */
  async plan(input: JobInput<'plan'>, reader: EngineReader, options?: EvaluationOptions): Promise<Plan> {
    try {
      return await this.run('plan', input, reader, options);
    } catch (error) {
      if (!(error instanceof LimitError)) throw error;
      return { writes: [], generated: [], failures: [error], notes: [], obstacles: [] };
    }
  }

  #threadIn(lane: Lane): EvaluationThread {
    const threads = [...this.#threads].filter((thread) => thread.lane === lane).sort((a, b) => a.load - b.load);
    const [idlest] = threads;
    const isBusy = (idlest?.load ?? 0) >= (lane.isQuick ? BUSY_LOAD : 1);
    if (idlest && (!isBusy || threads.length >= this.#laneSize)) return idlest;
    const thread: EvaluationThread = new EvaluationThread(lane, () => this.#threads.delete(thread));
    this.#threads.add(thread);
    return thread;
  }
}
