import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Context } from '../../resolvers/common/context.js';
import { codedError } from '../../resolvers/common/errors.js';
import { childController, onAbort } from '../../runtime/abort.js';
import type { Call } from '../call.js';
import type { RequestGate } from '../limits/request-gate.js';
import { msForBytes } from '../limits/time-shares.js';
import { keepBody } from './kept-body.js';
import type { Yoga } from './yoga.js';

/** For its headers, its objects and a small answer. */
const REQUEST_BYTES = 16 * 1024;

const tooLarge = (maxBytes: number): Error => codedError('TOO_LARGE', `The request body is over ${maxBytes} bytes.`);

/** Serves `/graphql` over HTTP and SSE. It throws a coded error for a request that is turned away. */
export async function serveGraphql(
  request: IncomingMessage,
  response: ServerResponse,
  call: Call,
  { yoga, requestGate, closing }: { yoga: Yoga; requestGate: RequestGate; closing: AbortSignal },
): Promise<void> {
  // A pipelined request waits for its turn. Were its connection to close first, its response would never say so.
  if (!response.socket) await once(response, 'socket');
  let signal: AbortSignal | undefined;
  const closed: Context['closed'] = (purpose) => {
    if (purpose === 'subscription') requestGate.holdSocket(owner, response);
    return (signal ??= whenClosed(response, closing));
  };
  const { headers, socket } = request;
  const { memory, idle, time, limits } = requestGate;
  const context = await requestGate.admit(call, closed);
  const { owner } = context.viewer;
  const bodyBytes =
    headers['transfer-encoding'] === undefined ? Number(headers['content-length'] ?? 0) : limits.maxBodyBytes;
  if (bodyBytes > limits.maxBodyBytes) throw tooLarge(limits.maxBodyBytes);
  if (response.destroyed) return;

  const holds = { request: memory.hold(owner, REQUEST_BYTES + bodyBytes), answer: (): void => undefined };
  idle.remove(socket);
  response.once('close', () => {
    holds.request();
    holds.answer();
    idle.add(socket);
  });
  const holdAnswer = (bytes: number): void => {
    holds.answer();
    if (bytes > REQUEST_BYTES && !response.destroyed) holds.answer = memory.hold(owner, bytes);
  };
  const readBytes = await readUnsizedBody(request, limits.maxBodyBytes);
  if (readBytes !== undefined && !socket.destroyed) {
    holds.request();
    holds.request = memory.hold(owner, REQUEST_BYTES + readBytes);
  }
  time?.charge(owner, msForBytes(readBytes ?? bodyBytes));
  await yoga(request, response, { ...context, holdAnswer });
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

/** Node holds a body to its declared length. One without a length is read here, and handed on. It gives that one's size. */
async function readUnsizedBody(request: IncomingMessage, maxBytes: number): Promise<number | undefined> {
  if (request.headers['transfer-encoding'] === undefined) return undefined;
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
    throw tooLarge(maxBytes);
  }
  if (size === 0) throw codedError('BAD_USER_INPUT', 'The request body is empty.');
  keepBody(request, Buffer.concat(chunks));
  return size;
}
