import { randomInt } from 'node:crypto';
import { checkLength, spend } from '../limits.js';
import { UnsupportedError } from '../plan/plan.js';
import { matchesRegex } from './regex.js';

const PRINTABLE = Array.from({ length: 95 }, (_, index) => String.fromCharCode(32 + index));

/** A random text for a pattern made of characters and classes, each with an optional count: `id-[0-9a-f]{8}`. */
export function randomText(pattern: string): string {
  const body = pattern.replace(/^\^|(?<!\\)\$$/g, '');
  checkLength(body.length, 1024);
  const term = /(\[(?:\\.|[^\]\\])+\]|\\.|[^[\](){}|*+?\\])(?:\{(\d{1,4})(?:,(\d{1,4}))?\})?/y;
  let text = '';
  do {
    const [, atom, least = '1', most = least] = term.exec(body) ?? [];
    const choices = atom === undefined ? [] : PRINTABLE.filter((character) => matchesRegex(atom, character));
    if (choices.length === 0 || Number(most) < Number(least)) {
      throw new UnsupportedError(
        'a random text from a pattern with groups, alternatives or open counts is not supported',
      );
    }
    const count = randomInt(Number(least), Number(most) + 1);
    spend(count);
    text += Array.from({ length: count }, () => choices[randomInt(choices.length)]).join('');
  } while (term.lastIndex < body.length);
  return text;
}
