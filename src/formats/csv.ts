/** One line of RFC 4180. A spreadsheet would run a cell that begins with `=`, `+`, `-` or `@`, so that gets an apostrophe. */
export function csvLine(cells: readonly (string | null | undefined)[]): string {
  const texts = cells.map((cell) => (cell ?? '').replace(/^(?=[\t\r\n]|\s*[=+\-@＝＋－＠])/, "'"));
  return `${texts.map((text) => `"${text.replaceAll('"', '""')}"`).join(',')}\n`;
}
