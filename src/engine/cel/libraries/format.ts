import { type CelList, celType, type CelValue, isCelList, isCelMap, isCelType, isCelUint } from '@bufbuild/cel';
import { compareText } from '../../../formats/canonical-json.js';
import { checkLength, spend } from '../../limits.js';
import { PolicyError, UnsupportedError } from '../../plan/plan.js';
import { formatDouble } from '../../values/number.js';
import { mismatch, textOfTime } from '../values.js';

const MAX_PRECISION = 100;
const RADIXES = new Map([
  ['d', 10],
  ['x', 16],
  ['X', 16],
  ['o', 8],
  ['b', 2],
]);

/** Within a list or a map, a value is written much as a literal. */
function literalOf(value: CelValue): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'number') return Number.isFinite(value) ? value.toFixed(6) : `"${formatDouble(value)}"`;
  if (value instanceof Uint8Array) return `b${JSON.stringify(plainText(value))}`;
  const [, time] = /^google\.protobuf\.(\w+)$/.exec(celType(value).name) ?? [];
  return time ? `${time.toLowerCase()}("${textOfTime(value)}")` : plainText(value);
}

function plainText(value: CelValue): string {
  spend(0.1);
  if (typeof value === 'number') return formatDouble(value);
  if (typeof value !== 'object' || value === null) return String(value);
  if (isCelUint(value)) return String(value.value);
  if (value instanceof Uint8Array) return Buffer.from(value).toString();
  if (isCelList(value)) return `[${Array.from(value, literalOf).join(', ')}]`;
  if (isCelType(value)) return value.name;
  if (!isCelMap(value)) return textOfTime(value);
  const entries = Array.from(value, ([key, item]) => [literalOf(key), literalOf(item)] as const);
  return `{${entries
    .sort(([a], [b]) => compareText(a, b))
    .map((entry) => entry.join(':'))
    .join(', ')}}`;
}

/** With commas between thousands. Only an exact half goes to the even digit. */
function fixedText(value: CelValue, precision: number): string {
  if (typeof value !== 'number') throw mismatch('a double');
  if (precision > MAX_PRECISION) throw new PolicyError('a precision is too large');
  if (!Number.isFinite(value)) return value.toLocaleString('en-US');
  const [whole = '', fraction = ''] = (Math.abs(value) < 1e21 ? value.toFixed(MAX_PRECISION) : BigInt(value).toString())
    .replace('-', '')
    .split('.');
  const digits = fraction.padEnd(precision + 1, '0');
  const [kept, dropped] = [BigInt(whole + digits.slice(0, precision)), digits.slice(precision)];
  const roundsUp = /^50*$/.test(dropped) ? kept % 2n === 1n : dropped >= '5';
  const rounded = String(roundsUp ? kept + 1n : kept).padStart(precision + 1, '0');
  const point = rounded.length - precision;
  const grouped = BigInt(rounded.slice(0, point)).toLocaleString('en-US');
  return `${value < 0 ? '-' : ''}${grouped}${precision > 0 ? '.' : ''}${rounded.slice(point)}`;
}

function clauseText(verb: string, value: CelValue, precision: number): string {
  if (verb === 's') return plainText(value);
  if (verb === 'f') return fixedText(value, precision);
  if (verb === 'e') throw new UnsupportedError('the format %e is not supported');
  const radix = RADIXES.get(verb);
  if (!radix) throw new PolicyError('a format has an unknown clause');
  const integer = isCelUint(value) ? value.value : typeof value === 'boolean' && verb === 'b' ? BigInt(value) : value;
  let text: string;
  if (typeof integer === 'bigint') text = integer.toString(radix);
  else if (radix === 16 && (typeof value === 'string' || value instanceof Uint8Array))
    text = Buffer.from(value).toString('hex');
  else throw mismatch('an integer');
  return verb === 'X' ? text.toUpperCase() : text;
}

/** `format` as in version 2 of cel-go's strings, which Kyverno has. The library follows a later one. */
export function formatText(format: string, values: CelList): string {
  let [index, length] = [0, 0];
  return format.replace(/%(?:\.(\d+))?(.?)/gs, (clause, precision: string | undefined, verb: string) => {
    if (clause === '%%') return '%';
    const value = values.get(index++);
    if (value === undefined) throw new PolicyError('a format has more clauses than values');
    const text = clauseText(verb, value, Number(precision ?? 6));
    checkLength((length += text.length));
    return text;
  });
}
