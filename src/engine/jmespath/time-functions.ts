import { PolicyError } from '../plan/plan.js';
import { parseGoDuration } from '../values/duration.js';
import {
  cronOf,
  epochNanos,
  formatDuration,
  formatTime,
  parseTime,
  RFC_3339,
  timeAt,
  truncateTime,
} from '../values/go-time.js';
import { typed } from './signature.js';

const instant = (text: string, layout = ''): bigint => epochNanos(parseTime(text, layout || RFC_3339));
const utc = (milliseconds: number): string => formatTime({ milliseconds, offsetMinutes: 0 });
const between = (from: bigint, to: bigint): string => formatDuration(to - from);

function moved(text: string, duration: string, move: (nanos: bigint, span: bigint) => bigint): string {
  const time = parseTime(text);
  const span = duration.length < 100 ? parseGoDuration(duration) : undefined;
  if (span === undefined) throw new PolicyError('argument 2 is not a duration');
  return formatTime(timeAt(move(epochNanos(time), span), time.offsetMinutes));
}

export const TIME_FUNCTIONS = {
  time_now: typed([], ({ now }) => utc(now)),
  time_now_utc: typed([], ({ now }) => utc(now)),
  time_utc: typed(['string'], (text) => utc(parseTime(text).milliseconds)),
  time_since: typed(['string', 'string', 'string'], (layout, from, to, { now }) =>
    between(instant(from, layout), to ? instant(to, layout) : epochNanos({ milliseconds: now, offsetMinutes: 0 })),
  ),
  time_diff: typed(['string', 'string'], (from, to) => between(instant(from), instant(to))),
  time_before: typed(['string', 'string'], (a, b) => instant(a) < instant(b)),
  time_after: typed(['string', 'string'], (a, b) => instant(a) > instant(b)),
  time_between: typed(
    ['string', 'string', 'string'],
    (time, start, end) => instant(start) < instant(time) && instant(time) < instant(end),
  ),
  time_add: typed(['string', 'string'], (text, duration) => moved(text, duration, (time, span) => time + span)),
  time_truncate: typed(['string', 'string'], (text, duration) => moved(text, duration, truncateTime)),
  time_parse: typed(['string', 'string'], (layout, text) => {
    if (!/^-?\d+$/.test(layout)) return formatTime(parseTime(text, layout));
    if (!/^-?\d{1,12}$/.test(text)) throw new PolicyError('argument 2 is not a number of seconds');
    return utc(Number(text) * 1000);
  }),
  time_to_cron: typed(['string'], (text) => cronOf(parseTime(text))),
};
