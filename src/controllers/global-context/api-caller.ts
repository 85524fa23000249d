import type { KubeClient, KubeReader } from '../../kube/client/client.js';
import { type HttpResponse, parseJson, readAll } from '../../kube/client/http.js';
import { requestUrl } from '../../kube/client/url-request.js';
import { certificatesIn } from '../../kube/config/certificates.js';
import { ApiError, ConnectionError } from '../../kube/errors.js';
import { type Problem, problemOf } from '../../kube/problem.js';
import { childController } from '../../runtime/abort.js';
import type { Clock } from '../../runtime/clock.js';
import type { AllowList } from './allow-list.js';
import { type ApiCallSource, apiPathOf, type ServiceTarget, targetOf } from './definition.js';

const DEADLINE_MS = 30_000;
const MAX_SERVICE_BYTES = 10 * 2 ** 20;
const MAX_API_SERVER_BYTES = 64 * 2 ** 20;

class ServiceStatusError extends Error {
  constructor(readonly status: number) {
    super(`the service answered ${status}${status >= 300 && status < 400 ? ', and redirects are not followed' : ''}`);
  }
}

/** Makes the calls that entries describe. Only a GET of the API server carries kygraph's credentials. */
export class ApiCaller {
  constructor(
    private readonly reader: KubeReader,
    private readonly anonymous: Pick<KubeClient, 'send'>,
    private readonly allowList: AllowList,
    private readonly clock: Clock,
  ) {}

  /** Why this call will not be made. */
  refusal(source: ApiCallSource): Problem | undefined {
    const { service, method } = source;
    if (!service && method === 'GET') return undefined;
    const url = service ? new URL(service.url) : this.allowList.onApiServer(targetOf(source));
    if (this.allowList.allows(url)) return undefined;
    const message = `A ${method} to ${targetOf(source)} is made only if kygraph is started with --allow-service for it.`;
    return { code: 'DISABLED', message };
  }

  /** A GET of the API server is made as `reader`, by default kygraph. */
  async call(source: ApiCallSource, signal: AbortSignal, reader = this.reader): Promise<unknown> {
    const attempt = childController(signal);
    const cancel = this.clock.after(DEADLINE_MS, () => {
      attempt.abort();
    });
    try {
      const response = await this.#send(source, attempt.signal, reader);
      const bytes = await readAll(response.body, source.service ? MAX_SERVICE_BYTES : MAX_API_SERVER_BYTES);
      return parseJson(bytes);
    } catch (error) {
      const timedOut = attempt.signal.aborted && !signal.aborted;
      throw timedOut ? new ConnectionError(`no complete answer came within ${DEADLINE_MS / 1000} s`, true) : error;
    } finally {
      cancel();
      attempt.abort();
    }
  }

  describe(error: unknown, source: ApiCallSource): Problem {
    const attempt = { verb: source.method.toLowerCase(), target: targetOf(source) };
    const unreachable = (why: string): Problem => ({
      code: 'UNREACHABLE',
      message: `Cannot ${attempt.verb} ${attempt.target}: ${why}.`,
    });
    if (error instanceof ServiceStatusError) return unreachable(error.message);
    if (error instanceof ApiError && source.method === 'POST' && [401, 403].includes(error.status)) {
      return { ...unreachable(`${error.message}, and a POST is sent without credentials`), code: 'SERVICE_FORBIDDEN' };
    }
    return problemOf(error, attempt);
  }

  #send(source: ApiCallSource, signal: AbortSignal, reader: KubeReader): Promise<HttpResponse> {
    if (source.service) return this.#callService(source, source.service, signal);
    const { pathname, search } = apiPathOf(source.urlPath ?? '');
    const path = pathname + search;
    return source.method === 'GET'
      ? reader.open(path, { signal })
      : this.anonymous.send(source.method, path, source.body, { signal });
  }

  async #callService(
    { method, body }: ApiCallSource,
    service: ServiceTarget,
    signal: AbortSignal,
  ): Promise<HttpResponse> {
    const ca = service.caBundle ? certificatesIn(service.caBundle) : undefined;
    if (ca?.length === 0) throw new ConnectionError('its caBundle holds no PEM certificate that can be read', false);
    const headers = {
      accept: 'application/json',
      ...(body ? { 'content-type': 'application/json' } : {}),
      ...service.headers,
    };
    const response = await requestUrl(new URL(service.url), { method, headers, body, ca, signal }, this.clock);
    if (response.status >= 300) throw new ServiceStatusError(response.status);
    return response;
  }
}
