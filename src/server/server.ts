import { once } from 'node:events';
import http, { type IncomingMessage, type ServerResponse } from 'node:http';
import https from 'node:https';
import { type AddressInfo, isIPv6, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { errorCode, SetupError } from '../runtime/errors.js';
import type { Serving } from './call.js';
import type { Fleet } from './fleet/fleet.js';
import { refuse, refuseUpgrade } from './limits/refusal.js';
import type { Routes } from './routes.js';
import { maskError } from './transport/error-masking.js';
import { followKeyPair, readKeyPair, type TlsFiles } from './transport/tls.js';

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

/** Opens and drains the port. */
export class Server {
  readonly #http: http.Server | https.Server;

  constructor(
    routes: Routes,
    private readonly fleet: Fleet,
    private readonly serving: Serving,
    private readonly tls: TlsFiles | undefined,
  ) {
    const { log, idle } = serving;
    this.#http = tls ? https.createServer(readKeyPair(tls)) : http.createServer();
    // Longer than the usual load balancer's, so that it is never the one to find a connection closed.
    this.#http.keepAliveTimeout = 65_000;
    this.#http.on('request', (request: IncomingMessage, response: ServerResponse) => {
      routes.serve(request, response).catch((error: unknown) => refuse(response, maskError(error, log)));
    });
    this.#http.on('connection', (socket: Socket) => idle.accept(socket));
    this.#http.on('upgrade', (request: IncomingMessage, stream: Duplex, head: Buffer) => {
      stream.on('error', () => stream.destroy());
      routes.upgrade(request, stream, head).catch((error: unknown) => refuseUpgrade(stream, maskError(error, log)));
    });
  }

  /** Resolves to the base URL. */
  async listen(host: string, port: number): Promise<string> {
    const { tls, serving } = this;
    try {
      // With no host, Node listens on `::` for both families, and on 0.0.0.0 where the kernel has no IPv6.
      await once(this.#http.listen({ host: host === '::' ? undefined : host, port, backlog: 4096 }), 'listening');
    } catch (error) {
      throw explainListenFailure(error, host, port);
    }
    if (tls && this.#http instanceof https.Server) followKeyPair(this.#http, tls, serving.log, serving.closing.signal);
    return `${tls ? 'https' : 'http'}://${isIPv6(host) ? `[${host}]` : host}:${(this.#http.address() as AddressInfo).port}`;
  }

  /** Takes no new work, ends subscriptions with a reason, and lets queries and mutations under way finish. */
  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.#http.close(resolve));
    this.serving.closing.abort();
    const sweep = setInterval(() => {
      this.#http.closeIdleConnections();
    }, 50);
    const deadline = setTimeout(() => {
      for (const member of this.fleet.members) member.terminate();
      this.#http.closeAllConnections();
    }, DRAIN_MS);
    await closed;
    clearInterval(sweep);
    clearTimeout(deadline);
  }
}
