import { exactNumber } from '../../formats/json-text.js';

export type Numeric = number | bigint;

/** A decimal number as Go reads one. Unlike `Number`, it takes no spaces, no `0x` and no empty text. */
export function parseNumber(written: string): Numeric | undefined {
  const text = written.replace(/(?<=\d)_(?=\d)/g, '');
  if (!/^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i.test(text) || !Number.isFinite(Number(text))) return undefined;
  return exactNumber(/^[-+]?\d+$/.test(text) ? BigInt(text) : Number(text));
}

/** Halves go away from zero. */
export function roundTo(value: number, places = 0): number {
  const shift = 10 ** places;
  return (Math.sign(value) * Math.round(Math.abs(value) * shift)) / shift;
}

/** As Go's `%v` prints a float: `0.0001`, `1e-05`, `123456`, `1e+06`. */
export function formatDouble(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? 'NaN' : value > 0 ? '+Inf' : '-Inf';
  if (Object.is(value, -0)) return '-0';
  const exponential = value.toExponential();
  const exponent = Number(exponential.split('e')[1]);
  return exponent < -4 || exponent >= 6 ? exponential.replace(/(?<=e.)\d$/, '0$&') : String(value);
}
