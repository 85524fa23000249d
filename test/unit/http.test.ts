import http from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { systemClock } from '../../src/kube/clock.js';
import { exchange, readAll } from '../../src/kube/http.js';
import { listen } from '../support/loopback.js';

async function serving(handler) {
  const server = await listen(handler);
  const agent = new http.Agent({ keepAlive: true });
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

test('cancelling ends a body that is still open, and closes its connection', async () => {
  let isClosed = false;
  const get = await serving((_, response) => response.on('close', () => (isClosed = true)).write('more to come'));
  const cancelling = new AbortController();
  const reading = readAll((await get(cancelling.signal)).body, 100);
  cancelling.abort();
  await expect(reading).rejects.toThrow('the request was cancelled');
  await expect.poll(() => isClosed).toBe(true);
});
