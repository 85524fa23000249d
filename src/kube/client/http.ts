import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { readJson } from '../../formats/json-text.js';
import type { Clock } from '../../runtime/clock.js';
import { errorCode } from '../../runtime/errors.js';
import { ConnectionError, connectionError, MalformedResponseError, ResponseTooLargeError } from '../errors.js';
import { ForwardingAgent } from './agent.js';
import { noteSpent } from './spent-chunks.js';

export interface Exchange {
  /** Only its scheme, host and port are used. */
  readonly origin: URL;
  readonly path: string;
  readonly method: string;
  readonly headers: http.OutgoingHttpHeaders;
  readonly body?: string | undefined;
  readonly agent: http.Agent;
  readonly signal?: AbortSignal | undefined;
  /** How long to wait for the response to begin. */
  readonly answerTimeoutMs: number;
  /** How long the body may be silent. */
  readonly idleTimeoutMs: number;
  /** Called once the connection is ready, in the same tick as the request is sent. If it throws, nothing is. */
  readonly guard?: (() => void) | undefined;
}

export interface HttpResponse {
  readonly status: number;
  readonly headers: http.IncomingHttpHeaders;
  /** Must be iterated. It throws `ConnectionError` if the body is cut short; leaving early closes the socket. */
  readonly body: AsyncIterable<Buffer>;
}

const silence = (ms: number): ConnectionError => new ConnectionError(`nothing arrived for ${ms / 1000} s`, true);

/** Chunks that may wait for a busy reader before the socket is left unread. */
const MAX_WAITING = 16;

/** A stream's own iterator would join the chunks that wait, which copies every byte of a large list once more. */
async function* readBody(message: IncomingMessage, clock: Clock, idleMs: number): AsyncIterable<Buffer> {
  const waiting: Buffer[] = [];
  let wake = (): void => undefined;
  message.on('close', () => wake());
  message.on('data', (chunk: Buffer) => {
    noteSpent(chunk.length);
    if (waiting.push(chunk) >= MAX_WAITING) message.pause();
    wake();
  });
  try {
    for (;;) {
      const chunk = waiting.shift();
      if (message.errored) throw connectionError(message.errored);
      if (chunk) yield chunk;
      else if (message.readableEnded) return;
      else if (message.destroyed) throw connectionError(undefined);
      else {
        const cancel = clock.after(idleMs, () => message.destroy(silence(idleMs)));
        message.resume();
        await new Promise<void>((resolve) => (wake = resolve));
        cancel();
      }
    }
  } finally {
    message.destroy();
  }
}

/** One HTTP request with deadlines kept on this side. It follows no redirect. */
export function exchange(options: Exchange, clock: Clock): Promise<HttpResponse> {
  const { origin, path, method, headers, body, agent, signal, answerTimeoutMs, idleTimeoutMs } = options;
  return new Promise((resolve, reject) => {
    if (signal?.aborted) throw new ConnectionError('the request was cancelled', false);
    // With a body of text, Node would write the headers in that text's encoding.
    const bytes = body === undefined ? undefined : Buffer.from(body);
    const isForwarded = agent instanceof ForwardingAgent;
    const request = (origin.protocol === 'https:' ? https : http).request(origin, {
      path: isForwarded ? origin.origin + path : path,
      method,
      agent,
      headers: Object.assign({}, headers, isForwarded && agent.headers, bytes && { 'content-length': bytes.length }),
    });
    let hasGivenUp = false;
    // A request that still waits for a proxy to give it a socket would report nothing until it has one.
    const giveUp = (error: ConnectionError): void => {
      hasGivenUp = true;
      cancel();
      request.destroy(error);
      reject(error);
    };
    const cancel = clock.after(answerTimeoutMs, () => giveUp(silence(answerTimeoutMs)));
    let answer: IncomingMessage | undefined;
    // Destroying the request, as Node's own `signal` option does, hits even a socket that is on its way back to the pool.
    // Nothing listens for errors there, so the process would end. The answer knows whether the socket is still its own.
    const abort = (): void => {
      const error = new ConnectionError('the request was cancelled', true);
      if (answer) answer.destroy(error);
      else giveUp(error);
    };
    signal?.addEventListener('abort', abort);
    request.once('close', () => signal?.removeEventListener('abort', abort));
    request.on('error', (error) => {
      cancel();
      // Once this promise has settled, nobody would hear of a second attempt's failure.
      if (answer || hasGivenUp) return;
      // The server may close an idle socket just as it is reused. That says nothing about the server's health.
      if (request.reusedSocket && method === 'GET' && errorCode(error) === 'ECONNRESET') {
        resolve(exchange(options, clock));
      } else reject(connectionError(error));
    });
    request.once('response', (message) => {
      cancel();
      answer = message;
      resolve({
        status: message.statusCode ?? 0,
        headers: message.headers,
        body: readBody(message, clock, idleTimeoutMs),
      });
    });
    const send = (): void => {
      try {
        options.guard?.();
        request.end(bytes);
      } catch (error) {
        reject(error instanceof Error ? error : new Error(String(error)));
        request.destroy();
      }
    };
    if (!options.guard) send();
    else {
      request.once('socket', (socket) => {
        if (socket.connecting) socket.once(origin.protocol === 'https:' ? 'secureConnect' : 'connect', send);
        else send();
      });
    }
  });
}

export async function readAll(body: AsyncIterable<Buffer>, limitBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > limitBytes) throw new ResponseTooLargeError(limitBytes);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks, size);
}

/** The parser's own message quotes its input, so it is replaced. */
export function parseJson(bytes: Buffer, parse: (text: string) => unknown = readJson): unknown {
  try {
    return parse(bytes.toString());
  } catch {
    throw new MalformedResponseError('the answer is not JSON');
  }
}
