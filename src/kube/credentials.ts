import { readFile } from 'node:fs/promises';
import http from 'node:http';
import https from 'node:https';
import type { Clock } from './clock.js';
import { CredentialsError, errorCode } from './errors.js';
import { asRecord, asText } from './json.js';
import type { ClusterConfig } from './kubeconfig.js';
import { type OptionsReader, optionsReader } from './request-options.js';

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
const PLUGIN_TIMEOUT_MS = 30_000;

/** Node would name a pool by the whole text of its certificates, several times a request. Here they never differ. */
class OneIdentityAgent extends https.Agent {
  override getName({ host, port }: https.RequestOptions = {}): string {
    return `${host ?? ''}:${port ?? ''}`;
  }
}

/** A kubeconfig user's credentials, read again each minute and after a rejection, so that rotation is followed. */
export class ConfigCredentials implements Credentials {
  #readOptions: OptionsReader;
  #cached: { readonly grant: Promise<Grant>; readonly at: number; value?: Grant; expiresAt: number } | undefined;
  #pooled: { readonly tls: string; readonly agent: http.Agent } | undefined;

  constructor(
    private readonly config: ClusterConfig,
    private readonly clock: Clock,
  ) {
    this.#readOptions = optionsReader(config);
  }

  grant(): Promise<Grant> {
    const now = this.clock.now();
    if (this.#cached && now < this.#cached.expiresAt) return this.#cached.grant;
    const grant = this.#read();
    const cached = (this.#cached = {
      grant,
      at: now,
      expiresAt: now + REREAD_MS,
      value: undefined as Grant | undefined,
    });
    grant.then(
      (value) => (cached.value = value),
      () => (cached.expiresAt = this.clock.now() + MIN_REREAD_MS),
    );
    return grant;
  }

  reject(grant: Grant): boolean {
    if (this.#cached?.value !== grant) return true;
    if (this.clock.now() < this.#cached.at + MIN_REREAD_MS) return false;
    this.#cached = undefined;
    // client-node remembers a plugin's token until it expires, even one that has been revoked.
    this.#readOptions = optionsReader(this.config);
    return true;
  }

  close(): void {
    this.#pooled?.agent.destroy();
  }

  async #read(): Promise<Grant> {
    const { tokenFile, impersonateGroups, user } = this.config;
    let options: https.RequestOptions;
    const headers: http.OutgoingHttpHeaders = {};
    let cancel = (): void => undefined;
    try {
      options = await new Promise((resolve, reject) => {
        cancel = this.clock.after(PLUGIN_TIMEOUT_MS, () => {
          reject(new Error('timed out'));
        });
        this.#readOptions().then(resolve, reject);
      });
      if (options.auth) headers.Authorization = `Basic ${Buffer.from(options.auth).toString('base64')}`;
      Object.assign(headers, options.headers);
      if (tokenFile) headers.Authorization = `Bearer ${(await readFile(tokenFile, 'utf8')).trim()}`;
    } catch (error) {
      // A plugin's output may hold secrets, so only the path and the error's code are kept.
      const path = asText(asRecord(error).path);
      if (path) throw new CredentialsError(`${path} could not be opened (${errorCode(error) ?? 'unknown error'})`);
      throw new CredentialsError(`the credential plugin ${asText(asRecord(user.exec).command) ?? 'in use'} failed`);
    } finally {
      cancel();
    }
    if (impersonateGroups.length > 0) headers['Impersonate-Group'] = [...impersonateGroups];
    return { agent: this.#agentFor(options), headers };
  }

  /** client-node makes an agent without keep-alive each time. One is kept for as long as the certificates hold. */
  #agentFor({ agent, ca, cert, key, servername, rejectUnauthorized }: https.RequestOptions): http.Agent {
    const tls = JSON.stringify([ca, cert, key]);
    if (this.#pooled?.tls !== tls) {
      const { proxyUrl, server } = this.config.cluster;
      const pooling = { keepAlive: true, maxFreeSockets: 32, timeout: 60_000 };
      const verification = rejectUnauthorized === undefined ? {} : { rejectUnauthorized };
      const direct = server.startsWith('http:')
        ? new http.Agent(pooling)
        : new OneIdentityAgent({ ...pooling, ...verification, ca, cert, key, ...(servername ? { servername } : {}) });
      this.#pooled = { tls, agent: proxyUrl ? (agent as http.Agent) : direct };
    }
    return this.#pooled.agent;
  }
}

/** The same cluster with no identity at all: no token, client certificate or impersonation. */
export function anonymousConfig(config: ClusterConfig): ClusterConfig {
  return { ...config, user: { name: 'user' }, tokenFile: undefined, impersonateGroups: [] };
}

export function bearerCredentials(anonymous: Credentials, token: string): Credentials {
  return {
    grant: async () => ({ agent: (await anonymous.grant()).agent, headers: { Authorization: `Bearer ${token}` } }),
    reject: () => false,
  };
}
