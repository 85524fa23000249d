import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import {
  type ExecutionArgs,
  type ExecutionResult,
  type FormattedExecutionResult,
  getOperationAST,
  type GraphQLError,
  type GraphQLFormattedError,
  type GraphQLSchema,
} from 'graphql';
import {
  CloseCode,
  type Context as SocketContext,
  handleProtocols,
  makeServer,
  type SubscribePayload,
} from 'graphql-ws';
import { isAsyncIterable } from 'graphql-yoga';
import { type WebSocket, WebSocketServer } from 'ws';
import { unwrapIntegers, unwrapText, wrapBigInt, wrapIntegers, writeJson } from '../../formats/json-text.js';
import { codedError, hasCode } from '../../resolvers/common/errors.js';
import { ownerOf } from '../../resolvers/common/viewer.js';
import { childController } from '../../runtime/abort.js';
import { asText } from '../../runtime/json.js';
import type { Logger } from '../../runtime/logger.js';
import type { Call } from '../call.js';
import type { RequestGate } from '../limits/request-gate.js';
import { maskError } from './error-masking.js';
import type { SharedSubscriptions } from './shared-subscriptions.js';
import { SocketMeter, TRY_AGAIN_LATER } from './socket-meter.js';
import type { Yoga } from './yoga.js';

interface Peer {
  readonly socket: WebSocket;
  readonly meter: SocketMeter;
  /** Its credentials are from the upgrade request, for clients that can set headers on it or have signed in. */
  readonly call: Call;
  readonly closed: AbortSignal;
}

type Connection = SocketContext<Record<string, unknown> | undefined, Peer>;
type Enveloped = ReturnType<Yoga['getEnveloped']>;

const PING_MS = 30_000;
const MISSED_PINGS_ALLOWED = 2;
const GOING_AWAY = 1001;
/** All that a close frame has room for. */
const LONGEST_REASON_BYTES = 123;

/** Serves `/graphql` over graphql-ws, through the same pipeline as HTTP. */
export class GraphqlSockets {
  readonly #sockets: WebSocketServer;
  readonly #texts = new WeakMap<ExecutionResult, string>();
  readonly #protocol: ReturnType<typeof makeServer<Record<string, unknown> | undefined, Peer>>;

  constructor(
    private readonly yoga: Yoga,
    subscriptions: SharedSubscriptions,
    private readonly requestGate: RequestGate,
    private readonly log: Logger,
  ) {
    this.#sockets = new WebSocketServer({
      noServer: true,
      autoPong: false,
      handleProtocols,
      maxPayload: requestGate.limits.maxBodyBytes,
    });
    this.#protocol = makeServer<Record<string, unknown> | undefined, Peer>({
      connectionInitWaitTimeout: 10_000,
      jsonMessageReplacer: wrapBigInt,
      onConnect: (connection) => this.#greet(connection),
      onSubscribe: (connection, _id, payload) => this.#prepare(connection, unwrapIntegers(payload)),
      execute: (args) => (args.rootValue as Enveloped).execute(args) as ExecutionResult,
      subscribe: subscriptions.subscribe,
      onOperation: ({ extra }, id, _payload, _args, result) =>
        isAsyncIterable(result) ? this.#relay(result, extra.meter, id) : undefined,
      onNext: (_connection, _id, _payload, _args, result) => this.#payloadOf(result),
      // graphql-ws would send the message of whatever an iterator throws.
      onError: (_connection, _id, _payload, errors) => this.#present(errors),
    });
  }

  upgrade(request: IncomingMessage, stream: Duplex, head: Buffer, call: Call): void {
    // It counts only once its caller is known.
    this.requestGate.sockets.check('', 1);
    this.#sockets.handleUpgrade(request, stream, head, (socket) => {
      this.#attach(socket, request, call);
    });
  }

  /** Tells every client to reconnect, to another replica if there is one. */
  close(): void {
    for (const socket of this.#sockets.clients) socket.close(GOING_AWAY, 'kygraph is shutting down');
  }

  terminate(): void {
    for (const socket of this.#sockets.clients) socket.terminate();
  }

  #attach(socket: WebSocket, request: IncomingMessage, call: Call): void {
    const open = childController();
    const meter = new SocketMeter(socket, request.socket, this.requestGate);
    let missedPings = 0;
    const heartbeat = setInterval(() => {
      if (++missedPings > MISSED_PINGS_ALLOWED) socket.terminate();
      else socket.ping();
    }, PING_MS);
    // Pongs to a client that does not read would pile up.
    socket.on('ping', (data) => socket.bufferedAmount === 0 && socket.pong(data));
    socket.on('pong', () => (missedPings = 0));
    // ws has already closed the socket with the fitting code.
    socket.on('error', () => undefined);

    const finish = this.#protocol.opened(
      {
        protocol: socket.protocol,
        send: (data) => meter.send(unwrapText(data)),
        close: (code, reason) => {
          socket.close(code, fitted(reason));
        },
        onMessage: (handle) =>
          socket.on('message', (data: Buffer) => {
            handle(wrapIntegers(data.toString())).catch((error: unknown) => {
              this.log.error({ error }, 'a WebSocket message could not be handled');
              socket.close(CloseCode.InternalServerError, 'Unexpected error.');
            });
          }),
      },
      {
        socket,
        meter,
        call,
        closed: open.signal,
      },
    );
    socket.once('close', (code, reason) => {
      clearInterval(heartbeat);
      open.abort();
      void finish(code, reason.toString());
    });
  }

  async #greet(connection: Connection): Promise<boolean> {
    try {
      const caller = await this.requestGate.authenticate(authorizationOf(connection), connection.extra.call.address);
      connection.extra.meter.assign(ownerOf(caller));
      return true;
    } catch (error) {
      const code = hasCode(error, 'UNAUTHENTICATED') ? CloseCode.Forbidden : TRY_AGAIN_LATER;
      connection.extra.socket.close(code, String(maskError(error, this.log).extensions.code));
      return false;
    }
  }

  async #prepare(
    connection: Connection,
    { query, variables, operationName }: SubscribePayload,
  ): Promise<ExecutionArgs | readonly GraphQLError[]> {
    const { maxSubscriptions } = this.requestGate.limits;
    try {
      if (Object.keys(connection.subscriptions).length > maxSubscriptions) {
        throw codedError('RATE_LIMITED', `A socket may have ${maxSubscriptions} operations at once.`);
      }
      const { call, closed } = connection.extra;
      const context = await this.requestGate.admit(
        { ...call, authorization: authorizationOf(connection) },
        () => closed,
      );
      const enveloped = this.yoga.getEnveloped({ ...context, params: { query, variables, operationName } });
      const schema = enveloped.schema as GraphQLSchema;
      const document = enveloped.parse(query) as ExecutionArgs['document'];
      const errors = enveloped.validate(schema, document) as readonly GraphQLError[];
      if (errors.length > 0) return errors;
      if (!getOperationAST(document, operationName)) throw codedError('BAD_USER_INPUT', 'Name the operation to run.');
      const contextValue: unknown = await enveloped.contextFactory();
      return { schema, document, operationName, variableValues: variables, contextValue, rootValue: enveloped };
    } catch (error) {
      return [maskError(error, this.log)];
    }
  }

  /**
   * Sends a subscription's results itself and yields none, because graphql-ws would serialise a shared result
   * again for each socket. graphql-ws still sends the end, and any error that is thrown.
   */
  #relay(stream: AsyncIterable<ExecutionResult>, meter: SocketMeter, id: string): AsyncIterableIterator<never> {
    const results = stream[Symbol.asyncIterator]();
    const opening = `{"id":${JSON.stringify(id)},"type":"next","payload":`;
    const end = { done: true, value: undefined } as const;
    let isOpen = true;
    const relay: AsyncIterableIterator<never> = {
      [Symbol.asyncIterator]: () => relay,
      next: async () => {
        try {
          for (let step = await results.next(); !step.done && isOpen; step = await results.next())
            await meter.send(`${opening}${this.#textOf(step.value)}}`);
          return end;
        } finally {
          await results.return?.();
        }
      },
      return: async () => {
        isOpen = false;
        await results.return?.();
        return end;
      },
    };
    return relay;
  }

  #textOf(result: ExecutionResult): string {
    let text = this.#texts.get(result);
    if (text === undefined) this.#texts.set(result, (text = writeJson(this.#payloadOf(result))));
    return text;
  }

  #payloadOf({ errors, ...rest }: ExecutionResult): FormattedExecutionResult {
    return errors ? { ...rest, errors: this.#present(errors) } : rest;
  }

  #present(errors: readonly GraphQLError[]): GraphQLFormattedError[] {
    return errors.map((error) => {
      const masked = maskError(error, this.log);
      return { ...masked.toJSON(), extensions: { code: masked.extensions.code } };
    });
  }
}

/** Cut at a whole character, since ws throws for a longer reason. */
function fitted(reason = ''): string {
  return reason.slice(0, new TextEncoder().encodeInto(reason, new Uint8Array(LONGEST_REASON_BYTES)).read);
}

function authorizationOf({ connectionParams, extra }: Connection): string | undefined {
  return asText(connectionParams?.authorization) ?? asText(connectionParams?.Authorization) ?? extra.call.authorization;
}
