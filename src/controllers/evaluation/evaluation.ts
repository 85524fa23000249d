import type { JobName } from '../../engine/evaluation/jobs.js';
import {
  decodeError,
  type Done,
  encodeError,
  fromText,
  type FromThread,
  type KnownObjects,
  OPTIONAL_READS,
  type Read,
  type ReaderState,
  type Reply,
  toText,
  type Wire,
  type WireError,
  withFailures,
} from '../../engine/evaluation/protocol.js';
import { LimitError } from '../../engine/limits.js';
import type { EngineReader } from '../../engine/reader.js';
import type { FairGate } from '../../runtime/queues/fair-gate.js';
import type { Share } from '../../runtime/queues/fair-queue.js';
import { asRecord, type JsonRecord } from '../../runtime/json.js';
import type { EvaluationThread, Loss, ThreadJob } from './thread.js';

export interface EvaluationSpec {
  readonly name: JobName;
  readonly input: JsonRecord;
  readonly reader: EngineReader | undefined;
  readonly share: Share;
  readonly allowance: Int32Array | undefined;
  readonly reads: FairGate;
  /** What `reader.exceptions()` gives, if the job is all but sure to ask. */
  readonly exceptions?: readonly JsonRecord[] | undefined;
  readonly known?: KnownObjects | undefined;
}

export type Ending =
  ({ readonly how: 'done' } & Done) | { readonly how: 'overran' } | { readonly how: 'lost'; readonly loss: Loss };

interface Attempt extends ThreadJob {
  readonly thread: EvaluationThread;
  /** The calls of `isResult` that wait for the thread, by number. */
  readonly asks: Map<number, (reply: Reply) => void>;
  /** The `apiCall`s of earlier attempts that this one has yet to repeat. */
  readonly earlierCalls: Call[];
  id: number;
}

type Call = readonly [args: string, answer: Promise<unknown>];

const OPTIONAL_MEMBERS = [...OPTIONAL_READS, 'targets'] as const;

/** The main thread's side of one job: it makes the job's reads, over as many attempts as the job takes. */
export class Evaluation {
  /** What reads have thrown. It comes back as itself, with all that is known of it here. */
  readonly #errors: unknown[] = [];
  /** An `apiCall` can change something, so a second attempt is given the first one's answers. */
  readonly #calls: Call[] = [];
  #attempt: Attempt | undefined;
  #asks = 0;

  constructor(readonly spec: EvaluationSpec) {}

  attemptIn(thread: EvaluationThread): Promise<Ending> {
    const { name, input, reader, share, allowance } = this.spec;
    return new Promise((resolve) => {
      const end = (ending: Ending): void => {
        thread.remove(attempt.id);
        this.#attempt = undefined;
        for (const settle of attempt.asks.values()) settle({ error: encodeError(new Error('the job has ended')) });
        resolve(ending);
      };
      const heard = (message: FromThread): void => {
        if (message.kind === 'read') void this.#answer(attempt, message);
        else if (message.kind === 'reply') attempt.asks.get(message.ask)?.(message.reply);
        else end(message.kind === 'done' ? { how: 'done', ...message } : { how: 'overran' });
      };
      const lost = (loss: Loss): void => end({ how: 'lost', loss });
      const attempt: Attempt = { thread, heard, lost, asks: new Map(), earlierCalls: [...this.#calls], id: 0 };
      attempt.id = thread.add((this.#attempt = attempt));
      const wires: Record<string, Wire> = {};
      let failure: unknown;
      for (const key in input) {
        try {
          wires[key] = thread.values.toWire(input[key]);
        } catch (error) {
          failure = error;
        }
      }
      // It is sent even so, since it may define a shared value.
      const state = reader && this.#stateOf(reader, thread);
      thread.send({ kind: 'start', job: attempt.id, name, share, input: wires, reader: state, allowance });
      if (failure) this.cancel(decodeError(encodeError(failure)));
    });
  }

  cancel(error: Error): void {
    const attempt = this.#attempt;
    attempt?.thread.send({ kind: 'cancel', job: attempt.id });
    attempt?.lost(error);
  }

  /** The value, or else it throws. */
  open(reply: Reply): unknown {
    if ('error' in reply) throw this.#revive(reply.error);
    return withFailures(fromText(reply.value as string), this.#revive);
  }

  readonly #revive = (error: WireError): unknown =>
    error.origin === undefined ? decodeError(error) : this.#errors[error.origin];

  #failed(error: unknown): Reply {
    return { error: encodeError(error, this.#errors.push(error) - 1) };
  }

  #stateOf(reader: EngineReader, { values }: EvaluationThread): ReaderState {
    let config: Reply;
    try {
      config = { value: values.toWire(reader.config().data) };
    } catch (error) {
      config = this.#failed(error);
    }
    const { catalog, presumesOutputIsNew } = reader;
    const members = OPTIONAL_MEMBERS.filter((member) => reader[member] !== undefined);
    const exceptions = this.spec.exceptions && { value: values.toWire(this.spec.exceptions) };
    const objects = this.spec.known;
    return {
      catalog: values.toWire(catalog),
      config,
      exceptions,
      objects,
      now: reader.now(),
      presumesOutputIsNew,
      members,
    };
  }

  async #answer(attempt: Attempt, message: Read): Promise<void> {
    const { thread, id } = attempt;
    let reply: Reply;
    try {
      const value = await this.#read(attempt, message);
      if (this.#attempt !== attempt) return;
      reply = { value: message.name === 'get' ? toText(value) : thread.values.toWire(value) };
    } catch (error) {
      reply = this.#failed(error);
    }
    thread.send({ kind: 'answer', job: id, read: message.read, reply });
  }

  #read(attempt: Attempt, { name, read, args, isOfTargets }: Read): Promise<unknown> {
    const { reader, reads, share } = this.spec;
    const source = (isOfTargets ? reader?.targets : reader) as unknown as Record<string, unknown>;
    const member = source[name] as (...args: unknown[]) => Promise<unknown>;
    const { 0: first, 1: second, 2: third, 3: fourth } = asRecord(fromText(args));
    // It can run other jobs, which need the gate themselves.
    if (name === 'wasApplied') return member(first, (...pair: unknown[]) => this.#ask(attempt, read, pair));
    const make = (): Promise<unknown> => reads.pass(share, () => member.call(source, first, second, third, fourth));
    if (name !== 'call') return make();
    const index = attempt.earlierCalls.findIndex(([earlier]) => earlier === args);
    const [repeated] = index < 0 ? [] : attempt.earlierCalls.splice(index, 1);
    const answer = repeated?.[1] ?? make();
    if (!repeated) this.#calls.push([args, answer]);
    return answer;
  }

  async #ask(attempt: Attempt, read: number, args: readonly unknown[]): Promise<unknown> {
    if (this.#attempt !== attempt) throw new LimitError('the job has ended');
    const ask = ++this.#asks;
    attempt.thread.send({ kind: 'ask', job: attempt.id, read, ask, args: toText(args) });
    return this.open(await new Promise<Reply>((settle) => attempt.asks.set(ask, settle)));
  }
}
