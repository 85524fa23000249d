import http from 'node:http';
import https from 'node:https';
import WebSocket from 'ws';

/** A request with full control of its headers, which fetch does not give. */
export function rawRequest(url, { body = undefined, ...options } = {}) {
  return new Promise((resolve, reject) => {
    const request = (url.startsWith('https') ? https : http).request(
      url,
      { agent: false, ...options },
      async (response) => {
        resolve({
          status: response.statusCode,
          headers: response.headers,
          text: Buffer.concat(await response.toArray()).toString(),
        });
      },
    );
    request.on('error', reject);
    if (body) request.write(body);
    request.end();
  });
}

/** An acknowledged graphql-ws socket, or the HTTP status with which the upgrade was refused. */
export function rawSocket(url, options = {}) {
  return new Promise((resolve, reject) => {
    const socket = new WebSocket(`${url.replace('http', 'ws')}/graphql`, 'graphql-transport-ws', options);
    socket.closed = new Promise((done) => socket.once('close', done));
    socket.on('unexpected-response', (_, response) => resolve(response.statusCode));
    socket.on('open', () => socket.send('{"type":"connection_init"}'));
    socket.once('message', () => resolve(socket));
    socket.on('error', reject);
  });
}
