import { PolicyError, UnsupportedError } from '../plan/plan.js';
import { NANOS } from './duration.js';

/** An instant, with the zone that it was written in. */
export interface Time {
  readonly milliseconds: number;
  /** Past the millisecond. */
  readonly nanos?: number;
  readonly offsetMinutes: number;
}

export const RFC_3339 = '2006-01-02T15:04:05Z07:00';

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const LAYOUT_TOKEN =
  /January|Jan|Monday|Mon|MST|2006|[-Z]07(?::?00)?|[.,](?:0+|9+)(?!\d)|002|0[1-6]|15|_2|[1-5]|PM|pm|[^]/g;
const FIELDS: readonly (readonly [tokens: RegExp, field: string, text: RegExp])[] = [
  [/^Jan/, 'monthName', /^[a-z]{3,9}/i],
  [/^Mon/, 'weekday', /^[a-z]{3,9}/i],
  [/^MST$/, 'zoneName', /^[A-Z]{3,5}/],
  [/^2006$/, 'year', /^\d{4}/],
  [/^06$/, 'shortYear', /^\d\d/],
  [/^[-Z]07/, 'offset', /^(Z|[-+]\d\d(:?\d\d)?)/],
  [/^[.,][09]/, 'fraction', /^([.,]\d+)?/],
  [/^0?1$/, 'month', /^\d\d?/],
  [/^[0_]?2$/, 'day', /^ ?\d\d?/],
  [/^(15|0?3)$/, 'hour', /^\d\d?/],
  [/^0?4$/, 'minute', /^\d\d?/],
  [/^0?5$/, 'second', /^\d\d?(\.\d+)?/],
  [/^pm$/i, 'half', /^[ap]m/i],
];

/** Reads a time by one of Go's layouts, which spell out 15:04:05 on 2 January 2006. */
export function parseTime(text: string, layout = RFC_3339): Time {
  const invalid = (): PolicyError => new PolicyError('a time does not fit its layout');
  if (layout.length > 200) throw invalid();
  const found = new Map<string, string>();
  let rest = text;
  for (const [token] of layout.matchAll(LAYOUT_TOKEN)) {
    if (token === '002') throw new UnsupportedError('a day of the year in a time layout is not supported');
    const [, field, pattern] = FIELDS.find(([tokens]) => tokens.test(token)) ?? [];
    const piece = pattern ? pattern.exec(rest)?.[0] : token;
    if (piece === undefined || !rest.startsWith(piece)) throw invalid();
    if (/^0[1-5]$/.test(token) && !/^\d\d/.test(piece)) throw invalid();
    if (field) found.set(field, piece.toLowerCase());
    rest = rest.slice(piece.length);
  }
  const number = (field: string, fallback = 0): number => Number(found.get(field) ?? fallback);
  const short = number('shortYear', NaN);
  const monthName = found.get('monthName');
  const month = monthName ? MONTHS.indexOf(monthName.slice(0, 3)) : number('month', 1) - 1;
  const half = found.get('half');
  const hour = half ? (number('hour') % 12) + (half === 'pm' ? 12 : 0) : number('hour');
  const date = new Date(0);
  date.setUTCFullYear(number('year', short + (short < 69 ? 2000 : 1900) || 0), month, number('day', 1));
  if (rest || date.getUTCMonth() !== month || hour > 23 || number('minute') > 59 || number('second') >= 60) {
    throw invalid();
  }
  const [, sign = '', hours = 0, minutes = 0] = /([-+])(\d\d):?(\d\d)?/.exec(found.get('offset') ?? '') ?? [];
  const offsetMinutes = (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
  const seconds = (hour * 60 + number('minute') - offsetMinutes) * 60 + Math.trunc(number('second'));
  const nanos = Number((found.get('second')?.split('.')[1] ?? '').slice(0, 9).padEnd(9, '0'));
  return { milliseconds: date.getTime() + seconds * 1000 + Math.floor(nanos / 1e6), nanos: nanos % 1e6, offsetMinutes };
}

/** Go rounds times from the start of year 1. */
const YEAR_ONE = -62_135_596_800n * NANOS.second;

export function epochNanos({ milliseconds, nanos = 0 }: Time): bigint {
  return BigInt(Math.floor(milliseconds)) * NANOS.millisecond + BigInt(nanos);
}

export function truncateTime(nanos: bigint, span: bigint): bigint {
  return span > 0n ? nanos - ((nanos - YEAR_ONE) % span) : nanos;
}

export function timeAt(nanos: bigint, offsetMinutes = 0): Time {
  const rest = nanos - truncateTime(nanos, NANOS.millisecond);
  return { milliseconds: Number((nanos - rest) / NANOS.millisecond), nanos: Number(rest), offsetMinutes };
}

export function cronOf(time: Time): string {
  const date = wallClock(time);
  return [date.getUTCMinutes(), date.getUTCHours(), date.getUTCDate(), date.getUTCMonth() + 1, date.getUTCDay()].join(
    ' ',
  );
}

/** A date whose UTC fields show the time in its own zone. */
function wallClock({ milliseconds, offsetMinutes }: Time): Date {
  return new Date(milliseconds + offsetMinutes * 60_000);
}

export function formatTime(time: Time): string {
  const { offsetMinutes } = time;
  const offset = new Date(Math.abs(offsetMinutes) * 60_000).toISOString().slice(11, 16);
  const zone = offsetMinutes === 0 ? 'Z' : (offsetMinutes < 0 ? '-' : '+') + offset;
  return wallClock(time).toISOString().slice(0, -5) + zone;
}

/** As Go prints a duration: `1h0m0s`, `1.5s`, `250ms`. */
export function formatDuration(nanos: bigint): string {
  if (nanos < 0n) return `-${formatDuration(-nanos)}`;
  const inUnits = (value: bigint, unit: bigint): string => String(Number(value) / Number(unit));
  if (nanos === 0n) return '0s';
  if (nanos < NANOS.microsecond) return `${nanos.toString()}ns`;
  if (nanos < NANOS.millisecond) return `${inUnits(nanos, NANOS.microsecond)}µs`;
  if (nanos < NANOS.second) return `${inUnits(nanos, NANOS.millisecond)}ms`;
  const hours = nanos >= NANOS.hour ? `${(nanos / NANOS.hour).toString()}h` : '';
  const minutes = nanos >= NANOS.minute ? `${((nanos % NANOS.hour) / NANOS.minute).toString()}m` : '';
  return `${hours}${minutes}${inUnits(nanos % NANOS.minute, NANOS.second)}s`;
}
