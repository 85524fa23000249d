import type http from 'node:http';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { writeJson } from '../../formats/json-text.js';
import { agentFor } from '../../kube/client/agent.js';
import { exchange, type HttpResponse, parseJson, readAll } from '../../kube/client/http.js';
import { ConnectionError, errorMessage, MalformedResponseError, ResponseTooLargeError } from '../../kube/errors.js';
import { systemClock } from '../../runtime/clock.js';
import { asRecords, isRecord } from '../../runtime/json.js';
import { ApiFailure, type Request, type Result, type Transport } from './api.js';

export interface RemoteOptions {
  /** Of `/graphql`. */
  readonly url: URL;
  readonly token: string | undefined;
  readonly ca: string[] | undefined;
  readonly timeoutMs: number;
}

const MAX_ANSWER_BYTES = 256 * 2 ** 20;
/** The server sends a comment every 12 s, so a stream that is silent for this long is dead. */
const STREAM_SILENCE_MS = 40_000;

function resultOf(bytes: Buffer): Result {
  const result = parseJson(bytes);
  const isResult =
    isRecord(result) &&
    (Array.isArray(result.errors)
      ? typeof asRecords(result.errors)[0]?.message === 'string'
      : isRecord(result.data) && result.errors === undefined);
  if (!isResult) throw new MalformedResponseError('the answer is not GraphQL');
  return result;
}

/** A running kygraph, over HTTP and server-sent events. It follows no redirect, so the token goes nowhere else. */
export class RemoteTransport implements Transport {
  #agent: http.Agent | undefined;

  constructor(private readonly options: RemoteOptions) {}

  async execute(request: Request, signal?: AbortSignal): Promise<Result> {
    let response: HttpResponse | undefined;
    try {
      response = await this.#post(request, 'application/json', this.options.timeoutMs, signal);
      return resultOf(await readAll(response.body, MAX_ANSWER_BYTES));
    } catch (error) {
      throw this.#explain(error, response);
    }
  }

  async *subscribe(request: Request, signal: AbortSignal): AsyncIterable<Result> {
    let response: HttpResponse | undefined;
    try {
      response = await this.#post(request, 'text/event-stream', STREAM_SILENCE_MS, signal);
      if (!response.headers['content-type']?.startsWith('text/event-stream')) {
        yield resultOf(await readAll(response.body, MAX_ANSWER_BYTES));
        return;
      }
      // kygraph writes each result on one line, and ends with an event that has no data.
      for await (const line of createInterface({ input: Readable.from(response.body) })) {
        const data = line.startsWith('data:') ? line.slice('data:'.length).trim() : '';
        if (data) yield resultOf(Buffer.from(data));
      }
    } catch (error) {
      throw this.#explain(error, response);
    }
  }

  close(): void {
    this.#agent?.destroy();
  }

  #post(request: Request, accept: string, idleTimeoutMs: number, signal?: AbortSignal): Promise<HttpResponse> {
    const { url, token, timeoutMs: answerTimeoutMs } = this.options;
    const headers = { accept, 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) };
    const message = { method: 'POST', path: url.pathname, headers, body: writeJson(request) };
    // A bulk run lives in one replica, and a connection that is kept stays with that one.
    this.#agent ??= agentFor(url, { keepAlive: true, ca: this.options.ca });
    return exchange(
      { ...message, origin: url, agent: this.#agent, signal, answerTimeoutMs, idleTimeoutMs },
      systemClock,
    );
  }

  #explain(error: unknown, response: HttpResponse | undefined): unknown {
    const { href } = this.options.url;
    if (error instanceof ConnectionError)
      return new ApiFailure(`cannot reach ${href}: ${error.message}`, 'UNREACHABLE');
    if (!(error instanceof MalformedResponseError || error instanceof ResponseTooLargeError)) return error;
    const status = response?.status ?? 0;
    if (status >= 500) return new ApiFailure(`cannot reach ${href}: a gateway answered ${status}`, 'UNREACHABLE');
    return new ApiFailure(
      `${href} does not answer as kygraph does (HTTP ${status}): ${errorMessage(error)}`,
      undefined,
    );
  }
}
