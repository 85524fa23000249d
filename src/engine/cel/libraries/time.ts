import { type CelFunc, celFunc, type CelInput, CelScalar, celType, type CelValue, run } from '@bufbuild/cel';
import { NANOS, parseGoDuration } from '../../values/duration.js';
import { cronOf, timeAt, truncateTime } from '../../values/go-time.js';
import { mismatch, textOfTime } from '../values.js';
import { method } from './method.js';

const { DYN, INT, STRING } = CelScalar;
/** The library does not export these two types. */
const TIMESTAMP = celType(run('timestamp(0)') as CelValue);
const DURATION = celType(run('duration("0s")') as CelValue);

/** The first and the last second of the years 1 to 9999. */
const [EARLIEST, LATEST] = [-62_135_596_800n, 253_402_300_799n];

function nanosOf(value: CelValue, type: 'Timestamp' | 'Duration'): bigint {
  const message = typeof value === 'object' && value !== null && 'message' in value ? value.message : undefined;
  if (message?.$typeName !== `google.protobuf.${type}`) throw mismatch(`a ${type.toLowerCase()}`);
  const { seconds, nanos } = message as typeof message & { seconds: bigint; nanos: number };
  return seconds * NANOS.second + BigInt(nanos);
}

export function timestampAt(nanos: bigint): CelInput {
  const whole = truncateTime(nanos, NANOS.second);
  const seconds = whole / NANOS.second;
  if (seconds < EARLIEST || seconds > LATEST) throw mismatch('a time between the years 1 and 9999');
  return { $typeName: 'google.protobuf.Timestamp', seconds, nanos: Number(nanos - whole) };
}

function millisecondsOf(time: CelValue): bigint {
  const nanos = nanosOf(time, 'Timestamp');
  return (nanos - truncateTime(nanos, NANOS.second)) / NANOS.millisecond;
}

function durationOf(text: string): CelInput {
  const nanos = text.length < 100 ? parseGoDuration(text) : undefined;
  if (nanos === undefined) throw mismatch('a duration');
  return { $typeName: 'google.protobuf.Duration', seconds: nanos / NANOS.second, nanos: Number(nanos % NANOS.second) };
}

/** Kyverno's functions of time, and the conversions that the library makes differently from cel-go. */
export const TIME_LIBRARY: CelFunc[] = [
  celFunc('time.toCron', [DYN], STRING, (time) => cronOf(timeAt(nanosOf(time, 'Timestamp')))),
  celFunc('time.truncate', [DYN, DYN], DYN, (time, span) =>
    timestampAt(truncateTime(nanosOf(time, 'Timestamp'), nanosOf(span, 'Duration'))),
  ),
  celFunc('timestamp', [INT], DYN, (seconds) => timestampAt(seconds * NANOS.second)),
  celFunc('duration', [STRING], DYN, durationOf),
  celFunc('int', [DURATION], INT, (span) => nanosOf(span, 'Duration')),
  ...[TIMESTAMP, DURATION].map((type) => celFunc('string', [type], STRING, textOfTime)),
  method('getMilliseconds', DURATION, [], (span) => nanosOf(span, 'Duration') / NANOS.millisecond),
  method('getMilliseconds', TIMESTAMP, [], millisecondsOf),
  method('getMilliseconds', TIMESTAMP, [STRING], millisecondsOf),
];
