import { NANOS } from '../../engine/values/duration.js';
import { formatNanos, LABEL_FORMS, readTtlLabel, TTL_LABEL } from './label.js';

export type TtlReading = 'DURATION' | 'INSTANT' | 'AMBIGUOUS' | 'INVALID' | 'ABSENT';

export interface LabelPreview {
  readonly value: string | undefined;
  readonly reading: TtlReading;
  readonly meaning: string;
  readonly seconds?: number;
  readonly expiresAt?: string;
  readonly due: boolean;
}

const LABEL_VALUE = /^([A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?)?$/;
const UNITS = ['day', 'hour', 'minute', 'second', 'millisecond', 'microsecond', 'nanosecond'] as const;

/** `1 day 12 hours`. */
function describeDuration(nanos: bigint): string {
  let left = nanos < 0n ? -nanos : nanos;
  const parts = UNITS.flatMap((unit) => {
    const count = left / NANOS[unit];
    left %= NANOS[unit];
    return count === 0n ? [] : [`${count} ${unit}${count === 1n ? '' : 's'}`];
  });
  return `${nanos < 0n ? 'minus ' : ''}${parts.join(' ') || '0 seconds'}`;
}

/** What a value of the label would do to an object. Without `createdAt`, to one that is created now. */
export function previewLabel(value: string | undefined, createdAt: number | undefined, now: number): LabelPreview {
  const inert = (reading: TtlReading, meaning: string): LabelPreview => ({ value, reading, meaning, due: false });
  if (value === undefined) return inert('ABSENT', `The object has no ${TTL_LABEL} label.`);
  if (!LABEL_VALUE.test(value)) {
    const rule = 'at most 63 letters, digits, "-", "_" and ".", with a letter or digit at each end';
    return inert('INVALID', `The API server would refuse it: a label's value is ${rule}. Write ${LABEL_FORMS}.`);
  }
  // A creation time is in whole seconds.
  const start = createdAt ?? now - (now % 1000);
  const reading = readTtlLabel(value, start);
  if (reading.kind === 'invalid')
    return inert('INVALID', `It is not ${LABEL_FORMS}, so the label would delete nothing.`);

  const expiresAt = formatNanos(reading.at);
  const due = reading.at <= BigInt(now) * NANOS.millisecond;
  const subject = createdAt === undefined ? 'An object created now' : 'The object';
  const outcome = due
    ? `${subject} would be deleted at once, since ${expiresAt} has passed.`
    : `${subject} would be deleted at ${expiresAt}.`;
  const later = readTtlLabel(value, start + 1000);
  if (later.kind !== 'invalid' && later.at === reading.at)
    return { value, reading: 'INSTANT', meaning: `A fixed time, in UTC. ${outcome}`, expiresAt, due };

  const nanos = reading.at - BigInt(start) * NANOS.millisecond;
  const duration = `${describeDuration(nanos)} from the object's creation`;
  const timing = { value, seconds: Number(nanos) / 1e9, expiresAt, due };
  if (reading.kind === 'clear')
    return { ...timing, reading: 'DURATION', meaning: `${duration}, not from when the label is set. ${outcome}` };
  const meaning = `Kyverno reads it as ${duration}, because ${reading.why}. ${outcome}`;
  return { ...timing, reading: 'AMBIGUOUS', meaning };
}
