import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { at, isRecord } from '../../kube/json.js';
import { matchesWildcard } from '../limits.js';
import { PolicyError } from '../plan.js';
import { describeImage } from '../values/image-reference.js';
import { compare } from '../values/quantity.js';
import { randomText } from '../values/random-text.js';
import { expandGroups, matchesRegex, replaceMatches } from '../values/regex.js';
import { isInVersionRange, parseVersion } from '../values/semver.js';
import { decodeBase64, hexDigest, parseJsonText, parseYaml, replaceText, textOf } from '../values/text.js';
import { ARITHMETIC_FUNCTIONS } from './arithmetic.js';
import { type JmesPathFunction, typed } from './signature.js';
import { TIME_FUNCTIONS } from './time-functions.js';

function refuse(why: string): never {
  throw new PolicyError(why);
}

function trim(text: string, cutset: string): string {
  const cut = new Set(cutset);
  const characters = Array.from(text);
  const kept = (character: string): boolean => !cut.has(character);
  return characters.slice(characters.findIndex(kept), characters.findLastIndex(kept) + 1).join('');
}

/** Kyverno's functions. They take the place of any of the library's with the same name. */
export const KYVERNO_FUNCTIONS: ReadonlyMap<string, JmesPathFunction> = new Map(
  Object.entries({
    ...ARITHMETIC_FUNCTIONS,
    ...TIME_FUNCTIONS,
    compare: typed(['string', 'string'], (a, b) => compare(a, b)),
    equal_fold: typed(['string', 'string'], (a, b) => a.toLowerCase() === b.toLowerCase()),
    replace: typed(['string', 'string', 'string', 'number'], (text, old, by, count) =>
      replaceText(text, old, by, count),
    ),
    replace_all: typed(['string', 'string', 'string'], (text, old, by) => replaceText(text, old, by)),
    to_upper: typed(['string'], (text) => text.toUpperCase()),
    to_lower: typed(['string'], (text) => text.toLowerCase()),
    trim: typed(['string', 'string'], trim),
    trim_prefix: typed(['string', 'string'], (text, prefix) => text.slice(text.startsWith(prefix) ? prefix.length : 0)),
    split: typed(['string', 'string'], (text, separator) => (separator ? text.split(separator) : Array.from(text))),
    truncate: typed(['string', 'number'], (text, length) => Array.from(text).slice(0, Math.max(length, 0)).join('')),
    regex_match: typed(['string', 'scalar'], (pattern, text) => matchesRegex(pattern, String(text))),
    regex_replace_all: typed(['string', 'scalar', 'scalar'], (pattern, text, by) =>
      replaceMatches(pattern, String(text), (match) => expandGroups(String(by), match)),
    ),
    regex_replace_all_literal: typed(['string', 'scalar', 'scalar'], (pattern, text, by) =>
      replaceMatches(pattern, String(text), () => String(by)),
    ),
    pattern_match: typed(['string', 'scalar'], (pattern, text) => matchesWildcard(pattern, String(text))),
    label_match: typed(['object', 'object'], (wanted, labels) =>
      Object.entries(wanted).every(([key, value]) => isDeepStrictEqual(at(labels, key), value)),
    ),
    to_boolean: typed(['string'], (text) =>
      /^(true|false)$/i.test(text) ? text.length === 4 : refuse('the text is neither true nor false'),
    ),
    base64_decode: typed(['string'], (text) => decodeBase64(text).toString()),
    base64_encode: typed(['string'], (text) => Buffer.from(text).toString('base64')),
    path_canonicalize: typed(['string'], (path) => path && posix.normalize(path).replace(/(?<=.)\/$/, '')),
    semver_compare: typed(['string', 'string'], (version, range) =>
      isInVersionRange(parseVersion(version) ?? { numbers: [0, 0, 0], prerelease: [] }, range),
    ),
    parse_json: typed(['string'], parseJsonText),
    parse_yaml: typed(['string'], (text) => parseYaml(text)[0]),
    lookup: typed(['collection', 'scalar'], (collection, key) => {
      if (isRecord(collection))
        return typeof key === 'string' ? at(collection, key) : refuse('the key is not a string');
      return Number.isInteger(key) ? collection[Number(key)] : refuse('the index is not an integer');
    }),
    items: typed(['collection', 'string', 'string'], (collection, keyName, valueName) => {
      const entries: [unknown, unknown][] = isRecord(collection)
        ? Object.entries(collection).sort(([a], [b]) => compare(a, b))
        : [...collection.entries()];
      return entries.map(([key, value]) => ({ [keyName]: key, [valueName]: value }));
    }),
    object_from_lists: typed(['array', 'array'], (keys, values) =>
      Object.fromEntries(keys.map((key, index) => [textOf(key), values[index] ?? null])),
    ),
    random: typed(['string'], randomText),
    image_normalize: typed(['string'], (text) => describeImage(text)?.reference ?? refuse('the text is not an image')),
    sha256: typed(['string'], (text) => hexDigest('sha256', text)),
    sha1: typed(['string'], (text) => hexDigest('sha1', text)),
    md5: typed(['string'], (text) => hexDigest('md5', text)),
    // The library's version assigns each key, which `__proto__` would abuse.
    merge: (objects: readonly unknown[]) =>
      objects.length > 0 && objects.every(isRecord)
        ? Object.fromEntries(objects.flatMap((object) => Object.entries(object)))
        : refuse('it takes one or more objects'),
  }),
);
