// node:http, answering every request with the same bytes.
import { once } from 'node:events';
import http from 'node:http';
import { answer } from './meter.js';

const body = Buffer.from(process.argv[2]);
const headers = { 'content-type': 'application/json', 'content-length': body.length };
const server = http.createServer((_, response) => response.writeHead(200, headers).end(body));
await once(server.listen(0, '127.0.0.1'), 'listening');
answer(`http://127.0.0.1:${server.address().port}`);
