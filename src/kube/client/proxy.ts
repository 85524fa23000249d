import { BlockList, isIP } from 'node:net';
import { asText } from '../../runtime/json.js';
import { ConnectionError } from '../errors.js';

const SCHEMES = ['http:', 'https:', 'socks5:', 'socks5h:'];

export const PROXY_FORM = 'an http://, https:// or socks5:// URL';

/** Undefined unless it is a proxy that kubectl could use. */
export function parseProxy(text: string): URL | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  return url?.hostname && SCHEMES.includes(url.protocol) ? url : undefined;
}

/** Without the brackets of an IPv6 address. */
export const hostOf = (url: URL): string => url.hostname.replace(/^\[(.*)\]$/, '$1');

export const portOf = ({ port, protocol }: URL): number =>
  Number(port || (protocol === 'https:' ? 443 : protocol === 'http:' ? 80 : 1080));

export function isLoopbackUrl(url: URL): boolean {
  const host = hostOf(url);
  return host === 'localhost' || isInRange(host, '127.0.0.0', 8) || isInRange(host, '::1');
}

/** The proxy that `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY` choose for `target`, by the rules of Go and so of kubectl. */
export function proxyFromEnvironment(target: URL, env: NodeJS.ProcessEnv = process.env): URL | undefined {
  const read = (name: string): string | undefined => asText(env[name]) ?? asText(env[name.toLowerCase()]);
  const variable = target.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const text = read(variable)?.trim();
  const exclusions = read('NO_PROXY')?.toLowerCase().split(',') ?? [];
  if (!text || isLoopbackUrl(target) || exclusions.some((entry) => excludes(entry.trim(), target))) return undefined;
  const proxy = parseProxy(text.includes('://') ? text : `http://${text}`);
  // The value is not quoted, since it may hold a password.
  if (!proxy) throw new ConnectionError(`${variable} is not ${PROXY_FORM}`, false);
  return proxy;
}

/** An entry is `*`, a CIDR range, or an address or a domain with an optional port. A leading dot means subdomains only. */
function excludes(entry: string, target: URL): boolean {
  const host = hostOf(target);
  if (entry === '*') return true;
  const [, network, bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (network) return isInRange(host, network, Number(bits));
  const [, written = entry, port] = /^(\[.+\]|[^:]+):(\d+)$/.exec(entry) ?? [];
  if (port && Number(port) !== portOf(target)) return false;
  const name = written.replace(/^\[(.*)\]$/, '$1').replace(/^\*\./, '.');
  if (isIP(name) || isIP(host)) return isInRange(host, name);
  return name !== '' && (name.startsWith('.') ? host.endsWith(name) : `.${host}`.endsWith(`.${name}`));
}

function isInRange(address: string, network: string, bits?: number): boolean {
  const familyOf = (ip: string): 'ipv4' | 'ipv6' => (isIP(ip) === 4 ? 'ipv4' : 'ipv6');
  const width = isIP(network) === 4 ? 32 : 128;
  if (!isIP(address) || !isIP(network) || (bits ?? 0) > width) return false;
  const range = new BlockList();
  range.addSubnet(network, bits ?? width, familyOf(network));
  return range.check(address, familyOf(address));
}
