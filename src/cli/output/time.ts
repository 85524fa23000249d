const UNITS = [
  ['y', 365 * 86_400],
  ['d', 86_400],
  ['h', 3600],
  ['m', 60],
  ['s', 1],
] as const;

/** `45s`, `3m20s`, `12m`, `2d5h`: a second unit only while the first is a single digit. */
export function duration(seconds: number): string {
  const index = UNITS.findIndex(([, size]) => seconds >= size);
  const [name, size] = UNITS[index] ?? ['s', 1];
  const whole = Math.floor(Math.max(0, seconds) / size);
  const [nextName, nextSize] = UNITS[index + 1] ?? ['', Infinity];
  const rest = index >= 0 && whole < 10 ? Math.floor((seconds % size) / nextSize) : 0;
  return `${whole}${name}${rest > 0 ? `${rest}${nextName}` : ''}`;
}

const secondsSince = (instant: string): number => (Date.now() - Date.parse(instant)) / 1000;

export function age(instant: string | null | undefined): string | undefined {
  return instant ? duration(secondsSince(instant)) : undefined;
}

/** `in 5m`, or `5m ago`. */
export function relative(instant: string): string {
  const seconds = secondsSince(instant);
  return seconds < 0 ? `in ${duration(-seconds)}` : `${duration(seconds)} ago`;
}

export const moment = (instant: string): string => `${instant.replace(/\.\d+Z$/, 'Z')} (${relative(instant)})`;
