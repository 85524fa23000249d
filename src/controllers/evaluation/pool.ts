import type { JobInput, JobName, JobOutput } from '../../engine/evaluation/jobs.js';
import type { KnownObjects } from '../../engine/evaluation/protocol.js';
import { LimitError } from '../../engine/limits.js';
import type { Plan } from '../../engine/plan/plan.js';
import { shareOfPolicy } from '../../engine/policy/share.js';
import type { EngineReader } from '../../engine/reader.js';
import type { Clock } from '../../runtime/clock.js';
import type { JsonRecord } from '../../runtime/json.js';
import { FairGate } from '../../runtime/queues/fair-gate.js';
import type { Share } from '../../runtime/queues/fair-queue.js';
import { NotCurrentError } from '../manager/not-current.js';
import { Conduct, SlowedError, type SlowedRule } from './conduct.js';
import { Evaluation } from './evaluation.js';
import { subjectOf } from './subject.js';
import { EvaluationThreads, HEAP_MIB, QUICK, SLOW } from './threads.js';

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
  /** Keeps this cluster's shares apart from others' of the same name. */
  readonly #number: number;
  #depth = 0;
  readonly #reads = new FairGate(READS_AT_ONCE);
  readonly #conduct: Conduct;
  /** Those in slow threads, each with the key of its strikes. */
  readonly #slow = new Map<Evaluation, string>();

  constructor(
    clock: Clock,
    private readonly lifetime: AbortSignal,
    private readonly threads = new EvaluationThreads(),
  ) {
    this.#conduct = new Conduct(clock);
    this.#number = threads.join(lifetime);
  }

  get slowedRules(): SlowedRule[] {
    return this.#conduct.slowedRules;
  }

  /** Jobs under way. */
  get depth(): number {
    return this.#depth;
  }

  /** Starts a thread for jobs that are about to come, since that takes about as long as their first list. */
  warmUp(): void {
    this.threads.warmUp();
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
      share: [`${this.#number} ${share[0]}`, share[1]],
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
      this.#depth++;
      const ending = await evaluation
        .attemptIn(this.threads.threadIn(isSlow ? SLOW : QUICK))
        .finally(() => this.#depth--);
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
}
