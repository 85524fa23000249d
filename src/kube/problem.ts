import {
  ApiError,
  ConnectionError,
  CredentialsError,
  isAdmissionDenial,
  isNamespaceTerminating,
  isStorageInitializing,
  MalformedResponseError,
  ResponseTooLargeError,
} from './errors.js';
import { type GroupResource, resourceName } from './resource-type.js';

export const PROBLEM_CODES = [
  'SERVICE_FORBIDDEN',
  'TYPE_NOT_SERVED',
  'UNREACHABLE',
  'INVALID_SPEC',
  'UNSUPPORTED',
  'DISABLED',
  'TOO_LARGE',
  'UNKNOWN',
] as const;

export type ProblemCode = (typeof PROBLEM_CODES)[number];

/** Shown to callers, so the message is always our own wording and never a remote server's. */
export interface Problem {
  readonly code: ProblemCode;
  readonly message: string;
  /** Set if the message can name a namespace or an object, for callers who have no right to know of those. */
  readonly withoutNames?: string | undefined;
}

/** What was being tried: `list` and `pods in namespace web`, say. */
export interface Attempt {
  readonly verb: string;
  readonly target: string;
}

export function attemptOn(verb: string, type: GroupResource, namespace: string | undefined): Attempt {
  return { verb, target: resourceName(type) + (namespace ? ` in namespace ${namespace}` : '') };
}

export function forbidden({ verb, target }: Attempt): Problem {
  return { code: 'SERVICE_FORBIDDEN', message: `kygraph may not ${verb} ${target}.` };
}

export function notServed(target: string): Problem {
  return { code: 'TYPE_NOT_SERVED', message: `The cluster does not serve ${target}.` };
}

/** Why a 403 was given, if no right would have helped. */
function refusalBesidesRights(error: ApiError): string | undefined {
  if (isNamespaceTerminating(error)) return 'the namespace is being deleted';
  if (isAdmissionDenial(error)) return 'an admission webhook or policy denies it';
  if (/is forbidden: (exceeded|failed) quota/.test(error.detail())) return 'a ResourceQuota does not allow it';
  return error.detail().includes('namespace may not be deleted') ? 'Kubernetes protects that namespace' : undefined;
}

export function problemOf(error: unknown, attempt: Attempt): Problem {
  const failed = (code: ProblemCode, why: string): Problem => ({
    code,
    message: `Cannot ${attempt.verb} ${attempt.target}: ${why}.`,
  });
  if (error instanceof ApiError) {
    const refusal = error.status === 403 ? refusalBesidesRights(error) : undefined;
    if (refusal) return failed('UNKNOWN', refusal);
    if (error.status === 403) return forbidden(attempt);
    if (error.status === 404) return notServed(attempt.target);
    if (error.status === 401) return failed('SERVICE_FORBIDDEN', "the API server rejected kygraph's credentials");
    if (isStorageInitializing(error)) return failed('UNREACHABLE', 'the API server is still filling its watch cache');
    if (error.status === 429) return failed('UNREACHABLE', 'the API server is throttling requests (429)');
    return failed(error.status >= 500 ? 'UNREACHABLE' : 'UNKNOWN', error.message);
  }
  if (error instanceof ConnectionError) return failed('UNREACHABLE', error.message);
  if (error instanceof CredentialsError) return failed('SERVICE_FORBIDDEN', error.message);
  if (error instanceof ResponseTooLargeError) return failed('TOO_LARGE', error.message);
  if (error instanceof MalformedResponseError) return failed('UNKNOWN', error.message);
  return failed('UNKNOWN', 'an unexpected error occurred');
}

export function sameProblem(a: Problem | undefined, b: Problem | undefined): boolean {
  return a?.code === b?.code && a?.message === b?.message;
}
