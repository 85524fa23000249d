const MISTAKES: readonly (readonly [RegExp, string])[] = [
  [/^\s*```/, 'a Markdown fence (```) is not YAML'],
  [/^[ -]*\u00a0|:\u00a0/, 'a no-break space stands where YAML needs a plain one'],
  [/^ *\t/, 'YAML is indented with spaces, and this line has a tab'],
];

/** What pasting did to a line at which the parser stopped, whose own message would mislead. It quotes nothing of the line. */
export function mistakeAt(text: string, line: number): string | undefined {
  const written = text.split('\n', line)[line - 1] ?? '';
  return MISTAKES.find(([pattern]) => pattern.test(written))?.[1];
}
