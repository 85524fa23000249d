import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import type { ServiceContext } from '../resolvers/common/context.js';
import type { Findings } from '../resolvers/findings/answer.js';
import { listFindings } from '../resolvers/findings/findings.js';
import { onAbort } from '../runtime/abort.js';
import type { Authenticator } from './auth/authenticator.js';
import type { Call, Serving } from './call.js';
import { RequestGate } from './limits/request-gate.js';
import { Metrics } from './metrics.js';
import { serveGraphql } from './transport/graphql-http.js';
import { GraphqlSockets } from './transport/graphql-socket.js';
import { SharedSubscriptions } from './transport/shared-subscriptions.js';
import { createPipeline, type Yoga } from './transport/yoga.js';

/** The whole API of one cluster. No cache, review, limit or subscription of it is shared with another's. */
export class ClusterApi {
  readonly metrics: Metrics;
  readonly #gate: RequestGate;
  readonly #yoga: Yoga;
  readonly #sockets: GraphqlSockets;

  constructor(
    readonly service: ServiceContext,
    readonly authenticate: Authenticator,
    private readonly serving: Serving,
  ) {
    const { log, clock } = service.controllers.cluster;
    const gate = (this.#gate = new RequestGate(service, authenticate, serving.limits, serving.idle));
    this.metrics = new Metrics(service, () => gate.sockets.total, serving.closing.signal);
    const subscriptions = new SharedSubscriptions(gate, clock);
    this.#yoga = createPipeline(gate, log, [this.metrics.plugin(), subscriptions.plugin()]);
    this.#sockets = new GraphqlSockets(this.#yoga, subscriptions, gate, log);
    onAbort(serving.closing.signal, () => this.#sockets.close());
  }

  serve(request: IncomingMessage, response: ServerResponse, call: Call): Promise<void> {
    const closing = this.serving.closing.signal;
    return serveGraphql(request, response, call, { yoga: this.#yoga, requestGate: this.#gate, closing });
  }

  upgrade(request: IncomingMessage, stream: Duplex, head: Buffer, call: Call): void {
    this.#sockets.upgrade(request, stream, head, call);
  }

  async findings(call: Call): Promise<Findings> {
    return listFindings(await this.#gate.admit(call, () => this.serving.closing.signal));
  }

  terminate(): void {
    this.#sockets.terminate();
  }
}
