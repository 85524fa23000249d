import { readFileSync } from 'node:fs';
import https from 'node:https';
import { listen } from './loopback.js';

/** Stands between kygraph and the real API server, records what passes, and misbehaves on request. */
export async function startProxy(cluster) {
  const agent = new https.Agent({ keepAlive: true, ca: readFileSync(cluster.plane.caFile) });
  const faults = new Set();
  const open = new Set();
  const requests = [];
  const connections = [];
  let down = false;

  function forward(call, { request, response }) {
    const upstream = https.request(cluster.plane.server + request.url, {
      method: request.method,
      headers: { ...request.headers, host: '127.0.0.1' },
      agent,
    });
    const exchange = {
      ...call,
      response,
      /** Nothing more from the API server reaches kygraph, and the socket stays open. */
      mute: () => (exchange.muted = true),
    };
    request.pipe(upstream);
    upstream.on('error', () => exchange.muted || response.destroy());
    upstream.on('response', (answer) => {
      exchange.status = call.status = answer.statusCode;
      if (exchange.muted) return void answer.resume();
      response.writeHead(answer.statusCode, answer.headers).flushHeaders();
      answer.on('data', (chunk) => exchange.muted || response.write(chunk));
      answer.on('end', () => exchange.muted || response.end());
      answer.on('error', () => exchange.muted || response.destroy());
    });
    open.add(exchange);
    response.on('close', () => {
      open.delete(exchange);
      if (!response.writableEnded || exchange.muted) upstream.destroy();
    });
    return exchange;
  }

  const listener = await listen((request, response) => {
    const { pathname: path, searchParams: query } = new URL(request.url, 'http://proxy');
    const call = {
      method: request.method,
      path,
      query,
      watch: query.has('watch'),
      headers: request.headers,
      at: Date.now(),
    };
    requests.push(call);
    const fault = [...faults].find(({ matches }) => matches(call));
    if (!fault) return void forward(call, { request, response });
    if (++fault.hits >= fault.times) faults.delete(fault);
    fault.answer(response, () => forward(call, { request, response }));
  });
  listener.server.keepAliveTimeout = 120_000;
  listener.server.on('connection', (socket) => {
    connections.push(Date.now());
    if (down) socket.resetAndDestroy();
  });

  return {
    url: listener.url,
    kubeconfig: cluster.kubeconfigFor({ server: listener.url }),
    requests,
    connections,
    /** The open watches whose path ends with `suffix`. */
    watches: (suffix = '') => [...open].filter(({ watch, path, muted }) => watch && !muted && path.endsWith(suffix)),
    /** Whether a call has yet to be answered: a watch by its first line, and any other whole. */
    isWaiting: () => [...open].some(({ watch, status }) => !watch || status === undefined),
    /** Answers matching requests with `answer(response, forward)`, `times` times or until lifted. */
    inject(matches, answer, times = Infinity) {
      const fault = { matches, answer, times, hits: 0, lift: () => faults.delete(fault) };
      faults.add(fault);
      return fault;
    },
    /** Drops every connection, and resets new ones until `restore`. */
    cut() {
      down = true;
      listener.server.closeAllConnections();
    },
    restore() {
      down = false;
      faults.clear();
    },
    close() {
      listener.close();
      agent.destroy();
    },
  };
}

export const status = (code, reason = '') => ({
  kind: 'Status',
  apiVersion: 'v1',
  status: 'Failure',
  code,
  reason,
  message: 'REMOTE-TEXT',
});
export const errorEvent = (code, reason?) => `${JSON.stringify({ type: 'ERROR', object: status(code, reason) })}\n`;
