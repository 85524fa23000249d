import { once } from 'node:events';
import http from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { exchange, readAll } from '../../../src/kube/client/http.js';
import { ResponseTooLargeError } from '../../../src/kube/errors.js';
import { systemClock } from '../../../src/runtime/clock.js';
import { listen } from '../../support/loopback.js';

async function serving(handler, agent = new http.Agent({ keepAlive: true })) {
  const server = await listen(handler);
  onTestFinished(() => server.close());
  const options = { origin: new URL(server.url), path: '/', method: 'GET', headers: {}, agent };
  return (signal?) => exchange({ ...options, signal, answerTimeoutMs: 30_000, idleTimeoutMs: 30_000 }, systemClock);
}

// An error that nothing listens for fails the run, as it would end the process.
test('a request that is cancelled at any moment of its last chunk harms neither the process nor the next request', async () => {
  const get = await serving((_, response) => response.write('who') && response.end('le'));
  for (let turns = 0; turns < 20; turns++) {
    const cancelling = new AbortController();
    const cancelSoon = async () => {
      for (let turn = 0; turn < turns; turn++) await undefined;
      cancelling.abort();
    };
    const read = async () => {
      for await (const chunk of (await get(cancelling.signal)).body) if (String(chunk).endsWith('le')) cancelSoon();
    };
    await read().catch((error) => expect(error.message).toBe('the request was cancelled'));
    expect(String(await readAll((await get()).body, 100))).toBe('whole');
  }
});

test('a request that is cancelled just as its reused connection closes is not sent again', async () => {
  const agent = new http.Agent({ keepAlive: true });
  let received = 0;
  const get = await serving((_, response) => ++received === 2 || response.end(), agent);
  await readAll((await get()).body, 100);
  await expect.poll(() => Object.keys(agent.freeSockets)).toHaveLength(1);
  const cancelling = new AbortController();
  const unanswered = get(cancelling.signal);
  await expect.poll(() => received).toBe(2);
  agent.destroy();
  cancelling.abort();
  await expect(unanswered).rejects.toThrow('the request was cancelled');
  await readAll((await get()).body, 100);
  expect(received).toBe(3);
});

test('cancelling ends a body that is still open, and closes its connection', async () => {
  let isClosed = false;
  const get = await serving((_, response) => response.on('close', () => (isClosed = true)).write('more to come'));
  const cancelling = new AbortController();
  const reading = readAll((await get(cancelling.signal)).body, 100);
  cancelling.abort();
  await expect(reading).rejects.toThrow('the request was cancelled');
  await expect.poll(() => isClosed).toBe(true);
});

test('a reader that falls behind holds the server back, and then gets every byte', async () => {
  const CHUNKS = 1000;
  const chunk = Buffer.alloc(2 ** 16);
  let sent = 0;
  const get = await serving(async (_, response) => {
    while (sent < CHUNKS) if (++sent && !response.write(chunk)) await once(response, 'drain');
    response.end();
  });
  let size = 0;
  for await (const { length } of (await get()).body) {
    if (size === 0) {
      for (let before = -1; before < sent; await delay(100)) before = sent;
      expect(sent).toBeLessThan(CHUNKS);
    }
    size += length;
  }
  expect(size).toBe(CHUNKS * chunk.length);
});

test.for([0, 50])('a body that is cut short is an error, when it is first read after %i ms', async (ms) => {
  const get = await serving((_, response) => response.write('part', () => response.destroy()));
  const { body } = await get();
  if (ms) await delay(ms);
  await expect(readAll(body, 100)).rejects.toThrow('the connection was lost');
});

test('leaving a body early closes its connection', async () => {
  let isClosed = false;
  const get = await serving((_, response) => response.on('close', () => (isClosed = true)).write('more to come'));
  await expect(readAll((await get()).body, 1)).rejects.toThrow(ResponseTooLargeError);
  await expect.poll(() => isClosed).toBe(true);
});
