import { type CelFunc, celFunc, type CelList, CelScalar } from '@bufbuild/cel';
import { strings } from '@bufbuild/cel/ext';
import { checkLength } from '../limits.js';
import { randomText } from '../values/random-text.js';
import { expandGroups, findMatches, matchesRegex, replaceMatches } from '../values/regex.js';
import { decodeBase64, hexDigest, parseJsonText, parseYaml, replaceText } from '../values/text.js';
import { LIST } from './core-library.js';
import { method } from './method.js';
import { fromJson, mismatch, optionalOf, toJson, weightOf } from './values.js';

const { BOOL, BYTES, DYN, INT, STRING } = CelScalar;

function join(list: CelList, separator = ''): string {
  checkLength(weightOf(list) + list.size * separator.length);
  if ([...list].some((item) => typeof item !== 'string')) throw mismatch('a list of strings');
  return [...list].filter((item) => typeof item === 'string').join(separator);
}

function findAll(text: string, pattern: string, limit = -1n, group = (): number => 0): string[] {
  return Array.from(
    findMatches(pattern, text, Number(limit)),
    (match) => match.group(Math.min(group(), match.groupCount())) ?? '',
  );
}

const extract = (text: string, pattern: string, limit = -1n): string[] => findAll(text, pattern, limit, () => 1);

function replaceRegex(text: string, pattern: string, by: string, limit = -1n): string {
  return replaceMatches(pattern, text, (match) => expandGroups(by, match, /\\(?:(\d)|(\d)|\\)/g), Number(limit));
}

/** Strings, regular expressions, encodings and hashes. Later entries replace the library's unbounded ones. */
export const TEXT_LIBRARY: CelFunc[] = [
  ...strings,
  method('replace', STRING, [STRING, STRING], (text, old, by) => replaceText(text, old, by)),
  method('replace', STRING, [STRING, STRING, INT], (text, old, by, count) => replaceText(text, old, by, Number(count))),
  method('split', STRING, [STRING, INT], (text, separator, count) => {
    const pieces = separator ? text.split(separator) : Array.from(text);
    if (count < 0n || count >= pieces.length) return pieces;
    const whole = Number(count) - 1;
    return count === 0n ? [] : [...pieces.slice(0, whole), pieces.slice(whole).join(separator)];
  }),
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
  celFunc('regex.extract', [STRING, STRING], DYN, (text, pattern) => optionalOf(extract(text, pattern, 1n)[0])),
  celFunc('regex.extractAll', [STRING, STRING], LIST, extract),
  celFunc('base64.encode', [BYTES], STRING, (bytes) => Buffer.from(bytes).toString('base64')),
  celFunc('base64.decode', [STRING], BYTES, (text) => decodeBase64(text.padEnd(Math.ceil(text.length / 4) * 4, '='))),
  celFunc('jsonpatch.escapeKey', [STRING], STRING, (key) => key.replaceAll('~', '~0').replaceAll('/', '~1')),
  celFunc('json.unmarshal', [STRING], DYN, (text) => fromJson(parseJsonText(text))),
  celFunc('json.marshal', [DYN], STRING, (value) => JSON.stringify(toJson(value))),
  celFunc('yaml.parse', [STRING], DYN, (text) => fromJson(parseYaml(text)[0])),
  celFunc('random', [STRING], STRING, randomText),
  ...['md5', 'sha1', 'sha256'].flatMap((algorithm) =>
    [algorithm, `hash.${algorithm}`].map((name) =>
      celFunc(name, [STRING], STRING, (text) => hexDigest(algorithm, text)),
    ),
  ),
];
