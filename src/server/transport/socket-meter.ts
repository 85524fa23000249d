import type { Socket } from 'node:net';
import type { WebSocket } from 'ws';
import type { Release } from '../limits/quota.js';
import type { RequestGate } from '../limits/request-gate.js';
import { msForBytes } from '../limits/time-shares.js';

/** Room for the longest token, in `connection_init`. */
const MAX_BYTES_BEFORE_INIT = 32 * 1024;
/** Less than this is not worth counting. */
const SMALL_BYTES = 16 * 1024;
/** What Node keeps for a write that waits, beside its data. */
const WRITE_BYTES = 512;
const TOO_BIG = 1009;
export const TRY_AGAIN_LATER = 1013;

/** Charges to a WebSocket's caller what the socket holds, in both directions. */
export class SocketMeter {
  #owner: string | undefined;
  /** Since the last whole message. */
  #receivedBytes = 0;
  #holds: Release[] = [];

  constructor(
    private readonly socket: WebSocket,
    private readonly stream: Socket,
    private readonly gate: RequestGate,
  ) {
    stream.prependListener('data', this.#onData);
    socket.prependListener('message', this.#onMessage);
    socket.once('close', this.#releaseAll);
  }

  /** Call it once the caller is known. It throws a coded error if there are too many sockets. */
  assign(owner: string): void {
    this.gate.holdSocket(owner, this.stream);
    this.gate.idle.remove(this.stream);
    this.#owner = owner;
  }

  /** Resolves once the data has left, or the socket has closed. */
  send(data: string): Promise<void> {
    return new Promise((resolve) => {
      let release: Release | undefined;
      this.socket.send(data, () => {
        release?.();
        resolve();
      });
      // Only a client that does not read leaves any.
      if (this.socket.bufferedAmount > SMALL_BYTES) release = this.#hold(WRITE_BYTES + data.length);
    });
  }

  readonly #onData = ({ length }: Buffer): void => {
    this.#receivedBytes += length;
    if (this.#owner === undefined) {
      if (this.#receivedBytes > MAX_BYTES_BEFORE_INIT) this.#refuse(TOO_BIG, 'TOO_LARGE');
    } else if (this.#receivedBytes > SMALL_BYTES) this.#holds.push(this.#hold(length));
  };

  readonly #onMessage = ({ length }: Buffer): void => {
    const { socket, gate } = this;
    const owner = this.#owner;
    if (owner === undefined) return;
    this.#releaseAll();
    if (length <= SMALL_BYTES || !gate.time) return;
    gate.time.charge(owner, msForBytes(length));
    socket.pause();
    void Promise.resolve()
      .then(() => gate.time?.turn(owner))
      .then(
        () => socket.resume(),
        () => this.#refuse(TRY_AGAIN_LATER, 'RATE_LIMITED'),
      );
  };

  readonly #releaseAll = (): void => {
    for (const release of this.#holds.splice(0)) release();
    this.#receivedBytes = 0;
  };

  #hold(bytes: number): Release {
    try {
      return this.gate.memory.hold(this.#owner ?? '', bytes);
    } catch {
      this.#refuse(TRY_AGAIN_LATER, 'RATE_LIMITED');
      return () => undefined;
    }
  }

  /** It does not wait for the client to answer, which would go on reading from it. */
  #refuse(code: number, reason: string): void {
    this.socket.close(code, reason);
    this.socket.terminate();
  }
}
