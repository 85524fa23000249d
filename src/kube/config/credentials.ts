import type http from 'node:http';
import type { Clock } from '../../runtime/clock.js';
import { agentFor } from '../client/agent.js';
import { type CredentialIssuer, issuerOf } from './credential-issuer.js';
import type { IssuedCredential } from './exec-plugin.js';
import type { ClusterConfig } from './kubeconfig.js';
import {
  bearer,
  checkKeyPair,
  impersonationHeaders,
  type KeyPair,
  type Named,
  readAuthorization,
  readClientKeyPair,
  readClusterAuthorities,
} from './request-options.js';

/** Everything that identifies a request: a client certificate lives in the agent. */
export interface Grant {
  readonly agent: http.Agent;
  readonly headers: http.OutgoingHttpHeaders;
}

export interface Credentials {
  grant(): Promise<Grant>;
  /** The server rejected `grant`. True if asking again might give a different one. */
  reject(grant: Grant): boolean;
}

const REREAD_MS = 60_000;
/** However many loops fail at once, a credential plugin is run no more often than this. */
const MIN_REREAD_MS = 1000;

/** A kubeconfig user's credentials, read again each minute and after a rejection, so that rotation is followed. */
export class ConfigCredentials implements Credentials {
  readonly #issuer: CredentialIssuer | undefined;
  readonly #open = new AbortController();
  #issued: IssuedCredential | undefined;
  #cached: { readonly grant: Promise<Grant>; readonly at: number; value?: Grant; expiresAt: number } | undefined;
  #pooled: { readonly tls: string; readonly agent: http.Agent } | undefined;

  constructor(
    private readonly config: ClusterConfig,
    private readonly clock: Clock,
    warn: (message: string) => void = () => undefined,
  ) {
    this.#issuer = issuerOf(config, clock, warn);
  }

  grant(): Promise<Grant> {
    const { clock } = this;
    if (this.#cached && clock.now() < this.#cached.expiresAt) return this.#cached.grant;
    const grant = this.#read();
    // However long a plugin waits for its user, no second one is started beside it.
    const cached = (this.#cached = {
      grant,
      at: clock.now(),
      expiresAt: Infinity,
      value: undefined as Grant | undefined,
    });
    grant.then(
      (value) => {
        const left = Math.min(REREAD_MS, (this.#issued?.expiresAt ?? Infinity) - clock.now());
        cached.value = value;
        cached.expiresAt = clock.now() + Math.max(MIN_REREAD_MS, left);
      },
      () => (cached.expiresAt = clock.now() + MIN_REREAD_MS),
    );
    return grant;
  }

  reject(grant: Grant): boolean {
    if (this.#cached?.value !== grant) return true;
    if (this.clock.now() < this.#cached.at + MIN_REREAD_MS) return false;
    this.#cached = this.#issued = undefined;
    return true;
  }

  /** Also ends a plugin that is running. */
  close(): void {
    this.#open.abort();
    this.#pooled?.agent.destroy();
  }

  async #read(): Promise<Grant> {
    const { config } = this;
    const ca = readClusterAuthorities(config);
    const issued = this.#issuer && (await this.#issue(this.#issuer));
    const authorization = issued?.authorization ?? readAuthorization(config);
    return {
      agent: this.#agentFor(ca, issued?.keyPair ?? readClientKeyPair(config)),
      headers: { ...impersonationHeaders(config), ...(authorization && { Authorization: authorization }) },
    };
  }

  async #issue(issuer: CredentialIssuer): Promise<{ authorization: string | undefined; keyPair: KeyPair | undefined }> {
    const isCurrent = this.clock.now() < (this.#issued?.expiresAt ?? 0);
    const issued = (isCurrent ? this.#issued : undefined) ?? (await issuer.issue(this.#open.signal));
    const { token, cert, key } = issued;
    const named = (what: string, content: string): Named => ({ content, name: `the ${what} from ${issuer.name}` });
    const authorization = token && bearer(named('token', token));
    const keyPair = cert && key ? checkKeyPair(named('certificate', cert), named('key', key)) : undefined;
    this.#issued = issued;
    return { authorization, keyPair };
  }

  /** One agent is kept for as long as the certificates hold. */
  #agentFor(ca: string[] | undefined, keyPair: KeyPair | undefined): http.Agent {
    const tls = JSON.stringify([ca, keyPair]);
    if (this.#pooled?.tls !== tls) {
      const { proxyUrl, server, skipTLSVerify, tlsServerName } = this.config.cluster;
      const options = {
        keepAlive: true,
        maxFreeSockets: 32,
        timeout: 60_000,
        ca,
        ...keyPair,
        ...(skipTLSVerify && { rejectUnauthorized: false }),
        ...(tlsServerName && { servername: tlsServerName }),
      };
      this.#pooled = { tls, agent: agentFor(new URL(server), options, proxyUrl ? new URL(proxyUrl) : undefined) };
    }
    return this.#pooled.agent;
  }
}

/** The same cluster with no identity at all: no token, client certificate or impersonation. */
export function anonymousConfig(config: ClusterConfig): ClusterConfig {
  return { ...config, user: { name: 'user' }, exec: undefined, tokenFile: undefined, impersonation: undefined };
}

export function bearerCredentials(anonymous: Credentials, token: string): Credentials {
  return {
    grant: async () => ({ agent: (await anonymous.grant()).agent, headers: { Authorization: `Bearer ${token}` } }),
    reject: () => false,
  };
}
