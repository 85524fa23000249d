import stringWidth from 'string-width';
import { escapeLine } from '../../formats/escape.js';
import { asToned, type Line, type Span, type Toned, toned } from './text.js';

export type Cell = Span | null | undefined;

export interface Column<T> {
  readonly title: string;
  readonly cell: (item: T) => Cell;
  /** Shown only with `-o wide`. */
  readonly wide?: boolean;
}

const GAP = 3;
/** With less room than this, wrapping the last column reads worse than letting it run on. */
const NARROWEST_WRAP = 24;

export const widthOf = (text: string): number => (/^[ -~]*$/.test(text) ? text.length : stringWidth(text));

function wrap(text: string, width: number): string[] {
  if (width < NARROWEST_WRAP || widthOf(text) <= width) return [text];
  const lines: string[] = [];
  for (const next of text.split(' ')) {
    const last = lines.at(-1);
    if (last !== undefined && widthOf(`${last} ${next}`) <= width) lines[lines.length - 1] = `${last} ${next}`;
    else lines.push(next);
  }
  return lines;
}

/** Lines up rows, wrapping the last cell to the screen. Columns only widen, so later rows keep in step where they can. */
export class Grid {
  readonly #widths: number[] = [];

  constructor(private readonly screenWidth: number) {}

  lines(rows: readonly (readonly Cell[])[]): Line[] {
    const escaped = rows.map((row) =>
      row.map((cell): Toned => {
        const { text, tone } = asToned(cell ?? toned('faint', '-'));
        return { text: escapeLine(text), tone };
      }),
    );
    for (const row of escaped) {
      for (const [index, { text }] of row.slice(0, -1).entries())
        this.#widths[index] = Math.max(this.#widths[index] ?? 0, widthOf(text));
    }
    const indent = this.#widths.reduce((sum, width) => sum + width + GAP, 0);
    return escaped.flatMap((row) => {
      const { text, tone } = row.at(-1) ?? { text: '' };
      const start = row
        .slice(0, -1)
        .flatMap((cell, index) => [cell, ' '.repeat((this.#widths[index] ?? 0) + GAP - widthOf(cell.text))]);
      return wrap(text, this.screenWidth - indent).map((part, index) => [
        ...(index === 0 ? start : [' '.repeat(indent)]),
        toned(tone, part),
      ]);
    });
  }
}

/** A table that can be added to. Its heading comes with the first rows. */
export class Table<T> {
  readonly #columns: readonly Column<T>[];
  readonly #grid: Grid;
  #needsHeading: boolean;

  constructor(columns: readonly Column<T>[], options: { wide: boolean; width: number; heading?: boolean }) {
    this.#columns = columns.filter(({ wide }) => options.wide || !wide);
    this.#grid = new Grid(options.width);
    this.#needsHeading = options.heading ?? true;
  }

  lines(items: readonly T[]): Line[] {
    if (items.length === 0) return [];
    const heading = this.#needsHeading ? [this.#columns.map(({ title }) => toned('strong', title))] : [];
    this.#needsHeading = false;
    return this.#grid.lines([...heading, ...items.map((item) => this.#columns.map(({ cell }) => cell(item)))]);
  }
}
