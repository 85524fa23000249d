import type { IncomingHttpHeaders } from 'node:http';
import { isIPv4 } from 'node:net';

export function isLoopback(host: string): boolean {
  const name = host.toLowerCase().replace(/^\[(.*)\]$/, '$1');
  return name === 'localhost' || name === '::1' || (isIPv4(name) && name.startsWith('127.'));
}

function parseHost(scheme: string, host: string | undefined): URL | undefined {
  const text = `${scheme}//${host ?? ''}`;
  return /^[\w.:[\]-]+$/.test(host ?? '') && URL.canParse(text) ? new URL(text) : undefined;
}

export interface OriginPolicy {
  /** Without authentication a web page must not reach kygraph by pointing its own name at 127.0.0.1. */
  readonly loopbackHostsOnly: boolean;
  /** Other sites whose pages may call, as `https://ui.example`. */
  readonly allowedOrigins: readonly string[];
}

/** Why a request or an upgrade must be refused, if it must. */
export function originRefusal({ host, origin }: IncomingHttpHeaders, policy: OriginPolicy): string | undefined {
  if (policy.loopbackHostsOnly && !isLoopback(parseHost('http:', host)?.hostname ?? '')) {
    return 'Without --auth, kygraph answers only to localhost and loopback addresses.';
  }
  if (origin === undefined || policy.allowedOrigins.includes(origin)) return undefined;
  const page = URL.canParse(origin) ? new URL(origin) : undefined;
  const isOwnPage = page?.protocol.startsWith('http') && parseHost(page.protocol, host)?.host === page.host;
  return isOwnPage ? undefined : 'Pages from this origin may not call kygraph. See --allow-origin.';
}
