import http from 'node:http';
import { exchange, parseJson, readAll } from '../../kube/client/http.js';
import { errorMessage } from '../../kube/errors.js';
import type { Problem } from '../../kube/problem.js';
import { systemClock } from '../../runtime/clock.js';
import { asRecord, asText } from '../../runtime/json.js';

const TIMEOUT_MS = 30_000;
const LONGEST_MESSAGE = 500;

/** Asks the kygraph whose API is at `url` why its cluster does not answer. It needs no token, and never rejects. */
export async function askWhyUnreachable(
  url: URL,
  agent: http.Agent,
  signal: AbortSignal,
): Promise<Problem | undefined> {
  const problem = (message: string): Problem => ({ code: 'UNREACHABLE', message });
  const request = { origin: url, path: new URL('reachable', url).pathname, method: 'GET', headers: {}, agent, signal };
  try {
    const deadlines = { answerTimeoutMs: TIMEOUT_MS, idleTimeoutMs: TIMEOUT_MS };
    const { status, headers, body } = await exchange({ ...request, ...deadlines }, systemClock);
    const bytes = await readAll(body, 2 ** 20);
    const answer = headers['content-type']?.includes('json') ? asRecord(parseJson(bytes)) : {};
    if (answer.reachable === true) return undefined;
    const told = answer.reachable === false ? asText(answer.message)?.slice(0, LONGEST_MESSAGE) : undefined;
    return problem(told ?? `Its address does not answer as a kygraph with a cluster does (HTTP ${status}).`);
  } catch (error) {
    return problem(`Its kygraph cannot be reached: ${errorMessage(error)}.`);
  }
}
