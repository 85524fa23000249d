import { createYoga, isAsyncIterable, type Plugin, type YogaServerInstance } from 'graphql-yoga';
import type { Context } from '../../resolvers/common/context.js';
import type { Logger } from '../../runtime/logger.js';
import { schema } from '../../schema/schema.js';
import type { Limits } from '../limits/limits.js';
import { useQueryLimits } from '../limits/query-limits.js';
import { useCompiledQueries } from './compiled-queries.js';
import { maskError } from './error-masking.js';
import { useExactNumbers } from './exact-numbers.js';

export type Yoga = YogaServerInstance<Context, object>;

/** Yoga does not pass validation errors through its mask, and gives them a code of its own. */
function useCodedValidation(log: Logger): Plugin {
  return {
    onExecutionResult: (payload) => {
      const { result } = payload;
      if (!result || isAsyncIterable(result) || !result.errors || 'data' in result) return;
      const errors = result.errors.map((error) => maskError(error, log));
      // An SSE client reads the stream only if the status is 200.
      if (payload.request.headers.get('accept')?.includes('text/event-stream')) {
        for (const { extensions } of errors) delete extensions.http;
      }
      payload.setResult({ ...result, errors });
    },
  };
}

/** The GraphQL pipeline that HTTP, SSE and WebSocket share. Callers are authenticated before it. */
export function createPipeline(limits: Limits, log: Logger, plugins: readonly Plugin[]): Yoga {
  return createYoga<Context>({
    schema,
    plugins: [useQueryLimits(limits), useCodedValidation(log), useCompiledQueries(), useExactNumbers(), ...plugins],
    maskedErrors: { maskError: (error) => maskError(error, log) },
    graphiql: false,
    cors: false,
    landingPage: false,
    logging: false,
    multipart: false,
  });
}
