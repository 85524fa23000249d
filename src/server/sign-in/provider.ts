import * as oidc from 'openid-client';
import { readAll } from '../../kube/client/http.js';
import { requestUrl } from '../../kube/client/url-request.js';
import { ConnectionError } from '../../kube/errors.js';
import { systemClock } from '../../runtime/clock.js';
import { errorCode } from '../../runtime/errors.js';
import { asRecord, asText } from '../../runtime/json.js';

export interface ProviderOptions {
  readonly issuer: URL;
  readonly clientId: string;
  readonly clientSecret: string | undefined;
  /** Beside `openid`. By default, those of `USUAL_SCOPES` that the provider has. */
  readonly scopes: readonly string[] | undefined;
  readonly ca: string[] | undefined;
}

/** What ties the provider's answer to the browser that set out. */
export interface Challenge {
  readonly state: string;
  readonly nonce: string;
  readonly verifier: string;
}

export interface Tokens {
  readonly idToken: string;
  readonly refreshToken: string | undefined;
  readonly subject: string;
  readonly user: string;
  readonly issuedAt: number;
  readonly expiresAt: number;
}

/** The message is a clause in our own words, and holds no token. */
export class ProviderError extends Error {
  constructor(
    message: string,
    /** Whether the same might succeed later. */
    readonly isPassing = false,
  ) {
    super(message);
  }
}

const USUAL_SCOPES = ['email', 'profile', 'groups', 'offline_access'];
const TIMEOUT_SECONDS = 10;
const MAX_ANSWER_BYTES = 2 ** 20;

const BAD_CLAIMS: Readonly<Record<string, string>> = {
  aud: 'the ID token is for another audience than this client',
  azp: 'the ID token is for another audience than this client',
  exp: 'the ID token has expired',
  iss: 'the ID token is from another issuer',
  nonce: 'the ID token is from another sign-in',
};

function explained(error: unknown): ProviderError {
  for (let cause = error; cause instanceof Error; cause = cause.cause) {
    if (cause instanceof ProviderError) return cause;
    if (cause instanceof ConnectionError)
      return new ProviderError(`the identity provider cannot be reached: ${cause.message}`, true);
    if (cause instanceof oidc.ResponseBodyError || cause instanceof oidc.AuthorizationResponseError)
      return new ProviderError(`the identity provider refused (${/^\w{1,40}$/.exec(cause.error)?.[0] ?? 'error'})`);
    if (cause instanceof oidc.WWWAuthenticateChallengeError)
      return new ProviderError("the identity provider does not accept kygraph's client ID and secret");
    const { claim, attribute } = asRecord(cause.cause);
    const bad = BAD_CLAIMS[asText(claim) ?? ''];
    if (bad) return new ProviderError(bad);
    if (attribute === 'issuer') return new ProviderError('the identity provider has another name than --oidc-issuer');
  }
  return new ProviderError(`the identity provider's answer cannot be used (${errorCode(error) ?? 'unknown'})`);
}

/** The OpenID provider, as kygraph's client sees it. It is first asked when it is first needed. Throws `ProviderError`. */
export class Provider {
  #config: Promise<oidc.Configuration> | undefined;

  constructor(
    private readonly options: ProviderOptions,
    private readonly callback: URL,
  ) {}

  begin(): Promise<{ url: URL; challenge: Challenge }> {
    return this.#with(async (config) => {
      const offered = config.serverMetadata().scopes_supported ?? [];
      const scopes = this.options.scopes ?? USUAL_SCOPES.filter((scope) => offered.includes(scope));
      const [state, nonce, verifier] = [oidc.randomState(), oidc.randomNonce(), oidc.randomPKCECodeVerifier()];
      const url = oidc.buildAuthorizationUrl(config, {
        redirect_uri: this.callback.href,
        scope: [...new Set(['openid', ...scopes])].join(' '),
        state,
        nonce,
        code_challenge: await oidc.calculatePKCECodeChallenge(verifier),
        code_challenge_method: 'S256',
        // OpenID Connect has a provider ignore `offline_access` without this.
        ...(scopes.includes('offline_access') && { prompt: 'consent' }),
      });
      return { url, challenge: { state, nonce, verifier } };
    });
  }

  /** `query` is what the browser came back with. */
  finish(query: URLSearchParams, { state, nonce, verifier }: Challenge): Promise<Tokens> {
    const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
    const url = new URL(`?${query.toString()}`, this.callback);
    return this.#with(async (config) => tokensOf(await oidc.authorizationCodeGrant(config, url, checks)));
  }

  refresh(refreshToken: string, subject: string): Promise<Tokens> {
    return this.#with(async (config) => {
      const tokens = tokensOf(await oidc.refreshTokenGrant(config, refreshToken));
      if (tokens.subject !== subject) throw new ProviderError('the new ID token is for another user');
      return { ...tokens, refreshToken: tokens.refreshToken ?? refreshToken };
    });
  }

  /** Revokes what the provider lets be revoked. Gives the page that ends the provider's own session, if it has one. */
  leave(refreshToken: string | undefined): Promise<URL | undefined> {
    return this.#with(async (config) => {
      const { revocation_endpoint: revokes, end_session_endpoint: ends } = config.serverMetadata();
      if (revokes && refreshToken) await oidc.tokenRevocation(config, refreshToken);
      // No `id_token_hint`, which would put the token in an address.
      return ends ? oidc.buildEndSessionUrl(config) : undefined;
    });
  }

  async #with<T>(work: (config: oidc.Configuration) => Promise<T>): Promise<T> {
    try {
      this.#config ??= this.#discover().catch((error: unknown) => {
        this.#config = undefined;
        throw new ProviderError(explained(error).message, true);
      });
      return await work(await this.#config);
    } catch (error) {
      throw explained(error);
    }
  }

  #discover(): Promise<oidc.Configuration> {
    const { issuer, clientId, clientSecret } = this.options;
    const authenticate: oidc.ClientAuth = (server, ...rest) => {
      const takesBasic = server.token_endpoint_auth_methods_supported?.includes('client_secret_basic') ?? true;
      const method = takesBasic ? oidc.ClientSecretBasic : oidc.ClientSecretPost;
      (clientSecret === undefined ? oidc.None() : method(clientSecret))(server, ...rest);
    };
    return oidc.discovery(issuer, clientId, undefined, authenticate, {
      timeout: TIMEOUT_SECONDS,
      [oidc.customFetch]: this.#fetch,
    });
  }

  /** Node's `fetch` knows neither the proxy variables nor `--oidc-ca-file`. */
  readonly #fetch: oidc.CustomFetch = async (url, { method, headers, body, signal }) => {
    const form = body instanceof URLSearchParams ? body.toString() : undefined;
    const request = { method, headers, body: form, signal, ca: this.options.ca };
    const answer = await requestUrl(new URL(url), request, systemClock);
    const bytes = await readAll(answer.body, MAX_ANSWER_BYTES);
    const { status } = answer;
    if (status >= 500 || status === 429) throw new ProviderError(`the identity provider answered ${status}`, true);
    const named = Object.entries(answer.headers).map(([name, value]): [string, string] => [name, String(value)]);
    return new Response(bytes.length > 0 ? new Uint8Array(bytes) : null, { status, headers: named });
  };
}

function tokensOf(answer: oidc.TokenEndpointResponse & oidc.TokenEndpointResponseHelpers): Tokens {
  const claims = answer.claims();
  if (!claims || !answer.id_token) throw new ProviderError('the identity provider gave no ID token');
  // The library lets half a minute pass, and the API server none.
  if (claims.exp * 1000 <= Date.now()) throw new ProviderError('the ID token has expired');
  return {
    idToken: answer.id_token,
    refreshToken: answer.refresh_token,
    subject: claims.sub,
    user: asText(claims.email) ?? asText(claims.preferred_username) ?? claims.sub,
    issuedAt: Date.now(),
    expiresAt: claims.exp * 1000,
  };
}
