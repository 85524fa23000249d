/** What a terminal would obey rather than show: control characters, line separators and changes of writing direction. */
const UNSAFE = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

const codeOf = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

export const isSafe = (text: string): boolean => text.search(UNSAFE) === -1;

/** Text that stays on its line and can only be read. */
export function escapeLine(text: string): string {
  return text.replace(/[\t\n]+/g, ' ').replace(UNSAFE, codeOf);
}

/** Keeps line breaks. The escapes are those of JSON and of YAML's quoted strings, so neither changes its meaning. */
export function escapeDocument(text: string): string {
  return text.replace(UNSAFE, (character) => (character === '\n' ? character : codeOf(character)));
}
