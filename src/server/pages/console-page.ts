import { hash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { packageFile } from '../../runtime/package-file.js';

const BUILT = packageFile('dist/console/');

interface Page {
  readonly headers: OutgoingHttpHeaders & { readonly etag: string };
  readonly plain: Buffer;
  readonly gzipped: Buffer;
}

const digestOf = (text: string): string => `'sha256-${hash('sha256', text, 'base64')}'`;

/**
 * One document holds everything. So it needs no path of its own behind a proxy, and during a rollout a page from one
 * replica never meets a script from another. Only that script and that style may run, and nothing may write HTML.
 */
async function render(): Promise<Page> {
  const read = (name: string): Promise<string> => readFile(new URL(name, BUILT), 'utf8');
  const [script, style, icon] = await Promise.all([read('main.js'), read('main.css'), read('icon.svg')]);
  const plain = Buffer.from(
    '<!doctype html><html lang="en"><head><meta charset="utf-8"><title>kygraph</title>' +
      '<meta name="viewport" content="width=device-width, initial-scale=1">' +
      `<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(icon)}"><style>${style}</style></head>` +
      `<body><noscript>The console needs JavaScript.</noscript><div id="root"></div><script>${script}</script></body></html>`,
  );
  const headers = {
    'content-type': 'text/html; charset=utf-8',
    'content-security-policy':
      `default-src 'none'; script-src ${digestOf(script)}; style-src ${digestOf(style)}; img-src data:; ` +
      "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; " +
      "require-trusted-types-for 'script'; trusted-types 'none'",
    'x-content-type-options': 'nosniff',
    'referrer-policy': 'same-origin',
    'cache-control': 'no-cache',
    vary: 'accept-encoding, origin',
    etag: `W/"${hash('sha256', plain, 'base64url')}"`,
  };
  return { headers, plain, gzipped: await promisify(gzip)(plain) };
}

let page: Page | undefined;

/** The console, which holds no data and so needs no token. */
export async function serveConsole(response: ServerResponse): Promise<ServerResponse> {
  const { method, headers: asked } = response.req;
  if (method !== 'GET' && method !== 'HEAD') {
    return response
      .writeHead(405, { allow: 'GET, HEAD', 'content-type': 'text/plain; charset=utf-8' })
      .end('This is the console. The API is at /graphql.\n');
  }
  const { headers, plain, gzipped } = (page ??= await render());
  if (asked['if-none-match'] === headers.etag) return response.writeHead(304, headers).end();
  return /\bgzip\b(?!;q=0(\.0*)?\s*(,|$))/.test(String(asked['accept-encoding']))
    ? response.writeHead(200, { ...headers, 'content-encoding': 'gzip' }).end(gzipped)
    : response.writeHead(200, headers).end(plain);
}
