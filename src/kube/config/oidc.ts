import { isDeepStrictEqual } from 'node:util';
import type { Clock } from '../../runtime/clock.js';
import { asNumber, asRecord, asText, type JsonRecord } from '../../runtime/json.js';
import { type HttpResponse, parseJson, readAll } from '../client/http.js';
import { download, requestUrl } from '../client/url-request.js';
import { CredentialsError, errorMessage } from '../errors.js';
import type { IssuedCredential } from './exec-plugin.js';
import { readProviderSettings, saveProviderSettings } from './kubeconfig-update.js';
import type { ClusterConfig } from './kubeconfig.js';
import { readAuthorities } from './request-options.js';

/** A token that is about to expire might not last until it arrives. */
const EXPIRY_MARGIN_MS = 10_000;
const MAX_ANSWER_BYTES = 2 ** 20;

/** `auth-provider: oidc`, as in kubectl. client-node 1.4 cannot refresh a token. */
export class OidcProvider {
  #settings: JsonRecord;
  /** As they were when the kubeconfig was last read or written. */
  #stored: JsonRecord;

  constructor(
    private readonly config: ClusterConfig,
    private readonly clock: Clock,
    private readonly warn: (message: string) => void,
  ) {
    this.#settings = this.#stored = asRecord(asRecord(config.user.authProvider).config);
  }

  async issue(signal: AbortSignal): Promise<IssuedCredential> {
    // kubectl may have refreshed meanwhile, and an issuer may take each refresh token only once.
    const stored = readProviderSettings(this.config.source);
    if (stored && !isDeepStrictEqual(stored, this.#stored)) this.#settings = this.#stored = stored;
    if (this.#current().expiresAt <= this.clock.now()) await this.#refresh(signal);
    return this.#current();
  }

  #current(): IssuedCredential {
    const token = asText(this.#settings['id-token']);
    return { token, expiresAt: expiryOf(token) - EXPIRY_MARGIN_MS };
  }

  async #refresh(signal: AbortSignal): Promise<void> {
    const { source } = this.config;
    let tokens: Record<string, string>;
    try {
      tokens = await requestTokens(this.#settings, this.clock, signal);
    } catch (error) {
      throw new CredentialsError(`the id-token of ${source.user} cannot be refreshed: ${errorMessage(error)}`);
    }
    this.#settings = { ...this.#settings, ...tokens };
    try {
      await saveProviderSettings(source, tokens, this.clock);
      this.#stored = this.#settings;
    } catch (error) {
      this.warn(`The new tokens of ${source.user} were not saved: ${errorMessage(error)}.`);
    }
  }
}

/** 0 for a token that is missing or is no JWT, so that it is refreshed. */
function expiryOf(token: string | undefined): number {
  try {
    return (asNumber(asRecord(parseJson(Buffer.from(token?.split('.')[1] ?? '', 'base64url'))).exp) ?? 0) * 1000;
  } catch {
    return 0;
  }
}

async function requestTokens(settings: JsonRecord, clock: Clock, signal: AbortSignal): Promise<Record<string, string>> {
  const required = (name: string): string => {
    const value = asText(settings[name]);
    if (!value) throw new Error(`its auth-provider has no ${name}`);
    return value;
  };
  const grant = { grant_type: 'refresh_token', refresh_token: required('refresh-token') };
  const [id, secret] = [required('client-id'), asText(settings['client-secret'])];
  const discovery = webUrl(`${required('idp-issuer-url').replace(/\/$/, '')}/.well-known/openid-configuration`);
  if (!discovery) throw new Error('its idp-issuer-url is not a URL');
  const ca = readAuthorities({
    field: 'idp-certificate-authority',
    owner: 'its auth-provider',
    file: asText(settings['idp-certificate-authority']),
    data: asText(settings['idp-certificate-authority-data']),
  });

  const metadata = await answerOf(await download(discovery, { ca, signal }, clock));
  const endpoint = webUrl(asText(metadata.token_endpoint) ?? '');
  if (!endpoint) throw new Error('the issuer names no token_endpoint');
  const post = async (form: Record<string, string>, more = {}): Promise<JsonRecord> => {
    const headers = { accept: 'application/json', 'content-type': 'application/x-www-form-urlencoded', ...more };
    const body = new URLSearchParams({ ...grant, ...form }).toString();
    return answerOf(await requestUrl(endpoint, { method: 'POST', headers, body, ca, signal }, clock));
  };
  // Issuers differ in where they want the client named, so kubectl tries the header and then the form.
  const basic = Buffer.from(`${encodeURIComponent(id)}:${encodeURIComponent(secret ?? '')}`).toString('base64');
  const answer = await post({}, { authorization: `Basic ${basic}` }).catch(() =>
    post({ client_id: id, ...(secret && { client_secret: secret }) }),
  );
  const token = asText(answer.id_token);
  if (!token) throw new Error('the issuer gave no id_token');
  return { 'id-token': token, 'refresh-token': asText(answer.refresh_token) ?? grant.refresh_token };
}

const webUrl = (text: string): URL | undefined =>
  /^https?:\/\//i.test(text) && URL.canParse(text) ? new URL(text) : undefined;

async function answerOf({ status, body }: HttpResponse): Promise<JsonRecord> {
  const bytes = await readAll(body, MAX_ANSWER_BYTES);
  if (status < 300) return asRecord(parseJson(bytes));
  const isSpent = bytes.includes('"invalid_grant"');
  throw new Error(isSpent ? 'the issuer refused the refresh-token; sign in again' : `the issuer answered ${status}`);
}
