import { writeJson } from '../../formats/json-text.js';
import type { Clock } from '../../runtime/clock.js';
import { asRecord, type JsonRecord } from '../../runtime/json.js';
import type { Credentials } from '../config/credentials.js';
import { ApiError } from '../errors.js';
import { exchange, type HttpResponse, parseJson, readAll } from './http.js';

export interface RequestOptions {
  readonly query?: Readonly<Record<string, string | undefined>>;
  readonly headers?: Readonly<Record<string, string>>;
  readonly signal?: AbortSignal | undefined;
  /** Default 30 s. */
  readonly answerTimeoutMs?: number;
  /** Default 30 s. */
  readonly idleTimeoutMs?: number;
}

const REVIEW_GROUPS = {
  TokenReview: 'authentication.k8s.io',
  SelfSubjectReview: 'authentication.k8s.io',
  SubjectAccessReview: 'authorization.k8s.io',
  SelfSubjectAccessReview: 'authorization.k8s.io',
  SelfSubjectRulesReview: 'authorization.k8s.io',
} as const;

/** All that an observing controller is given. Failures are `ApiError`, `ConnectionError` or `CredentialsError`. */
export interface KubeReader {
  /** Resolves when a 2xx or 304 response begins. */
  open(path: string, options?: RequestOptions): Promise<HttpResponse>;
  get(path: string, options?: RequestOptions): Promise<JsonRecord>;
  /** Asks a question by POST, which stores nothing, and gives the answer's `status`. */
  review(kind: keyof typeof REVIEW_GROUPS, spec: JsonRecord, signal?: AbortSignal): Promise<JsonRecord>;
}

export interface WriteOptions extends RequestOptions {
  /** The server authorises, admits and validates the write, and stores nothing. */
  readonly dryRun?: boolean;
  /** See `fenced`. */
  readonly guard?: () => void;
}

export interface KubeWriter {
  create(path: string, object: unknown, options?: WriteOptions): Promise<JsonRecord>;
  update(path: string, object: unknown, options?: WriteOptions): Promise<JsonRecord>;
  /** A JSON merge patch. A `metadata.resourceVersion` in it is a precondition. */
  patch(path: string, patch: unknown, options?: WriteOptions): Promise<JsonRecord>;
  delete(path: string, deleteOptions?: JsonRecord, options?: WriteOptions): Promise<JsonRecord>;
}

const DEFAULT_TIMEOUT_MS = 30_000;
const MAX_RESPONSE_BYTES = 256 * 2 ** 20;
const MAX_ERROR_BYTES = 2 ** 20;

/** The API server as one identity. It tries again only to replace rejected credentials. */
export class KubeClient implements KubeReader, KubeWriter {
  readonly server: URL;

  constructor(
    server: string,
    private readonly credentials: Credentials,
    private readonly clock: Clock,
  ) {
    this.server = new URL(server);
  }

  open(path: string, options: RequestOptions = {}): Promise<HttpResponse> {
    return this.send('GET', path, undefined, options);
  }

  get(path: string, options: RequestOptions = {}): Promise<JsonRecord> {
    return this.#json('GET', path, undefined, options);
  }

  async review(kind: keyof typeof REVIEW_GROUPS, spec: JsonRecord, signal?: AbortSignal): Promise<JsonRecord> {
    const apiVersion = `${REVIEW_GROUPS[kind]}/v1`;
    const path = `/apis/${apiVersion}/${kind.toLowerCase()}s`;
    return asRecord((await this.create(path, { apiVersion, kind, spec }, { signal, answerTimeoutMs: 5000 })).status);
  }

  create(path: string, object: unknown, options: WriteOptions = {}): Promise<JsonRecord> {
    return this.#json('POST', path, object, options);
  }

  update(path: string, object: unknown, options: WriteOptions = {}): Promise<JsonRecord> {
    return this.#json('PUT', path, object, options);
  }

  patch(path: string, patch: unknown, options: WriteOptions = {}): Promise<JsonRecord> {
    const headers = { 'content-type': 'application/merge-patch+json', ...options.headers };
    return this.#json('PATCH', path, patch, { ...options, headers });
  }

  delete(path: string, deleteOptions: JsonRecord = {}, options: WriteOptions = {}): Promise<JsonRecord> {
    // When a DELETE has a body the server reads its options from there alone, and ignores `?dryRun`.
    const body = { ...deleteOptions, ...(options.dryRun ? { dryRun: ['All'] } : {}) };
    return this.#json('DELETE', path, body, options);
  }

  /** `body` is JSON text. */
  async send(method: string, path: string, body: string | undefined, options: WriteOptions): Promise<HttpResponse> {
    const query = new URLSearchParams(options.dryRun ? { dryRun: 'All' } : {});
    for (const [name, value] of Object.entries(options.query ?? {})) if (value !== undefined) query.set(name, value);
    for (let isRetry = false; ; isRetry = true) {
      const grant = await this.credentials.grant();
      const response = await exchange(
        {
          origin: this.server,
          path: this.server.pathname.replace(/\/$/, '') + path + (query.size > 0 ? `?${query.toString()}` : ''),
          method,
          body,
          agent: grant.agent,
          headers: {
            'user-agent': 'kygraph',
            accept: 'application/json',
            ...(body === undefined ? {} : { 'content-type': 'application/json' }),
            ...options.headers,
            ...grant.headers,
          },
          signal: options.signal,
          guard: options.guard,
          answerTimeoutMs: options.answerTimeoutMs ?? DEFAULT_TIMEOUT_MS,
          idleTimeoutMs: options.idleTimeoutMs ?? DEFAULT_TIMEOUT_MS,
        },
        this.clock,
      );
      if (response.status < 300 || response.status === 304) return response;
      const error = await failureOf(response);
      if (error.status !== 401 || !this.credentials.reject(grant) || isRetry) throw error;
    }
  }

  async #json(method: string, path: string, body: unknown, options: WriteOptions): Promise<JsonRecord> {
    const response = await this.send(method, path, body === undefined ? undefined : writeJson(body), options);
    return asRecord(parseJson(await readAll(response.body, MAX_RESPONSE_BYTES)));
  }
}

async function failureOf({ status, headers, body }: HttpResponse): Promise<ApiError> {
  const content = await readAll(body, MAX_ERROR_BYTES)
    .then((bytes) => parseJson(bytes))
    .catch(() => undefined);
  const retryAfter = Number(headers['retry-after']);
  return new ApiError(status, content, retryAfter >= 0 ? retryAfter : undefined);
}
