import { isIP } from 'node:net';
import { type CelFunc, celFunc, CelScalar, type CelValue } from '@bufbuild/cel';
import { Opaque } from '../values.js';
import { MAP } from './core.js';
import { declare } from './kubernetes.js';
import { method } from './method.js';

const { BOOL, DYN, STRING } = CelScalar;

interface Address {
  readonly bits: 32 | 128;
  readonly value: bigint;
}

interface Network extends Address {
  readonly prefix: number;
}

/** The parts as they are written. `URL` would lower the host's case, drop a default port and resolve `..`. */
interface Link {
  readonly scheme: string;
  readonly host: string;
  readonly path: string;
  readonly query: string;
}

const ADDRESS = new Opaque<Address>('an IP address', formatAddress);
const NETWORK = new Opaque<Network>('a CIDR', formatNetwork);
const LINK = new Opaque<Link>('a URL', (link) => JSON.stringify(link));

const shortened = (ipv6: string): string => new URL(`http://[${ipv6}]`).hostname.slice(1, -1);

/** Kubernetes takes no zone, and no IPv4 address in IPv6's form. */
function addressOf(text: string): Address | undefined {
  if (text.length > 45 || !isIP(text) || text.includes('%')) return undefined;
  if (isIP(text) === 4)
    return { bits: 32, value: text.split('.').reduce((sum, part) => sum * 256n + BigInt(part), 0n) };
  const [head = [], tail = []] = shortened(text)
    .split('::')
    .map((half) => half.split(':').filter(Boolean));
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill('0'), ...tail];
  const value = groups.reduce((sum, group) => sum * 65_536n + BigInt(`0x${group}`), 0n);
  return value >> 32n === 0xffffn ? undefined : { bits: 128, value };
}

function formatAddress({ bits, value }: Address): string {
  const hex = value.toString(16).padStart(bits / 4, '0');
  return bits === 32 ? Buffer.from(hex, 'hex').join('.') : shortened(hex.replace(/.{4}(?!$)/g, '$&:'));
}

function networkOf(text: string): Network | undefined {
  const [, written = '', prefix] = /^([^/]+)\/(0|[1-9]\d{0,2})$/.exec(text) ?? [];
  const address = addressOf(written);
  return address && Number(prefix) <= address.bits ? { ...address, prefix: Number(prefix) } : undefined;
}

function formatNetwork(network: Network): string {
  return `${formatAddress(network)}/${network.prefix}`;
}

function masked({ bits, value }: Address, prefix: number): Network {
  return { bits, prefix, value: (value >> BigInt(bits - prefix)) << BigInt(bits - prefix) };
}

function contains(network: Network, address: Address): boolean {
  return (
    network.bits === address.bits && masked(network, network.prefix).value === masked(address, network.prefix).value
  );
}

function within(...texts: string[]): (address: Address) => boolean {
  const networks = texts.flatMap((text) => networkOf(text) ?? []);
  return (address) => networks.some((network) => contains(network, address));
}

const isUnspecified = ({ value }: Address): boolean => value === 0n;
const isLoopback = within('127.0.0.0/8', '::1/128');
const isLinkLocalUnicast = within('169.254.0.0/16', 'fe80::/10');
const isForMany = within('224.0.0.0/4', '255.255.255.255/32', 'ff00::/8');

/** An absolute URL, or an absolute path. */
function linkOf(text: string): Link | undefined {
  const [, scheme = '', authority = '', path = '', query = ''] =
    /^(?:([a-z][-+.a-z\d]*):(?:\/\/([^/?#]*))?|(?=\/))([^?#]*)(?:\?([^#]*))?/i.exec(text) ?? [];
  const host = authority.slice(authority.lastIndexOf('@') + 1);
  const isValid =
    scheme + path !== '' &&
    !/\p{Cc}/u.test(text) &&
    !/%(?![\da-f]{2})/i.test(path) &&
    /^(\[[^\]]*\]|[^\s:[\]\\^`{|}]*)(:\d*)?$/.test(host);
  return isValid ? { scheme: scheme.toLowerCase(), host, path: path.startsWith('/') ? path : '', query } : undefined;
}

function parsed<T>(type: Opaque<T>, read: (text: string) => T | undefined, value: CelValue): T {
  return type.unwrap(typeof value === 'string' ? type.wrap(read(value)) : value);
}

/** Kubernetes' libraries for URLs, IP addresses and CIDRs. */
export const NETWORK_LIBRARY: CelFunc[] = [
  ...declare(LINK, ['url', 'isURL'], linkOf, {
    getScheme: ({ scheme }) => scheme,
    getHost: ({ host }) => host,
    getHostname: ({ host }) => host.replace(/:\d*$/, '').replace(/^\[|\]$/g, ''),
    getPort: ({ host }) => /:(\d*)$/.exec(host)?.[1] ?? '',
    getEscapedPath: ({ path }) => path.replace(/[^-\w.~!$&'()*+,;=:@[\]%/]+/g, encodeURIComponent),
    getQuery({ query }) {
      const values = new Map<string, string[]>();
      for (const [key, value] of new URLSearchParams(query)) {
        if (!values.get(key)?.push(value)) values.set(key, [value]);
      }
      return values;
    },
  }),
  ...declare(ADDRESS, ['ip', 'isIP'], addressOf, {
    family: ({ bits }) => (bits === 32 ? 4n : 6n),
    isUnspecified,
    isLoopback,
    isLinkLocalUnicast,
    isLinkLocalMulticast: ({ bits, value }) =>
      bits === 32 ? value >> 8n === 0xe00000n : ((value >> 112n) & 0xff0fn) === 0xff02n,
    isGlobalUnicast: (address) => ![isUnspecified, isLoopback, isLinkLocalUnicast, isForMany].some((is) => is(address)),
  }),
  celFunc('ip.isCanonical', [STRING], BOOL, (text) => formatAddress(parsed(ADDRESS, addressOf, text)) === text),
  ...declare(NETWORK, ['cidr', 'isCIDR'], networkOf, {
    prefixLength: ({ prefix }) => BigInt(prefix),
    ip: ({ bits, value }) => ADDRESS.wrap({ bits, value }),
    masked: (network) => NETWORK.wrap(masked(network, network.prefix)),
  }),
  method('containsIP', DYN, [DYN], (network, address) =>
    contains(NETWORK.unwrap(network), parsed(ADDRESS, addressOf, address)),
  ),
  method('containsCIDR', DYN, [DYN], (network, other) => {
    const [outer, inner] = [NETWORK.unwrap(network), parsed(NETWORK, networkOf, other)];
    return inner.prefix >= outer.prefix && contains(outer, inner);
  }),
  celFunc('string', [MAP], STRING, (value) =>
    ADDRESS.is(value) ? formatAddress(ADDRESS.unwrap(value)) : formatNetwork(NETWORK.unwrap(value)),
  ),
];
