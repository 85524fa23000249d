import { type CelFunc, celFunc, type CelInput, type CelList, CelScalar, type CelValue, isCelMap } from '@bufbuild/cel';
import type SemVer from 'semver/classes/semver.js';
import { spend } from '../../limits.js';
import type { ImageReference } from '../../values/image-reference.js';
import { compare, ONE, parseQuantity, type Quantity } from '../../values/quantity.js';
import { normalizeVersion, parseVersion } from '../../values/semver.js';
import { mismatch, Opaque } from '../values.js';
import { LIST } from './core.js';
import { method } from './method.js';

const { BOOL, DYN, STRING } = CelScalar;

type Amount = Pick<Quantity, 'nanos' | 'decimals'>;

const QUANTITY = new Opaque<Amount>('a quantity', ({ nanos }) => String(nanos));
const VERSION = new Opaque<SemVer>('a version', (version) => version.version);
const IMAGE = new Opaque<ImageReference>('an image', (image) => JSON.stringify(image));

/** The constructor and the test of a type that is read from text, and its methods that take no argument. */
export function declare<T>(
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
    ? VERSION.unwrap(a).compare(VERSION.unwrap(b))
    : compare(QUANTITY.unwrap(a).nanos, QUANTITY.unwrap(b).nanos);
}

function sum(quantity: CelValue, other: CelValue, sign: bigint): CelInput {
  const [a, b] = [
    QUANTITY.unwrap(quantity),
    typeof other === 'bigint' ? { nanos: other * ONE, decimals: 0 } : QUANTITY.unwrap(other),
  ];
  return QUANTITY.wrap({ nanos: a.nanos + sign * b.nanos, decimals: Math.max(a.decimals ?? 0, b.decimals ?? 0) });
}

/** It goes by how the quantity is written, so `1000m` is not one. */
const isInteger = ({ nanos, decimals = 0 }: Amount): boolean =>
  decimals <= 0 && BigInt.asIntN(64, nanos / ONE) === nanos / ONE;

const signOf = ({ nanos }: Amount): bigint => BigInt(compare(nanos, 0n));

/** As a registry client reads it, which is laxer than a container runtime, with Docker Hub's names filled in. */
function imageOf(text: string): ImageReference | undefined {
  const [, registry = '', path, tag, digest = ''] =
    (text.length <= 1024 &&
      /^(?:(localhost|(?=[^/]*[.:])[-\w.[\]:]+)\/)?([-a-z\d_./]{2,255})(?::([-\w.]{1,128}))?(?:@(sha256:[\da-f]{64}))?$/.exec(
        text,
      )) ||
    [];
  if (!path) return undefined;
  const isHub = ['', 'docker.io', 'index.docker.io'].includes(registry);
  return {
    registry: isHub ? 'index.docker.io' : registry,
    path: isHub && !path.includes('/') ? `library/${path}` : path,
    tag: tag ?? (digest ? '' : 'latest'),
    digest,
  };
}

const versionOf = (text: string, normalizes: boolean): SemVer | undefined =>
  parseVersion(normalizes ? normalizeVersion(text) : text);

function accountOf(username: string): CelInput {
  const [, namespace = '', name = ''] = /^system:serviceaccount:([^:]*):(.*)$/s.exec(username) ?? [];
  return new Map([
    ['Namespace', namespace],
    ['Name', name],
  ]);
}

function zipToMap(keys: CelList, values: CelList, keyName: string, valueName: string): CelInput {
  if (keys.size !== values.size) throw mismatch('a list as long as the other');
  spend(keys.size);
  return new Map(
    Array.from(keys, (holder, index) => {
      const [key, other] = [isCelMap(holder) ? holder.get(keyName) : undefined, values.get(index)];
      if (typeof key !== 'string' || !isCelMap(other)) throw mismatch('a map with that key');
      return [key, other.get(valueName) ?? null];
    }),
  );
}

/** Quantities, versions, image references and service accounts. */
export const KUBERNETES_LIBRARY: CelFunc[] = [
  ...declare(QUANTITY, ['quantity', 'isQuantity'], parseQuantity, {
    sign: signOf,
    isInteger,
    asApproximateFloat: ({ nanos }) => Number(`${nanos.toString()}e-9`),
    asInteger(amount) {
      if (!isInteger(amount)) throw mismatch('a whole quantity');
      return amount.nanos / ONE;
    },
  }),
  celFunc('sign', [DYN], DYN, (quantity) => signOf(QUANTITY.unwrap(quantity))),
  method('add', DYN, [DYN], (a, b) => sum(a, b, 1n)),
  method('sub', DYN, [DYN], (a, b) => sum(a, b, -1n)),
  ...declare(VERSION, ['semver', 'isSemver'], parseVersion, {
    major: ({ major }) => BigInt(major),
    minor: ({ minor }) => BigInt(minor),
    patch: ({ patch }) => BigInt(patch),
  }),
  celFunc('semver', [STRING, BOOL], DYN, (text, normalizes) => VERSION.wrap(versionOf(text, normalizes))),
  celFunc('isSemver', [STRING, BOOL], BOOL, (text, normalizes) => versionOf(text, normalizes) !== undefined),
  method('compareTo', DYN, [DYN], (a, b) => BigInt(order(a, b))),
  method('isGreaterThan', DYN, [DYN], (a, b) => order(a, b) > 0),
  method('isLessThan', DYN, [DYN], (a, b) => order(a, b) < 0),
  ...declare(IMAGE, ['image', 'isImage'], imageOf, {
    registry: (image) => image.registry,
    repository: (image) => image.path,
    tag: (image) => image.tag,
    digest: (image) => image.digest,
    identifier: ({ tag, digest }) => [tag, digest].filter(Boolean).join('@'),
    identifierWithSeparator: ({ tag, digest }) => (digest ? `@${digest}` : `:${tag}`),
    containsDigest: (image) => image.digest !== '',
  }),
  celFunc('parseImageReference', [STRING], DYN, (text) => IMAGE.wrap(imageOf(text))),
  ...['parseServiceAccount', 'user.parseServiceAccount'].map((name) => celFunc(name, [STRING], DYN, accountOf)),
  ...['listObjToMap', 'transform.listObjToMap'].map((name) =>
    celFunc(name, [LIST, LIST, STRING, STRING], DYN, zipToMap),
  ),
];
