import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { unescape } from 'node:querystring';
import type { Duplex } from 'node:stream';
import tls from 'node:tls';
import { SocksClient } from 'socks';
import { defaultAuthorities } from '../config/certificates.js';
import { ConnectionError, connectionError } from '../errors.js';
import { hostOf, portOf, proxyFromEnvironment } from './proxy.js';

export type AgentOptions = Pick<
  https.AgentOptions,
  'ca' | 'cert' | 'key' | 'servername' | 'rejectUnauthorized' | 'keepAlive' | 'maxFreeSockets' | 'timeout'
>;

const CONNECT_TIMEOUT_MS = 30_000;

/**
 * Every outgoing connection is made by one of these. It serves one origin, through `proxy`. The agents that client-node
 * uses for proxies will not do: they mistake an IPv6 address, or check a certificate against the wrong host.
 */
export function agentFor(target: URL, options: AgentOptions = {}, proxy = proxyFromEnvironment(target)): http.Agent {
  if (target.protocol === 'http:') {
    if (!proxy) return new http.Agent(options);
    if (!isSocks(proxy)) return new ForwardingAgent(proxy, options);
    return connectingBy(new http.Agent(options), () => openTunnel(proxy, target));
  }
  // Go trusts whatever certificate it is given, even one that is not a root.
  const secure = { ...options, ca: options.ca ?? defaultAuthorities(), allowPartialTrustChain: true };
  const agent = new OneIdentityAgent(secure);
  if (!proxy) return agent;
  return connectingBy(agent, async () => {
    const tunnel = await openTunnel(proxy, target);
    const socket = tls.connect({ ...tlsNameOf(target), ...secure, socket: tunnel });
    return ready(socket, 'secureConnect');
  });
}

/** Node would name a pool by the whole text of its certificates, several times a request. Here they never differ. */
class OneIdentityAgent extends https.Agent {
  #secureContext: tls.SecureContext | undefined;

  /** Node would also parse the certificates again for each socket. */
  override createConnection(
    ...[options, callback]: Parameters<https.Agent['createConnection']>
  ): ReturnType<https.Agent['createConnection']> {
    const secureContext = (this.#secureContext ??= tls.createSecureContext(this.options));
    return super.createConnection(Object.assign({ secureContext }, options), callback);
  }

  override getName({ host, port }: https.RequestOptions = {}): string {
    return `${host ?? ''}:${port ?? ''}`;
  }
}

/** Plain HTTP is not tunnelled, which many proxies refuse. A request names its whole URL, and carries `headers`. */
export class ForwardingAgent extends http.Agent {
  readonly headers: http.OutgoingHttpHeaders;

  constructor(proxy: URL, options: AgentOptions) {
    super(options);
    this.headers = proxyHeaders(proxy);
    connectingBy(this, () => blaming(proxy, connectTo(proxy)));
  }
}

/** The agent gets a socket only once it is ready, so a write's guard still runs just before the write is sent. */
function connectingBy(agent: http.Agent, connect: () => Promise<Duplex>): http.Agent {
  const createConnection = (_: unknown, done: (error: unknown, socket?: Duplex) => void): void => {
    connect().then((socket) => done(null, socket), done);
  };
  return Object.assign(agent, { createConnection });
}

const isSocks = (proxy: URL): boolean => proxy.protocol.startsWith('socks');

function tlsNameOf(url: URL): tls.ConnectionOptions {
  const host = hostOf(url);
  return net.isIP(host) ? { host } : { host, servername: host };
}

function proxyHeaders({ username, password }: URL): http.OutgoingHttpHeaders {
  const basic = Buffer.from(`${unescape(username)}:${unescape(password)}`).toString('base64');
  return username || password ? { 'proxy-authorization': `Basic ${basic}` } : {};
}

async function ready<T extends net.Socket>(socket: T, event: string): Promise<T> {
  const timer = setTimeout(() => socket.destroy(tooSlow()), CONNECT_TIMEOUT_MS).unref();
  await once(socket, event).finally(() => clearTimeout(timer));
  return socket;
}

const tooSlow = (): ConnectionError => new ConnectionError(`nothing arrived for ${CONNECT_TIMEOUT_MS / 1000} s`, false);

function connectTo(proxy: URL): Promise<net.Socket> {
  const port = portOf(proxy);
  return proxy.protocol === 'https:'
    ? ready(tls.connect({ ...tlsNameOf(proxy), port, ca: defaultAuthorities() }).setNoDelay(), 'secureConnect')
    : ready(net.connect({ host: hostOf(proxy), port, noDelay: true }), 'connect');
}

/** A fault on the way must not be taken for the server's. */
function blaming<T>(proxy: URL, attempt: Promise<T>): Promise<T> {
  return attempt.catch((error: unknown) => {
    throw new ConnectionError(`at the proxy ${proxy.host}, ${connectionError(error).message}`, false);
  });
}

function openTunnel(proxy: URL, target: URL): Promise<net.Socket> {
  const ask = isSocks(proxy) ? askBySocks : askByConnect;
  return blaming(
    proxy,
    connectTo(proxy).then((socket) => ask(socket, proxy, target)),
  );
}

async function askByConnect(socket: net.Socket, proxy: URL, target: URL): Promise<net.Socket> {
  const authority = `${target.hostname}:${portOf(target)}`;
  const request = http.request({
    method: 'CONNECT',
    path: authority,
    headers: { host: authority, ...proxyHeaders(proxy) },
    createConnection: () => socket,
  });
  const timer = setTimeout(() => request.destroy(tooSlow()), CONNECT_TIMEOUT_MS).unref();
  const [{ statusCode = 0 }] = (await once(request.end(), 'connect').finally(() => clearTimeout(timer))) as [
    http.IncomingMessage,
  ];
  if (statusCode === 200) return socket;
  socket.destroy();
  throw new ConnectionError(`the tunnel was refused (${statusCode})`, false);
}

async function askBySocks(socket: net.Socket, proxy: URL, target: URL): Promise<net.Socket> {
  const login = { userId: unescape(proxy.username), password: unescape(proxy.password) };
  try {
    await SocksClient.createConnection({
      command: 'connect',
      existing_socket: socket,
      proxy: { type: 5, host: hostOf(proxy), port: portOf(proxy), ...login },
      destination: { host: hostOf(target), port: portOf(target) },
      timeout: CONNECT_TIMEOUT_MS,
    });
    return socket;
  } catch {
    throw new ConnectionError('the tunnel was refused', false);
  }
}
