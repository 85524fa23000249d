import { NANOS, parseGoDuration } from '../duration.js';
import { PolicyError } from '../plan.js';
import { formatDuration, formatTime, parseTime, RFC_3339, wallClock } from '../values/go-time.js';
import { typed } from './signature.js';

/** Go rounds times from the start of year 1. */
const YEAR_ONE = -62_135_596_800_000;

const instant = (text: string, layout = ''): number => parseTime(text, layout || RFC_3339).milliseconds;
const utc = (milliseconds: number): string => formatTime({ milliseconds, offsetMinutes: 0 });
const between = (from: number, to: number): string => formatDuration(BigInt(Math.round(to - from)) * NANOS.millisecond);

function moved(text: string, duration: string, move: (milliseconds: number, span: number) => number): string {
  const time = parseTime(text);
  const nanos = duration.length < 100 ? parseGoDuration(duration) : undefined;
  if (nanos === undefined) throw new PolicyError('argument 2 is not a duration');
  return formatTime({ ...time, milliseconds: move(time.milliseconds, Number(nanos / NANOS.millisecond)) });
}

export const TIME_FUNCTIONS = {
  time_now: typed([], utc),
  time_now_utc: typed([], utc),
  time_utc: typed(['string'], (text) => utc(instant(text))),
  time_since: typed(['string', 'string', 'string'], (layout, from, to, now) =>
    between(instant(from, layout), to ? instant(to, layout) : now),
  ),
  time_diff: typed(['string', 'string'], (from, to) => between(instant(from), instant(to))),
  time_before: typed(['string', 'string'], (a, b) => instant(a) < instant(b)),
  time_after: typed(['string', 'string'], (a, b) => instant(a) > instant(b)),
  time_between: typed(
    ['string', 'string', 'string'],
    (time, start, end) => instant(start) < instant(time) && instant(time) < instant(end),
  ),
  time_add: typed(['string', 'string'], (text, duration) => moved(text, duration, (time, span) => time + span)),
  time_truncate: typed(['string', 'string'], (text, duration) =>
    moved(text, duration, (time, span) => (span > 0 ? time - ((time - YEAR_ONE) % span) : time)),
  ),
  time_parse: typed(['string', 'string'], (layout, text) => {
    if (!/^-?\d+$/.test(layout)) return formatTime(parseTime(text, layout));
    if (!/^-?\d{1,12}$/.test(text)) throw new PolicyError('argument 2 is not a number of seconds');
    return utc(Number(text) * 1000);
  }),
  time_to_cron: typed(['string'], (text) => {
    const date = wallClock(parseTime(text));
    return [date.getUTCMinutes(), date.getUTCHours(), date.getUTCDate(), date.getUTCMonth() + 1, date.getUTCDay()].join(
      ' ',
    );
  }),
};
