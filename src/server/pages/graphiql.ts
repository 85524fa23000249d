import { readdir, readFile } from 'node:fs/promises';
import type { ServerResponse } from 'node:http';
import { packageFile } from '../../runtime/package-file.js';

const EXAMPLES = packageFile('examples/operations/');

/** The page holds every script, style and font that it needs, and may talk only to kygraph. */
const CONTENT_POLICY =
  "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval' blob:; worker-src blob:; style-src 'unsafe-inline'; " +
  "img-src data:; font-src data:; connect-src 'self'; frame-ancestors 'none'";

/** Tabs that are there from the start get a wrong offset for dragging, and jump from under the pointer when pressed. */
const STILL_TABS = '.graphiql-tab { transform: none !important; }';

const pages = new Map<boolean, Promise<Buffer>>();

async function render(hasLinkedQuery: boolean): Promise<Buffer> {
  const { renderGraphiQL } = await import('@graphql-yoga/render-graphiql');
  const names = (await readdir(EXAMPLES)).filter((name) => name.endsWith('.graphql')).sort();
  const defaultTabs = await Promise.all(
    names.map(async (name) => ({ query: await readFile(new URL(name, EXAMPLES), 'utf8') })),
  );
  // Yoga would otherwise open on a greeting of its own, in place of the first example.
  const opening = hasLinkedQuery ? {} : { initialQuery: null };
  const page = renderGraphiQL({ title: 'kygraph', defaultTabs, subscriptionsProtocol: 'SSE', ...opening });
  return Buffer.from(page.replace('<style>', `<style>${STILL_TABS}`));
}

/** GraphiQL, with a tab for each example. It is 9 MB, so it is loaded only once someone opens it. */
export async function serveGraphiql(response: ServerResponse): Promise<void> {
  const hasLinkedQuery = /[?&]query=/.test(response.req.url ?? '');
  const page = pages.get(hasLinkedQuery) ?? render(hasLinkedQuery);
  pages.set(hasLinkedQuery, page);
  const body = await page;
  response
    .writeHead(200, { 'content-type': 'text/html; charset=utf-8', 'content-security-policy': CONTENT_POLICY })
    .end(body);
}
