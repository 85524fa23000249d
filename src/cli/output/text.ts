export type Tone = 'good' | 'warn' | 'bad' | 'faint' | 'strong';

/** The only way to colour: a string's own escape codes are never passed on. */
export interface Toned {
  readonly text: string;
  readonly tone?: Tone | undefined;
}

export type Span = string | Toned;
export type Line = Span | readonly Span[];

export const toned = (tone: Tone | undefined, text: string): Toned => ({ text, tone });

export const asToned = (span: Span): Toned => (typeof span === 'string' ? { text: span } : span);

export const number = (value: number): string => value.toLocaleString('en-US');

export const count = (value: number, noun: string, plural = `${noun}s`): string =>
  `${number(value)} ${value === 1 ? noun : plural}`;

/** An enum's value as flags take it: `NO_STATUS` is `no-status`. */
export const word = (value: string): string => value.toLowerCase().replaceAll('_', '-');

/** An enum's value in the colour that `tones` gives it. */
export const state = <T extends string>(value: T, tones: Partial<Record<T, Tone>>): Toned =>
  toned(tones[value], word(value));

export { shellWord } from '../../formats/shell.js';

/** An error's message, which is a clause, to stand alone. */
export const sentence = (clause: string): string =>
  clause.charAt(0).toUpperCase() + clause.slice(1) + (clause.endsWith('.') ? '' : '.');
