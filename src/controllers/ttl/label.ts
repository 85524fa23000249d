import { MAX_INT64, NANOS, parseGoDuration } from '../../engine/values/duration.js';

export const TTL_LABEL = 'cleanup.kyverno.io/ttl';
export const LABEL_FORMS = 'a duration (90m, 7d), a date (2026-12-25) or a time (2026-12-25T103000Z)';

export type LabelReading =
  /** Kyverno cannot read it, and never deletes the object. */
  | { readonly kind: 'invalid' }
  /** `at` is when Kyverno would delete, in nanoseconds since the epoch. */
  | { readonly kind: 'clear'; readonly at: bigint }
  /** Kyverno would delete at `at`, which is not what a person would take the label to say. */
  | { readonly kind: 'ambiguous'; readonly at: bigint; readonly why: string };

interface Unit {
  readonly nanos: bigint;
  readonly exact: readonly string[];
  /** Kyverno takes any word that starts like this for the unit. */
  readonly prefix: string;
  /** The words with that start which a person means as the unit. */
  readonly words: RegExp;
}

const UNITS: readonly Unit[] = [
  { nanos: NANOS.nanosecond, exact: ['ns'], prefix: 'nano', words: /^nano(sec(ond)?)?s?$/ },
  { nanos: NANOS.microsecond, exact: ['us', 'µs'], prefix: 'micro', words: /^micro(sec(ond)?)?s?$/ },
  { nanos: NANOS.millisecond, exact: ['ms'], prefix: 'milli', words: /^milli(sec(ond)?)?s?$/ },
  { nanos: NANOS.second, exact: ['s'], prefix: 'sec', words: /^sec(ond)?s?$/ },
  { nanos: NANOS.minute, exact: ['m'], prefix: 'min', words: /^min(ute)?s?$/ },
  { nanos: NANOS.hour, exact: ['h', 'hr'], prefix: 'hour', words: /^hours?$/ },
  { nanos: NANOS.day, exact: ['d'], prefix: 'day', words: /^days?$/ },
  { nanos: NANOS.week, exact: ['w', 'wk'], prefix: 'week', words: /^weeks?$/ },
];

/** Reads a TTL label exactly as Kyverno does. Durations count from `createdAt`, in milliseconds since the epoch. */
export function readTtlLabel(text: string, createdAt: number): LabelReading {
  const created = BigInt(createdAt) * NANOS.millisecond;
  const strict = parseGoDuration(text);
  if (strict !== undefined) return { kind: 'clear', at: created + strict };
  const lenient = readLenientDuration(text);
  if (lenient) {
    const at = created + lenient.nanos;
    return lenient.doubt ? { kind: 'ambiguous', at, why: lenient.doubt } : { kind: 'clear', at };
  }
  const at = readInstant(text);
  return at === undefined ? { kind: 'invalid' } : { kind: 'clear', at };
}

/** Kyverno adds up each run of digits and letters that has a known unit, and passes over all other text. */
function readLenientDuration(text: string): { nanos: bigint; doubt: string | undefined } | undefined {
  const doubts: string[] = [];
  let total = 0n;
  let previous: Unit | undefined;
  let end = 0;
  for (const { 0: run, 1: digits = '', 2: written = '', index } of text.matchAll(/(\d+)\s*([A-Za-zµ]+)/g)) {
    if (BigInt(digits) > MAX_INT64) return undefined;
    const word = written.toLowerCase();
    const unit = UNITS.find(({ exact, prefix }) => exact.includes(word) || word.startsWith(prefix));
    if (!unit) continue;
    const skipped = text.slice(end, index);
    if (!(previous ? /^[-_ ]?$/ : /^(PT?)?$/).test(skipped)) doubts.push(`it ignores "${skipped}"`);
    if (!unit.exact.includes(word) && !unit.words.test(word)) doubts.push(`it takes "${written}" for "${unit.prefix}"`);
    if (written === 'M' && skipped !== 'PT' && previous?.nanos !== NANOS.hour) doubts.push('it takes "M" for minutes');
    if (previous && previous.nanos <= unit.nanos) doubts.push('it adds up the parts');
    total += BigInt(digits) * unit.nanos;
    previous = unit;
    end = index + run.length;
  }
  if (!previous) return undefined;
  if (end < text.length) doubts.push(`it ignores "${text.slice(end)}"`);
  if (total > MAX_INT64) doubts.unshift('the duration overflows');
  return { nanos: BigInt.asIntN(64, total), doubt: doubts[0] };
}

/** `2026-12-25T103000Z`, with a fraction if wanted, or `2026-12-25`. */
function readInstant(text: string): bigint | undefined {
  const [, date, hour = '00', minute = '00', second = '00', fraction = ''] =
    /^(\d{4}-\d\d-\d\d)(?:T(\d\d)(\d\d)(\d\d)(?:[.,](\d+))?Z)?$/.exec(text) ?? [];
  if (!date) return undefined;
  const iso = `${date}T${hour}:${minute}:${second}.000Z`;
  const time = new Date(iso);
  // Date would roll 30 February and 24:00 over to the next day.
  if (Number.isNaN(time.getTime()) || time.toISOString() !== iso) return undefined;
  return BigInt(time.getTime()) * NANOS.millisecond + BigInt(fraction.padEnd(9, '0').slice(0, 9));
}

/** The label that means this instant. A label cannot hold colons. */
export function labelForInstant(time: number): string {
  return new Date(time).toISOString().replace('.000', '').replaceAll(':', '');
}

/** RFC 3339, with as many decimals as the instant needs. */
export function formatNanos(at: bigint): string {
  const fraction = ((at % NANOS.second) + NANOS.second) % NANOS.second;
  const seconds = new Date(Number((at - fraction) / NANOS.millisecond)).toISOString().slice(0, -5);
  return `${seconds}${`.${fraction.toString().padStart(9, '0')}`.replace(/\.?0*$/, '')}Z`;
}
