import { createSourceEventStream, execute, type ExecutionArgs, type ExecutionResult, print } from 'graphql';
import { isAsyncIterable, type Plugin } from 'graphql-yoga';
import { writeJson } from '../../formats/json-text.js';
import type { Context } from '../../resolvers/common/context.js';
import { type EventBatch, Feed, isSameBatch } from '../../resolvers/feed/feed.js';
import type { Cancel, Clock } from '../../runtime/clock.js';
import type { Limits } from '../limits/limits.js';
import { refusalForCost, withinSize } from '../limits/query-limits.js';

/** Subscribers that keep up all ask within this time. */
const KEEP_MS = 1000;

interface Rendering {
  readonly batch: EventBatch<unknown>;
  readonly access: string | undefined;
  /** Undefined if the result is for its first subscriber alone. */
  readonly result: Promise<ExecutionResult | undefined>;
}

/** The subscribers to one document with the same variables. */
interface Audience {
  size: number;
  /** By the first change in the batch. */
  readonly recent: Map<unknown, Rendering>;
  cancelSweep?: Cancel | undefined;
}

/**
 * Resolves a batch once for all who have the same document, variables and access, and gives them the same result
 * object. Each subscriber still has its own feed, which filters, authorises and merges for it alone. So a result is
 * shared only when two feeds have made the same batch from the very same changes.
 */
export class SharedSubscriptions {
  readonly #audiences = new Map<string, Audience>();

  constructor(
    private readonly limits: Limits,
    private readonly clock: Clock,
  ) {}

  plugin(): Plugin {
    return { onSubscribe: ({ setSubscribeFn }) => setSubscribeFn(this.subscribe) };
  }

  readonly subscribe = async (args: ExecutionArgs): Promise<AsyncIterable<ExecutionResult> | ExecutionResult> => {
    const stream = refusalForCost(args, this.limits) ?? (await createSourceEventStream(args));
    if (!isAsyncIterable(stream)) return stream;
    const source = stream[Symbol.asyncIterator]();
    const { caller } = (args.contextValue as Context).viewer;
    const key = writeJson([caller.access, args.operationName, args.variableValues, print(args.document)]);
    const audience = this.#audiences.get(key) ?? { size: 0, recent: new Map<unknown, Rendering>() };
    this.#audiences.set(key, audience);
    audience.size++;

    let hasLeft = false;
    const leave = (): IteratorReturnResult<undefined> => {
      if (!hasLeft && --audience.size === 0) {
        audience.cancelSweep?.();
        this.#audiences.delete(key);
      }
      hasLeft = true;
      return { done: true, value: undefined };
    };
    const results: AsyncIterableIterator<ExecutionResult> = {
      [Symbol.asyncIterator]: () => results,
      next: async () => {
        try {
          const step = await source.next();
          if (step.done) return leave();
          const mayShare = audience.size > 1 && source instanceof Feed && !hasLeft;
          const value = mayShare
            ? this.#share(audience, args, step.value as EventBatch<unknown>)
            : this.#render(args, step.value);
          return { done: false, value: await value };
        } catch (error) {
          leave();
          throw error;
        }
      },
      return: async () => {
        const end = leave();
        await source.return?.();
        return end;
      },
    };
    return results;
  };

  async #render(args: ExecutionArgs, rootValue: unknown): Promise<ExecutionResult> {
    return withinSize(await execute({ ...args, rootValue }), this.limits);
  }

  async #share(audience: Audience, args: ExecutionArgs, batch: EventBatch<unknown>): Promise<ExecutionResult> {
    const { viewer } = args.contextValue as Context;
    const { access } = viewer.caller;
    const first = batch.events[0]?.cause;
    if (first === undefined) return this.#render(args, batch);
    const known = audience.recent.get(first);
    if (known && known.access === access && isSameBatch(known.batch, batch))
      return (await known.result) ?? this.#render(args, batch);

    // A subscription starts over when a decision that it relied on changes, so each must make its decisions itself.
    const { decisionsMade } = viewer;
    const rendered = this.#render(args, batch);
    const result = rendered.then(
      (value) => (value.errors || viewer.decisionsMade !== decisionsMade ? undefined : value),
      () => undefined,
    );
    audience.recent.set(first, { batch, access, result });
    audience.cancelSweep ??= this.clock.after(KEEP_MS, () => {
      audience.recent.clear();
      audience.cancelSweep = undefined;
    });
    return rendered;
  }
}
