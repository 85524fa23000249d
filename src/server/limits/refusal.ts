import { type ServerResponse, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import type { GraphQLError } from 'graphql';
import type { ErrorCode } from '../../resolvers/common/errors.js';

const STATUSES: Partial<Record<ErrorCode, number>> = {
  BAD_USER_INPUT: 400,
  UNAUTHENTICATED: 401,
  FORBIDDEN: 403,
  TOO_LARGE: 413,
  RATE_LIMITED: 429,
  UNAVAILABLE: 503,
};

function answerTo({ message, extensions: { code } }: GraphQLError): {
  status: number;
  headers: Record<string, string>;
  body: string;
} {
  const status = STATUSES[code as ErrorCode] ?? 500;
  const body = JSON.stringify({ errors: [{ message, extensions: { code } }] });
  const headers = {
    'content-type': 'application/json; charset=utf-8',
    'content-length': String(Buffer.byteLength(body)),
    ...(status === 401 ? { 'www-authenticate': 'Bearer' } : {}),
    ...(status === 429 || status === 503 ? { 'retry-after': '1' } : {}),
  };
  return { status, headers, body };
}

/** Answers a request that never reached GraphQL, in the shape of a GraphQL error. */
export function refuse(response: ServerResponse, error: GraphQLError, ownStatus?: number): void {
  const { status, headers, body } = answerTo(error);
  if (response.headersSent) response.destroy();
  else response.writeHead(ownStatus ?? status, headers).end(body);
}

export function refuseUpgrade(socket: Duplex, error: GraphQLError): void {
  const { status, headers, body } = answerTo(error);
  const lines = Object.entries({ ...headers, connection: 'close' }).map(([name, value]) => `${name}: ${value}\r\n`);
  socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ''}\r\n${lines.join('')}\r\n${body}`, () =>
    socket.destroy(),
  );
}
