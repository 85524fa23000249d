import { gunzipSync } from 'node:zlib';
import { type CelFunc, celFunc, type CelList, CelScalar } from '@bufbuild/cel';
import { strings } from '@bufbuild/cel/ext';
import { canonicalJson } from '../../../formats/canonical-json.js';
import { checkLength, LIMITS, spend } from '../../limits.js';
import { PolicyError } from '../../plan/plan.js';
import { randomText } from '../../values/random-text.js';
import { expandGroups, findMatches, matchesRegex, replaceMatches } from '../../values/regex.js';
import { decodeBase64, hexDigest, parseJsonText, parseYaml, replaceText } from '../../values/text.js';
import { fromDecoded, mismatch, optionalOf, toJson, weightOf } from '../values.js';
import { LIST } from './core.js';
import { formatText } from './format.js';
import { method } from './method.js';

const { BOOL, BYTES, DYN, INT, STRING } = CelScalar;

function join(list: CelList, separator = ''): string {
  checkLength(weightOf(list) + list.size * separator.length);
  if ([...list].some((item) => typeof item !== 'string')) throw mismatch('a list of strings');
  return [...list].filter((item) => typeof item === 'string').join(separator);
}

/** Go counts a string's characters, where JavaScript counts halves of some. */
function charactersOf(text: string): string[] {
  spend(text.length / 100);
  return Array.from(text);
}

function substring(text: string, start: bigint, end?: bigint): string {
  const characters = charactersOf(text);
  const last = end ?? BigInt(characters.length);
  if (start < 0n || start > last || last > characters.length) throw new PolicyError('an index is out of range');
  return characters.slice(Number(start), Number(last)).join('');
}

function search(direction: 'indexOf' | 'lastIndexOf', text: string, wanted: string, from?: bigint): bigint {
  const characters = charactersOf(text);
  if (from !== undefined && from < 0n) throw new PolicyError('an index is out of range');
  if (from !== undefined && from >= characters.length && wanted !== '') return -1n;
  const found = text[direction](wanted, from === undefined ? from : characters.slice(0, Number(from)).join('').length);
  return BigInt(found === -1 ? found : charactersOf(text.slice(0, found)).length);
}

function split(text: string, separator: string, count = -1n): string[] {
  const pieces = separator ? text.split(separator) : charactersOf(text);
  if (count < 0n || count >= pieces.length) return pieces;
  const whole = Number(count) - 1;
  return count === 0n ? [] : [...pieces.slice(0, whole), pieces.slice(whole).join(separator)];
}

function findAll(text: string, pattern: string, limit = -1n): string[] {
  return Array.from(findMatches(pattern, text, Number(limit)), (match) => match.group(0) ?? '');
}

/** The matches or, if the pattern has a group, what that holds where it is not empty. */
function extract(text: string, pattern: string, limit = -1): string[] {
  return Array.from(findMatches(pattern, text, limit), (match) => {
    if (match.groupCount() > 1) throw new PolicyError('a regular expression has more than one group');
    const found = match.group(match.groupCount()) ?? '';
    return found === '' && match.groupCount() === 1 ? [] : [found];
  }).flat();
}

function replaceRegex(text: string, pattern: string, by: string, limit = -1n): string {
  const references = Array.from(by.matchAll(/\\(.?)/gs), ([, next = '']) => next).filter((next) => next !== '\\');
  const highest = references.reduce((most, next) => Math.max(most, /\d/.test(next) ? Number(next) : Infinity), 0);
  return replaceMatches(
    pattern,
    text,
    (match) => {
      if (highest > match.groupCount()) throw new PolicyError('a replacement refers to a group that does not exist');
      return expandGroups(by, match, /\\(?:(\d)|(\d)|\\)/g);
    },
    Number(limit),
  );
}

/** Strings, regular expressions, encodings and hashes. Later entries replace those of the library that are unbounded or differ from Go's. */
export const TEXT_LIBRARY: CelFunc[] = [
  ...strings,
  method('replace', STRING, [STRING, STRING], (text, old, by) => replaceText(text, old, by)),
  method('replace', STRING, [STRING, STRING, INT], (text, old, by, count) => replaceText(text, old, by, Number(count))),
  method('split', STRING, [STRING], split),
  method('split', STRING, [STRING, INT], split),
  method('charAt', STRING, [INT], (text, index) => charactersOf(substring(text, index))[0] ?? ''),
  method('substring', STRING, [INT], substring),
  method('substring', STRING, [INT, INT], substring),
  ...(['indexOf', 'lastIndexOf'] as const).flatMap((name) => [
    method(name, STRING, [STRING], (text, wanted) => search(name, text, wanted)),
    method(name, STRING, [STRING, INT], (text, wanted, from) => search(name, text, wanted, from)),
  ]),
  method('format', STRING, [LIST], formatText),
  method('join', LIST, [], join),
  method('join', LIST, [STRING], join),
  method('reverse', STRING, [], (text) => Array.from(text).reverse().join('')),
  method('matches', STRING, [STRING], (text, pattern) => matchesRegex(pattern, text)),
  celFunc('matches', [STRING, STRING], BOOL, (text, pattern) => matchesRegex(pattern, text)),
  method('find', STRING, [STRING], (text, pattern) => findAll(text, pattern, 1n)[0] ?? ''),
  method('findAll', STRING, [STRING], findAll),
  method('findAll', STRING, [STRING, INT], findAll),
  celFunc('regex.replace', [STRING, STRING, STRING], STRING, replaceRegex),
  celFunc('regex.replace', [STRING, STRING, STRING, INT], STRING, replaceRegex),
  celFunc('regex.extract', [STRING, STRING], DYN, (text, pattern) => optionalOf(extract(text, pattern, 1)[0])),
  celFunc('regex.extractAll', [STRING, STRING], LIST, extract),
  celFunc('base64.encode', [BYTES], STRING, (bytes) => Buffer.from(bytes).toString('base64')),
  celFunc('base64.decode', [STRING], BYTES, (text) => decodeBase64(text.padEnd(Math.ceil(text.length / 4) * 4, '='))),
  celFunc('gzip.decompress', [BYTES], STRING, (bytes) =>
    gunzipSync(bytes, { maxOutputLength: LIMITS.objectSize }).toString(),
  ),
  celFunc('jsonpatch.escapeKey', [STRING], STRING, (key) => key.replaceAll('~', '~0').replaceAll('/', '~1')),
  celFunc('json.unmarshal', [STRING], DYN, (text) => fromDecoded(parseJsonText(text))),
  celFunc('json.marshal', [DYN], STRING, (value) => canonicalJson(toJson(value))),
  celFunc('yaml.parse', [STRING], DYN, (text) => fromDecoded(parseYaml(text)[0])),
  ...['random', 'random.random'].flatMap((name) => [
    celFunc(name, [STRING], STRING, randomText),
    celFunc(name, [], STRING, () => randomText('[0-9a-z]{8}')),
  ]),
  ...['md5', 'sha1', 'sha256'].flatMap((algorithm) =>
    [algorithm, `hash.${algorithm}`].map((name) =>
      celFunc(name, [STRING], STRING, (text) => hexDigest(algorithm, text)),
    ),
  ),
];
