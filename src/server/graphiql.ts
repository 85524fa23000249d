import { readdir, readFile } from 'node:fs/promises';
import type { ServerResponse } from 'node:http';

const EXAMPLES = new URL('../../examples/operations/', import.meta.url);

/** The page holds every script, style and font that it needs, and may talk only to kygraph. */
const CONTENT_POLICY =
  "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval' blob:; worker-src blob:; style-src 'unsafe-inline'; " +
  "img-src data:; font-src data:; connect-src 'self'; frame-ancestors 'none'";

let page: Promise<Buffer> | undefined;

async function render(): Promise<Buffer> {
  const { renderGraphiQL } = await import('@graphql-yoga/render-graphiql');
  const names = (await readdir(EXAMPLES)).filter((name) => name.endsWith('.graphql')).sort();
  const defaultTabs = await Promise.all(
    names.map(async (name) => ({ query: await readFile(new URL(name, EXAMPLES), 'utf8') })),
  );
  return Buffer.from(
    renderGraphiQL({
      title: 'kygraph',
      defaultTabs,
      defaultQuery: defaultTabs[0]?.query,
      subscriptionsProtocol: 'SSE',
    }),
  );
}

/** GraphiQL, with a tab for each example. It is 9 MB, so it is loaded only once someone opens it. */
export async function serveGraphiql(response: ServerResponse): Promise<void> {
  const body = await (page ??= render());
  response
    .writeHead(200, { 'content-type': 'text/html; charset=utf-8', 'content-security-policy': CONTENT_POLICY })
    .end(body);
}
