/** A Kubernetes quantity, exact to a billionth. */
export interface Quantity {
  readonly nanos: bigint;
  readonly format: 'binary' | 'decimal' | 'exponent';
  /** How many decimals Go keeps for it as it was written: 3 for `100m`, and -3 for `2k`. */
  readonly decimals?: number;
}

export const ONE = 1_000_000_000n;
const DECIMAL = ['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'];
const BINARY = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];

export function parseQuantity(text: unknown): Quantity | undefined {
  if (typeof text !== 'string' || text.length > 100) return undefined;
  const [, sign, whole = '', fraction = '', suffix = ''] =
    /^([-+]?)(\d*)(?:\.(\d*))?([eE][-+]?\d{1,3}|[a-zA-Z]{0,2})$/.exec(text) ?? [];
  if (whole + fraction === '') return undefined;
  let digits = BigInt(whole + fraction);
  let exponent = 9 - fraction.length;
  let format: Quantity['format'] = 'decimal';
  if (DECIMAL.includes(suffix)) exponent += 3 * DECIMAL.indexOf(suffix) - 9;
  else if (BINARY.includes(suffix)) {
    format = 'binary';
    digits *= 1024n ** BigInt(BINARY.indexOf(suffix));
  } else if (/\d$/.test(suffix)) {
    format = 'exponent';
    exponent += Number(suffix.slice(1));
  } else return undefined;
  const scale = 10n ** BigInt(Math.abs(exponent));
  const nanos = exponent >= 0 ? digits * scale : (digits + scale - 1n) / scale;
  // What Go cannot be sure to fit in 64 bits, it holds to a billionth.
  const isCompact =
    format === 'binary'
      ? fraction === '' && whole.length + 3 * BINARY.indexOf(suffix) <= 14
      : whole.length + fraction.length <= 18 && exponent >= 0;
  return { nanos: sign === '-' ? -nanos : nanos, format, decimals: isCompact ? 9 - exponent : 9 };
}

/** The canonical spelling: the largest suffix that leaves a whole number. */
export function formatQuantity({ nanos, format }: Quantity): string {
  if (nanos === 0n) return '0';
  const binary = format === 'binary' && nanos % ONE === 0n && (nanos < 0n ? -nanos : nanos) >= 1024n * ONE;
  const [suffixes, base] = binary ? [BINARY, 1024n] : [DECIMAL, 1000n];
  let digits = binary ? nanos / ONE : nanos;
  let index = 0;
  for (; digits % base === 0n && index < suffixes.length - 1; index++) digits /= base;
  return `${digits.toString()}${format === 'exponent' && index !== 3 ? `e${3 * index - 9}` : (suffixes[index] ?? '')}`;
}

export function compare<T extends bigint | number | string>(a: T, b: T): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** Undefined unless both are quantities. */
export function compareQuantities(a: unknown, b: unknown): number | undefined {
  const left = parseQuantity(a);
  const right = parseQuantity(b);
  return left && right && compare(left.nanos, right.nanos);
}
