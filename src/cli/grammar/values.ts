import { InvalidArgumentError, Option } from 'commander';
import { SetupError } from '../../runtime/errors.js';
import { word } from '../output/text.js';

const SECONDS: Readonly<Record<string, number>> = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };
/** The API counts seconds in 32 bits. */
const MAX_SECONDS = 2 ** 31 - 1;

export function seconds(text: string): number {
  const terms = /^(\d+[smhdw])+$/.test(text) ? [...text.matchAll(/(\d+)(.)/g)] : [];
  const total = terms.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (SECONDS[unit] ?? 0), 0);
  if (total > 0 && total <= MAX_SECONDS) return total;
  throw new InvalidArgumentError('Give a length of time in whole units, such as 90s, 1h30m or 7d.');
}

/** Milliseconds since the epoch. A time of day without a zone is refused, since a guess could be hours out. */
export function instant(text: string): number {
  const [, day, time = 'T00:00Z'] = /^(\d{4}-\d\d-\d\d)(T\d\d:\d\d(?::\d\d)?(?:Z|[+-]\d\d:\d\d))?$/.exec(text) ?? [];
  const value = Date.parse(`${day ?? ''}${time}`);
  // `Date` would turn 30 February into 2 March.
  if (day && !Number.isNaN(value) && new Date(day).toISOString().startsWith(day)) return value;
  throw new InvalidArgumentError('Give a date (midnight UTC) or a time with its zone, such as 2030-01-31T18:00:00Z.');
}

/** The API of the kygraph at this URL, or undefined if it is no such URL. */
export function apiUrlOf(text: string): URL | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search) return undefined;
  url.pathname = url.pathname.replace(/(\/graphql)?\/*$/, '/graphql');
  return url;
}

export function serverUrl(text: string): URL {
  const url = apiUrlOf(text);
  if (!url) throw new InvalidArgumentError('Give the URL that kygraph serves, such as http://127.0.0.1:4000.');
  return url;
}

export function tokenIn(text: string): string {
  const token = text.trim();
  if (!/^[!-~]+$/.test(token)) throw new SetupError('the token must be one word of ASCII');
  return token;
}

/** Every value of an enum. The type makes it an error to leave one out when the schema gains one. */
export const valuesOf = <T extends string>(values: Record<T, 0>): T[] => Object.keys(values) as T[];

function oneOf<T extends string>(values: readonly T[], text: string): T {
  const letters = (name: string): string => name.toLowerCase().replace(/[-_ ]/g, '');
  const value = values.find((candidate) => letters(candidate) === letters(text));
  if (value) return value;
  throw new InvalidArgumentError(`Give one of: ${values.map(word).join(', ')}.`);
}

/** Takes `no-status`, `NoStatus` or `NO_STATUS`, and gives the API's spelling. */
export function enumOption(flags: string, description: string, values: readonly string[]): Option {
  return new Option(flags, description).choices(values.map(word)).argParser((text) => oneOf(values, text));
}

/** May be repeated, or hold several with commas between. */
export function manyOption(flags: string, description: string, values?: readonly string[]): Option {
  const option = new Option(flags, description);
  if (values) option.choices(values.map(word));
  return option.argParser((text, earlier: string[] | undefined) => {
    const items = text.split(',').map((item) => item.trim());
    if (items.includes('')) throw new InvalidArgumentError('An item is empty.');
    return [...(earlier ?? []), ...items.map((item) => (values ? oneOf(values, item) : item))];
  });
}
