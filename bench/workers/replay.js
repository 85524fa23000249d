// Stands in front of the sandbox, and answers one collection's lists and watches from recorded objects.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import https from 'node:https';
import { setTimeout as delay } from 'node:timers/promises';
import { answer } from './meter.js';
import { objectsFrom } from './recording.js';

const recording = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const { upstream, certFile, keyFile, path, count, typeFields } = recording;
const { text } = objectsFrom(recording);
const cert = readFileSync(certFile);
const agent = new https.Agent({ keepAlive: true, ca: cert });
const watches = new Set();
let version = 1;
let isChurning = false;

const write = async (response, data) =>
  response.write(data) || response.destroyed || new Promise((resolve) => response.once('drain', resolve));

async function list(response, query) {
  const from = Number(query.get('continue') ?? 0);
  const to = Math.min(count, from + Number(query.get('limit') ?? count));
  const metadata = { resourceVersion: `${version}`, continue: to < count ? `${to}` : undefined };
  let chunk = `{"kind":"List","apiVersion":"v1","metadata":${JSON.stringify(metadata)},"items":[`;
  for (let index = from; index < to; index++) {
    chunk += (index > from ? ',' : '') + text(index);
    if (chunk.length < 2 ** 16) continue;
    await write(response, chunk);
    chunk = '';
  }
  response.end(`${chunk}]}\n`);
}

const server = https.createServer({ cert, key: readFileSync(keyFile) }, (request, response) => {
  const { pathname, searchParams: query } = new URL(request.url, upstream);
  if (pathname !== path || query.has('labelSelector')) {
    const forwarded = https.request(upstream + request.url, {
      method: request.method,
      headers: request.headers,
      agent,
    });
    forwarded.on('response', (reply) => {
      response.writeHead(reply.statusCode, reply.headers).flushHeaders();
      reply.pipe(response);
    });
    forwarded.on('error', () => response.destroy());
    response.on('close', () => response.writableEnded || forwarded.destroy());
    return void request.pipe(forwarded);
  }
  response.writeHead(200, { 'content-type': 'application/json' }).flushHeaders();
  if (!query.has('watch')) return void list(response, query);
  watches.add(response);
  response.on('close', () => watches.delete(response));
  // A bookmark now and then, or the client would give up on a watch that this server never ends.
  const heartbeat = setInterval(() => response.write(event('BOOKMARK', '{"metadata":{}}')), 20_000);
  response.on('close', () => clearInterval(heartbeat));
});
await once(server.listen(0, '127.0.0.1'), 'listening');

const event = (type, object) => `{"type":"${type}","object":{${typeFields}${object.slice(1)}}\n`;
async function send(type, index) {
  const line = event(type, text(index, ++version));
  for (const response of watches) await write(response, line);
}

answer(`https://127.0.0.1:${server.address().port}`, {
  /** Changes the objects in turn, from the first. Gives the version of the first change. */
  async modify(events) {
    while (watches.size === 0) await delay(5);
    for (let sent = 0; sent < events; sent++) await send('MODIFIED', sent % count);
    return version - events + 1;
  },
  /** Until `rest`, deletes, re-creates and changes objects all over the list. Only the first half is touched. */
  churn(eventsPerSecond) {
    isChurning = true;
    void (async () => {
      for (let index = 0; isChurning; await delay(3000 / eventsPerSecond)) {
        index = (index + 7919) % (count >> 1);
        for (const type of ['DELETED', 'ADDED', 'MODIFIED']) await send(type, index);
      }
    })();
  },
  rest: () => (isChurning = false),
});
