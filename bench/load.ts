import assert from 'node:assert/strict';
import { once } from 'node:events';
import net from 'node:net';
import tls from 'node:tls';
import { percentile } from './measure.js';

const LAST_CHUNK = Buffer.from('\r\n0\r\n\r\n');

export const graphqlRequest = (url, query, variables, token = undefined) => ({
  url: `${url}/graphql`,
  token,
  body: JSON.stringify({ query, variables }),
});

/** One keep-alive connection, much lighter than an HTTP client, so that the server is what is measured. */
async function connect({ url, token, body = '', ca }) {
  const { hostname: host, port, pathname, search } = new URL(url);
  const socket = ca ? tls.connect({ host, port, ca }) : net.connect({ host, port });
  await once(socket.setNoDelay(), ca ? 'secureConnect' : 'connect');
  const head = [
    `${body ? 'POST' : 'GET'} ${pathname}${search} HTTP/1.1`,
    `host: ${host}:${port}`,
    'accept: application/json',
    ...(token ? [`authorization: Bearer ${token}`] : []),
    ...(body ? ['content-type: application/json', `content-length: ${Buffer.byteLength(body)}`] : []),
  ];
  const request = Buffer.from(`${head.join('\r\n')}\r\n\r\n${body}`);
  let waiting, chunks, left;
  socket.on('close', () => waiting?.reject(new Error(`${url} closed the connection`)));
  socket.on('data', (chunk) => {
    if (!chunks) {
      const end = chunk.indexOf('\r\n\r\n');
      const headers = chunk.latin1Slice(0, end);
      if (!headers.startsWith('HTTP/1.1 200')) return waiting.reject(new Error(`${url} answered ${chunk}`));
      [chunks, left, chunk] = [[], Number(/content-length: (\d+)/i.exec(headers)?.[1]), chunk.subarray(end + 4)];
    }
    chunks.push(chunk);
    left -= chunk.length;
    const isLast = () => Buffer.concat(chunks.slice(-2)).subarray(-LAST_CHUNK.length).equals(LAST_CHUNK);
    if (left === 0 || (Number.isNaN(left) && chunk.at(-1) === 0x0a && isLast()))
      waiting.resolve(chunks.length === 1 ? chunk : Buffer.concat(chunks));
  });
  return {
    close: () => socket.destroy(),
    send: () =>
      new Promise((resolve, reject) => {
        [waiting, chunks] = [{ resolve, reject }, undefined];
        socket.write(request);
      }),
  };
}

/** Sends a request over and over for `ms`, after a third as long to warm up. `check` is given each new answer. */
export async function load(request, { ms, connections, check }) {
  const clients = await Promise.all(Array.from({ length: connections }, () => connect(request)));
  let checked;
  const runFor = async (durationMs) => {
    const latencies = [];
    const start = performance.now();
    const work = async ({ send }) => {
      for (let now = start; now < start + durationMs;) {
        const sent = performance.now();
        const body = await send();
        latencies.push((now = performance.now()) - sent);
        if (!checked?.equals(body)) check((checked = body));
      }
    };
    await Promise.all(clients.map(work));
    return { rate: (1000 * latencies.length) / (performance.now() - start), medianMs: percentile(latencies, 0.5) };
  };
  try {
    await runFor(ms / 3);
    return await runFor(ms);
  } finally {
    for (const client of clients) client.close();
  }
}

/** A `check` that is given the one root field of a GraphQL answer without errors. */
export const checkingField = (check) => (body) => {
  const { data, errors } = JSON.parse(body);
  assert.equal(errors, undefined);
  check(Object.values(data)[0]);
};

/** The median latency of a query that is asked by one caller, in milliseconds. */
export async function latencyOf(url, query, variables, { ms, check }) {
  const request = graphqlRequest(url, query, variables);
  return (await load(request, { ms, connections: 1, check: checkingField(check) })).medianMs;
}
