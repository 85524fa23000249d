import { escapeDocument, escapeLine } from '../../formats/escape.js';
import { type Cell, type Column, Grid, Table } from './table.js';
import { asToned, type Line, type Span, type Tone, toned } from './text.js';

const COLOURS: Readonly<Record<Tone, number>> = { strong: 1, faint: 2, bad: 31, good: 32, warn: 33 };
const CLEAR_LINE = '\r\x1b[K';

interface Diversion {
  readonly keep: (painted: string) => void;
  /** Each table gets a column with this in it. */
  readonly cluster: string | undefined;
}

/** Writes to one stream. Everything that a client command shows passes through here, and is escaped here. */
export class Printer {
  readonly #coloured: boolean;
  #hasTransient = false;
  #isBlank = true;

  constructor(
    private readonly stream: NodeJS.WriteStream,
    readonly wide = false,
    private readonly diversion?: Diversion,
  ) {
    // `hasColors` knows NO_COLOR and TERM.
    this.#coloured = stream.isTTY && stream.hasColors();
  }

  /** Whether a line can be drawn again in place. */
  get isLive(): boolean {
    return !this.diversion && this.stream.isTTY && process.env.TERM !== 'dumb';
  }

  /** Whether nothing has been written yet. */
  get isBlank(): boolean {
    return this.#isBlank;
  }

  /** One that paints as this does, and hands its text to `keep`, for `relay`. */
  diverted(keep: Diversion['keep'], cluster?: string): Printer {
    return new Printer(this.stream, this.wide, { keep, cluster });
  }

  relay(painted: string): void {
    this.#write(painted);
  }

  get width(): number {
    return this.stream.isTTY && this.stream.columns > 0 ? this.stream.columns : Infinity;
  }

  line(line: Line = ''): void {
    this.lines([line]);
  }

  lines(lines: readonly Line[]): void {
    if (lines.length > 0) this.#write(lines.map((line) => `${this.#paint(line).trimEnd()}\n`).join(''));
  }

  /** Wrapped at words. */
  paragraph(span: Span, indent = false): void {
    this.lines(new Grid(this.width).lines([indent ? ['', span] : [span]]));
  }

  table<T>(columns: readonly Column<T>[], items: readonly T[]): void {
    const { cluster } = this.diversion ?? {};
    const first = cluster === undefined ? [] : [{ title: 'CLUSTER', cell: () => cluster }];
    this.lines(new Table([...first, ...columns], this).lines(items));
  }

  /** Labelled values, less those that are absent. */
  facts(facts: Readonly<Record<string, Cell>>): void {
    const rows = Object.entries(facts).flatMap(([label, cell]) => (cell ? [[toned('strong', `${label}:`), cell]] : []));
    this.lines(new Grid(this.width).lines(rows));
  }

  document(text: string): void {
    this.#write(escapeDocument(text));
  }

  /** Leaves the cursor after the text. */
  prompt(line: Line): void {
    this.#write(this.#paint(line));
  }

  /** A line that whatever is printed next replaces. It shows only on a terminal. */
  transient(text: string): void {
    if (!this.isLive) return;
    this.#write(escapeLine(text).slice(0, this.width - 1));
    this.#hasTransient = text !== '';
  }

  /** Resolves once the reader has caught up, or has gone. */
  drained(): Promise<void> {
    return new Promise((resolve) => this.stream.write('', () => resolve()));
  }

  #write(text: string): void {
    if (this.diversion) this.diversion.keep(text);
    else this.stream.write(this.#hasTransient ? CLEAR_LINE + text : text);
    this.#isBlank &&= text === '';
    this.#hasTransient = false;
  }

  #paint(line: Line): string {
    return [line]
      .flat()
      .map(asToned)
      .map(({ text, tone }) =>
        tone && this.#coloured ? `\x1b[${COLOURS[tone]}m${escapeLine(text)}\x1b[0m` : escapeLine(text),
      )
      .join('');
  }
}
