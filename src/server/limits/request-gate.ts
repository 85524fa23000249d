import type { Context, ServiceContext } from '../../resolvers/common/context.js';
import { codedError } from '../../resolvers/common/errors.js';
import { Viewer } from '../../resolvers/common/viewer.js';
import { lazily } from '../../runtime/memoized.js';
import type { Authenticator } from '../auth/authenticator.js';
import type { Call } from '../call.js';
import type { IdleConnections } from './idle-connections.js';
import type { Limits } from './limits.js';
import { Quota } from './quota.js';
import { RateLimiter } from './rate-limiter.js';
import { TimeShares } from './time-shares.js';

const HELD_BYTES = 192 * 2 ** 20;

export interface OperationContext extends Context, Pick<Call, 'mayChange'> {
  /** Over HTTP, counts an answer or a batch until it has been read, or the next is made. It throws a coded error if there is no room. */
  readonly holdAnswer?: (bytes: number) => void;
}

/** Lets operations and long-lived connections in, the same way for every transport, and keeps each caller to its share. */
export class RequestGate {
  /** WebSockets and SSE streams. */
  readonly sockets: Quota;
  /** Bytes that are held for callers: bodies, unfinished messages, subscriptions and unsent answers. */
  readonly memory: Quota;
  /** Undefined if rates are not limited. */
  readonly time: TimeShares | undefined;
  readonly #rates: RateLimiter;

  constructor(
    private readonly service: ServiceContext,
    readonly authenticate: Authenticator,
    readonly limits: Limits,
    readonly idle: IdleConnections,
  ) {
    const { clock } = service.controllers.cluster;
    this.#rates = new RateLimiter(clock, limits.rateLimit);
    this.time = limits.rateLimit > 0 ? new TimeShares(clock) : undefined;
    this.sockets = new Quota(limits.maxSockets, {
      all: `kygraph already has ${limits.maxSockets} open sockets.`,
      own: 'You have your share of open sockets. Close some.',
    });
    this.memory = new Quota(Math.max(HELD_BYTES, 4 * limits.maxResponseBytes, 4 * limits.maxBodyBytes), {
      all: "kygraph's memory for requests, subscriptions and unread answers is full.",
      own: 'Your requests, subscriptions and unread answers take up your share of memory. End some.',
    });
  }

  /** The context for one operation. It throws a coded error if the caller is unknown or too fast. */
  async admit(call: Call, closed: Context['closed']): Promise<OperationContext> {
    const { authorization, address, mayChange } = call;
    const viewer = new Viewer(await this.authenticate(authorization, address));
    if (!this.#rates.take(viewer.caller.name ?? '')) {
      throw codedError('RATE_LIMITED', `You have made more than ${this.limits.rateLimit} operations a second.`);
    }
    await this.time?.turn(viewer.owner);
    return { service: this.service, viewer, closed, mayChange, clusters: lazily(() => call.clusters(authorization)) };
  }

  /** Counts a connection until it emits `close`, or throws a coded error if there are too many. */
  holdSocket(owner: string, connection: NodeJS.EventEmitter & { readonly destroyed: boolean }): void {
    if (!connection.destroyed) connection.once('close', this.sockets.hold(owner, 1));
  }
}
