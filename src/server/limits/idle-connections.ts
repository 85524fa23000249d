import type { Socket } from 'node:net';

export const MAX_IDLE_CONNECTIONS = 2000;

/** A TLS socket and the connection under it have the same one. */
const keyOf = ({ remoteAddress = '', remotePort = 0 }: Socket): string => `${remoteAddress} ${remotePort}`;

/**
 * The connections on which no known caller is being served. Past a bound the oldest is closed, and never the newest
 * refused, so those who have no token cannot keep out one who has.
 */
export class IdleConnections {
  readonly #sockets = new Map<string, Socket>();

  /** For a connection that has just been made. */
  accept(socket: Socket): void {
    const key = keyOf(socket);
    socket.once('close', () => this.#sockets.delete(key));
    this.add(socket);
  }

  add(socket: Socket): void {
    if (!socket.destroyed) this.#sockets.set(keyOf(socket), socket);
    for (const [key, oldest] of this.#sockets) {
      if (this.#sockets.size <= MAX_IDLE_CONNECTIONS) break;
      this.#sockets.delete(key);
      oldest.destroy();
    }
  }

  remove(socket: Socket): void {
    this.#sockets.delete(keyOf(socket));
  }
}
