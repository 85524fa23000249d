import type { ServerResponse } from 'node:http';

export function sendText(
  response: ServerResponse,
  status: number,
  body: string,
  type = 'text/plain; charset=utf-8',
): ServerResponse {
  const headers = { 'content-type': type, 'x-content-type-options': 'nosniff', 'cache-control': 'no-store' };
  return response.writeHead(status, headers).end(body);
}

export function sendJson(response: ServerResponse, status: number, value: unknown): ServerResponse {
  return sendText(response, status, JSON.stringify(value), 'application/json; charset=utf-8');
}
