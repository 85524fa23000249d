import { isGlob } from '../../values/glob.js';
import { textOf } from '../../values/text.js';
import { or } from './logic.js';
import { type Cel, isLiteral, literal, TRUE } from './node.js';
import { among, comparison, concatText, equal, invokeOn } from './terms.js';

/* Kyverno's wildcards, for which CEL has no function. */

const escaped = (text: string): string => text.replace(/[\\.+^$()|[\]{}]/g, '\\$&');

/** Whether `text` fits a pattern with `*` and `?`. */
export function fitsGlob(text: Cel, pattern: Cel | string): Cel {
  if (typeof pattern !== 'string') {
    if (isLiteral(pattern)) return fitsGlob(text, textOf(pattern.detail));
    const quoted = Object.entries({ '\\': '\\\\', '*': '.*', '?': '.' }).reduce(
      (result, [character, meaning]) => invokeOn(result, 'replace', character, `\\E${meaning}\\Q`),
      pattern,
    );
    return invokeOn(text, 'matches', concatText('(?s)^\\Q', quoted, '\\E$'));
  }
  if (!isGlob(pattern)) return equal(text, pattern);
  if (/^\*+$/.test(pattern)) return TRUE;
  if (pattern === '?*' || pattern === '*?') return comparison(text, '!=', literal(''));
  const [, before, middle = '', after] = /^(\*?)([^*?]+)(\*?)$/.exec(pattern) ?? [];
  if (middle) return invokeOn(text, before && after ? 'contains' : before ? 'endsWith' : 'startsWith', middle);
  return invokeOn(text, 'matches', `(?s)^${escaped(pattern).replaceAll('?', '.').replaceAll('*', '.*')}$`);
}

export const fitsAnyGlob = (text: Cel, patterns: readonly string[]): Cel =>
  or(
    among(text, literal(patterns.filter((pattern) => !isGlob(pattern)))),
    ...patterns.filter(isGlob).map((pattern) => fitsGlob(text, pattern)),
  );
