import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import { listen } from './loopback.js';

function splice(client, port, accepted) {
  const upstream = net.connect(Number(port), '127.0.0.1', () => {
    client.write(accepted);
    client.pipe(upstream).pipe(client);
  });
  upstream.on('error', () => client.destroy());
  client.on('error', () => undefined).on('close', () => upstream.destroy());
}

/** An HTTP proxy for which every host is this machine. `refuse` is a status to answer tunnels with, or `silence`. */
export async function startForwardProxy({ refuse = undefined, server = http.createServer() } = {}) {
  const asked = [];
  const note = ({ method, url, headers }) => asked.push({ method, url, login: headers['proxy-authorization'] });
  const listener = await listen((request, response) => {
    note(request);
    const { port, pathname } = new URL(request.url);
    http.get({ host: '127.0.0.1', port, path: pathname }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
  }, server);
  server.on('connect', (request, client) => {
    note(request);
    if (refuse === 'silence') client.unref();
    else if (refuse) client.end(`HTTP/1.1 ${refuse} No\r\n\r\n`);
    else splice(client, request.url.split(':').at(-1), 'HTTP/1.1 200 OK\r\n\r\n');
  });
  return { ...listener, asked };
}

/** The same in SOCKS 5, for host names only. */
export async function startSocksProxy() {
  const asked = [];
  const server = net.createServer(async (client) => {
    await once(client, 'data');
    client.write(Buffer.from([5, 0]));
    const [request] = await once(client, 'data');
    asked.push(request.subarray(5, -2).toString());
    splice(client, request.readUInt16BE(request.length - 2), Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `socks5://127.0.0.1:${server.address().port}`, asked, close: () => void server.close() };
}
