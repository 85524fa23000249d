import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { LRUCache } from 'lru-cache';
import { Emitter } from '../../runtime/emitter.js';
import { type Provider, ProviderError, type Tokens } from './provider.js';
import { CookieTooLargeError, type SealedCookies } from './sealed-cookies.js';

const COOKIE = 'session';
const LONGEST_SESSION_MS = 12 * 3_600_000;
const LONGEST_LEAD_MS = 60_000;
/** Requests that set out with the old cookie get the same new tokens, since a provider may take a refresh token only once. */
const REUSE_MS = 30_000;
const MAX_REMEMBERED = 10_000;

export interface UserSession extends Tokens {
  readonly id: string;
  readonly endsAt: number;
}

/** When the console asks for a new ID token: early enough that none of its requests meets an expired one. */
export const renewalOf = ({ issuedAt, expiresAt }: Tokens): number =>
  expiresAt - Math.min(LONGEST_LEAD_MS, (expiresAt - issuedAt) / 3);

/** Who is signed in. A session lives in its browser's cookies. */
export class Sessions {
  /** Emits the ID of a session that has been signed out of. */
  readonly ended = new Emitter<string>();
  readonly #refreshes = new LRUCache<string, Promise<Tokens>>({ max: MAX_REMEMBERED, ttl: REUSE_MS });
  readonly #signedOut = new LRUCache<string, true>({ max: MAX_REMEMBERED, ttl: LONGEST_SESSION_MS });

  constructor(
    private readonly provider: Provider,
    private readonly cookies: SealedCookies,
    private readonly origin: string,
  ) {}

  begin(response: ServerResponse, tokens: Tokens): Promise<void> {
    return this.#save(response, { ...tokens, id: randomUUID(), endsAt: Date.now() + LONGEST_SESSION_MS });
  }

  /** Its ID token may have expired. Another site's page has none, even one that `--allow-origin` lets call. */
  async of(request: IncomingMessage): Promise<UserSession | undefined> {
    if ((request.headers.origin ?? this.origin) !== this.origin) return undefined;
    const session = await this.cookies.read<UserSession>(request, COOKIE);
    return session && !this.#signedOut.has(session.id) ? session : undefined;
  }

  /** With a new ID token, or else with the old one while that lasts. Throws `ProviderError`. */
  async renewed(session: UserSession, response: ServerResponse): Promise<UserSession> {
    try {
      const renewed = { ...session, ...(await this.#refresh(session)) };
      await this.#save(response, renewed);
      return renewed;
    } catch (error) {
      if (!(error instanceof ProviderError)) throw error;
      if (Date.now() < session.expiresAt) return session;
      if (!error.isPassing) this.cookies.clear(response, COOKIE);
      throw error;
    }
  }

  end(session: UserSession | undefined, response: ServerResponse): void {
    this.cookies.clear(response, COOKIE);
    if (!session) return;
    this.#signedOut.set(session.id, true);
    this.ended.emit(session.id);
  }

  #refresh({ id, refreshToken, subject, issuedAt }: UserSession): Promise<Tokens> {
    if (!refreshToken) throw new ProviderError('the ID token has expired, and there is no refresh token');
    const key = `${id} ${issuedAt}`;
    let refreshing = this.#refreshes.get(key);
    if (!refreshing) {
      this.#refreshes.set(key, (refreshing = this.provider.refresh(refreshToken, subject)));
      refreshing.catch(() => this.#refreshes.delete(key));
    }
    return refreshing;
  }

  async #save(response: ServerResponse, session: UserSession): Promise<void> {
    await this.cookies.write(response, COOKIE, session, session.endsAt).catch((error: unknown) => {
      if (!(error instanceof CookieTooLargeError)) throw error;
      throw new ProviderError('the tokens are too large for cookies; have the identity provider list fewer groups');
    });
  }
}
