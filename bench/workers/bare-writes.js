// For each request, the three writes that processing it takes, and nothing else: no read, watch or policy.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import https from 'node:https';
import { finish, measure } from './meter.js';

const [server, caFile, token, workers, file] = process.argv.slice(2);
const agent = new https.Agent({ keepAlive: true, ca: readFileSync(caFile) });
const remaining = JSON.parse(readFileSync(file, 'utf8')).values();

async function send({ method, path, body }) {
  const headers = {
    authorization: `Bearer ${token}`,
    'content-type': method === 'PATCH' ? 'application/merge-patch+json' : 'application/json',
  };
  const text = JSON.stringify(body);
  const request = https.request(server + path, {
    method,
    agent,
    headers: { ...headers, 'content-length': Buffer.byteLength(text) },
  });
  const [response] = await once(request.end(text), 'response');
  await once(response.resume(), 'end');
  if (response.statusCode >= 300) throw new Error(`${method} ${path} was answered with ${response.statusCode}`);
}

async function work() {
  for (const writes of remaining) for (const write of writes) await send(write);
}

finish(await measure(() => Promise.all(Array.from({ length: Number(workers) }, work))));
