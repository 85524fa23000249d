import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { connect } from 'node:net';

/** A reverse proxy on loopback that serves `target()` under a prefix, and answers 502 while that is down. */
export async function startIngress(prefix, target) {
  const sockets = new Set();
  const ingress = { url: '', upgrades: true, close };
  const pathOf = ({ url }) => (url.startsWith(prefix) ? url.slice(prefix.length) || '/' : undefined);

  const server = createServer((incoming, response) => {
    const path = pathOf(incoming);
    if (!path) return response.writeHead(404).end();
    const { method, headers } = incoming;
    const onward = request(target() + path, { method, headers, agent: false }, (answer) => {
      answer.on('error', () => response.destroy()).pipe(response.writeHead(answer.statusCode, answer.headers));
    });
    onward.on('error', () => (response.headersSent ? response.destroy() : response.writeHead(502).end('Bad Gateway')));
    incoming.pipe(onward);
  });
  server.on('connection', (socket) => sockets.add(socket));
  server.on('upgrade', (incoming, socket) => {
    const path = pathOf(incoming);
    if (!path || !ingress.upgrades) return socket.destroy();
    const onward = connect(Number(new URL(target()).port), '127.0.0.1');
    const headers = Object.entries(incoming.headers).map(([name, value]) => `${name}: ${value}\r\n`);
    onward.write(`GET ${path} HTTP/1.1\r\n${headers.join('')}\r\n`);
    socket.on('error', () => onward.destroy()).pipe(onward);
    onward.on('error', () => socket.destroy()).pipe(socket);
  });
  function close() {
    server.close();
    for (const socket of sockets) socket.destroy();
  }

  await once(server.listen(0, '127.0.0.1'), 'listening');
  ingress.url = `http://127.0.0.1:${server.address().port}${prefix}`;
  return ingress;
}
