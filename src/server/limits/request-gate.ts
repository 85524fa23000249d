import type { Context, ServiceContext } from '../../resolvers/common/context.js';
import { codedError } from '../../resolvers/common/errors.js';
import { Viewer } from '../../resolvers/common/viewer.js';
import type { Authenticator } from '../auth/authenticator.js';
import type { Limits } from './limits.js';
import { RateLimiter } from './rate-limiter.js';

/** Lets operations and long-lived connections in, the same way for every transport. */
export class RequestGate {
  #sockets = 0;
  readonly #rates: RateLimiter;

  constructor(
    private readonly service: ServiceContext,
    readonly authenticate: Authenticator,
    readonly limits: Limits,
  ) {
    this.#rates = new RateLimiter(service.controllers.cluster.clock, limits.rateLimit);
  }

  get sockets(): number {
    return this.#sockets;
  }

  /** The context for one operation. It throws a coded error if the caller is unknown or too fast. */
  async admit(authorization: string | undefined, address: string, closed: Context['closed']): Promise<Context> {
    const caller = await this.authenticate(authorization, address);
    if (!this.#rates.take(caller.name ?? '')) {
      throw codedError('RATE_LIMITED', `You have made more than ${this.limits.rateLimit} operations a second.`);
    }
    return { service: this.service, viewer: new Viewer(caller), closed };
  }

  /** Counts a connection until it emits `close`, or throws a coded error if there are too many. */
  holdSocket(connection: NodeJS.EventEmitter & { readonly destroyed: boolean }): void {
    if (this.#sockets >= this.limits.maxSockets) {
      throw codedError('RATE_LIMITED', `kygraph already has ${this.limits.maxSockets} open sockets.`);
    }
    if (connection.destroyed) return;
    this.#sockets++;
    connection.once('close', () => this.#sockets--);
  }
}
