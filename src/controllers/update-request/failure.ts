import { PolicyError } from '../../engine/plan/plan.js';
import { ApiError, ConnectionError, CredentialsError, hasStatus, isAdmissionDenial } from '../../kube/errors.js';
import { FencedError } from '../../kube/leader/fenced-writer.js';
import { type Attempt, type Problem, problemOf } from '../../kube/problem.js';
import { NotCurrentError } from '../manager/not-current.js';

const attempts = new WeakMap<object, Attempt>();

/** Remembers what was being tried. The error itself passes on unchanged, since the engine looks at its status. */
export async function trying<T>(attempt: Attempt, request: Promise<T>): Promise<T> {
  try {
    return await request;
  } catch (error) {
    if (error instanceof Error) attempts.set(error, attempt);
    throw error;
  }
}

/** The cluster's trouble and not the request's, so it uses up none of the request's attempts. */
export function isTransient(error: unknown): boolean {
  return (
    [ConnectionError, CredentialsError, FencedError, NotCurrentError].some((kind) => error instanceof kind) ||
    hasStatus(error, 401, 429, 502, 503, 504)
  );
}

/** Names the cause. From the server's own text only names are taken, since it can quote an object. */
export function describeFailure(error: unknown): Problem {
  if (error instanceof PolicyError) return { code: 'INVALID_SPEC', message: error.message };
  if (error instanceof NotCurrentError) return error.problem;
  const attempt = (error instanceof Error ? attempts.get(error) : undefined) ?? {
    verb: 'process',
    target: 'the request',
  };
  if (!(error instanceof ApiError)) return problemOf(error, attempt);

  const failed = (code: Problem['code'], why: string): Problem => ({
    code,
    message: `Cannot ${attempt.verb} ${attempt.target}: ${why}.`,
  });
  const detail = error.detail();
  const denier = /(?:admission webhook|ValidatingAdmissionPolicy) ["']([\w.-]+)["']/.exec(detail)?.[1];
  if (isAdmissionDenial(error))
    return failed('SERVICE_FORBIDDEN', `admission was denied${denier ? ` by ${denier}` : ''}`);
  const account = /is forbidden: User "([^"\n]+)" cannot /.exec(detail)?.[1];
  if (error.status === 403 && account)
    return { code: 'SERVICE_FORBIDDEN', message: `Forbidden: ${account} may not ${attempt.verb} ${attempt.target}.` };
  if (error.causes.includes('NamespaceTerminating')) return failed('INVALID_SPEC', 'the namespace is being deleted');
  if (error.status === 403)
    return failed('SERVICE_FORBIDDEN', 'it is forbidden, by a quota or by rights that the object would grant');
  if (error.status === 404) return failed('INVALID_SPEC', 'it or its namespace was not found');
  if (error.status === 409) return failed('UNKNOWN', 'the object keeps changing');
  if (error.status === 400 || error.status === 422)
    return failed(
      'INVALID_SPEC',
      `the object is invalid${error.fields.length > 0 ? ` at ${error.fields.join(', ')}` : ''}`,
    );
  return problemOf(error, attempt);
}
