import { hash } from 'node:crypto';
import {
  createSourceEventStream,
  type DocumentNode,
  execute,
  type ExecutionArgs,
  type ExecutionResult,
  type GraphQLError,
  print,
} from 'graphql';
import { isAsyncIterable, type Plugin } from 'graphql-yoga';
import { writeJson } from '../../formats/json-text.js';
import type { Context } from '../../resolvers/common/context.js';
import { hasCode } from '../../resolvers/common/errors.js';
import { type EventBatch, Feed, isSameBatch } from '../../resolvers/feed/feed.js';
import { childController, onAbort } from '../../runtime/abort.js';
import type { Cancel, Clock } from '../../runtime/clock.js';
import { jsonSize } from '../../runtime/json.js';
import { memoized } from '../../runtime/memoized.js';
import { bytesOfDocument } from '../limits/documents.js';
import type { Limits } from '../limits/limits.js';
import { refusalForCost, withinSize } from '../limits/query-limits.js';
import type { Release } from '../limits/quota.js';
import type { OperationContext, RequestGate } from '../limits/request-gate.js';
import { msForBytes } from '../limits/time-shares.js';

/** Subscribers that keep up all ask within this time. */
const KEEP_MS = 1000;
/** What a subscription holds: so much, and so many times its variables, which become sets and keys at as many times the cost. */
const SUBSCRIPTION_BYTES = 16 * 1024;
const VARIABLES_FACTOR = 10;

const sizes = new WeakMap<ExecutionResult, number>();
const digestOf = memoized((document: DocumentNode) => hash('sha256', print(document)));

const bytesOfVariables = ({ variableValues }: ExecutionArgs, { maxBodyBytes }: Limits): number =>
  Math.min(maxBodyBytes, jsonSize(variableValues, maxBodyBytes));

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
  /** A document is charged to its first subscriber, for as long as it has any. */
  readonly #documents = new Map<DocumentNode, { subscribers: number; readonly release: Release }>();

  constructor(
    private readonly gate: Pick<RequestGate, 'limits' | 'memory' | 'time'>,
    private readonly clock: Clock,
  ) {}

  plugin(): Plugin {
    return { onSubscribe: ({ setSubscribeFn }) => setSubscribeFn(this.subscribe) };
  }

  readonly subscribe = async (args: ExecutionArgs): Promise<AsyncIterable<ExecutionResult> | ExecutionResult> => {
    const { viewer, closed, holdAnswer } = args.contextValue as OperationContext;
    const { limits, time } = this.gate;
    time?.charge(viewer.owner, VARIABLES_FACTOR * msForBytes(bytesOfVariables(args, limits)));
    const refusal = refusalForCost(args, limits);
    if (refusal) return refusal;
    const lifetime = childController(closed());
    let stream: Awaited<ReturnType<typeof createSourceEventStream>> | undefined;
    try {
      onAbort(lifetime.signal, this.#hold(args));
      stream = await createSourceEventStream(args);
    } catch (error) {
      if (!hasCode(error, 'RATE_LIMITED')) throw error;
      stream = { errors: [error as GraphQLError] };
    } finally {
      if (!isAsyncIterable(stream)) lifetime.abort();
    }
    if (!isAsyncIterable(stream)) return stream;
    const source = stream[Symbol.asyncIterator]();
    const { caller } = viewer;
    const key = hash(
      'sha256',
      writeJson([caller.access, args.operationName, args.variableValues, digestOf(args.document)]),
    );
    const audience = this.#audiences.get(key) ?? { size: 0, recent: new Map<unknown, Rendering>() };
    this.#audiences.set(key, audience);
    audience.size++;

    let hasLeft = false;
    const leave = (): IteratorReturnResult<undefined> => {
      if (!hasLeft && --audience.size === 0) {
        audience.cancelSweep?.();
        this.#audiences.delete(key);
      }
      lifetime.abort();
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
          const value = await (mayShare
            ? this.#share(audience, args, step.value as EventBatch<unknown>)
            : this.#render(args, step.value));
          holdAnswer?.(sizes.get(value) ?? 0);
          return { done: false, value };
        } catch (error) {
          leave();
          await source.return?.();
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
    const { result, bytes } = withinSize(await execute({ ...args, rootValue }), this.gate.limits);
    sizes.set(result, bytes);
    return result;
  }

  /** Throws a coded error if the caller's subscriptions hold too much. */
  #hold(args: ExecutionArgs): Release {
    const { document, contextValue } = args;
    const { owner } = (contextValue as Context).viewer;
    const { memory, limits } = this.gate;
    const bytes = SUBSCRIPTION_BYTES + VARIABLES_FACTOR * bytesOfVariables(args, limits);
    // Twice the room, so that neither of the two holds can fail.
    memory.check(owner, 2 * ((this.#documents.has(document) ? 0 : bytesOfDocument(document)) + bytes));
    const held = this.#documents.get(document) ?? {
      subscribers: 0,
      release: memory.hold(owner, bytesOfDocument(document)),
    };
    this.#documents.set(document, held);
    held.subscribers++;
    const release = memory.hold(owner, bytes);
    return () => {
      release();
      if (--held.subscribers > 0) return;
      held.release();
      this.#documents.delete(document);
    };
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
