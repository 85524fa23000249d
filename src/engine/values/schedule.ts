import { Cron } from 'croner';

export type NextRun =
  | { readonly kind: 'at'; readonly at: number }
  /** It is a schedule, but no time after the one given fits it. */
  | { readonly kind: 'never' }
  | { readonly kind: 'invalid' };

const ALIASES = new Map([
  ['@yearly', '0 0 1 1 *'],
  ['@annually', '0 0 1 1 *'],
  ['@monthly', '0 0 1 * *'],
  ['@weekly', '0 0 * * 0'],
  ['@daily', '0 0 * * *'],
  ['@hourly', '0 * * * *'],
]);

interface Field {
  readonly least: number;
  readonly most: number;
  /** From `least` on. Each may be cut to three letters. */
  readonly names?: readonly string[];
  /** Items that only this field has, with any name already replaced by its number. */
  readonly special?: RegExp;
}

const WEEKDAY: Field = {
  least: 0,
  most: 6,
  names: 'sunday monday tuesday wednesday thursday friday saturday'.split(' '),
  special: /^[0-7](L|#[1-5])$/i,
};
const FIELDS: readonly Field[] = [
  { least: 0, most: 59 },
  { least: 0, most: 59 },
  { least: 0, most: 23 },
  { least: 1, most: 31, special: /^(LW?|(0?[1-9]|[12]\d|3[01])W)$/i },
  {
    least: 1,
    most: 12,
    names: 'january february march april may june july august september october november december'.split(' '),
  },
  WEEKDAY,
  { least: 1970, most: 2099 },
];

/** One item of a field as plain values, since ranges and steps are where dialects differ. */
function expand(written: string, field: Field): string[] | undefined {
  const { least, most, names = [], special } = field;
  const item = names.reduce(
    (text, name, index) =>
      text.replace(new RegExp(`(?<![a-z\\d])(${name}|${name.slice(0, 3)})(?!\\d)`, 'gi'), String(least + index)),
    written,
  );
  if (special?.test(item)) return [item.toUpperCase()];
  const [, from, to, step] = /^(?:\*(?=\/)|(\d+)(?:-(\d+))?)(?:\/(\d+))?$/.exec(item) ?? [];
  if (from === undefined && step === undefined) return undefined;
  // Kyverno's parser takes a weekday with a leading zero for Sunday, as it does 7.
  const valueOf = (text: string): number => (field === WEEKDAY && /^(7|0\d)$/.test(text) ? 0 : Number(text));
  const first = from === undefined ? least : valueOf(from);
  const last = to === undefined ? (step === undefined ? first : most) : valueOf(to);
  const stride = Number(step ?? 1);
  if (first < least || Math.max(first, last) > most || stride < 1 || stride > Math.min(most, 59)) return undefined;
  // A range that runs backwards is refused, unless it has a step: then it is empty.
  if (last < first) return step === undefined ? undefined : [];
  return Array.from({ length: Math.floor((last - first) / stride) + 1 }, (_, index) => String(first + index * stride));
}

function translate(text: string, field: Field): string | undefined {
  const items = text.split(',').filter((item) => item !== '');
  const wildcard = items.findIndex((item) => item === '*' || item === '?');
  // Except among days, Kyverno reads no further than a wildcard.
  const read = wildcard === -1 || field.special ? items : items.slice(0, wildcard + 1);
  const values = read.map((item) => (item === '*' || item === '?' ? ['*'] : expand(item, field)));
  if (values.length === 0 || values.includes(undefined)) return undefined;
  return values.flat().includes('*') ? '*' : [...new Set(values.flat())].join();
}

/**
 * The first time after `after`, in UTC, in the cron dialect of Kyverno's deleting policies. A sixth field is the
 * year, and only with seven is the first one seconds.
 */
export function nextRun(schedule: string, after: number): NextRun {
  const written = (ALIASES.get(schedule.trim()) ?? schedule).trim().split(/\s+/);
  if (written.length < 5 || schedule.length > 1000) return { kind: 'invalid' };
  const seven = written.length >= 7 ? written : ['0', ...written, '*'];
  const fields = FIELDS.map((field, index) => translate(seven[index] ?? '', field));
  if (fields.includes(undefined)) return { kind: 'invalid' };
  const [second, minute, hour, day, month, weekday, year] = fields;
  // If both kinds of day are restricted, either may fit, so one that is empty leaves the other.
  const days = [day, weekday].filter((field) => field !== '*');
  if ([second, minute, hour, month, year].includes('') || (days.length > 0 && days.every((field) => field === '')))
    return { kind: 'never' };
  const next = new Cron(fields.map((field) => (field === '' ? '*' : field)).join(' '), { utcOffset: 0 }).nextRun(
    new Date(after),
  );
  return next && next.getUTCFullYear() < 2100 ? { kind: 'at', at: next.getTime() } : { kind: 'never' };
}
