import type { OutgoingHttpHeaders } from 'node:http';
import type { Clock } from '../../runtime/clock.js';
import { agentFor } from './agent.js';
import { exchange, type HttpResponse, readAll } from './http.js';

export interface UrlRequest {
  readonly method?: string;
  readonly headers?: OutgoingHttpHeaders;
  readonly body?: string | undefined;
  /** PEM certificates to trust in place of the usual authorities. */
  readonly ca?: string[] | undefined;
  readonly signal?: AbortSignal | undefined;
}

const TIMEOUT_MS = 30_000;
const MAX_REDIRECTS = 10;

/** One request to a server other than the API server, on a connection of its own. It follows no redirect. */
export async function requestUrl(url: URL, request: UrlRequest, clock: Clock): Promise<HttpResponse> {
  const { method = 'GET', headers = {}, body, ca, signal } = request;
  const message = { origin: url, path: url.pathname + url.search, method, headers, body, signal };
  const deadlines = { answerTimeoutMs: TIMEOUT_MS, idleTimeoutMs: TIMEOUT_MS };
  return exchange({ ...message, ...deadlines, agent: agentFor(url, { ca }) }, clock);
}

/** A GET without credentials that follows redirects, though never from HTTPS to HTTP. */
export async function download(
  url: URL,
  request: Pick<UrlRequest, 'ca' | 'signal'>,
  clock: Clock,
): Promise<HttpResponse> {
  for (let redirects = 0; ; redirects++) {
    const response = await requestUrl(url, request, clock);
    const { location } = response.headers;
    const next = location && response.status >= 300 && response.status < 400 ? new URL(location, url) : undefined;
    if (!next || ![url.protocol, 'https:'].includes(next.protocol) || redirects >= MAX_REDIRECTS) return response;
    await readAll(response.body, 2 ** 20);
    url = next;
  }
}
