import { Worker } from 'node:worker_threads';
import { errorMessage } from '../kube/errors.js';
import { packageFile } from '../runtime/package-file.js';
import type { AnswerOf, ArgumentsOf, OperationName, StoreCall, StoreReply, StoreThreadData } from './protocol.js';

/** The store cannot be used just now. The message says why, in a clause. */
export class StoreError extends Error {}

/** A connection to the store, in a thread of its own, since SQLite's calls block. The thread starts at the first call. */
export class StoreThread {
  readonly #calls = new Map<number, (reply: StoreReply) => void>();
  #worker: Worker | undefined;
  #lastId = 0;

  constructor(private readonly data: StoreThreadData) {}

  /** Throws `StoreError`. */
  async call<N extends OperationName>(name: N, ...args: ArgumentsOf<N>): Promise<AnswerOf<N>> {
    const [worker, id] = [(this.#worker ??= this.#start()), ++this.#lastId];
    worker.ref();
    worker.postMessage({ id, name, args } satisfies StoreCall);
    const reply = await new Promise<StoreReply>((settle) => this.#calls.set(id, settle));
    this.#calls.delete(id);
    if (this.#calls.size === 0) worker.unref();
    if ('failure' in reply) throw new StoreError(reply.failure);
    return reply.answer as AnswerOf<N>;
  }

  close(): void {
    void this.#worker?.terminate();
  }

  #start(): Worker {
    const resourceLimits = { maxYoungGenerationSizeMb: 6 };
    const worker = new Worker(packageFile('dist/cli/store-main.js'), {
      workerData: this.data,
      resourceLimits,
      execArgv: [],
    });
    let failure = 'its connection was closed';
    return worker
      .on('message', (reply: StoreReply) => this.#calls.get(reply.id)?.(reply))
      .on('error', (error) => (failure = errorMessage(error)))
      .on('exit', () => {
        this.#worker = undefined;
        for (const [id, settle] of this.#calls) settle({ id, failure });
      });
  }
}
