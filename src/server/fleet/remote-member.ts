import { once } from 'node:events';
import http, { type IncomingMessage, type ServerResponse } from 'node:http';
import https from 'node:https';
import type { Socket } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import { agentFor, ForwardingAgent } from '../../kube/client/agent.js';
import { exchange, parseJson, readAll } from '../../kube/client/http.js';
import { connectionError, errorMessage } from '../../kube/errors.js';
import type { Problem } from '../../kube/problem.js';
import { codedError, ERROR_CODES } from '../../resolvers/common/errors.js';
import type { Findings } from '../../resolvers/findings/answer.js';
import { childController, onAbort } from '../../runtime/abort.js';
import { systemClock } from '../../runtime/clock.js';
import { asRecord, asRecords, asText, at, isRecord, type JsonRecord } from '../../runtime/json.js';
import type { Call, Serving } from '../call.js';
import { Quota } from '../limits/quota.js';
import { bodyRead } from '../transport/kept-body.js';
import { HUBS, SHARED_HUB } from './hub-headers.js';
import type { Member } from './member.js';
import { Pulse } from './pulse.js';
import { askWhyUnreachable } from './reachable.js';
import { FINDINGS_QUERY, findingsIn } from './remote-findings.js';

export interface RemoteMemberOptions {
  readonly name: string;
  /** Of its `/graphql`. */
  readonly url: URL;
  readonly ca: string[] | undefined;
  /** For callers who bring no token. Only a hub without `--auth` has one. */
  readonly readToken: (() => string) | undefined;
  readonly takesSignIn: boolean;
}

/** A little more than the member gives its API server. */
const PATIENCE_MS = 4000;
/** A member writes to an open stream or socket every 30 s at least. */
const SILENCE_MS = 75_000;
/** An answer, such as `impact`'s, may take minutes to begin. */
const ANSWER_MS = 600_000;
const MAX_HUBS = 4;
const MAX_ANSWER_BYTES = 8 * 2 ** 20;

const FOR_REQUESTS = ['accept', 'content-type', 'content-length'];
const FOR_UPGRADES = ['connection', 'upgrade', 'sec-websocket-key', 'sec-websocket-version', 'sec-websocket-protocol'];
const FOR_ANSWERS = ['content-type', 'retry-after', 'www-authenticate', 'allow'];
const FOR_SWITCHES = ['connection', 'upgrade', 'sec-websocket-accept', 'sec-websocket-protocol'];
/** Anything else could be a page, which would run with the hub's origin. */
const API_TYPES = /^(application\/(graphql-response\+)?json|text\/event-stream|multipart\/mixed)\s*(;[^,]*)?$/;

const picked = ({ headers }: IncomingMessage, names: readonly string[]): http.OutgoingHttpHeaders =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => names.includes(name)));

const unavailable = (why: string): Error => codedError('UNAVAILABLE', `The cluster's kygraph cannot be used: ${why}.`);

/** Another kygraph, which authorises each caller itself. It is sent no cookie, and no redirect of its is followed. */
export class RemoteMember implements Member {
  readonly name: string;
  readonly takesSignIn: boolean;
  readonly #agent: http.Agent;
  readonly #pulse: Pulse;
  readonly #open: Quota;

  constructor(
    private readonly options: RemoteMemberOptions,
    private readonly serving: Serving,
  ) {
    const { name, url, ca, takesSignIn } = options;
    this.name = name;
    this.takesSignIn = takesSignIn;
    this.#agent = agentFor(url, { ca, keepAlive: true, timeout: 30_000 });
    this.#pulse = new Pulse('Its kygraph', PATIENCE_MS, () =>
      askWhyUnreachable(url, this.#agent, serving.closing.signal),
    );
    this.#open = new Quota(serving.limits.maxSockets, {
      all: `The hub already has ${serving.limits.maxSockets} connections to this cluster.`,
      own: 'Your address has its share of connections to this cluster. Close some.',
    });
  }

  async serve(request: IncomingMessage, response: ServerResponse, call: Call): Promise<void> {
    // A pipelined request waits for its turn. Were its connection to close first, its response would never say so.
    if (!response.socket) await once(response, 'socket');
    const answer = await this.#forward(request, response, call, FOR_REQUESTS);
    const type = answer.headers['content-type'] ?? '';
    if (!API_TYPES.test(type)) {
      answer.destroy();
      throw unavailable(`its address answered HTTP ${answer.statusCode ?? 0}, and not as kygraph does`);
    }
    const { idle, closing } = this.serving;
    idle.remove(request.socket);
    response.once('close', () => idle.add(request.socket));
    if (type.startsWith('text/event-stream')) this.#dropOn(closing.signal, response);
    answer.setTimeout(SILENCE_MS, () => answer.destroy());
    const headers = { ...picked(answer, FOR_ANSWERS), 'x-content-type-options': 'nosniff', 'x-accel-buffering': 'no' };
    response.writeHead(answer.statusCode ?? 502, { ...headers, 'cache-control': 'no-store' }).flushHeaders();
    pipeline(answer, response, () => undefined);
  }

  async upgrade(request: IncomingMessage, stream: Duplex, head: Buffer, call: Call): Promise<void> {
    const answer = await this.#forward(request, stream, call, FOR_UPGRADES);
    if (answer.statusCode !== 101) {
      answer.destroy();
      throw unavailable(`it answered an upgrade with HTTP ${answer.statusCode ?? 0}`);
    }
    const { socket } = answer;
    const lines = Object.entries(picked(answer, FOR_SWITCHES)).map(([name, value]) => `${name}: ${String(value)}\r\n`);
    stream.write(`HTTP/1.1 101 Switching Protocols\r\n${lines.join('')}\r\n`);
    socket.write(head);
    socket.setTimeout(SILENCE_MS, () => socket.destroy());
    // The member closes a socket whose caller it does not know within seconds.
    this.serving.idle.remove(request.socket);
    this.#dropOn(this.serving.closing.signal, stream);
    pipeline(stream, socket, stream, () => socket.destroy());
  }

  async vouch(call: Call): Promise<void> {
    await this.#ask('{ __typename }', call);
  }

  unreachable(): Promise<Problem | undefined> {
    return this.#pulse.check();
  }

  async findings(call: Call): Promise<Findings> {
    return findingsIn(await this.#ask(FINDINGS_QUERY, call));
  }

  terminate(): void {
    this.#agent.destroy();
  }

  #dropOn(signal: AbortSignal, connection: Duplex | ServerResponse): void {
    const link = childController(signal);
    onAbort(link.signal, () => signal.aborted && connection.destroy());
    connection.once('close', () => link.abort());
  }

  #credentials({ authorization }: Call): http.OutgoingHttpHeaders {
    try {
      const own = authorization === undefined ? this.options.readToken?.() : undefined;
      const sent = own === undefined ? authorization : `Bearer ${own}`;
      return { ...(sent && { authorization: sent }), ...(this.serving.needsAuth && { [SHARED_HUB]: '1' }) };
    } catch (error) {
      throw unavailable(errorMessage(error));
    }
  }

  /** Resolves when the member's answer begins. The request ends with `caller`. */
  async #forward(
    request: IncomingMessage,
    caller: Duplex | ServerResponse,
    call: Call,
    names: readonly string[],
  ): Promise<IncomingMessage> {
    const hubs = Number(request.headers[HUBS] ?? 0) + 1;
    if (!(hubs <= MAX_HUBS)) throw unavailable('hubs list each other in a circle');
    // A member whose API server is away still has what it last knew, so only its own silence keeps a request back.
    const pulse = this.#pulse;
    if (pulse.isSilent) throw codedError('UNAVAILABLE', pulse.silence.message);
    if (caller.destroyed) throw unavailable('the caller has gone');
    const { url } = this.options;
    const agent = this.#agent;
    const query = /\?.*/s.exec(request.url ?? '')?.[0] ?? '';
    const isForwarded = agent instanceof ForwardingAgent;
    const headers = {
      ...picked(request, [...names, SHARED_HUB]),
      ...this.#credentials(call),
      ...(isForwarded && agent.headers),
      [HUBS]: String(hubs),
    };
    caller.once('close', this.#open.hold(this.serving.needsAuth ? call.address : '', 1));
    const onward = (url.protocol === 'https:' ? https : http).request(url, {
      path: (isForwarded ? url.origin : '') + url.pathname + query,
      method: request.method,
      headers,
      agent,
    });
    return new Promise((resolve, reject) => {
      const abandon = (): void => void onward.destroy();
      const giveUpIfSilent = async (): Promise<void> => {
        if ((await pulse.check()) !== pulse.silence) return;
        reject(unavailable('it has gone silent. A change may still be made'));
        if (!isAnswered) abandon();
      };
      const watch = setInterval(() => void giveUpIfSilent(), PATIENCE_MS);
      let isAnswered = false;
      onward.once('close', () => clearInterval(watch));
      const answered = (answer: IncomingMessage): void => {
        caller.off('close', abandon);
        clearInterval(watch);
        isAnswered = true;
        resolve(answer);
      };
      caller.once('close', abandon);
      onward.setTimeout(ANSWER_MS, abandon);
      onward.on('error', (error) => reject(unavailable(connectionError(error).message))).once('response', answered);
      onward.once('upgrade', (answer: IncomingMessage, socket: Socket, rest: Buffer) => {
        socket.on('error', () => socket.destroy()).unshift(rest);
        answered(answer);
      });
      const body = bodyRead(request);
      if (body !== undefined || request.method !== 'POST') onward.end(body);
      else request.pipe(onward);
    });
  }

  async #ask(query: string, call: Call): Promise<unknown> {
    const { url } = this.options;
    const headers = { ...this.#credentials(call), accept: 'application/json', 'content-type': 'application/json' };
    const request = { origin: url, path: url.pathname, method: 'POST', headers, body: JSON.stringify({ query }) };
    const limits = { signal: this.serving.closing.signal, answerTimeoutMs: 15_000, idleTimeoutMs: 15_000 };
    let answer: JsonRecord;
    try {
      const { body } = await exchange({ ...request, ...limits, agent: this.#agent }, systemClock);
      answer = asRecord(parseJson(await readAll(body, MAX_ANSWER_BYTES)));
    } catch (error) {
      throw unavailable(errorMessage(error));
    }
    const [error] = asRecords(answer.errors);
    if (!error && isRecord(answer.data)) return answer.data;
    const code = ERROR_CODES.find((known) => known === at(error, 'extensions', 'code')) ?? 'UNAVAILABLE';
    throw codedError(code, asText(error?.message) ?? "The cluster's kygraph gave no answer.");
  }
}
