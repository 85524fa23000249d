import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import SemVer from 'semver/classes/semver.js';
import { compareText } from '../../formats/canonical-json.js';
import { at, isRecord } from '../../runtime/json.js';
import { matchesWildcard } from '../limits.js';
import { describeImage } from '../values/image-reference.js';
import { randomText } from '../values/random-text.js';
import { expandGroups, matchesRegex, replaceMatches } from '../values/regex.js';
import { isInVersionRange, parseVersion } from '../values/semver.js';
import { decodeBase64, hexDigest, parseJsonText, parseYaml, replaceText, textOf } from '../values/text.js';
import { ARITHMETIC_FUNCTIONS } from './arithmetic.js';
import { type JmesPathFunction, refuse, typed } from './signature.js';
import { STANDARD_FUNCTIONS } from './standard-functions.js';
import { TIME_FUNCTIONS } from './time-functions.js';

/** Go maps each character by itself, so `ß` has no upper case and `Σ` no final form. */
function recase(text: string, method: 'toUpperCase' | 'toLowerCase'): string {
  return text.replace(/[\0-\x7f]+|[^]/gu, (piece) => {
    const mapped = piece[method]();
    return mapped.length === piece.length ? mapped : piece === 'İ' ? 'i' : piece;
  });
}

const folded = (text: string): string => recase(recase(text, 'toUpperCase'), 'toLowerCase');

function trim(text: string, cutset: string): string {
  const cut = new Set(cutset);
  const characters = Array.from(text);
  const kept = (character: string): boolean => !cut.has(character);
  return characters.slice(characters.findIndex(kept), characters.findLastIndex(kept) + 1).join('');
}

/** Kyverno's functions; any other name is reported as unsupported. The library's own are of another dialect. */
export const KYVERNO_FUNCTIONS: ReadonlyMap<string, JmesPathFunction> = new Map(
  Object.entries({
    ...STANDARD_FUNCTIONS,
    ...ARITHMETIC_FUNCTIONS,
    ...TIME_FUNCTIONS,
    compare: typed(['string', 'string'], (a, b) => compareText(a, b)),
    equal_fold: typed(['string', 'string'], (a, b) => folded(a) === folded(b)),
    replace: typed(['string', 'string', 'string', 'number'], (text, old, by, count) =>
      replaceText(text, old, by, Number(count)),
    ),
    replace_all: typed(['string', 'string', 'string'], (text, old, by) => replaceText(text, old, by)),
    to_upper: typed(['string'], (text) => recase(text, 'toUpperCase')),
    to_lower: typed(['string'], (text) => recase(text, 'toLowerCase')),
    trim: typed(['string', 'string'], trim),
    trim_prefix: typed(['string', 'string'], (text, prefix) => text.slice(text.startsWith(prefix) ? prefix.length : 0)),
    split: typed(['string', 'string'], (text, separator) => (separator ? text.split(separator) : Array.from(text))),
    truncate: typed(['string', 'number'], (text, length) =>
      Array.from(text)
        .slice(0, Math.max(Number(length), 0))
        .join(''),
    ),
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
      isInVersionRange(parseVersion(version) ?? new SemVer('0.0.0'), range),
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
        ? Object.entries(collection).sort(([a], [b]) => compareText(a, b))
        : [...collection.entries()];
      return entries.map(([key, value]) => ({ [keyName]: key, [valueName]: value }));
    }),
    object_from_lists: typed(['array', 'array'], (keys, values) =>
      Object.fromEntries(
        keys.map((key, index) => [
          typeof key === 'object' ? refuse('a key is not a scalar') : textOf(key),
          values[index] ?? null,
        ]),
      ),
    ),
    random: typed(['string'], randomText),
    image_normalize: typed(
      ['string'],
      (text, { defaultRegistry }) =>
        describeImage(text, defaultRegistry?.())?.reference ?? refuse('the text is not an image'),
    ),
    sha256: typed(['string'], (text) => hexDigest('sha256', text)),
    sha1: typed(['string'], (text) => hexDigest('sha1', text)),
    md5: typed(['string'], (text) => hexDigest('md5', text)),
  }),
);
