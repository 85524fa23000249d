// Any number of clusters, each on a port of its own, replayed from what one sandbox answered. Nothing changes in them.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import https from 'node:https';
import { buffer } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { answer } from './meter.js';

const { upstream, certFile, keyFile, count } = JSON.parse(process.argv[2]);
const cert = readFileSync(certFile);
const agent = new https.Agent({ keepAlive: true, ca: cert });
const recordings = new Map();
let latencyMs = 0;

async function record({ method, url, headers }, body) {
  const { accept = '*/*', authorization, 'content-type': type = 'application/json' } = headers;
  const asked = https.request(upstream + url, {
    method,
    agent,
    headers: { accept, authorization, 'content-type': type },
  });
  const [reply] = await once(asked.end(body), 'response');
  const { 'content-type': replyType, etag } = reply.headers;
  return {
    status: reply.statusCode,
    headers: { 'content-type': replyType, ...(etag && { etag }) },
    body: await buffer(reply),
  };
}

async function serve(request, response) {
  const body = await buffer(request);
  const { searchParams: query } = new URL(request.url, upstream);
  // A new connection takes a round trip for TCP and one for TLS.
  await delay(latencyMs * (request.socket.isUsed ? 1 : 3));
  request.socket.isUsed = true;
  if (query.has('watch')) {
    response.writeHead(200, { 'content-type': 'application/json' }).flushHeaders();
    const timer = setTimeout(() => response.end(), 1000 * query.get('timeoutSeconds'));
    return response.on('close', () => clearTimeout(timer));
  }
  const key = [request.method, request.url, request.headers.accept, body].join(' ');
  if (!recordings.has(key)) recordings.set(key, record(request, body));
  const recorded = await recordings.get(key);
  if (recorded.status === 429) recordings.delete(key);
  const isUnchanged = recorded.headers.etag && recorded.headers.etag === request.headers['if-none-match'];
  response
    .writeHead(isUnchanged ? 304 : recorded.status, recorded.headers)
    .end(isUnchanged ? undefined : recorded.body);
}

const urls = Array.from({ length: count }, async () => {
  const server = https.createServer(
    { cert, key: readFileSync(keyFile), keepAliveTimeout: 90_000 },
    (request, response) => serve(request, response).catch(() => response.destroy()),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `https://127.0.0.1:${server.address().port}`;
});

answer(await Promise.all(urls), { setLatency: (ms) => (latencyMs = ms) });
