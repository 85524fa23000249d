import {
  type DocumentOptions,
  isMap,
  isNode,
  type ParseOptions,
  Scalar,
  type ScalarTag,
  type SchemaOptions,
} from 'yaml';
import { exactNumber } from './json-text.js';

/*
 * Go's YAML libraries follow neither YAML 1.1 nor 1.2: `0440` is octal and `1_000` a number, while `1:30` is text.
 * These options make the `yaml` package give the JSON that they would.
 */

const spellings = (words: string, value: boolean | null): [string, boolean | null][] =>
  words
    .split(' ')
    .flatMap((word) => [word, word.charAt(0).toUpperCase() + word.slice(1), word.toUpperCase()])
    .map((word) => [word, value]);

const V3_WORDS = new Map([...spellings('true', true), ...spellings('false', false), ...spellings('null ~ ', null)]);
const V2_WORDS = new Map([...V3_WORDS, ...spellings('y yes on', true), ...spellings('n no off', false)]);

const INTEGER = /^([-+]?)(0x[\da-f]+|0o?[0-7]+|0b[01]+|0|[1-9]\d*)$/i;
const FLOAT = /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i;
const NOT_FINITE = /^(\.(nan|NaN|NAN)|[-+]?\.(inf|Inf|INF))$/;

function numberOf(text: string): number | bigint | undefined {
  if (!/^[-+.\d]/.test(text) || text.startsWith('._')) return undefined;
  const plain = text.replaceAll('_', '');
  const [, sign, digits] = (plain.length < 100 && INTEGER.exec(plain)) || [];
  if (digits) {
    const integer = BigInt(digits.replace(/^0(?=\d)/, '0o')) * (sign === '-' ? -1n : 1n);
    if (integer >= -(2n ** 63n) && integer < 2n ** 64n) return exactNumber(integer);
  }
  return FLOAT.test(plain) && Number.isFinite(Number(plain)) ? exactNumber(Number(plain)) : undefined;
}

/** Version 3 reads a date as a time, which JSON then has in full. */
function timeOf(text: string): string | undefined {
  const [, year, ...rest] =
    /^(\d{4})-(\d\d?)-(\d\d?)(?:([Tt ])(\d\d?):(\d\d?):(\d\d?)(\.\d+)?(Z|[-+]\d\d:\d\d)?)?$/.exec(text) ?? [];
  const [month, day, separator = ' ', hour, minute, second, fraction = '', zone] = rest;
  if (!year || (separator === ' ') !== (zone === undefined)) return undefined;
  const two = (part = '0'): string => part.padStart(2, '0');
  const time = `${year}-${two(month)}-${two(day)}T${two(hour)}:${two(minute)}:${two(second)}`;
  const instant = new Date(`${time}Z`);
  if (Number.isNaN(instant.getTime()) || !instant.toISOString().startsWith(time)) return undefined;
  return time + fraction.slice(0, 10).replace(/\.?0*$/, '') + (zone ?? 'Z').replace(/[-+]00:00/, 'Z');
}

/** In version 2, what `<<` merges in replaces the keys that stand before it. */
const OVERRIDING_MERGE: ScalarTag = {
  tag: 'tag:yaml.org,2002:merge',
  default: 'key',
  test: /^<<$/,
  resolve() {
    const key = new Scalar('<<');
    key.addToJSMap = (context, map, node) => {
      const sources: unknown = isNode(node) ? node.toJSON(undefined, context) : node;
      for (const source of [sources].flat().reverse()) {
        if (typeof source !== 'object' || source === null || Array.isArray(source))
          throw new Error('Only a map can be merged');
        Object.defineProperties(map, Object.getOwnPropertyDescriptors(source));
      }
    };
    return key;
  },
};

function optionsFor(version: 2 | 3): ParseOptions & DocumentOptions & SchemaOptions {
  const words = version === 2 ? V2_WORDS : V3_WORDS;
  const resolve: ScalarTag['resolve'] = (text, onError) => {
    if (NOT_FINITE.test(text)) onError(`JSON has no number ${text}. Quote it if it is text`);
    return words.has(text) ? words.get(text) : (numberOf(text) ?? (version === 3 ? timeOf(text) : undefined) ?? text);
  };
  const explicit = (name: string, fits: (value: unknown) => boolean): ScalarTag => ({
    tag: `tag:yaml.org,2002:${name}`,
    resolve(text, onError, options) {
      const value = resolve(text, onError, options);
      if (!fits(value)) onError(`The value is not a !!${name}`);
      return value;
    },
  });
  const customTags: ScalarTag[] = [
    ...(version === 2 ? [OVERRIDING_MERGE] : []),
    { tag: '?', default: true, test: /^/, resolve },
    explicit('null', (value) => value === null),
    explicit('bool', (value) => typeof value === 'boolean'),
    explicit('int', (value) => typeof value === 'bigint' || Number.isInteger(value)),
    explicit('float', (value) => typeof value === 'bigint' || typeof value === 'number'),
    {
      tag: 'tag:yaml.org,2002:binary',
      resolve: (text) => new TextDecoder().decode(Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0))),
    },
  ];
  // Of a repeated key the last counts.
  return {
    schema: 'failsafe',
    customTags,
    merge: version === 3,
    strict: false,
    uniqueKeys: false,
    resolveKnownTags: false,
    logLevel: 'error',
  };
}

/** As sigs.k8s.io/yaml, which kubectl and most of Kyverno use: `yes` and `off` are booleans. */
export const KUBERNETES_YAML = optionsFor(2);

/** As go.yaml.in/yaml/v3, which reads a GeneratingPolicy's templates: `yes` and `off` are text, and a date is a time. */
export const TEMPLATE_YAML = optionsFor(3);

/** A key that a manifest has twice at its top, as when a `---` is missing. Letting the last count would lose an object. */
export function repeatedKey(root: unknown): unknown {
  const seen = new Set<string>();
  return isMap(root) ? root.items.find(({ key }) => seen.size === seen.add(String(key)).size)?.key : undefined;
}
