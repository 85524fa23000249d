import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Context } from '../../resolvers/common/context.js';
import { codedError } from '../../resolvers/common/errors.js';
import { childController, onAbort } from '../../runtime/abort.js';
import type { RequestGate } from '../limits/request-gate.js';
import type { Yoga } from './yoga.js';

/** Serves `/graphql` over HTTP and SSE. It throws a coded error for a request that is turned away. */
export async function serveGraphql(
  request: IncomingMessage,
  response: ServerResponse,
  { yoga, requestGate, closing }: { yoga: Yoga; requestGate: RequestGate; closing: AbortSignal },
): Promise<void> {
  let signal: AbortSignal | undefined;
  const closed: Context['closed'] = (purpose) => {
    if (purpose === 'subscription') requestGate.holdSocket(response);
    return (signal ??= whenClosed(response, closing));
  };
  const context = await requestGate.admit(request.headers.authorization, request.socket.remoteAddress ?? '', closed);
  await limitBody(request, requestGate.limits.maxBodyBytes);
  await yoga(request, response, context);
}

function whenClosed(response: ServerResponse, closing: AbortSignal): AbortSignal {
  const open = childController();
  const link = childController(closing);
  onAbort(link.signal, () => {
    open.abort(closing.aborted ? codedError('UNAVAILABLE', 'kygraph is shutting down. Subscribe again.') : undefined);
  });
  if (response.destroyed) link.abort();
  response.once('close', () => {
    link.abort();
  });
  return open.signal;
}

/** Node holds a body to its declared length. One without a length is read here, and handed on as `body`. */
async function limitBody(request: IncomingMessage, maxBytes: number): Promise<void> {
  const tooLarge = (): Error => codedError('TOO_LARGE', `The request body is over ${maxBytes} bytes.`);
  if (Number(request.headers['content-length']) > maxBytes) throw tooLarge();
  if (request.headers['transfer-encoding'] === undefined) return;
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > maxBytes) break;
      chunks.push(chunk);
    }
  } catch {
    throw codedError('BAD_USER_INPUT', 'The request body was cut short.');
  }
  if (size > maxBytes) {
    request.resume();
    throw tooLarge();
  }
  if (size === 0) throw codedError('BAD_USER_INPUT', 'The request body is empty.');
  Object.assign(request, { body: Buffer.concat(chunks).toString() });
}
