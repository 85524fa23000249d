import { type Client as Socket, createClient as createSocket } from 'graphql-ws/client';
import { Client, fetchExchange, subscriptionExchange } from 'urql';
import { unwrapText, wrapIntegers } from '../../formats/json-text.js';
import { PAGE, sessionKeeper } from './session.js';

/** `polling`: requests get through but the WebSocket does not, as behind a proxy that will not upgrade. */
export type LinkStatus = 'connecting' | 'live' | 'polling' | 'lost';

export interface LinkState {
  readonly status: LinkStatus;
  readonly since: number;
  /** Goes up whenever everything on screen should be read again. */
  readonly epoch: number;
}

export const ENDPOINT = `${location.origin}${PAGE}/graphql`;

const REQUEST_MS = 45_000;
const PING_MS = 5000;
const PONG_MS = 10_000;
const LONGEST_RETRY_MS = 4000;
/** Longer than the longest wait between tries, so that the socket has had one. */
const SOCKET_GRACE_MS = 8000;

/** The connection to kygraph for one token, and how it is faring. It retries for as long as it is open. */
export class Link {
  readonly client: Client;
  readonly #socket: Socket;
  readonly #listeners = new Set<() => void>();
  #state: LinkState = { status: 'connecting', since: Date.now(), epoch: 0 };
  #socketUp = false;
  /** Since when requests have been answered while the socket is down. */
  #answeredSince: number | undefined;
  #closed = false;
  /** The socket is being opened anew, for a new ID token. */
  #isRenewing = false;
  readonly #stopListening: () => void;

  constructor(
    token: string | undefined,
    private readonly onRefused: (message: string) => void,
  ) {
    const headers: Record<string, string> = token ? { authorization: `Bearer ${token}` } : {};
    this.#socket = this.#openSocket(headers);
    let { expiresAt } = sessionKeeper.current()?.signIn ?? {};
    this.#stopListening = sessionKeeper.listen(() => {
      const previous = expiresAt;
      expiresAt = sessionKeeper.current()?.signIn?.expiresAt;
      if (expiresAt === previous || !this.#socketUp) return;
      this.#isRenewing = true;
      this.#socket.terminate();
    });
    this.client = new Client({
      url: ENDPOINT,
      preferGetMethod: false,
      requestPolicy: 'network-only',
      fetchOptions: { headers: { ...headers, accept: 'application/graphql-response+json, application/json' } },
      fetch: this.#fetch,
      exchanges: [
        subscriptionExchange({
          isSubscriptionOperation: ({ kind, context }) =>
            kind === 'subscription' || (context.sameReplica === true && this.#socketUp),
          forwardSubscription: ({ query = '', variables }) => ({
            subscribe: (sink) => ({ unsubscribe: this.#socket.subscribe({ query, variables }, sink) }),
          }),
        }),
        fetchExchange,
      ],
    });
  }

  readonly state = (): LinkState => this.#state;

  readonly listen = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  readonly refreshAll = (): void => {
    this.#set({ ...this.#state, epoch: this.#state.epoch + 1 });
  };

  close(): void {
    this.#closed = true;
    this.#stopListening();
    Promise.resolve(this.#socket.dispose()).catch(() => undefined);
  }

  #set(state: LinkState): void {
    this.#state = state;
    for (const listener of this.#listeners) listener();
  }

  #become(status: LinkStatus): void {
    const { status: before, epoch } = this.#state;
    if (status === 'lost') this.#answeredSince = undefined;
    if (status !== before) this.#set({ status, since: Date.now(), epoch: before === 'lost' ? epoch + 1 : epoch });
  }

  #openSocket(connectionParams: Record<string, string>): Socket {
    // A dead network closes nothing, so silence has to count as a loss.
    let silence: number | undefined;
    const awaitAnswer = (): void => {
      clearTimeout(silence);
      silence = setTimeout(() => this.#socket.terminate(), PONG_MS);
    };
    return createSocket({
      url: async () => {
        await sessionKeeper.fresh();
        return ENDPOINT.replace(/^http/, 'ws');
      },
      connectionParams,
      keepAlive: PING_MS,
      lazyCloseTimeout: 60_000,

      retryAttempts: Infinity,
      shouldRetry: () => !this.#closed,
      retryWait: (retries) =>
        new Promise((resolve) => {
          setTimeout(resolve, Math.min(LONGEST_RETRY_MS, 250 * 2 ** retries) * (1 + Math.random() / 2));
        }),
      on: {
        connecting: awaitAnswer,
        connected: () => {
          clearTimeout(silence);
          this.#socketUp = true;
          this.#answeredSince = undefined;
          this.#become('live');
        },
        ping: (received) => {
          if (!received) awaitAnswer();
        },
        pong: () => clearTimeout(silence),
        closed: () => {
          clearTimeout(silence);

          if (this.#socketUp && !this.#isRenewing) this.#become('lost');
          this.#isRenewing = false;
          this.#socketUp = false;
        },
      },
    });
  }

  async #refused(response: Response): Promise<void> {
    const { errors } = (await response.json()) as { errors?: { message: string }[] };
    if (!this.#closed) this.onRefused(errors?.[0]?.message ?? 'The cluster does not accept this token.');
  }

  readonly #fetch: typeof fetch = async (input, init) => {
    await sessionKeeper.fresh();
    const deadline = AbortSignal.timeout(REQUEST_MS);
    let response: Response;
    try {
      response = await fetch(input, {
        ...init,
        body: typeof init?.body === 'string' ? unwrapText(init.body) : init?.body,
        signal: init?.signal ? AbortSignal.any([init.signal, deadline]) : deadline,
      });
    } catch (error) {
      if (!init?.signal?.aborted) this.#become('lost');
      throw error;
    }
    // kygraph always answers in JSON. Anything else is a proxy saying that it cannot reach it.
    if (!response.headers.get('content-type')?.includes('json')) this.#become('lost');
    else if (response.status === 401) await this.#refused(response.clone());
    else if (this.#socketUp) this.#become('live');
    else this.#become(Date.now() - (this.#answeredSince ??= Date.now()) > SOCKET_GRACE_MS ? 'polling' : 'connecting');
    // urql reads the answer with `JSON.parse`, which would round a long integer.
    const text = response.text.bind(response);
    return Object.assign(response, { text: async () => wrapIntegers(await text()) });
  };
}
