import { hash } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import type { SignInState } from '../../formats/console-session.js';
import { errorMessage } from '../../kube/errors.js';
import { codedError } from '../../resolvers/common/errors.js';
import { childController } from '../../runtime/abort.js';
import { systemClock } from '../../runtime/clock.js';
import type { Logger } from '../../runtime/logger.js';
import { sendJson, sendText } from '../transport/plain-answers.js';
import { type Challenge, Provider, ProviderError, type ProviderOptions } from './provider.js';
import { SealedCookies } from './sealed-cookies.js';
import { renewalOf, Sessions } from './sessions.js';

export interface SignInOptions extends ProviderOptions {
  /** Where browsers reach kygraph. Its path ends with a slash. */
  readonly root: URL;
  /** What seals the cookies. */
  readonly secret: string | Uint8Array;
}

interface Attempt extends Challenge {
  /** Where the browser goes afterwards. */
  readonly next: string;
}

const ATTEMPT_MS = 600_000;
const LONGEST_NEXT = 2000;
const RETRY_MS = 5000;

/** A few tabs may sign in at once, and cookies of abandoned attempts do not pile up. */
const attemptCookie = (state: string): string => `attempt-${hash('sha256', state, 'buffer').readUInt8() % 4}`;

/** The code flow, under `/auth/`. It only obtains an ID token: each cluster decides what that is good for. */
export class SignIn {
  readonly #provider: Provider;
  readonly #cookies: SealedCookies;
  readonly #sessions: Sessions;
  readonly #root: URL;

  constructor(
    options: SignInOptions,
    private readonly log: Logger,
  ) {
    const root = (this.#root = options.root);
    this.#provider = new Provider(options, new URL('auth/callback', root));
    this.#cookies = new SealedCookies(root, options.secret);
    this.#sessions = new Sessions(this.#provider, this.#cookies, root.origin);
  }

  async serve(route: string, request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const query = new URL(request.url ?? '', this.#root).searchParams;
    response.setHeader('referrer-policy', 'no-referrer').setHeader('cache-control', 'no-store');
    try {
      switch (`${request.method ?? ''} ${route}`) {
        case 'GET /auth/sign-in':
          return await this.#begin(query.get('next') ?? '', response);
        case 'GET /auth/callback':
          return await this.#finish(query, request, response);
        case 'POST /auth/sign-out':
          return await this.#leave(request, response);
        default:
          return sendText(response, 404, 'Not found. GET /auth/sign-in, or POST /auth/sign-out.\n');
      }
    } catch (error) {
      if (!(error instanceof ProviderError)) throw error;
      this.log.warn({}, `A sign-in failed: ${error.message}.`);
      return this.#refuse(response, error.isPassing ? 503 : 401, error.message);
    }
  }

  /** For the console. It renews an ID token that is about to expire. */
  async describe(request: IncomingMessage, response: ServerResponse): Promise<SignInState> {
    const root = this.#root.href.replace(/\/$/, '');
    const nobody = { root, user: null, renewInMs: null, expiresAt: null, ended: null };
    let session = await this.#sessions.of(request);
    if (!session) return nobody;
    try {
      if (Date.now() >= renewalOf(session)) session = await this.#sessions.renewed(session, response);
    } catch (error) {
      if (!(error instanceof ProviderError)) throw error;
      if (!error.isPassing) return { ...nobody, ended: lapse(error).message };
    }
    const leftMs = renewalOf(session) - Date.now();
    return { ...nobody, user: session.user, expiresAt: session.expiresAt, renewInMs: leftMs > 0 ? leftMs : RETRY_MS };
  }

  /** The ID token of whoever has signed in, renewed if it has expired. It throws a coded error if that fails. */
  async tokenFor(request: IncomingMessage, response: ServerResponse): Promise<string | undefined> {
    const session = request.headers.authorization === undefined ? await this.#sessions.of(request) : undefined;
    if (!session || Date.now() < session.expiresAt) return session?.idToken;
    try {
      return (await this.#sessions.renewed(session, response)).idToken;
    } catch (error) {
      throw error instanceof ProviderError ? lapse(error) : error;
    }
  }

  /** A socket cannot be given a new token, so it is dropped when its token expires or its user signs out. */
  async tokenForSocket(request: IncomingMessage, stream: Duplex): Promise<string | undefined> {
    const session = await this.#sessions.of(request);
    if (!session || stream.destroyed) return undefined;
    const open = childController();
    const drop = (): void => void stream.destroy();
    const cancel = systemClock.after(Math.min(session.expiresAt, session.endsAt) - Date.now(), drop);
    this.#sessions.ended.on((id) => id === session.id && drop(), open.signal);
    stream.once('close', () => {
      cancel();
      open.abort();
    });
    return session.idToken;
  }

  async #begin(wanted: string, response: ServerResponse): Promise<unknown> {
    const root = this.#root;
    const next = URL.canParse(wanted, root.href) ? new URL(wanted, root) : undefined;
    if (next?.origin !== root.origin || next.username || !`${next.pathname}/`.startsWith(root.pathname))
      return this.#refuse(response, 400, 'the link would lead to another site afterwards');
    const { url, challenge } = await this.#provider.begin();
    const attempt: Attempt = { ...challenge, next: next.href.length > LONGEST_NEXT ? root.href : next.href };
    await this.#cookies.write(response, attemptCookie(challenge.state), attempt, Date.now() + ATTEMPT_MS);
    return response.writeHead(303, { location: url.href }).end();
  }

  async #finish(query: URLSearchParams, request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const state = query.get('state') ?? '';
    const attempt = await this.#cookies.read<Attempt>(request, attemptCookie(state));
    if (attempt?.state !== state)
      return this.#refuse(
        response,
        400,
        'its state is not that of a sign-in begun in this browser in the last 10 minutes',
      );
    this.#cookies.clear(response, attemptCookie(state));
    await this.#sessions.begin(response, await this.#provider.finish(query, attempt));
    return response.writeHead(303, { location: attempt.next }).end();
  }

  async #leave(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    if ((request.headers.origin ?? this.#root.origin) !== this.#root.origin)
      return sendText(response, 403, "Only kygraph's own pages may sign out.\n");
    const session = await this.#sessions.of(request);
    this.#sessions.end(session, response);
    const providerUrl = await this.#provider.leave(session?.refreshToken).catch((error: unknown) => {
      this.log.warn({}, `A refresh token was not revoked: ${errorMessage(error)}.`);
    });
    return sendJson(response, 200, { providerUrl: providerUrl?.href ?? null });
  }

  #refuse(response: ServerResponse, status: number, why: string): ServerResponse {
    return sendText(response, status, `Sign-in was refused: ${why}.\n\nStart again at ${this.#root.href}\n`);
  }
}

function lapse({ message, isPassing }: ProviderError): Error {
  return isPassing
    ? codedError('UNAVAILABLE', `Your sign-in cannot be renewed just now: ${message}.`)
    : codedError('UNAUTHENTICATED', `Your sign-in has expired, and cannot be renewed: ${message}. Sign in again.`);
}
