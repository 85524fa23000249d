import { GraphQLError } from 'graphql';

export const ERROR_CODES = [
  'UNAUTHENTICATED',
  'FORBIDDEN',
  'BAD_USER_INPUT',
  'NOT_SYNCED',
  'CURSOR_EXPIRED',
  'TOO_LARGE',
  'RATE_LIMITED',
  'UNAVAILABLE',
  'INTERNAL',
] as const;

export type ErrorCode = (typeof ERROR_CODES)[number];

/** An error that the caller is meant to read. Any other is masked. */
export function codedError(code: ErrorCode, message: string, extensions?: Record<string, unknown>): GraphQLError {
  return new GraphQLError(message, { extensions: { code, ...extensions } });
}

export function hasCode(error: unknown, code: ErrorCode): boolean {
  return error instanceof GraphQLError && error.extensions.code === code;
}

/** The answer to a lookup that found nothing: null if that is certain. */
export function missing(synced: boolean, what: string): null {
  if (synced) return null;
  throw codedError('NOT_SYNCED', `The cache of ${what} is not synced, so it cannot tell whether this one exists.`);
}
