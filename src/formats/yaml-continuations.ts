import { CST, Lexer } from 'yaml';

/** A quoted text, a `[…]` or a `{…}` that stands in no other. It has no end if the lexer broke it off. */
interface Span {
  readonly start: number;
  readonly end: number | undefined;
}

const CLOSED = /^("[^"\\]*(\\[^][^"\\]*)*"|'[^']*(''[^']*)*')$/;

function* spansOf(text: string, from: number): Iterable<Span> {
  let [offset, start, depth, isScalar] = [from, from, 0, false];
  for (const token of new Lexer().lex(text.slice(from))) {
    const type: string | null = isScalar ? 'plain' : CST.tokenType(token);
    isScalar = type === 'scalar';
    if (isScalar || type === 'doc-mode') continue;
    if (depth === 0) start = offset;
    const isQuoted = type?.endsWith('quoted-scalar') ?? false;
    if (type === 'flow-error-end' || (isQuoted && !CLOSED.test(token))) {
      yield { start, end: undefined };
      return;
    }
    offset += token.length;
    if (type === 'flow-map-start' || type === 'flow-seq-start') depth++;
    else if (
      (type === 'flow-map-end' || type === 'flow-seq-end') && depth > 0 ? --depth === 0 : isQuoted && depth === 0
    )
      yield { start, end: offset };
  }
}

/**
 * Go takes the later lines of a quoted text, a `[…]` or a `{…}` at any indentation, and the `yaml` package only at a
 * deeper one. This indents them, which changes no value and no line number.
 */
export function indentContinuations(text: string): string {
  let [result, position] = ['', 0];
  for (;;) {
    let start: number | undefined;
    for (const span of spansOf(text, position)) if (span.end === undefined) start = span.start;
    // At the top of a document no indentation is asked for, so its real end is found.
    const [whole] = start === undefined ? [] : spansOf(text, start);
    if (whole?.end === undefined) return result + text.slice(position);
    const line = text.slice(text.lastIndexOf('\n', whole.start) + 1, whole.start);
    const indent = ' '.repeat(Math.min(line.search(/[^-?: ]|$/) + 1, 200));
    result += text.slice(position, whole.start) + text.slice(whole.start, whole.end).replaceAll('\n', `\n${indent}`);
    position = whole.end;
  }
}
