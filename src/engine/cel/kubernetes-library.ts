import { BlockList, isIP } from 'node:net';
import { type CelFunc, celFunc, type CelInput, CelScalar, type CelValue } from '@bufbuild/cel';
import { type ImageReference, parseImageReference } from '../values/image-reference.js';
import { compare, ONE, parseQuantity } from '../values/quantity.js';
import { compareVersions, parseVersion, type Version } from '../values/semver.js';
import { method } from './method.js';
import { mismatch, Opaque } from './values.js';

const { BOOL, DYN, STRING } = CelScalar;

interface Network {
  readonly address: string;
  readonly prefix: number;
}

const QUANTITY = new Opaque<bigint>('a quantity', String);
const VERSION = new Opaque<Version>('a version', (version) => JSON.stringify(version));
const IMAGE = new Opaque<ImageReference>('an image', (image) => JSON.stringify(image));
const LINK = new Opaque<URL>('a URL', (url) => url.href);
const ADDRESS = new Opaque<string>('an IP address', String);
const NETWORK = new Opaque<Network>('a CIDR', (network) => JSON.stringify(network));

/** The constructor and the test of a type that is read from text, and its methods that take no argument. */
function declare<T>(
  type: Opaque<T>,
  [make, test]: readonly [string, string],
  read: (text: string) => T | undefined,
  getters: Readonly<Record<string, (content: T) => CelInput>>,
): CelFunc[] {
  return [
    celFunc(make, [STRING], DYN, (text) => type.wrap(read(text))),
    celFunc(test, [STRING], BOOL, (text) => read(text) !== undefined),
    ...Object.entries(getters).map(([name, get]) => method(name, DYN, [], (self) => get(type.unwrap(self)))),
  ];
}

function order(a: CelValue, b: CelValue): number {
  return VERSION.is(a)
    ? compareVersions(VERSION.unwrap(a), VERSION.unwrap(b))
    : compare(QUANTITY.unwrap(a), QUANTITY.unwrap(b));
}

const nanosOf = (value: CelValue): bigint => (typeof value === 'bigint' ? value * ONE : QUANTITY.unwrap(value));
const addressOf = (text: string): string | undefined => (text.length < 46 && isIP(text) ? text : undefined);
const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIP(address) === 4 ? 'ipv4' : 'ipv6');

function networkOf(text: string): Network | undefined {
  const [, address = '', prefix] = /^([^/]+)\/(\d{1,3})$/.exec(text) ?? [];
  return addressOf(address) && Number(prefix) <= (isIP(address) === 4 ? 32 : 128)
    ? { address, prefix: Number(prefix) }
    : undefined;
}

function contains({ address, prefix }: Network, other: string): boolean {
  const list = new BlockList();
  list.addSubnet(address, prefix, familyOf(address));
  return isIP(address) === isIP(other) && list.check(other, familyOf(other));
}

/** With Docker Hub's names filled in, as a registry client does. */
function imageOf(text: string): ImageReference | undefined {
  const image = parseImageReference(text);
  if (!image) return undefined;
  const isHub = ['', 'docker.io', 'index.docker.io'].includes(image.registry);
  return {
    registry: isHub ? 'index.docker.io' : image.registry,
    path: isHub && !image.path.includes('/') ? `library/${image.path}` : image.path,
    tag: image.digest ? '' : image.tag || 'latest',
    digest: image.digest,
  };
}

/** Quantities, versions, URLs, addresses and image references. */
export const KUBERNETES_LIBRARY: CelFunc[] = [
  ...declare(QUANTITY, ['quantity', 'isQuantity'], (text) => parseQuantity(text)?.nanos, {
    sign: (nanos) => BigInt(compare(nanos, 0n)),
    isInteger: (nanos) => nanos % ONE === 0n,
    asApproximateFloat: (nanos) => Number(nanos) / Number(ONE),
    asInteger(nanos) {
      if (nanos % ONE !== 0n) throw mismatch('a whole quantity');
      return nanos / ONE;
    },
  }),
  method('add', DYN, [DYN], (a, b) => QUANTITY.wrap(QUANTITY.unwrap(a) + nanosOf(b))),
  method('sub', DYN, [DYN], (a, b) => QUANTITY.wrap(QUANTITY.unwrap(a) - nanosOf(b))),
  ...declare(VERSION, ['semver', 'isSemver'], parseVersion, {
    major: ({ numbers }) => BigInt(numbers[0] ?? 0),
    minor: ({ numbers }) => BigInt(numbers[1] ?? 0),
    patch: ({ numbers }) => BigInt(numbers[2] ?? 0),
  }),
  method('compareTo', DYN, [DYN], (a, b) => BigInt(order(a, b))),
  method('isGreaterThan', DYN, [DYN], (a, b) => order(a, b) > 0),
  method('isLessThan', DYN, [DYN], (a, b) => order(a, b) < 0),
  ...declare(IMAGE, ['image', 'isImage'], imageOf, {
    registry: (image) => image.registry,
    repository: (image) => image.path,
    tag: (image) => image.tag,
    digest: (image) => image.digest,
    identifier: (image) => image.digest || image.tag,
    containsDigest: (image) => image.digest !== '',
  }),
  ...declare(LINK, ['url', 'isURL'], (text) => (URL.canParse(text) ? new URL(text) : undefined), {
    getScheme: (url) => url.protocol.slice(0, -1),
    getHost: (url) => url.host,
    getHostname: (url) => url.hostname.replace(/^\[|\]$/g, ''),
    getPort: (url) => url.port,
    getEscapedPath: (url) => url.pathname,
    getQuery: ({ searchParams }) =>
      new Map(Array.from(new Set(searchParams.keys()), (key) => [key, searchParams.getAll(key)])),
  }),
  ...declare(ADDRESS, ['ip', 'isIP'], addressOf, { family: (address) => BigInt(isIP(address)) }),
  ...declare(NETWORK, ['cidr', 'isCIDR'], networkOf, { prefixLength: ({ prefix }) => BigInt(prefix) }),
  method('containsIP', DYN, [DYN], (network, address) =>
    contains(
      NETWORK.unwrap(network),
      ADDRESS.unwrap(typeof address === 'string' ? ADDRESS.wrap(addressOf(address)) : address),
    ),
  ),
  method('containsCIDR', DYN, [DYN], (network, other) => {
    const outer = NETWORK.unwrap(network);
    const inner = NETWORK.unwrap(typeof other === 'string' ? NETWORK.wrap(networkOf(other)) : other);
    return inner.prefix >= outer.prefix && contains(outer, inner.address);
  }),
];
