import { once } from 'node:events';
import http, { type IncomingMessage, type ServerResponse } from 'node:http';
import https from 'node:https';
import { type AddressInfo, isIPv6, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { nonResourceAction } from '../kube/access/subject-review.js';
import type { ServiceContext } from '../resolvers/common/context.js';
import { codedError } from '../resolvers/common/errors.js';
import { childController } from '../runtime/abort.js';
import { errorCode, SetupError } from '../runtime/errors.js';
import type { Logger } from '../runtime/logger.js';
import type { Authenticator } from './auth/authenticator.js';
import type { Limits } from './limits/limits.js';
import { type OriginPolicy, originRefusal } from './limits/origins.js';
import { refuse, refuseUpgrade } from './limits/refusal.js';
import { RequestGate } from './limits/request-gate.js';
import { Metrics } from './metrics.js';
import { serveConsole } from './pages/console-page.js';
import { serveGraphiql } from './pages/graphiql.js';
import { maskError } from './transport/error-masking.js';
import { serveGraphql } from './transport/graphql-http.js';
import { GraphqlSockets } from './transport/graphql-socket.js';
import { SharedSubscriptions } from './transport/shared-subscriptions.js';
import { followKeyPair, readKeyPair, type TlsFiles } from './transport/tls.js';
import { createPipeline, type Yoga } from './transport/yoga.js';

export interface ServerOptions {
  readonly service: ServiceContext;
  readonly authenticate: Authenticator;
  readonly limits: Limits;
  readonly origins: OriginPolicy;
  readonly tls: TlsFiles | undefined;
}

/** How long requests under way, and sockets that are closing, get to finish. */
const DRAIN_MS = 6000;

const LISTEN_FAILURES: Readonly<Record<string, string>> = {
  EADDRINUSE: 'the port is in use; choose another with --port',
  EACCES: 'permission denied; choose another port with --port',
  EADDRNOTAVAIL: 'this machine has no such address',
  ENOTFOUND: 'the host name is not known',
};

export function explainListenFailure(error: unknown, host: string, port: number): SetupError {
  const code = errorCode(error) ?? 'unknown error';
  return new SetupError(`cannot listen on ${host}:${port}: ${LISTEN_FAILURES[code] ?? code}`);
}

/** Routes requests, and opens and drains the port. */
export class Server {
  readonly #http: http.Server | https.Server;
  readonly #closing = childController();
  readonly #log: Logger;
  readonly #requestGate: RequestGate;
  readonly #metrics: Metrics;
  readonly #yoga: Yoga;
  readonly #sockets: GraphqlSockets;
  #ready = false;

  constructor(private readonly options: ServerOptions) {
    const { service, authenticate, limits, tls } = options;
    this.#log = service.controllers.cluster.log;
    this.#requestGate = new RequestGate(service, authenticate, limits);
    this.#metrics = new Metrics(service, () => this.#requestGate.sockets.total, this.#closing.signal);
    const subscriptions = new SharedSubscriptions(this.#requestGate, service.controllers.cluster.clock);
    this.#yoga = createPipeline(this.#requestGate, this.#log, [this.#metrics.plugin(), subscriptions.plugin()]);
    this.#sockets = new GraphqlSockets(this.#yoga, subscriptions, this.#requestGate, this.#log);
    this.#http = tls ? https.createServer(readKeyPair(tls)) : http.createServer();
    // Longer than the usual load balancer's, so that it is never the one to find a connection closed.
    this.#http.keepAliveTimeout = 65_000;
    this.#http.on('request', (request: IncomingMessage, response: ServerResponse) => {
      this.#route(request, response).catch((error: unknown) => {
        refuse(response, maskError(error, this.#log));
      });
    });
    this.#http.on('connection', (socket: Socket) => this.#requestGate.idle.accept(socket));
    this.#http.on('upgrade', this.#upgrade);
    void service.controllers.ready.then(() => (this.#ready = true));
  }

  /** Resolves to the base URL. */
  async listen(host: string, port: number): Promise<string> {
    const { tls } = this.options;
    try {
      // With no host, Node listens on `::` for both families, and on 0.0.0.0 where the kernel has no IPv6.
      await once(this.#http.listen({ host: host === '::' ? undefined : host, port, backlog: 4096 }), 'listening');
    } catch (error) {
      throw explainListenFailure(error, host, port);
    }
    if (tls && this.#http instanceof https.Server) followKeyPair(this.#http, tls, this.#log, this.#closing.signal);
    return `${tls ? 'https' : 'http'}://${isIPv6(host) ? `[${host}]` : host}:${(this.#http.address() as AddressInfo).port}`;
  }

  /** Takes no new work, ends subscriptions with a reason, and lets queries and mutations under way finish. */
  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.#http.close(resolve));
    this.#sockets.close();
    this.#closing.abort();
    const sweep = setInterval(() => {
      this.#http.closeIdleConnections();
    }, 50);
    const deadline = setTimeout(() => {
      this.#sockets.terminate();
      this.#http.closeAllConnections();
    }, DRAIN_MS);
    await closed;
    clearInterval(sweep);
    clearTimeout(deadline);
  }

  #check(request: IncomingMessage): void {
    const refusal = originRefusal(request.headers, this.options.origins);
    if (refusal) throw codedError('FORBIDDEN', refusal);
    if (this.#closing.signal.aborted) throw codedError('UNAVAILABLE', 'kygraph is shutting down.');
  }

  async #route(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    this.#check(request);
    const { origin, accept } = request.headers;
    if (origin !== undefined) response.setHeader('access-control-allow-origin', origin).setHeader('vary', 'origin');
    const text = (status: number, body: string, type = 'text/plain; charset=utf-8'): ServerResponse =>
      response.writeHead(status, { 'content-type': type }).end(body);

    switch (pathOf(request)) {
      case '/graphql':
        if (request.method === 'OPTIONS') return response.writeHead(204, PREFLIGHT).end();
        if (request.method === 'GET' && accept?.includes('text/html')) return serveGraphiql(response);
        return serveGraphql(request, response, {
          yoga: this.#yoga,
          requestGate: this.#requestGate,
          closing: this.#closing.signal,
        });
      case '/healthz':
        return text(200, 'ok\n');
      case '/readyz':
        return this.#ready ? text(200, 'ok\n') : text(503, 'loading\n');
      case '/metrics': {
        const registry = (await this.#mayScrapeInFull(request)) ? this.#metrics.full : this.#metrics.forAnyone;
        // Anyone may ask, so the time comes out of a share for the address.
        const [{ time }, scraper] = [this.#requestGate, `scraper ${request.socket.remoteAddress ?? ''}`];
        await time?.turn(scraper);
        const charge = time?.timer(scraper);
        return text(200, await registry.metrics().finally(charge), registry.contentType);
      }
      case '':
        return serveConsole(response);
      default:
        return text(404, 'Not found. The API is at /graphql.\n');
    }
  }

  /** A review that fails withholds only the names: an outage is when the metrics are wanted most. */
  async #mayScrapeInFull({ headers, socket }: IncomingMessage): Promise<boolean> {
    try {
      const caller = await this.options.authenticate(headers.authorization, socket.remoteAddress ?? '');
      return await caller.decide(nonResourceAction('/metrics'));
    } catch {
      return false;
    }
  }

  readonly #upgrade = (request: IncomingMessage, stream: Duplex, head: Buffer): void => {
    stream.on('error', () => stream.destroy());
    try {
      this.#check(request);
      if (pathOf(request) !== '/graphql') throw codedError('BAD_USER_INPUT', 'The API is at /graphql.');
      this.#sockets.upgrade(request, stream, head);
    } catch (error) {
      refuseUpgrade(stream, maskError(error, this.#log));
    }
  };
}

const PREFLIGHT = {
  'access-control-allow-methods': 'GET, POST',
  'access-control-allow-headers': 'accept, authorization, content-type',
  'access-control-max-age': '600',
};

function pathOf({ url = '' }: IncomingMessage): string {
  return (url.split('?', 1)[0] ?? '').replace(/\/$/, '');
}
