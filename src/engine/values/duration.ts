export const NANOS = {
  nanosecond: 1n,
  microsecond: 1_000n,
  millisecond: 1_000_000n,
  second: 1_000_000_000n,
  minute: 60_000_000_000n,
  hour: 3_600_000_000_000n,
  day: 86_400_000_000_000n,
  week: 604_800_000_000_000n,
} as const;

export const MAX_INT64 = 2n ** 63n - 1n;

const GO_UNITS = new Map<string, bigint>([
  ['ns', NANOS.nanosecond],
  ['us', NANOS.microsecond],
  ['µs', NANOS.microsecond],
  ['μs', NANOS.microsecond],
  ['ms', NANOS.millisecond],
  ['s', NANOS.second],
  ['m', NANOS.minute],
  ['h', NANOS.hour],
]);

/** A duration as Go writes it (`90m`, `1h30m`, `-1.5h`, `0`), in nanoseconds. Undefined where Go gives an error. */
export function parseGoDuration(text: string): bigint | undefined {
  const negative = text.startsWith('-');
  const unsigned = text.replace(/^[-+]/, '');
  if (unsigned === '0') return 0n;
  const term = /(\d*)(?:\.(\d*))?([^\d.]+)/y;
  let total = 0n;
  do {
    const [, whole = '', fraction = '', name = ''] = term.exec(unsigned) ?? [];
    const unit = GO_UNITS.get(name);
    if (unit === undefined || whole + fraction === '') return undefined;
    total += (BigInt(whole + fraction) * unit) / 10n ** BigInt(fraction.length);
  } while (term.lastIndex < unsigned.length);
  if (total > MAX_INT64 + (negative ? 1n : 0n)) return undefined;
  return negative ? -total : total;
}
