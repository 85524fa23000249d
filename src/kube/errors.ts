import { errorCode } from '../runtime/errors.js';
import { asNumber, asRecord, asRecords, asText } from '../runtime/json.js';

/** The API server answered with a failure, as an HTTP status or inside a watch. */
export class ApiError extends Error {
  readonly reason: string | undefined;
  readonly causes: readonly string[];
  /** The fields that a 422 finds fault with. */
  readonly fields: readonly string[];
  readonly retryAfterMs: number | undefined;
  /** With a 410 for a later page of a list: what goes on from there in a newer snapshot. */
  readonly continueToken: string | undefined;
  readonly #detail: string;

  constructor(
    readonly status: number,
    body?: unknown,
    retryAfterSeconds?: number,
  ) {
    super(`the API server answered ${status}`);
    const { reason, message, details, metadata } = asRecord(body);
    this.continueToken = asText(asRecord(metadata).continue);
    this.reason = asText(reason);
    this.causes = asRecords(asRecord(details).causes).flatMap((cause) => asText(cause.reason) ?? []);
    this.fields = asRecords(asRecord(details).causes).flatMap((cause) => asText(cause.field) ?? []);
    const seconds = retryAfterSeconds ?? asNumber(asRecord(details).retryAfterSeconds);
    this.retryAfterMs = seconds === undefined ? undefined : seconds * 1000;
    this.#detail = asText(message) ?? '';
  }

  /** The server's own words, which can quote an object. Private so that logging the error cannot leak them. */
  detail(): string {
    return this.#detail;
  }
}

/** No complete answer came. */
export class ConnectionError extends Error {
  constructor(
    /** What happened, in our own words: "the connection was refused". */
    message: string,
    /** False when the request certainly never left this process. */
    readonly maybeSent: boolean,
  ) {
    super(message);
  }
}

/** No trusted authority signed the server's certificate. */
export class UntrustedServerError extends ConnectionError {}

const NEVER_CONNECTED: Readonly<Record<string, string>> = {
  ECONNREFUSED: 'the connection was refused',
  ENOTFOUND: 'the host name is not known',
  EAI_AGAIN: 'the host name could not be looked up',
  EHOSTUNREACH: 'there is no route to the host',
  ENETUNREACH: 'there is no route to the host',
};

/** Puts a socket's error into our own words. */
export function connectionError(error: unknown): ConnectionError {
  if (error instanceof ConnectionError) return error;
  const code = errorCode(error) ?? 'unknown';
  const refusal = NEVER_CONNECTED[code];
  if (refusal) return new ConnectionError(refusal, false);
  if (/SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)|CERT_SIGNATURE|CERT_UNTRUSTED/.test(code))
    return new UntrustedServerError(`TLS failed (${code})`, false);
  if (/CERT|SIGNATURE|TLS|SSL|EPROTO/.test(code)) return new ConnectionError(`TLS failed (${code})`, false);
  return new ConnectionError('the connection was lost', true);
}

/** No credentials could be obtained, so nothing was sent. */
export class CredentialsError extends Error {}

/** An answer came, but not in the promised format. */
export class MalformedResponseError extends Error {}

export class ResponseTooLargeError extends Error {
  constructor(readonly limitBytes: number) {
    super(`the answer is larger than ${Math.round(limitBytes / 2 ** 20)} MiB`);
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): error is ApiError {
  return error instanceof ApiError && statuses.includes(error.status);
}

/** The server no longer has, or does not yet have, the resource version asked for. Only a new list helps. */
export function isVersionLost(error: unknown): boolean {
  return error instanceof ApiError && (error.status === 410 || error.causes.includes('ResourceVersionTooLarge'));
}

/** The API server fills its watch cache for a custom resource when it is first asked, and until then refuses a watch with a 429. */
export function isStorageInitializing(error: unknown): boolean {
  return hasStatus(error, 429) && error.detail().includes('storage is (re)initializing');
}

/** An admission webhook or policy refused a write. Status and reason alone do not tell this from RBAC. */
export function isAdmissionDenial(error: unknown): boolean {
  return error instanceof ApiError && /denied (the )?request/.test(error.detail());
}

/** Nothing can be created in a namespace that is being deleted. It is refused with a 403, whatever the rights. */
export function isNamespaceTerminating(error: unknown): boolean {
  return error instanceof ApiError && error.causes.includes('NamespaceTerminating');
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
