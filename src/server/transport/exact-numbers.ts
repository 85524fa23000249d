import { isAsyncIterable, type Plugin } from 'graphql-yoga';
import { readJson, writeJson } from '../../formats/json-text.js';

/** Yoga writes a result with the `stringify` that it carries. */
const exact = <T extends object>(result: T): T => ({ stringify: writeJson, ...result });

/** Not a generator, whose `return` would wait for the next result before it ended the subscription. */
function exactStream<T extends object>(stream: AsyncIterable<T>): AsyncIterableIterator<T> {
  const results = stream[Symbol.asyncIterator]();
  const mapped: AsyncIterableIterator<T> = {
    [Symbol.asyncIterator]: () => mapped,
    next: () => results.next().then((step) => (step.done ? step : { value: exact(step.value) })),
    return: async () => (await results.return?.()) ?? { done: true, value: undefined },
  };
  return mapped;
}

/** One function for all: V8 allocates a closure that is assigned to a property as old, and it would keep its request alive. */
async function readBody(this: Request): Promise<unknown> {
  return readJson(await this.text());
}

/** Keeps 64-bit integers exact in the variables and the answers of HTTP and SSE. */
export function useExactNumbers(): Plugin {
  return {
    onRequestParse: ({ request, url }) => {
      request.json = readBody;
      if (request.method !== 'GET') return undefined;
      return {
        onRequestParseDone: ({ requestParserResult }) => {
          const variables = url.searchParams.get('variables');
          if (variables) Object.assign(requestParserResult, { variables: readJson(variables) });
        },
      };
    },
    onResultProcess: (payload) => {
      const { result } = payload;
      if (isAsyncIterable(result)) payload.setResult(exactStream(result));
      else payload.setResult(Array.isArray(result) ? result.map(exact) : exact(result));
    },
  };
}
