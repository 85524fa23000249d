import { GraphQLError } from 'graphql';
import { codedError, ERROR_CODES } from '../../resolvers/common/errors.js';
import type { Logger } from '../../runtime/logger.js';

function rootOf(error: unknown): unknown {
  if (error instanceof AggregateError && error.errors.length === 1) return rootOf(error.errors[0]);
  return error instanceof GraphQLError && error.originalError ? rootOf(error.originalError) : error;
}

const LONGEST_MESSAGE = 4000;

/** The library's messages quote the caller's input, however long, and say what is wrong with it at the end. */
const shortened = (message: string): string =>
  message.length > LONGEST_MESSAGE ? `${message.slice(0, 500)} … ${message.slice(-500)}` : message;

/** Gives every error one of the API's codes, and hides whatever the caller was not meant to read. */
export function maskError(error: unknown, log: Logger): GraphQLError {
  const root = rootOf(error);
  const { nodes, source, positions, path } = error instanceof GraphQLError ? error : ({} as Partial<GraphQLError>);
  const place = { nodes, source, positions, path };
  if (root instanceof GraphQLError) {
    const outer = error instanceof GraphQLError ? error : root;
    const extensions = { ...root.extensions, ...outer.extensions };
    const isCoded = ERROR_CODES.some((code) => code === root.extensions.code);
    // One without a code is the library's complaint: about the request, unless it arose in resolving a field.
    if (isCoded || !path || /^(Argument|Variable) "/.test(root.message)) {
      return new GraphQLError(shortened(outer.message), {
        ...place,
        extensions: { ...extensions, code: isCoded ? root.extensions.code : 'BAD_USER_INPUT' },
      });
    }
  }
  log.error({ error: root, path: path?.join('.') }, 'a request failed unexpectedly');
  const { message, extensions } = codedError('INTERNAL', 'Unexpected error.', path ? {} : { http: { status: 500 } });
  return new GraphQLError(message, { ...place, extensions });
}
