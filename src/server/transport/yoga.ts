import { type DocumentNode, getOperationAST, OperationTypeNode } from 'graphql';
import { createYoga, isAsyncIterable, type Plugin, type YogaServerInstance } from 'graphql-yoga';
import { codedError } from '../../resolvers/common/errors.js';
import type { Logger } from '../../runtime/logger.js';
import { schema } from '../../schema/schema.js';
import { documentCaches } from '../limits/documents.js';
import { useQueryLimits } from '../limits/query-limits.js';
import type { OperationContext, RequestGate } from '../limits/request-gate.js';
import { useCompiledQueries } from './compiled-queries.js';
import { maskError } from './error-masking.js';
import { useExactNumbers } from './exact-numbers.js';

export type Yoga = YogaServerInstance<OperationContext, object>;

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

/** Which cluster is current depends on who started the server, so a change must name its own. */
const useNamedChanges = (): Plugin<OperationContext> => ({
  onExecute: ({ args, setResultAndStopExecution }) => {
    if (args.contextValue.mayChange) return;
    const { operation } = getOperationAST(args.document as DocumentNode, args.operationName as string) ?? {};
    if (operation !== OperationTypeNode.MUTATION) return;
    const message = 'There are several clusters here, so a change must name one: send it to /clusters/NAME/graphql.';
    setResultAndStopExecution({ errors: [codedError('BAD_USER_INPUT', message)] });
  },
});

/** The GraphQL pipeline that HTTP, SSE and WebSocket share. Callers are authenticated before it. */
export function createPipeline(requestGate: RequestGate, log: Logger, plugins: readonly Plugin[]): Yoga {
  return createYoga<OperationContext>({
    schema,
    plugins: [
      useNamedChanges(),
      useQueryLimits(requestGate),
      useCodedValidation(log),
      useCompiledQueries(),
      useExactNumbers(),
      ...plugins,
    ],
    maskedErrors: { maskError: (error) => maskError(error, log) },
    parserAndValidationCache: documentCaches(),
    graphiql: false,
    cors: false,
    landingPage: false,
    logging: false,
    multipart: false,
  });
}
